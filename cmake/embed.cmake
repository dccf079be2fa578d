# Links files into a target as read-only data, aligned to 64 bytes. The bytes of a file named
# word.list are what `std::string_view millrace::embedded::word_list()` returns.
function(millrace_embed target)
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(GET file FILENAME name)
    string(MAKE_C_IDENTIFIER ${name} name)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.cpp)
    # A compiler cache does not track .incbin inputs, so the source contains the file's hash.
    add_custom_command(OUTPUT ${source}
      COMMAND ${CMAKE_COMMAND} -Dfile=${file} -Dname=${name} -Dsource=${source}
        -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${file} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      VERBATIM)
    target_sources(${target} PRIVATE ${source})
  endforeach()
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  file(SIZE ${file} size)
  file(SHA256 ${file} hash)
  file(WRITE ${source} "#include <string_view>

asm(R\"asm(
  .pushsection .rodata
  .balign 64
millrace_embedded_${name}:
  .incbin \"${file}\" /* ${hash} */
  .popsection
)asm\");

extern \"C\" [[gnu::visibility(\"hidden\")]] const char millrace_embedded_${name}[];

namespace millrace::embedded {
std::string_view ${name}() { return {millrace_embedded_${name}, ${size}}; }
}
")
endif()
