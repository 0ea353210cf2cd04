#include <elf.h>

#include "engine/gpu_family.h"
#include "support/error.h"
#include "target/rdna/isa/disassemble.h"
#include "target/rdna/isa/occupancy.h"
#include "target/rdna/isa/passes.h"
#include "target/rdna/simulator/rdna_kernel.h"

namespace lanewise {
namespace {

class RdnaProgram final : public GpuProgram {
 public:
  explicit RdnaProgram(rdna::Compiled compiled) : compiled_(std::move(compiled)) {}

  Figures statistics() const override {
    const rdna::Binary& binary = compiled_.binary;
    return {{"instructions", compiled_.instruction_count()},
            {"spills", compiled_.spill_count()},
            {"spilled_sgprs", binary.spilled_sgprs},
            {"spilled_vgprs", binary.spilled_vgprs},
            {"sgprs", binary.sgprs},
            {"vgprs", binary.vgprs},
            {"occupancy", occupancy(binary)},
            {"lds_bytes", binary.lds_bytes},
            {"scratch_bytes", binary.scratch_bytes},
            {"code_bytes", binary.instruction_words * sizeof(uint32_t)},
            {"estimated_cycles", estimate_cycles(compiled_.code, binary.gpu)}};
  }

  bool needs_loader() const override { return !compiled_.relocations.empty(); }
  std::string listing() const override { return rdna::disassemble(compiled_.binary); }
  std::string raw_code() const override { return rdna::raw_code(compiled_.binary); }
  std::string object_file() const override { return rdna::write_code_object(compiled_.binary); }

  std::unique_ptr<Kernel> simulate(Interface interface) const override {
    return make_rdna_kernel(std::move(interface), compiled_);
  }

 private:
  rdna::Compiled compiled_;
};

std::unique_ptr<GpuProgram> compile(Module& module, const Target& target, size_t chip, const PassOptions& options) {
  return std::make_unique<RdnaProgram>(rdna::compile(module, target, static_cast<rdna::Chip>(chip), options));
}

std::string list_object_file(std::string_view bytes, const ListingHints& hints) {
  const rdna::CodeObject object = rdna::read_code_object(bytes);
  if (hints.chip && hints.chip != name_of(object.chip))
    fail("the code object is for {}, not {}", name_of(object.chip), *hints.chip);
  // A function that is not a kernel does not state its wave size, but has that of the kernels that call it.
  std::optional<uint32_t> wave_size = hints.subgroup_size;
  for (const rdna::CodeObject::Function& function : object.functions) {
    if (!function.descriptor) continue;
    if (hints.subgroup_size && hints.subgroup_size != function.descriptor->wave_size())
      fail("the code object has a subgroup size of {}, not {}", function.descriptor->wave_size(), *hints.subgroup_size);
    wave_size = function.descriptor->wave_size();
  }
  return rdna::disassemble(object, wave_size.value_or(rdna::Gpu().wave_size));
}

std::string list_raw_code(std::string_view bytes, size_t chip, uint32_t subgroup_size) {
  return rdna::disassemble(rdna::read_raw_code(bytes), {static_cast<rdna::Chip>(chip), subgroup_size});
}

}  // namespace

constinit const GpuFamily kRdnaFamily{
    .chip_names = rdna::kChipNames,
    .capabilities = {.min_subgroup_size = 32, .max_subgroup_size = 64},
    .dumpable_steps = rdna::kStepNames,
    .object_extension = ".hsaco",
    .elf_machine = EM_AMDGPU,
    .compile = compile,
    .list_object_file = list_object_file,
    .list_raw_code = list_raw_code,
};

}  // namespace lanewise
