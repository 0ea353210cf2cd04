#include "cli/bindings.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "support/error.h"
#include "support/files.h"

namespace lanewise::cli {
namespace {

using Kind = Resource::Kind;

std::string serialize(const Array& array, const std::string& name, const std::string& path) {
  if (path.empty()) return fmt::format("{}: {}", name, to_text(array, ' '));
  if (extension_of(path) == ".npy") return to_npy(array);
  return extension_of(path) == ".txt" ? to_text(array, '\n') : array.bytes;
}

std::string number_of(const BindingInfo& buffer) { return fmt::format("{}.{}", buffer.set, buffer.binding); }

bool is_named(const BindingInfo& buffer, std::string_view name) {
  return name == number_of(buffer) || fmt::format("0.{}", name) == number_of(buffer) ||
         std::ranges::find(buffer.names, name) != buffer.names.end();
}

std::string name_of(const PushConstant& constant) {
  return constant.name.empty() && !constant.scalars.empty() ? std::to_string(constant.scalars[0].offset)
                                                            : constant.name;
}

void set_push_constant(std::span<std::byte> bytes, const PushConstant& constant, std::string_view text) {
  const std::vector<std::string_view> values = split(text, ',');
  if (values.size() != constant.scalars.size())
    fail("it has {} values, not {}", constant.scalars.size(), values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const auto& [type, offset] = constant.scalars[i];
    // GLSL declares a bool in a block as a uint.
    const bool is_truth = type.type == Type::i32 && (values[i] == "true" || values[i] == "false");
    const Bits bits = parse_value(is_truth ? ScalarType{Type::i1} : type, values[i]);
    std::memcpy(&bytes[offset], &bits, byte_size(type.type));
  }
}

}  // namespace

Bindings::Bindings(spirv::Shader& shader, const RunOptions& options, const Settings& settings)
    : shader_name_(shader.module.name), declared_(shader.reflection.bindings), blitter_(settings) {
  for (const std::string& text : options.buffers) add(text, Kind::buffer);
  for (const std::string& text : options.images) add(text, Kind::image);
  for (const std::string& text : options.samplers) add(text, Kind::sampler);
  for (Resource& resource : shader.module.interface.resources) bind(resource);
}

void Bindings::bind(Resource& resource) {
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
  resources_.push_back(array.data());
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
  if (kind == Kind::image && binding.image) return Image::make(source, *binding.image, blitter_);
  if (kind != Kind::buffer || !binding.is_buffer()) {
    fail("the shader declares it otherwise; use --{}",
         binding.is_buffer() ? "buffer" : (binding.image ? "image" : "sampler"));
  }
  Array array = make_array(source, binding.element);
  if (array.bytes.size() < binding.fixed_size) {
    fail("it has {} bytes, and the shader needs at least {}", array.bytes.size(), binding.fixed_size);
  }
  return array;
}

void Bindings::add(const std::string& text, Kind kind) {
  const Assignment assignment(text, fmt::format("--{}", name_of(kind)));
  auto [slot, binding] = find(assignment.name, name_of(kind));
  slot.kind = kind;
  try {
    if (bound_.contains(slot)) fail("it is given twice");
    bound_.emplace(slot, make(assignment.value, *binding, kind));
  } catch (const InputError& error) {
    fail("{}: {} '{}': {}", shader_name_, name_of(kind), assignment.name, error.what());
  }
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
  if (auto* image = std::get_if<Image>(&found->second)) return image->descriptor();
  std::string& bytes = std::get<Array>(found->second).bytes;
  return {reinterpret_cast<std::byte*>(bytes.data()), static_cast<uint32_t>(bytes.size())};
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

std::vector<std::byte> make_push_constants(const spirv::Shader& shader, std::span<const std::string> assignments) {
  const std::vector<PushConstant>& constants = shader.reflection.push_constants;
  std::vector<std::byte> bytes(kMaxArgumentBytes);
  std::set<const PushConstant*> given;
  for (const std::string& text : assignments) {
    const Assignment assignment(text, "--push");
    const auto found = std::ranges::find_if(constants, [&](const PushConstant& constant) {
      return assignment.name == constant.name || assignment.name == name_of(PushConstant{"", constant.scalars});
    });
    try {
      if (found == constants.end()) fail("there is none of that name or offset");
      if (!given.insert(&*found).second) fail("it is given twice");
      set_push_constant(bytes, *found, assignment.value);
    } catch (const InputError& error) {
      fail("{}: push constant '{}': {}", shader.module.name, assignment.name, error.what());
    }
  }
  const auto reads_them = [](const Function& function) {
    return std::ranges::find(function, Op::push_constants, &Instruction::op) != function.end();
  };
  for (const PushConstant& constant : constants) {
    if (given.contains(&constant) || std::ranges::none_of(shader.module.functions, reads_them)) continue;
    fail("{0}: push constant '{1}' is missing; give it with --push {1}=VALUE", shader.module.name, name_of(constant));
  }
  return bytes;
}

}  // namespace lanewise::cli
