#include "target/xe/compiler/backend.h"

#include <bit>

#include "analysis/requirements.h"
#include "support/bits.h"
#include "support/error.h"
#include "target/xe/compiler/addresses.h"
#include "target/xe/compiler/memory.h"
#include "target/xe/compiler/passes.h"
#include "target/xe/compiler/regioning.h"
#include "target/xe/isa/passes.h"

namespace lanewise::xe {
namespace {

// Says how freely to spend registers on speed.
struct Style {
  UnrollingBudgets unrolling;
  bool widens_accesses;
};
constexpr Style kEager = {machine::kUnrolling, true};
// This style is tried for a kernel that spills with kEager.
constexpr Style kFrugal = {{.wanted = 256, .indexing = machine::kUnrolling.indexing}, false};

constexpr uint32_t kFewestScratchBytes = 1 << 10;
constexpr uint32_t kMostScratchBytes = 2 << 20;
// These limits are in dwords. If the scalars would exceed kMostScalars, selection runs again and puts values in
// vectors, which can be spilled. The scalars that remain must fit kMostScalarsAtLast.
constexpr uint32_t kMostScalars = 320;
constexpr uint32_t kMostScalarsUnderStress = 64;
constexpr uint32_t kMostScalarsAtLast = 400;

void refuse_doubles(const Module& module, Chip chip) {
  const Function& function = module.entry();
  for (const Operation& it : function) {
    if (computes_with_doubles(function, it))
      fail("{}: {} has no double-precision arithmetic, and this is a {} of doubles", module.describe(it.location),
           name_of(chip), name_of(it.op));
  }
}

void lower_for(Module& module, Target target, Chip chip, const Style& style, const PassOptions& options) {
  target.needs_aligned_words = true;
  target.has_flat_addresses = true;
  target.dot_products = {Op::udot4, Op::sdot4, Op::sudot4};
  target.unrolling = style.unrolling;
  target.has_atomic = [chip](const Attributes& attributes, Type type) {
    const Memory memory = attributes.space == Space::shared ? Memory::shared : Memory::global;
    return atomic_for(attributes.combiner, type, memory, chip).has_value();
  };
  // clang-format off
  run_passes(module, {
      kPreparation,
      pass::lower_images,
      pass::lower_dot_products,
      kOptimization,
      {"refuse_doubles", [&] { refuse_doubles(module, chip); }},
      pass::select_elements,
      pass::lower_prints,
      pass::lower_generic_accesses,
      pass::lower_atomics,
      pass::lower_invocation_ids,
      pass::pack_narrow_accesses,
      pass::use_estimates,
      pass::refine_division,
      pass::widen_integers,
      pass::fold_ranges,
      pass::lower_division,
      pass::lower_wide_operations,
      pass::split_wide_integers,
      pass::fold,
      pass::hoist_invariants,
      pass::number_values,
      pass::form_dot_products,
      pass::remove_dead_code,
      style.widens_accesses ? pass::widen_accesses : PipelineStep(),
  }, target, options);
  // clang-format on
}

Selected select_and_legalize(const Module& module, const VariableLayout& layout, Binary& binary, bool keeps_scalars,
                             const PassOptions& options) {
  Selected selected;
  machine::run_step("select", selected, options,
                    [&] { selected = select_instructions(module, layout, binary, keeps_scalars); });
  machine::run_step("legalize_regions", selected, options,
                    [&] { legalize_regions(selected, rules_of(binary.gpu.chip)); });
  options.run_timed("bundle", [&] {
    bundle(selected);
    machine::remove_dead_code(selected.program);
    machine::isolate_tuples(selected.program);
  });
  return selected;
}

std::vector<LoweredBlock> select_and_allocate(const Module& module, const VariableLayout& layout, Binary& binary,
                                              const PassOptions& options) {
  for (const bool keeps_scalars : {true, false}) {
    Selected selected = select_and_legalize(module, layout, binary, keeps_scalars, options);
    const uint32_t wanted = options.stress_registers ? kMostScalarsUnderStress : kMostScalars;
    std::optional<Frame> frame;
    options.run_timed("assign_registers", [&] {
      frame = assign_registers(selected, binary, keeps_scalars ? wanted : kMostScalarsAtLast, options);
    });
    if (frame) return lower(selected, *frame, binary);
  }
  fail("it has too many uniform values alive at once");
}

// A kernel that has been compiled in one style, as far as register allocation.
struct Attempt {
  Compiled compiled;
  std::vector<LoweredBlock> blocks;
  uint32_t private_bytes = 0;

