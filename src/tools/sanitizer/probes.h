// Has the helpers that all of the sanitizer's checks use to emit their code.
#pragma once

#include <functional>

#include "ir/expression.h"
#include "ir/rewriter.h"
#include "tools/sanitizer/plan.h"

namespace lanewise::sanitizer {

// This many operands identify the texel, and they come first in image_load, image_store and image_texel.
inline constexpr size_t kTexelOperands = 6;

// Holds the state that the checks share while one module is instrumented, and emits their common pieces of IR.
class Probes {
 public:
  Probes(Module& instrumented, Rewriter& rewriter, Builder& builder, const InstrumentOptions& what,
         const FlattenResult& flattened);

  Module& module;
  const Function& source;
  Builder& out;
  const InstrumentOptions& request;
  const FlattenResult& flattening;
  InstrumentedLayout plan;

  Expr map(Value value) const { return {out, rewriter_.map(value)}; }
  Expr number(uint32_t value) const { return {out, out.i32(value)}; }
  Expr query(Op op) const { return {out, out.emit(op)}; }
  Expr offset_of(const Instruction& access) const { return map(access.offset()) + access.attributes.displacement; }
  // Names the memory at `base` for a message, as in "'tile'" or "buffer 'data' (set 0, binding 1)".
  std::string name_of(Value base) const;

  // Adds a site at the source location of the current instruction, and returns its index.
  uint32_t add_site(Site site);
  void when(Expr condition, const std::function<void()>& action) const;
  // Emits the code that sends an event to the host.
  void emit_event(uint32_t site, std::vector<Value> operands = {}, std::optional<Expr> is_defined = {}) const;
  // Emits code that gives the texel's base address, its offset, and whether it is inside the image.
  ValueRange find_texel(std::span<const Value> texel) const;

  // A fragment shader's helper invocations must cause no findings. set_helper() emits code that notes whether the
  // invocation is a helper, and unless_helper() makes the code that `action` emits run only if it is not.
  void set_helper(Expr is_helper) const;
  void unless_helper(const std::function<void()>& action) const;

  // Reserves room in the memory that each host thread has to itself, and returns the offset.
  uint32_t reserve(uint32_t bytes);
  Expr thread() const { return {out, out.emit(Op::buffer, {out.i32(0)}, {.index = plan.thread_resource})}; }
  Expr load(Value base, Expr offset, uint32_t displacement, Type type = Type::i32) const;
  void store(Value base, Expr offset, uint32_t displacement, Value value) const;

  // Adds a private variable of one word, for use with get() and set().
  uint32_t add_local() { return module.add_variable({.name = "sanitizer", .size = sizeof(uint32_t)}); }
  Expr get(uint32_t local) const;
  void set(uint32_t local, Value value) const;

 private:
  Rewriter& rewriter_;
  std::optional<uint32_t> helper_flag_;
};

// Returns each variable's granule, which is the size of the smallest value that is loaded from it or stored to it, but
// at most a word. A variable that is never accessed gets 0.
std::vector<uint32_t> granules_of_variables(const Module& module);
// Converts a byte offset in the shader's memory to an offset in shadow memory, which has one 4-byte cell for every
// `granule` bytes.
Expr cell_at(Expr offset, uint32_t granule);

}  // namespace lanewise::sanitizer
