// Before: a vertex or a fragment shader.
// After: a compute shader that any engine can run. It has more buffers: one for each input, then one for each output.
// Each holds a port's components for one vertex or pixel after another. A built-in input's buffer is not used.
//
// A vertex shader has a workgroup for each vertex along x, and for each instance along y.
//
// A fragment shader covers a rectangle, with a workgroup for each 8x8 pixels. Its inputs are given at the corners: top
// left, top right, bottom left and bottom right. One last buffer holds the rectangle's width and height.

#include "ir/expression.h"
#include "ir/rewriter.h"
#include "passes/passes.h"
#include "passes/ports.h"
#include "passes/standalone.h"
#include "support/error.h"

namespace lanewise {
namespace {

constexpr uint32_t kWordBytes = 4;

// The lowest two bits of the local index count within a quad.
template <class Number>
Number pixel_along(uint32_t axis, Number workgroup, Number local_index) {
  const Number quad = (local_index >> (2 + (2 * axis))) & 3;
  return (workgroup * kTileSide) + (quad * 2) + ((local_index >> axis) & 1);
}

// Where the ports went.
struct Places {
  const Interface& interface;
  uint32_t first_buffer;
  uint32_t outputs;  // a private variable

  uint32_t output_buffer(size_t port) const {
    return first_buffer + static_cast<uint32_t>(interface.inputs.size() + port);
  }
  uint32_t size_buffer() const { return output_buffer(interface.outputs.size()); }
};

// The vertex or the fragment that an invocation shades.
class Item {
 public:
  Item(Builder& out, const Places& places) : out_(out), places_(places) {}

  Expr input(PortComponent at, Type type) const {
    const Port& port = places_.interface.inputs[at.port];
    const uint32_t component = port.first_component + at.component;
    if (port.built_in != BuiltIn::none) return built_in(port.built_in, component).as(type);
    const auto at_vertex = [&](Expr vertex) {
      return load(places_.first_buffer + at.port, (vertex * port.components) + at.component, type);
    };
    if (!is_fragment()) return at_vertex(ask(Op::workgroup_id, 0));
    const auto corner = [&](uint32_t index) { return at_vertex(number(index)); };
    if (port.interpolation == Interpolation::flat || type != Type::f32) return corner(0);
    const auto between = [&](Expr from, Expr to, uint32_t axis) { return from + ((to - from) * fraction(axis)); };
    return between(between(corner(0), corner(1), 0), between(corner(2), corner(3), 0), 1);
  }

  Expr is_outside() const { return (extent(0) <= pixel(0)) | (extent(1) <= pixel(1)); }

  // Among the outputs.
  Expr index() const {
    if (is_fragment()) return (pixel(1) * extent(0)) + pixel(0);
    return (ask(Op::workgroup_id, 1) * ask(Op::workgroup_count, 0)) + ask(Op::workgroup_id, 0);
  }

  Value buffer(uint32_t resource) const { return out_.emit(Op::buffer, {number(0)}, {.index = resource}); }

 private:
  bool is_fragment() const { return places_.interface.stage == Stage::fragment; }
  Expr number(uint32_t value) const { return {out_, out_.i32(value)}; }
  Expr ask(Op op, uint32_t axis = 0) const { return {out_, out_.emit(op, {}, {.index = axis})}; }
  Expr load(uint32_t resource, Expr word, Type type) const {
    return {out_, out_.load(type, buffer(resource), word * kWordBytes, {.read_only = true})};
  }

  Expr pixel(uint32_t axis) const { return pixel_along(axis, ask(Op::workgroup_id, axis), ask(Op::local_index)); }
  Expr extent(uint32_t axis) const { return load(places_.size_buffer(), number(axis), Type::i32); }
  Expr centre(uint32_t axis) const { return pixel(axis).convert(Op::s_to_f, Type::f32) + 0.5; }
  Expr fraction(uint32_t axis) const { return centre(axis) / extent(axis).convert(Op::s_to_f, Type::f32); }

  Expr built_in(BuiltIn which, uint32_t component) const {
    const Expr zero = number(0).as(Type::f32);
    switch (which) {
      case BuiltIn::vertex_index: return ask(Op::workgroup_id, 0);
      case BuiltIn::instance_index: return ask(Op::workgroup_id, 1);
      case BuiltIn::position: return component < 2 ? centre(component) : zero.number(component - 2);
      case BuiltIn::point_coordinate: return fraction(component);
      case BuiltIn::front_facing: return number(1);
      default: return zero;
    }
  }

  Builder& out_;
  const Places& places_;
};

class PortLowering final : public Rewriter {
 public:
  PortLowering(const Function& source, const Places& places) : Rewriter(source), places_(places) {}

 protected:
  void visit(const Instruction& instruction) override {
    const uint32_t index = instruction.attributes.index;
    if (instruction.op == Op::input || instruction.op == Op::input_at) {
      const Value result = instruction.result();
      bind(result, Item(out(), places_).input(PortComponent::from(index), source().type(result)));
    } else if (instruction.op == Op::output) {
      out().store(out().address(places_.outputs), out().i32(index * kWordBytes), map_all(instruction.operands),
                  kPrivate);
    } else {
      copy(instruction);
    }
  }

 private:
  const Places& places_;
};

// The helpers round the rectangle have coordinates outside it, so a correct shader's indices may stray there. Such an
// access goes to the start of its memory instead, where no bounds check objects.
class HelperConfinement final : public Rewriter {
 public:
  HelperConfinement(const Function& source, const Module& module) : Rewriter(source), module_(module) {}

