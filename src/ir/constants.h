#pragma once

#include <cstddef>

#include "ir/module.h"

namespace lanewise {

// Holds the initial contents of a module's constant variables, laid out as one block of memory.
struct Constants {
  Constants() = default;
  Constants(const Module& module, const VariableLayout& layout);

  std::vector<std::byte> bytes;
  std::vector<uint32_t> relocations;  // offsets of the 64-bit words to which a loader adds the block's address
};

}  // namespace lanewise
