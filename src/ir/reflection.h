// What a shader says about its inputs, for tools that fill them by name. The compiler itself needs none of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/image.h"
#include "ir/type.h"

namespace lanewise {

struct ScalarType {
  Type type = Type::i32;
  bool is_signed = false;

  bool operator==(const ScalarType&) const = default;
};

struct ImageInfo {
  SampleMode::Shape shape{};
  bool is_array = false;
  ScalarType component;
  std::string_view format;  // its name in Vulkan; empty if the shader takes any
};

// A buffer, or else an image, a sampler or both.
struct BindingInfo {
  uint32_t set = 0;
  uint32_t binding = 0;
  std::vector<std::string> names;     // of the variable, its block, and a sole or unsized member
  uint32_t fixed_size = 0;            // in bytes, without an unsized array at the end
  std::optional<ScalarType> element;  // if all its scalars have one type
  std::optional<ImageInfo> image;
  bool has_sampler = false;

  bool is_buffer() const { return !image && !has_sampler; }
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
  std::vector<BindingInfo> bindings;  // all that are declared, used or not
  std::vector<PushConstant> push_constants;
  std::vector<SpecializationConstant> specialization_constants;
  bool uses_addresses = false;
};

}  // namespace lanewise
