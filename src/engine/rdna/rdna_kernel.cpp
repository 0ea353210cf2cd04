#include "engine/rdna/rdna_kernel.h"

#include <cstring>

#include "backend/rdna/convention.h"
#include "backend/rdna/isa/kernel_descriptor.h"
#include "engine/rdna/simulator.h"
#include "engine/simulation/message_log.h"

namespace lanewise {
namespace {

rdna::Simulator load(const rdna::Compiled& compiled) {
  const rdna::Binary& binary = compiled.binary;
  const rdna::KernelDescriptor descriptor = descriptor_of(binary);
  rdna::Simulator simulator(binary.words, binary.gpu,
                            std::as_bytes(std::span<const rdna::KernelDescriptor, 1>(&descriptor, 1)));
  const auto constants = static_cast<uint32_t>(std::span(binary.words).size_bytes() - compiled.constants.size());
  for (const uint32_t place : compiled.relocations) simulator.relocate(constants + place, constants);
  return simulator;
}

class RdnaKernel final : public Kernel {
 public:
  RdnaKernel(Interface interface, const rdna::Compiled& compiled)
      : Kernel(std::move(interface), {.scratch_size = compiled.has_message_log ? kMessageLogBytes : 0, .polls = true}),
        simulator_(load(compiled)),
        argument_bytes_(compiled.binary.argument_bytes),
        has_message_log_(compiled.has_message_log),
        statistics_{{"instructions", "Machine instructions", compiled.instruction_count()},
                    {"spills", "Stores of registers to make room", compiled.spill_count()},
                    {"sgprs", "Scalar registers", compiled.binary.sgprs},
                    {"vgprs", "Vector registers", compiled.binary.vgprs}} {}

  std::span<const Statistic> statistics() const override { return statistics_; }
  std::optional<uint64_t> executed_instructions() const override { return executed_; }

 protected:
  void run_row(const Arguments& arguments, std::byte* scratch, const Row& row) const override {
    const std::vector<std::byte> marshalled = marshal(arguments, scratch);
    for (uint32_t x = row.x_begin; x < row.x_end; ++x) {
      if (has_message_log_) clear_message_log(scratch);
      executed_ +=
          simulator_
              .run_workgroup(
                  {marshalled, {x, row.y, row.z}, {interface().invocations(), 1, 1}, arguments.workgroup_count})
              .total();
      if (has_message_log_) print_message_log(scratch, interface(), arguments);
    }
  }

 private:
  std::vector<std::byte> marshal(const Arguments& arguments, std::byte* log) const {
    std::vector<rdna::BufferDescriptor> entries;
    for (size_t i = 0; i < interface().resources.size(); ++i) {
      const Descriptor* given = arguments.resources[i];
      // The host need not bind what the kernel does not use.
      const bool is_direct = given != nullptr && interface().resources[i].count == 1;
      entries.push_back({is_direct ? std::bit_cast<uint64_t>(given->address) : std::bit_cast<uint64_t>(given),
                         is_direct ? given->size : 0});
    }
    if (has_message_log_) entries.push_back({std::bit_cast<uint64_t>(log), kMessageLogBytes});

    std::vector<std::byte> bytes(argument_bytes_);
    std::ranges::copy(std::as_bytes(std::span(arguments.workgroup_count)), bytes.begin());
    const auto rest =
        std::ranges::copy(std::as_bytes(std::span(entries)), bytes.begin() + rdna::kFirstResourceOffset).out;
    std::copy_n(arguments.push_constants.begin(), std::min<ptrdiff_t>(bytes.end() - rest, kMaxArgumentBytes), rest);
    return bytes;
  }

  rdna::Simulator simulator_;
  uint32_t argument_bytes_;
  bool has_message_log_;
  std::vector<Statistic> statistics_;
  mutable std::atomic<uint64_t> executed_ = 0;
};

}  // namespace

std::unique_ptr<Kernel> make_rdna_kernel(Interface interface, const rdna::Compiled& compiled) {
  return std::make_unique<RdnaKernel>(std::move(interface), compiled);
}

}  // namespace lanewise
