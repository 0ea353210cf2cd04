#include "target/rdna/compiler/emitter.h"

#include "support/bits.h"
#include "target/rdna/isa/constants.h"
#include "target/rdna/isa/legality.h"

namespace lanewise::rdna {
namespace {

using Kind = machine::Instruction::Kind;

bool is_literal(const Virtual& source, DataType type, const Gpu& gpu) {
  return source.is_constant() && !is_inline_constant(source.bits, type, gpu);
}

// Returns the bank that a source must be in, or nothing if either bank will do.
std::optional<Bank> bank_of_source(Opcode opcode, size_t index) {
  const Format format = info(opcode).format;
  if (opcode == Opcode::v_readlane_b32) return index == 0 ? Bank::vector : Bank::scalar;
  if (is_valu(format)) return std::nullopt;
  const bool is_address = is_vmem(format) && (index == 1 || (index == 2 && format == Format::mubuf));
  return is_salu(format) || format == Format::smem || is_address ? Bank::scalar : Bank::vector;
}

bool can_be_constant(Opcode opcode, size_t index, uint64_t bits, const Gpu& gpu) {
  const Format format = info(opcode).format;
  const DataType type = info(opcode).sources[index];
  if (format == Format::mubuf) return index == 2 && is_inline_constant(bits, type, gpu);
  if (opcode == Opcode::v_readlane_b32) return index == 1;
  if ((!is_salu(format) && !is_valu(format)) || type == DataType::mask) return false;
  return is_inline_constant(bits, type, gpu) || literal_word(bits, type).has_value();
}

}  // namespace

std::optional<uint64_t> Words::constant() const {
  if (count_ > 2 || !std::ranges::all_of(*this, &Virtual::is_constant)) return std::nullopt;
  return words_[0].bits | (count_ == 2 ? words_[1].bits << 32 : 0);
}

bool fits_constant_bus(Opcode opcode, std::span<const Virtual> sources, const Gpu& gpu) {
  uint32_t reads = has(opcode, Trait::reads_vcc) ? 1 : 0;
  std::optional<std::pair<uint64_t, uint32_t>> literal;
  size_t index = 0;
  for (auto source = sources.begin(); source != sources.end(); ++source) {
    if (source->is_joined) continue;
    const DataType type = info(opcode).sources[index++];
    if (is_literal(*source, type, gpu)) {
      const std::pair wanted(source->bits, size_of(type, gpu));
      if (literal.value_or(wanted) != wanted) return false;
      reads += std::exchange(literal, wanted) ? 0 : 1;
    } else if (source->is_in(Bank::scalar) || source->kind == Virtual::Kind::physical) {
      const bool is_alone = size_of(type, gpu) == source->size;
      const auto repeats = [&](const Virtual& earlier) {
        return earlier.has_value_of(*source) && !earlier.is_joined && !(&earlier + 1)->is_joined;
      };
      reads += type == DataType::none || (is_alone && std::any_of(sources.begin(), source, repeats)) ? 0 : 1;
    }
  }
  return !is_valu(info(opcode).format) || reads <= constant_bus_limit(opcode);
}

BlockIndex Emitter::add_block() {
  program().blocks.emplace_back();
  return static_cast<BlockIndex>(program().blocks.size() - 1);
}

void Emitter::move_to(BlockIndex block) {
  if (std::exchange(block_, block) == block) return;
  copies_.clear();
  sums_.clear();
}

Virtual Emitter::all_lanes() const { return constant(low_bits(gpu().wave_size)); }

Virtual Emitter::copy(machine::RegisterClass register_class, Virtual source) {
  const Virtual result = program().add_temp(register_class);
  machine::Instruction instruction = program().make_copy(result, source);
  if (!source.is_constant()) {
    const bool becomes_scalar = source.is_in(Bank::vector) && register_class.bank == Bank::scalar;
    instruction.kind = Kind::native;
    instruction.opcode = static_cast<uint16_t>(becomes_scalar ? Opcode::v_readfirstlane_b32 : Opcode::v_mov_b32);
  }
  program().blocks[block_].instructions.push_back(instruction);
  return result;
}

Virtual Emitter::in_bank(Bank bank, Virtual word) {
  if (word.is_in(bank) || (word.kind == Virtual::Kind::physical && bank == Bank::scalar)) return word;
  word.is_joined = false;
  const auto [known, is_new] = copies_.try_emplace({bank, word.kind, word.bits});
  if (is_new) known->second = copy({bank, 1}, word);
  return known->second;
}

Words Emitter::in_bank(Bank bank, const Words& words) {
  if (words.size() == 1) return in_bank(bank, words[0]);
  // The words of a wide value need consecutive registers. A constant word therefore gets a fresh copy each time, since
  // one shared copy could not lie next to the other words of every value that uses it.
  Words moved;
  for (const Virtual& word : words) moved.push_back(word.is_constant() ? copy({bank, 1}, word) : in_bank(bank, word));
  return moved;
}

Virtual Emitter::add_constant(Virtual word, uint32_t addend) {
  if (word.is_constant()) return constant(static_cast<uint32_t>(word.bits + addend));
  if (addend == 0) return word;
  const auto [known, is_new] = sums_.try_emplace({word.bits, addend});
  if (is_new)
    known->second =
        emit(word.bank == Bank::scalar ? Opcode::s_add_i32 : Opcode::v_add_nc_u32, {constant(addend), word});
  return known->second;
}

void Emitter::add_source(Opcode opcode, size_t index, const Words& words) {
  const DataType type = info(opcode).sources[index];
  const std::optional<uint64_t> bits = words.constant();
  if (bits && can_be_constant(opcode, index, *bits, gpu())) {
    sources_.push_back(constant(*bits));
  } else if (words[0].kind == Virtual::Kind::none) {
    sources_.push_back(kOff);
  } else if (bits && words.size() == 1 && size_of(type, gpu()) == 2 && !is_vmem(info(opcode).format)) {
    sources_.push_back(copy({Bank::scalar, 2}, words[0]));
  } else {
    const Bank bank = bank_of_source(opcode, index).value_or(words.is_scalar() ? Bank::scalar : Bank::vector);
    const size_t first = sources_.size();
    for (Virtual word : in_bank(bank, words)) {
      word.is_joined = sources_.size() > first;
      sources_.push_back(word);
    }
  }
}

// Copies sources to other registers until the instruction is within the constant bus limit, which is the number of
// SGPRs and literals that it may read. It works from the last source backwards, since the short encodings accept a
// scalar only as their first source.
void Emitter::relieve_constant_bus(Opcode opcode) {
  const bool is_vector = is_valu(info(opcode).format);
  auto index = static_cast<size_t>(std::ranges::count(sources_, false, &Virtual::is_joined));
  for (size_t end = sources_.size(), at = end; !fits_constant_bus(opcode, sources_, gpu()); end = at) {
    for (--at; sources_[at].is_joined;) --at;
    const DataType type = info(opcode).sources[--index];
    const Virtual first = sources_[at];
    const bool takes_bus = is_literal(first, type, gpu()) || (is_vector && first.is_in(Bank::scalar));
    if (type == DataType::mask || type == DataType::none || !takes_bus) continue;
    Words words = end - at == 2 ? Words(first, sources_[at + 1]) : Words(first);
    if (first.is_constant() && size_of(type, gpu()) == 2)
      words = {constant(first.bits & low_bits(32)), constant(first.bits >> 32)};
    const Words moved = in_bank(is_vector ? Bank::vector : Bank::scalar, words);
    const auto place =
        sources_.erase(sources_.begin() + static_cast<ptrdiff_t>(at), sources_.begin() + static_cast<ptrdiff_t>(end));
    sources_.insert(place, moved.begin(), moved.end());
    if (moved.size() == 2) sources_[at + 1].is_joined = true;
  }
}

machine::Instruction& Emitter::append(Opcode opcode, std::span<const Virtual> results, std::span<const Words> sources,
                                      const Detail* detail) {
  std::vector<machine::Instruction>& list = program().blocks[block_].instructions;
  const size_t before = list.size();
  sources_.clear();
  for (size_t index = 0; index < sources.size(); ++index) add_source(opcode, index, sources[index]);
  if (is_salu(info(opcode).format) || is_valu(info(opcode).format)) relieve_constant_bus(opcode);

  machine::Instruction instruction = program().make(Kind::native, results, sources_);
  instruction.opcode = static_cast<uint16_t>(opcode);
  instruction.detail = detail != nullptr ? selected_.add(*detail) : 0;
  instruction.effects.is_glued = has(opcode, Trait::reads_scc);
  instruction.effects.is_pinned = has(opcode, Trait::writes_exec);
  // If the instruction reads SCC, the copies of its sources go before the instruction that sets SCC.
  const auto copies = list.begin() + static_cast<ptrdiff_t>(before);
  if (instruction.effects.is_glued) {
    auto setter = copies - 1;
    while (setter->effects.is_glued) --setter;
    std::rotate(setter, copies, list.end());
  }
  return list.emplace_back(instruction);
}

machine::Instruction& Emitter::append_macro(Macro macro, std::span<const Virtual> results,
                                            std::span<const Virtual> sources, const Detail& detail) {
  machine::Instruction instruction = program().make(Kind::macro, results, sources);
  instruction.opcode = static_cast<uint16_t>(macro);
  instruction.detail = selected_.add(detail);
  return program().blocks[block_].instructions.emplace_back(instruction);
}

void Emitter::add_results(Opcode opcode, DataType type) {
  if (type == DataType::mask) {
    // VCC is preferred because the short encodings can write a lane mask nowhere else.
    results_.push_back(mask_temp().placed(Virtual::Placement::preferred, number_of(Register::vcc)));
    return;
  }
  const Format format = info(opcode).format;
  const bool is_scalar = is_salu(format) || format == Format::smem || opcode == Opcode::v_readlane_b32;
  for (uint32_t i = 0; i < size_of(type, gpu()); ++i) {
    results_.push_back(temp(is_scalar ? Bank::scalar : Bank::vector));
    results_.back().is_joined = i > 0;
  }
}

Words Emitter::emit_wide(Opcode opcode, Sources sources, const Detail* detail) {
  results_.clear();
  add_results(opcode, info(opcode).results[0]);
  Words words;
  for (const Virtual& result : results_) words.push_back(program().operand(result.temp()));
  if (info(opcode).results[1] != DataType::none) results_.push_back(physical(Register::null));
  append(opcode, results_, sources, detail);
  return words;
}

Virtual Emitter::emit(Opcode opcode, Sources sources, const Detail* detail) {
  return emit_wide(opcode, sources, detail)[0];
}

Virtual Emitter::emit(Opcode opcode, Sources sources, const Modifiers& modifiers) {
  const Detail detail{modifiers};
  return emit(opcode, sources, &detail);
}

std::pair<Words, Virtual> Emitter::emit_with_carry(Opcode opcode, Sources sources) {
  const Words result = emit_wide(opcode, sources);
  results_.clear();
  add_results(opcode, DataType::mask);
  last().results.back() = results_[0];
  return {result, program().operand(results_[0].temp())};
}

Virtual Emitter::emit(MaskOp op, Sources sources) {
  const Virtual result = op == MaskOp::s_ff1 ? temp(Bank::scalar) : mask_temp();
  append(opcode_for(op, gpu()), {&result, 1}, sources);
  return result;
}

void Emitter::set_exec(MaskOp op, Sources sources) {
  append(opcode_for(op, gpu()), {&kActiveLanes, 1}, sources).effects.is_pinned = true;
}

}  // namespace lanewise::rdna
