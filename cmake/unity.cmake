# Compiles the sources of each directory as one translation unit. The standard headers take most of
# a small file's compile time, so this shortens a build severalfold. Highway includes a source in
# simd/ once for each instruction set, so those are compiled separately.
function(millrace_enable_unity_build target)
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ${MILLRACE_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources EXCLUDE REGEX "(^|/)simd/")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH directory)
    string(MAKE_C_IDENTIFIER "in_${directory}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
