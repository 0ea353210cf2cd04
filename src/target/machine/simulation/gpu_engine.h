// What the engines of all GPU families do alike.
#pragma once

#include "engine/engine.h"
#include "support/error.h"

namespace lanewise {

// `Family` supplies the type Chip, and the static functions that this class calls.
template <class Family>
class GpuEngine final : public Engine {
 public:
  using Chip = Family::Chip;

  explicit GpuEngine(Chip chip) : Engine(Family::describe(chip)), chip_(chip) {}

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
  Chip chip_;
};

}  // namespace lanewise
