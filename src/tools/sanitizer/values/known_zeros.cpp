#include "tools/sanitizer/values/known_zeros.h"

#include <algorithm>

#include "analysis/joins.h"
#include "support/bits.h"

namespace lanewise::sanitizer {
namespace {

constexpr unsigned kMostZeros = 7;  // No type needs more than 128 bytes.

}  // namespace

// Every value starts out with the most zeros, so that a loop that steps by whole vectors keeps them.
KnownZeros::KnownZeros(const Function& function) : function_(function), zeros_(function, kMostZeros) {
  for (const Value value : ValueRange(0, function.value_count())) {
    if (const std::optional<Bits> constant = function.constant(value)) lower(value, trailing_zeros(*constant));
  }
  do {
    has_changed_ = false;
    for (const Instruction& it : function) {
      const ValueRange receivers = receivers_of(function, it);
      for (size_t i = 0; i < receivers.size(); ++i) lower(receivers[i], zeros_[it.operands[i]]);
      if (has(it.op, Property::construct)) continue;
      for (const Value result : it.results) lower(result, of_result(it));
    }
  } while (has_changed_);
}

bool KnownZeros::has_aligned_offset(const Instruction& access, uint32_t bytes) const {
  return is_multiple(access.offset(), bytes) && access.attributes.displacement % bytes == 0;
}

void KnownZeros::lower(Value value, unsigned zeros) {
  if (zeros >= zeros_[value]) return;
  zeros_[value] = static_cast<uint8_t>(zeros);
  has_changed_ = true;
}

unsigned KnownZeros::of_result(const Instruction& it) const {
  const auto of = [&](size_t operand) -> unsigned { return zeros_[it.operands[operand]]; };
  switch (it.op) {
    case Op::buffer:
    case Op::push_constants:
    case Op::image_texel: return kMostZeros;
    case Op::iadd:
    case Op::isub:
    case Op::ior:
    case Op::advance: return std::min(of(0), of(1));
    case Op::iand: return std::max(of(0), of(1));
    case Op::imul: return of(0) + of(1);
    case Op::shl:
      return of(0) + (function_.constant(it.operands[1]).value_or(0) % bit_width(function_.type(it.result())));
    case Op::select: return std::min(of(1), of(2));
    case Op::zext:
    case Op::sext:
    case Op::itrunc:
    case Op::bitcast:
    case Op::mark: return of(0);
    default: return 0;
  }
}

}  // namespace lanewise::sanitizer
