pkg_check_modules(re2 REQUIRED re2)
millrace_layer(text ${re2_LINK_LIBRARIES})
target_include_directories(millrace_text SYSTEM PRIVATE ${re2_INCLUDE_DIRS})

find_file(MILLRACE_JIEBA_DICTIONARY jieba/dict.txt
  PATHS /usr/lib/python3/dist-packages
  DOC "jieba's dict.txt, from the Debian package python3-jieba"
  REQUIRED)

include(tokenizer/tools/cutword.cmake)

add_executable(millrace_compile_tables
  tokenizer/dictionary.cpp
  tokenizer/tools/compile_tables.cpp
  tokenizer/tools/icu_dictionaries.cpp
  tokenizer/tools/lexicon.cpp
  tokenizer/tools/oov_training.cpp
  tokenizer/trie.cpp
  tokenizer/word_class.cpp)
millrace_enable_unity_build(millrace_compile_tables)
# Every build waits for this tool, which is many times slower unoptimised or with sanitizers.
target_compile_options(millrace_compile_tables PRIVATE -O2 -fno-sanitize=all)
set_target_properties(millrace_compile_tables PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
target_link_libraries(millrace_compile_tables PRIVATE millrace_base)

set(tables word_classes han_symbols non_han_symbols han_words character_roles
  unspaced_letters kana_words southeast_asian_words)
list(TRANSFORM tables PREPEND ${CMAKE_CURRENT_BINARY_DIR}/)
set(everyday_words ${CMAKE_CURRENT_SOURCE_DIR}/tokenizer/tools/everyday_words.txt)
add_custom_command(OUTPUT ${tables}
  COMMAND millrace_compile_tables ${MILLRACE_JIEBA_DICTIONARY} ${cutword_directory} ${everyday_words}
    ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS millrace_compile_tables ${MILLRACE_JIEBA_DICTIONARY} ${MILLRACE_CUTWORD_WHEEL}
    ${everyday_words}
  COMMENT "Compiling the dictionaries"
  VERBATIM)
millrace_embed(millrace_text ${tables})
