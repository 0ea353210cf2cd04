#include <algorithm>

#include "spirv/write/families.h"

namespace lanewise::to_spirv {
namespace {

constexpr std::string_view kDescriptorIndexing = "SPV_EXT_descriptor_indexing";

// Returns whether an instruction makes it necessary to declare resources Coherent. That is so for an ordered atomic or
// barrier, and for a volatile image access, which this writer cannot mark as volatile by itself.
bool orders_memory(const Instruction& it) {
  if (has(it.op, Property::image)) return it.attributes.is_volatile;
  return has(it.op, Property::atomic) && it.attributes.ordering != Ordering::relaxed;
}

}  // namespace

Id block_of_array(Writer& w, Id array, std::string_view name, std::string_view member) {
  const Id block = w.out.new_id();
  w.out.add(Section::globals, spv::Op::OpTypeStruct, {block, array});
  w.out.decorate(block, {spv::Decoration::Block});
  w.out.decorate_member(block, 0, {spv::Decoration::Offset, 0});
  w.name(block, name);
  w.name_member(block, 0, member);
  return block;
}

Descriptors::Descriptors(Writer& writer)
    : w_(writer), needs_coherence_(std::ranges::any_of(writer.function, orders_memory)) {}

Id Descriptors::declare(uint32_t resource, Storage storage, Id type, std::string_view name) {
  const Resource& about = w_.module.interface.resources[resource];
  if (about.count == 0) w_.require(spv::Capability::RuntimeDescriptorArray, kDescriptorIndexing);
  const Id variable = w_.variable(storage, about.count == 1 ? type : w_.array_type(type, about.count), name);
  w_.out.decorate(variable, {spv::Decoration::DescriptorSet, about.set});
  w_.out.decorate(variable, {spv::Decoration::Binding, about.binding});
  return variable;
}

Path Descriptors::path_to(Id variable, Storage storage, Value element, uint32_t resource, spv::Capability dynamic,
                          spv::Capability varying) {
  if (w_.module.interface.resources[resource].count == 1) return {storage, variable};
  Path path{storage, variable, {w_[element].id}};
  if (w_.function.constant(element)) return path;
  if (!uniformity_) uniformity_.emplace(w_.function, kMinSubgroupSize, kWorkgroupSpan);
  path.varies = !uniformity_->is_uniform(element);
  w_.require(dynamic, dynamic >= spv::Capability::ShaderNonUniform ? kDescriptorIndexing : "");
  if (!path.varies) return path;
  for (const spv::Capability capability : {spv::Capability::ShaderNonUniform, varying})
    w_.require(capability, kDescriptorIndexing);
  return path;
}

}  // namespace lanewise::to_spirv
