// A shader declares its structure with merge instructions. A kernel need not, so its structure is recovered, and an
// OpLoopMerge there says only where the loop ends in the source.
//
// A phi becomes a local variable, which each predecessor sets.

#include "spirv/read/control_flow.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <algorithm>

#include "ir/cfg/structurizer.h"
#include "spirv/read/instructions/memory.h"

namespace lanewise::spirv {
namespace {

using enum spv::Op;
using cfg::Terminator;

bool ends_block(spv::Op op) {
  constexpr std::array kTerminators = {OpBranch,      OpBranchConditional, OpSwitch, OpReturn,
                                       OpReturnValue, OpUnreachable,       OpKill,   OpTerminateInvocation};
  return std::ranges::find(kTerminators, op) != kTerminators.end();
}

bool needs_all_lanes(const Words& words) {
  return words.op == OpControlBarrier || words.op == OpFunctionCall ||
         (words.op >= OpGroupAsyncCopy && words.op <= OpGroupSMax);
}

Unrolling unrolling_of(uint32_t loop_control) {
  if ((loop_control & static_cast<uint32_t>(spv::LoopControlMask::DontUnroll)) != 0) return Unrolling::unwanted;
  const bool is_wanted = (loop_control & static_cast<uint32_t>(spv::LoopControlMask::Unroll)) != 0;
  return is_wanted ? Unrolling::wanted : Unrolling::unspecified;
}

class BlockTranslator final : public cfg::BlockEmitter {
 public:
  explicit BlockTranslator(Translator& translator)
      : translator_(translator), context_(translator.context), out_(translator.out) {}

  void run(std::span<const Words> instructions) {
    split(instructions);
    for (cfg::Block& block : graph_) {
      read_merge_instruction(block);
      connect(block);
      declare_phis(contents_.at(block.label));
    }
    context_.is_kernel ? recover_structure(graph_) : follow_declared_structure(graph_);
    structurize(graph_, *this, context_.shader.module, out_);
  }

  // A loop takes the first line that its header names. Some compilers leave the header empty, and name that line in the
  // block after it.
  void locate_loop(Id header) override {
    const Contents& contents = contents_.at(header);
    const Words& terminator = *contents.terminator;
    if (!take_first_line(contents) && terminator.op == OpBranch) take_first_line(contents_.at(terminator[0]));
    focus_on(*contents.terminator);
  }

  void emit_body(Id label) override {
    const Contents& contents = contents_.at(label);
    for (const Words& words : contents.body) {
      focus_on(words);
      if (words.op == OpPhi) {
        translator_.define(words, load(translator_, phis_.at(&words)));
      } else {
        translator_.translate(words);
      }
    }
    for (const auto& [phi, value] : phi_inputs_[label]) {
      focus_on(*phi);
      store(translator_, phis_.at(phi), translator_.operand(value));
    }
    focus_on(*contents.terminator);
  }

  Value condition(Id label) override { return translator_.scalar((*contents_.at(label).terminator)[0]); }

  void emit_exit(Id label) override {
    const Words& words = *contents_.at(label).terminator;
    if (words.op == OpReturn || words.op == OpReturnValue) {
      const Leaves leaves = words.op == OpReturn ? Leaves() : translator_.operand(words[0]);
      out_.emit_break(out_.function().root(), values_of(leaves));
      return;
    }
    if (words.op != OpUnreachable) {
      if (!context_.shader.module.interface.is_rasterized()) fail("only a fragment shader can discard");
      out_.append(Op::demote, {}, {});
    }
    out_.emit_unreachable();
  }

 private:
  // Holds the instructions of one block of the graph.
  struct Contents {
    cfg::Block* block = nullptr;
    std::span<const Words> body;  // without the label, the merge instruction and the terminator
    const Words* merge_instruction = nullptr;
    const Words* terminator = nullptr;
  };

  // Pairs an OpPhi with the value that it takes from one predecessor.
  struct PhiInput {
    const Words* phi;
    Id value;
  };

