#include "driver/opencl/program/executable.h"

#include "analysis/requirements.h"
#include "driver/opencl/device/device.h"
#include "support/error.h"
#include "tools/hash.h"

namespace lanewise::opencl {
namespace {

bool has_convergent_operations(const Function& function) {
  return std::ranges::any_of(function, [](const Instruction& each) { return has(each.op, Property::convergent); });
}

bool can_see_other_workgroups(const Function& function) {
  return std::ranges::any_of(
      function, [](const Instruction& each) { return has(each.op, Property::atomic) || each.attributes.is_volatile; });
}

}  // namespace

Executable::Executable(const Binary& binary, const std::string& source)
    : program_({.name = std::string(kProgramName),
                .specialize =
                    [this](const SpecializationConstant& constant) {
                      const auto found = being_read_->constants.find(constant.id);
                      return found != being_read_->constants.end() ? std::optional(found->second) : std::nullopt;
                    },
                .is_for_checking = the_device().settings.sanitizer.has_value(),
                .capabilities = the_device().settings.capabilities(),
                .is_for_sanitizer = the_device().settings.sanitizer.has_value()}) {
  if (the_device().settings.sanitizer) {
    context_.sources.add_text(std::string(kProgramName), source);
    if (binary.units.size() == 1) context_.sources.add_spirv(binary.units[0].spirv);
    for (const Binary::Unit& unit : binary.units) context_.code_hash += sanitizer::hash_of(unit.spirv);
  }
  for (const Binary::Unit& unit : binary.units) {
    being_read_ = &unit;
    program_.add(unit.spirv);
  }
  for (const KernelInfo& kernel : program_.kernels()) entries_.push_back(examine(kernel));
  by_shape_.resize(entries_.size());
}

// The kernel is translated now, so that anything undefined or unsupported in it is reported in the build log.
Executable::Entry Executable::examine(const KernelInfo& kernel) {
  const auto [module, reflection] = program_.translate(kernel.name, {});
  if (const auto unmet = unmet_requirement(module, the_device().settings.capabilities())) fail("{}", *unmet);
  const VariableLayout layout(module);
  const bool has_local_arguments =
      std::ranges::count(kernel.arguments, KernelArgument::Kind::local, &KernelArgument::kind) != 0;
  return {kernel,
          subgroup_size_for(kernel, the_device().settings),
          layout.size(Space::shared),
          layout.size(Space::private_),
          reflection.asks_about_workgroup,
          reflection.asks_about_subgroup || has_local_arguments || layout.size(Space::shared) != 0 ||
              std::ranges::any_of(module.functions, has_convergent_operations),
          std::ranges::any_of(module.functions, can_see_other_workgroups)};
}

std::shared_ptr<Variants> Executable::variants_for(const Entry& entry, const spirv::KernelShape& shape,
                                                   uint32_t merged_invocations) {
  return by_shape_[&entry - entries_.data()].find_or_make({shape, merged_invocations}, [&] {
    const std::scoped_lock lock(mutex_);
    Module module = program_.translate(entry.name, [&](const KernelInfo&) { return shape; }).module;
    const Target target{.subgroup_size = entry.subgroup_size, .merged_invocations = merged_invocations};
    return std::make_shared<Variants>(std::move(module), the_device().settings, target, nullptr, context_);
  });
}

}  // namespace lanewise::opencl
