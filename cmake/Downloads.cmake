# Says where scripts/dependencies unpacks its downloads, and reads the files that pin them.

cmake_path(SET lanewise_scripts NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../scripts)
set(lanewise_downloads "$ENV{XDG_DATA_HOME}")
if(NOT lanewise_downloads)
  set(lanewise_downloads "$ENV{HOME}/.local/share")
endif()
string(APPEND lanewise_downloads /lanewise)
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR)
  string(APPEND lanewise_downloads /${CMAKE_SYSTEM_PROCESSOR})
endif()

# lanewise_read_pins(FILE REGEX VARIABLE) reads the matching lines of a file in scripts/. CMake runs again when it changes.
function(lanewise_read_pins file regex variable)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${lanewise_scripts}/${file})
  file(STRINGS ${lanewise_scripts}/${file} lines REGEX ${regex})
  set(${variable} ${lines} PARENT_SCOPE)
endfunction()
