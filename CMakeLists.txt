cmake_minimum_required(VERSION 3.25)
project(lanewise VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "Runs GPU shaders on the CPU, at any subgroup size")
include(GNUInstallDirs)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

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
add_compile_options(-fPIC $<$<CXX_COMPILER_ID:Clang>:-Xclang=-fno-pch-timestamp>)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)
find_package(SPIRV-Headers REQUIRED)
find_package(SPIRV-Tools REQUIRED)
find_package(SPIRV-Tools-opt REQUIRED)
find_package(glslang REQUIRED)
find_package(Slang REQUIRED)
find_package(spirv_cross_core REQUIRED)
find_package(spirv_cross_glsl REQUIRED)
find_library(XXHASH xxhash REQUIRED)
find_library(LIBZIP zip REQUIRED)
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

# A sanitizer's runtime is in the program, so only then may a library leave symbols undefined.
if(NOT "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_RELEASE}" MATCHES "-fsanitize")
  add_link_options(LINKER:-z,defs)
endif()

# Slang's library is loaded by its name alone. cmake/Install.cmake has the run paths of an installation.
list(APPEND CMAKE_BUILD_RPATH ${Slang_FOLDER})

include(cmake/Precompiled.cmake)

# lanewise_library(FOLDER DEPENDENCY...) builds src/FOLDER/*.cpp as lanewise_FOLDER.
function(lanewise_library folder)
  string(REPLACE "/" "_" name "lanewise_${folder}")
  file(GLOB sources CONFIGURE_DEPENDS src/${folder}/*.cpp)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC src)
  target_link_libraries(${name} PUBLIC ${ARGN})
  if(folder MATCHES "^(support|spirv|frontend/clang|backend/(object|machine|.*/isa))$")
    target_precompile_headers(${name} REUSE_FROM lanewise_standard_headers)
  else()
    target_precompile_headers(${name} REUSE_FROM lanewise_ir_headers)
  endif()
endfunction()

lanewise_library(support fmt::fmt)
lanewise_library(ir lanewise_support)
lanewise_library(analysis lanewise_ir)
lanewise_library(format lanewise_ir)
lanewise_library(passes lanewise_analysis lanewise_format)
lanewise_library(spirv lanewise_support SPIRV-Headers::SPIRV-Headers)
lanewise_library(frontend/source lanewise_ir glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits
                 SPIRV-Tools-opt)
lanewise_library(frontend/clang lanewise_spirv LLVM)
lanewise_library(frontend/spirv lanewise_passes SPIRV-Headers::SPIRV-Headers)
lanewise_library(frontend/slang lanewise_frontend_source lanewise_frontend_spirv nlohmann_json::nlohmann_json
                 ${CMAKE_DL_LIBS})
lanewise_library(frontend/latte lanewise_ir nlohmann_json::nlohmann_json)
lanewise_library(backend/spirv lanewise_passes lanewise_spirv spirv-cross-glsl SPIRV-Tools-static)
lanewise_library(backend/cpu lanewise_passes LLVM)
lanewise_library(backend/object lanewise_support LLVM)
lanewise_library(backend/rdna/isa lanewise_backend_object nlohmann_json::nlohmann_json)
lanewise_library(backend/machine lanewise_support)
lanewise_library(backend/rdna lanewise_passes lanewise_backend_machine lanewise_backend_rdna_isa)
lanewise_library(backend/xe/isa lanewise_backend_object)
lanewise_library(backend/xe lanewise_passes lanewise_backend_machine lanewise_backend_xe_isa)
lanewise_library(engine lanewise_ir Threads::Threads)
lanewise_library(engine/interp lanewise_engine lanewise_passes)
lanewise_library(engine/cpu lanewise_engine lanewise_backend_cpu ${XXHASH} ${CMAKE_DL_LIBS})
lanewise_library(engine/simulation lanewise_engine)
lanewise_library(engine/rdna lanewise_engine_simulation lanewise_backend_rdna)
lanewise_library(engine/xe lanewise_engine_simulation lanewise_backend_xe)
lanewise_library(raster lanewise_engine lanewise_passes)
lanewise_library(sanitizer lanewise_engine lanewise_passes SPIRV-Headers::SPIRV-Headers nlohmann_json::nlohmann_json
                 ${XXHASH})
lanewise_library(api lanewise_sanitizer lanewise_raster lanewise_engine_cpu lanewise_engine_interp lanewise_engine_rdna
                 lanewise_engine_xe lanewise_frontend_source lanewise_frontend_clang lanewise_frontend_spirv
                 lanewise_frontend_slang lanewise_frontend_latte)
add_subdirectory(src/driver/vulkan)
add_subdirectory(src/driver/opencl)
add_subdirectory(src/library)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(lanewise ${cli_sources})
target_link_libraries(lanewise PRIVATE lanewise_api lanewise_backend_spirv CLI11::CLI11 nlohmann_json::nlohmann_json PNG::PNG
                                       ${LIBZIP})
target_precompile_headers(lanewise REUSE_FROM lanewise_ir_headers)
target_compile_definitions(lanewise PRIVATE LANEWISE_VERSION="${PROJECT_VERSION}")

target_link_libraries(lanewise_frontend_slang PRIVATE Slang::headers)
target_include_directories(lanewise_backend_object SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_include_directories(lanewise_backend_cpu SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_include_directories(lanewise_frontend_clang SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${PROJECT_BINARY_DIR}/generated)
# It must be the clang of the LLVM that reads its output.
find_program(CLANG clang PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
set_property(SOURCE src/frontend/clang/clang.cpp PROPERTY COMPILE_DEFINITIONS LANEWISE_CLANG="${CLANG}")

include(cmake/SpirvNames.cmake)
find_file(SPIRV_HEADER spirv/unified1/spirv.hpp REQUIRED)
lanewise_spirv_names(${SPIRV_HEADER} ${PROJECT_BINARY_DIR}/generated)
target_include_directories(lanewise_frontend_spirv PRIVATE ${PROJECT_BINARY_DIR}/generated)
find_file(LIBCLC spirv64-mesa3d-.spv PATH_SUFFIXES lib/clc share/clc REQUIRED)
set_property(SOURCE src/frontend/spirv/library.cpp PROPERTY COMPILE_DEFINITIONS LANEWISE_LIBCLC="${LIBCLC}")

include(cmake/Install.cmake)

if(LANEWISE_TESTS)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
