// Writes inputs, outputs, built-ins and the entry point.

#include <algorithm>

#include "spirv/common/built_ins.h"
#include "spirv/common/stages.h"
#include "spirv/write/families.h"
#include "support/error.h"

namespace lanewise::to_spirv {
namespace {

using enum spv::Op;
using Decoration = spv::Decoration;

// Gives, for each query, the built-in variable that answers it and that variable's number of components.
const std::map<Op, std::pair<spv::BuiltIn, uint32_t>> kQueries = {
    {Op::local_index, {spv::BuiltIn::LocalInvocationIndex, 1}},
    {Op::local_id, {spv::BuiltIn::LocalInvocationId, 3}},
    {Op::workgroup_id, {spv::BuiltIn::WorkgroupId, 3}},
    {Op::workgroup_count, {spv::BuiltIn::NumWorkgroups, 3}},
    {Op::lane_id, {spv::BuiltIn::SubgroupLocalInvocationId, 1}},
    {Op::subgroup_id, {spv::BuiltIn::SubgroupId, 1}},
    {Op::subgroup_size, {spv::BuiltIn::SubgroupSize, 1}},
};

// All the ports of the clip distances form a single array, and so do those of the cull distances.
bool is_distance(const Port& port) {
  return port.built_in == BuiltIn::clip_distance || port.built_in == BuiltIn::cull_distance;
}

Shape shape_of(const Port& port) {
  return {port.built_in == BuiltIn::front_facing ? Type::i1 : port.type, port.is_signed,
          is_distance(port) ? 1 : port.components};
}

// The IR has one built-in for both Position and FragCoord, which is the position as a rasterised stage reads it.
const spirv::BuiltInPort& built_in_for(const Port& port, bool is_rasterized) {
  if (port.built_in == BuiltIn::position && is_rasterized)
    return *std::ranges::find(spirv::kBuiltInPorts, spv::BuiltIn::FragCoord, &spirv::BuiltInPort::number);
  return *std::ranges::find(spirv::kBuiltInPorts, port.built_in, &spirv::BuiltInPort::built_in);
}

void decorate_interpolation(Writer& w, Id variable, const Port& port, bool is_interpolated) {
  if (is_interpolated ? port.is_flat() : port.interpolation == Interpolation::flat) {
    w.out.decorate(variable, {Decoration::Flat});
  } else if (port.interpolation == Interpolation::linear) {
    w.out.decorate(variable, {Decoration::NoPerspective});
  }
  if (port.sample_point == SamplePoint::centroid) w.out.decorate(variable, {Decoration::Centroid});
  if (port.sample_point != SamplePoint::sample) return;
  w.require(spv::Capability::SampleRateShading);
  w.out.decorate(variable, {Decoration::Sample});
}

}  // namespace

Id PortWriter::declare(const std::vector<Port>& ports, Storage storage, const Port& port) {
  if (needs_pipeline(port.built_in)) fail("'{}' cannot be written as SPIR-V", port.name);
  Id type = w_.type(shape_of(port));
  if (is_distance(port)) {
    uint32_t count = 0;
    for (const Port& it : ports) {
      if (it.built_in == port.built_in) count = std::max(count, (it.location * kPortComponents) + it.components);
    }
    type = w_.array_type(type, count);
  }
  const Id variable = w_.variable(storage, type, port.name);
  const bool is_rasterized = w_.module.interface.is_rasterized();
  if (port.built_in != BuiltIn::none) {
    const spirv::BuiltInPort& known = built_in_for(port, is_rasterized);
    w_.require(known.capability);
    w_.out.decorate(variable, {Decoration::BuiltIn, known.number});
    return variable;
  }
  w_.out.decorate(variable, {Decoration::Location, port.location});
  if (port.first_component != 0) w_.out.decorate(variable, {Decoration::Component, port.first_component});
  // Vulkan forbids interpolation decorations on vertex attributes and on a fragment shader's outputs.
  if (is_rasterized == (storage == Storage::Input)) decorate_interpolation(w_, variable, port, is_rasterized);
  return variable;
}

Home PortWriter::home_of(const std::vector<Port>& ports, Storage storage, PortComponent at) {
  const Port& port = ports[at.port];
  const auto [entry, is_new] =
      ports_.try_emplace({storage, port.built_in, port.built_in == BuiltIn::none ? at.port : 0});
  if (is_new) entry->second = declare(ports, storage, port);
  Home home{{0, shape_of(port)}, at.component, {storage, entry->second}};
  if (is_distance(port))
    home.path.indices = {w_.number((port.location * kPortComponents) + std::exchange(home.lane, 0))};
  return home;
}

Home PortWriter::built_in(spv::BuiltIn number, Shape shape) {
  const auto [entry, is_new] = built_ins_.try_emplace(number);
  if (is_new) {
    entry->second = w_.variable(Storage::Input, w_.type(shape), "");
    w_.out.decorate(entry->second, {Decoration::BuiltIn, number});
    if (w_.module.interface.is_rasterized()) w_.out.decorate(entry->second, {Decoration::Flat});
  }
  return {{0, shape}, 0, {Storage::Input, entry->second}};
}

void PortWriter::write_query(const Instruction& query) {
  if (query.op == Op::input) {
    const Home home = home_of(w_.module.interface.inputs, Storage::Input, PortComponent::from(query.attributes.index));
    if (home.vector.shape.type != Type::i1) {
      w_.define(query.result(), home);
      return;
    }
    const Id boolean = w_.emit(OpLoad, Type::i1, {home.path.variable}).id;
    w_.define(query.result(), w_.emit(OpSelect, Type::i32, {boolean, w_.number(1), w_.number(0)}));
    return;
  }
  const auto found = kQueries.find(query.op);
  if (found == kQueries.end()) fail("{} is not part of Vulkan", name_of(query.op));
  if (query.op == Op::lane_id || query.op == Op::subgroup_id || query.op == Op::subgroup_size)
    w_.require(spv::Capability::GroupNonUniform);
  Home home = built_in(found->second.first, {Type::i32, false, found->second.second});
  home.lane = query.attributes.index;
  w_.define(query.result(), home);
}

void PortWriter::note_output(const Instruction& output) {
  outputs_.insert_or_assign(output.attributes.index, output.operands[0]);
}

// Stores each port as one vector if all its components have been noted, and otherwise a component at a time.
void PortWriter::flush_outputs() {
  const std::vector<Port>& ports = w_.module.interface.outputs;
  while (!outputs_.empty()) {
    const PortComponent first = PortComponent::from(outputs_.begin()->first);
    Home home = home_of(ports, Storage::Output, first);
    Pack lanes;
    for (uint32_t i = 0; i < home.vector.shape.size && outputs_.contains(first.index() + i); ++i)
      lanes.push_back(outputs_.at(first.index() + i));
    if (home.lane != 0 || lanes.size() != home.vector.shape.size) {
      lanes.resize(1);
      home.path.indices.push_back(w_.number(home.lane));
    }
    const Object value = w_.gather(lanes, sign_of(home.vector.shape));
    w_.emit(OpStore, {w_.pointer_to(home.path, w_.type(value.shape)), value.id});
    outputs_.erase(outputs_.begin(), std::next(outputs_.begin(), std::ssize(lanes)));
  }
}

void PortWriter::write_entry_point(Id function) {
  using Mode = spv::ExecutionMode;
  const Interface& interface = w_.module.interface;
  const auto add_mode = [&](const Operands& mode) { w_.out.add(Section::modes, OpExecutionMode, {function, mode}); };
  const auto [x, y, z] = interface.workgroup_size;
  if (!interface.is_graphics()) add_mode({Mode::LocalSize, x, y, z});
  if (interface.is_rasterized()) add_mode({Mode::OriginUpperLeft});
  if (ports_.contains({Storage::Output, BuiltIn::depth, 0})) add_mode({Mode::DepthReplacing});
  Operands operands = {spirv::kExecutionModels[interface.stage], function, "main"};
  for (const Id variable : w_.interface) operands.add(variable);
  w_.out.add(Section::entry_points, OpEntryPoint, operands);
  w_.name(function, "main");
}

}  // namespace lanewise::to_spirv
