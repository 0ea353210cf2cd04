cmake_minimum_required(VERSION 3.25)
project(lanewise VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

option(LANEWISE_WERROR "Treat warnings as errors" OFF)
option(LANEWISE_TESTS "Build the tests and benchmarks" ON)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${LANEWISE_WERROR}>:-Werror>)
# The interpreter defines the IR's arithmetic, so the host compiler must not fuse it.
add_compile_options(-ffp-contract=off)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(SPIRV-Headers REQUIRED)
find_package(SPIRV-Tools REQUIRED)
find_package(SPIRV-Tools-opt REQUIRED)
find_package(glslang REQUIRED)
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

# lanewise_library(FOLDER DEPENDENCY...) builds src/FOLDER/*.cpp as lanewise_FOLDER.
function(lanewise_library folder)
  string(REPLACE "/" "_" name "lanewise_${folder}")
  file(GLOB sources CONFIGURE_DEPENDS src/${folder}/*.cpp)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC src)
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

lanewise_library(support fmt::fmt)
lanewise_library(ir lanewise_support)
lanewise_library(analysis lanewise_ir)
lanewise_library(passes lanewise_analysis)
lanewise_library(frontend/source lanewise_ir glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits
                 SPIRV-Tools-opt)
lanewise_library(frontend/spirv lanewise_passes SPIRV-Headers::SPIRV-Headers)
lanewise_library(backend/cpu lanewise_passes LLVM)
lanewise_library(engine lanewise_ir Threads::Threads)
lanewise_library(engine/interp lanewise_engine lanewise_passes)
lanewise_library(engine/cpu lanewise_engine lanewise_backend_cpu)
lanewise_library(api lanewise_engine_cpu lanewise_engine_interp lanewise_frontend_source lanewise_frontend_spirv)
add_subdirectory(src/driver/vulkan)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(lanewise ${cli_sources})
target_link_libraries(lanewise PRIVATE lanewise_api CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(lanewise PRIVATE LANEWISE_VERSION="${PROJECT_VERSION}")

target_include_directories(lanewise_backend_cpu SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})

include(cmake/SpirvNames.cmake)
find_file(SPIRV_HEADER spirv/unified1/spirv.hpp REQUIRED)
lanewise_spirv_names(${SPIRV_HEADER} ${PROJECT_BINARY_DIR}/generated)
target_include_directories(lanewise_frontend_spirv PRIVATE ${PROJECT_BINARY_DIR}/generated)

if(LANEWISE_TESTS)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
