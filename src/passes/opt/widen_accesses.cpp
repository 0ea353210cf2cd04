// Before: folding has moved constants into displacements.
// After: plain loads of neighbouring words are one load, at the place of the first, and such stores are one store, at
// the place of the last. They may come in any order, provided that nothing between them could touch those words.
//
// This is for GPUs, where an access costs much the same whatever its size. Only accesses that are near each other are
// joined, since their values occupy registers all the way between them.

#include <algorithm>
#include <map>

#include "ir/limits.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

constexpr uint32_t kMostDistance = 64;  // in instructions

bool can_widen(const Function& function, const Instruction& it) {
  const bool is_plain = (it.op == Op::load || it.op == Op::store) && !it.attributes.is_volatile;
  return is_plain && byte_size(function.access_type(it)) == 4;
}

// Lists accesses that may be joined into one. They are gathered in program order, and divide() then sorts them by
// displacement and cuts the list wherever there is a gap.
using Run = std::vector<const Instruction*>;

class Widener final : public Rewriter {
 public:
  explicit Widener(const Function& source) : Rewriter(source), is_joined_(source.size()) {
    for (const Instruction& instruction : source) {
      std::erase_if(open_, [&](const Run& group) {
        const bool ends =
            instruction.position > group.front()->position + kMostDistance || conflicts(group, instruction);
        if (ends) divide(group);
        return ends;
      });
      if (!can_widen(source, instruction)) continue;
      const auto group = std::ranges::find_if(open_, [&](const Run& it) { return is_alike(*it.front(), instruction); });
      (group != open_.end() ? *group : open_.emplace_back()).push_back(&instruction);
    }
  }

  bool has_work() const { return !runs_.empty(); }

 protected:
  void visit(const Instruction& instruction) override {
    if (!is_joined_[instruction.position]) copy(instruction);
    const auto run = runs_.find(instruction.position);
    if (run == runs_.end()) return;
    const Instruction& lowest = *run->second.front();
    std::vector<Value> values;
    for (const Instruction* part : run->second) {
      std::ranges::copy(part->results, std::back_inserter(values));
      std::ranges::copy(part->data(), std::back_inserter(values));
    }
    if (lowest.op == Op::store) {
      out().store(map(lowest.base()), map(lowest.offset()), map_all(values), lowest.attributes);
      return;
    }
    const ValueRange loaded =
        out().append(Op::load, map_all(lowest.operands), source().types(values), lowest.attributes);
    for (size_t i = 0; i < values.size(); ++i) bind(values[i], loaded[i]);
  }

 private:
  uint32_t end_of(const Instruction& access) const {
    return access.attributes.displacement + source().access_bytes(access);
  }

  static bool has_same_start(const Instruction& a, const Instruction& b) {
    return a.base() == b.base() && a.offset() == b.offset();
  }

  bool is_alike(const Instruction& a, const Instruction& b) const {
    return a.op == b.op && has_same_start(a, b) && source().access_type(a) == source().access_type(b) &&
           a.attributes.space == b.attributes.space && a.attributes.read_only == b.attributes.read_only;
  }

  bool may_overlap(const Instruction& a, const Instruction& b) const {
    if (has_same_start(a, b)) return a.attributes.displacement < end_of(b) && b.attributes.displacement < end_of(a);
    return a.attributes.space == b.attributes.space || a.attributes.space == Space::generic ||
           b.attributes.space == Space::generic;
  }

  // Returns whether `other` stops later accesses from joining the group. A later load would have to move up past
  // `other`, and its displacement is not known yet, so any store with the same base and offset stops a group of loads.
  bool conflicts(const Run& group, const Instruction& other) const {
    const Instruction& first = *group.front();
    if (has(other.op, Property::construct | Property::terminator)) return true;
    if (first.is_invariant_load() || other.is_invariant_load()) return false;
    if ((other.op != Op::load && other.op != Op::store) || other.attributes.is_volatile)
      return other.has_effects() || has(other.op, Property::reads);
    if (first.op == Op::load)
      return other.op == Op::store && (has_same_start(first, other) || may_overlap(first, other));
    return std::ranges::any_of(group, [&](const Instruction* store) { return may_overlap(*store, other); });
  }

  void divide(Run group) {
    std::ranges::sort(group, {},
                      [](const Instruction* it) { return std::pair(it->attributes.displacement, it->position); });
    for (auto begin = group.begin(), end = begin; begin != group.end(); begin = end) {
      const uint32_t limit = (*begin)->attributes.displacement + (4 * kMaxAccessValues);
      for (++end; end != group.end() && (*end)->attributes.displacement == end_of(*end[-1]) && end_of(**end) <= limit;)
        ++end;
      if (end - begin == 1) continue;
      const auto [first, last] = std::ranges::minmax(std::span(begin, end), {}, &Instruction::position);
      for (const Instruction* part : std::span(begin, end)) is_joined_[part->position] = true;
      runs_.try_emplace(first->op == Op::load ? first->position : last->position, begin, end);
    }
  }

  std::vector<Run> open_;  // groups of similar accesses, still in program order
  std::vector<bool> is_joined_;
  std::map<Position, Run> runs_;  // by the position at which the joined access is emitted
};

}  // namespace

void widen_accesses(Module& module, const Target& /*target*/) {
  for (Function& function : module.functions) {
    if (Widener widener(function); widener.has_work()) function = widener.run();
  }
}

}  // namespace lanewise
