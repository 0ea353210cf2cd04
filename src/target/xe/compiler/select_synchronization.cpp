// Selects fences and barriers. Messages finish in any order, so each kind of memory needs a fence that the thread waits
// for.

#include <algorithm>

#include "target/xe/compiler/selection.h"
#include "target/xe/isa/messages.h"

namespace lanewise::xe {
namespace {

constexpr machine::Effects kOrdersMemory = {.writes = kAllMemory};

// The IR does not say which memory a fence is for. No fence is needed for memory that the kernel never writes, nor at a
// workgroup barrier for memory that it touches on only one side of the barrier.
bool needs_fence(const Selection& s, const Operation& operation, const Accesses& accesses) {
  if (!accesses.has_writes) return false;
  if (operation.op != Op::barrier || operation.attributes.scope != Scope::workgroup) return true;
  Region repeated = {operation.position, operation.position + 1};
  for (Position at = operation.parent; at != kNowhere; at = s.function[at].parent) {
    if (s.function[at].op == Op::loop) repeated = s.function[at].contents();
  }
  return accesses.span.begin < repeated.end && accesses.span.end > repeated.begin;
}

void emit_fences(Selection& s, const Operation& operation, bool acquires, bool releases) {
  const Attributes& attributes = operation.attributes;
  std::vector<View> replies;
  for (const bool is_shared : {true, false}) {
    const Accesses& accesses = is_shared ? s.shared_accesses : s.global_accesses;
    if (attributes.scope == Scope::invocation || !needs_fence(s, operation, accesses)) continue;
    const Fence fence = {is_shared, !is_shared && attributes.scope == Scope::device, acquires, releases};
    replies.push_back(s.selected.array(DataType::ud, 1));
    s.out.send({fence_message(fence, s.out.chip()), kOrdersMemory}, replies.back(), View::header(0));
  }
  for (const View reply : replies) s.out.emit(Opcode::sync, {}, {reply.from(0, 0)});
  if (replies.empty()) s.out.emit(Opcode::nop, {}, {}).kind = Draft::Kind::order;
}

}  // namespace

Accesses accesses_to(const machine::LoweredKernel& kernel, bool is_shared) {
  Accesses found;
  for (const Operation& access : kernel.function) {
    if (!has(access.op, Property::access) || access.is_invariant_load()) continue;
    const Space space = kernel.space_of(access);
    if (space == Space::private_ || (space == Space::shared) != is_shared) continue;
    found.span = {found.span.size() == 0 ? access.position : found.span.begin, access.position + 1};
    found.has_writes |= has(access.op, Property::writes);
  }
  return found;
}

void release(Selection& s, const Operation& access) {
  if (machine::releases(access.attributes.ordering)) emit_fences(s, access, false, true);
}

void acquire(Selection& s, const Operation& access) {
  if (machine::acquires(access.attributes.ordering)) emit_fences(s, access, true, false);
}

void select_synchronization(Selection& s, const Operation& operation) {
  const Ordering ordering = operation.attributes.ordering;
  const bool waits = operation.op == Op::barrier && s.has_other_subgroups(operation.attributes.scope);
  // The acquire for other workgroups' writes must come after the wait. A workgroup's own threads share their caches.
  const bool acquires_later = waits && machine::acquires(ordering) && operation.attributes.scope == Scope::device;
  if (ordering != Ordering::relaxed)
    emit_fences(s, operation, machine::acquires(ordering) && !acquires_later, machine::releases(ordering));
  if (!waits) return;
  const View payload = s.inputs.barrier_payload();
  s.out.send({barrier_message(), kOrdersMemory}, {}, payload);
  s.out.emit(Opcode::sync, {}, {}).function = static_cast<uint8_t>(SyncFunction::bar);
  if (acquires_later) emit_fences(s, operation, true, false);
}

}  // namespace lanewise::xe
