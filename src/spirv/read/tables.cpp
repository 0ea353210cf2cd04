#include "spirv/read/tables.h"

#include <algorithm>

namespace lanewise::spirv {
namespace {

using enum spv::Op;

// A variable with fewer scalars than this stays private, because the optimiser may do better by keeping it in
// registers.
constexpr uint64_t kFewestLeaves = 257;

// These instructions are skipped in the search for uses of a variable. They take no pointer to private memory, and
// their literal operands could be mistaken for a variable's id.
constexpr std::array kWithLiterals = {
    OpLine, OpCompositeExtract, OpCompositeInsert, OpVectorShuffle, OpSelectionMerge, OpSwitch, OpLoopMerge,
};

class TableFinder {
 public:
  explicit TableFinder(Context& context) : context_(context) {}

  std::unordered_map<Id, Id> run(std::span<const Words> module) {
    for (const Words& words : module) {
      context_.current = &words;
      visit(words);
    }
    context_.current = nullptr;
    std::unordered_map<Id, Id> tables;
    for (const auto& [variable, candidate] : candidates_) {
      if (candidate.contents && !candidate.is_ruled_out) tables[variable] = *candidate.contents;
    }
    return tables;
  }

 private:
  // Tracks a variable that may turn out to be a table of constants.
  struct Candidate {
    std::optional<Id> contents;
    std::optional<Id> filled_in;  // the block of the last store; empty if every later block sees the contents
    bool is_ruled_out = false;
  };

  Candidate* candidate_behind(Id pointer) {
    const auto found = variables_.find(pointer);
    return found != variables_.end() ? &candidates_.at(found->second) : nullptr;
  }

  void visit(const Words& words) {
    switch (words.op) {
      case OpFunction: entry_block_ = block_ = std::nullopt; break;
      case OpLabel:
        block_ = words[0];
        entry_block_ = entry_block_.value_or(words[0]);
        break;
      case OpVariable: add_variable(words); break;
      case OpStore: store(words); break;
      case OpLoad: read(words[2]); break;
      case OpAccessChain:
      case OpInBoundsAccessChain:
        if (variables_.contains(words[2])) variables_[words.result()] = variables_.at(words[2]);
        read(words[2]);
        break;
      default:
        if (!candidates_.empty() && block_ && may_take_pointer(words)) {
          for (const Id id : words.operands) rule_out(id);
        }
    }
  }

  bool may_take_pointer(const Words& words) {
    if (words.op == OpExtInstWithForwardRefsKHR) return false;
    if (words.op == OpExtInst) return context_.get<InstructionSet>(words[2]) == InstructionSet::glsl;
    return std::ranges::count(kWithLiterals, words.op) == 0;
  }

  void add_variable(const Words& words) {
    const auto storage = words.as<spv::StorageClass>(2);
    const SpvType& pointer = context_.type(words.result_type());
    const bool is_private = storage == spv::StorageClass::Function || storage == spv::StorageClass::Private;
    if (!is_private || pointer.element == nullptr || pointer.element->leaves < kFewestLeaves) return;
    variables_[words.result()] = words.result();
    Candidate& candidate = candidates_[words.result()];
    if (words.size() > 3) fill(candidate, words[3]);
    // A global variable must have an initialiser to qualify, because it is not known here whether the function that
    // stores to it runs before those that read it.
    candidate.is_ruled_out |= storage == spv::StorageClass::Private && !candidate.contents;
  }

  void fill(Candidate& candidate, Id value) {
    candidate.is_ruled_out |= context_.find<Constant>(value) == nullptr || candidate.contents.value_or(value) != value;
    const bool is_there_throughout = (candidate.contents && !candidate.filled_in) || block_ == entry_block_;
    candidate.filled_in = is_there_throughout ? std::nullopt : block_;
    candidate.contents = value;
  }

  void store(const Words& words) {
    rule_out(words[1]);
    const auto whole = candidates_.find(words[0]);
    whole != candidates_.end() ? fill(whole->second, words[1]) : rule_out(words[0]);
  }

  // Rules the variable out if this read may come before the store that fills it. Such a read must stay a read of
  // private memory, where the sanitizer can report it as uninitialised.
  void read(Id pointer) {
    if (Candidate* candidate = candidate_behind(pointer))
      candidate->is_ruled_out |= !candidate->contents || (candidate->filled_in && candidate->filled_in != block_);
  }

  void rule_out(Id pointer) {
    if (Candidate* candidate = candidate_behind(pointer)) candidate->is_ruled_out = true;
  }

  Context& context_;
  std::unordered_map<Id, Candidate> candidates_;  // by variable
  std::unordered_map<Id, Id> variables_;          // the candidate that each pointer points into
  std::optional<Id> entry_block_;
  std::optional<Id> block_;
};

}  // namespace

std::unordered_map<Id, Id> find_tables(Context& context, std::span<const Words> module) {
  return TableFinder(context).run(module);
}

}  // namespace lanewise::spirv
