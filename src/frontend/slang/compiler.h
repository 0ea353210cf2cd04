// Calls Slang's compiler library, which is loaded when the first shader needs it.
#pragma once

#include <nlohmann/json.hpp>

#include "frontend/slang/slang.h"

namespace lanewise::slang {

using Json = nlohmann::json;

// Holds what Slang made of one source file.
struct Compiled {
  std::vector<uint32_t> words;
  Json reflection;       // This has the form that `slangc -reflection-json` writes.
  std::string expanded;  // This is the source after preprocessing.
};

// Slang runs in a forked copy of this process, with limits on its time and memory.
Compiled compile(std::string_view text, Language language, const SourceOptions& options);

}  // namespace lanewise::slang
