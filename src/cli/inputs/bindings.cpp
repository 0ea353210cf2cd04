#include "cli/inputs/bindings.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "cli/data/array_files.h"
#include "cli/inputs/uniforms.h"
#include "support/error.h"
#include "support/error_place.h"
#include "support/files.h"

namespace lanewise::cli {
namespace {

using Kind = Resource::Kind;

Descriptor descriptor_of_buffer(Array& array) {
  return {reinterpret_cast<std::byte*>(array.bytes.data()), static_cast<uint32_t>(array.bytes.size())};
}

std::string number_of(const BindingInfo& buffer) { return fmt::format("{}.{}", buffer.set, buffer.binding); }

bool is_named(const BindingInfo& buffer, std::string_view name) {
  return name == number_of(buffer) || fmt::format("0.{}", name) == number_of(buffer) ||
         std::ranges::find(buffer.names, name) != buffer.names.end();
}

}  // namespace

Bindings::Bindings(std::span<const Shader> stages, const RunOptions& options, const Settings& settings)
    : shader_name_(stages.back().module.name), blitter_(settings) {
  for (const Shader& stage : stages) std::ranges::copy(stage.reflection.bindings, std::back_inserter(declared_));
  for (const std::string& text : options.buffers) add(text, Kind::buffer);
  for (const std::string& text : options.images) add(text, Kind::image);
  for (const std::string& text : options.samplers) add(text, Kind::sampler);
  for (const std::string& text : options.uniforms) add_uniform(text);
  for (const BindingInfo& binding : declared_) {
    if (binding.is_uniform && stages.back().module.interface.is_graphics()) uniforms_of(binding);
  }
}

void Bindings::lend(const std::string& name, const Array& layout, std::span<std::byte> memory) {
  const auto [slot, binding] = find(name, "buffer or image");
  const std::string& label = binding->names.empty() ? name : binding->names[0];
  with_place(fmt::format("{}: {} '{}'", shader_name_, name_of(slot.kind), label), [&] {
    if (bound_.contains(slot)) fail("it is given twice");
    if (memory.size() > kMaxBufferBytes) fail("it exceeds the limit of {} bytes", kMaxBufferBytes);
    if (binding->image) {
      bound_.emplace(slot, image_in_place(layout, *binding->image, memory.data()));
    } else {
      bound_.emplace(slot, Descriptor{memory.data(), static_cast<uint32_t>(memory.size())});
    }
  });
}

std::vector<const Descriptor*> Bindings::bind(Interface& interface) {
  std::vector<const Descriptor*> resources;
  for (Resource& resource : interface.resources) resources.push_back(bind(resource));
  return resources;
}

const Descriptor* Bindings::describe(Array& buffer) {
  return descriptors_.emplace_back(1, descriptor_of_buffer(buffer)).data();
}

// Returns a uniform buffer's contents, creating or growing them as needed, since two stages may declare different parts
// of one buffer.
Array& Bindings::uniforms_of(const BindingInfo& block) {
  const Slot slot{block.set, block.binding, 0, Kind::buffer};
  if (!bound_.contains(slot)) bound_.emplace(slot, initial_uniforms(block));
  auto& array = std::get<Array>(bound_.at(slot));
  array.bytes.resize(std::max<size_t>(array.bytes.size(), block.fixed_size));
  return array;
}

void Bindings::add_uniform(const std::string& text) {
  const Assignment assignment(text, "--uniform");
  with_place(fmt::format("{}: uniform '{}'", shader_name_, assignment.name), [&] {
    const std::vector<Uniform> uniforms = find_uniforms(declared_, assignment.name);
    for (const auto [block, member] : uniforms) set_uniform(uniforms_of(*block), *member, assignment);
    if (!uniforms.empty()) return;
    std::set<std::string> known;
    for (const BindingInfo& block : declared_) {
      for (const BlockMember& member : block.members) known.insert(member.name);
    }
    if (known.empty()) known = {"none"};
    fail("there is none of that name; it has: {}", fmt::join(known, ", "));
  });
}

const Descriptor* Bindings::bind(Resource& resource) {
  uint32_t given = 0;
  for (const auto& [slot, bound] : bound_) {
    if (slot.set == resource.set && slot.binding == resource.binding) given = slot.element + 1;
  }
  if (resource.count == 0) resource.count = std::max(given, 1U);
  if (given > resource.count) {
    fail("{}: '{}' has {} {}s, so none has index {}", shader_name_, resource.name, resource.count,
         name_of(resource.kind), given - 1);
  }
  std::vector<Descriptor>& array = descriptors_.emplace_back();
  for (uint32_t element = 0; element < resource.count; ++element) array.push_back(descriptor_for(resource, element));
  return array.data();
}

std::pair<Bindings::Slot, const BindingInfo*> Bindings::find(std::string_view name, std::string_view noun) const {
  uint32_t element = 0;
  if (const size_t bracket = name.find('['); bracket != std::string_view::npos && name.ends_with(']')) {
    element = static_cast<uint32_t>(parse_value({Type::i32}, name.substr(bracket + 1, name.size() - bracket - 2)));
    if (element >= kMaxDescriptorsPerBinding) fail("'{}' is past the limit of {}", name, kMaxDescriptorsPerBinding);
    name = name.substr(0, bracket);
  }
  const BindingInfo* found = nullptr;
  std::vector<std::string> known;
  for (const BindingInfo& binding : declared_) {
    known.push_back(binding.names.empty() ? number_of(binding)
                                          : fmt::format("{} ({})", binding.names[0], number_of(binding)));
    if (!is_named(binding, name)) continue;
    if (found == nullptr) found = &binding;
    if (number_of(*found) != number_of(binding)) {
      fail("{}: '{}' names both {} and {}", shader_name_, name, number_of(*found), number_of(binding));
    }
  }
  if (known.empty()) known = {"none"};
  if (found == nullptr) fail("{}: there is no {} '{}'; it has: {}", shader_name_, noun, name, fmt::join(known, ", "));
  return {{found->set, found->binding, element, found->image ? Kind::image : Kind::buffer}, found};
}

Bindings::Bound Bindings::make(const std::string& source, const BindingInfo& binding, Kind kind) {
  if (kind == Kind::sampler && binding.has_sampler) return make_sampler(source);
  if (kind == Kind::image && binding.image) return Image::make(source, *binding.image, binding.names, blitter_);
  if (kind != Kind::buffer || !binding.is_buffer()) {
    fail("the shader declares it otherwise; use --{}",
         binding.is_buffer() ? "buffer" : (binding.image ? "image" : "sampler"));
  }
  Array array = make_array(source, binding);
  if (array.bytes.size() < binding.fixed_size) {
    fail("it has {} bytes, and the shader needs at least {}", array.bytes.size(), binding.fixed_size);
  }
  return array;
}

// Handles `--image NAME:LEVEL=SOURCE`, which adds a mip level to an image that was given earlier.
void Bindings::add_level(const Assignment& assignment, size_t colon) {
  const auto [slot, binding] = find(assignment.name.substr(0, colon), "image");
  with_place(fmt::format("{}: image '{}'", shader_name_, assignment.name), [&] {
    if (!bound_.contains(slot) || !binding->image) fail("its first level must be given before it");
    std::get<Image>(bound_.at(slot))
        .add_level(parse_value({Type::i32}, assignment.name.substr(colon + 1)),
                   Image::make(assignment.value, *binding->image, binding->names, blitter_), blitter_);
  });
}

void Bindings::add(const std::string& text, Kind kind) {
  const Assignment assignment(text, fmt::format("--{}", name_of(kind)));
  if (const size_t colon = assignment.name.rfind(':'); kind == Kind::image && colon != std::string::npos) {
    add_level(assignment, colon);
    return;
  }
  auto [slot, binding] = find(assignment.name, name_of(kind));
  slot.kind = kind;
  with_place(fmt::format("{}: {} '{}'", shader_name_, name_of(kind), assignment.name), [&] {
    if (bound_.contains(slot)) fail("it is given twice");
    const Bound& bound = bound_.emplace(slot, make(assignment.value, *binding, kind)).first->second;
    if (kind == Kind::image && !first_extent_) first_extent_ = std::get<Image>(bound).extent();
  });
}

Descriptor Bindings::descriptor_for(const Resource& resource, uint32_t element) {
  const Slot slot{resource.set, resource.binding, element, resource.kind};
  if (resource.kind == Kind::sampler) {
    return descriptor_of(std::get<SamplerState>(bound_.try_emplace(slot, make_sampler("")).first->second));
  }
  const auto found = bound_.find(slot);
  if (found == bound_.end()) {
    std::string name = resource.name.empty() ? fmt::format("{}.{}", resource.set, resource.binding) : resource.name;
    if (resource.count > 1) name += fmt::format("[{}]", element);
    fail("{0}: {1} '{2}' (set {3}, binding {4}) is missing; give it with --{1} {2}=SOURCE", shader_name_,
         name_of(resource.kind), name, resource.set, resource.binding);
  }
  if (const auto* lent_buffer = std::get_if<Descriptor>(&found->second)) return *lent_buffer;
  if (auto* lent_image = std::get_if<ImageState>(&found->second)) return descriptor_of(*lent_image);
  if (auto* image = std::get_if<Image>(&found->second)) return image->descriptor();
  return descriptor_of_buffer(std::get<Array>(found->second));
}

std::function<std::string()> Bindings::output(const std::string& name, const std::string& path) {
  const Slot slot = find(name, "buffer or image").first;
  if (!bound_.contains(slot))
    fail("{}: '{}' is an output, but no --{} gives it", shader_name_, name, name_of(slot.kind));
  Bound& bound = bound_.at(slot);
  auto* image = std::get_if<Image>(&bound);
  if (extension_of(path) == ".png") {
    if (image == nullptr) fail("{}: '{}' is a buffer, and only an image can be written as PNG", path, name);
    return [=, this] { return image->to_png(blitter_); };
  }
  if (image != nullptr) return [=, this] { return serialize(image->to_array(blitter_), name, path); };
  return [=, &bound] { return serialize(std::get<Array>(bound), name, path); };
}

}  // namespace lanewise::cli
