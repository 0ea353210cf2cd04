// Writes the entry point's regions as structured SPIR-V. A `block` becomes a switch that has only a default.

#include <algorithm>

#include "spirv/write/families.h"
#include "spirv/write/memory.h"
#include "support/error.h"

namespace lanewise::to_spirv {
namespace {

using enum spv::Op;

// Describes an `if` that does nothing but decide whether a loop goes on.
struct LoopTest {
  const Instruction* branch;
  const Instruction* exit;
};

// Finds the test that decides, at the start of a loop, whether it goes on. SPIRV-Cross writes a `for` or a `while` only
// if that test comes first and the block after the loop needs no phis.
std::optional<LoopTest> leading_test(const Function& function, const Instruction& loop) {
  const Instruction* first = &function[loop.position + 1];
  while (!has(first->op, Property::construct | Property::terminator)) first = &function[first->end];
  if (first->op != Op::if_ || !first->results.empty() || first->contents().size() != 2) return std::nullopt;
  const Instruction* exit = &function[first->position + 1];
  const Instruction* stay = &function[first->else_begin];
  if (exit->breaks_to(*first)) std::swap(exit, stay);
  if (!exit->breaks_to(loop) || !stay->breaks_to(*first)) return std::nullopt;
  if (!loop.results.empty() && function.breaks_to(loop).size() > 1) return std::nullopt;
  return LoopTest{first, exit};
}

class FunctionWriter {
 public:
  explicit FunctionWriter(Writer& writer) : w_(writer), function_(writer.function) {}

  void run() {
    label_ = w_.out.new_id();
    const Id main = w_.begin_entry_point(label_);
    write_region(function_.root().body());
    w_.emit(OpFunctionEnd, {});
    ports_.write_entry_point(main);
  }

  const Location& location() const { return location_; }

 private:
  // A join is where lanes arrive with values: the end of a construct, or the start of a loop.
  struct Join {
    Id label;
    ValueRange values;
    std::vector<Pack> packs;
    std::vector<Operands> sources;             // for each pack
    const Instruction* only_way_in = nullptr;  // a break whose values need no phis
  };

  // Operations.

  void write_operation(const Instruction& it) {
    location_ = it.location;
    if (it.results.size() == 1 && w_.formulas.of(it.result()) != nullptr) {
      arithmetic_.write(w_.vectors.pack_of(it.result()));
    } else if (has(it.op, Property::image)) {
      images_.write(it);
    } else if (has(it.op, Property::access)) {
      memory_of(w_.shader, it) == Memory::uniform ? uniforms_.write(it) : memory_.write_access(it);
    } else if (has(it.op, Property::atomic)) {
      memory_.write_barrier(it);
    } else if (has(it.op, Property::convergent)) {
      write_across_lanes(w_, it);
    } else {
      write_other(it);
    }
  }

  // Returns whether this is a demote that ends the invocation at once. Nothing then runs as a helper invocation, so it
  // is written as OpKill, which is GLSL's `discard`.
  bool is_discard(const Instruction& it) const {
    return it.op == Op::demote && function_[it.position + 1].op == Op::unreachable;
  }

  void write_other(const Instruction& it) {
    if ((it.op == Op::demote && !is_discard(it)) || it.op == Op::is_helper)
      w_.require(spv::Capability::DemoteToHelperInvocation, "SPV_EXT_demote_to_helper_invocation");
    switch (it.op) {
      case Op::buffer:
      case Op::push_constants:
      case Op::pause: break;
      case Op::buffer_size: memory_.write_size(it); break;
      case Op::output: ports_.note_output(it); break;
      case Op::print: write_print(w_, it); break;
      case Op::is_helper: w_.define(it.result(), w_.emit(OpIsHelperInvocationEXT, Type::i1, {})); break;
      case Op::demote:
        if (!is_discard(it)) w_.emit(OpDemoteToHelperInvocation, {});
        break;
      default: ports_.write_query(it);
    }
  }

  // Blocks.

  void begin_block(Id label) {
    label_ = label;
    w_.emit(OpLabel, {label});
  }

  Join join_for(ValueRange values) {
    Join join{w_.out.new_id(), values, w_.vectors.packs_among(values)};
    join.sources.resize(join.packs.size());
    return join;
  }

