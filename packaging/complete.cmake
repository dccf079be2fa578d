# CPack runs this on each package's tree, to add what a plain `cmake --install` omits.
set(prefix ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})
set(doc_directory ${prefix}/share/doc/millrace)
set(library_directory ${prefix}/${CPACK_MILLRACE_LIBDIR})

# The notices of each Debian package named in the table.
file(READ ${doc_directory}/THIRD-PARTY-NOTICES.md notices)
string(REGEX MATCHALL "\\| `[^`]+` \\|" cells "${notices}")
file(MAKE_DIRECTORY ${doc_directory}/third-party)
foreach(cell IN LISTS cells)
  string(REGEX REPLACE "[|` ]" "" package "${cell}")
  file(COPY_FILE /usr/share/doc/${package}/copyright ${doc_directory}/third-party/${package})
endforeach()

# Debian's notice for ICU omits those of its word lists.
file(GLOB icu_licence /usr/share/icu/[0-9]*/LICENSE)
file(READ ${icu_licence} icu_notices)
file(APPEND ${doc_directory}/third-party/libicu-dev "\n${icu_notices}")

# Debian 12's C++ runtime is too old, so both packages bundle the compiler's. Debian's notice for
# it only refers to the GPL, so the licence text is appended.
file(MAKE_DIRECTORY ${library_directory}/millrace)
foreach(soname IN ITEMS libgcc_s.so.1 libstdc++.so.6)
  execute_process(COMMAND ${CPACK_MILLRACE_COMPILER} -print-file-name=${soname}
    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  execute_process(
    COMMAND ${CPACK_MILLRACE_STRIP} --strip-unneeded -o ${library_directory}/millrace/${soname} ${path}
    COMMAND_ERROR_IS_FATAL ANY)
endforeach()
file(READ /usr/share/common-licenses/GPL-3 gpl)
foreach(package IN ITEMS libgcc-s1 libstdc++6)
  file(APPEND ${doc_directory}/third-party/${package}
    "\nThe bundled library is from GCC ${CPACK_MILLRACE_COMPILER_VERSION}, whose source is at "
    "https://gcc.gnu.org/releases.html.\n\n${gpl}")
endforeach()

# The library searches its own directory for the jar.
if(CPACK_MILLRACE_ADAPTER)
  file(COPY ${CPACK_MILLRACE_ADAPTER} DESTINATION ${library_directory})
endif()

if(CPACK_GENERATOR STREQUAL "DEB")
  file(COPY_FILE ${doc_directory}/LICENSE ${doc_directory}/copyright)
else()
  # The tarball bundles every other dependency except glibc.
  set(on_demand_libraries "")
  execute_process(COMMAND /sbin/ldconfig --print-cache
    OUTPUT_VARIABLE loader_cache COMMAND_ERROR_IS_FATAL ANY)
  foreach(soname IN LISTS CPACK_MILLRACE_SONAMES)
    if(NOT loader_cache MATCHES "\t${soname} [^\n]* => ([^\n]+)")
      message(FATAL_ERROR "${soname} is not installed")
    endif()
    list(APPEND on_demand_libraries ${CMAKE_MATCH_1})
  endforeach()
  file(GET_RUNTIME_DEPENDENCIES
    EXECUTABLES ${prefix}/bin/millrace
    MODULES ${on_demand_libraries}
    RESOLVED_DEPENDENCIES_VAR dependencies
    PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|pthread|gcc_s|stdc\\+\\+)\\.")
  list(FILTER dependencies EXCLUDE REGEX "/libmillrace[^/]*$")
  foreach(path IN LISTS dependencies on_demand_libraries)
    file(COPY ${path} DESTINATION ${library_directory}/millrace FOLLOW_SYMLINK_CHAIN)
    # The table of notices does not name the dependencies of dependencies.
    cmake_path(GET path FILENAME soname)
    execute_process(COMMAND dpkg-query --search "*-linux-gnu/${soname}"
      OUTPUT_VARIABLE owner COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCH "^[^:]+" package "${owner}")
    file(COPY_FILE /usr/share/doc/${package}/copyright ${doc_directory}/third-party/${package})
  endforeach()
endif()
