#pragma once

#include <algorithm>
#include <map>

#include "target/rdna/compiler/selected.h"

namespace lanewise::rdna {

// The dwords of one value, from the lowest up. A lane mask is a single operand at either wave size.
class Words {
 public:
  Words() = default;
  Words(Virtual only) : words_{only}, count_(1) {}  // NOLINT(google-explicit-constructor): a word is a value
  Words(Virtual low, Virtual high) : words_{low, high}, count_(2) {}

  size_t size() const { return count_; }
  const Virtual* begin() const { return words_.data(); }
  const Virtual* end() const { return begin() + count_; }
  const Virtual& operator[](size_t i) const { return words_[i]; }
  void push_back(Virtual word) { words_[count_++] = word; }

  bool is_scalar() const {
    return std::ranges::none_of(*this, [](const Virtual& word) { return word.is_in(Bank::vector); });
  }
  std::optional<uint64_t> constant() const;

 private:
  std::array<Virtual, 4> words_{};
  uint8_t count_ = 0;
};

inline Virtual constant(uint64_t bits) { return Virtual::constant(bits); }
inline bool is_constant(const Virtual& word, uint64_t bits) { return word.is_constant() && word.bits == bits; }
inline constexpr Virtual kActiveLanes = physical(Register::exec);
inline constexpr Virtual kOff;

// Tells whether an arithmetic instruction can read all the scalars and literals among these sources at once.
bool fits_constant_bus(Opcode opcode, std::span<const Virtual> sources, const Gpu& gpu);

// Adds instructions to a block, first copying any source to where the hardware can read it.
class Emitter {
 public:
  using Sources = std::initializer_list<Words>;

  explicit Emitter(Selected& selected) : selected_(selected) {}

  const Gpu& gpu() const { return selected_.gpu; }
  machine::Program& program() { return selected_.program; }
  BlockIndex block() const { return block_; }
  BlockIndex add_block();
  void move_to(BlockIndex block);

  Virtual temp(Bank bank) { return program().add_temp({bank, 1}); }
  Virtual mask_temp() { return program().add_temp({Bank::scalar, static_cast<uint8_t>(gpu().mask_size())}); }
  Virtual all_lanes() const;

  // These return the first result. Except in emit_with_carry, a carry goes to `null`.
  Words emit_wide(Opcode opcode, Sources sources, const Detail* detail = nullptr);
  Virtual emit(Opcode opcode, Sources sources = {}, const Detail* detail = nullptr);
  Virtual emit(Opcode opcode, Sources sources, const Modifiers& modifiers);
  Virtual emit(MaskOp op, Sources sources);
  std::pair<Words, Virtual> emit_with_carry(Opcode opcode, Sources sources);
  // These write to results that the caller supplies, whereas the emit functions create new temporaries.
  machine::Instruction& append(Opcode opcode, std::span<const Virtual> results, std::span<const Words> sources,
                               const Detail* detail = nullptr);
  machine::Instruction& append_macro(Macro macro, std::span<const Virtual> results, std::span<const Virtual> sources,
                                     const Detail& detail);
  void set_exec(MaskOp op, Sources sources);
  machine::Instruction& last() { return program().blocks[block_].instructions.back(); }

  // These copy a value to the bank unless it is already there. A vector word that goes to the scalar bank must be
  // uniform.
  Virtual in_bank(Bank bank, Virtual word);
  Words in_bank(Bank bank, const Words& words);
  // Returns word + addend. The addition is emitted only once in a block, since several accesses may need the same sum.
  Virtual add_constant(Virtual word, uint32_t addend);

 private:
  Virtual copy(machine::RegisterClass register_class, Virtual source);
  void add_results(Opcode opcode, DataType type);
  void add_source(Opcode opcode, size_t index, const Words& words);
  void relieve_constant_bus(Opcode opcode);

  Selected& selected_;
  BlockIndex block_ = 0;
  std::vector<Virtual> results_;
  std::map<std::tuple<Bank, Virtual::Kind, uint64_t>, Virtual> copies_;  // the copies made so far in this block
  std::map<std::pair<uint64_t, uint32_t>, Virtual> sums_;
  std::vector<Virtual> sources_;
};

}  // namespace lanewise::rdna
