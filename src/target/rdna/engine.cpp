#include "target/rdna/engine.h"

#include <elf.h>

#include "target/machine/simulation/gpu_engine.h"
#include "target/rdna/isa/disassemble.h"
#include "target/rdna/isa/occupancy.h"
#include "target/rdna/isa/passes.h"
#include "target/rdna/simulator/rdna_kernel.h"

namespace lanewise::rdna {
namespace {

struct Family {
  using Chip = rdna::Chip;

  static constexpr auto kOutputForms = std::to_array<OutputForm>({{"asm", ".s"}, {"raw", ".bin"}, {"elf", ".hsaco"}});
  static constexpr auto kSteps = kStepNames;
  static constexpr uint16_t kElfMachine = EM_AMDGPU;

  static constexpr auto compile = rdna::compile;
  static constexpr auto simulate = make_rdna_kernel;
  static constexpr auto object_file = write_code_object;

  static Capabilities capabilities(Chip) { return {.min_subgroup_size = 32, .max_subgroup_size = 64}; }

  static CompiledCode::Statistics statistics(const Compiled& compiled) {
    const Binary& binary = compiled.binary;
    return {{"instructions", compiled.instruction_count()},
            {"spills", binary.spill_count()},
            {"spilled_sgprs", binary.spilled_sgprs},
            {"spilled_vgprs", binary.spilled_vgprs},
            {"sgprs", binary.sgprs},
            {"vgprs", binary.vgprs},
            {"occupancy", occupancy(binary)},
            {"lds_bytes", binary.lds_bytes},
            {"scratch_bytes", binary.scratch_bytes},
            {"code_bytes", binary.instruction_words * sizeof(uint32_t)},
            {"estimated_cycles", estimate_cycles(compiled.code, binary.gpu)}};
  }

  static std::string list_object_file(std::string_view bytes, const ListingHints& hints) {
    const CodeObject object = read_code_object(bytes);
    if (hints.chip && hints.chip != name_of(object.chip))
      fail("the code object is for {}, not {}", name_of(object.chip), *hints.chip);
    // A function that is not a kernel does not state its wave size, but has that of the kernels that call it.
    std::optional<uint32_t> wave_size = hints.subgroup_size;
    for (const CodeObject::Function& function : object.functions) {
      if (!function.descriptor) continue;
      wave_size = function.descriptor->wave_size();
      if (hints.subgroup_size && hints.subgroup_size != wave_size)
        fail("the code object has a subgroup size of {}, not {}", *wave_size, *hints.subgroup_size);
    }
    return disassemble(object, wave_size.value_or(Gpu().wave_size));
  }

  static std::string list_raw_code(std::string_view bytes, const Gpu& gpu) {
    return disassemble(read_raw_code(bytes), gpu);
  }
};

}  // namespace

Engines make_engines() { return GpuEngine<Family>::for_chips(kChips.size()); }

}  // namespace lanewise::rdna
