file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
add_library(millrace_commands OBJECT ${sources})
millrace_enable_unity_build(millrace_commands)
target_include_directories(millrace_commands PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(millrace_commands PUBLIC millrace::millrace)

# Links the command as `directory`/millrace.
function(millrace_add_command target directory)
  add_executable(${target})
  target_link_libraries(${target} PRIVATE millrace_commands)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME millrace RUNTIME_OUTPUT_DIRECTORY ${directory})
endfunction()

millrace_add_command(millrace_cli ${PROJECT_BINARY_DIR})
