#include "graphics/raster/stages.h"

#include "ir/builder.h"

namespace lanewise::raster {

Module empty_fragment_shader() {
  Builder out("main", {}, {});
  out.emit_yield();
  Module module{.name = "no fragment shader", .interface = {.stage = Stage::fragment}};
  module.functions.push_back(out.finish());
  return module;
}

Linkage link(const Interface& vertex, const Interface& fragment) {
  Linkage linkage;
  const auto add = [&](const Port& port) {
    if (linkage.slot_of(port.place()) == linkage.slots()) linkage.places.push_back(port.place());
  };
  for (const Port& port : vertex.outputs) {
    if (port.built_in == BuiltIn::clip_distance) add(port);
  }
  constexpr BuiltInSet kFromVertices = {BuiltIn::none, BuiltIn::clip_distance, BuiltIn::cull_distance};
  for (const Port& port : fragment.inputs) {
    if (kFromVertices.contains(port.built_in)) add(port);
  }
  return linkage;
}

bool sees_subgroups(const Module& shader) {
  constexpr std::array kOfQuads = {Op::derivative, Op::image_sample_quad, Op::image_level};
  return std::ranges::any_of(shader.entry(), [&](const Instruction& it) {
    if (it.op == Op::lane_id || it.op == Op::subgroup_size) return true;
    return has(it.op, Property::convergent) && std::ranges::count(kOfQuads, it.op) == 0;
  });
}

}  // namespace lanewise::raster
