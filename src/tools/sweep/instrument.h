// Declares the two steps that prepare a shader for being replayed. The bounds checks are added between them.
#pragma once

#include "ir/expression.h"
#include "passes/guard.h"
#include "tools/sweep/dependences.h"
#include "tools/sweep/layout.h"

namespace lanewise::sweep {

// Returns a copy of `shader` that watches its own loops and atomics, and traces values. The index attribute of each of
// its stores is that store's place in ReplayLayout::stores. All positions in the layout are positions in `shader`.
Module add_probes(const Module& shader, const Dependences& dependences, Tracing tracing, ReplayLayout& layout);

// Says what the plane of reads is used for. To watch a byte, the host sets its mark there, and the shader reports each
// store to it.
enum class ReadPlane : uint8_t { unused, marked, watched };

// Makes the shader mark the bytes that it accesses, and skip any access whose device address is in no buffer.
void add_marks(Module& module, ReadPlane read_plane, ReplayLayout& layout);

// Has the helpers with which both steps emit their code.
class ReplayRewriter : public Guarder {
 public:
  ReplayRewriter(const Function& source, ReplayLayout& layout) : Guarder(source), layout_(layout) {}

 protected:
  static constexpr Attributes kTrusted = {.is_trusted = true};

  ReplayLayout& layout() { return layout_; }
  Expr mapped(Value value) { return {out(), map(value)}; }
  Expr number(uint32_t value) { return {out(), out().i32(value)}; }
  Expr query(Op op, uint32_t index = 0) { return {out(), out().emit(op, {}, {.index = index})}; }
  Expr resource(uint32_t index, Value element) { return {out(), out().emit(Op::buffer, {element}, {.index = index})}; }
  Expr state() { return resource(layout_.state_resource, number(0)); }

  Expr load(Value base, Value offset, Type type = Type::i32) {
    return {out(), out().load(type, base, offset, kTrusted)};
  }
  void store(Value base, Value offset, Value value) { out().store(base, offset, {&value, 1}, kTrusted); }
  Expr get(uint32_t field, Type type = Type::i32) { return load(state(), number(field), type); }
  void set(uint32_t field, Value value) { store(state(), number(field), value); }

  void when(Value condition, const std::function<void()>& action) {
    out().begin_if(condition);
    action();
    out().emit_yield();
    out().end();
  }

  void emit_event(EventKind kind, uint32_t site, Expr value, uint32_t bytes = 0, uint32_t flags = 0) {
    const std::array<Value, kEventOperands.size()> operands = {
        number(static_cast<uint32_t>(kind) | flags), number(site), query(Op::local_index),
        value.as_integer().resize_unsigned(Type::i64), number(bytes)};
    out().append(Op::print, operands, {}, {.index = layout_.event_message});
  }

 private:
  ReplayLayout& layout_;
};

}  // namespace lanewise::sweep
