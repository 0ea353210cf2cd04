#include <algorithm>

#include "support/error.h"
#include "target/rdna/isa/constants.h"
#include "target/rdna/isa/encoding.h"
#include "target/rdna/isa/fields.h"
#include "target/rdna/isa/legality.h"

namespace lanewise::rdna {

namespace {

using namespace fields;

class Encoder {
 public:
  Encoder(const Instruction& instruction, const Gpu& gpu)
      : instruction_(instruction), modifiers_(instruction.modifiers), row_(info(instruction.opcode)), gpu_(gpu) {}

  void append_to(std::vector<uint32_t>& words) {
    const Format format = encoding_of(instruction_, gpu_);
    const Header& header = header_of(format);
    const uint32_t number =
        row_.numbers[static_cast<size_t>(gpu_.generation())] + (format == Format::vop3 ? vop3_offset(row_.format) : 0);
    const uint64_t bits = header.of(number) | operands(format);
    words.push_back(static_cast<uint32_t>(bits));
    if (header.words == 2) words.push_back(static_cast<uint32_t>(bits >> 32));
    if (extra_word_) words.push_back(*extra_word_);
  }

 private:
  uint64_t operands(Format format) {
    switch (format) {
      case Format::sop1:
      case Format::sop2:
      case Format::sopc:
        return kScalar.result.of(result(0)) | kScalar.sources[0].of(source(0)) | kScalar.sources[1].of(source(1));
      case Format::sopk:
      case Format::sopp: return with_immediate();
      case Format::smem: return scalar_memory();
      case Format::vop1:
      case Format::vop2:
      case Format::vopc: return modifiers_.sdwa ? sdwa(*modifiers_.sdwa) : short_vector();
      case Format::vop3:
      case Format::vop3p: return long_vector();
      case Format::ds: return data_share();
      case Format::mubuf: return buffer();
      default: return flat_memory();
    }
  }

  uint32_t code(Register reg) const { return renumber(number_of(reg), gpu_); }
  uint32_t result(uint32_t index) const {
    return instruction_.results[index].is_off() ? 0 : code(instruction_.results[index].reg());
  }

  uint32_t source(uint32_t index, uint32_t if_off = 0) {
    const Operand operand = instruction_.sources[index];
    if (operand.is_off()) return if_off;
    if (operand.is_register()) return code(operand.reg());
    const DataType type = source_type(instruction_, index, gpu_);
    if (!is_literal(instruction_, index, gpu_)) return inline_code(operand.bits(), type).value_or(0);
    extra_word_ = literal_word(operand.bits(), type);
    return kLiteralCode;
  }

  uint64_t with_immediate() {
    const uint32_t named = instruction_.results[0].is_off() ? source(0) : result(0);
    return kScalar.result.of(named == kLiteralCode ? 0 : named) | kScalar.immediate.of(modifiers_.immediate);
  }

  uint32_t high_half(uint32_t op_sel_bit) const { return (modifiers_.op_sel >> op_sel_bit & 1) * kHighHalf; }

  // Moves the first source into the DPP word, if there is one, and returns the code for the first source's field.
  uint32_t through_dpp(uint32_t first, bool holds_signs) {
    if (!modifiers_.dpp) return first;
    const Dpp& dpp = *modifiers_.dpp;
    if (dpp.lanes_of_8) {
      extra_word_ = kDpp.source.of(first) | kDpp.lanes_of_8.of(*dpp.lanes_of_8);
      return dpp.fetch_inactive ? kDpp8FetchInactiveCode : kDpp8Code;
    }
    uint64_t word = kDpp.source.of(first) | kDpp.control.of(dpp.control) | kDpp.row_mask.of(dpp.row_mask) |
                    kDpp.bank_mask.of(dpp.bank_mask) | kDpp.bound_control.of_flag(dpp.bound_control) |
                    kDpp.fetch_inactive.of_flag(dpp.fetch_inactive);
    for (uint32_t i = 0; holds_signs && i < 2; ++i)
      word |= kDpp.neg[i].of(modifiers_.neg >> i) | kDpp.abs[i].of(modifiers_.abs >> i);
    extra_word_ = word;
    return kDpp16Code;
  }

  uint64_t short_vector() {
    const std::optional<uint32_t> literal = fixed_literal_source(instruction_.opcode);
    if (literal) source(*literal);
    const uint32_t second = literal == 1 ? 2 : 1;
    uint64_t bits = kShort.first.of(through_dpp(source(0) | high_half(0), true));
    bits |= kShort.second.of(source(second) | high_half(second));
    if (row_.format != Format::vopc) bits |= kShort.result.of(result(0) | high_half(kResultOpSel));
    return bits;
  }

