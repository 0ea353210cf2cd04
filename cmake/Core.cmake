# Builds the core: one shared library that holds the compiler, the runtime, the tools, and the only copy of LLVM and
# clang. The command, the drivers and the libraries are small, and link it.

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "^src/(cli|driver|library|python|frontend/glsl/plugin|frontend/clang/helper)/")

# These sources do not use the IR, so they are kept from its precompiled headers and not rebuilt when those change.
set(without_ir "^src/(support|abi|spirv/common|frontend/clang|target/machine/object|target/[^/]+/isa)/|^src/target/machine/[^/]+$")
set(sources_without_ir ${core_sources})
list(FILTER sources_without_ir INCLUDE REGEX ${without_ir})
list(FILTER core_sources EXCLUDE REGEX ${without_ir})
add_library(lanewise_core_without_ir OBJECT ${sources_without_ir})
target_precompile_headers(lanewise_core_without_ir REUSE_FROM lanewise_standard_headers)

add_library(lanewise_core SHARED ${core_sources} $<TARGET_OBJECTS:lanewise_core_without_ir>)
set_target_properties(lanewise_core PROPERTIES OUTPUT_NAME lanewise_core-${PROJECT_VERSION})
target_precompile_headers(lanewise_core REUSE_FROM lanewise_ir_headers)
foreach(target lanewise_core lanewise_core_without_ir)
  target_include_directories(${target} PUBLIC src)
  target_include_directories(${target} SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
  target_link_libraries(${target} PUBLIC fmt::fmt Khronos::headers Threads::Threads
                        PRIVATE StaticLLVM::libraries Slang::headers nlohmann_json::nlohmann_json spirv-cross-glsl
                                ${XXHASH_ARCHIVE})
endforeach()

# Nothing of LLVM or clang is exported, so a program's own copies can neither replace ours nor be replaced by them.
# Lanewise's symbols carry a hash of its headers as their version. If parts of two builds that do not fit each other
# meet in one process, the dynamic loader then refuses them.
file(GLOB_RECURSE core_headers src/*.h src/*.def)
set(header_hashes "")
foreach(header ${core_headers})
  file(SHA256 ${header} hash)
  string(APPEND header_hashes ${hash})
endforeach()
string(SHA256 hash ${header_hashes})
string(SUBSTRING ${hash} 0 12 hash)
file(CONFIGURE OUTPUT core.map CONTENT "LANEWISE_${hash} { global: *lanewise*; local: *; };\n")
lanewise_exports(lanewise_core ${PROJECT_BINARY_DIR}/core.map)
# The build id is the key of the caches.
target_link_options(lanewise_core PRIVATE LINKER:--gc-sections LINKER:-Bsymbolic-functions LINKER:--build-id)

# Link this target instead of the core, to have the helper and the plugin that the core starts and loads built too.
add_library(lanewise_runtime INTERFACE)
target_link_libraries(lanewise_runtime INTERFACE lanewise_core)
add_dependencies(lanewise_runtime lanewise_clang lanewise_khronos)

include(cmake/OpenClNames.cmake)
lanewise_opencl_names(${Khronos_PREFIX}/include/spirv/unified1/OpenCL.std.h
                      ${PROJECT_BINARY_DIR}/generated/spirv_names/OpenCLLIB.inc)

# The core finds its data in its own folder, in a build as in an installation.
file(COPY ${StaticLLVM_CLANG_HEADERS} DESTINATION ${PROJECT_BINARY_DIR}/clang/include)
configure_file(${Libclc_SPIRV} libclc.spv COPYONLY)
