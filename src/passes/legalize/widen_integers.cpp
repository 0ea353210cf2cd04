// Before: anything.
// After: i8 and i16 values are only moved, selected, reinterpreted, and converted to or from i32. Nothing narrower than
// an i32 crosses lanes, except for f16 and the booleans of votes and ballots.

#include "ir/expression.h"
#include "ir/rewriter.h"
#include "passes/passes.h"
#include "support/bits.h"

namespace lanewise {
namespace {

// Says what must fill the bits above a narrow integer once it is held in a wider one.
enum class Extension : uint8_t { any, zero, sign };

bool is_narrow(Type type) { return type == Type::i8 || type == Type::i16; }

Extension extension_for(Op op) {
  if (has(op, Property::modular)) return Extension::any;
  switch (op) {
    case Op::shl:
    case Op::itrunc:
    case Op::bit_reverse:
    case Op::trailing_zeros:
    case Op::broadcast_first:
    case Op::shuffle:
    case Op::shuffle_xor: return Extension::any;
    case Op::smul_high:
    case Op::sdiv:
    case Op::srem:
    case Op::smin:
    case Op::smax:
    case Op::iabs:
    case Op::ashr:
    case Op::slt:
    case Op::sle:
    case Op::sext:
    case Op::s_to_f: return Extension::sign;
    default: return Extension::zero;
  }
}

// Widens a boolean, an i8 or an i16 to an i32. If the value was truncated from an i32 and needs no sign extension, this
// reuses that i32, masked if need be, because later passes can simplify a mask.
Expr extend(Expr value, Extension extension) {
  const Type type = value.type();
  if (type != Type::i1 && !is_narrow(type)) return value;
  const Instruction* cut = value.builder().function().producer(value, Op::itrunc);
  if (cut == nullptr || extension == Extension::sign)
    return value.convert(extension == Extension::sign ? Op::sext : Op::zext, Type::i32);
  const Expr whole = value.with(cut->operands[0]);
  return extension == Extension::any ? whole : whole & whole.bits(low_bits(bit_width(type)));
}

Expr narrow_to(Expr word, Type type) { return type == Type::i1 ? differs(word & 1, 0) : word.resize_unsigned(type); }

// Emits the 32-bit form of an instruction on integers of `width` bits. `a` and `b` are its operands, already widened.
Expr compute(const Instruction& instruction, Type result, Expr a, Expr b, unsigned width) {
  const double top = static_cast<double>(Bits{1} << (width - 1));
  const Op op = instruction.op;
  switch (op) {
    case Op::shl:
    case Op::lshr:
    case Op::ashr: return a.apply(op, b & (width - 1));
    case Op::umul_high:
    case Op::smul_high: return (a * b) >> width;
    case Op::bit_reverse: return a.apply(op) >> (32 - width);
    case Op::leading_zeros: return a.apply(op) - (32 - width);
    case Op::trailing_zeros: return (a | (2 * top)).apply(op);
    case Op::zext:
    case Op::itrunc: return a.resize_unsigned(is_narrow(result) ? Type::i32 : result);
    case Op::sext: return a.resize_signed(is_narrow(result) ? Type::i32 : result);
    case Op::f_to_u: return a.convert(op, Type::i32).apply(Op::umin, (2 * top) - 1);
    case Op::f_to_s: return clamp(a.convert(op, Type::i32), -top, top - 1);
    default: break;
  }
  const std::array<Value, 2> operands = {a, b};
  const bool stays_narrow = is_narrow(result) || has(op, Property::convergent);
  const Expr wide =
      a.with(a.builder().emit(op, stays_narrow ? Type::i32 : result,
                              std::span(operands).first(instruction.operands.size()), instruction.attributes));
  // An exclusive scan gives its first lane the combiner's identity. For smin and smax that is the largest or smallest
  // i32, so it is clamped to the largest or smallest value of the narrow type.
  const bool has_signed_identity =
      op == Op::exclusive_scan && extension_for(instruction.attributes.combiner) == Extension::sign;
  return has_signed_identity ? clamp(wide, -top, top - 1) : wide;
}

std::optional<Value> widen(Builder& out, const Instruction& instruction, std::span<const Value> operands, Type result) {
  const Op op = instruction.op;
  const bool crosses_lanes = has(op, Property::convergent) && info(op).signature.result_operand().has_value();
  if (!crosses_lanes && (!has(op, Property::arithmetic) || op == Op::select || op == Op::bitcast)) return std::nullopt;
  const Type source = out.type(operands[0]);
  const bool moves_boolean = crosses_lanes && source == Type::i1;
  if (!is_narrow(source) && !is_narrow(result) && !moves_boolean) return std::nullopt;

  const Extension extension = extension_for(has(op, Property::combines) ? instruction.attributes.combiner : op);
  const Expr wide = compute(instruction, result, extend({out, operands.front()}, extension),
                            extend({out, operands.back()}, extension), bit_width(is_narrow(source) ? source : result));
  return wide.type() == result ? wide : narrow_to(wide, result);
}

}  // namespace

void widen_integers(Module& module, const Target& /*target*/) {
  for (Function& function : module.functions) {
    function = replace_values(function, [&](Builder& out, const Instruction& instruction, auto operands) {
      return widen(out, instruction, operands, function.type(instruction.result()));
    });
  }
}

}  // namespace lanewise
