# Each NAME.cpp here is a fuzz target, and seeds/NAME/ is its seed corpus. The preset `fuzz` links
# the targets with libFuzzer. Other builds link them with replay/main.cpp and run the seeds as tests.
if(MILLRACE_SANITIZE MATCHES "fuzzer")
  add_library(millrace_fuzz_main INTERFACE)
  target_link_options(millrace_fuzz_main INTERFACE -fsanitize=fuzzer)
else()
  add_library(millrace_fuzz_main OBJECT replay/main.cpp)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} ${source})
  target_include_directories(fuzz_${name} PRIVATE .. ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(fuzz_${name} PRIVATE millrace_core millrace_fuzz_main)
  if(NOT MILLRACE_SANITIZE MATCHES "fuzzer")
    add_test(NAME fuzz.${name} COMMAND fuzz_${name} ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
  endif()
endforeach()
