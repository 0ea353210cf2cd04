// Before: drafts (selected instructions; see selected.h) of any width, with any operands and types.
// After: each draft is one instruction that the chip can run.
//
// Each step fixes one kind of illegality, and may introduce another, so every instruction that a step makes goes
// through all the steps again. This file has the list of steps and the helpers that they share.

#include "target/xe/compiler/regioning.h"

#include <algorithm>

namespace lanewise::xe {
namespace {

Condition mirrored(Condition condition) {
  switch (condition) {
    case Condition::gt: return Condition::lt;
    case Condition::ge: return Condition::le;
    case Condition::lt: return Condition::gt;
    case Condition::le: return Condition::ge;
    default: return condition;
  }
}

bool has_regions(const Draft& draft) {
  if (draft.kind != Draft::Kind::native) return draft.kind != Draft::Kind::constant && draft.kind != Draft::Kind::order;
  return info(draft.opcode).form == Form::basic || draft.is_ternary();
}

}  // namespace

RegionRules rules_of(Chip chip) {
  return is_xe_hpg(chip) ? RegionRules{.has_indirect_floats = false, .floats_stay_in_place = true} : RegionRules{};
}

void Regioning::legalize(Draft draft) {
  // clang-format off
  static constexpr std::array kSteps = {
      &Regioning::split_execution_type,
      &Regioning::expand_shuffle,
      &Regioning::expand_high_product,
      &Regioning::expand_product,
      &Regioning::place_immediates,
      &Regioning::separate_conversions,
      &Regioning::place_result,
      &Regioning::place_sources,
      &Regioning::split_width,
  };
  // clang-format on
  const bool is_replaced =
      has_regions(draft) && std::ranges::any_of(kSteps, [&](auto step) { return (this->*step)(draft); });
  if (!is_replaced) selected_.blocks[block_].drafts.push_back(draft);
}

void Regioning::run(BlockIndex block) {
  block_ = block;
  const std::vector<Draft> given = std::exchange(selected_.blocks[block].drafts, {});
  selected_.blocks[block].drafts.reserve(given.size() * (selected_.gpu.width > kLanesSideBySide ? 2 : 1));
  for (const Draft& draft : given) legalize(draft);
}

View Regioning::temp_for(const Draft& draft, DataType type, uint32_t byte_stride, uint32_t offset) {
  const Control& control = draft.control;
  if (control.size == 1) return selected_.scalar(type, draft.result_alignment());
  // A vector can be used only if each active lane writes just its own dword, because an inactive lane may keep another
  // value in the same register. Any other layout gets whole registers in the scalar bank.
  const bool is_by_lane = !control.is_unmasked && control.size == selected_.gpu.width && byte_stride == 4 && offset < 4;
  const uint32_t bytes = offset + ((control.size - 1U) * byte_stride) + size_of(type);
  View temp = is_by_lane ? selected_.vector(type) : selected_.scalar(type, align_up(bytes, kRegisterBytes));
  temp.offset = static_cast<uint16_t>(offset);
  temp.stride = static_cast<uint8_t>(byte_stride / size_of(type));
  return temp;
}

void Regioning::emit_like(const Draft& draft, Opcode opcode, View result, std::initializer_list<View> sources) {
  Draft other{.opcode = opcode, .result = result};
  other.control = {draft.control.size, draft.control.first_channel, draft.control.is_unmasked};
  std::ranges::copy(sources, other.sources.begin());
  legalize(other);
}

View Regioning::copy_source(const Draft& draft, View source, DataType type, uint32_t byte_stride, uint32_t offset) {
  const Draft channels = source.is_uniform() ? Draft{.control = {.is_unmasked = true}} : draft;
  const View copy = temp_for(channels, type, byte_stride, offset);
  // Floats are copied as integers, whose regions are less restricted.
  const bool is_raw = type == source.type && !source.has_modifiers();
  emit_like(channels, Opcode::mov, is_raw ? copy.as_unsigned() : copy, {is_raw ? source.as_unsigned() : source});
  return copy;
}

void Regioning::copy_result(const Draft& draft, View result, View written) {
  const bool is_raw = result.type == written.type;
  Draft copy{.control = draft.control,
             .result = is_raw ? result.as_unsigned() : result,
             .sources = {is_raw ? written.as_unsigned() : written}};
  copy.control.condition = Condition::none;
  copy.control.saturates = draft.control.saturates && !is_raw;
  copy.control.writes_accumulator = false;
  // A `sel` uses its predicate to choose a source and writes every channel, so the copy has no predicate.
  if (draft.is(Opcode::sel))
    copy.control = {draft.control.size, draft.control.first_channel, draft.control.is_unmasked};
  legalize(copy);
}

void Regioning::compute_elsewhere(Draft draft, DataType type, uint32_t byte_stride) {
  const View result = std::exchange(draft.result, temp_for(draft, type, byte_stride));
  // This instruction overwrites the flag that predicates it, so the copy back could not use that predicate. The
  // temporary is therefore filled with the old result first, and then copied back for every channel.
  if (draft.reads_flag() && draft.writes_flag()) {
    emit_like(draft, Opcode::mov, draft.result, {result});
    legalize(draft);
    emit_like(draft, Opcode::mov, result, {draft.result});
    return;
  }
  legalize(draft);
  copy_result(draft, result, draft.result);
}

bool commute(Draft& draft) {
  constexpr std::array kCommutative = {Opcode::add, Opcode::add3, Opcode::mul, Opcode::mad, Opcode::and_,
                                       Opcode::or_, Opcode::xor_, Opcode::sel, Opcode::cmp};
  if (std::ranges::find(kCommutative, draft.opcode) == kCommutative.end()) return false;
  if (draft.opcode == Opcode::cmp) draft.control.condition = mirrored(draft.control.condition);
  if (draft.opcode == Opcode::sel && draft.reads_flag()) draft.control.is_inverted = !draft.control.is_inverted;
  const size_t last = draft.source_count() - 1;
  std::swap(draft.sources[last - 1], draft.sources[last]);
  return true;
}

Draft channels_of(Draft draft, uint32_t first, uint32_t size) {
  draft.control.size = static_cast<uint8_t>(size);
  if (!draft.control.is_unmasked || draft.reads_flag() || draft.writes_flag()) draft.control.first_channel += first;
  draft.result = draft.result.from(first);
  for (View& source : draft.sources) source = source.from(first);
  return draft;
}

void legalize_regions(Selected& selected, const RegionRules& rules) {
  Regioning regioning(selected, rules);
  for (BlockIndex block = 0; block < selected.blocks.size(); ++block) regioning.run(block);
}

}  // namespace lanewise::xe
