# Precompiles the standard headers once for all targets. This hides a missing #include, so it is
# meant for builds that repeat the release build with other flags. The compiler accepts the result
# only if every target has the same optimisation level and -fPIC setting.
add_library(millrace_standard_headers OBJECT ${PROJECT_BINARY_DIR}/standard_headers.cpp)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/standard_headers.cpp CONTENT "")
target_compile_options(millrace_standard_headers PRIVATE -fPIC)
target_precompile_headers(millrace_standard_headers PRIVATE
  <algorithm> <array> <atomic> <chrono> <condition_variable> <deque> <filesystem> <format> <fstream>
  <functional> <map> <memory> <mutex> <optional> <random> <ranges> <set> <span> <sstream> <string>
  <thread> <unordered_map> <variant> <vector>)

# Applies the precompiled header to every target below `parent_directory`.
function(millrace_reuse_standard_headers parent_directory)
  get_directory_property(directories DIRECTORY ${parent_directory} SUBDIRECTORIES)
  foreach(directory IN LISTS directories)
    get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
      get_target_property(type ${target} TYPE)
      if(type MATCHES "^(EXECUTABLE|OBJECT_LIBRARY)$")
        target_compile_options(${target} PRIVATE -fPIC)
        target_precompile_headers(${target} REUSE_FROM millrace_standard_headers)
      endif()
    endforeach()
    millrace_reuse_standard_headers(${directory})
  endforeach()
endfunction()

millrace_reuse_standard_headers(${PROJECT_SOURCE_DIR})
