add_library(lanewise_khronos MODULE glsl.cpp plugin.cpp)
set_target_properties(lanewise_khronos PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(lanewise_khronos PRIVATE lanewise_support Khronos::glslang Khronos::spirv_tools)
target_precompile_headers(lanewise_khronos REUSE_FROM lanewise_ir_headers)
# The older kind of run path comes before LD_LIBRARY_PATH, which may lead to an SDK's own glslang.
target_link_options(lanewise_khronos PRIVATE LINKER:--disable-new-dtags)

add_dependencies(lanewise_frontend_glsl lanewise_khronos)
target_compile_definitions(lanewise_frontend_glsl PRIVATE LANEWISE_KHRONOS_PLUGIN="$<TARGET_FILE_NAME:lanewise_khronos>")
