// Emits control flow for a gang, the invocations that run in lock step (see plan.h). Where all its lanes go the same
// way, the code branches. Elsewhere it runs each path under a mask of the lanes that take that path.
//
// Lanes that break to a divergent construct record their results and wait at its end. The gang then goes to the
// "drain" of the innermost divergent construct: its else arm if that is yet to run, or its end. If no lane is waiting
// there, it goes on to the next drain.

#include <llvm/Support/SaveAndRestore.h>

#include "analysis/speculation.h"
#include "target/cpu/emit.h"

namespace lanewise::cpu {
namespace {

// Emits a function's `if`s, loops and jumps as LLVM blocks, and keeps track of the mask of active lanes.
class ControlFlow {
 public:
  explicit ControlFlow(const Emitter& emitter)
      : emitter_(emitter),
        function_(emitter.function),
        gang_(emitter.gang),
        ir_(emitter.gang.ir),
        values_(emitter.values),
        is_per_workgroup_(emitter.function, false) {}

  void run() {
    llvm::BasicBlock* end = gang_.new_block("gang_done");
    Frame root{.construct = function_.root(), .end = end, .drain = end};
    root.results = variables_for(function_.root().results);
    root.is_divergent = emitter_.uniformity.is_divergent(function_.root());
    frames_.push_back(&root);
    emit_region(function_.root().body());
    ir_.SetInsertPoint(end);
    receive(root.results);
  }

 private:
  // Holds the stack slots for a construct's result or a loop's parameter: a scalar for each run of lanes (see
  // values.h), a vector, or both.
  struct Variable {
    Value value;
    llvm::SmallVector<llvm::AllocaInst*, 2> parts;
  };
  using Variables = std::vector<Variable>;

  // Holds the LLVM blocks and variables of a construct that is being emitted.
  struct Frame {
    const Instruction& construct;
    llvm::BasicBlock* end = nullptr;
    llvm::BasicBlock* drain = nullptr;  // where to go once no lane is active
    bool is_divergent = false;
    bool has_arrivals = false;
    Variables results;
    llvm::AllocaInst* arrived = nullptr;  // the mask at the end, if some lanes may not get there

    llvm::BasicBlock* header = nullptr;
    Variables parameters;
    llvm::AllocaInst* looping = nullptr;  // the mask at the header, if it may change
  };

  llvm::AllocaInst* new_cleared(llvm::Type* type) {
    llvm::AllocaInst* variable = gang_.new_variable(type);
    ir_.CreateStore(llvm::Constant::getNullValue(type), variable);
    return variable;
  }

  Variables variables_for(ValueRange range) {
    Variables variables;
    for (const Value value : range) {
      Variable& variable = variables.emplace_back(Variable{value});
      const Type type = function_.type(value);
      for (uint32_t run = 0; run < values_.runs_of(value); ++run)
        variable.parts.push_back(new_cleared(gang_.scalar_type(type)));
      if (needs_vector(variable)) variable.parts.push_back(new_cleared(gang_.vector_type(type)));
    }
    return variables;
  }

  // A value whose pattern spans the whole gang keeps no vector, since the vector is cheap to rebuild from one scalar.
  bool needs_vector(const Variable& variable) const { return values_.runs_of(variable.value) != 1; }

  void assign(const Variables& variables, std::span<const Value> incoming, bool keeps_other_lanes = false) {
    for (size_t i = 0; i < variables.size(); ++i) {
      const Variable& variable = variables[i];
      const uint32_t runs = values_.runs_of(variable.value);
      for (uint32_t run = 0; run < runs; ++run) {
        ir_.CreateStore(values_.lane(values_[incoming[i]], run * (gang_.width / runs)), variable.parts[run]);
      }
      if (!needs_vector(variable)) continue;
      Code vector = values_.vector(incoming[i]);
      ir_.CreateStore(keeps_other_lanes ? gang_.blend(vector, gang_.read(variable.parts.back())) : vector,
                      variable.parts.back());
    }
  }

  void receive(const Variables& variables) {
    for (const Variable& variable : variables) {
      Lanes lanes{.stride = emitter_.uniformity.pattern(variable.value).stride};
      for (llvm::AllocaInst* part : variable.parts) lanes.firsts.push_back(gang_.read(part));
      if (needs_vector(variable)) lanes.vector = lanes.firsts.pop_back_val();
      values_.define(variable.value, lanes);
    }
  }

  void emit_region(Region region) {
    for (const Instruction& instruction : function_.children(region)) {
      if (has(instruction.op, Property::construct)) {
        emit_construct(instruction);
      } else if (instruction.op == Op::break_) {
        emit_break(instruction);
      } else if (instruction.op == Op::continue_) {
        enter_loop(*frames_.back(), instruction.operands);
      } else if (instruction.op == Op::unreachable) {
        ir_.CreateBr(frames_.back()->drain);
      } else if (can_be_per_workgroup(instruction)) {
        const llvm::IRBuilderBase::InsertPointGuard guard(ir_);
        ir_.SetInsertPoint(emitter_.schedule->end_of_prologue());
        const llvm::SaveAndRestore<Code> for_all_lanes(gang_.mask, nullptr);
        emit_instruction(emitter_, instruction);
        for (const Value result : instruction.results) is_per_workgroup_[result] = true;
      } else {
        emit_instruction(emitter_, instruction);
      }
    }
  }

