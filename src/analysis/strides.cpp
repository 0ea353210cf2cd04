#include "analysis/strides.h"

#include <bit>

#include "support/bits.h"

namespace lanewise {
namespace {

constexpr uint8_t kMaxGuesses = 8;
constexpr uint32_t kShortestUsefulSpan = 4;
constexpr int64_t kLargestGuessedStride = 1 << 16;

uint8_t zeros_of(uint64_t bits) { return static_cast<uint8_t>(trailing_zeros(bits)); }

bool can_step(Type type) { return is_integer(type) || type == Type::ptr; }

// Derives the LanePattern (see strides.h) of an instruction's result from those of its operands. The operands' patterns
// are first restated for the shortest span among them.
class Rules {
 public:
  Rules(const Function& function, const Instruction& instruction, std::span<const LanePattern> operands, uint32_t width)
      : function_(function), instruction_(instruction), width_(width), type_(function.type(instruction.result())) {
    for (const LanePattern& operand : operands) {
      common_.span = std::min(common_.span, operand.span);
      common_.guesses += operand.guesses;
      any_steps_ |= operand.stride != 0;
    }
    if (common_.guesses >= kMaxGuesses || (!common_.is_certain() && !can_step(type_))) common_ = {};
    a_ = operands[0].within(common_.span);
    b_ = operands[std::min<size_t>(1, operands.size() - 1)].within(common_.span);
    // The other methods expect the operand with a non-zero stride to be `a_`, so commutative operands are swapped.
    if (has(instruction.op, Property::commutative) && a_.stride == 0 && !constant(1)) {
      std::swap(a_, b_);
      right_ = 0;
    }
  }

  Stride apply() const {
    if (const std::optional<LanePattern> result = linear()) return {*result};
    if (!any_steps_ || common_.span == 1) return {with(0, 0)};
    const bool is_binary = instruction_.operands.size() == 2;
    return a_.stride > 0 && (!is_binary || b_.stride == 0) ? piecewise() : Stride{};
  }

 private:
  std::optional<Bits> constant(size_t operand) const { return function_.constant(instruction_.operands[operand]); }

  LanePattern with(uint64_t stride, unsigned alignment) const {
    LanePattern result = common_;
    result.stride = result.span == 1 ? 0 : sign_extend(stride, bit_width(type_));
    result.alignment = static_cast<uint8_t>(std::min(alignment, 64U));
    return result;
  }

  // Handles the operations, such as sums and products with a constant, whose result has an exact stride even if it
  // wraps around. Returns nothing for any other operation.
  std::optional<LanePattern> linear() const {
    const auto a_stride = static_cast<uint64_t>(a_.stride);
    const auto b_stride = static_cast<uint64_t>(b_.stride);
    const unsigned least = std::min(a_.alignment, b_.alignment);
    const bool steps = a_.stride != 0 || b_.stride != 0;
    switch (instruction_.op) {
      case Op::iadd:
      case Op::advance: return with(a_stride + b_stride, least);
      case Op::bitcast:
        if (!can_step(type_) || !can_step(function_.type(instruction_.operands[0]))) return std::nullopt;
        return with(a_stride, a_.alignment);
      case Op::isub: return with(a_stride - b_stride, least);
      case Op::itrunc: return with(a_stride, a_.alignment);
      case Op::imul:
        if (steps && !constant(right_)) return std::nullopt;
        return with(a_stride * constant(right_).value_or(0), a_.alignment + b_.alignment);
      case Op::shl: {
        if (steps && !constant(1)) return std::nullopt;
        const auto count = static_cast<unsigned>(constant(1).value_or(0) % bit_width(type_));
        return with(a_stride << count, a_.alignment + count);
      }
      case Op::iand: return steps ? std::nullopt : std::optional(with(0, std::max(a_.alignment, b_.alignment)));
      default: return std::nullopt;
    }
  }

  // Handles the operations, such as masks and divisions, whose result has a fixed stride only while the left operand
  // stays within some interval. The left operand must have a positive stride, and the right one a stride of 0.
  Stride piecewise() const {
    const std::optional<Bits> right = instruction_.operands.size() == 2 ? constant(right_) : std::nullopt;
    switch (instruction_.op) {
      case Op::iand:
        if (right && is_low_mask(*right)) return periodic(zeros_of(*right + 1), *right + 1, a_.stride);
        return proven(b_.alignment, 0, b_.alignment).value_or(Stride{});
      case Op::ior:
      case Op::ixor: return proven(b_.alignment, a_.stride, 0).value_or(right ? Stride{} : guess_low_bits_clear());
      case Op::urem: return periodic(b_.alignment, right, a_.stride);
      case Op::udiv: return periodic(b_.alignment, right, 0);
      case Op::lshr: return right ? shifted_right(static_cast<unsigned>(*right % bit_width(type_))) : Stride{};
      case Op::ult:
      case Op::slt: return proven(std::min(b_.alignment, source_bits()), 0, 0).value_or(Stride{});
      case Op::zext: return proven(source_bits(), a_.stride, 0).value_or(guess(Guess::unsigned_ends, a_.stride));
      case Op::sext: return proven(source_bits(), a_.stride, 0).value_or(guess(Guess::signed_ends, a_.stride));
      case Op::umin:
      case Op::umax: return guess(Guess::unsigned_ends, a_.stride);
      case Op::smin:
      case Op::smax: return guess(Guess::signed_ends, a_.stride);
      default: return {};
    }
  }

