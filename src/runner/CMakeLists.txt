millrace_layer(runner)

file(RELATIVE_PATH lib_to_bin ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
target_compile_definitions(millrace_runner PRIVATE
  MILLRACE_INSTALLED_COMMAND="${lib_to_bin}/millrace")

# The library embeds the adapter's sources and compiles them when a job first needs them, so the
# build requires no Java. Their hash names the jar.
set(adapter ${CMAKE_CURRENT_SOURCE_DIR}/hadoop/adapter)
file(GLOB sources CONFIGURE_DEPENDS ${adapter}/millrace/*.java)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
set(version "")
foreach(source IN LISTS sources)
  file(SHA256 ${source} hash)
  string(SHA256 version "${version}${hash}")
endforeach()
string(SUBSTRING ${version} 0 12 version)
target_compile_definitions(millrace_runner PRIVATE MILLRACE_ADAPTER_VERSION="${version}")

set(archive ${CMAKE_CURRENT_BINARY_DIR}/adapter_sources.zip)
add_custom_command(OUTPUT ${archive}
  COMMAND ${CMAKE_COMMAND} -E tar cf ${archive} --format=zip ${sources}
  WORKING_DIRECTORY ${adapter}
  DEPENDS ${sources}
  VERBATIM)
millrace_embed(millrace_runner ${archive})
