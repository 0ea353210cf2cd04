// What a shader says about its inputs, for tools that fill them by name. The compiler itself needs none of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/type.h"

namespace lanewise {

struct ScalarType {
  Type type = Type::i32;
  bool is_signed = false;

  bool operator==(const ScalarType&) const = default;
};

struct BufferInfo {
  uint32_t set = 0;
  uint32_t binding = 0;
  std::vector<std::string> names;     // of the variable, its block, and a sole or unsized member
  uint32_t fixed_size = 0;            // in bytes, without an unsized array at the end
  std::optional<ScalarType> element;  // if all its scalars have one type
};

struct PushConstant {
  struct Scalar {
    ScalarType type;
    uint32_t offset = 0;
  };
  std::string name;
  std::vector<Scalar> scalars;
};

struct SpecializationConstant {
  uint32_t id = 0;
  std::string name;
  ScalarType type;
};

struct Reflection {
  std::vector<BufferInfo> buffers;  // all that are declared, used or not
  std::vector<PushConstant> push_constants;
  std::vector<SpecializationConstant> specialization_constants;
};

}  // namespace lanewise
