#pragma once

#include <optional>

#include "target/machine/simulation/floats.h"
#include "target/machine/simulation/host_memory.h"
#include "target/rdna/simulator/hazards.h"
#include "target/rdna/simulator/program.h"
#include "target/rdna/simulator/visibility.h"

namespace lanewise::rdna::sim {

// These are the starts of the two 4 GiB ranges of FLAT addresses that refer to LDS and to scratch. They lie above every
// host address.
inline constexpr uint64_t kSharedAperture = uint64_t{1} << 48;
inline constexpr uint64_t kPrivateAperture = uint64_t{2} << 48;

// The hardware works on 32 lanes at a time: in wave64, the low half and then the high half.
inline constexpr uint32_t kHalfLanes = 32;
using Row = std::array<uint32_t, kHalfLanes>;

// The MODE register. Half-precision operations follow the settings for doubles.
struct Mode {
  uint32_t bits = 0;

  Rounding rounding(bool is_single) const { return static_cast<Rounding>(field(bits, is_single ? 0 : 2, 2)); }
  bool keeps_input_denormals(bool is_single) const { return bit(bits, is_single ? 4 : 6); }
  bool keeps_output_denormals(bool is_single) const { return bit(bits, is_single ? 5 : 7); }
  bool clamps_nan() const { return bit(bits, 8); }
  bool is_ieee() const { return bit(bits, 9); }
};

// What a workgroup's waves share.
struct SharedState {
  std::span<std::byte> lds;
  std::optional<Visibility> visibility;  // present if the kernel has barriers and the workgroup has several waves
};

class Wave {
 public:
  enum class State : uint8_t { running, sleeping, at_barrier, ended };

  Wave(const Program& kernel, SharedState& workgroup, uint32_t wave_index, std::span<std::byte> wave_scratch);

  // Runs at most `limit` instructions, and stops sooner if the wave leaves the running state. It counts them in
  // `executed`.
  void run(uint32_t limit, uint64_t& executed);

  const Gpu& gpu() const { return program.gpu; }
  uint32_t halves() const { return gpu().wave_size / kHalfLanes; }

  // Reads one or two words of any operand but a VGPR. `off` reads as 0.
  uint64_t read(const Operand& operand, uint32_t words = 1) const;
  void write(const Operand& operand, uint64_t bits, uint32_t words = 1);
  uint64_t read_mask(const Operand& operand) const { return read(operand, halves()); }
  uint64_t exec() const {
    const uint64_t high = gpu().is_wave64() ? active(1) : 0;
    return active(0) | high << kHalfLanes;
  }
  uint32_t active(uint32_t half) const { return sgprs_[number_of(Register::exec) + half]; }

  // For a shared VGPR, both halves of the wave get the same row.
  Row& row(Register vgpr, uint32_t half) {
    const uint32_t number = number_of(vgpr) - kFirstVgpr;
    return vgprs_[number < program.descriptor.vgprs ? half * vgpr_count() + number : number];
  }
  uint32_t& lane(Register vgpr, uint32_t lane) { return row(vgpr, lane / kHalfLanes)[lane % kHalfLanes]; }
  uint32_t vgpr_count() const { return program.descriptor.all_vgprs(); }

  const Program& program;
  SharedState& shared;
  const uint32_t index;
  const std::span<std::byte> scratch;  // the lanes' words, interleaved

  State state = State::running;
  uint64_t pc;  // the address of the next instruction
  bool scc = false;
  Mode mode;
  uint64_t flat_scratch = 0;
  Waits waits;

 private:
  uint64_t touched_lanes(const Step& step) const;

  std::array<uint32_t, number_of(Register::exec_hi) + 1> sgprs_{};
  std::vector<Row> vgprs_;
  std::vector<std::unique_ptr<HazardRule>> hazards_;
};

inline void write_lanes(Row& row, const Row& values, uint32_t lanes) {
  if (lanes == ~0U) {
    row = values;
  } else {
    for_each_lane(lanes, [&](uint32_t lane) { row[lane] = values[lane]; });
  }
}

}  // namespace lanewise::rdna::sim
