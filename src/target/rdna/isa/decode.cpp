#include <algorithm>

#include "target/rdna/isa/constants.h"
#include "target/rdna/isa/encoding.h"
#include "target/rdna/isa/fields.h"
#include "target/rdna/isa/legality.h"

namespace lanewise::rdna {

namespace {

using namespace fields;

// The inverse of the opcode table: it finds an opcode from its chip, format and number.
class OpcodeIndex {
 public:
  OpcodeIndex() {
    for (size_t row = 0; row < kOpcodeCount; ++row) {
      const auto opcode = static_cast<Opcode>(row);
      const Format format = info(opcode).format;
      for (size_t generation = 0; generation < kGenerationCount; ++generation) {
        const int number = info(opcode).numbers[generation];
        if (number < 0) continue;
        opcodes_[slot(generation, format, number)] = opcode;
        if (format >= Format::vop1 && format <= Format::vopc && !has_only_short_encoding(opcode))
          opcodes_[slot(generation, Format::vop3, number + vop3_offset(format))] = opcode;
      }
    }
  }

  std::optional<Opcode> find(Chip chip, Format format, uint32_t number) const {
    return opcodes_[slot(static_cast<size_t>(info(chip).generation), format, number)];
  }

 private:
  static constexpr size_t kNumbers = 1024;
  static size_t slot(size_t generation, Format format, size_t number) {
    return (generation * kHeaders.size() + static_cast<size_t>(format)) * kNumbers + number;
  }

  std::vector<std::optional<Opcode>> opcodes_{kGenerationCount * kHeaders.size() * kNumbers};
};

std::optional<Format> format_of(uint64_t bits, const Gpu& gpu) {
  using enum Format;
  // The order matters: where one format's identifying bits begin with another's, the format with more bits is tried
  // first.
  for (const Format format : {vop1, vopc, vop2, sop1, sopc, sopp, sopk, sop2, vop3, vop3p, smem, ds, mubuf})
    if (header_of(format).matches(bits)) return format;
  const uint32_t segment = fields::flat(gpu).segment.in(bits);
  if (header_of(Format::flat).matches(bits) && segment < kSegments.size()) return kSegments[segment];
  return std::nullopt;
}

// Maps the opcode numbers of VOPD, GFX11's encoding of two vector operations in one instruction, to ordinary opcodes.
constexpr std::array<std::optional<Opcode>, 32> kDualOpcodes = {
    Opcode::v_fmac_f32,      Opcode::v_fmaak_f32,   Opcode::v_fmamk_f32,  Opcode::v_mul_f32,
    Opcode::v_add_f32,       Opcode::v_sub_f32,     Opcode::v_subrev_f32, std::nullopt,
    Opcode::v_mov_b32,       Opcode::v_cndmask_b32, Opcode::v_max_f32,    Opcode::v_min_f32,
    Opcode::v_dot2c_f32_f16, std::nullopt,          std::nullopt,         std::nullopt,
    Opcode::v_add_nc_u32,    Opcode::v_lshlrev_b32, Opcode::v_and_b32};

bool has_signed_immediate(Opcode opcode, Chip chip) {
  return has(opcode, Trait::branches) || name_of(opcode, chip).ends_with("_i32");
}

// Unpacks the fields of one instruction. Only `finish` checks whether the result is legal.
class Decoder {
 public:
  Decoder(std::span<const uint32_t> words, uint64_t bits, uint32_t fixed_words, Opcode opcode, const Gpu& gpu)
      : words_(words), bits_(bits), fixed_words_(fixed_words), row_(info(opcode)), gpu_(gpu), instruction_{opcode} {}

  void read(Format format) {
    switch (format) {
      case Format::sop1:
      case Format::sop2:
      case Format::sopc:
        set_result(0, kScalar.result.in(bits_));
        for (uint32_t i = 0; i < 2; ++i) set_source(i, kScalar.sources[i].in(bits_));
        break;
      case Format::sopk:
      case Format::sopp: with_immediate(); break;
      case Format::smem: scalar_memory(); break;
      case Format::vop1:
      case Format::vop2:
      case Format::vopc: short_vector(); break;
      case Format::vop3:
      case Format::vop3p: long_vector(); break;
      case Format::ds: data_share(); break;
      case Format::mubuf: buffer(); break;
      default: flat_memory();
    }
  }

