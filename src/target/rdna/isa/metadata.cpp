#include "target/rdna/isa/metadata.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "target/machine/object/elf.h"
#include "target/rdna/isa/kernel_descriptor.h"

namespace lanewise::rdna {

namespace {

using nlohmann::json;

json argument_metadata(const KernelArgument& argument) {
  json entry = {{".offset", argument.offset}, {".size", argument.size}, {".value_kind", "by_value"}};
  if (!argument.name.empty()) entry[".name"] = elf::symbol_for(argument.name);
  return entry;
}

json metadata(const Binary& binary) {
  constexpr uint32_t kVccSize = 2;
  const auto [x, y, z] = binary.workgroup_size;
  json kernel = {{".name", elf::symbol_for(binary.name)},
                 {".symbol", elf::symbol_for(binary.name) + ".kd"},
                 {".kernarg_segment_size", binary.argument_bytes},
                 {".kernarg_segment_align", 16},
                 {".group_segment_fixed_size", binary.lds_bytes},
                 {".private_segment_fixed_size", binary.scratch_bytes},
                 {".wavefront_size", binary.gpu.wave_size},
                 {".workgroup_processor_mode", descriptor_of(binary).get(KernelDescriptor::kWgpMode)},
                 {".reqd_workgroup_size", binary.workgroup_size},
                 {".max_flat_workgroup_size", x * y * z},
                 {".sgpr_count", binary.sgprs + kVccSize},
                 {".vgpr_count", binary.vgprs},
                 {".sgpr_spill_count", binary.spilled_sgprs},
                 {".vgpr_spill_count", binary.spilled_vgprs}};
  for (const KernelArgument& argument : binary.arguments) kernel[".args"].push_back(argument_metadata(argument));
  const std::string_view features = info(binary.gpu.chip).has_xnack ? ":xnack-" : "";
  return {{"amdhsa.version", {1, 2}},
          {"amdhsa.target", fmt::format("amdgcn-amd-amdhsa--{}{}", name_of(binary.gpu.chip), features)},
          {"amdhsa.kernels", json::array({kernel})}};
}

// Returns the value as YAML, with `indent` before every line but the first.
std::string yaml(const json& value, const std::string& indent) {
  // Without the `!str` tag, LLVM would take a name such as `n` or `y` for a Boolean, quoted or not.
  if (value.is_string()) return "!str " + value.dump();
  if (value.is_primitive() || (value.is_array() && value.front().is_primitive())) return value.dump();
  std::string text;
  for (const auto& [key, item] : value.items()) {
    if (!text.empty()) text += '\n' + indent;
    const std::string inner = indent + "  ";
    if (value.is_array())
      text += "- ";
    else
      text += fmt::format("{}:{}", key, item.is_array() && item.front().is_object() ? "\n" + inner : " ");
    text += yaml(item, inner);
  }
  return text;
}

}  // namespace

std::string metadata_as_msgpack(const Binary& binary) {
  std::string bytes;
  json::to_msgpack(metadata(binary), bytes);
  return bytes;
}

std::string metadata_as_yaml(const Binary& binary) { return "---\n" + yaml(metadata(binary), "") + "\n...\n"; }

}  // namespace lanewise::rdna
