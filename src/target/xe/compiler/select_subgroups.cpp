// Selects ballots, broadcasts and shuffles. Regioning turns a shuffle into an indirect move.

#include "target/xe/compiler/selection.h"

namespace lanewise::xe {
namespace {

// Returns the value with all its lanes contiguous, as indirect addressing needs. A vector of 32 lanes is stored as two
// separate halves, so it is copied to an array.
View side_by_side(Selection& s, View value) {
  if (!value.is_vector || s.out.width() <= kLanesSideBySide) return value;
  const View copy = s.selected.array(value.type, s.out.width(), value.stride);
  s.out.emit(Opcode::mov, copy.as_unsigned(), {value.as_unsigned()});
  return copy;
}

View shuffle(Selection& s, View value, View lane) {
  if (value.is_uniform()) return value;
  const View result = s.selected.temp(value.type, lane.is_uniform());
  if (lane.is_constant()) {
    s.out.emit(Opcode::mov, result.as_unsigned(), {value.from(lane.bits % s.out.width(), 0).as_unsigned()});
  } else {
    const View source = side_by_side(s, value);
    s.out.emit(Opcode::mov, result, {source, lane}).kind = Draft::Kind::shuffle;
  }
  return result;
}

View shuffle_xor(Selection& s, View value, View mask) {
  constexpr uint32_t kMostMoves = 4;
  constexpr uint32_t kSmallestGroup = 4;  // an instruction's first channel is a multiple of this
  const uint32_t width = s.out.width();
  if (value.is_uniform()) return value;
  const auto run = static_cast<uint32_t>(mask.is_constant() ? mask.bits & -mask.bits : 0);
  if (run < kSmallestGroup || mask.bits >= width || width / run > kMostMoves) {
    const View lane = s.selected.array(DataType::uw, width);
    s.out.emit_unmasked(width, Opcode::xor_, lane, {s.inputs.local_index(), s.out.widened(mask, 2).as(DataType::uw)});
    return shuffle(s, value, lane);
  }
  const View result = s.selected.temp(value.type, false);
  for (uint32_t first = 0; first < width; first += run) {
    const View source = value.from(first ^ static_cast<uint32_t>(mask.bits));
    s.out.emit(Opcode::mov, result.from(first).as_unsigned(), {source.as_unsigned()}).run_for_lanes(first, run);
  }
  return result;
}

View first_active_lane(Selection& s) {
  if (s.are_all_lanes_active) return View::immediate(0);
  return s.out.compute(Opcode::fbl, DataType::ud, {s.out.widened(active_lanes(s), 4).as(DataType::ud)});
}

View select_ballot(Selection& s, const Operation& ballot) {
  if (ballot.attributes.index != 0) return View::immediate(0);
  const View mask = s.flags.mask_of(s[ballot.operands[0]]);
  const View active = active_lanes(s);
  if (!mask.is(low_bits(8 * mask.size()))) return s.out.compute(Opcode::and_, mask.type, {mask, active});
  return active.is_constant() ? s.out.widened(active, 4) : active;
}

}  // namespace

View broadcast_first(Selection& s, View value) {
  if (value.is_uniform()) return value;
  return shuffle(s, s.out.plain(value), first_active_lane(s));
}

Words select_across_lanes(Selection& s, const Operation& operation) {
  if (operation.op == Op::ballot) return {select_ballot(s, operation), {}};
  if (has(operation.op, Property::combines)) return {select_combination(s, operation), {}};
  const bool is_wide = byte_size(s.function.type(operation.result())) == 8;
  const Words words = s.words(operation.operands[0]);
  const View value = is_wide ? pack(s, words) : s.out.plain(words.low);
  const View result = operation.op == Op::broadcast_first ? broadcast_first(s, value)
                      : operation.op == Op::shuffle       ? shuffle(s, value, s[operation.operands[1]])
                                                          : shuffle_xor(s, value, s[operation.operands[1]]);
  return is_wide ? unpack(s, result) : Words{result, {}};
}

}  // namespace lanewise::xe
