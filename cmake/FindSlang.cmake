# Finds Slang's compiler library, in the version that scripts/requirements.txt pins.
#
#   Slang_ROOT       may name the folder; the default is where scripts/dependencies unpacks it
#   Slang::headers   slang.h, and macros that name the two libraries, which are loaded at run time and not linked
#   Slang_FILES      the paths of those libraries, which an installation must hold

include(${CMAKE_CURRENT_LIST_DIR}/Downloads.cmake)
lanewise_read_pins(requirements.txt "^slangpy==" wheel)
string(REGEX REPLACE "==([^ ]+).*" "-\\1" wheel "${wheel}")
find_path(Slang_FOLDER slang.h HINTS ${Slang_ROOT} "${lanewise_downloads}/${wheel}" NO_DEFAULT_PATH NO_CACHE)
file(GLOB Slang_COMPILER "${Slang_FOLDER}/libslang-compiler.so.*")
file(GLOB Slang_OPTIMIZER "${Slang_FOLDER}/libslang-glslang-*.so")

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Slang REQUIRED_VARS Slang_FOLDER Slang_COMPILER Slang_OPTIMIZER
                                  REASON_FAILURE_MESSAGE "Run ${lanewise_scripts}/dependencies to install it.")

if(Slang_FOUND AND NOT TARGET Slang::headers)
  set(Slang_FILES ${Slang_COMPILER} ${Slang_OPTIMIZER})
  cmake_path(GET Slang_COMPILER FILENAME compiler)
  cmake_path(GET Slang_OPTIMIZER FILENAME optimizer)
  add_library(Slang::headers INTERFACE IMPORTED)
  target_include_directories(Slang::headers INTERFACE ${Slang_FOLDER})
  target_compile_definitions(Slang::headers INTERFACE LANEWISE_SLANG_COMPILER="${compiler}"
                                                      LANEWISE_SLANG_OPTIMIZER="${optimizer}")
endif()
