#include "target/xe/simulator/xe_kernel.h"

#include <algorithm>
#include <cstring>

#include "support/pages.h"
#include "target/machine/simulation/host_memory.h"
#include "target/machine/simulation/simulated_kernel.h"

namespace lanewise {
namespace {

using xe::HostBuffer;
using xe::PayloadWord;

static_assert(Pages::kPageSize % kMaxAlignment == 0);

Pages load_constants(const xe::Compiled& compiled) {
  Pages constants(compiled.binary.constants.size());
  std::ranges::copy(compiled.binary.constants, constants.data());
  relocate(constants.data(), compiled.relocations);
  return constants;
}

// Casts away const, because the simulator takes every surface as writable, even one that the kernel only reads.
template <class T>
std::span<std::byte> as_surface(const T* first, size_t count) {
  return std::as_writable_bytes(std::span(const_cast<T*>(first), count));
}

class XeKernel final : public SimulatedKernel {
 public:
  XeKernel(Interface interface, const xe::Compiled& compiled, xe::Partner partner)
      : SimulatedKernel(std::move(interface), compiled.has_message_log,
                        {{"instructions", "Machine instructions", compiled.instruction_count()},
                         {"spills", "Stores of registers to make room", compiled.binary.spills},
                         {"registers", "General registers", compiled.binary.registers}}),
        binary_(compiled.binary),
        simulator_(binary_.code, binary_.gpu),
        constants_(load_constants(compiled)),
        partner_(partner) {}

 protected:
  void run_row(const Arguments& arguments, std::byte* scratch, const Row& row) const override {
    std::vector<std::span<std::byte>> surfaces;
    for (const HostBuffer& buffer : binary_.surfaces) surfaces.push_back(bytes_of(buffer, arguments, scratch));
    const std::vector<uint32_t> payload = marshal(arguments, scratch);

    xe::WorkgroupLaunch launch{.invocations = binary_.invocations,
                               .local_id_axes = 1,
                               .surfaces = surfaces,
                               .shared_bytes = binary_.shared_bytes,
                               .scratch_bytes = binary_.scratch_bytes,
                               .partner = partner_};
    (is_xe_lp(binary_.gpu.chip) ? launch.preloaded : launch.indirect) = std::as_bytes(std::span(payload));
    run_each(row, arguments, scratch, [&](const std::array<uint32_t, 3>& id) {
      launch.id = id;
      return simulator_.run_workgroup(launch);
    });
  }

 private:
  std::span<std::byte> bytes_of(const HostBuffer& buffer, const Arguments& arguments, std::byte* log) const {
    if (buffer.kind == HostBuffer::Kind::constants) return as_surface(constants_.data(), binary_.constants.size());
    if (buffer.kind == HostBuffer::Kind::push_constants)
      return as_surface(arguments.push_constants.data(), arguments.push_constants.size());
    if (buffer.resource == interface().resources.size()) return {log, kMessageLogBytes};
    const Descriptor* given = arguments.resources[buffer.resource];
    // The host need not bind what the kernel does not use.
    if (given == nullptr) return {};
    const uint32_t count = interface().resources[buffer.resource].count;
    return count == 1 ? std::span(given->address, given->size) : as_surface(given, count);
  }

  uint32_t value_of(const PayloadWord& word, const Arguments& arguments, std::byte* log) const {
    if (word.kind == PayloadWord::Kind::workgroup_count) return arguments.workgroup_count.at(word.index);
    if (word.kind == PayloadWord::Kind::push_constant) {
      uint32_t value = 0;
      if (word.index <= kMaxArgumentBytes - sizeof value)
        std::memcpy(&value, &arguments.push_constants[word.index], sizeof value);
      return value;
    }
    const std::span<std::byte> bytes = bytes_of(word.buffer, arguments, log);
    if (word.kind == PayloadWord::Kind::size) return static_cast<uint32_t>(bytes.size());
    const auto address = reinterpret_cast<uintptr_t>(bytes.data());
    return static_cast<uint32_t>(word.kind == PayloadWord::Kind::address_low ? address : address >> 32);
  }

  std::vector<uint32_t> marshal(const Arguments& arguments, std::byte* log) const {
    std::vector<uint32_t> words;
    for (const PayloadWord& word : binary_.payload) words.push_back(value_of(word, arguments, log));
    if (is_xe_hpg(binary_.gpu.chip))
      words.resize(std::bit_ceil(std::max<size_t>(words.size(), xe::kRegisterBytes / sizeof(uint32_t))), kJunk);
    return words;
  }

  xe::Binary binary_;
  xe::Simulator simulator_;
  Pages constants_;
  xe::Partner partner_;
};

}  // namespace

std::unique_ptr<Kernel> make_xe_kernel(Interface interface, const xe::Compiled& compiled, xe::Partner partner) {
  return std::make_unique<XeKernel>(std::move(interface), compiled, partner);
}

}  // namespace lanewise
