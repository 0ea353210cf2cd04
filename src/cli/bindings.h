#pragma once

#include <map>

#include "cli/array.h"
#include "frontend/spirv/reader.h"
#include "ir/arguments.h"

namespace lanewise::cli {

// The buffers given on the command line. A buffer is named as in the shader, or as BINDING or SET.BINDING, with
// `[INDEX]` after it if it is one of an array.
class Bindings {
 public:
  Bindings(const spirv::Shader& shader, std::span<const std::string> assignments);

  const Array& operator[](const std::string& name) const;
  // For each of the shader's resources.
  std::span<const Descriptor* const> resources() const { return resources_; }

 private:
  struct Slot {
    uint32_t set;
    uint32_t binding;
    uint32_t element;
    auto operator<=>(const Slot&) const = default;
  };

  std::pair<Slot, const BufferInfo*> find(std::string_view name) const;
  void add(const std::string& assignment);
  Descriptor descriptor_for(const Resource& resource, uint32_t element);

  std::string shader_name_;
  std::vector<BufferInfo> declared_;
  std::map<Slot, Array> arrays_;
  std::vector<std::vector<Descriptor>> descriptors_;
  std::vector<const Descriptor*> resources_;
};

// Each member is named as in the shader, or by its offset, and all must be given.
std::vector<std::byte> make_push_constants(const spirv::Shader& shader, std::span<const std::string> assignments);

}  // namespace lanewise::cli
