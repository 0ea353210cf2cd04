#include "target/rdna/compiler/selection.h"

namespace lanewise::rdna {
namespace {

using enum Opcode;

constexpr uint16_t kPermuteLatency = 20;

Words map_words(const Words& words, const std::invocable<Virtual> auto& action) {
  Words mapped;
  for (const Virtual& word : words) mapped.push_back(word.is_in(Bank::vector) ? action(word) : word);
  return mapped;
}

Virtual lane_id(Selection& s) {
  return emit_word(s.out, Op::iand, s.local_index(), constant(s.out.gpu().wave_size - 1));
}

Virtual permute(Emitter& out, Opcode opcode, Emitter::Sources sources, const Modifiers& modifiers = {}) {
  const Virtual result = out.emit(opcode, sources, modifiers);
  out.last().effects.latency = kPermuteLatency;
  return result;
}

// Gives each lane the value that `lane` names. ds_bpermute reads only within a lane's own half of a wave64, so if the
// source may be in the other half, a macro also permutes a copy with the halves exchanged, and chooses between the two.
Words shuffle(Selection& s, const Words& value, Virtual lane, bool may_cross_halves) {
  Emitter& out = s.out;
  const Virtual address = out.in_bank(Bank::vector, emit_word(out, Op::shl, lane, constant(2)));
  if (!out.gpu().is_wave64() || !may_cross_halves)
    return map_words(value, [&](Virtual word) { return permute(out, ds_bpermute_b32, {address, word}); });
  const Virtual other_half = emit_word(out, Op::iand, emit_word(out, Op::ixor, lane, s.local_index()), constant(32));
  const Virtual stays = out.emit(v_cmp_eq_u32, {constant(0), other_half});
  s.selected.whole_wave_vgprs = std::max(s.selected.whole_wave_vgprs, 1U);
  return map_words(value, [&](Virtual word) {
    const std::array sources = {address, word, permute(out, ds_bpermute_b32, {address, word}), stays};
    const std::array results = {out.temp(Bank::vector), out.mask_temp()};
    out.append_macro(Macro::shuffle_halves, results, sources, {}).effects.clobbers_early = true;
    return results[0];
  });
}

Words select_shuffle(Selection& s, const Operation& operation) {
  const Words value = s[operation.operands[0]];
  const Value lane = operation.operands[1];
  if (!s.uniformity.is_uniform(lane)) return shuffle(s, value, s.word(lane), true);
  const Virtual given = s.word(lane);
  const Virtual index = given.is_constant() ? constant(given.bits % s.out.gpu().wave_size) : given;
  return map_words(value, [&](Virtual word) { return s.out.emit(v_readlane_b32, {word, index}); });
}

Words select_shuffle_xor(Selection& s, const Operation& operation) {
  const Words value = s[operation.operands[0]];
  const Virtual mask = s.word(operation.operands[1]);
  if (!mask.is_constant() || mask.bits >= 32) {
    const bool may_cross_halves = s.ranges[operation.operands[1]].max >= 32;
    return shuffle(s, value, emit_word(s.out, Op::ixor, lane_id(s), mask), may_cross_halves);
  }
  return map_words(value, [&](Virtual word) {
    // ds_swizzle's immediate has three 5-bit masks, which are ANDed, ORed and XORed with the lane's number to give the
    // source lane. Only the XOR is wanted here.
    if (mask.bits >= 16)
      return permute(s.out, ds_swizzle_b32, {word}, {.immediate = static_cast<int32_t>(0x1f | (mask.bits << 10))});
    const Dpp dpp{.control = static_cast<uint16_t>(kRowXorMask + mask.bits), .bound_control = true};
    return s.out.emit(v_mov_b32, {word}, {.dpp = dpp});
  });
}

Words select_combination(Selection& s, const Operation& operation) {
  Emitter& out = s.out;
  const uint32_t cluster = operation.op == Op::reduce_cluster ? operation.attributes.index : out.gpu().wave_size;
  if (cluster == 1) return s[operation.operands[0]];
  std::vector<Virtual> sources;
  for (const Virtual& word : s[operation.operands[0]]) sources.push_back(out.in_bank(Bank::vector, word));
  // The macro's first results are the combined value. The others are scratch registers for its expansion: two lane
  // masks, and SGPRs to hold one lane's value.
  Words value;
  for (size_t i = 0; i < sources.size(); ++i)
    value.push_back(out.temp(operation.op == Op::reduce ? Bank::scalar : Bank::vector));
  std::vector<Virtual> results(value.begin(), value.end());
  results.push_back(out.mask_temp());
  results.push_back(out.mask_temp());
  results.push_back(out.program().add_temp({Bank::scalar, static_cast<uint8_t>(sources.size())}));
  const LaneCombination combination{operation.op, operation.attributes.combiner, s.function.type(operation.result()),
                                    cluster};
  out.append_macro(Macro::combine_lanes, results, sources, {.combination = combination});
  s.selected.whole_wave_vgprs = std::max(s.selected.whole_wave_vgprs, 2 * static_cast<uint32_t>(sources.size()));
  return value;
}

Virtual select_ballot(Selection& s, const Operation& operation) {
  const Value boolean = operation.operands[0];
  if (s.out.gpu().mask_size() == 1) return active_lanes_where(s, boolean);
  return s.out.emit_wide(opcode_for(MaskOp::s_and, s.out.gpu()),
                         {s[boolean], kActiveLanes})[operation.attributes.index];
}

}  // namespace

Words select_across_lanes(Selection& s, const Operation& operation) {
  Emitter& out = s.out;
  switch (operation.op) {
    case Op::elect: return out.emit(MaskOp::s_lshl, {constant(1), out.emit(MaskOp::s_ff1, {kActiveLanes})});
    case Op::vote_any:
      out.emit(MaskOp::s_and, {s[operation.operands[0]], kActiveLanes});
      return out.emit(MaskOp::s_cselect, {out.all_lanes(), constant(0)});
    case Op::vote_all:
      out.emit(MaskOp::s_andn2, {kActiveLanes, s[operation.operands[0]]});
      return out.emit(MaskOp::s_cselect, {constant(0), out.all_lanes()});
    case Op::ballot: return select_ballot(s, operation);
    case Op::broadcast_first:
      return map_words(s[operation.operands[0]], [&](Virtual word) { return out.in_bank(Bank::scalar, word); });
    case Op::shuffle: return select_shuffle(s, operation);
    case Op::shuffle_xor: return select_shuffle_xor(s, operation);
    default: return select_combination(s, operation);
  }
}

}  // namespace lanewise::rdna
