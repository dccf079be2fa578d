cmake_minimum_required(VERSION 4.4)
project(millrace VERSION 0.2.0 DESCRIPTION "MapReduce for text" LANGUAGES CXX)

option(MILLRACE_INSTALL "Build the command, and add the rules that install it and the library"
  ${PROJECT_IS_TOP_LEVEL})
option(MILLRACE_TESTS "Build the tests and examples" OFF)
option(MILLRACE_WERROR "Treat compiler warnings as errors" OFF)
option(MILLRACE_UNITY_BUILD "Compile each directory as one translation unit" ON)
option(MILLRACE_PRECOMPILE_HEADERS "Precompile the standard headers" OFF)
set(MILLRACE_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")
set(MILLRACE_DISABLED_SIMD_TARGETS "" CACHE STRING
  "Highway targets not to compile, such as SSE4, which shortens a build")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/embed.cmake)
include(cmake/unity.cmake)

add_subdirectory(src)

if(MILLRACE_INSTALL OR MILLRACE_TESTS)
  add_subdirectory(cli)
  include(cmake/install.cmake)
endif()

if(MILLRACE_INSTALL AND PROJECT_IS_TOP_LEVEL)
  include(packaging/packages.cmake)
endif()

if(MILLRACE_TESTS)
  enable_testing()
  # The examples start no threads of their own, so ThreadSanitizer gains nothing from them.
  if(NOT MILLRACE_SANITIZE STREQUAL "thread")
    add_subdirectory(examples)
  endif()
  add_subdirectory(tests)
endif()

if(MILLRACE_PRECOMPILE_HEADERS)
  include(cmake/precompiled_headers.cmake)
endif()