  // Reads the fields of a short vector encoding, or of half a VOPD pair.
  void read_short(uint32_t result, uint32_t first, uint32_t second) {
    const std::optional<uint32_t> literal = fixed_literal_source(instruction_.opcode);
    const uint32_t second_index = literal == 1 ? 2 : 1;
    if (literal) set_source(*literal, kLiteralCode);
    set_source(0, take_half(first, row_.sources[0], 0));
    set_source(second_index, take_half(second, row_.sources[second_index], second_index));
    if (row_.sources[2] == DataType::mask) instruction_.sources[2] = Register::vcc;
    if (instruction_.opcode != Opcode::v_readfirstlane_b32) result += kFirstVgpr;
    set_result(0, take_half(result, row_.results[0], kResultOpSel));
    for (uint32_t i = 0; i < 2; ++i)
      if (row_.results[i] == DataType::mask) instruction_.results[i] = Register::vcc;
  }

  std::optional<Decoded> finish() const {
    const uint32_t size = fixed_words_ + (has_extra_word_ ? 1 : 0);
    if (is_unknown_ || size > words_.size() || why_illegal(instruction_, gpu_)) return std::nullopt;
    return Decoded{.instruction = instruction_, .size = size};
  }

 private:
  Modifiers& modifiers() { return instruction_.modifiers; }

  uint32_t extra_word() {
    has_extra_word_ = true;
    return fixed_words_ < words_.size() ? words_[fixed_words_] : 0;
  }

  void set_result(uint32_t index, uint32_t code) {
    if (row_.results[index] != DataType::none)
      instruction_.results[index] = static_cast<Register>(renumber(code, gpu_));
  }

  void set_source(uint32_t index, uint32_t code) {
    const DataType type = source_type(instruction_, index, gpu_);
    if (type == DataType::none) return;
    Operand& source = instruction_.sources[index];
    if (code == kLiteralCode) {
      source = Operand::constant(literal_value(extra_word(), type));
      if (!is_literal(instruction_, index, gpu_)) modifiers().force_literal |= 1 << index;
    } else if (const std::optional<uint64_t> value = inline_value(code, type)) {
      source = Operand::constant(*value);
    } else {
      source = static_cast<Register>(renumber(code, gpu_));
    }
  }

  void set_unless_null(uint32_t index, uint32_t code) {
    if (renumber(code, gpu_) != number_of(Register::null)) set_source(index, code);
  }

  uint32_t take_half(uint32_t code, DataType type, uint32_t op_sel_bit) {
    if (!gpu_.is_gfx11() || !is_16_bit(type) || code < kFirstVgpr + kHighHalf) return code;
    modifiers().op_sel |= 1 << op_sel_bit;
    return code - kHighHalf;
  }

  void with_immediate() {
    const Opcode opcode = instruction_.opcode;
    set_result(0, kScalar.result.in(bits_));
    set_source(0, fixed_literal_source(opcode) ? kLiteralCode : kScalar.result.in(bits_));
    modifiers().immediate = has_signed_immediate(opcode, gpu_.chip) ? kScalar.immediate.signed_in(bits_)
                                                                    : static_cast<int32_t>(kScalar.immediate.in(bits_));
  }

  // Reads the DPP word if `first` announces one, and returns the code of the real first source.
  uint32_t through_dpp(uint32_t first, bool holds_signs) {
    if (first != kDpp16Code && first != kDpp8Code && first != kDpp8FetchInactiveCode) return first;
    const uint32_t word = extra_word();
    if (first == kDpp16Code) {
      modifiers().dpp = {.control = static_cast<uint16_t>(kDpp.control.in(word)),
                         .row_mask = static_cast<uint8_t>(kDpp.row_mask.in(word)),
                         .bank_mask = static_cast<uint8_t>(kDpp.bank_mask.in(word)),
                         .bound_control = kDpp.bound_control.is_set(word),
                         .fetch_inactive = kDpp.fetch_inactive.is_set(word)};
      if (holds_signs) read_signs(kDpp.neg, kDpp.abs, word);
    } else {
      modifiers().dpp = {.fetch_inactive = first == kDpp8FetchInactiveCode, .lanes_of_8 = kDpp.lanes_of_8.in(word)};
    }
    return kFirstVgpr + kDpp.source.in(word);
  }

  void read_signs(const std::array<Field, 2>& neg, const std::array<Field, 2>& abs, uint32_t word) {
    for (uint32_t i = 0; i < 2 && row_.sources[i] != DataType::none; ++i) {
      modifiers().neg |= neg[i].in(word) << i;
      modifiers().abs |= abs[i].in(word) << i;
    }
  }

