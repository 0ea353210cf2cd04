// Connects the resources that are given on the command line to those that a shader declares.
#pragma once

#include <functional>
#include <map>
#include <variant>

#include "abi/arguments.h"
#include "cli/commands.h"
#include "cli/inputs/images.h"
#include "spirv/read/reader.h"

namespace lanewise::cli {

// Owns the buffers, images and samplers given on the command line. Each is named as in the shader, or as BINDING or
// SET.BINDING, with `[INDEX]` after it if it is one of an array.
class Bindings {
 public:
  Bindings(std::span<const Shader> stages, const RunOptions& options, const Settings& settings);

  // Binds memory that the caller keeps, so that the shader works on it in place. `layout` has no bytes, and gives an
  // image's element type and shape.
  void lend(const std::string& name, const Array& layout, std::span<std::byte> memory);
  // Returns the descriptors of each resource, and gives each unsized array of descriptors its size.
  std::vector<const Descriptor*> bind(Interface& interface);
  const Descriptor* describe(Array& buffer);
  // Returns the width and height of the first image that was given, which is a fragment shader's default size.
  std::optional<std::array<uint32_t, 2>> first_extent() const { return first_extent_; }
  // Returns a function that serializes the named buffer or image once the shader has run. An empty path asks for text
  // for the terminal.
  std::function<std::string()> output(const std::string& name, const std::string& path);

 private:
  // A slot identifies one descriptor.
  struct Slot {
    uint32_t set;
    uint32_t binding;
    uint32_t element;
    Resource::Kind kind;
    auto operator<=>(const Slot&) const = default;
  };
  // The last two stand for a buffer and an image whose memory was lent.
  using Bound = std::variant<Array, Image, SamplerState, Descriptor, ImageState>;

  std::pair<Slot, const BindingInfo*> find(std::string_view name, std::string_view noun) const;
  void add(const std::string& text, Resource::Kind kind);
  Bound make(const std::string& source, const BindingInfo& binding, Resource::Kind kind);
  void add_level(const Assignment& assignment, size_t colon);
  Array& uniforms_of(const BindingInfo& block);
  void add_uniform(const std::string& text);
  const Descriptor* bind(Resource& resource);
  Descriptor descriptor_for(const Resource& resource, uint32_t element);

  std::string shader_name_;
  std::vector<BindingInfo> declared_;
  Blitter blitter_;
  std::map<Slot, Bound> bound_;
  std::vector<std::vector<Descriptor>> descriptors_;
  std::optional<std::array<uint32_t, 2>> first_extent_;
};

}  // namespace lanewise::cli