  // Returns the first operand's width without its sign bit. Values that cross no multiple of 2 to this power wrap
  // around neither as signed nor as unsigned numbers.
  uint8_t source_bits() const { return static_cast<uint8_t>(bit_width(function_.type(instruction_.operands[0])) - 1); }

  // Returns a pattern with this stride, for runs of lanes so short that the left operand cannot cross a multiple of
  // 2^bits within one. Returns nothing if such runs would be too short to be useful.
  std::optional<Stride> proven(uint8_t bits, int64_t stride, uint8_t alignment) const {
    const unsigned free_bits = std::min({bits, a_.alignment, source_bits()});
    const auto step = static_cast<uint64_t>(a_.stride);
    const uint64_t lanes = std::has_single_bit(step) ? (uint64_t{1} << free_bits) / step : 0;
    if (lanes < kShortestUsefulSpan) return std::nullopt;
    LanePattern result = common_;
    result.span = static_cast<uint32_t>(std::min<uint64_t>(lanes, common_.span));
    result.stride = stride;
    result.alignment = stride == 0 ? alignment : std::min(bits, a_.within(result.span).alignment);
    return Stride{result};
  }

  Stride periodic(uint8_t bits, std::optional<Bits> period, int64_t stride) const {
    // Only a constant divisor allows a proof. Any other may be 0 at run time, and the IR then divides by 1.
    if (period.value_or(0) != 0) {
      if (const std::optional<Stride> result = proven(bits, stride, 0)) return *result;
    }
    const bool crosses_often = period && *period / static_cast<uint64_t>(a_.stride) < uint64_t{2} * width_;
    return crosses_often ? Stride{} : guess(Guess::unsigned_ends, stride);
  }

  Stride shifted_right(unsigned count) const {
    if (zeros_of(static_cast<uint64_t>(a_.stride)) < count) {
      return periodic(static_cast<uint8_t>(count), Bits{1} << count, 0);
    }
    return guess(Guess::unsigned_ends, a_.stride >> count);
  }

  Stride guess(Guess kind, int64_t stride) const {
    const uint32_t span = std::min(common_.span, width_);
    const bool fits = a_.stride <= kLargestGuessedStride && a_.stride * span < int64_t{1}
                                                                                   << std::min<int>(source_bits(), 32);
    if (span < kShortestUsefulSpan || !fits) return {};
    return {{.span = span, .stride = stride, .guesses = static_cast<uint8_t>(common_.guesses + 1)}, kind};
  }

  Stride guess_low_bits_clear() const {
    const std::optional<Stride> aligned = proven(source_bits(), a_.stride, 0);
    if (!aligned || aligned->pattern.span < std::min(common_.span, width_)) return {};
    return guess(Guess::low_bits_clear, a_.stride);
  }

  const Function& function_;
  const Instruction& instruction_;
  uint32_t width_;
  Type type_;
  LanePattern common_{.span = kDispatchSpan};
  LanePattern a_;
  LanePattern b_;
  size_t right_ = 1;
  bool any_steps_ = false;
};

}  // namespace

LanePattern LanePattern::within(uint32_t limit) const {
  if (limit >= span) return *this;
  if (limit == 1 && !is_certain()) return {};
  return {.span = limit,
          .stride = limit == 1 ? 0 : stride,
          .alignment = std::min(alignment, zeros_of(static_cast<uint64_t>(stride) * limit)),
          .guesses = guesses};
}

LanePattern LanePattern::meet(const LanePattern& other) const {
  const bool agree = stride == other.stride && is_certain() && other.is_certain();
  const uint32_t common = agree ? std::min(span, other.span) : 1;
  LanePattern result = within(common);
  result.alignment = std::min(result.alignment, other.within(common).alignment);
  return result;
}

Stride stride_of(const Function& function, const Instruction& instruction, std::span<const LanePattern> operands,
                 uint32_t width) {
  const Stride result = Rules(function, instruction, operands, width).apply();
  return result.pattern.span == 1 ? Stride{{.alignment = result.pattern.alignment}} : result;
}

}  // namespace lanewise
