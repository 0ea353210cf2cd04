// Turns a graphics stage into a compute kernel, so that no back end needs to know about ports, quads or helpers.
//
// The user of this class writes the code around the shader: it says which lanes run, supplies each input, and sends
// the outputs where they belong. The rasteriser does that with its fixed functions, and lower_ports with plain buffers.
#pragma once

#include <functional>

#include "ir/expression.h"
#include "ir/module.h"

namespace lanewise {

// The buffers that are added to a lowered stage are in this descriptor set, which no shader's own binding uses.
inline constexpr uint32_t kSetOfPorts = ~0U;

// Describes the component of an input port that a shader is reading.
struct InputRead {
  const Port& port;
  PortComponent at;
  std::span<const Expr> operands;  // those of an input_at, which choose where in the pixel to interpolate

  // Returns the component's number counted from the start of the port's location, so that 0 is always x.
  uint32_t component() const { return port.first_component + at.component; }
};

// Builds the compute kernel for one shader. Emit code into `out`, call run_shader() once, emit more, then finish().
class StageLowering {
 public:
  // The shader must be inlined into one function, and must outlive this object.
  explicit StageLowering(const Module& shader);

  const Interface& interface() const { return shader_.interface; }
  Expr number(uint32_t value) { return {out, out.i32(value)}; }
  Expr real(double value) { return number(0).as(Type::f32).number(value); }
  Expr boolean(bool value) { return {out, out.boolean(value)}; }
  Expr query(Op op, uint32_t axis = 0) { return {out, out.emit(op, {}, {.index = axis})}; }

  // Adds an array of buffers after the shader's own resources. The buffers that are added are numbered from 0.
  void add_buffer(std::string name, uint32_t count = 1);
  Expr buffer(uint32_t added, uint32_t element = 0);

  // Returns the value of an input, in any type of 32 bits.
  using ReadInput = std::function<Expr(const InputRead&)>;
  // Emits the shader, to run in the lanes where `is_active` holds. In a rasterised stage each four lanes are a quad,
  // and those where `is_live` is false start as helpers. Returns whether the lane is still live afterwards, which
  // means that its outputs count.
  Expr run_shader(Expr is_active, Expr is_live, const ReadInput& read_input);
  // Returns what the shader wrote to an output, or 0 if it wrote nothing.
  Expr output(PortComponent at);

  Module finish(uint32_t invocations_in_workgroup);

  Builder out;

 private:
  const Module& shader_;
  Module kernel_;
  std::optional<uint32_t> live_variable_;  // only a rasterised stage has one
  uint32_t outputs_variable_ = 0;
};

// Returns whether an instruction has an effect outside its invocation. A helper skips such instructions.
bool is_visible_to_others(const Instruction& instruction);

// Returns the private variable in which a lowered stage records that the invocation is live rather than a helper, if it
// has one.
std::optional<uint32_t> live_variable_of(const Module& kernel);

}  // namespace lanewise
