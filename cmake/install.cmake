include(CMakePackageConfigHelpers)

# CMake pads a search path that it will rewrite with empty entries, which mean the current
# directory. To avoid the rewrite, the installed command is linked separately.
millrace_add_command(millrace_installed_cli ${PROJECT_BINARY_DIR}/to-install)
set_target_properties(millrace millrace_installed_cli PROPERTIES BUILD_WITH_INSTALL_RPATH ON)

# Search paths are relative, so an installed tree can be moved. The packages bundle shared libraries
# in lib/millrace. DT_RPATH, unlike DT_RUNPATH, also applies to the dependencies of those libraries.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(millrace PROPERTIES INSTALL_RPATH "$ORIGIN/millrace")
set_target_properties(millrace_installed_cli PROPERTIES
  INSTALL_RPATH "$ORIGIN/${bin_to_lib};$ORIGIN/${bin_to_lib}/millrace")
target_link_options(millrace PRIVATE LINKER:--disable-new-dtags)
target_link_options(millrace_installed_cli PRIVATE LINKER:--disable-new-dtags)

# A user's program gets the same search path, so that it finds the bundled libstdc++. A program
# compiled by a later GCC does not, because it requires that compiler's newer libstdc++.
string(REGEX MATCH "^[0-9]+" compiler_major ${CMAKE_CXX_COMPILER_VERSION})
set(is_runtime_sufficient "$<VERSION_LESS:$<CXX_COMPILER_VERSION>,${compiler_major}.999>")
cmake_path(APPEND bundle_directory "$<INSTALL_PREFIX>" ${CMAKE_INSTALL_LIBDIR} millrace)
target_link_options(millrace INTERFACE
  "$<INSTALL_INTERFACE:$<${is_runtime_sufficient}:LINKER:-rpath=${bundle_directory}>>")

install(TARGETS millrace_installed_cli)
install(TARGETS millrace EXPORT millrace)
install(DIRECTORY include/millrace TYPE INCLUDE)

# The library's dependencies are private, so the exported target is the whole package.
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/millrace)
install(EXPORT millrace NAMESPACE millrace:: FILE millraceConfig.cmake
  DESTINATION ${package_directory})
write_basic_package_version_file(millraceConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/millraceConfigVersion.cmake DESTINATION ${package_directory})

# The manual page and the completions are generated from the command's own --help.
find_package(Python3 3.15 REQUIRED)
set(manual ${PROJECT_BINARY_DIR}/manual)
add_custom_command(
  OUTPUT ${manual}/millrace.1 ${manual}/millrace ${manual}/_millrace ${manual}/millrace.fish
  COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/packaging/manual.py
    $<TARGET_FILE:millrace_cli> ${manual}
  DEPENDS millrace millrace_cli packaging/manual.py
  COMMENT "Generating the manual page and the shell completions"
  VERBATIM)
add_custom_target(millrace_manual ALL DEPENDS ${manual}/millrace.1)
install(FILES ${manual}/millrace.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${manual}/millrace DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${manual}/_millrace DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES ${manual}/millrace.fish
  DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)

set(doc_directory ${CMAKE_INSTALL_DATADIR}/doc/millrace)
install(FILES CHANGELOG.md CONTRIBUTING.md LICENSE README.md README.zh-CN.md THIRD-PARTY-NOTICES.md
  DESTINATION ${doc_directory})
install(FILES src/runner/hadoop/adapter/README.md
  DESTINATION ${doc_directory}/src/runner/hadoop/adapter)
install(DIRECTORY docs examples DESTINATION ${doc_directory})
