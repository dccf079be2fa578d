millrace_layer(base hwy::hwy ICU::uc simdjson::simdjson Threads::Threads ${CMAKE_DL_LIBS})

add_executable(millrace_make_unicode_tables unicode/tools/make_tables.cpp)
target_include_directories(millrace_make_unicode_tables PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(millrace_make_unicode_tables PRIVATE ICU::uc ICU::i18n)

add_custom_command(OUTPUT unicode_tables.cpp
  COMMAND millrace_make_unicode_tables unicode_tables.cpp
  DEPENDS millrace_make_unicode_tables
  COMMENT "Generating the Unicode tables")
target_sources(millrace_base PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/unicode_tables.cpp)

# The codecs are loaded on demand, and simd_targets.cpp replaces libhwy on x86. Their CMake targets
# only supply headers, so the linker must drop them.
target_link_options(millrace PRIVATE LINKER:--as-needed)
