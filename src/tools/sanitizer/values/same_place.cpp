#include "tools/sanitizer/values/same_place.h"

#include <algorithm>

namespace lanewise::sanitizer {
namespace {

// Two values are compared through this many levels of instructions.
constexpr int kDeepest = 10;

bool are_equal(const Function& function, Value a, Value b, int depth) {
  if (a == b) return true;
  const Position definition = function.info(a).definition;
  if (definition == kNowhere || depth == 0) return false;
  const Instruction& first = function[definition];
  const Instruction* second = function.producer(b, first.op);
  const bool is_pure = first.is_speculatable() || first.is_invariant_load() || first.op == Op::buffer;
  const auto same = [&](Value x, Value y) { return are_equal(function, x, y, depth - 1); };
  return is_pure && second != nullptr && first.attributes == second->attributes &&
         first.results.position_of(a) == second->results.position_of(b) &&
         std::ranges::equal(first.operands, second->operands, same);
}

}  // namespace

bool start_at_same_place(const Function& function, const Instruction& a, const Instruction& b) {
  return a.attributes.displacement == b.attributes.displacement && are_equal(function, a.base(), b.base(), kDeepest) &&
         are_equal(function, a.offset(), b.offset(), kDeepest);
}

}  // namespace lanewise::sanitizer
