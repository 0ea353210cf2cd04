#include "cli/bindings.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "cli/commands.h"
#include "support/error.h"

namespace lanewise::cli {
namespace {

std::string number_of(const BufferInfo& buffer) { return fmt::format("{}.{}", buffer.set, buffer.binding); }

bool is_named(const BufferInfo& buffer, std::string_view name) {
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

Bindings::Bindings(const spirv::Shader& shader, std::span<const std::string> assignments)
    : shader_name_(shader.module.name), declared_(shader.reflection.buffers) {
  for (const std::string& assignment : assignments) add(assignment);
  for (const Resource& resource : shader.module.interface.resources) {
    std::vector<Descriptor>& array = descriptors_.emplace_back();
    for (uint32_t element = 0; element < resource.count; ++element) array.push_back(descriptor_for(resource, element));
    resources_.push_back(array.data());
    const auto past = arrays_.lower_bound({resource.set, resource.binding, resource.count});
    if (past != arrays_.end() && past->first.set == resource.set && past->first.binding == resource.binding) {
      fail("{}: '{}' has {} buffers, so none has index {}", shader_name_, resource.name, resource.count,
           past->first.element);
    }
  }
}

std::pair<Bindings::Slot, const BufferInfo*> Bindings::find(std::string_view name) const {
  uint32_t element = 0;
  if (const size_t bracket = name.find('['); bracket != std::string_view::npos && name.ends_with(']')) {
    element = static_cast<uint32_t>(parse_value({Type::i32}, name.substr(bracket + 1, name.size() - bracket - 2)));
    name = name.substr(0, bracket);
  }
  const BufferInfo* found = nullptr;
  std::vector<std::string> known;
  for (const BufferInfo& buffer : declared_) {
    known.push_back(buffer.names.empty() ? number_of(buffer)
                                         : fmt::format("{} ({})", buffer.names[0], number_of(buffer)));
    if (!is_named(buffer, name)) continue;
    if (found == nullptr) found = &buffer;
    if (number_of(*found) != number_of(buffer)) {
      fail("{}: '{}' names both buffer {} and {}", shader_name_, name, number_of(*found), number_of(buffer));
    }
  }
  if (known.empty()) known = {"none"};
  if (found == nullptr) fail("{}: there is no buffer '{}'; it has: {}", shader_name_, name, fmt::join(known, ", "));
  return {{found->set, found->binding, element}, found};
}

void Bindings::add(const std::string& text) {
  const Assignment assignment(text, "--buffer");
  const auto [slot, buffer] = find(assignment.name);
  try {
    if (arrays_.contains(slot)) fail("it is given twice");
    const Array& array = arrays_[slot] = make_array(assignment.value, buffer->element);
    if (array.bytes.size() < buffer->fixed_size) {
      fail("it has {} bytes, and the shader needs at least {}", array.bytes.size(), buffer->fixed_size);
    }
  } catch (const InputError& error) {
    fail("{}: buffer '{}': {}", shader_name_, assignment.name, error.what());
  }
}

Descriptor Bindings::descriptor_for(const Resource& resource, uint32_t element) {
  const auto found = arrays_.find({resource.set, resource.binding, element});
  if (found == arrays_.end()) {
    std::string name = resource.name.empty() ? fmt::format("{}.{}", resource.set, resource.binding) : resource.name;
    if (resource.count > 1) name += fmt::format("[{}]", element);
    fail("{}: buffer '{}' (set {}, binding {}) is missing; give it with --buffer {}=SOURCE", shader_name_, name,
         resource.set, resource.binding, name);
  }
  std::string& bytes = found->second.bytes;
  return {reinterpret_cast<std::byte*>(bytes.data()), static_cast<uint32_t>(bytes.size())};
}

const Array& Bindings::operator[](const std::string& name) const {
  const auto found = arrays_.find(find(name).first);
  if (found == arrays_.end()) fail("{}: buffer '{}' is an output, but no --buffer gives it", shader_name_, name);
  return found->second;
}

std::vector<std::byte> make_push_constants(const spirv::Shader& shader, std::span<const std::string> assignments) {
  const std::vector<PushConstant>& constants = shader.reflection.push_constants;
  std::vector<std::byte> bytes(kMaxPushConstantBytes);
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
