#include "target/xe/isa/ze_info.h"

#include <fmt/format.h>

#include <map>

#include "target/machine/object/elf.h"

namespace lanewise::xe {
namespace {

// Identifies one kernel argument that the metadata lists.
struct Argument {
  enum class Kind : uint8_t { buffer, size, push_constants };
  Kind kind = Kind::buffer;
  HostBuffer buffer;

  auto operator<=>(const Argument&) const = default;
};

// The driver's parser takes only a part of YAML, so this keeps to the block style that IGC writes.
class List {
 public:
  List(std::string_view key, size_t indent) : key_(key), indent_(indent) {}

  template <class Value>
  List& item(std::string_view key, const Value& value) {
    text_ += fmt::format("{:{}}- {}: {}\n", "", indent_ + 2, key, value);
    return *this;
  }
  template <class Value>
  List& with(std::string_view key, const Value& value) {
    text_ += fmt::format("{:{}}{}: {}\n", "", indent_ + 4, key, value);
    return *this;
  }

  std::string text() const { return text_.empty() ? "" : fmt::format("{:{}}{}:\n{}", "", indent_, key_, text_); }

 private:
  std::string_view key_;
  size_t indent_;
  std::string text_;
};

constexpr size_t kKernelIndent = 4;

// Writes the YAML text of a kernel's .ze_info section.
class Describer {
 public:
  explicit Describer(const Binary& binary) : binary_(binary) {
    for (uint32_t i = 0; i < binary.resource_names.size(); ++i) index_of({.buffer = {.resource = i}});
  }

  std::string run() {
    const std::string name = elf::symbol_for(binary_.name);
    std::string text = fmt::format("---\nversion: '{}'\nkernels:\n  - name: {}\n", kZeInfoVersion, name);
    text += execution_environment();
    text += payload_arguments();
    text += local_ids();
    text += binding_table();
    text += scratch();
    if (!arguments_.empty()) text += fmt::format("kernels_misc_info:\n  - name: {}\n{}", name, argument_names());
    return text + "...\n";
  }

 private:
  size_t index_of(const Argument& argument) {
    const auto [entry, is_new] = indices_.try_emplace(argument, arguments_.size());
    if (is_new) arguments_.push_back(argument);
    return entry->second;
  }

  static bool is_constant(const HostBuffer& buffer) { return buffer.kind != HostBuffer::Kind::resource; }

  std::string execution_environment() const {
    return fmt::format(R"(    execution_env:
      barrier_count: {}
      grf_count: {}
      required_sub_group_size: {}
      required_work_group_size: [ {}, 1, 1 ]
      simd_size: {}
      slm_size: {}
)",
                       binary_.has_barrier ? 1 : 0, kRegisterCount, binary_.gpu.width, binary_.invocations,
                       binary_.gpu.width, binary_.shared_bytes);
  }

  void add_pointer(List& list, const HostBuffer& buffer, size_t offset, size_t size, std::string_view mode) {
    list.item("arg_type", "arg_bypointer").with("offset", offset).with("size", size);
    list.with("arg_index", index_of({.buffer = buffer})).with("addrmode", mode);
    list.with("addrspace", is_constant(buffer) ? "constant" : "global");
    list.with("access_type", is_constant(buffer) ? "readonly" : "readwrite");
  }

  void add_value(List& list, const Argument& argument, size_t offset, uint32_t source_offset) {
    list.item("arg_type", "arg_byvalue").with("offset", offset).with("size", sizeof(uint32_t));
    list.with("arg_index", index_of(argument)).with("source_offset", source_offset);
  }

  std::string payload_arguments() {
    List list("payload_arguments", kKernelIndent);
    for (const HostBuffer& buffer : binary_.surfaces) add_pointer(list, buffer, 0, 0, "stateful");
    for (size_t i = 0; i < binary_.payload.size(); ++i) {
      const PayloadWord& word = binary_.payload[i];
      const size_t offset = i * sizeof(uint32_t);
      switch (word.kind) {
        case PayloadWord::Kind::workgroup_count:
          if (word.index == 0) list.item("arg_type", "group_count").with("offset", offset).with("size", 12);
          break;
        case PayloadWord::Kind::push_constant:
          add_value(list, {Argument::Kind::push_constants}, offset, word.index);
          break;
        case PayloadWord::Kind::address_low:
          add_pointer(list, word.buffer, offset, sizeof(uint64_t), "stateless");
          break;
        case PayloadWord::Kind::address_high: break;
        case PayloadWord::Kind::size: add_value(list, {Argument::Kind::size, word.buffer}, offset, 0); break;
      }
    }
    return list.text();
  }

  std::string local_ids() const {
    List list("per_thread_payload_arguments", kKernelIndent);
    const uint32_t size = binary_.gpu.width == 32 ? 2 * kRegisterBytes : kRegisterBytes;
    list.item("arg_type", "local_id").with("offset", 0).with("size", size);
    return list.text();
  }

  std::string binding_table() {
    List list("binding_table_indices", kKernelIndent);
    for (size_t i = 0; i < binary_.surfaces.size(); ++i) {
      list.item("bti_value", i).with("arg_index", index_of({.buffer = binary_.surfaces[i]}));
    }
    return list.text();
  }

  std::string scratch() const {
    List list("per_thread_memory_buffers", kKernelIndent);
    if (binary_.scratch_bytes != 0) {
      list.item("type", "scratch").with("usage", "single_space").with("size", binary_.scratch_bytes);
    }
    return list.text();
  }

  std::string buffer_name(const HostBuffer& buffer) const {
    if (!is_constant(buffer)) return elf::symbol_for(binary_.resource_names.at(buffer.resource));
    return buffer.kind == HostBuffer::Kind::constants ? "constants" : "push_constant_buffer";
  }

  // Lists the name and type of each argument. In this format, a `type_name` ends with a semicolon and the size in
  // bytes.
  std::string argument_names() const {
    List list("args_info", kKernelIndent);
    for (size_t i = 0; i < arguments_.size(); ++i) {
      const auto& [kind, buffer] = arguments_[i];
      list.item("index", i);
      if (kind == Argument::Kind::buffer) {
        list.with("name", buffer_name(buffer))
            .with("address_qualifier", is_constant(buffer) ? "__constant" : "__global");
        list.with("type_name", "'void*;8'");
      } else if (kind == Argument::Kind::size) {
        list.with("name", buffer_name(buffer) + "_size").with("address_qualifier", "__private");
        list.with("type_name", "'uint;4'");
      } else {
        list.with("name", "push_constants").with("address_qualifier", "__private");
        list.with("type_name", fmt::format("'struct push_constants;{}'", push_constant_bytes()));
      }
      list.with("access_qualifier", "NONE").with("type_qualifiers", "NONE");
    }
    return list.text();
  }

  uint32_t push_constant_bytes() const {
    uint32_t bytes = 0;
    for (const PayloadWord& word : binary_.payload) {
      if (word.kind == PayloadWord::Kind::push_constant) bytes = std::max(bytes, word.index + 4);
    }
    return bytes;
  }

  const Binary& binary_;
  std::vector<Argument> arguments_;
  std::map<Argument, size_t> indices_;
};

}  // namespace

std::string ze_info(const Binary& binary) { return Describer(binary).run(); }

}  // namespace lanewise::xe
