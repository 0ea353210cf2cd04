#include "target/xe/compiler/flags.h"

namespace lanewise::xe {

void Flags::enter_block() {
  if (std::exchange(block_, out_.block()) != out_.block()) entries_ = {};
}

uint8_t Flags::take() {
  enter_block();
  // 32 lanes need both halves of a flag register.
  const uint8_t step = out_.width() == 32 ? 2 : 1;
  uint8_t oldest = 0;
  for (size_t flag = 0; flag < entries_.size(); flag += step) {
    if (entries_[flag].last_use < entries_[oldest].last_use) oldest = static_cast<uint8_t>(flag);
  }
  entries_[oldest] = {.last_use = ++clock_};
  return oldest;
}

void Flags::note(View boolean, Flag flag, Extent extent) {
  entries_[flag.number] = {boolean.temp, flag.is_inverted != boolean.is_negated, extent, ++clock_};
}

View Flags::keep(Flag flag) {
  const View bits = out_.compute(Opcode::mov, mask_type(), {view_of(flag.number)});
  const View mask = flag.is_inverted ? bits.inverted() : bits;
  note(mask, flag, Extent::active);
  return mask;
}

Flag Flags::load(View boolean, Extent extent) {
  enter_block();
  for (uint8_t flag = 0; flag < entries_.size() && !boolean.is_constant(); ++flag) {
    Entry& entry = entries_[flag];
    const bool suffices = entry.extent == extent || entry.extent == Extent::all;
    if (entry.temp != boolean.temp || !suffices) continue;
    entry.last_use = ++clock_;
    return {flag, entry.is_inverted != boolean.is_negated};
  }
  const Flag flag = {take(), boolean.is_negated};
  if (boolean.is_vector) {
    const View nowhere = View::fixed(File::null, 0, DataType::ud, 1);
    out_.emit(Opcode::cmp, nowhere, {boolean.bare(), View::immediate(0)}).set_flag(flag.number, Condition::ne);
  } else {
    out_.emit(Opcode::mov, view_of(flag.number), {boolean.bare().as(mask_type())});
  }
  note(boolean, flag, boolean.is_vector ? Extent::active : Extent::all);
  return flag;
}

View Flags::mask_of(View boolean) {
  return boolean.is_vector ? keep(load(boolean, Extent::active)) : boolean.as(mask_type());
}

}  // namespace lanewise::xe
