// Before: a graphics stage.
// After: a compute shader that runs the stage without a pipeline, on the grid that passes/standalone.h describes.
//
// The compute shader has more buffers: one for each input, then one for each output. An input's buffer holds the
// port's components for each vertex in turn, or for each corner of the rectangle if the stage is rasterised. The buffer
// of a built-in input is not used. An output's buffer holds the components for each invocation, row by row. A
// rasterised stage has one last buffer, which holds the rectangle's width and height.

#include "image/reader.h"
#include "ir/rewriter.h"
#include "passes/passes.h"
#include "passes/stage_lowering.h"
#include "passes/standalone.h"

namespace lanewise {
namespace {

// Returns an invocation's coordinate along one axis. The lowest two bits of the local index choose a pixel of a quad,
// and the next four choose one of the workgroup's 4x4 quads.
template <class Number>
Number coordinate_along(uint32_t axis, Stage stage, Number workgroup, Number local_index) {
  if (workgroup_side(stage) == 1) return workgroup;
  const Number quad = (local_index >> (2 + (2 * axis))) & 3;
  return (workgroup * workgroup_side(stage)) + (quad * 2) + ((local_index >> axis) & 1);
}

// Writes the code around the shader, which loads its inputs from buffers and stores its outputs to buffers.
class StandaloneKernel {
 public:
  explicit StandaloneKernel(const Module& shader) : kernel_(shader), interface_(shader.interface) {
    for (const Port& port : interface_.inputs) kernel_.add_buffer(port.name);
    for (const Port& port : interface_.outputs) kernel_.add_buffer(port.name);
    if (interface_.is_rasterized()) kernel_.add_buffer("size");
    for (uint32_t axis = 0; axis < 2; ++axis) {
      const Expr workgroup = kernel_.query(Op::workgroup_id, axis);
      coordinates_.push_back(coordinate_along(axis, interface_.stage, workgroup, kernel_.query(Op::local_index)));
      extents_.push_back(extent_along(axis));
    }
  }

  Module write() {
    const Expr always = kernel_.boolean(true);
    const Expr is_inside =
        interface_.is_rasterized() ? (coordinates_[0] < extents_[0]) & (coordinates_[1] < extents_[1]) : always;
    const Expr is_live = kernel_.run_shader(always, is_inside, [&](const InputRead& read) { return input(read); });
    image::when(is_live, [&] {
      for (uint32_t port = 0; port < interface_.outputs.size(); ++port) store_output(port);
    });
    const uint32_t side = workgroup_side(interface_.stage);
    return kernel_.finish(side * side);
  }

 private:
  uint32_t output_buffer(size_t port) const { return static_cast<uint32_t>(interface_.inputs.size() + port); }
  uint32_t size_buffer() const { return output_buffer(interface_.outputs.size()); }

  Expr extent_along(uint32_t axis) {
    if (!interface_.is_rasterized()) return kernel_.query(Op::workgroup_count, axis);
    const Expr sizes = kernel_.buffer(size_buffer());
    return sizes.with(kernel_.out.load(Type::i32, sizes, kernel_.number(axis * kComponentBytes),
                                       {.read_only = true, .is_trusted = true}));
  }

  Expr centre_of_pixel(uint32_t axis) const { return coordinates_[axis].convert(Op::s_to_f, Type::f32) + 0.5; }
  // Returns how far across the rectangle the pixel's centre is, from 0 to 1.
  Expr fraction(uint32_t axis) const { return centre_of_pixel(axis) / extents_[axis].convert(Op::s_to_f, Type::f32); }

  Expr input(const InputRead& read) {
    const Port& port = read.port;
    if (port.built_in != BuiltIn::none) return built_in(port.built_in, read.component());
    const auto at_vertex = [&](Expr vertex) {
      const Expr offset = ((vertex * port.components) + read.at.component) * kComponentBytes;
      return offset.with(kernel_.out.load(port.type, kernel_.buffer(read.at.port), offset, {.read_only = true}));
    };
    if (!interface_.is_rasterized()) return at_vertex(coordinates_[0]);
    const auto corner = [&](uint32_t index) { return at_vertex(kernel_.number(index)); };
    if (port.is_flat()) return corner(0);
    const auto between = [&](Expr from, Expr to, uint32_t axis) { return from + ((to - from) * fraction(axis)); };
    return between(between(corner(0), corner(1), 0), between(corner(2), corner(3), 0), 1);
  }

  Expr built_in(BuiltIn which, uint32_t component) {
    switch (which) {
      case BuiltIn::vertex_index: return coordinates_[0];
      case BuiltIn::instance_index: return coordinates_[1];
      // A fragment's z is 0 and its w is 1.
      case BuiltIn::position: return component < 2 ? centre_of_pixel(component) : kernel_.real(component - 2);
      case BuiltIn::point_coordinate: return fraction(component);
      case BuiltIn::front_facing: return kernel_.number(1);
      default: return kernel_.number(0);
    }
  }

  void store_output(uint32_t port) {
    const uint32_t components = interface_.outputs[port].components;
    std::vector<Value> values;
    for (uint32_t i = 0; i < components; ++i) values.push_back(kernel_.output({port, i}));
    const Expr offset = ((coordinates_[1] * extents_[0]) + coordinates_[0]) * (components * kComponentBytes);
    kernel_.out.store(kernel_.buffer(output_buffer(port)), offset, values, {});
  }

  StageLowering kernel_;
  const Interface& interface_;
  std::vector<Expr> coordinates_;  // the invocation's x and y in the grid
  std::vector<Expr> extents_;      // the grid's width and height
};

// Helper invocations fill up the quads at the rectangle's edges. Their coordinates lie outside it, so even a correct
// shader may compute an index that is out of bounds in them. This rewriter gives such an access an offset of 0 in
// helpers, so that no bounds check reports it.
class HelperConfiner final : public Rewriter {
 public:
  HelperConfiner(const Function& source, const Module& module) : Rewriter(source), module_(module) {}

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
  // Returns the size in bytes of the memory that starts at `base`, or nothing if it is not known.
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

}  // namespace

std::array<uint32_t, 2> place_in_grid(Stage stage, const std::array<uint32_t, 3>& workgroup, uint32_t local_index) {
  return {coordinate_along(0, stage, workgroup[0], local_index), coordinate_along(1, stage, workgroup[1], local_index)};
}

void lower_ports(Module& module, const Target& /*target*/) {
  if (!module.interface.is_graphics()) return;
  inline_calls(module, {});
  if (module.interface.is_rasterized()) rewrite_functions<HelperConfiner>(module, module);
  module = StandaloneKernel(module).write();
}

}  // namespace lanewise
