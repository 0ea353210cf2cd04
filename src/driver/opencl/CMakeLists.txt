file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(lanewise_opencl MODULE ${sources})
target_link_libraries(lanewise_opencl PRIVATE lanewise_runtime OpenCL::Headers)
target_precompile_headers(lanewise_opencl REUSE_FROM lanewise_ir_headers)
target_compile_definitions(lanewise_opencl PRIVATE LANEWISE_VERSION="${PROJECT_VERSION}" CL_TARGET_OPENCL_VERSION=300)
lanewise_exports(lanewise_opencl exports.map)

file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/lanewise.icd CONTENT "$<TARGET_FILE:lanewise_opencl>\n")