  void short_vector() {
    const uint32_t first = kShort.first.in(bits_);
    if (first == kSdwaCode) return sdwa();
    read_short(kShort.result.in(bits_), through_dpp(first, true), kFirstVgpr + kShort.second.in(bits_));
  }

  void sdwa() {
    const uint32_t word = extra_word();
    const auto source = [&](uint32_t i, uint32_t code) {
      return code + (kSdwa.is_scalar[i].is_set(word) ? 0 : kFirstVgpr);
    };
    read_short(kShort.result.in(bits_), source(0, kSdwa.source.in(word)), source(1, kShort.second.in(bits_)));
    read_signs(kSdwa.neg, kSdwa.abs, word);

    Sdwa sdwa;
    for (uint32_t i = 0; i < 2 && row_.sources[i] != DataType::none; ++i) {
      sdwa.sources[i] = static_cast<Sdwa::Part>(kSdwa.part[i].in(word));
      sdwa.sign_extend |= kSdwa.sign_extend[i].in(word) << i;
    }
    if (row_.format != Format::vopc) {
      sdwa.result = static_cast<Sdwa::Part>(kSdwa.result_part.in(word));
      sdwa.unused = static_cast<Sdwa::Unused>(kSdwa.unused.in(word));
      modifiers().clamp = kSdwa.clamp.is_set(word);
      modifiers().omod = kSdwa.omod.in(word);
    } else if (kSdwa.has_mask.is_set(word)) {
      set_result(0, kSdwa.mask.in(word));
    }
    is_unknown_ = std::max({sdwa.result, sdwa.sources[0], sdwa.sources[1]}) > Sdwa::Part::dword ||
                  sdwa.unused > Sdwa::Unused::preserve;
    modifiers().sdwa = sdwa;
  }

  void long_vector() {
    Modifiers& m = modifiers();
    const auto count = std::ranges::count_if(row_.sources, [](DataType type) { return type != DataType::none; });
    const uint32_t present = low_bits(count);
    m.clamp = kLong.clamp.is_set(bits_);
    m.neg = kLong.neg.in(bits_)&present;
    if (row_.results[1] == DataType::none) m.abs = kLong.abs.in(bits_)&present;
    if (row_.format == Format::vop3p) {
      m.op_sel = kLong.packed_op_sel.in(bits_)&present;
      const uint32_t op_sel_hi = kLong.op_sel_hi.in(bits_) | kLong.third_op_sel_hi.in(bits_) << 2;
      m.op_sel_hi = (op_sel_hi | fixed_op_sel_hi(instruction_.opcode)) & present;
    } else {
      m.omod = kLong.omod.in(bits_);
      if (row_.results[1] == DataType::none) m.op_sel = kLong.op_sel.in(bits_) & (present | 1 << kResultOpSel);
    }
    const bool is_scalar = row_.results[0] == DataType::mask || instruction_.opcode == Opcode::v_readlane_b32;
    set_result(0, kLong.result.in(bits_) + (is_scalar ? 0 : kFirstVgpr));
    set_result(1, kLong.carry.in(bits_));
    set_source(0, through_dpp(kLong.sources[0].in(bits_), false));
    for (uint32_t i = 1; i < 3; ++i) set_source(i, kLong.sources[i].in(bits_));
    m.force_vop3 = encoding_of(instruction_, gpu_) < Format::vop3;
  }

  void read_cache(const Cache& cache) {
    modifiers().glc = cache.glc.is_set(bits_);
    modifiers().slc = cache.slc.is_set(bits_);
    modifiers().dlc = cache.dlc.is_set(bits_);
  }

  bool returns_value() { return !is_atomic(instruction_.opcode) || modifiers().glc; }

  void scalar_memory() {
    if (row_.sources[0] == DataType::none) return;
    const Smem layout = smem(gpu_);
    read_cache(layout.cache);
    set_result(0, layout.result.in(bits_));
    set_source(0, layout.base.in(bits_) * 2);
    set_unless_null(1, layout.scalar_offset.in(bits_));
    modifiers().immediate = layout.offset.signed_in(bits_);
  }

  void data_share() {
    is_unknown_ = kDs.gds.is_set(bits_);
    set_result(0, kFirstVgpr + kDs.result.in(bits_));
    for (uint32_t i = 0; i < 3; ++i)
      set_source(data_share_source(instruction_.opcode, i, gpu_), kFirstVgpr + kDs.sources[i].in(bits_));
    modifiers().immediate = static_cast<int32_t>(kDs.offset.in(bits_));
  }

