// Decodes only what control flow reaches: real programs have other bytes between and after their clauses.

#include <algorithm>
#include <cstring>

#include "frontend/latte/program.h"
#include "support/bits.h"
#include "support/error.h"

namespace lanewise::latte {
namespace {

constexpr uint64_t kUnitBytes = 8;
constexpr uint32_t kMemoryFetchCode = 2;

// Extracts bit fields from one 32-bit word of an instruction.
struct Word {
  uint32_t bits = 0;

  template <class T = uint32_t>
  T field(unsigned first, unsigned count) const {
    return static_cast<T>((bits >> first) & low_bits(count));
  }
  bool flag(unsigned bit) const { return field(bit, 1) != 0; }
  int32_t signed_field(unsigned first, unsigned count) const {
    return static_cast<int32_t>(sign_extend(field(first, count), count));
  }
  Swizzle swizzle(unsigned first) const {
    return {field<Selector>(first, 3), field<Selector>(first + 3, 3), field<Selector>(first + 6, 3),
            field<Selector>(first + 9, 3)};
  }
  // Decodes a register number and the flag after it that makes it relative. Outside ALU clauses, a relative register
  // always adds the loop's index.
  Gpr gpr(unsigned first) const { return {field(first, 7), flag(first + 7) ? Index::loop : Index::none}; }
};

// A unit is eight bytes of a program.
struct Unit {
  Word low;
  Word high;
  uint32_t offset;

  Opcode opcode(Family family, uint32_t code, std::string_view what) const {
    const std::optional<Opcode> found = find_opcode(family, code);
    if (!found) fail("byte {}: {} {:#x} is unknown", offset, what, code);
    return *found;
  }

