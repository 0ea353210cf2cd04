// The SPIR-V front end. It trusts nothing in its input, and needs no validator in front of it.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "ir/module.h"
#include "ir/reflection.h"

namespace lanewise::spirv {

inline constexpr size_t kMaxModuleBytes = size_t{256} << 20;

struct ReadOptions {
  std::string name;         // of the input, for messages
  std::string entry_point;  // may be empty if the module has only one
  // A specialisation constant's value, or nothing for its default.
  std::function<std::optional<Bits>(const SpecializationConstant&)> specialize;
  // Keeps a huge index from wrapping back into bounds, so that a bounds check sees it.
  bool saturate_offsets = false;
};

struct Shader {
  Module module;
  Reflection reflection;
};

// In either byte order.
bool has_magic_number(std::span<const std::byte> bytes);

Shader read(std::span<const std::byte> bytes, const ReadOptions& options);

}  // namespace lanewise::spirv
