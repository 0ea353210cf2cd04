// Allocates registers. Scalars, which belong to the whole thread, and vectors, which have a dword for each lane, share
// one register file. The scalars are allocated first, from its start, and the vectors get the rest.

#include "target/machine/compiler/backend.h"
#include "target/xe/compiler/passes.h"

namespace lanewise::xe {
namespace {

constexpr uint32_t kStressedVectors = 10;
// Scheduling may add this many dwords to the scalars' pressure.
constexpr uint32_t kScalarSlack = 2 * kDwordsInRegister;

uint32_t vectors_in(uint32_t registers, const Gpu& gpu) { return registers * kDwordsInRegister / gpu.width; }

}  // namespace

std::optional<Frame> assign_registers(Selected& selected, Binary& binary, uint32_t most_scalars,
                                      const PassOptions& options) {
  machine::Program& program = selected.program;
  const Gpu& gpu = selected.gpu;
  const uint32_t scalar_budget = machine::Liveness(program).peak().scalar + kScalarSlack;
  if (scalar_budget > most_scalars) return std::nullopt;
  // Two registers are not available to vectors: r0 holds the thread's header, and one is allowed for rounding.
  machine::schedule(program,
                    {scalar_budget, vectors_in(kRegisterCount - 2 - divide_up(scalar_budget, kDwordsInRegister), gpu)});

  // Scalars must never move. The allocator moves one only for lack of room, which cannot happen while the last
  // kLargestTuple registers are unused.
  std::optional<machine::Liveness> liveness(program);
  machine::PerBank<machine::RegisterFile> files = {{.most_alignment = kDwordsInRegister}, {.rotates = true}};
  files.scalar.add(kDwordsInRegister, machine::kMostRegisters);
  machine::allocate(program, *liveness, Bank::scalar, files.scalar);
  const uint32_t scalars = count_used(program, Bank::scalar);
  if (scalars > machine::kMostRegisters - machine::kLargestTuple) return std::nullopt;

  const uint32_t first = divide_up(scalars, kDwordsInRegister);
  const uint32_t half_registers = std::min(gpu.width, kLanesSideBySide) / kDwordsInRegister;
  const auto room = [&](uint32_t reserved) {
    return options.stress_registers ? kStressedVectors : vectors_in(kRegisterCount - first - reserved, gpu);
  };
  Frame frame{.vectors = first * kRegisterBytes, .first_slot = binary.scratch_bytes};
  uint32_t count = room(0);
  if (liveness->peak().vector > count) {
    count = room(2 * half_registers);
    frame.spill_addresses = (kRegisterCount - half_registers) * kRegisterBytes;
    frame.lane_offsets = frame.spill_addresses - (half_registers * kRegisterBytes);
    const machine::Spills spills = machine::spill(program, Bank::vector, count);
    binary.spills = spills.stores;
    binary.scratch_bytes += spills.slots * gpu.width * 4;
    liveness.emplace(program);
    machine::dump_after("spill", selected, options);
  }
  const uint32_t needed = liveness->peak().vector;
  files.vector.add(0, count);
  machine::allocate(program, *liveness, Bank::vector, files.vector);
  machine::review_allocation(selected, files, options);

  frame.second_halves = frame.vectors + (count * half_registers * kRegisterBytes);
  binary.registers = frame.lane_offsets ? kRegisterCount : first + (needed * gpu.width / kDwordsInRegister);
  return frame;
}

}  // namespace lanewise::xe
