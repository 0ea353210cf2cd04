// This is the first step in preparing a shader for being replayed. It runs before anything that depends on the subgroup
// size or the schedule, so the positions that it reports are the same in every replay.

#include "analysis/uses.h"
#include "maths/integers.h"
#include "tools/sweep/instrument.h"

namespace lanewise::sweep {
namespace {

constexpr uint32_t kIterationsBetweenEvents = 1024;
constexpr uint32_t kHashFactor = 0x9e37'79b9;

// Returns the slice of everything that decides when any loop ends.
Slice exits_of_loops(const Function& function) {
  Slice exits(function);
  for (const Instruction& jump : function) {
    if (jump.op != Op::break_) continue;
    for (Position at = jump.parent; at != function[jump.target].parent; at = function[at].parent) {
      if (function[at].op == Op::loop) exits.add(jump);
    }
  }
  return exits;
}

class ProbeAdder final : public ReplayRewriter {
 public:
  ProbeAdder(const Function& source, const Dependences& dependences, Tracing tracing, ReplayLayout& layout)
      : ReplayRewriter(source, layout),
        dependences_(dependences),
        tracing_(tracing),
        uses_(source),
        exits_(exits_of_loops(source)) {}

 protected:
  void visit(const Instruction& it) override {
    if (it.op == Op::continue_) count_iteration(it);
    if (it.op == Op::image_texel || (has(it.op, Property::access | Property::image) && has(it.op, Property::writes))) {
      copy(numbered(it));
    } else {
      copy(it);
    }
    if (it.results.empty() || has(it.op, Property::construct)) return;
    if (is_write(source(), it) && !uses_.of(it.result()).empty()) note_ticket(mapped(it.result()));
    if (compares_ticket(it)) note_decision(mapped(it.result()));
    if (is_traced(it)) trace(it);
  }

 private:
  // An atomic on an image is marked where its texel is found, so that instruction stands for it.
  const Instruction& writer_for(const Instruction& it) const {
    if (it.op == Op::image_texel) {
      for (const Position user : uses_.of(it.results[0])) {
        if (is_write(source(), source()[user])) return source()[user];
      }
    }
    return source()[it.position];
  }

  Instruction numbered(Instruction it) {
    const Instruction& writer = writer_for(it);
    ReplayLayout::Store store{writer.position};
    const auto add = [&](Type type) {
      store.marks.push_back(mark::of(type, dependences_.kind_of(writer), stored_values_++));
    };
    if (is_write(source(), writer) && has(it.op, Property::image)) {
      add(Type::i8);
    } else if (is_write(source(), writer)) {
      for (const Value value : it.data().last(Function::access_count(it))) add(meaning_of(source(), value));
    }
    it.attributes.index = static_cast<uint32_t>(layout().stores.size());
    layout().stores.push_back(std::move(store));
    return it;
  }

  // The hashes are added up, so that their sum does not depend on the order in which the invocations ran.
  void note_ticket(Expr ticket) {
    Expr hash = maths::low_word(ticket.as_integer().resize_unsigned(Type::i64));
    for (const Expr part :
         {query(Op::local_index), query(Op::workgroup_id, 0), query(Op::workgroup_id, 1), query(Op::workgroup_id, 2)}) {
      hash = ((hash * kHashFactor) + part) * kHashFactor;
      hash = hash ^ (hash >> 15U);
    }
    out().append(Op::atomic_update, std::array<Value, 3>{state(), number(offsetof(StateHeader, tickets)), hash},
                 std::array{Type::i32}, kTrusted);
  }

  bool compares_ticket(const Instruction& it) const {
    return has(it.op, Property::arithmetic) && source().type(it.result()) == Type::i1 &&
           source().type(it.operands[0]) != Type::i1 && dependences_.depends_on_ticket(it.result());
  }

  void note_decision(Expr outcome) {
    const uint32_t words = layout().decisions.emplace_back(layout().reserve(2 * sizeof(uint32_t)));
    store(state(), select(outcome, number(words + sizeof(uint32_t)), number(words)), number(1));
  }

  bool is_traced(const Instruction& it) const {
    if (std::ranges::all_of(it.results, [&](Value result) { return uses_.of(result).empty(); })) return false;
    if (tracing_ == Tracing::reads)
      return is_read(it) && it.attributes.space != Space::private_ && dependences_.reads_written_memory(it);
    return tracing_ == Tracing::subgroups && (has(it.op, Property::convergent) || it.op == Op::lane_id ||
                                              it.op == Op::subgroup_id || it.op == Op::subgroup_size);
  }

  void trace(const Instruction& it) {
    when(differs(get(offsetof(StateHeader, is_traced)), 0), [&] {
      for (const Value result : it.results) emit_event(EventKind::traced, it.position, mapped(result));
    });
  }

  void count_iteration(const Instruction& jump) {
    const Instruction& loop = source()[jump.parent];
    Expr is_idle(out(), out().boolean(true));
    for (size_t i = 0; i < loop.parameters.size(); ++i) {
      if (!exits_.contains(loop.parameters[i])) continue;
      is_idle = is_idle & equal(mapped(loop.parameters[i]).as_integer(), mapped(jump.operands[i]).as_integer());
    }
    when(is_idle, [&] {
      set(offsetof(StateHeader, idle_iterations), get(offsetof(StateHeader, idle_iterations)) + 1);
      set(offsetof(StateHeader, idle_loop), number(loop.position));
    });
    const Expr iterations = get(offsetof(StateHeader, iterations)) + 1;
    set(offsetof(StateHeader, iterations), iterations);
    when(equal(iterations & (kIterationsBetweenEvents - 1), 0), [&] {
      emit_event(EventKind::long_loop, loop.position, iterations);
      when(differs(get(offsetof(StateHeader, must_stop)), 0), [&] { out().emit_break(out().function().root()); });
    });
  }

  const Dependences& dependences_;
  Tracing tracing_;
  Uses uses_;
  Slice exits_;
  uint32_t stored_values_ = 0;
};

}  // namespace

Module add_probes(const Module& shader, const Dependences& dependences, Tracing tracing, ReplayLayout& layout) {
  Module module = shader.clone();
  Interface& interface = module.interface;
  layout.state_resource = static_cast<uint32_t>(interface.resources.size());
  interface.resources.push_back({"state", UINT32_MAX, layout.state_resource});
  layout.event_message = static_cast<uint32_t>(interface.messages.size());
  interface.messages.push_back({Message::Kind::output, "event", {kEventOperands.begin(), kEventOperands.end()}});
  module.functions.back() = ProbeAdder(shader.entry(), dependences, tracing, layout).run();
  return module;
}

}  // namespace lanewise::sweep