  uint32_t spill_traffic() const { return compiled.binary.spills + compiled.binary.fills; }
};

Attempt attempt(Module& module, const Target& target, Chip chip, const Style& style, const PassOptions& options) {
  const size_t resource_count = module.interface.resources.size();
  lower_for(module, target, chip, style, options);
  Attempt result{{.has_message_log = module.interface.resources.size() > resource_count}};
  Binary& binary = result.compiled.binary;
  try {
    const VariableLayout layout(module);
    binary = {.name = module.entry().name(),
              .gpu = {chip, target.subgroup_size},
              .invocations = module.interface.invocations(),
              .shared_bytes = layout.size(Space::shared),
              .scratch_bytes = private_bytes(layout) * target.subgroup_size};
    result.compiled.take_constants({module, layout});
    result.private_bytes = private_bytes(layout);
    result.blocks = select_and_allocate(module, layout, binary, options);
    if (binary.scratch_bytes > kMostScratchBytes)
      fail("it needs {} bytes of private memory; the limit is {}", binary.scratch_bytes / binary.gpu.width,
           kMostScratchBytes / binary.gpu.width);
  } catch (const InputError& limit) {
    fail("{}: for {}: {}", module.name, name_of(chip), limit.what());
  }
  for (const Resource& resource : module.interface.resources) binary.resource_names.push_back(resource.name);
  module.interface.resources.resize(resource_count);
  return result;
}

Compiled finish(Attempt chosen, const PassOptions& options) {
  Binary& binary = chosen.compiled.binary;
  Code& code = chosen.compiled.code;
  if (binary.scratch_bytes != 0)
    binary.scratch_bytes = std::max(std::bit_ceil(binary.scratch_bytes), kFewestScratchBytes);
  options.run_timed("lay_out", [&] { code = lay_out(thread_jumps(std::move(chosen.blocks)), binary.gpu); });
  options.run_timed("apply_workarounds", [&] { apply_workarounds(code, binary.gpu); });
  options.run_timed("annotate", [&] { annotate(code, binary.gpu); });
  options.run_timed("assemble", [&] { binary.code = assemble(code, binary.gpu.chip); });
  return std::move(chosen.compiled);
}

}  // namespace

Compiled compile(Module& module, const Target& target, Chip chip, const PassOptions& options) {
  const uint32_t width = target.subgroup_size;
  if (width != 8 && width != 16 && width != 32)
    fail("{}: {} has subgroups of 8, 16 or 32, not {}", module.name, name_of(chip), width);
  const uint32_t threads = divide_up(module.interface.invocations(), width);
  if (const uint32_t most = info(chip).max_threads; threads > most) {
    fail("{}: a workgroup of {} invocations is {} subgroups of {}; the limit on {} is {} subgroups", module.name,
         module.interface.invocations(), threads, width, name_of(chip), most);
  }
  Module untouched = module.clone();
  Attempt chosen = attempt(module, target, chip, kEager, options);
  if (chosen.spill_traffic() != 0 && !options.stress_registers) {
    Attempt other = attempt(untouched, target, chip, kFrugal, options);
    if (other.spill_traffic() < chosen.spill_traffic() && other.private_bytes <= chosen.private_bytes) {
      chosen = std::move(other);
      module = std::move(untouched);
    }
  }
  return finish(std::move(chosen), options);
}

}  // namespace lanewise::xe
