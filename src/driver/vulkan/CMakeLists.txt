find_package(X11 REQUIRED COMPONENTS xcb X11_xcb)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(registry ${Khronos_PREFIX}/share/vulkan/registry/vk.xml)

set(generated ${PROJECT_BINARY_DIR}/generated)
set(tables prototypes.inc commands.inc features.inc properties.inc formats.inc)
list(TRANSFORM tables PREPEND ${generated}/vulkan_tables/)
add_custom_command(
  OUTPUT ${tables}
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate_tables.py ${registry} ${generated}/vulkan_tables
  DEPENDS generate_tables.py ${registry})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(lanewise_vulkan MODULE ${sources} ${tables})
target_include_directories(lanewise_vulkan SYSTEM PRIVATE ${generated} ${X11_xcb_INCLUDE_PATH} ${X11_X11_xcb_INCLUDE_PATH})
target_link_libraries(lanewise_vulkan PRIVATE lanewise_runtime)
target_precompile_headers(lanewise_vulkan REUSE_FROM lanewise_ir_headers)
math(EXPR version_number "${PROJECT_VERSION_MAJOR} << 22 | ${PROJECT_VERSION_MINOR} << 12 | ${PROJECT_VERSION_PATCH}")
target_compile_definitions(lanewise_vulkan PRIVATE LANEWISE_VERSION="${PROJECT_VERSION}"
                                                   LANEWISE_VERSION_NUMBER=${version_number})
# A command whose parameters are wrong would be an overload that nothing calls.
target_compile_options(lanewise_vulkan PRIVATE -Wmissing-declarations $<$<CXX_COMPILER_ID:Clang>:-Wmissing-prototypes>)
lanewise_exports(lanewise_vulkan exports.map)

file(STRINGS ${Khronos_PREFIX}/include/vulkan/vulkan_core.h header_version REGEX "^#define VK_HEADER_VERSION ")
string(REGEX MATCH "[0-9]+" header_version "${header_version}")
string(CONFIGURE [[{
  "file_format_version": "1.0.0",
  "ICD": {"library_path": "./$<TARGET_FILE_NAME:lanewise_vulkan>", "api_version": "1.3.@header_version@"}
}
]] manifest @ONLY)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/lanewise_icd.json CONTENT "${manifest}")