  Shape shape_of(const Pack& pack) const { return {function_.type(pack[0]), true, pack.size()}; }

  Object gather_for(const Join& join, const Pack& pack, std::span<const Value> passed) {
    Pack lanes;
    for (const Value value : pack) lanes.push_back(passed[join.values.position_of(value)]);
    return w_.gather(lanes, Sign::signed_);
  }

  void pass(Join& join, std::span<const Value> passed) {
    for (size_t i = 0; i < join.packs.size(); ++i)
      join.sources[i].add(Operands{gather_for(join, join.packs[i], passed).id, label_});
  }

  void begin_join(const Join& join) {
    begin_block(join.label);
    if (join.only_way_in != nullptr) {
      for (const Pack& pack : join.packs) w_.define(pack, gather_for(join, pack, join.only_way_in->operands));
    }
    for (size_t i = 0; i < join.packs.size() && !join.sources[i].words().empty(); ++i)
      w_.define(join.packs[i], w_.emit(OpPhi, shape_of(join.packs[i]), join.sources[i]));
  }

  void write_terminator(const Instruction& it, const Instruction* previous) {
    if (it.op == Op::break_ && it.target != 0) {
      Join& join = joins_.at(it.target);
      pass(join, it.operands);
      w_.emit(OpBranch, {join.label});
    } else if (previous != nullptr && is_discard(*previous)) {
      w_.emit(OpKill, {});
    } else {
      const bool has_no_way_in =
          previous != nullptr && has(previous->op, Property::construct) && previous->previous_break == kNowhere;
      w_.emit(has_no_way_in ? OpUnreachable : OpReturn, {});
    }
  }

  // A final `continue` is not written here, but by the code for its loop.
  void write_region(Region region) {
    const Instruction* previous = nullptr;
    for (Position at = region.begin; at < region.end;) {
      const Instruction& it = function_[at];
      location_ = it.location;
      if (has(it.op, Property::construct)) {
        write_construct(it);
      } else if (!has(it.op, Property::terminator)) {
        const Region run = w_.vectors.run_from(at);
        for (const Position position : w_.vectors.order_of(run)) write_operation(function_[position]);
        ports_.flush_outputs();
        at = run.end - 1;
      } else if (it.op != Op::continue_) {
        write_terminator(it, previous);
      }
      previous = &function_[at];
      at = previous->end;
    }
  }

  // Constructs.

  void write_if(const Instruction& branch, Join& end) {
    const Id condition = w_[branch.operands[0]].id;
    const bool has_else =
        branch.else_body().size() > 1 || !function_[branch.else_begin].breaks_to(branch) || !branch.results.empty();
    const Id yes = w_.out.new_id();
    const Id no = has_else ? w_.out.new_id() : end.label;
    w_.emit(OpSelectionMerge, {end.label, spv::SelectionControlMask::MaskNone});
    w_.emit(OpBranchConditional, {condition, yes, no});
    begin_block(yes);
    write_region(branch.body());
    if (!has_else) return;
    begin_block(no);
    write_region(branch.else_body());
  }

  void begin_body(const Instruction& loop, const Join& end, Id latch) {
    using enum spv::LoopControlMask;
    const Id body = w_.out.new_id();
    w_.emit(OpLoopMerge, {end.label, latch,
                          std::array{MaskNone, Unroll, DontUnroll}[static_cast<size_t>(loop.attributes.unrolling)]});
    w_.emit(OpBranch, {body});
    begin_block(body);
  }

  // Returns the loop's `continue`, or null if it never repeats.
  const Instruction* repeat_of(const Instruction& loop) const {
    const Instruction& last = function_.terminator(loop.body());
    return last.op == Op::continue_ && last.parent == loop.position ? &last : nullptr;
  }

