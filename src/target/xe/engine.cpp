#include "target/xe/engine.h"

#include <elf.h>

#include "target/machine/simulation/gpu_engine.h"
#include "target/xe/isa/disassemble.h"
#include "target/xe/isa/passes.h"
#include "target/xe/simulator/xe_kernel.h"

namespace lanewise::xe {
namespace {

struct Family {
  using Chip = xe::Chip;

  static constexpr auto kOutputForms = std::to_array<OutputForm>({{"asm", ".s"}, {"raw", ".bin"}, {"elf", ".zebin"}});
  static constexpr auto kSteps = kStepNames;
  static constexpr uint16_t kElfMachine = EM_INTELGT;

  static constexpr auto compile = xe::compile;
  static constexpr auto object_file = write_zebin;

  static std::unique_ptr<Kernel> simulate(Interface interface, const Compiled& compiled) {
    return make_xe_kernel(std::move(interface), compiled);
  }

  static Capabilities capabilities(Chip chip) {
    return {.min_subgroup_size = 8,
            .max_subgroup_size = 32,
            .max_subgroups = info(chip).max_threads,
            .max_private_bytes = 64 << 10,  // a thread of 32 channels has at most 2 MiB of scratch
            .has_doubles = false,
            .has_shared_int64_atomics = false};
  }

  static CompiledCode::Statistics statistics(const Compiled& compiled) {
    const Binary& binary = compiled.binary;
    return {{"instructions", compiled.instruction_count()},
            {"spills", binary.spills},
            {"fills", binary.fills},
            {"registers", binary.registers},
            {"shared_bytes", binary.shared_bytes},
            {"scratch_bytes", binary.scratch_bytes},
            {"code_bytes", binary.code.size()},
            {"estimated_cycles", estimate_cycles(compiled.code, binary.gpu)}};
  }

  // Each instruction states its own width, so a listing needs no subgroup size.
  static std::string list_object_file(std::string_view bytes, const ListingHints& hints) {
    const Zebin zebin = read_zebin(bytes);
    if (hints.chip && hints.chip != name_of(zebin.chip))
      fail("the zebin is for {}, not {}", name_of(zebin.chip), *hints.chip);
    return disassemble(zebin);
  }

  static std::string list_raw_code(std::string_view bytes, const Gpu& gpu) {
    return disassemble(std::as_bytes(std::span(bytes)), gpu.chip);
  }
};

}  // namespace

Engines make_engines() { return GpuEngine<Family>::for_chips(kChips.size()); }

}  // namespace lanewise::xe
