add_library(lanewise_shared SHARED lanewise.cpp)
add_library(Lanewise::lanewise ALIAS lanewise_shared)
set_target_properties(lanewise_shared PROPERTIES OUTPUT_NAME lanewise EXPORT_NAME lanewise SOVERSION ${PROJECT_VERSION_MAJOR})
target_sources(lanewise_shared PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/include
                                      FILES ${PROJECT_SOURCE_DIR}/include/lanewise/lanewise.h)
target_compile_features(lanewise_shared PUBLIC cxx_std_20)
target_link_libraries(lanewise_shared PRIVATE lanewise_runtime)
target_precompile_headers(lanewise_shared REUSE_FROM lanewise_standard_headers)
lanewise_exports(lanewise_shared exports.map)
