#include "target/rdna/simulator/rdna_kernel.h"

#include <algorithm>

#include "target/machine/simulation/simulated_kernel.h"
#include "target/rdna/compiler/convention.h"
#include "target/rdna/isa/kernel_descriptor.h"
#include "target/rdna/simulator/simulator.h"

namespace lanewise {
namespace {

rdna::Simulator load(const rdna::Compiled& compiled) {
  const rdna::Binary& binary = compiled.binary;
  const rdna::KernelDescriptor descriptor = descriptor_of(binary);
  rdna::Simulator simulator(binary.words, binary.gpu,
                            std::as_bytes(std::span<const rdna::KernelDescriptor, 1>(&descriptor, 1)));
  simulator.relocate(std::span(binary.words).size_bytes() - binary.constants.size(), compiled.relocations);
  return simulator;
}

class RdnaKernel final : public SimulatedKernel {
 public:
  RdnaKernel(Interface interface, const rdna::Compiled& compiled)
      : SimulatedKernel(std::move(interface), compiled.has_message_log,
                        {{"instructions", "Machine instructions", compiled.instruction_count()},
                         {"spills", "Stores of registers to make room", compiled.binary.spill_count()},
                         {"sgprs", "Scalar registers", compiled.binary.sgprs},
                         {"vgprs", "Vector registers", compiled.binary.vgprs}}),
        simulator_(load(compiled)),
        argument_bytes_(compiled.binary.argument_bytes) {}

 protected:
  void run_row(const Arguments& arguments, std::byte* scratch, const Row& row) const override {
    const std::vector<std::byte> marshalled = marshal(arguments, scratch);
    const std::array<uint32_t, 3> size = {interface().invocations(), 1, 1};
    run_each(row, arguments, scratch, [&](const std::array<uint32_t, 3>& id) {
      return simulator_.run_workgroup({marshalled, id, size, arguments.workgroup_count});
    });
  }

 private:
  std::vector<std::byte> marshal(const Arguments& arguments, std::byte* log) const {
    std::vector<rdna::BufferDescriptor> entries;
    for (size_t i = 0; i < interface().resources.size(); ++i) {
      const Descriptor* given = arguments.resources[i];
      // `given` may be null, because the host need not bind a resource that the kernel does not use. A single buffer is
      // passed as its address and size, and an array of buffers as the address of its table of descriptors.
      const bool is_direct = given != nullptr && interface().resources[i].count == 1;
      entries.push_back({is_direct ? std::bit_cast<uint64_t>(given->address) : std::bit_cast<uint64_t>(given),
                         is_direct ? given->size : 0});
    }
    if (has_message_log()) entries.push_back({std::bit_cast<uint64_t>(log), kMessageLogBytes});

    std::vector<std::byte> bytes(argument_bytes_);
    std::ranges::copy(std::as_bytes(std::span(arguments.workgroup_count)), bytes.begin());
    const auto rest =
        std::ranges::copy(std::as_bytes(std::span(entries)), bytes.begin() + rdna::kFirstResourceOffset).out;
    std::copy_n(arguments.push_constants.begin(), std::min<ptrdiff_t>(bytes.end() - rest, kMaxArgumentBytes), rest);
    return bytes;
  }

  rdna::Simulator simulator_;
  uint32_t argument_bytes_;
};

}  // namespace

std::unique_ptr<Kernel> make_rdna_kernel(Interface interface, const rdna::Compiled& compiled) {
  return std::make_unique<RdnaKernel>(std::move(interface), compiled);
}

}  // namespace lanewise
