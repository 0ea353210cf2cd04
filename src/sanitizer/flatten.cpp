// A private variable that becomes SSA would read as 0 before its first write. So it is first filled from a marker: a
// variable that no pass knows the contents of, and whose loads the instrumentation makes undefined.

#include <algorithm>

#include "ir/rewriter.h"
#include "passes/private_accesses.h"
#include "sanitizer/instrument.h"

namespace lanewise::sanitizer {
namespace {

constexpr uint32_t kMarkerBytes = 8;

class Marker final : public Rewriter {
 public:
  explicit Marker(Module& module) : Rewriter(module.entry()), module_(module) {}

 protected:
  void visit(const Instruction& instruction) override {
    if (instruction.position == 1) {
      out().set_location({});
      for (const auto& [variable, accesses] : private_accesses(module_, source())) mark(variable, accesses);
      out().set_location(instruction.location);
    }
    copy(instruction);
  }

 private:
  // One with values of several sizes may be accessed by whole words, which would spread a marker to written parts.
  void mark(uint32_t variable, std::span<const Instruction* const> accesses) {
    std::map<uint32_t, Type> slots;
    for (const Instruction* access : accesses) {
      const Type type = source().access_type(*access);
      const std::optional<uint32_t> start = fixed_offset(source(), *access, module_.variables[variable]);
      if (!start || type == Type::ptr || byte_size(type) != byte_size(source().access_type(*accesses[0]))) return;
      for (uint32_t i = 0; i < access->results.size(); ++i) slots.emplace(*start + (i * byte_size(type)), type);
    }
    const uint32_t marker = module_.add_variable({module_.variables[variable].name, Space::shared, kMarkerBytes});
    for (const auto& [offset, type] : slots) {
      const Value unwritten = out().load(type, out().address(marker), out().i32(0), {.space = Space::shared});
      out().store(out().address(variable), out().i32(offset), {&unwritten, 1}, {.space = Space::private_});
    }
  }

  Module& module_;
};

}  // namespace

uint32_t flatten(Module& module, const Target& target, const PassOptions& options) {
  Target reporting = target;
  reporting.bounds_checks = BoundsChecks::reported;
  run_passes(module, std::array{pass::inline_calls, pass::specialize_subgroups}, reporting, options);
  const auto first_marker = static_cast<uint32_t>(module.variables.size());
  module.functions.back() = Marker(module).run();
  run_passes(module,
             std::array{pass::promote_variables, pass::resolve_pointers, pass::check_bounds, pass::remove_dead_code},
             reporting, options);
  return first_marker;
}

}  // namespace lanewise::sanitizer