  void check(const Swizzle& swizzle) const {
    if (std::ranges::count(swizzle, Selector::reserved) != 0) fail("byte {}: a swizzle has the selector 6", offset);
  }
};

// ALU instructions.

Index index_of(const Unit& unit, bool is_relative) {
  const auto mode = unit.low.field<Index>(26, 3);
  if (is_relative && mode > Index::loop)
    fail("byte {}: index mode {} is not supported", unit.offset, unit.low.field(26, 3));
  return is_relative ? mode : Index::none;
}

Source decode_source(const Unit& unit, Word word, unsigned first) {
  using enum Source::File;
  constexpr uint32_t kFirstConstant = 244;
  constexpr uint32_t kLiteral = 253;
  constexpr uint32_t kFirstUniform = 256;
  constexpr uint32_t kWindowSize = 2 * Window::kLine;
  // These are the bits of the inline constants. The first four entries are the low and high words of the doubles 1 and
  // 0.5. The rest are 0, 1.0, 1, -1 and 0.5.
  constexpr std::array<uint32_t, 9> kConstants = {0, 0x3ff00000, 0, 0x3fe00000, 0, 0x3f800000, 1, ~0U, 0x3f000000};

  const uint32_t select = word.field(first, 9);
  Source source{.number = select, .channel = word.field<uint8_t>(first + 10, 2), .is_negated = word.flag(first + 12)};
  if (select >= kFirstUniform) {
    source.file = uniform;
    source.number -= kFirstUniform;
  } else if (select >= kLiteral) {
    source.file = std::array{literal, previous_vector, previous_scalar}[select - kLiteral];
  } else if (select >= kFirstConstant) {
    source.file = constant;
    source.number = kConstants[select - kFirstConstant];
  } else if (select >= kGprCount) {
    if (select >= kGprCount + (2 * kWindowSize)) fail("byte {}: source {} is unknown", unit.offset, select);
    source.file = window;
    source.window = static_cast<uint8_t>((select - kGprCount) / kWindowSize);
    source.number %= kWindowSize;
  }
  source.index = index_of(unit, source.file <= uniform && word.flag(first + 9));
  return source;
}

Alu decode_alu(const Unit& unit) {
  const auto& [low, high, offset] = unit;
  const bool has_three = high.field(15, 3) != 0;
  Alu alu{.offset = offset,
          .opcode = has_three ? unit.opcode(Family::alu3, high.field(13, 5), "the ALU opcode of three sources")
                              : unit.opcode(Family::alu2, high.field(7, 11), "ALU opcode"),
          .channel = high.field<uint8_t>(29, 2),
          .writes = has_three || high.flag(4),
          .clamps = high.flag(31),
          .predicate = low.field<Alu::Predicate>(29, 2),
          .bank_swizzle = high.field<uint8_t>(18, 3)};
  if (alu.predicate == Alu::Predicate::reserved) fail("byte {}: PRED_SEL is 1, which is reserved", offset);
  alu.result = {high.field(21, 7), index_of(unit, alu.writes && high.flag(28))};
  for (unsigned i = 0; i < info(alu.opcode).sources; ++i) {
    alu.operands[i] = i < 2 ? decode_source(unit, low, 13 * i) : decode_source(unit, high, 0);
    alu.operands[i].is_absolute = !has_three && high.flag(i);
  }
  if (has_three) return alu;
  alu.updates_mask = high.flag(2);
  alu.updates_predicate = high.flag(3);
  alu.scale = high.field<Alu::Scale>(5, 2);
  return alu;
}

void take_slot(Alu alu, Group& group) {
  const auto is_taken = [&](uint32_t slot) { return std::ranges::count(group.slots, slot, &Alu::slot) != 0; };
  const Slots slots = info(alu.opcode).slots;
  const bool goes_to_t = slots == Slots::transcendental || (slots == Slots::any && is_taken(alu.channel));
  alu.slot = goes_to_t ? kTranscendentalSlot : alu.channel;
  if (is_taken(alu.slot))
    fail("byte {}: {} uses slot {} of its group a second time", alu.offset, name_of(alu.opcode), kSlotNames[alu.slot]);
  group.slots.insert(std::ranges::upper_bound(group.slots, alu.slot, {}, &Alu::slot), alu);
}

// Fetches.

DataFormat decode_format(const Unit& first, Word third) {
  const Word second = first.high;
  if (second.field(28, 2) > 2) fail("byte {}: number format 3 is unknown", first.offset);
  return {second.field(22, 6), second.field<DataFormat::Number>(28, 2), second.flag(30), second.flag(31),
          third.field<DataFormat::Swap>(16, 2)};
}

void decode_texture_fetch(Fetch& fetch, const Unit& unit, Word third) {
  constexpr float kBiasSteps = 16;
  fetch.bias = static_cast<float>(unit.high.signed_field(21, 7)) / kBiasSteps;
  for (unsigned i = 0; i < kChannels; ++i) fetch.is_normalized[i] = unit.high.flag(28 + i);
  for (unsigned i = 0; i < fetch.half_texels.size(); ++i) fetch.half_texels[i] = third.signed_field(5 * i, 5);
  fetch.sampler = third.field(15, 5);
  fetch.source_swizzle = third.swizzle(20);
}

void decode_vertex_fetch(Fetch& fetch, const Unit& unit, Word third) {
  if (unit.low.field(5, 2) > 2) fail("byte {}: fetch type 3 is unknown", unit.offset);
  fetch.rate = unit.low.field<Fetch::Rate>(5, 2);
  fetch.mega_bytes = unit.low.field(26, 6) + 1;
  fetch.semantic = unit.high.field(0, 8);
  if (!unit.high.flag(21)) fetch.format = decode_format(unit, third);
  fetch.start = third.field(0, 16);
  fetch.has_stride = !third.flag(18);
  fetch.is_mega = third.flag(19);
}

void decode_memory_fetch(Fetch& fetch, const Unit& unit, Word third) {
  const auto& [low, high, offset] = unit;
  if (fetch.opcode != Opcode::local_ds_write && fetch.opcode != Opcode::local_ds_read) {
    fetch.is_indexed = low.flag(12);
    fetch.burst = low.field(26, 4) + 1;
    fetch.start = third.field(0, 13);
    fetch.array_size = third.field(20, 12);
    return;
  }
  const bool writes = fetch.opcode == Opcode::local_ds_write;
  fetch.source = {low.field(11, 7)};
  fetch.source_swizzle = low.swizzle(20);
  if (!writes) fetch.source_swizzle[2] = fetch.source_swizzle[3] = Selector::masked;
  fetch.start = writes ? high.field(0, 8) : low.field(26, 6);
  fetch.burst = third.field(0, 4) + 1;
  for (uint8_t i = 0; i < kChannels; ++i)
    fetch.result_swizzle[i] = !writes && high.flag(9 + i) ? Selector{i} : Selector::masked;
}

Fetch decode_fetch(const Unit& unit, Word third) {
  const auto& [low, high, offset] = unit;
  const uint32_t code = low.field(0, 5);
  const Family family =
      code > kMemoryFetchCode ? Family::texture : (code == kMemoryFetchCode ? Family::memory : Family::vertex);
  Fetch fetch{.offset = offset,
              .opcode = family == Family::memory ? unit.opcode(family, low.field(8, 3), "memory operation")
                                                 : unit.opcode(family, code, "fetch opcode"),
              .result = high.gpr(0),
              .result_swizzle = high.swizzle(9),
              .source = low.gpr(16),
              .source_swizzle = {low.field<Selector>(24, 2), Selector::masked, Selector::masked, Selector::masked},
              .resource = low.field(8, 8),
              .is_for_whole_quad = low.flag(7)};
  if (family == Family::texture) decode_texture_fetch(fetch, unit, third);
  if (family == Family::vertex) decode_vertex_fetch(fetch, unit, third);
  if (family == Family::memory) decode_memory_fetch(fetch, unit, third);
  unit.check(fetch.result_swizzle);
  unit.check(fetch.source_swizzle);
  return fetch;
}

// Control flow.

Transfer decode_transfer(const Unit& unit, bool is_export) {
  const auto& [low, high, offset] = unit;
  Transfer transfer{.base = low.field(0, 13),
                    .gpr = low.gpr(15),
                    .burst = high.field(17, 4) + 1,
                    .element_words = low.field(30, 2) + 1};
  if (transfer.gpr.number + transfer.burst > kGprCount) fail("byte {}: the burst runs past R127", offset);
  if (is_export) {
    if (low.field(13, 2) > 2) fail("byte {}: export type 3 is unknown", offset);
    transfer.target = low.field<Transfer::Target>(13, 2);
    transfer.swizzle = high.swizzle(0);
    unit.check(transfer.swizzle);
    return transfer;
  }
  transfer.reads = low.flag(14);
  if (low.flag(13)) transfer.index_gpr = low.field(23, 7);
  transfer.array_size = high.field(0, 12);
  for (uint8_t i = 0; i < kChannels; ++i) transfer.swizzle[i] = high.flag(12 + i) ? Selector{i} : Selector::masked;
  return transfer;
}

bool starts_fetches(Opcode opcode) {
  using enum Opcode;
  return std::ranges::count(std::array{tex, vtx, vtx_tc, tex_ack, vtx_ack, vtx_tc_ack}, opcode) != 0;
}

class Decoder {
 public:
  explicit Decoder(const Binary& binary) : binary_(binary) {}

