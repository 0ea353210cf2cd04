#pragma once

#include "graphics/raster/records.h"
#include "image/reader.h"
#include "ir/module.h"

namespace lanewise::raster {

using image::Exprs;
using image::when;

inline constexpr Attributes kTrusted = {.is_trusted = true};
inline constexpr Attributes kTrustedInput = {.read_only = true, .is_trusted = true};

// Writes the kernel of a stage, which is the user's shader with the fixed functions around it.
class Writer {
 public:
  Writer(Module shader, uint32_t stream_count);

  const Interface& interface() const { return module_.interface; }
  Expr number(uint32_t value) { return {out, out.i32(value)}; }
  Expr real(double value) { return number(0).as(Type::f32).number(value); }
  Expr boolean(bool value) { return {out, out.boolean(value)}; }
  Expr query(Op op) { return {out, out.emit(op)}; }

  Expr buffer(Source source, uint32_t element = 0);
  Expr read(Source source, Expr offset, size_t displacement, Type type = Type::i32);
  // Reads the word at `offset` in the Constants, or element `index` of the array that starts there.
  Expr constant(size_t offset, Type type = Type::i32, size_t index = 0);
  // Returns a built-in's value if it is the same for the whole draw, and otherwise nothing.
  std::optional<Expr> built_in_constant(BuiltIn built_in);

  // Supplies the value of a shader input. The component counts from the start of the port's location. `place` has the
  // operands of an input_at, and is empty for a plain input.
  using ReadInput = std::function<Expr(const Port& port, uint32_t component, std::span<const Expr> place)>;
  // Emits the shader, to run in the lanes where `is_active` holds. This may be called only once.
  void run_shader(Expr is_active, const ReadInput& read_input);
  // Returns the bits of an output as an i32, or nothing if the shader has no such output.
  std::optional<Expr> output(BuiltIn built_in, uint32_t location, uint32_t component);
  Expr output_or(BuiltIn built_in, uint32_t location, uint32_t component, Expr otherwise);

  Module finish(uint32_t invocations);

  Builder out;

 private:
  Module module_;
  uint32_t first_source_;
  uint32_t outputs_;  // a private variable
};

}  // namespace lanewise::raster
