// The two banks share one file. The scalars are allocated first, from its start, and the vectors get what they leave.

#include <ostream>

#include "support/error.h"
#include "target/machine/passes.h"
#include "target/xe/compiler/passes.h"

namespace lanewise::xe {
namespace {

constexpr uint32_t kStressedVectors = 10;
// Scheduling may add this many dwords to the scalars' pressure.
constexpr uint32_t kScalarSlack = 2 * kDwordsInRegister;

machine::RegisterFile file_of(uint32_t first, uint32_t end, uint32_t most_alignment) {
  machine::RegisterFile file{.most_alignment = most_alignment};
  for (uint32_t reg = first; reg < end; ++reg) file.usable.set(reg);
  return file;
}

uint32_t count_used(machine::Program& program, Bank bank) {
  uint32_t used = 0;
  program.for_each_instruction([&](const machine::Instruction& instruction) {
    for (const machine::Operand& result : instruction.results) {
      if (result.is_in(bank)) used = std::max<uint32_t>(used, result.reg + result.size);
    }
  });
  return used;
}

uint32_t vectors_in(uint32_t registers, const Gpu& gpu) { return registers * kDwordsInRegister / gpu.width; }

}  // namespace

std::optional<Frame> assign_registers(Selected& selected, Binary& binary, uint32_t most_scalars,
                                      const PassOptions& options) {
  machine::Program& program = selected.program;
  const Gpu& gpu = selected.gpu;
  const auto dump = [&](std::string_view step) {
    if (options.dumps_after(step)) *options.log << "; after " << step << '\n' << print(selected);
  };
  const uint32_t scalar_budget = machine::Liveness(program).peak().scalar + kScalarSlack;
  if (scalar_budget > most_scalars) return std::nullopt;
  // One register is the header, and one is lost to rounding.
  machine::schedule(program,
                    {scalar_budget, vectors_in(kRegisterCount - 2 - divide_up(scalar_budget, kDwordsInRegister), gpu)});

  // Scalars must never move. The allocator moves one only for lack of room, which cannot happen while the last
  // kLargestTuple registers are unused.
  std::optional<machine::Liveness> liveness(program);
  machine::PerBank<machine::RegisterFile> files = {
      file_of(kDwordsInRegister, machine::kMostRegisters, kDwordsInRegister)};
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
    dump("spill");
  }
  const uint32_t needed = liveness->peak().vector;
  files.vector = file_of(0, count, 1);
  files.vector.rotates = true;
  machine::allocate(program, *liveness, Bank::vector, files.vector);
  dump("allocate");
  if (options.validate) {
    if (const std::optional<std::string> fault = check_allocation(program, files))
      internal_error("after allocation: {}", *fault);
  }

  frame.second_halves = frame.vectors + (count * half_registers * kRegisterBytes);
  binary.registers = frame.lane_offsets ? kRegisterCount : first + (needed * gpu.width / kDwordsInRegister);
  return frame;
}

}  // namespace lanewise::xe
