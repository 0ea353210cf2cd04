// Moves between lanes and between registers. Only v_permlane64 and the instructions that read or write a single lane
// reach beyond their own 32 lanes.

#include "target/rdna/simulator/cross_lane.h"

#include "target/machine/simulation/bit_operations.h"
#include "target/rdna/simulator/semantics.h"

namespace lanewise::rdna::sim {
namespace {

using enum Opcode;

constexpr uint32_t kNoLane = UINT32_MAX;

// Says what a cross-lane move does when its source lane is inactive or out of range.
struct Bounds {
  bool fetch_inactive;
  bool reads_zero;  // a lane with no source reads 0; otherwise it is disabled
};

template <class SourceOf>
uint32_t gather(const Row& source, uint32_t active, Bounds bounds, Row& moved, SourceOf source_of) {
  uint32_t enabled = active;
  for (uint32_t lane = 0; lane < kHalfLanes; ++lane) {
    const uint32_t from = source_of(lane);
    const bool exists = from != kNoLane && (bounds.fetch_inactive || bit(active, from));
    moved[lane] = exists ? source[from] : 0;
    if (!exists && !bounds.reads_zero) enabled &= ~(1U << lane);
  }
  return enabled;
}

uint32_t in_quad(uint32_t selectors, uint32_t lane) { return (lane & ~3U) | field(selectors, 2 * (lane % 4), 2); }

uint32_t dpp_source(uint32_t control, uint32_t lane) {
  if (control <= 0xff) return in_quad(control, lane);
  if (control == 0x140) return lane ^ 15;  // row_mirror
  if (control == 0x141) return lane ^ 7;   // row_half_mirror
  const uint32_t row = lane & ~15U;
  const uint32_t place = lane % 16;
  const uint32_t count = control % 16;
  switch (control - count) {
    case 0x100: return place + count < 16 ? lane + count : kNoLane;  // row_shl
    case 0x110: return place >= count ? lane - count : kNoLane;      // row_shr
    case 0x120: return row | (place - count) % 16;                   // row_ror
    case 0x150: return row | count;                                  // row_share
    case 0x160: return lane ^ count;                                 // row_xmask
    default: object("RDNA has no DPP control {:#x}", control);
  }
}

uint32_t swizzle_source(uint32_t pattern, uint32_t lane) {
  const uint32_t mask = field(pattern, 0, 5);
  if (pattern >= 0xe000) return static_cast<uint32_t>(reverse_bits(lane, 5)) >> std::popcount(mask) | (lane & mask);
  if (pattern >= 0xc000) {
    const uint32_t count = field(pattern, 5, 5);
    return ((lane & mask) | ((bit(pattern, 10) ? lane - count : lane + count) & ~mask)) % kHalfLanes;
  }
  if (bit(pattern, 15)) return in_quad(pattern, lane);
  return ((lane & mask) | field(pattern, 5, 5)) ^ field(pattern, 10, 5);
}

Register vector_source(const Step& step, uint32_t index) {
  if (!step.source(index).is_vgpr()) object("source {} must be a VGPR", index);
  return step.source(index).reg();
}

// `source_of` takes the half and a lane within it, and returns the lane to read from.
template <class SourceOf>
void move_lanes(Wave& wave, const Step& step, uint32_t data, Bounds bounds, SourceOf source_of) {
  for (uint32_t half = 0; half < wave.halves(); ++half) {
    Row moved{};
    const uint32_t enabled = gather(wave.row(vector_source(step, data), half), wave.active(half), bounds, moved,
                                    [&](uint32_t lane) { return source_of(half, lane); });
    write_lanes(wave.row(step.result().reg(), half), moved, enabled);
  }
}

constexpr Bounds kLdsBounds = {.fetch_inactive = false, .reads_zero = true};

uint32_t addressed_lane(Wave& wave, const Step& step, uint32_t half, uint32_t lane) {
  return (wave.row(step.source(0).reg(), half)[lane] + step.modifiers().immediate) / 4 % kHalfLanes;
}

void backward_permute(Wave& wave, const Step& step) {
  move_lanes(wave, step, 1, kLdsBounds,
             [&](uint32_t half, uint32_t lane) { return addressed_lane(wave, step, half, lane); });
}

void forward_permute(Wave& wave, const Step& step) {
  for (uint32_t half = 0; half < wave.halves(); ++half) {
    Row moved{};
    const Row& data = wave.row(step.source(1).reg(), half);
    for_each_lane(wave.active(half),
                  [&](uint32_t lane) { moved[addressed_lane(wave, step, half, lane)] = data[lane]; });
    write_lanes(wave.row(step.result().reg(), half), moved, wave.active(half));
  }
}

void swizzle(Wave& wave, const Step& step) {
  const uint32_t pattern = field(step.modifiers().immediate, 0, 16);
  move_lanes(wave, step, 0, kLdsBounds, [&](uint32_t, uint32_t lane) { return swizzle_source(pattern, lane); });
}

void permute_rows(Wave& wave, const Step& step) {
  const uint64_t selectors = wave.read(step.source(1)) | wave.read(step.source(2)) << 32;
  const uint32_t other_row = step.opcode() == v_permlanex16_b32 ? 16 : 0;
  const uint8_t op_sel = step.modifiers().op_sel;
  move_lanes(wave, step, 0, {.fetch_inactive = bit(op_sel, 0), .reads_zero = bit(op_sel, 1)},
             [&](uint32_t, uint32_t lane) { return ((lane & 16) ^ other_row) | field(selectors, 4 * (lane % 16), 4); });
}

void swap_halves(Wave& wave, const Step& step) {
  if (!wave.gpu().is_wave64()) return;
  const Register source = vector_source(step, 0);
  const std::array<Row, 2> swapped = {wave.row(source, 1), wave.row(source, 0)};
  for (uint32_t half = 0; half < 2; ++half)
    write_lanes(wave.row(step.result().reg(), half), swapped[half], wave.active(half));
}

uint32_t selected_lane(const Wave& wave, const Step& step) { return wave.read(step.source(1)) % wave.gpu().wave_size; }

void read_lane(Wave& wave, const Step& step) {
  wave.write(step.result(), wave.lane(vector_source(step, 0), selected_lane(wave, step)));
}

void read_first_lane(Wave& wave, const Step& step) {
  wave.write(step.result(), wave.lane(vector_source(step, 0), wave.exec() == 0 ? 0 : trailing_zeros(wave.exec())));
}

void write_lane(Wave& wave, const Step& step) {
  wave.lane(step.result().reg(), selected_lane(wave, step)) = static_cast<uint32_t>(wave.read(step.source(0)));
}

void swap_registers(Wave& wave, const Step& step) {
  const Register source = vector_source(step, 0);
  for_each_lane(wave.exec(),
                [&](uint32_t lane) { std::swap(wave.lane(step.result().reg(), lane), wave.lane(source, lane)); });
}

void move_indexed(Wave& wave, const Step& step) {
  const auto indexed = [&](Register base) {
    const uint64_t number = number_of(base) - kFirstVgpr + wave.read(Register::m0);
    if (number >= wave.vgpr_count()) object("m0 selects v{}, past the kernel's {} VGPRs", number, wave.vgpr_count());
    return vgpr(static_cast<uint32_t>(number));
  };
  const bool indexes_source = step.opcode() == v_movrels_b32;
  const Operand source = indexes_source ? indexed(vector_source(step, 0)) : step.source(0);
  const Register result = indexes_source ? step.result().reg() : indexed(step.result().reg());
  for_each_lane(wave.exec(), [&](uint32_t lane) {
    wave.lane(result, lane) = source.is_vgpr() ? wave.lane(source.reg(), lane) : wave.read(source);
  });
}

}  // namespace

uint32_t apply_dpp(const Dpp& dpp, const Row& source, uint32_t half, uint32_t active, Row& moved) {
  if (dpp.lanes_of_8) {
    const uint32_t selectors = *dpp.lanes_of_8;
    return gather(source, active, {dpp.fetch_inactive, true}, moved,
                  [&](uint32_t lane) { return (lane & ~7U) | field(selectors, 3 * (lane % 8), 3); });
  }
  uint32_t enabled = gather(source, active, {dpp.fetch_inactive, dpp.bound_control}, moved,
                            [&](uint32_t lane) { return dpp_source(dpp.control, lane); });
  for (uint32_t row = 0; row < 2; ++row)
    if (!bit(dpp.row_mask, 2 * half + row)) enabled &= ~(0xffffU << (16 * row));
  for (uint32_t bank = 0; bank < 4; ++bank)
    if (!bit(dpp.bank_mask, bank)) enabled &= ~(0x000f000fU << (4 * bank));
  return enabled;
}

void add_cross_lane(SemanticsTable& table) {
  table.add({
      {ds_bpermute_b32, {backward_permute}},
      {ds_permute_b32, {forward_permute}},
      {ds_swizzle_b32, {swizzle}},
      {v_permlane16_b32, {permute_rows}},
      {v_permlanex16_b32, {permute_rows}},
      {v_permlane64_b32, {swap_halves}},
      {v_readlane_b32, {read_lane}},
      {v_readfirstlane_b32, {read_first_lane}},
      {v_writelane_b32, {write_lane}},
      {v_swap_b32, {swap_registers}},
      {v_movrels_b32, {move_indexed}},
      {v_movreld_b32, {move_indexed}},
  });
}

}  // namespace lanewise::rdna::sim