  void write_loop_with_phis(const Instruction& loop, const Join& end) {
    Join start = join_for(loop.parameters);
    const Id latch = w_.out.new_id();
    pass(start, loop.operands);
    // The values for the next iteration have no ids yet. So the phis use fresh ids, and the end of the body copies the
    // values to those.
    std::vector<Id> copies;
    for (Operands& sources : start.sources) sources.add(Operands{copies.emplace_back(w_.out.new_id()), latch});
    w_.emit(OpBranch, {start.label});
    begin_join(start);
    begin_body(loop, end, latch);
    write_region(loop.body());
    const Instruction* repeat = repeat_of(loop);
    if (repeat == nullptr) begin_block(latch);
    for (size_t i = 0; i < copies.size(); ++i) {
      const Shape shape = shape_of(start.packs[i]);
      const Object next =
          repeat != nullptr ? gather_for(start, start.packs[i], repeat->operands) : w_.constant(shape, 0);
      w_.emit(OpCopyObject, {w_.type(shape), copies[i], next.id});
    }
    if (repeat != nullptr) {
      w_.emit(OpBranch, {latch});
      begin_block(latch);
    }
    w_.emit(OpBranch, {start.label});
  }

  void write_test(const LoopTest& test, Join& end) {
    const Id next = w_.out.new_id();
    const Operands ways =
        test.branch->body().contains(test.exit->position) ? Operands{end.label, next} : Operands{next, end.label};
    w_.emit(OpBranchConditional, {w_[test.branch->operands[0]].id, ways});
    begin_block(next);
    end.only_way_in = test.exit;
  }

  // Writes a loop that carries its values in variables instead of phis. That reads better in GLSL, because SPIRV-Cross
  // would turn each phi into two variables and a copy.
  void write_loop_with_variables(const Instruction& loop, Join& end) {
    const Join start = join_for(loop.parameters);
    const Id latch = w_.out.new_id();
    std::vector<Id> variables;
    for (const Pack& pack : start.packs) variables.push_back(w_.keep_in_variable(pack, shape_of(pack)));
    const auto assign = [&](std::span<const Value> passed) {
      std::vector<Id> values;
      for (const Pack& pack : start.packs) values.push_back(gather_for(start, pack, passed).id);
      for (size_t i = 0; i < variables.size(); ++i) w_.emit(OpStore, {variables[i], values[i]});
    };
    assign(loop.operands);
    w_.emit(OpBranch, {start.label});
    begin_block(start.label);
    begin_body(loop, end, latch);
    Region rest = loop.body();
    if (const std::optional<LoopTest> test = leading_test(function_, loop)) {
      write_region({std::exchange(rest.begin, test->branch->end), test->branch->position});
      write_test(*test, end);
    }
    write_region(rest);
    if (const Instruction* repeat = repeat_of(loop)) {
      assign(repeat->operands);
      w_.emit(OpBranch, {latch});
    }
    begin_block(latch);
    w_.emit(OpBranch, {start.label});
  }

  void write_construct(const Instruction& construct) {
    Join& end = joins_.emplace(construct.position, join_for(construct.results)).first->second;
    if (construct.op == Op::if_) {
      write_if(construct, end);
    } else if (construct.op == Op::loop && w_.audience == Audience::people) {
      write_loop_with_variables(construct, end);
    } else if (construct.op == Op::loop) {
      write_loop_with_phis(construct, end);
    } else {
      const Id body = w_.out.new_id();
      w_.emit(OpSelectionMerge, {end.label, spv::SelectionControlMask::MaskNone});
      w_.emit(OpSwitch, {w_.word(0), body});
      begin_block(body);
      write_region(construct.body());
    }
    begin_join(end);
    joins_.erase(construct.position);
  }

  Writer& w_;
  const Function& function_;
  ArithmeticWriter arithmetic_{w_};
  PortWriter ports_{w_};
  Descriptors descriptors_{w_};
  ImageWriter images_{w_, descriptors_};
  UniformWriter uniforms_{w_, descriptors_};
  MemoryWriter memory_{w_, descriptors_, images_};
  std::map<Position, Join> joins_;
  Id label_ = 0;
  Location location_;
};

}  // namespace

Compiled write_module(const Shader& shader, Audience audience) {
  Writer writer(shader, audience);
  FunctionWriter function(writer);
  try {
    function.run();
  } catch (const InputError& error) {
    fail("{}: {}", shader.module.describe(function.location()), error.what());
  }
  return writer.finish();
}

}  // namespace lanewise::to_spirv
