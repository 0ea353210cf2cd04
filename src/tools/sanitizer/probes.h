// Has the helpers that all of the sanitizer's checks use to emit their code.
#pragma once

#include <functional>

#include "ir/expression.h"
#include "ir/rewriter.h"
#include "tools/sanitizer/instrument.h"

namespace lanewise::sanitizer {

// This many operands identify the texel, and they come first in image_load, image_store and image_texel.
inline constexpr size_t kTexelOperands = 6;

// Holds the state that the checks share while one module is instrumented, and emits their common pieces of IR.
class Probes {
 public:
  Probes(Module& instrumented, Rewriter& rewriter, Builder& builder, const InstrumentRequest& what,
         InstrumentedLayout& layout);

  Module& module;
  const Function& source;
  Builder& out;
  const InstrumentRequest& request;
  const FlattenResult& flattening;
  InstrumentedLayout& plan;

  Expr map(Value value) const { return {out, rewriter_.map(value)}; }
  void bind(Value old_value, Value new_value) const { rewriter_.bind(old_value, new_value); }
  Expr number(uint32_t value) const { return {out, out.i32(value)}; }
  Expr query(Op op) const { return {out, out.emit(op)}; }
  Expr offset_of(const Instruction& access) const { return map(access.offset()) + access.attributes.displacement; }
  // Gives an access's address as an i64.
  Expr address_of(const Instruction& access) const;
  // Names the memory at `base` for a message, as in "'tile'" or "buffer 'data' (set 0, binding 1)".
  std::string name_of(Value base) const;

  void when(Expr condition, const std::function<void()>& action) const;
  // Emits an `if` that gives the value of whichever of the two is chosen.
  Expr choose(Expr condition, Type type, const std::function<Expr()>& yes, const std::function<Expr()>& no) const;
  // Emits code that gives the texel's base address, its offset, and whether it is inside the image.
  ValueRange find_texel(std::span<const Value> texel) const;

  // Adds a site at the source location of the current instruction, and returns its index.
  uint32_t add_site(Site site);
  // Emits the code that sends an event with up to three words. The host sees it later, unless flush() follows.
  void emit_event(uint32_t site, std::vector<Value> operands = {}, std::optional<Expr> is_defined = {}) const;
  // Emits a `trace`. Its operands are an address and values, or nothing if only the lanes that reach it matter.
  void trace(Role role, size_t index = 0, std::vector<Value> operands = {}) const;
  // Emits code that makes the host read this thread's records now.
  void flush() const { out.append(Op::print, {}, {}, {.index = plan.flush_message}); }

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

  // The rest are about device memory that nothing wrote, and are defined in unwritten_memory.cpp.

  // Says whether this access or image operation reads memory that may have unwritten bytes in this variant.
  bool may_read_unwritten(const Instruction& instruction) const;
  // In Check::after(), this gives a bit for each byte that the access found unwritten. For image_load, bit 0 stands
  // for the texel. It is empty if the instruction cannot find any, and for a sample.
  std::optional<Expr> unwritten_bytes() const;
  // Gives whether nothing in a descriptor's memory was written when the dispatch began. It is empty if it cannot be so.
  std::optional<Expr> is_never_written(Value descriptor) const;
  // Every store marks its bytes as written. After one, this undoes that for the bytes that have a bit in `mask`.
  void keep_unwritten(const Instruction& store, Expr mask);
  // The walk calls the first of these before each instruction. PointerChecks calls the other two instead, the last
  // with the distance of the WrittenBits that it has found, or with 0.
  void find_unwritten_bytes(const Instruction& instruction);
  void expect_unwritten_bytes(const Instruction& instruction);
  void find_unwritten_bytes(const Instruction& access, Expr distance);

 private:
  void test_bits(Expr base, Expr offset, uint32_t bytes, Expr distance);

  Rewriter& rewriter_;
  std::optional<uint32_t> unwritten_local_;
  bool has_unwritten_bytes_ = false;
};

// Says whether the instruction is one of the shader's own that reads a buffer, a variable or an image.
bool reads_memory(const Instruction& instruction);
// Returns the `buffer` instruction for the descriptor that an access or an image operation uses, or null.
const Instruction* descriptor_used_by(const Function& function, const Instruction& instruction);
// Says whether an access's base is not known to be a variable, a descriptor, a texel or the push constants.
bool has_unknown_base(const Function& function, const Instruction& access);

}  // namespace lanewise::sanitizer