  Program run() {
    Program program;
    for (std::vector<uint32_t> pending = {0}; !pending.empty();) {
      const auto [routine, is_new] = program.routines.try_emplace(pending.back());
      pending.pop_back();
      for (uint32_t at = routine->first; is_new; ++at) {
        const ControlFlow& it = routine->second.emplace_back(control_flow(at));
        if (it.opcode == Opcode::call) pending.push_back(target_of(it, 1));
        if (it.ends_program || it.opcode == Opcode::return_ || it.opcode == Opcode::end_program) break;
      }
    }
    return program;
  }

 private:
  uint32_t end() const { return binary_.offset + static_cast<uint32_t>(binary_.code.size()); }

  Unit unit(uint32_t address) {
    const auto offset = static_cast<uint32_t>(binary_.offset + (address * kUnitBytes));
    if (offset + kUnitBytes > end()) fail("byte {}: the program stops here, with no END_OF_PROGRAM", offset);
    if (++units_ > kMaxInstructions) fail("byte {}: the program has over {} instructions", offset, kMaxInstructions);
    std::array<Word, 2> words;
    std::memcpy(words.data(), &binary_.code[address * kUnitBytes], kUnitBytes);
    return {words[0], words[1], offset};
  }

  uint32_t target_of(const ControlFlow& it, uint32_t units) const {
    const uint64_t reach = binary_.offset + ((uint64_t{it.address} + units) * kUnitBytes);
    if (reach > end())
      fail("byte {}: {} reaches byte {}, but the program ends at {}", it.offset, name_of(it.opcode), reach, end());
    return it.address;
  }

