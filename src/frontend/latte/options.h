#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace lanewise::latte {

enum class ProgramKind : uint8_t { vertex, pixel, geometry, copy, compute, fetch };

// Says which of a file's programs to take, and how to translate it.
struct Options {
  std::optional<ProgramKind> kind;  // optional if the file has only one kind; a bare program needs it
  uint32_t index = 0;               // among the programs of that kind
  std::filesystem::path fetch_shader;
  bool plain_products = false;  // lets 0 * infinity be NaN, so that the output reads better
};

}  // namespace lanewise::latte
