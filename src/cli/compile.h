// Compiles one shader as `lanewise compile` does, for callers that want the result in memory.
#pragma once

#include <nlohmann/json.hpp>

#include "cli/commands.h"

namespace lanewise::cli {

// Holds what was produced for one input file.
struct Compiled {
  nlohmann::ordered_json statistics;
  std::string code;
};

Compiled compile_one(const std::string& input, const CompileOptions& options);

}  // namespace lanewise::cli
