#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace lanewise::latte {

enum class ProgramKind : uint8_t { vertex, pixel, geometry, copy, compute, fetch };

// Which of a file's programs to take, and how to translate it.
struct Options {
  std::optional<ProgramKind> kind;  // may be left out if the file has one; a bare program needs it
  uint32_t index = 0;               // among those of that kind
  std::filesystem::path fetch_shader;
  bool plain_products = false;  // 0 * infinity is NaN, which reads better
};

}  // namespace lanewise::latte
