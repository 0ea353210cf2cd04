// Before: anything.
// After: nothing is computed, or loaded from unchanged memory, while an equal value is in scope and was computed or
// reused recently.

#include <algorithm>
#include <bit>
#include <utility>

#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

// A value is computed again if this many instructions have passed since it was last computed or reused, because keeping
// it in a register for so long would cost more.
constexpr uint32_t kLongestRest = 4096;

// Holds all that decides an instruction's result, so that instructions with equal keys compute the same value.
struct Key {
  Op op;
  Type type;
  size_t result_count;
  uint32_t epoch;  // counts the changes to the memory that a load reads
  Attributes attributes;
  std::array<Value, 3> operands{};

  bool operator==(const Key&) const = default;

  uint32_t hash() const {
    constexpr uint64_t kMultiplier = 0x9e3779b97f4a7c15;
    auto mixed = static_cast<uint64_t>(op);
    for (const uint32_t part : {epoch, attributes.index, attributes.displacement, index_of(operands[0]),
                                index_of(operands[1]), index_of(operands[2])}) {
      mixed = (mixed + part) * kMultiplier;
    }
    return mixed >> 32;
  }
};

// Holds the earlier instruction that computes a key, and the last position that asked for its value.
struct Known {
  const Instruction* instruction = nullptr;
  Position last_wanted = 0;
};

// Maps each Key to the instruction that computes it. It uses open addressing because most lookups are for new keys, and
// those then end without following a pointer.
class Table {
 public:
  explicit Table(size_t most) : slots_(std::bit_ceil(2 * most)) { entries_.reserve(most); }

  Known& operator[](const Key& key) {
    const uint32_t hash = key.hash();
    for (size_t at = hash;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.entry == kNowhere) {
        slot = {hash, static_cast<uint32_t>(entries_.size())};
        return entries_.emplace_back(key, Known()).second;
      }
      if (slot.hash == hash && entries_[slot.entry].first == key) return entries_[slot.entry].second;
    }
  }

 private:
  // Holds one bucket of the hash table, which refers to an entry by its index.
  struct Slot {
    uint32_t hash = 0;
    uint32_t entry = kNowhere;
  };

  std::vector<Slot> slots_;
  std::vector<std::pair<Key, Known>> entries_;
};

class ValueNumberer final : public Rewriter {
 public:
  explicit ValueNumberer(const Function& source)
      : Rewriter(source), known_(source.size()), effects_before_(source.size() + 1) {
    for (const Instruction& instruction : source) {
      effects_before_[instruction.position + 1] =
          effects_before_[instruction.position] + (instruction.has_effects() ? 1 : 0);
    }
  }

 protected:
  void visit(const Instruction& instruction) override {
    if (is_repeatable(instruction)) {
      reuse_or_copy(instruction);
      return;
    }
    const bool loops_over_effects =
        instruction.op == Op::loop && effects_before_[instruction.end] != effects_before_[instruction.position];
    const Attributes& attributes = instruction.attributes;
    if (instruction.op == Op::store && !attributes.is_volatile && attributes.space != Space::generic) {
      for (const Space changed : {attributes.space, Space::generic}) ++epochs_[static_cast<size_t>(changed)];
    } else if ((instruction.has_effects() && instruction.op != Op::trace) || loops_over_effects) {
      for (uint32_t& epoch : epochs_) ++epoch;
    }
    copy(instruction);
  }

 private:
  static bool is_repeatable(const Instruction& instruction) {
    return instruction.is_speculatable() || instruction.op == Op::buffer || instruction.op == Op::buffer_size ||
           (instruction.op == Op::load && !instruction.attributes.is_volatile);
  }

  Key key_of(const Instruction& instruction) {
    const bool may_change = instruction.op == Op::load && !instruction.is_invariant_load();
    Key key{.op = instruction.op,
            .type = source().type(instruction.result()),
            .result_count = instruction.results.size(),
            .epoch = may_change ? epochs_[static_cast<size_t>(instruction.attributes.space)] : 0,
            .attributes = instruction.attributes};
    std::ranges::transform(instruction.operands, key.operands.begin(), [&](Value value) { return map(value); });
    if (has(instruction.op, Property::commutative) && key.operands[0] > key.operands[1]) {
      std::swap(key.operands[0], key.operands[1]);
    }
    return key;
  }

  void reuse_or_copy(const Instruction& instruction) {
    auto& [earlier, last_wanted] = known_[key_of(instruction)];
    const uint32_t rest = instruction.position - std::exchange(last_wanted, instruction.position);
    if (earlier != nullptr && rest <= kLongestRest && source().is_in_scope(earlier->result(), instruction.position)) {
      bind_all(instruction.results, map_all(earlier->results));
      return;
    }
    earlier = &instruction;
    copy(instruction);
  }

  Table known_;
  std::vector<uint32_t> effects_before_;
  std::array<uint32_t, kSpaceNames.size()> epochs_{};
};

}  // namespace

void number_values(Module& module, const Target& /*target*/) { rewrite_functions<ValueNumberer>(module); }

}  // namespace lanewise
