add_library(lanewise_readers STATIC readers.cpp ../../src/cli/data/array.cpp ../../src/cli/data/npy.cpp ../../src/cli/data/table.cpp
                                    ../../src/cli/data/values.cpp)
target_include_directories(lanewise_readers PUBLIC ..)
target_link_libraries(lanewise_readers PUBLIC lanewise_runtime)
target_precompile_headers(lanewise_readers REUSE_FROM lanewise_standard_headers)

# Only the `fuzz` preset instruments the readers, and only it builds these.
foreach(reader spirv latte ir npy machine)
  add_executable(fuzz_${reader} EXCLUDE_FROM_ALL fuzzer.cpp)
  target_compile_definitions(fuzz_${reader} PRIVATE LANEWISE_READER="${reader}")
  target_link_libraries(fuzz_${reader} PRIVATE lanewise_readers -fsanitize=fuzzer)
endforeach()

set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)
add_test(NAME fuzz_seeds COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/seeds.py ${seeds})
set_tests_properties(fuzz_seeds PROPERTIES FIXTURES_SETUP seeds ENVIRONMENT LANEWISE=$<TARGET_FILE:lanewise>)

add_executable(mutation_tests mutations_test.cpp)
target_link_libraries(mutation_tests PRIVATE lanewise_readers GTest::gtest_main)
target_precompile_headers(mutation_tests REUSE_FROM lanewise_test_headers)
target_compile_definitions(mutation_tests PRIVATE LANEWISE_SEEDS="${seeds}")
add_test(NAME mutations COMMAND mutation_tests)
set_tests_properties(mutations PROPERTIES FIXTURES_REQUIRED seeds)
