#include "cli/inputs/addresses.h"

#include <cstring>
#include <set>

#include "cli/data/array_files.h"
#include "cli/inputs/uniforms.h"
#include "support/error_place.h"

namespace lanewise::cli {
namespace {

constexpr std::string_view kValues = "values:";

// Holds one `@NAME` or `@NAME+BYTES`.
struct Reference {
  std::string name;
  std::string_view offset;
};

// Returns the text with each reference replaced by what `replace` returns for it.
std::string replace_references(std::string_view text, const std::function<std::string(const Reference&)>& replace) {
  std::string result;
  for (size_t at = 0; (at = text.find('@')) != std::string_view::npos;) {
    const size_t end = std::min(text.find_first_of(" \t,:)}", at), text.size());
    const std::string_view word = text.substr(at + 1, end - at - 1);
    const size_t plus = word.find('+');
    result += text.substr(0, at);
    result +=
        replace({std::string(word.substr(0, plus)), plus != std::string_view::npos ? word.substr(plus + 1) : "0"});
    text.remove_prefix(end);
  }
  return result.append(text);
}

// Describes a push constant or a uniform.
struct Holder {
  bool is_uniform = false;
  std::vector<Type> scalars;

  bool is_of_words() const { return std::ranges::count(scalars, Type::i32) == std::ssize(scalars); }
  bool fits_address() const { return scalars == std::vector{Type::i64} || (scalars.size() == 2 && is_of_words()); }
};

std::optional<Holder> find_holder(std::span<const Shader> stages, const std::string& name) {
  for (const Shader& stage : stages) {
    for (const PushConstant& constant : stage.reflection.push_constants) {
      if (constant.scalars.empty() || (name != constant.name && name != std::to_string(constant.scalars[0].offset)))
        continue;
      Holder holder;
      for (const ScalarField& scalar : constant.scalars) holder.scalars.push_back(scalar.type.type);
      return holder;
    }
    if (const std::vector<Uniform> found = find_uniforms(stage.reflection.bindings, name); !found.empty())
      return Holder{true, std::vector(found[0].member->scalar_count(), found[0].member->scalar.type)};
  }
  return std::nullopt;
}

const BindingInfo* find_named(std::span<const Shader> stages, std::vector<BindingInfo> Reflection::* list,
                              const std::string& name) {
  for (const Shader& stage : stages) {
    for (const BindingInfo& it : stage.reflection.*list) {
      if (std::ranges::count(it.names, name) != 0) return &it;
    }
  }
  return nullptr;
}

std::set<std::string> referenced_names(const RunOptions& options) {
  std::set<std::string> names;
  const auto note = [&](const Reference& it) { return *names.insert(it.name).first; };
  for (const std::string& text : options.push_constants) replace_references(text, note);
  for (const std::string& text : options.uniforms) replace_references(text, note);
  for (const std::string& text : options.buffers) {
    if (const Assignment it(text, "--buffer"); it.value.starts_with(kValues)) replace_references(it.value, note);
  }
  return names;
}

}  // namespace

// Buffers may hold each other's addresses, so all are given their memory before any is filled.
AddressedBuffers::AddressedBuffers(std::span<const Shader> stages, RunOptions options)
    : stages_(stages), options_(std::move(options)) {
  if (std::ranges::none_of(stages, [](const Shader& it) { return it.reflection.uses_addresses; })) return;
  take_buffers();
  for (auto& [name, buffer] : buffers_) {
    buffer.array = contents_of(name, buffer);
    // The extra byte keeps the address just past this buffer from being that of another.
    buffer.memory = Pages(buffer.array.bytes.size() + 1);
    buffer.descriptor = {buffer.memory.data(), static_cast<uint32_t>(buffer.array.bytes.size())};
  }
  for (auto& [name, buffer] : buffers_) {
    if (buffer.source.starts_with(kValues)) buffer.array = contents_of(name, buffer);
    const std::span<std::byte> bytes(buffer.descriptor.address, buffer.descriptor.size);
    std::memcpy(bytes.data(), buffer.array.bytes.data(), bytes.size());
    buffer.allocation.enter(bytes);
    buffer.allocation.rename(name);
    buffer.addressable.enter_as_addressable(bytes);
  }
  for (std::string& text : options_.buffers) {
    if (Assignment(text, "--buffer").value.starts_with(kValues)) text = with_addresses(text, false);
  }
  for (std::vector<std::string>* list : {&options_.push_constants, &options_.uniforms}) {
    for (std::string& text : *list) {
      const std::optional<Holder> holder = find_holder(stages_, text.substr(0, text.find('=')));
      text = with_addresses(text, holder && holder->is_of_words());
    }
  }
}

void AddressedBuffers::take_buffers() {
  const std::set<std::string> referenced = referenced_names(options_);
  for (const std::string& text : std::exchange(options_.buffers, {})) {
    const Assignment assignment(text, "--buffer");
    const std::string& name = assignment.name;
    const std::optional<Holder> holder = find_holder(stages_, name);
    // A number is that of a binding here, and not the offset of a push constant.
    const bool is_held = holder && holder->fits_address() && !parse_number<uint32_t>(name);
    // A uniform block also goes by the name of its only member. If that is a pointer, the buffer is the one it points
    // to.
    const bool is_pointee = is_held && find_named(stages_, &Reflection::pointees, name) != nullptr;
    const bool is_bound = find_named(stages_, &Reflection::bindings, name) != nullptr && !is_pointee;
    if (is_bound || (!is_held && !referenced.contains(name))) {
      options_.buffers.push_back(text);
      continue;
    }
    if (contains(name)) fail("{}: buffer '{}': it is given twice", stages_.back().module.name, name);
    buffers_[name].source = assignment.value;
    if (!is_held) continue;
    std::vector<std::string>& values = holder->is_uniform ? options_.uniforms : options_.push_constants;
    if (std::ranges::none_of(values, [&](const std::string& it) { return it.starts_with(name + '='); }))
      values.push_back(fmt::format("{0}=@{0}", name));
  }
}

Array AddressedBuffers::contents_of(const std::string& name, const Buffer& buffer) const {
  const BindingInfo* declared = find_named(stages_, &Reflection::pointees, name);
  const std::string source = buffer.source.starts_with(kValues) ? with_addresses(buffer.source, false) : buffer.source;
  return with_place(fmt::format("{}: buffer '{}'", stages_.back().module.name, name),
                    [&] { return make_array(source, declared != nullptr ? *declared : BindingInfo{.names = {name}}); });
}

std::string AddressedBuffers::with_addresses(std::string_view text, bool as_two_words) const {
  return replace_references(text, [&](const Reference& reference) {
    const auto buffer = buffers_.find(reference.name);
    const std::optional<uint32_t> offset = parse_number<uint32_t>(reference.offset);
    if (buffer == buffers_.end()) {
      fail("{0}: '@{1}' has no address; give it with --buffer {1}=SOURCE, under a name that no binding has",
           stages_.back().module.name, reference.name);
    }
    if (!offset) fail("'@{}+{}': the offset is not a number of bytes", reference.name, reference.offset);
    const uint64_t address = std::bit_cast<uint64_t>(buffer->second.descriptor.address) + *offset;
    return as_two_words ? fmt::format("{:#x},{:#x}", address & UINT32_MAX, address >> 32) : fmt::to_string(address);
  });
}

void AddressedBuffers::bind(Interface& interface, std::vector<const Descriptor*>& resources) const {
  for (const auto& [name, buffer] : buffers_) {
    interface.resources.push_back({name, UINT32_MAX, static_cast<uint32_t>(interface.resources.size())});
    resources.push_back(&buffer.descriptor);
  }
}

std::function<std::string()> AddressedBuffers::output(const std::string& name, const std::string& path) const {
  return [=, &buffer = buffers_.at(name)] {
    Array array = buffer.array;
    std::memcpy(array.bytes.data(), buffer.descriptor.address, array.bytes.size());
    return serialize(array, name, path);
  };
}

}  // namespace lanewise::cli
