find_package(OpenCLHeaders REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(lanewise_opencl MODULE ${sources})
set_target_properties(lanewise_opencl PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(lanewise_opencl PRIVATE lanewise_tools OpenCL::Headers)
target_precompile_headers(lanewise_opencl REUSE_FROM lanewise_ir_headers)
target_compile_definitions(lanewise_opencl PRIVATE LANEWISE_VERSION="${PROJECT_VERSION}" CL_TARGET_OPENCL_VERSION=300)
# The thread pool outlives every context, so the library is never unloaded.
target_link_options(lanewise_opencl PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                    LINKER:-z,nodelete LINKER:--as-needed)

file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/lanewise.icd CONTENT "$<TARGET_FILE:lanewise_opencl>\n")
