#include "target/xe/simulator/flags.h"

#include <algorithm>

namespace lanewise::xe::sim {
namespace {

constexpr uint32_t kFlagBits = 32;

uint32_t first_bit(const Control& control) { return 16 * control.flag + control.first_channel; }

bool is_vertical(Predicate predicate) { return predicate == Predicate::anyv || predicate == Predicate::allv; }
bool needs_all(Predicate predicate) { return static_cast<uint32_t>(predicate) % 2 != 0; }

// Returns how many adjacent flag bits the predicate combines.
uint32_t group_size(Predicate predicate) {
  return predicate < Predicate::any2h ? 1 : 1U << (static_cast<uint32_t>(predicate) / 2 - 1);
}

void add_bits(uint32_t first, uint32_t count, Footprint& footprint) {
  require(first % kFlagBits + count <= kFlagBits, "its channels run past the end of the flag register");
  footprint.add(kFlags + first / 8, divide_up(count, 8U));
}

}  // namespace

void add_predicate(const Control& control, Footprint& reads) {
  if (control.predicate == Predicate::none) return;
  const uint32_t group = group_size(control.predicate);
  const uint32_t first = 16 * control.flag + control.first_channel / group * group;
  add_bits(first, std::max<uint32_t>(control.size, group), reads);
  if (is_vertical(control.predicate)) add_bits(first ^ kFlagBits, control.size, reads);
}

void add_condition(const Control& control, Footprint& writes) { add_bits(first_bit(control), control.size, writes); }

uint32_t evaluate_predicate(const Control& control, uint64_t flags) {
  const Predicate predicate = control.predicate;
  if (predicate == Predicate::none) return ~0U;
  if (is_vertical(predicate)) {
    const uint64_t other = std::rotl(flags, kFlagBits);
    flags = needs_all(predicate) ? flags & other : flags | other;
  } else if (const uint32_t size = group_size(predicate); size > 1) {
    for (uint32_t first = 0; first < 2 * kFlagBits; first += size) {
      const uint64_t group = low_bits(size) << first;
      const bool holds = needs_all(predicate) ? (flags & group) == group : (flags & group) != 0;
      flags = holds ? flags | group : flags & ~group;
    }
  }
  return static_cast<uint32_t>((control.is_inverted ? ~flags : flags) >> first_bit(control));
}

uint64_t assign_flags(const Control& control, uint64_t flags, uint32_t outcomes, uint32_t enabled) {
  return flags ^ ((flags >> first_bit(control) ^ outcomes) & enabled) << first_bit(control);
}

}  // namespace lanewise::xe::sim
