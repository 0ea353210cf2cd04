// Decides how many registers the shared machine passes may use, runs those passes, and places the reserved registers.

#include "target/rdna/compiler/registers.h"

#include "support/bits.h"
#include "support/error.h"
#include "target/machine/compiler/backend.h"
#include "target/rdna/isa/kernel_descriptor.h"
#include "target/rdna/isa/occupancy.h"

namespace lanewise::rdna {
namespace {

// The last pair of SGPRs is held back, so that there is always room for Frame::spare_sgpr.
constexpr uint32_t kAllocatedSgprs = kSgprCount - 2;
// The scalar pressure is kept this far below the limit, because a group of consecutive SGPRs must be aligned and might
// not fit in a full register file. With VCC's two registers, that leaves four free.
constexpr uint32_t kScalarSlack = 2;
constexpr uint32_t kSystemSgprs = 4;  // the most that the hardware adds: three ids and the offset into scratch
constexpr uint32_t kSharedVgprBlock = 8;
// The scheduler may use as many VGPRs as still let this many waves run on a SIMD. With fewer waves, more latency would
// be exposed than scheduling can make up for.
constexpr uint32_t kWantedWaves = 10;
constexpr machine::Pressure kStressedFile = {.scalar = 22, .vector = 12};

bool shuffles_across_halves(Selected& selected) {
  bool does = false;
  selected.program.for_each_instruction([&](const machine::Instruction& instruction) {
    does |= instruction.kind == machine::Instruction::Kind::macro &&
            static_cast<Macro>(instruction.opcode) == Macro::shuffle_halves;
  });
  return does;
}

// Returns the most VGPRs that a wave may use, given that all of a workgroup's waves must fit on the two SIMDs of a
// compute unit.
uint32_t most_vgprs(const Binary& binary) {
  const uint32_t waves = divide_up(binary.workgroup_size[0], binary.gpu.wave_size);
  return vgprs_for_waves(divide_up(waves, 2U), binary.gpu) - binary.shared_vgprs;
}

// Returns the most VGPRs that the kernel can use without running fewer waves than it would with `needed`.
uint32_t vgprs_at_no_cost(uint32_t needed, Binary binary) {
  binary.vgprs = std::min(needed, kVgprCount - binary.shared_vgprs);
  return std::max(needed, vgprs_for_waves(std::max(occupancy(binary), 1U), binary.gpu));
}

machine::PerBank<machine::RegisterFile> files_of(const machine::Pressure& sizes) {
  machine::PerBank<machine::RegisterFile> files;
  for (const Bank bank : machine::kBanks) files[bank].add(0, sizes[bank]);
  files.scalar.add(number_of(Register::vcc), number_of(Register::vcc_hi) + 1);
  files.scalar.most_alignment = 4;
  return files;
}

}  // namespace

Frame assign_registers(Selected& selected, Binary& binary, const PassOptions& options) {
  machine::Program& program = selected.program;
  const Gpu& gpu = selected.gpu;
  if (!gpu.is_gfx11() && shuffles_across_halves(selected)) binary.shared_vgprs = kSharedVgprBlock;
  machine::Pressure limits = {kAllocatedSgprs, most_vgprs(binary) - selected.whole_wave_vgprs};
  if (options.stress_registers) limits = kStressedFile;

  const uint32_t before_scheduling = machine::Liveness(program).peak().vector + selected.whole_wave_vgprs;
  const uint32_t budget = vgprs_at_no_cost(std::max(before_scheduling, vgprs_for_waves(kWantedWaves, gpu)), binary);
  machine::schedule(program,
                    {limits.scalar - kScalarSlack, std::min(limits.vector, budget - selected.whole_wave_vgprs)});

  std::optional<machine::Liveness> liveness(program);
  machine::PerBank<machine::Spills> spills;
  const auto fit = [&](Bank bank, uint32_t limit) {
    if (liveness->peak()[bank] <= limit) return;
    spills[bank] = machine::spill(program, bank, limit);
    liveness.emplace(program);
    machine::dump_after("spill", selected, options);
  };
  fit(Bank::scalar, limits.scalar - kScalarSlack);
  const uint32_t lane_vgprs = divide_up(spills.scalar.slots, gpu.wave_size);
  if (!options.stress_registers) {
    if (lane_vgprs > limits.vector / 2) fail("it has too many uniform values alive at once");
    limits.vector -= lane_vgprs;
  }
  fit(Bank::vector, limits.vector);

  const uint32_t reserved = selected.whole_wave_vgprs + lane_vgprs;
  limits.vector = std::min(limits.vector, vgprs_at_no_cost(liveness->peak().vector + reserved, binary) - reserved);
  const machine::PerBank<machine::RegisterFile> files = files_of(limits);
  machine::allocate(program, *liveness, files);
  machine::review_allocation(selected, files, options);

  const machine::Pressure used = {count_used(program, Bank::scalar, kSgprCount), count_used(program, Bank::vector)};
  // If the kernel has shared VGPRs, they come after the ordinary ones. GFX10.3 hands those out in blocks of eight, so
  // their count is rounded up to where the shared ones start.
  binary.vgprs = align_up(used.vector + reserved, std::max(binary.shared_vgprs, 1U));
  binary.spilled_sgprs = spills.scalar.stores;
  binary.spilled_vgprs = spills.vector.stores;
  const uint32_t spill_offset = align_up(binary.scratch_bytes, 4U);
  binary.scratch_bytes = spill_offset + (4 * spills.vector.slots);
  binary.sgprs = std::max(used.scalar + 1, user_sgpr_count(binary) + kSystemSgprs);
  return {.spare_sgpr = sgpr(used.scalar),
          .whole_wave = vgpr(used.vector),
          .spill_lanes = vgpr(used.vector + selected.whole_wave_vgprs),
          .shared = vgpr(binary.vgprs),
          .spill_offset = spill_offset};
}

}  // namespace lanewise::rdna
