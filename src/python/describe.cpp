#include "python/describe.h"

#include <set>

#include "cli/data/values.h"
#include "cli/inputs/push_constants.h"
#include "passes/pipeline.h"

namespace lanewise::python {
namespace {

using Json = nlohmann::json;
using Number = std::pair<uint32_t, uint32_t>;  // a set and a binding

// Follows a pointer back through offsets and texel addresses, to the object that it started as.
Value origin_of(const Function& function, Value pointer) {
  for (const Op step : {Op::advance, Op::image_texel}) {
    while (const Instruction* producer = function.producer(pointer, step)) pointer = producer->operands[0];
  }
  return pointer;
}

// Returns the bindings that the shader may write. That is all of them if it writes through an untraced pointer.
std::set<Number> written_bindings(Module module) {
  run_passes(module, {kInlining, pass::resolve_pointers}, {.has_calls = true});
  const Function& function = module.entry();
  std::set<Number> written;
  for (const Instruction& it : function) {
    if (!has(it.op, Property::writes) || !(has(it.op, Property::access) || has(it.op, Property::image))) continue;
    const Value origin = origin_of(function, it.operands[0]);
    if (it.attributes.space == Space::shared || it.attributes.space == Space::private_ || function.variable(origin))
      continue;
    std::span<const Resource> reached = module.interface.resources;
    if (const Instruction* descriptor = function.producer(origin, Op::buffer))
      reached = reached.subspan(descriptor->attributes.index, 1);
    for (const Resource& resource : reached) written.emplace(resource.set, resource.binding);
  }
  return written;
}

Json describe(const BindingInfo& binding, bool is_written) {
  const Resource::Kind kind =
      binding.is_buffer() ? Resource::Kind::buffer : (binding.image ? Resource::Kind::image : Resource::Kind::sampler);
  const Record record = binding.record.value_or(Record());
  Json scalars = Json::array();
  for (const auto& [type, offset] : record.scalars) scalars.push_back(Json::array({offset, cli::name_of(type)}));
  return {{"number", fmt::format("{}.{}", binding.set, binding.binding)},
          {"names", binding.names},
          {"kind", name_of(kind)},
          {"is_uniform", binding.is_uniform},
          {"is_written", is_written && !binding.is_uniform && !(binding.image && binding.image->is_sampled)},
          {"fixed_size", binding.fixed_size},
          {"element", binding.element ? cli::name_of(*binding.element) : ""},
          {"scalars", scalars},
          {"stride", record.stride}};
}

}  // namespace

Json describe(const Shader& shader) {
  const std::set<Number> written = written_bindings(shader.module.clone());
  Json bindings = Json::array();
  std::vector<std::string> uniforms;
  for (const BindingInfo& binding : shader.reflection.bindings) {
    bindings.push_back(describe(binding, written.contains({binding.set, binding.binding})));
    for (const BlockMember& member : binding.members) uniforms.push_back(member.name);
  }
  std::vector<std::string> push_constants;
  for (const PushConstant& constant : shader.reflection.push_constants)
    push_constants.push_back(cli::name_of(constant));
  return {{"bindings", bindings}, {"push_constants", push_constants}, {"uniforms", uniforms}};
}

}  // namespace lanewise::python