  // Returns whether the instruction can run once for each workgroup, before any gang starts. All the gangs then share
  // its result, and none has to save it at a barrier.
  bool can_be_per_workgroup(const Instruction& instruction) const {
    const auto is_ready = [&](Value value) { return is_per_workgroup_[value] || function_.constant(value); };
    return emitter_.schedule != nullptr && instruction.op != Op::local_index &&
           can_run_anywhere(emitter_.module, function_, instruction) && llvm::all_of(instruction.operands, is_ready);
  }

  void emit_construct(const Instruction& construct) {
    Frame frame{.construct = construct, .end = gang_.new_block("end")};
    frame.is_divergent = emitter_.uniformity.is_divergent(construct);
    frame.drain = frame.is_divergent ? frame.end : frames_.back()->drain;
    frame.results = variables_for(construct.results);
    if (emitter_.uniformity.leaks(construct)) frame.arrived = new_cleared(gang_.vector_type(Type::i1));
    Code entry_mask = gang_.mask;

    frames_.push_back(&frame);
    if (construct.op == Op::if_) {
      emit_if(frame);
    } else if (construct.op == Op::loop) {
      emit_loop(frame);
    } else {
      emit_region(construct.body());
    }
    frames_.pop_back();

    frame.end->moveAfter(ir_.GetInsertBlock());
    ir_.SetInsertPoint(frame.end);
    gang_.mask = frame.arrived != nullptr ? gang_.read(frame.arrived) : entry_mask;
    if (frame.arrived != nullptr && frame.is_divergent) skip_unless(gang_.any(gang_.mask), frames_.back()->drain);
    receive(frame.results);
  }

  void skip_unless(Code condition, llvm::BasicBlock* destination) {
    llvm::BasicBlock* next = gang_.new_block("some");
    ir_.CreateCondBr(condition, next, destination);
    ir_.SetInsertPoint(next);
  }

  void emit_if(Frame& frame) {
    const Instruction& construct = frame.construct;
    Code entry_mask = gang_.mask;
    llvm::BasicBlock* otherwise = gang_.new_block("else");
    Lanes& condition = values_[construct.operands[0]];
    if (emitter_.uniformity.is_uniform(construct.operands[0])) {
      skip_unless(condition.firsts[0], otherwise);
      emit_region(construct.body());
      ir_.SetInsertPoint(otherwise);
      gang_.mask = entry_mask;
      emit_region(construct.else_body());
      return;
    }
    Code taken = values_.vector(condition);
    emit_masked_arm(frame, construct.body(), taken, otherwise);
    ir_.SetInsertPoint(otherwise);
    gang_.mask = entry_mask;
    emit_masked_arm(frame, construct.else_body(), ir_.CreateNot(taken), frame.end);
  }

  void emit_masked_arm(Frame& frame, Region arm, Code lanes, llvm::BasicBlock* next) {
    frame.drain = next;
    gang_.mask = gang_.among_active(lanes);
    // The arm is skipped if no lane takes it, unless it is just a break. A break does nothing under an empty mask, and
    // costs less than the test.
    if (arm.size() > 1) skip_unless(gang_.any(gang_.mask), next);
    emit_region(arm);
  }

  void emit_loop(Frame& frame) {
    frame.header = gang_.new_block("loop");
    frame.parameters = variables_for(frame.construct.parameters);
    if (frame.is_divergent || frame.arrived != nullptr) frame.looping = gang_.new_variable(gang_.vector_type(Type::i1));
    enter_loop(frame, frame.construct.operands);
    ir_.SetInsertPoint(frame.header);
    if (frame.looping != nullptr) gang_.mask = gang_.read(frame.looping);
    receive(frame.parameters);
    emit_region(frame.construct.body());
  }

  void enter_loop(const Frame& frame, std::span<const Value> arguments) {
    assign(frame.parameters, arguments);
    if (frame.looping != nullptr) ir_.CreateStore(gang_.active_lanes(), frame.looping);
    ir_.CreateBr(frame.header);
  }

  void emit_break(const Instruction& jump) {
    auto found = frames_.rbegin();
    bool may_repeat = (*found)->header != nullptr;
    while ((*found)->construct.position != jump.target) may_repeat |= (*++found)->header != nullptr;
    Frame& target = **found;

    const bool others_wait = target.is_divergent && (std::exchange(target.has_arrivals, true) || may_repeat);
    assign(target.results, jump.operands, others_wait);
    if (target.arrived != nullptr) {
      Code lanes = gang_.active_lanes();
      ir_.CreateStore(others_wait ? ir_.CreateOr(lanes, gang_.read(target.arrived)) : lanes, target.arrived);
    }
    ir_.CreateBr(target.is_divergent ? frames_.back()->drain : target.end);
  }

  const Emitter& emitter_;
  const Function& function_;
  Gang& gang_;
  llvm::IRBuilder<>& ir_;
  Values& values_;
  ValueMap<bool> is_per_workgroup_;
  std::vector<Frame*> frames_;
};

}  // namespace

void emit_body(const Emitter& emitter) { ControlFlow(emitter).run(); }

}  // namespace lanewise::cpu
