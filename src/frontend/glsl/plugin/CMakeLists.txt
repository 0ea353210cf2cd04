add_library(lanewise_khronos MODULE glsl.cpp plugin.cpp)
target_link_libraries(lanewise_khronos PRIVATE lanewise_core Khronos::glslang Khronos::spirv_tools)
target_precompile_headers(lanewise_khronos REUSE_FROM lanewise_ir_headers)
lanewise_exports(lanewise_khronos exports.map)
