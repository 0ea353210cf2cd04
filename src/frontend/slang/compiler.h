// Calls Slang's compiler library, which is loaded when the first shader needs it.
#pragma once

#include <nlohmann/json.hpp>

#include "frontend/slang/slang.h"

namespace lanewise::slang {

using Json = nlohmann::json;

struct Compiled {
  std::vector<uint32_t> words;
  Json reflection;       // in the form of `slangc -reflection-json`
  std::string expanded;  // the source after preprocessing
};

Compiled compile(std::string_view text, Language language, const SourceOptions& options);

}  // namespace lanewise::slang
