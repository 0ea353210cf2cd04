// Runs the clang that is linked into Lanewise. Only the helper process does so.
#pragma once

#include <span>

namespace lanewise::clang {

// Takes the arguments of `clang -cc1`, and compiles standard input to unoptimised bitcode on standard output. With -E
// it only preprocesses. Returns whether there was no error.
bool run_compiler(std::span<const char* const> arguments);

}  // namespace lanewise::clang
