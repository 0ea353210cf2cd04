#pragma once

#include <cstddef>

#include "ir/module.h"

namespace lanewise {

// The block of a module's constant variables.
struct Constants {
  Constants() = default;
  Constants(const Module& module, const VariableLayout& layout);

  std::vector<std::byte> bytes;
  std::vector<uint32_t> relocations;  // where a loader must add the block's address to 64 bits
};

}  // namespace lanewise