  void buffer() {
    if (row_.sources[0] == DataType::none) return;
    const Mubuf layout = mubuf(gpu_);
    is_unknown_ = layout.lds.is_set(bits_) || layout.tfe.is_set(bits_);
    read_cache(layout.cache);
    const bool offen = layout.offen.is_set(bits_);
    const bool idxen = layout.idxen.is_set(bits_);
    if (idxen) modifiers().buffer_address = offen ? BufferAddress::index_and_offset : BufferAddress::index;
    if (offen || idxen) set_source(0, kFirstVgpr + layout.address.in(bits_));
    set_source(1, layout.descriptor.in(bits_) * 4);
    set_source(2, layout.scalar_offset.in(bits_));
    set_source(3, kFirstVgpr + layout.data.in(bits_));
    if (returns_value()) set_result(0, kFirstVgpr + layout.data.in(bits_));
    modifiers().immediate = static_cast<int32_t>(layout.offset.in(bits_));
  }

  void flat_memory() {
    const Flat layout = flat(gpu_);
    is_unknown_ = layout.lds.is_set(bits_);
    read_cache(layout.cache);
    const bool is_scratch = row_.format == Format::scratch;
    const uint32_t base = layout.scalar_address.in(bits_);
    if (!is_scratch || gpu_.is_gfx11() || base != kNoScratchAddress) set_unless_null(1, base);
    const bool scratch_has_address =
        gpu_.is_gfx11() ? layout.scratch_has_address.is_set(bits_) : base == number_of(Register::null);
    if (!is_scratch || scratch_has_address) set_source(0, kFirstVgpr + layout.address.in(bits_));
    set_source(2, kFirstVgpr + layout.data.in(bits_));
    if (returns_value()) set_result(0, kFirstVgpr + layout.result.in(bits_));
    modifiers().immediate =
        row_.format == Format::flat ? static_cast<int32_t>(layout.offset.in(bits_)) : layout.offset.signed_in(bits_);
  }

  std::span<const uint32_t> words_;
  uint64_t bits_;
  uint32_t fixed_words_;
  const OpcodeInfo& row_;
  const Gpu& gpu_;
  Instruction instruction_;
  bool has_extra_word_ = false;
  bool is_unknown_ = false;  // the encoding uses a feature that Instruction cannot represent
};

std::optional<Decoded> decode_dual(std::span<const uint32_t> words, uint64_t bits, const Gpu& gpu) {
  const uint32_t x_result = kDual.x_result.in(bits);
  const std::array<uint32_t, 2> results = {x_result, kDual.y_result.in(bits) << 1 | (~x_result & 1)};
  const auto half = [&](uint32_t i) -> std::optional<Decoded> {
    const std::optional<Opcode> opcode = kDualOpcodes[kDual.opcode[i].in(bits)];
    if (!opcode) return std::nullopt;
    Decoder decoder(words, bits, kDual.header.words, *opcode, gpu);
    decoder.read_short(results[i], kDual.first[i].in(bits), kFirstVgpr + kDual.second[i].in(bits));
    return decoder.finish();
  };
  const std::optional<Decoded> x = half(0);
  const std::optional<Decoded> y = half(1);
  if (!x || !y) return std::nullopt;
  return Decoded{x->instruction, y->instruction, std::max(x->size, y->size)};
}

}  // namespace

std::optional<Decoded> decode(std::span<const uint32_t> words, const Gpu& gpu) {
  static const OpcodeIndex kIndex;
  if (words.empty()) return std::nullopt;
  const uint64_t bits = words[0] | (words.size() > 1 ? uint64_t{words[1]} << 32 : 0);
  if (gpu.is_gfx11() && !gpu.is_wave64() && kDual.header.matches(bits)) return decode_dual(words, bits, gpu);

  const std::optional<Format> format = format_of(bits, gpu);
  if (!format) return std::nullopt;
  const Header& header = header_of(*format);
  const std::optional<Opcode> opcode = kIndex.find(gpu.chip, *format, header.opcode.in(bits));
  if (!opcode) return std::nullopt;
  Decoder decoder(words, bits, header.words, *opcode, gpu);
  decoder.read(*format);
  return decoder.finish();
}

}  // namespace lanewise::rdna