  void split(std::span<const Words> instructions) {
    Contents* open = nullptr;
    for (const Words& words : instructions) {
      context_.current = &words;
      if (has_typed_result(words.op)) types_[words.result()] = words.result_type();
      if (words.op == OpLabel) {
        if (open != nullptr) fail("the block before it has no terminator");
        if (contents_.contains(words[0])) fail("id {} is defined twice", words[0]);
        open = &(contents_[words[0]] = {&graph_.emplace_back(cfg::Block{.label = words[0]}), {&words + 1, 0}});
      } else if (open == nullptr) {
        const bool may_be_outside =
            words.op == OpFunctionParameter || words.op == OpLine || words.op == OpNoLine || words.op == OpExtInst;
        if (!may_be_outside) fail("it is outside any block");
      } else if (ends_block(words.op)) {
        std::exchange(open, nullptr)->terminator = &words;
      } else if (words.op == OpSelectionMerge || words.op == OpLoopMerge) {
        open->merge_instruction = &words;
      } else if (open->merge_instruction == nullptr) {
        open->body = {open->body.data(), &words + 1};
        open->block->needs_all_lanes |= needs_all_lanes(words);
      }
    }
    if (open != nullptr || graph_.empty()) fail("the function does not end with a complete block");
  }

  cfg::Block* labelled(Id label) const {
    const auto found = contents_.find(label);
    if (found == contents_.end()) fail("id {} is not a block of this function", label);
    return found->second.block;
  }

  void read_merge_instruction(cfg::Block& block) {
    const Words* words = contents_.at(block.label).merge_instruction;
    if (words == nullptr) return;
    context_.current = words;
    const bool is_loop = words->op == OpLoopMerge;
    if (is_loop) block.unrolling = unrolling_of((*words)[2]);
    if (context_.is_kernel) {
      block.loop_end = is_loop ? labelled((*words)[0]) : nullptr;
    } else {
      block.merge = labelled((*words)[0]);
      block.continue_target = is_loop ? labelled((*words)[1]) : nullptr;
    }
  }

  void connect(cfg::Block& block) {
    const Words& words = *contents_.at(block.label).terminator;
    context_.current = &words;
    if (words.op == OpBranch) {
      block.terminator = Terminator::jump;
      block.successors = {labelled(words[0])};
    } else if (words.op == OpBranchConditional) {
      block.terminator = Terminator::branch;
      block.successors = {labelled(words[1]), labelled(words[2])};
    } else if (words.op == OpSwitch) {
      block.terminator = Terminator::switch_;
      connect_cases(block, words);
    }
  }

  void connect_cases(cfg::Block& block, const Words& words) {
    const auto local = types_.find(words[0]);
    const SpvType& selector =
        local != types_.end() ? context_.type(local->second) : *context_.get<Constant>(words[0]).type;
    const bool is_wide = selector.scalar.type == Type::i64;
    const size_t step = is_wide ? 3 : 2;
    if (words.from(2).size() % step != 0) fail("a case has no target");
    block.successors = {labelled(words[1])};
    for (size_t i = 2; i < words.size(); i += step) {
      block.case_values.push_back(words[i] | (is_wide ? Bits{words[i + 1]} << 32 : 0));
      block.successors.push_back(labelled(words[i + step - 1]));
    }
  }

  // Returns false if the block names no line.
  bool take_first_line(const Contents& contents) {
    for (const Words& words : contents.body) {
      focus_on(words);
      const bool is_debug_line = words.op == OpExtInst &&
                                 context_.get<InstructionSet>(words[2]) == InstructionSet::debug_info &&
                                 words[3] == NonSemanticShaderDebugInfo100DebugLine;
      if (words.op != OpLine && !is_debug_line) continue;
      translator_.translate(words);
      return true;
    }
    return false;
  }

  void focus_on(const Words& words) {
    context_.current = &words;
    out_.set_location({out_.location().file, out_.location().line, words.offset});
  }

  void declare_phis(const Contents& contents) {
    for (const Words& phi : contents.body) {
      if (phi.op != OpPhi) continue;
      focus_on(phi);
      phis_.emplace(&phi, add_local(translator_, translator_.result_type(phi)));
      for (size_t i = 2; i < phi.size(); i += 2) phi_inputs_[phi[i + 1]].push_back({&phi, phi[i]});
    }
  }

  Translator& translator_;
  Context& context_;
  Builder& out_;
  cfg::Graph graph_;
  std::unordered_map<Id, Contents> contents_;  // by label
  std::unordered_map<Id, Id> types_;  // each value's type, since a switch's literals are as wide as its selector
  std::unordered_map<const Words*, Pointer> phis_;
  std::unordered_map<Id, std::vector<PhiInput>> phi_inputs_;  // by the label of the predecessor
};

}  // namespace

void translate_blocks(Translator& translator, std::span<const Words> instructions) {
  BlockTranslator(translator).run(instructions);
}

}  // namespace lanewise::spirv
