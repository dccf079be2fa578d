if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "millrace requires GCC 16 or later, but ${CMAKE_CXX_COMPILER} is version "
    "${CMAKE_CXX_COMPILER_VERSION}; set CXX to a newer g++ and delete the build directory")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

add_compile_options(-Wall -Wextra -Wshadow)
if(MILLRACE_WERROR)
  add_compile_options(-Werror)
endif()

# Enables Highway's opt-in target for Ice Lake and Zen 4.
add_compile_definitions(HWY_WANT_AVX3_DL)
if(MILLRACE_DISABLED_SIMD_TARGETS)
  list(JOIN MILLRACE_DISABLED_SIMD_TARGETS "+HWY_" disabled_targets)
  add_compile_definitions("HWY_DISABLED_TARGETS=(HWY_${disabled_targets})")
endif()

# Optimise the library even if the enclosing project sets no build type.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  add_compile_options(-O2)
endif()

if(MILLRACE_SANITIZE)
  add_compile_options(-fsanitize=${MILLRACE_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${MILLRACE_SANITIZE})
endif()