 protected:
  void visit(const Instruction& it) override {
    const bool may_stray = has(it.op, Property::access) && !source().constant(it.offset());
    const std::optional<Value> size = may_stray ? size_of(it.base()) : std::nullopt;
    if (!size) {
      copy(it);
      return;
    }
    std::vector<Value> operands = map_all(it.operands);
    const Expr offset(out(), operands[1]);
    const uint32_t overhang = it.attributes.displacement + source().access_bytes(it) - 1;
    const Expr fits = offset < offset.with(*size).apply(Op::umax, overhang) - overhang;
    const Expr is_helper(out(), out().append(Op::is_helper, {}, std::array{Type::i1})[0]);
    operands[1] = select(is_helper & ~fits, 0, offset);
    bind_all(it.results, out().append(it.op, operands, source().types(it.results), it.attributes));
  }

 private:
  std::optional<Value> size_of(Value base) {
    if (const std::optional<uint32_t> variable = source().variable(base))
      return out().i32(module_.variables[*variable].size);
    if (source().producer(base, Op::push_constants) != nullptr) return out().i32(kMaxPushConstantBytes);
    const Instruction* buffer = source().producer(base, Op::buffer);
    if (buffer == nullptr) return std::nullopt;
    return out().emit(Op::buffer_size, {map(buffer->operands[0])}, buffer->attributes);
  }

  const Module& module_;
};

// lower_quads leaves it to its caller to say who starts as a helper.
class HelperStart final : public Rewriter {
 public:
  HelperStart(const Module& module, const Places& places)
      : Rewriter(module.entry()), places_(places), helper_(helper_variable_of(module)) {}

 protected:
  void visit(const Instruction& it) override {
    if (it.position == 1)
      out().store(out().address(helper_), out().i32(0), std::array<Value, 1>{Item(out(), places_).is_outside()},
                  kPrivate);
    copy(it);
  }

 private:
  const Places& places_;
  uint32_t helper_;
};

void write_outputs(Builder& out, const Places& places) {
  const Item item(out, places);
  for (uint32_t index = 0; index < places.interface.outputs.size(); ++index) {
    const Port& port = places.interface.outputs[index];
    const std::array address = {out.address(places.outputs), out.i32(PortComponent{index}.index() * kWordBytes)};
    const ValueRange values = out.append(Op::load, address, std::vector(port.components, port.type), kPrivate);
    out.store(item.buffer(places.output_buffer(index)), item.index() * (port.components * kWordBytes),
              std::vector(values.begin(), values.end()), {});
  }
}

Function make_entry_point(const Module& module, const Places& places) {
  Builder out(module.entry().name(), {}, {});
  const std::vector<Value> zeros(kPortComponents, out.i32(0));
  for (uint32_t port = 0; port < module.interface.outputs.size(); ++port)
    out.store(out.address(places.outputs), out.i32(PortComponent{port}.index() * kWordBytes), zeros, kPrivate);
  out.append(Op::call, {}, {}, {.index = static_cast<uint32_t>(module.functions.size() - 1)});
  write_outputs(out, places);
  out.emit_yield();
  return out.finish();
}

}  // namespace

std::optional<Stage> stage_before_ports(const Module& module) {
  if (std::ranges::count(module.interface.resources, kSetOfPorts, &Resource::set) == 0) return std::nullopt;
  return module.interface.invocations() == 1 ? Stage::vertex : Stage::fragment;
}

std::array<uint32_t, 2> pixel_of(const std::array<uint32_t, 3>& workgroup, uint32_t local_index) {
  return {pixel_along(0, workgroup[0], local_index), pixel_along(1, workgroup[1], local_index)};
}

// It comes after the shader's own variables, one of which may have the same name.
uint32_t helper_variable_of(const Module& module) {
  for (size_t index = module.variables.size(); index-- > 0;) {
    if (module.variables[index].name == "helper") return static_cast<uint32_t>(index);
  }
  internal_error("{} has not been through lower_quads", module.name);
}

void lower_ports(Module& module, const Target& target) {
  Interface& interface = module.interface;
  if (!interface.is_graphics()) return;
  const bool is_fragment = interface.stage == Stage::fragment;
  const auto output_bytes = static_cast<uint32_t>(interface.outputs.size()) * kPortComponents * kWordBytes;
  const Places places{interface, static_cast<uint32_t>(interface.resources.size()),
                      module.add_variable({.name = "outputs", .size = output_bytes})};
  const auto add_buffer = [&](const std::string& name) {
    interface.resources.push_back({name, kSetOfPorts, static_cast<uint32_t>(interface.resources.size())});
  };
  for (const Port& port : interface.inputs) add_buffer(port.name);
  for (const Port& port : interface.outputs) add_buffer(port.name);
  if (is_fragment) add_buffer("size");

  rewrite_functions<PortLowering>(module, places);
  module.functions.push_back(make_entry_point(module, places));
  if (is_fragment) {
    inline_calls(module, {});
    rewrite_functions<HelperConfinement>(module, module);
    lower_quads(module, target);
    module.functions.back() = HelperStart(module, places).run();
  }
  interface.stage = Stage::compute;
  interface.workgroup_size = {is_fragment ? kTileSide * kTileSide : 1, 1, 1};
  interface.inputs.clear();
  interface.outputs.clear();
}

}  // namespace lanewise