  uint64_t sdwa(const Sdwa& sdwa) {
    uint64_t bits = kShort.first.of(kSdwaCode) | kShort.second.of(source(1));
    uint64_t word = kSdwa.source.of(source(0));
    for (uint32_t i = 0; i < 2 && !instruction_.sources[i].is_off(); ++i) {
      word |= kSdwa.part[i].of(static_cast<uint32_t>(sdwa.sources[i])) |
              kSdwa.sign_extend[i].of(sdwa.sign_extend >> i) | kSdwa.neg[i].of(modifiers_.neg >> i) |
              kSdwa.abs[i].of(modifiers_.abs >> i) | kSdwa.is_scalar[i].of_flag(!instruction_.sources[i].is_vgpr());
    }
    if (row_.format != Format::vopc) {
      bits |= kShort.result.of(result(0));
      word |= kSdwa.result_part.of(static_cast<uint32_t>(sdwa.result)) |
              kSdwa.unused.of(static_cast<uint32_t>(sdwa.unused)) | kSdwa.clamp.of_flag(modifiers_.clamp) |
              kSdwa.omod.of(modifiers_.omod);
    } else if (const Operand mask = instruction_.results[0]; !mask.is_off() && mask != Register::vcc) {
      word |= kSdwa.mask.of(result(0)) | kSdwa.has_mask.of(1);
    }
    extra_word_ = word;
    return bits;
  }

  uint64_t long_vector() {
    const uint32_t target = has(instruction_.opcode, Trait::writes_exec) ? code(Register::exec) : result(0);
    uint64_t bits = kLong.result.of(target) | kLong.clamp.of_flag(modifiers_.clamp) | kLong.neg.of(modifiers_.neg);
    bits |= kLong.sources[0].of(through_dpp(source(0), false));
    for (uint32_t i = 1; i < 3; ++i) bits |= kLong.sources[i].of(source(i));
    if (row_.format == Format::vop3p) {
      const uint32_t op_sel_hi = modifiers_.op_sel_hi | fixed_op_sel_hi(instruction_.opcode);
      return bits | kLong.abs.of(modifiers_.abs) | kLong.packed_op_sel.of(modifiers_.op_sel) |
             kLong.op_sel_hi.of(op_sel_hi) | kLong.third_op_sel_hi.of(op_sel_hi >> 2);
    }
    bits |= kLong.omod.of(modifiers_.omod);
    if (row_.results[1] != DataType::none) return bits | kLong.carry.of(result(1));
    return bits | kLong.abs.of(modifiers_.abs) | kLong.op_sel.of(modifiers_.op_sel);
  }

  uint64_t cache_bits(const Cache& cache) const {
    const bool returns = is_atomic(instruction_.opcode) && !instruction_.results[0].is_off();
    return cache.glc.of_flag(modifiers_.glc || returns) | cache.slc.of_flag(modifiers_.slc) |
           cache.dlc.of_flag(modifiers_.dlc);
  }

  uint64_t scalar_memory() {
    if (row_.sources[0] == DataType::none) return 0;
    const Smem layout = smem(gpu_);
    return cache_bits(layout.cache) | layout.result.of(result(0)) | layout.base.of(source(0) / 2) |
           layout.scalar_offset.of(source(1, code(Register::null))) | layout.offset.of(modifiers_.immediate);
  }

  uint64_t data_share() {
    uint64_t bits = kDs.offset.of(modifiers_.immediate) | kDs.result.of(result(0));
    for (uint32_t i = 0; i < 3; ++i) bits |= kDs.sources[i].of(source(data_share_source(instruction_.opcode, i, gpu_)));
    return bits;
  }

  uint64_t buffer() {
    if (row_.sources[0] == DataType::none) return 0;
    const Mubuf layout = mubuf(gpu_);
    const bool has_address = !instruction_.sources[0].is_off();
    return cache_bits(layout.cache) | layout.offset.of(modifiers_.immediate) | layout.address.of(source(0)) |
           layout.offen.of_flag(has_address && modifiers_.buffer_address != BufferAddress::index) |
           layout.idxen.of_flag(has_address && modifiers_.buffer_address != BufferAddress::offset) |
           layout.descriptor.of(source(1) / 4) | layout.scalar_offset.of(source(2, kZeroCode)) |
           layout.data.of(source(3, result(0)));
  }

  uint64_t flat_memory() {
    const Flat layout = flat(gpu_);
    const bool is_scratch = row_.format == Format::scratch;
    const bool has_address = !instruction_.sources[0].is_off();
    const uint32_t no_base = is_scratch && !has_address && !gpu_.is_gfx11() ? kNoScratchAddress : code(Register::null);
    return cache_bits(layout.cache) | layout.segment.of(std::ranges::find(kSegments, row_.format) - kSegments.begin()) |
           layout.offset.of(modifiers_.immediate) | layout.result.of(result(0)) | layout.address.of(source(0)) |
           layout.scalar_address.of(source(1, no_base)) | layout.data.of(source(2)) |
           layout.scratch_has_address.of_flag(is_scratch && has_address);
  }

  const Instruction& instruction_;
  const Modifiers& modifiers_;
  const OpcodeInfo& row_;
  const Gpu& gpu_;
  std::optional<uint32_t> extra_word_;  // a literal, or the word of DPP or SDWA
};

}  // namespace

void encode(const Instruction& instruction, const Gpu& gpu, std::vector<uint32_t>& words) {
  if (const auto fault = why_illegal(instruction, gpu))
    internal_error("cannot encode '{}' for {}: {}", format({instruction}, gpu), name_of(gpu.chip), *fault);
  Encoder(instruction, gpu).append_to(words);
}

}  // namespace lanewise::rdna
