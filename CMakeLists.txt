cmake_minimum_required(VERSION 3.25)
project(lanewise VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "Runs GPU shaders on the CPU, at any subgroup size")
include(GNUInstallDirs)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

option(LANEWISE_WERROR "Treat warnings as errors" OFF)
option(LANEWISE_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${LANEWISE_WERROR}>:-Werror>)
# The interpreter defines the IR's arithmetic, so the host compiler must not fuse it.
add_compile_options(-ffp-contract=off)
# Programs too, so that they can use the libraries' precompiled headers.
add_compile_options(-fPIC -fno-semantic-interposition $<$<CXX_COMPILER_ID:Clang>:-Xclang=-fno-pch-timestamp>)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)
find_package(OpenCLHeaders REQUIRED)
find_package(Khronos REQUIRED)
find_package(Slang REQUIRED)
find_package(Libclc REQUIRED)
find_package(StaticLLVM REQUIRED)
find_package(spirv_cross_core REQUIRED)
find_package(spirv_cross_glsl REQUIRED)
find_library(XXHASH_ARCHIVE libxxhash.a REQUIRED)
find_library(LIBZIP zip REQUIRED)

# A sanitizer's runtime is in the program, so only then may a library leave symbols undefined.
if(NOT "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_RELEASE}" MATCHES "-fsanitize")
  add_link_options(LINKER:-z,defs)
endif()

# The older kind of run path comes before LD_LIBRARY_PATH, which may lead to an SDK's own glslang or Slang. It also
# serves the libraries that a linked library needs in turn. cmake/Install.cmake has the run paths.
add_link_options(LINKER:--disable-new-dtags LINKER:--as-needed)

# lanewise_exports(TARGET FILE) makes a library export only what the version script names. The library is also never
# unloaded, because the threads of the pool outlive whatever started them.
function(lanewise_exports target file)
  cmake_path(ABSOLUTE_PATH file)
  target_link_options(${target} PRIVATE LINKER:--version-script=${file} LINKER:-z,nodelete)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${file})
endfunction()

include(cmake/Precompiled.cmake)
include(cmake/Core.cmake)
add_subdirectory(src/frontend/clang/helper)
add_subdirectory(src/frontend/glsl/plugin)
add_subdirectory(src/driver/vulkan)
add_subdirectory(src/driver/opencl)
add_subdirectory(src/library)

# The Python package's native library uses parts of the command, such as its way of binding inputs by name.
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
list(FILTER cli_sources EXCLUDE REGEX "/src/cli/main.cpp$")
add_library(lanewise_commands STATIC ${cli_sources})
target_link_libraries(lanewise_commands PUBLIC lanewise_runtime CLI11::CLI11 nlohmann_json::nlohmann_json
                                        PRIVATE OpenCL::Headers PNG::PNG ${LIBZIP})
target_precompile_headers(lanewise_commands REUSE_FROM lanewise_ir_headers)
target_compile_definitions(lanewise_commands PUBLIC LANEWISE_VERSION="${PROJECT_VERSION}" PRIVATE CL_TARGET_OPENCL_VERSION=300)

add_executable(lanewise src/cli/main.cpp)
target_link_libraries(lanewise PRIVATE lanewise_commands)
target_precompile_headers(lanewise REUSE_FROM lanewise_ir_headers)
set_target_properties(lanewise PROPERTIES EXPORT_NAME command)
add_executable(Lanewise::command ALIAS lanewise)
add_subdirectory(src/python)

include(cmake/LanewiseAddTest.cmake)
include(cmake/Install.cmake)

if(LANEWISE_TESTS)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
