#include <elf.h>

#include "engine/gpu_family.h"
#include "support/error.h"
#include "target/xe/isa/disassemble.h"
#include "target/xe/isa/passes.h"
#include "target/xe/simulator/xe_kernel.h"

namespace lanewise {
namespace {

class XeProgram final : public GpuProgram {
 public:
  explicit XeProgram(xe::Compiled compiled) : compiled_(std::move(compiled)) {}

  Figures statistics() const override {
    const xe::Binary& binary = compiled_.binary;
    return {{"instructions", compiled_.instruction_count()},
            {"spills", binary.spills},
            {"fills", binary.fills},
            {"registers", binary.registers},
            {"shared_bytes", binary.shared_bytes},
            {"scratch_bytes", binary.scratch_bytes},
            {"code_bytes", binary.code.size()},
            {"estimated_cycles", estimate_cycles(compiled_.code, binary.gpu)}};
  }

  bool needs_loader() const override { return !compiled_.relocations.empty(); }
  std::string listing() const override { return xe::disassemble(compiled_.binary); }
  std::string raw_code() const override { return xe::raw_code(compiled_.binary); }
  std::string object_file() const override { return xe::write_zebin(compiled_.binary); }

  std::unique_ptr<Kernel> simulate(Interface interface) const override {
    return make_xe_kernel(std::move(interface), compiled_);
  }

 private:
  xe::Compiled compiled_;
};

std::unique_ptr<GpuProgram> compile(Module& module, const Target& target, size_t chip, const PassOptions& options) {
  return std::make_unique<XeProgram>(xe::compile(module, target, static_cast<xe::Chip>(chip), options));
}

// Each instruction states its own width, so a listing needs no subgroup size.
std::string list_object_file(std::string_view bytes, const ListingHints& hints) {
  const xe::Zebin zebin = xe::read_zebin(bytes);
  if (hints.chip && hints.chip != name_of(zebin.chip))
    fail("the zebin is for {}, not {}", name_of(zebin.chip), *hints.chip);
  return xe::disassemble(zebin);
}

std::string list_raw_code(std::string_view bytes, size_t chip, uint32_t /*subgroup_size*/) {
  return xe::disassemble(std::as_bytes(std::span(bytes)), static_cast<xe::Chip>(chip));
}

}  // namespace

constinit const GpuFamily kXeFamily{
    .chip_names = xe::kChipNames,
    // A thread of 32 channels has at most 2 MiB of scratch memory.
    .capabilities = {.min_subgroup_size = 8,
                     .max_subgroup_size = 32,
                     .max_private_bytes = 64 << 10,
                     .has_doubles = false,
                     .has_shared_int64_atomics = false},
    .max_subgroups = xe::kMaxThreadsInWorkgroup,
    .dumpable_steps = xe::kStepNames,
    .skippable_steps = {&xe::kSplitStepName, 1},
    .object_extension = ".zebin",
    .elf_machine = EM_INTELGT,
    .compile = compile,
    .list_object_file = list_object_file,
    .list_raw_code = list_raw_code,
};

}  // namespace lanewise
