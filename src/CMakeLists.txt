find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(hwy REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(simdjson REQUIRED)
pkg_check_modules(xxhash REQUIRED libxxhash)
pkg_check_modules(re2 REQUIRED re2)  # Only its headers: the library is loaded on demand.
include_directories(SYSTEM ${xxhash_INCLUDE_DIRS} ${re2_INCLUDE_DIRS})
add_compile_definitions(XXH_INLINE_ALL)

# One shared library, so that a user's project needs none of its dependencies' headers.
add_library(millrace SHARED)
add_library(millrace::millrace ALIAS millrace)
target_compile_features(millrace PUBLIC cxx_std_23)
target_include_directories(millrace PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_options(millrace PRIVATE LINKER:-Bsymbolic-functions
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(millrace PROPERTIES
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# The same objects as a static library, for tests that call internal functions.
add_library(millrace_core STATIC EXCLUDE_FROM_ALL)

# millrace_layer(NAME [LIBRARY...]) compiles the sources below the current directory into the object
# library millrace_NAME. Sources in a tools/ directory are code generators, and are left out.
function(millrace_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  list(FILTER sources EXCLUDE REGEX "(^|/)tools/")
  add_library(millrace_${name} OBJECT ${sources})
  millrace_enable_unity_build(millrace_${name})
  set_target_properties(millrace_${name} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(millrace_${name} PRIVATE -fno-semantic-interposition)
  target_include_directories(millrace_${name} PUBLIC
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(millrace_${name} PUBLIC ${ARGN})
  target_link_libraries(millrace PRIVATE $<BUILD_INTERFACE:millrace_${name}>)
  target_link_libraries(millrace_core PUBLIC millrace_${name})

  # Without AVX-512, Highway compresses through local tables, which GCC would copy on every call.
  list(FILTER sources INCLUDE REGEX "(^|/)simd/")
  set_property(SOURCE ${sources} APPEND PROPERTY COMPILE_OPTIONS
    $<$<CXX_COMPILER_ID:GNU>:-fmerge-all-constants>)
endfunction()

# Each layer uses only those before it.
add_subdirectory(base)
add_subdirectory(io)
add_subdirectory(formats)
add_subdirectory(text)
add_subdirectory(engine)
add_subdirectory(runner)
add_subdirectory(jobs)
add_subdirectory(command)
