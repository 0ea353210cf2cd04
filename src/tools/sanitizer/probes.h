// What each kind of check builds its code with.
#pragma once

#include <functional>

#include "ir/expression.h"
#include "ir/rewriter.h"
#include "tools/sanitizer/plan.h"

namespace lanewise::sanitizer {

// Those that name a texel come first in a load, a store or a pointer to one.
inline constexpr size_t kTexelOperands = 6;

class Probes {
 public:
  Probes(Module& instrumented, Rewriter& rewriter, Builder& builder, const Request& what, const Flattening& flattened);

  Module& module;
  const Function& source;
  Builder& out;
  const Request& request;
  const Flattening& flattening;
  Plan plan;

  Expr map(Value value) const { return {out, rewriter_.map(value)}; }
  Expr number(uint32_t value) const { return {out, out.i32(value)}; }
  Expr query(Op op) const { return {out, out.emit(op)}; }
  Expr offset_of(const Instruction& access) const { return map(access.offset()) + access.attributes.displacement; }
  // "'tile'", or "buffer 'data' (set 0, binding 1)".
  std::string name_of(Value base) const;

  // At the location of the instruction in hand.
  uint32_t add_site(Site site);
  void when(Expr condition, const std::function<void()>& action) const;
  void tell(uint32_t site, std::vector<Value> operands = {}, std::optional<Expr> is_defined = {}) const;
  // Its base, its offset, and whether it exists.
  ValueRange find_texel(std::span<const Value> texel) const;

  // Nothing that a fragment's helper does is a finding.
  void set_helper(Expr is_helper) const;
  void unless_helper(const std::function<void()>& action) const;

  // The thread's memory.
  uint32_t reserve(uint32_t bytes);
  Expr thread() const { return {out, out.emit(Op::buffer, {out.i32(0)}, {.index = plan.thread_resource})}; }
  Expr load(Value base, Expr offset, uint32_t displacement, Type type = Type::i32) const;
  void store(Value base, Expr offset, uint32_t displacement, Value value) const;

  // A word that each invocation has to itself.
  uint32_t add_local() { return module.add_variable({.name = "sanitizer", .size = sizeof(uint32_t)}); }
  Expr get(uint32_t local) const;
  void set(uint32_t local, Value value) const;

 private:
  Rewriter& rewriter_;
  std::optional<uint32_t> helper_flag_;
};

// The size of the smallest value that moves to or from a variable, but at most a word. 0 if none does.
std::vector<uint32_t> granules_of_variables(const Module& module);
// A granule's offset in a plane of words.
Expr cell_at(Expr offset, uint32_t granule);

}  // namespace lanewise::sanitizer
