millrace_layer(command)
target_compile_definitions(millrace_command PRIVATE MILLRACE_VERSION="${PROJECT_VERSION}")
