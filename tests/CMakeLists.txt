find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
include(GoogleTest)

# lanewise_test(FOLDER LIBRARY...) builds FOLDER/*.cpp as FOLDER_tests.
function(lanewise_test folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  target_include_directories(${folder}_tests PRIVATE .)
  target_link_libraries(${folder}_tests PRIVATE GTest::gtest_main ${ARGN})
  target_compile_definitions(${folder}_tests PRIVATE LANEWISE_TESTS="${CMAKE_CURRENT_SOURCE_DIR}"
                                                     LANEWISE_MANIFEST="${PROJECT_BINARY_DIR}/lanewise_icd.json")
  gtest_discover_tests(${folder}_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 900
                       LABELS ${folder} ENVIRONMENT LANEWISE_CACHE=off)
endfunction()

find_library(MPFR mpfr REQUIRED)
lanewise_test(compiler lanewise_api ${MPFR})
lanewise_test(machine lanewise_backend_machine)
lanewise_test(rdna lanewise_engine_rdna)
lanewise_test(xe lanewise_engine_xe)
target_sources(compiler_tests PRIVATE rdna/llvm_tools.cpp)
set_source_files_properties(rdna/llvm_tools.cpp PROPERTIES COMPILE_DEFINITIONS LANEWISE_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
lanewise_test(driver lanewise_host lanewise_frontend_source)
add_dependencies(driver_tests lanewise_vulkan)
find_package(OpenCL REQUIRED)
lanewise_test(opencl OpenCL::OpenCL SPIRV-Tools-opt)
target_compile_definitions(opencl_tests PRIVATE LANEWISE_ICD="${PROJECT_BINARY_DIR}/lanewise.icd")
add_dependencies(opencl_tests lanewise_opencl)

add_test(NAME command_line COMMAND Python3::Interpreter -B -m unittest discover ${CMAKE_CURRENT_SOURCE_DIR}/command_line)
# The chip has no subgroups of the sizes that the test left out requires.
add_test(NAME vulkan_on_gfx1100 COMMAND driver_tests)
add_test(NAME opencl_on_gfx1100 COMMAND opencl_tests --gtest_filter=-*.HonourARequiredSubgroupSize)
set_tests_properties(vulkan_on_gfx1100 opencl_on_gfx1100 PROPERTIES ENVIRONMENT "LANEWISE_TARGET=gfx1100;LANEWISE_CACHE=off")
add_test(NAME layers COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/layers.py)
add_test(NAME benchmark_results COMMAND lanewise_bench --runs 1 lanewise=${PROJECT_BINARY_DIR}/lanewise_icd.json)
set_tests_properties(command_line benchmark_results PROPERTIES ENVIRONMENT "LANEWISE=$<TARGET_FILE:lanewise>;LANEWISE_CACHE=off")
