// Selects fences and barriers.
//
// A workgroup stays on one compute unit, so its waves share their first-level cache. Only device scope has to bypass
// that cache or invalidate it.

#include "target/rdna/compiler/selection.h"
#include "target/rdna/isa/waits.h"

namespace lanewise::rdna {
namespace {

using enum Opcode;

void emit_in_order(Emitter& out, Opcode opcode, Emitter::Sources sources = {}, const Modifiers& modifiers = {}) {
  out.emit(opcode, sources, modifiers);
  out.last().effects.writes = kAllMemory;
}

void wait_for_accesses(Emitter& out) {
  emit_in_order(out, s_waitcnt, {}, wait_for({.vm = 0, .lgkm = 0}, out.gpu()).modifiers);
  emit_in_order(out, s_waitcnt_vscnt, {physical(Register::null)});
}

}  // namespace

void release(Selection& s, const Attributes& attributes) {
  if (s.has_other_subgroups(attributes.scope) && machine::releases(attributes.ordering)) wait_for_accesses(s.out);
}

void acquire(Selection& s, const Attributes& attributes) {
  if (!s.has_other_subgroups(attributes.scope) || !machine::acquires(attributes.ordering)) return;
  wait_for_accesses(s.out);
  if (attributes.scope != Scope::device) return;
  emit_in_order(s.out, buffer_gl1_inv);
  emit_in_order(s.out, buffer_gl0_inv);
}

void select_synchronization(Selection& s, const Operation& operation) {
  const Attributes& attributes = operation.attributes;
  const bool has_other_waves = s.has_other_subgroups(attributes.scope);
  if (has_other_waves && operation.op == Op::barrier) {
    if (attributes.ordering != Ordering::relaxed) wait_for_accesses(s.out);
    emit_in_order(s.out, s_barrier);
  } else if (has_other_waves && attributes.ordering != Ordering::relaxed) {
    attributes.ordering == Ordering::release ? release(s, attributes) : acquire(s, attributes);
  } else {
    // The hardware keeps a wave's own accesses in order, so no real wait is needed. This s_waitcnt waits for nothing,
    // and only stops the compiler from moving accesses across the fence.
    emit_in_order(s.out, s_waitcnt, {}, wait_for({}, s.out.gpu()).modifiers);
  }
}

}  // namespace lanewise::rdna
