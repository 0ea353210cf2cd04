find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(OpenCL REQUIRED)
find_library(VULKAN_LOADER vulkan REQUIRED)

add_library(lanewise_host STATIC host/drawing.cpp host/host.cpp host/picture.cpp)
target_include_directories(lanewise_host PUBLIC .)
target_link_libraries(lanewise_host PUBLIC Khronos::headers ${VULKAN_LOADER})

add_executable(lanewise_bench main.cpp native.cpp native_styles.cpp opencl.cpp scenes.cpp table.cpp timing.cpp workloads.cpp)
set_target_properties(lanewise_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(lanewise_bench PRIVATE lanewise_host lanewise_runtime CLI11::CLI11 OpenCL::OpenCL OpenMP::OpenMP_CXX)
target_compile_definitions(lanewise_bench PRIVATE LANEWISE_BENCH="${CMAKE_CURRENT_SOURCE_DIR}")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(for_this_processor -march=native -mprefer-vector-width=512 $<$<CXX_COMPILER_ID:Clang>:-fveclib=libmvec>)
elseif(NOT CMAKE_CROSSCOMPILING)
  set(for_this_processor -mcpu=native)
endif()
set_source_files_properties(native.cpp native_styles.cpp PROPERTIES COMPILE_OPTIONS
                            "-O3;-ffp-contract=fast;-ffast-math;-Wno-pass-failed;${for_this_processor}")
add_dependencies(lanewise_bench lanewise_opencl lanewise_vulkan)

# Only code_size.py needs this program, so it is built on request. get-peers installs libdrm's headers for it.
find_path(DRM_INCLUDE_DIR i915_drm.h PATH_SUFFIXES libdrm)
if(DRM_INCLUDE_DIR)
  add_executable(lanewise_bench_mesa EXCLUDE_FROM_ALL mesa/intel_device.cpp mesa/main.cpp)
  set_target_properties(lanewise_bench_mesa PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} ENABLE_EXPORTS ON)
  target_include_directories(lanewise_bench_mesa SYSTEM PRIVATE ${DRM_INCLUDE_DIR})
  target_link_libraries(lanewise_bench_mesa PRIVATE lanewise_host lanewise_runtime CLI11::CLI11 nlohmann_json::nlohmann_json)
endif()
