find_package(GTest REQUIRED)
include(GoogleTest)

# These tests take longer to compile than to run.
add_compile_options(-O1)

add_executable(millrace_tests)
target_include_directories(millrace_tests PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(millrace_tests PRIVATE millrace_core GTest::gmock_main)
gtest_discover_tests(millrace_tests DISCOVERY_MODE PRE_TEST)

# Each directory here tests the directory of src/ with the same path.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
target_sources(millrace_tests PRIVATE ${sources})
millrace_enable_unity_build(millrace_tests)

# The end-to-end tests run the built programs. One CTest entry per file lets them run in parallel.
# CTest looks python3 up on the PATH when it runs, so the active virtual environment supplies pytest.
if(NOT TARGET wordcount)
  set(pytest_options -p tests.skip_examples)
endif()
file(GLOB suites CONFIGURE_DEPENDS cli/test_*.py)
foreach(suite IN LISTS suites)
  get_filename_component(name ${suite} NAME_WE)
  add_test(NAME cli.${name} COMMAND python3 -m pytest -q ${pytest_options} ${suite})
  set_tests_properties(cli.${name} PROPERTIES ENVIRONMENT
    "MILLRACE_BUILD=${PROJECT_BINARY_DIR};MILLRACE_SANITIZE=${MILLRACE_SANITIZE}")
endforeach()

# A user's program, for the suite that runs on a cluster. That suite uses the release build.
if(NOT MILLRACE_SANITIZE)
  add_executable(cluster_jobs integration/cluster_jobs.cpp)
  target_link_libraries(cluster_jobs PRIVATE millrace::millrace)
endif()

add_subdirectory(fuzz)

# For formats/html/html5lib/check.py, which needs a checkout of html5lib-tests.
add_executable(html5lib_dump_tokens EXCLUDE_FROM_ALL formats/html/html5lib/dump_tokens.cpp)
target_include_directories(html5lib_dump_tokens PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(html5lib_dump_tokens PRIVATE millrace_core)