  ControlFlow control_flow(uint32_t address) {
    const Unit encoded = unit(address);
    const auto& [low, high, offset] = encoded;
    ControlFlow it{
        .offset = offset, .number = address, .has_barrier = high.flag(31), .is_for_whole_quad = high.flag(30)};
    if (high.flag(29)) {
      read_alu_clause(it, encoded);
      return it;
    }
    it.opcode =
        encoded.opcode(high.flag(28) ? Family::transfer : Family::control, high.field(23, 7), "control-flow opcode");
    it.ends_program = high.flag(21);
    it.is_for_valid_pixels = high.flag(22);
    if (high.flag(28)) {
      it.transfer = decode_transfer(encoded, it.is_export());
      return it;
    }
    it.address = low.bits;
    it.pops = high.field(0, 3);
    it.constant = high.field(3, 5);
    it.condition = high.field<ControlFlow::Condition>(8, 2);
    if (!starts_fetches(it.opcode)) return it;
    it.count = high.field(10, 3) + (high.field(19, 1) << 3) + 1;
    for (uint32_t at = target_of(it, 2 * it.count); it.fetches.size() < it.count; at += 2)
      it.fetches.emplace_back(decode_fetch(unit(at), unit(at + 1).low)).number = next_number_++;
    return it;
  }

  void read_alu_clause(ControlFlow& it, const Unit& encoded) {
    const auto& [low, high, offset] = encoded;
    it.opcode = encoded.opcode(Family::clause, high.field(26, 4), "ALU clause opcode");
    it.address = low.field(0, 22);
    it.count = high.field(18, 7) + 1;
    it.windows = {{{low.field<Window::Mode>(30, 2), low.field(22, 4), high.field(2, 8) * Window::kLine},
                   {high.field<Window::Mode>(0, 2), low.field(26, 4), high.field(10, 8) * Window::kLine}}};
    for (uint32_t at = target_of(it, it.count); at < it.address + it.count;) it.groups.push_back(read_group(it, at));
  }

  // Decodes the group of ALU instructions at `at`, and moves `at` past the group and the literals that follow it.
  Group read_group(const ControlFlow& clause, uint32_t& at) {
    const auto next = [&] {
      if (at == clause.address + clause.count) fail("byte {}: the clause ends within a group", clause.offset);
      return unit(at++);
    };
    Group group{next_number_++};
    for (bool is_last = false; !is_last;) {
      const Unit encoded = next();
      take_slot(decode_alu(encoded), group);
      is_last = encoded.low.flag(31);
    }
    std::vector<uint32_t> literals;
    for (Alu& alu : group.slots) {
      for (Source& source : alu.operands) {
        if (source.file == Source::File::window && clause.windows[source.window].mode == Window::Mode::unused)
          fail("byte {}: it reads KC{}, which its clause has not locked", alu.offset, source.window);
        if (source.file != Source::File::literal) continue;
        while (literals.size() <= source.channel) {
          const Unit pair = next();
          literals.insert(literals.end(), {pair.low.bits, pair.high.bits});
        }
        source.number = literals[source.channel];
      }
    }
    return group;
  }

  const Binary& binary_;
  uint32_t next_number_ = 0;
  uint32_t units_ = 0;
};

}  // namespace

Program decode(const Binary& binary) { return Decoder(binary).run(); }

}  // namespace lanewise::latte
