// The engine for one simulated GPU chip. It compiles kernels, runs them in the simulator and disassembles code.
#pragma once

#include "engine/engine.h"
#include "support/error.h"

namespace lanewise {

// `Family` supplies the type Chip, and the constants and static functions that this class uses.
template <class Family>
class GpuEngine final : public Engine {
 public:
  using Chip = Family::Chip;

  explicit GpuEngine(Chip chip) : Engine(describe(chip)), chip_(chip) {}

  static Engines for_chips(size_t count) {
    Engines engines;
    for (size_t chip = 0; chip < count; ++chip) engines.push_back(std::make_shared<GpuEngine>(static_cast<Chip>(chip)));
    return engines;
  }

  std::unique_ptr<Kernel> make_kernel(Module module, const CompileRequest& request) const override {
    const auto compiled = Family::compile(module, request.target, chip_, request.passes);
    return Family::simulate(std::move(module.interface), compiled);
  }

  CompiledCode compile(Module& module, const CompileRequest& request, std::string_view form) const override {
    auto compiled = Family::compile(module, request.target, chip_, request.passes);
    if (!compiled.relocations.empty()) fail("{}: a constant holds an address, which needs a loader", module.name);
    return {Family::statistics(compiled), [binary = std::move(compiled.binary), form] {
              if (form == "elf") return Family::object_file(binary);
              return form == "raw" ? raw_code(binary) : disassemble(binary);
            }};
  }

  std::string list_object_file(std::string_view bytes, const ListingHints& hints) const override {
    return Family::list_object_file(bytes, hints);
  }

  std::string list_raw_code(std::string_view bytes, uint32_t subgroup_size) const override {
    return Family::list_raw_code(bytes, {chip_, subgroup_size});
  }

 private:
  static EngineInfo describe(Chip chip) {
    return {.name = name_of(chip),
            .description = fmt::format("simulated {}", name_of(chip)),
            .capabilities = Family::capabilities(chip),
            .is_simulated = true,
            .output_forms = Family::kOutputForms,
            .dumpable_steps = Family::kSteps,
            .elf_machine = Family::kElfMachine};
  }

  Chip chip_;
};

}  // namespace lanewise
