millrace_layer(formats)

# Only the clients' headers are needed: their libraries are loaded when a job reads a database.
pkg_check_modules(clients REQUIRED libmariadb libpq sqlite3)
target_include_directories(millrace_formats SYSTEM PRIVATE ${clients_INCLUDE_DIRS})

# Python's standard library has the table of HTML's named character references.
find_program(MILLRACE_PYTHON python3 REQUIRED)
set(entity_generator ${CMAKE_CURRENT_SOURCE_DIR}/html/tools/make_entity_table.py)
add_custom_command(OUTPUT html_entities.cpp
  COMMAND ${MILLRACE_PYTHON} ${entity_generator} html_entities.cpp
  DEPENDS ${entity_generator}
  COMMENT "Generating the HTML entity table"
  VERBATIM)
target_sources(millrace_formats PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/html_entities.cpp)
