// Sets up the GPRs that hold a program's inputs, and turns its exports into outputs. The hardware matches one stage's
// outputs to the next stage's inputs by a number called the semantic id, so that id becomes the port's location.
// Without a header, the ids count up from 0.

#include <algorithm>

#include "frontend/latte/gx2_types.h"
#include "frontend/latte/lifter.h"
#include "support/bits.h"
#include "support/error.h"

namespace lanewise::latte {
namespace {

constexpr uint32_t kMostSemantics = 32;
constexpr uint32_t kNoSemantic = 0xff;

// Locates a bit field in a header's registers.
struct Field {
  uint32_t word;
  uint32_t first;
  uint32_t bits;

  uint32_t of(const Header& header) const {
    return (header.registers[word] >> first) & static_cast<uint32_t>(low_bits(bits));
  }
  Field in_word(uint32_t later) const { return {word + later, first, bits}; }
};

// These fields belong to a vertex program.
constexpr Field output_semantic(uint32_t parameter) { return {4 + (parameter / 4), 8 * (parameter % 4), 8}; }
constexpr Field kClipDistances = {14, 0, 8};
constexpr Field kCullDistances = {14, 8, 8};
constexpr Field kHasPointSize = {14, 16, 1};
constexpr Field kHasMiscVector = {14, 21, 1};  // the export that holds the point size comes before the distances
constexpr Field kAttributeCount = {16, 0, 32};
constexpr Field kAttributeSemantic = {17, 0, 8};

// These fields belong to a pixel program.
constexpr Field kInputCount = {2, 0, 6};
constexpr Field kHasPosition = {2, 8, 1};
constexpr Field kPositionGpr = {2, 10, 5};
constexpr Field kHasPointCoordinate = {2, 15, 4};
constexpr Field kPointCoordinateGpr = {2, 19, 7};
constexpr Field kHasFace = {3, 8, 1};
constexpr Field kFaceChannel = {3, 9, 2};
constexpr Field kFaceIsInteger = {3, 11, 1};
constexpr Field kFaceGpr = {3, 12, 5};
constexpr Field kInputSemantic = {5, 0, 8};
constexpr Field kIsFlat = {5, 10, 1};
constexpr Field kIsAtCentroid = {5, 11, 1};
constexpr Field kIsLinear = {5, 12, 1};
constexpr Field kIsAtSample = {5, 18, 1};

std::string name_of_varying(uint32_t semantic) { return fmt::format("param{}", semantic); }

// Reads an input as four values. A missing y or z is 0, and a missing w is 1.
Exprs read_input(Lifter& lifter, const Port& wanted) {
  Interface& interface = lifter.machine.shader.module.interface;
  const uint32_t index = interface.find_or_add_input(wanted);
  const Port& port = interface.inputs[index];
  const Expr zero = lifter.integer(0).as(port.type);
  Exprs values = {zero, zero, zero, zero.number(1)};
  for (uint32_t i = 0; i < port.components; ++i)
    values[i] = zero.with(lifter.out.emit(Op::input, port.type, {}, {.index = PortComponent{index, i}.index()}));
  return values;
}

Expr read_integer(Lifter& lifter, std::string name, BuiltIn built_in) {
  return read_input(
      lifter,
      {.name = std::move(name), .built_in = built_in, .components = 1, .type = Type::i32, .is_signed = true})[0];
}

void fill(Lifter& lifter, uint32_t gpr, const Exprs& values) {
  for (uint32_t i = 0; i < kChannels; ++i) lifter.write({gpr}, i, values[i]);
}

// Returns whether the program may read this register. When there is no header to list the inputs, every such register
// is taken to hold one.
bool may_hold_input(const Machine& machine, uint32_t gpr) {
  const Summary::Vectors& read = machine.main.summary.gprs_read;
  return read.direct.contains(gpr) || (read.is_indexed && gpr < machine.reachable_gprs);
}

Port interpolated_input(const Header& header, uint32_t index) {
  const auto has = [&](Field field) { return field.in_word(index).of(header) != 0; };
  Port port{.location = kInputSemantic.in_word(index).of(header)};
  port.name = name_of_varying(port.location);
  port.interpolation =
      has(kIsFlat) ? Interpolation::flat : (has(kIsLinear) ? Interpolation::linear : Interpolation::perspective);
  port.sample_point =
      has(kIsAtSample) ? SamplePoint::sample : (has(kIsAtCentroid) ? SamplePoint::centroid : SamplePoint::center);
  return port;
}

void load_pixel_inputs(Lifter& lifter, const Header& header) {
  for (uint32_t i = 0; i < std::min(kInputCount.of(header), kMostSemantics); ++i) {
    if (kHasPosition.of(header) == 0 || kPositionGpr.of(header) != i)
      fill(lifter, i, read_input(lifter, interpolated_input(header, i)));
  }
  if (kHasPosition.of(header) != 0) {
    Exprs position = read_input(lifter, {.name = "gl_FragCoord", .built_in = BuiltIn::position});
    position[3] = position[3].apply(Op::reciprocal);
    fill(lifter, kPositionGpr.of(header), position);
  }
  if (kHasPointCoordinate.of(header) != 0)
    fill(lifter, kPointCoordinateGpr.of(header),
         read_input(lifter, {.name = "gl_PointCoord", .built_in = BuiltIn::point_coordinate, .components = 2}));
  if (kHasFace.of(header) == 0) return;
  const Expr is_front = read_integer(lifter, "gl_FrontFacing", BuiltIn::front_facing);
  lifter.write({kFaceGpr.of(header)}, kFaceChannel.of(header),
               kFaceIsInteger.of(header) != 0 ? is_front : select(differs(is_front, 0), 1, lifter.real(-1)));
}

Port attribute_at(const Header* header, uint32_t semantic) {
  Port port{.name = fmt::format("attribute{}", semantic), .location = semantic};
  for (const Header::Attribute& it :
       header != nullptr ? std::span(header->attributes) : std::span<const Header::Attribute>()) {
    const std::optional<VariableType> type = variable_type(it.type);
    const uint64_t locations = type ? uint64_t{std::max(it.count, 1U)} * type->columns : 0;
    if (!type || semantic < it.location || semantic - it.location >= locations) continue;
    if (!it.name.empty()) port.name = locations == 1 ? it.name : fmt::format("{}_{}", it.name, semantic - it.location);
    port.components = type->rows;
    port.type = type->scalar.type;
    port.is_signed = type->scalar.is_signed;
  }
  return port;
}

// Returns the port for a position export, which holds the position, the point size, or clip or cull distances. Returns
// nothing if the header tells the hardware to ignore the export.
std::optional<Port> port_of_position(const Header* header, uint32_t base) {
  constexpr uint32_t kFirst = Transfer::kFirstPosition;
  if (base < kFirst || base >= kFirst + 4) fail("there is no position {}; they are 60 to 63", base);
  if (base == kFirst) return Port{.name = "gl_Position", .built_in = BuiltIn::position};
  const uint32_t first_distances = kFirst + (header == nullptr || kHasMiscVector.of(*header) != 0 ? 2 : 1);
  if (base < first_distances) {
    if (header != nullptr && kHasPointSize.of(*header) == 0) return std::nullopt;
    return Port{.name = "gl_PointSize", .built_in = BuiltIn::point_size, .components = 1};
  }
  const uint32_t location = base - first_distances;
  const bool culls = header != nullptr && kClipDistances.of(*header) == 0 && kCullDistances.of(*header) != 0;
  return Port{.name = fmt::format("gl_{}Distance{}", culls ? "Cull" : "Clip", location != 0 ? "_1" : ""),
              .built_in = culls ? BuiltIn::cull_distance : BuiltIn::clip_distance,
              .location = location};
}

std::optional<Port> port_of_export(const Machine& machine, Transfer::Target target, uint32_t base) {
  constexpr uint32_t kColours = 8;
  constexpr uint32_t kDepth = 61;
  if (machine.is_pixel() != (target == Transfer::Target::pixel)) fail("this export belongs to another stage");
  if (target == Transfer::Target::position) return port_of_position(machine.header, base);
  if (target == Transfer::Target::pixel) {
    if (base == kDepth) return Port{.name = "gl_FragDepth", .built_in = BuiltIn::depth, .components = 1};
    if (base >= kColours) fail("there is no pixel target {}; they are 0 to 7, and 61", base);
    return Port{.name = fmt::format("color{}", base), .location = base};
  }
  if (base >= kMostSemantics) fail("there is no parameter {}; they are 0 to 31", base);
  const uint32_t semantic = machine.header != nullptr ? output_semantic(base).of(*machine.header) : base;
  return semantic != kNoSemantic ? std::optional(Port{.name = name_of_varying(semantic), .location = semantic})
                                 : std::nullopt;
}

}  // namespace

Expr vertex_index(Lifter& lifter) { return read_integer(lifter, "gl_VertexIndex", BuiltIn::vertex_index); }

void load_inputs(Lifter& lifter) {
  const Machine& machine = lifter.machine;
  if (!machine.is_pixel()) {
    const Expr instance = read_integer(lifter, "gl_InstanceIndex", BuiltIn::instance_index);
    // R0 gets the vertex index in x, and the instance index in y and w. Its z gets the instance index only if there is
    // a fetch shader, since nothing else reads it.
    fill(lifter, 0,
         {vertex_index(lifter), instance, machine.fetcher != nullptr ? instance : lifter.integer(0), instance});
  } else if (machine.header != nullptr) {
    load_pixel_inputs(lifter, *machine.header);
  } else {
    for (uint32_t gpr = 0; gpr < kMostSemantics; ++gpr) {
      if (may_hold_input(machine, gpr))
        fill(lifter, gpr, read_input(lifter, {.name = name_of_varying(gpr), .location = gpr}));
    }
  }
}

std::optional<uint32_t> gpr_of_semantic(const Machine& machine, uint32_t semantic) {
  const Header* header = machine.header;
  if (header == nullptr)
    return semantic < kMostSemantics && may_hold_input(machine, semantic + 1) ? std::optional(semantic + 1)
                                                                              : std::nullopt;
  for (uint32_t i = 0; i < std::min(kAttributeCount.of(*header), kMostSemantics); ++i) {
    if (kAttributeSemantic.in_word(i).of(*header) == semantic) return i + 1;
  }
  return std::nullopt;
}

void load_attributes(Lifter& lifter) {
  if (lifter.machine.is_pixel()) fail("only a vertex program has a fetch shader");
  for (uint32_t semantic = 0; semantic < kNoSemantic; ++semantic) {
    if (const std::optional<uint32_t> gpr = gpr_of_semantic(lifter.machine, semantic))
      fill(lifter, *gpr, read_input(lifter, attribute_at(lifter.machine.header, semantic)));
  }
}

void lift_export(Lifter& lifter, const Transfer& transfer) {
  Machine& machine = lifter.machine;
  if (std::ranges::count(transfer.swizzle, Selector::masked) == kChannels) return;
  for (uint32_t step = 0; step < transfer.burst; ++step) {
    const std::optional<Port> port = port_of_export(machine, transfer.target, transfer.base + step);
    if (!port) continue;
    const auto [variable, is_new] = machine.exports.try_emplace({port->built_in, port->location});
    if (is_new) {
      variable->second = machine.add_vector(port->name);
      machine.shader.module.interface.outputs.push_back(*port);
    }
    const Exprs values =
        lifter.gather({transfer.gpr.number + step, transfer.gpr.index}, transfer.swizzle, lifter.real(1));
    for (uint32_t i = 0; i < kChannels; ++i) {
      if (transfer.swizzle[i] != Selector::masked) lifter.store(variable->second, i, values[i]);
    }
  }
}

void pass_outputs(Lifter& lifter) {
  const std::vector<Port>& outputs = lifter.machine.shader.module.interface.outputs;
  for (uint32_t index = 0; index < outputs.size(); ++index) {
    const uint32_t variable = lifter.machine.exports.at({outputs[index].built_in, outputs[index].location});
    for (uint32_t i = 0; i < outputs[index].components; ++i)
      lifter.out.append(Op::output, std::array<Value, 1>{lifter.load(variable, i).as(Type::f32)}, {},
                        {.index = PortComponent{index, i}.index()});
  }
}

}  // namespace lanewise::latte
