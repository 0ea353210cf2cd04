# Precompiles the standard headers and the IR's. Parsing them again for every file would take over half of the build.

# lanewise_precompile(TARGET HEADER...) precompiles the standard headers and the given ones, for other targets to reuse.
function(lanewise_precompile target)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/empty.cpp CONTENT "")
  add_library(${target} OBJECT ${PROJECT_BINARY_DIR}/generated/empty.cpp)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PRIVATE fmt::fmt)
  target_precompile_headers(
    ${target} PRIVATE <algorithm> <array> <atomic> <bit> <chrono> <cmath> <condition_variable> <cstring> <deque>
    <filesystem> <functional> <map> <memory> <mutex> <numeric> <optional> <ranges> <set> <span> <string> <thread>
    <unordered_map> <vector> <fmt/format.h> <fmt/ranges.h> ${ARGN})
endfunction()

lanewise_precompile(lanewise_standard_headers)
lanewise_precompile(lanewise_ir_headers src/ir/expression.h src/ir/rewriter.h src/ir/shader.h src/passes/pipeline.h)
