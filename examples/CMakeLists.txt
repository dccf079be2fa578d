# Builds on its own against an installed millrace, or as part of millrace's build.
cmake_minimum_required(VERSION 4.4)
project(millrace_examples LANGUAGES CXX)

if(NOT TARGET millrace::millrace)
  find_package(millrace REQUIRED)
endif()

# A job's loops are compiled into its program, so they need the optimiser.
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE millrace::millrace)
endforeach()
