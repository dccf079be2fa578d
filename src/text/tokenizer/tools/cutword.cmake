# Finds the wheel that requirements.txt pins, and extracts its word lists to `cutword_directory`.
set(requirements ${CMAKE_CURRENT_LIST_DIR}/requirements.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${requirements})
file(READ ${requirements} pin)
string(REGEX MATCH "==([^ ]+) --hash=sha256:([0-9a-f]+)" pin "${pin}")
set(cutword_name cutword-${CMAKE_MATCH_1})
set(expected_hash ${CMAKE_MATCH_2})

if("$ENV{XDG_CACHE_HOME}" STREQUAL "")
  set(cache_directory "$ENV{HOME}/.cache/millrace")
else()
  set(cache_directory "$ENV{XDG_CACHE_HOME}/millrace")
endif()
set(wheel_name ${cutword_name}-py3-none-any.whl)
find_file(MILLRACE_CUTWORD_WHEEL ${wheel_name}
  PATHS ${cache_directory} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
  DOC "${wheel_name}, from PyPI")

set(remedy "Download it with
  python3 -m pip download --no-deps --dest '${cache_directory}' --requirement '${requirements}'
or set MILLRACE_CUTWORD_WHEEL to the path of a copy.")
if(NOT EXISTS "${MILLRACE_CUTWORD_WHEEL}")
  unset(MILLRACE_CUTWORD_WHEEL CACHE)
  message(FATAL_ERROR "The Chinese dictionary requires ${wheel_name}, which was not found. ${remedy}")
endif()
file(SHA256 ${MILLRACE_CUTWORD_WHEEL} actual_hash)
if(NOT actual_hash STREQUAL expected_hash)
  message(FATAL_ERROR "${MILLRACE_CUTWORD_WHEEL} is not ${wheel_name}: its SHA-256 is "
    "${actual_hash}, but ${expected_hash} is expected. ${remedy}")
endif()

set(cutword_directory ${CMAKE_CURRENT_BINARY_DIR}/cutword)
set(cutword_licence ${cutword_name}.dist-info/LICENSE)
file(ARCHIVE_EXTRACT INPUT ${MILLRACE_CUTWORD_WHEEL} DESTINATION ${CMAKE_CURRENT_BINARY_DIR}
  PATTERNS cutword/dict.txt cutword/unionwords.txt ${cutword_licence})
if(MILLRACE_INSTALL)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${cutword_licence}
    DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/millrace RENAME LICENSE.cutword)
endif()
