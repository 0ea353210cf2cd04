// Applies the modifiers around a vector operation. On the way in, these are DPP, the selection of bytes and halves,
// abs, neg and the flushing of denormals. On the way out, they are omod, clamp, flushing, placement in the register,
// and EXEC.

#include <cmath>

#include "target/rdna/simulator/cross_lane.h"
#include "target/rdna/simulator/lanes.h"

namespace lanewise::rdna::sim {
namespace {

constexpr bool is_float(Scalar type) { return type >= Scalar::f16; }
constexpr bool is_wide(Scalar type) { return type == Scalar::i64 || type == Scalar::f64; }
constexpr bool is_narrow(Scalar type) { return type == Scalar::i16 || type == Scalar::f16; }

// Returns the sign's mask within the word that holds the sign.
constexpr uint32_t sign_bit(Scalar type) { return is_narrow(type) ? 0x8000 : 0x80000000; }
constexpr uint32_t exponent_bits(Scalar type) {
  return type == Scalar::f16 ? 0x7c00 : type == Scalar::f32 ? 0x7f800000 : 0x7ff00000;
}

void flush_denormals(Rows& rows, Scalar type) {
  Row& top = is_wide(type) ? rows.high : rows.low;
  for (uint32_t lane = 0; lane < kHalfLanes; ++lane) {
    if ((top[lane] & exponent_bits(type)) != 0) continue;
    const uint32_t sign = top[lane] & sign_bit(type);
    rows.low[lane] = 0;
    top[lane] = sign;
  }
}

// The range of bits in a 32-bit register that an operand uses: a byte, a half or all of it.
struct Part {
  uint32_t first = 0;
  uint32_t count = 32;

  static Part half(bool is_high) { return {is_high ? 16U : 0U, 16}; }
  static Part of(Sdwa::Part part) {
    static constexpr std::array<Part, 7> kParts = {{{0, 8}, {8, 8}, {16, 8}, {24, 8}, {0, 16}, {16, 16}, {0, 32}}};
    return kParts[static_cast<size_t>(part)];
  }
  uint32_t mask() const { return static_cast<uint32_t>(low_bits(count) << first); }
};

struct SourceModifiers {
  Part part;
  bool extends_sign = false;
  bool abs = false;
  bool neg = false;
};

// Runs a vector instruction for one half of a wave, which is 32 lanes. No register changes until commit() is called.
class Evaluation {
 public:
  // The buffers of lane values in `pass_` and `copies_` are left uninitialised on purpose: they are written before they
  // are read, and this is the simulator's hottest path.
  Evaluation(Wave& wave, const Step& step, uint32_t half)
      : wave_(wave), step_(step), operation_(step.semantics->vector), enabled_(wave.active(half)) {
    pass_.step = &step;
    pass_.mode = wave.mode;
    pass_.half = half;
    pass_.flags = 0;
  }

  template <class ModifiersOf>
  void compute(ModifiersOf modifiers_of) {
    for (uint32_t i = 0; i < pass_.sources.size() && operation_.sources[i] != Scalar::none; ++i) {
      fetch(i);
      if (operation_.sources[i] != Scalar::flag && !operation_.applies_modifiers) modify(i, modifiers_of(i));
    }
    const Scalar type = operation_.result;
    const RoundingScope scope(is_float(type) ? pass_.mode.rounding(type == Scalar::f32) : Rounding::nearest);
    operation_.compute(pass_);
    if (is_float(type)) finish_float();
  }

  void compute() {
    const Modifiers& modifiers = step_.modifiers();
    compute([&](uint32_t i) {
      SourceModifiers source{.abs = bit(modifiers.abs, i), .neg = bit(modifiers.neg, i)};
      if (modifiers.sdwa && i < 2) {
        source.part = Part::of(modifiers.sdwa->sources[i]);
        source.extends_sign = bit(modifiers.sdwa->sign_extend, i);
      } else if (is_narrow(operation_.sources[i]) && bit(modifiers.op_sel, i)) {
        source.part = Part::half(true);
      }
      return source;
    });
  }

  void commit() {
    const Modifiers& modifiers = step_.modifiers();
    if (operation_.result == Scalar::flag) return;
    if (modifiers.sdwa) return commit(Part::of(modifiers.sdwa->result), modifiers.sdwa->unused);
    // Since GFX10, every 16-bit result leaves the other half of its register alone.
    if (is_narrow(operation_.result))
      return commit(Part::half(bit(modifiers.op_sel, 3) || step_.opcode() == Opcode::v_fma_mixhi_f16));
    write_lanes(destination(0), pass_.result.low, enabled_);
    if (is_wide(operation_.result)) write_lanes(destination(1), pass_.result.high, enabled_);
  }

  void commit(Part part, Sdwa::Unused unused = Sdwa::Unused::preserve) {
    Row& row = destination(0);
    for_each_lane(enabled_, [&](uint32_t lane) {
      const uint32_t value = pass_.result.low[lane];
      const auto extended = static_cast<uint32_t>(sign_extend(value, part.count)) << part.first;
      const uint32_t rest = unused == Sdwa::Unused::preserve ? row[lane] : unused == Sdwa::Unused::pad ? 0 : extended;
      row[lane] = (value << part.first & part.mask()) | (rest & ~part.mask());
    });
  }

  uint64_t flags() const { return uint64_t{pass_.flags & enabled_} << (pass_.half * kHalfLanes); }

 private:
  Row& destination(uint32_t word) { return wave_.row(step_.result().reg() + word, pass_.half); }

