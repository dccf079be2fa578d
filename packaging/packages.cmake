# The .deb and the tarball, which scripts/package builds with CPack.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The millrace project")
set(CPACK_PACKAGE_DESCRIPTION
  "A command that counts words and screens articles, and the C++ library behind it.")
set(CPACK_PACKAGE_FILE_NAME millrace-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION text)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# dpkg-shlibdeps cannot see the libraries that are loaded on demand.
set(library_list ${PROJECT_SOURCE_DIR}/src/base/on_demand_libraries.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${library_list})
file(STRINGS ${library_list} rows REGEX "^ +{\"lib")
list(TRANSFORM rows REPLACE "^ +{\"([^\"]+)\".*" "\\1" OUTPUT_VARIABLE CPACK_MILLRACE_SONAMES)
list(TRANSFORM rows REPLACE ".*\"([^\"]+)\"},$" "\\1" OUTPUT_VARIABLE packages)
list(JOIN packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
# These are needed only for --db.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libmariadb3, libpq5, libsqlite3-0")

set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/complete.cmake)
set(CPACK_MILLRACE_LIBDIR ${CMAKE_INSTALL_LIBDIR})
set(CPACK_MILLRACE_COMPILER ${CMAKE_CXX_COMPILER})
set(CPACK_MILLRACE_COMPILER_VERSION ${CMAKE_CXX_COMPILER_VERSION})
set(CPACK_MILLRACE_STRIP ${CMAKE_STRIP})
include(CPack)
