#pragma once

#include <functional>
#include <map>
#include <variant>

#include "cli/commands.h"
#include "cli/images.h"
#include "frontend/spirv/reader.h"
#include "ir/arguments.h"

namespace lanewise::cli {

// The buffers, images and samplers given on the command line. Each is named as in the shader, or as BINDING or
// SET.BINDING, with `[INDEX]` after it if it is one of an array.
class Bindings {
 public:
  // It gives each unsized array of the shader its size.
  Bindings(spirv::Shader& shader, const RunOptions& options, const Settings& settings);

  // For each of the shader's resources.
  std::span<const Descriptor* const> resources() const { return resources_; }
  // Gives what to write for a buffer or an image, once the shader has run. No path means the terminal.
  std::function<std::string()> output(const std::string& name, const std::string& path);

 private:
  struct Slot {
    uint32_t set;
    uint32_t binding;
    uint32_t element;
    Resource::Kind kind;
    auto operator<=>(const Slot&) const = default;
  };
  using Bound = std::variant<Array, Image, SamplerState>;

  std::pair<Slot, const BindingInfo*> find(std::string_view name, std::string_view noun) const;
  void add(const std::string& text, Resource::Kind kind);
  Bound make(const std::string& source, const BindingInfo& binding, Resource::Kind kind);
  void bind(Resource& resource);
  Descriptor descriptor_for(const Resource& resource, uint32_t element);

  std::string shader_name_;
  std::vector<BindingInfo> declared_;
  Blitter blitter_;
  std::map<Slot, Bound> bound_;
  std::vector<std::vector<Descriptor>> descriptors_;
  std::vector<const Descriptor*> resources_;
};

// Each member is named as in the shader, or by its offset, and all must be given.
std::vector<std::byte> make_push_constants(const spirv::Shader& shader, std::span<const std::string> assignments);

}  // namespace lanewise::cli