  void fetch(uint32_t index) {
    const Operand& operand = step_.source(index);
    const Scalar type = operation_.sources[index];
    Pass::Source& source = pass_.sources[index];
    Rows& copy = copies_[index];
    source = {&copy.low, &copy.high};
    if (type == Scalar::flag) {
      const auto mask = static_cast<uint32_t>(wave_.read_mask(operand) >> (pass_.half * kHalfLanes));
      for (uint32_t lane = 0; lane < kHalfLanes; ++lane) copy.low[lane] = mask >> lane & 1;
    } else if (!operand.is_vgpr()) {
      const uint64_t bits = wave_.read(operand, is_wide(type) ? 2 : 1);
      copy.low.fill(field(bits, 0, 32));
      if (is_wide(type)) copy.high.fill(field(bits, 32, 32));
    } else if (const std::optional<Dpp>& dpp = step_.modifiers().dpp; dpp && index == 0) {
      if (is_wide(type)) object("DPP moves only 32 bits");
      enabled_ = apply_dpp(*dpp, wave_.row(operand.reg(), pass_.half), pass_.half, wave_.active(pass_.half), copy.low);
    } else {
      source.low = &wave_.row(operand.reg(), pass_.half);
      if (is_wide(type)) source.high = &wave_.row(operand.reg() + 1, pass_.half);
    }
  }

  void modify(uint32_t index, const SourceModifiers& modifiers) {
    const Scalar type = operation_.sources[index];
    const bool flushes =
        is_float(type) && operation_.denormals != Denormals::inputs_kept &&
        (operation_.denormals == Denormals::flushed || !pass_.mode.keeps_input_denormals(type == Scalar::f32));
    const Part part = modifiers.part;
    if (part.count == 32 && !modifiers.abs && !modifiers.neg && !flushes) return;

    Rows& copy = copies_[index];
    copy.low = *pass_.sources[index].low;
    if (is_wide(type)) copy.high = *pass_.sources[index].high;
    pass_.sources[index] = {&copy.low, &copy.high};
    const uint32_t cleared = modifiers.abs ? sign_bit(type) : 0;
    const uint32_t flipped = modifiers.neg ? sign_bit(type) : 0;
    const uint32_t part_sign = modifiers.extends_sign ? 1U << (part.count - 1) : 0;
    for (uint32_t& word : is_wide(type) ? copy.high : copy.low) {
      const uint32_t selected = (field(word, part.first, part.count) ^ part_sign) - part_sign;
      word = (selected & ~cleared) ^ flipped;
    }
    if (flushes) flush_denormals(copy, type);
  }

  void finish_float() {
    const Scalar type = operation_.result;
    const bool keeps_denormals = pass_.mode.keeps_output_denormals(type == Scalar::f32);
    // The hardware ignores the output multiplier, omod, in IEEE mode and when denormal results are kept.
    const uint8_t omod = keeps_denormals || pass_.mode.is_ieee() ? 0 : step_.modifiers().omod;
    if (omod != 0 || step_.modifiers().clamp) {
      if (type == Scalar::f16) scale_and_clamp<Half>(omod);
      if (type == Scalar::f32) scale_and_clamp<float>(omod);
      if (type == Scalar::f64) scale_and_clamp<double>(omod);
    }
    if (!keeps_denormals || operation_.denormals == Denormals::flushed) flush_denormals(pass_.result, type);
  }

  template <class T>
  void scale_and_clamp(uint8_t omod) {
    static constexpr std::array kFactors = {1.0, 2.0, 4.0, 0.5};
    pass_.sources[0] = {&pass_.result.low, &pass_.result.high};
    for (uint32_t lane = 0; lane < kHalfLanes; ++lane) {
      double value = Codec<T>::load(pass_, 0, lane);
      if (omod != 0) value = value == 0 ? 0 : value * kFactors[omod];
      if (step_.modifiers().clamp && (!std::isnan(value) || pass_.mode.clamps_nan()))
        value = value > 0 ? std::min(value, 1.0) : 0;
      Codec<T>::store(pass_, lane, value);
    }
  }

  Wave& wave_;
  const Step& step_;
  const VectorOperation& operation_;
  uint32_t enabled_;
  Pass pass_;
  std::array<Rows, 4> copies_;
};

void execute_pair(Wave& wave, const Step& step) {
  Evaluation first(wave, step, 0);
  Evaluation second(wave, *step.second, 0);
  first.compute();
  second.compute();
  first.commit();
  second.commit();
}

}  // namespace

void execute_vector(Wave& wave, const Step& step) {
  if (step.second) return execute_pair(wave, step);
  uint64_t flags = 0;
  for (uint32_t half = 0; half < wave.halves(); ++half) {
    if (wave.active(half) == 0) continue;
    Evaluation evaluation(wave, step, half);
    evaluation.compute();
    evaluation.commit();
    flags |= evaluation.flags();
  }
  const Operand mask = has(step.opcode(), Trait::writes_exec) ? Register::exec
                       : step.format == Format::vopc          ? step.result()
                                                              : step.instruction.results[1];
  wave.write(mask, flags, wave.halves());
}

void execute_packed(Wave& wave, const Step& step) {
  const Modifiers& modifiers = step.modifiers();
  const auto selecting = [](uint8_t high_halves, uint8_t negated) {
    return [=](uint32_t i) { return SourceModifiers{.part = Part::half(bit(high_halves, i)), .neg = bit(negated, i)}; };
  };
  for (uint32_t half = 0; half < wave.halves(); ++half) {
    if (wave.active(half) == 0) continue;
    Evaluation low(wave, step, half);
    Evaluation high(wave, step, half);
    low.compute(selecting(modifiers.op_sel, modifiers.neg));
    high.compute(selecting(modifiers.op_sel_hi, modifiers.abs));
    low.commit(Part::half(false));
    high.commit(Part::half(true));
  }
}

}  // namespace lanewise::rdna::sim
