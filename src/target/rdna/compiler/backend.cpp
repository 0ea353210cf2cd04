#include "target/rdna/compiler/backend.h"

#include "support/bits.h"
#include "support/error.h"
#include "target/rdna/compiler/convention.h"
#include "target/rdna/compiler/memory_opcodes.h"
#include "target/rdna/compiler/registers.h"
#include "target/rdna/compiler/selection.h"
#include "target/rdna/isa/passes.h"

namespace lanewise::rdna {
namespace {

// A merged load of the arguments may read this many bytes past the last argument.
constexpr uint32_t kArgumentPadding = 32;
constexpr uint32_t kWidestLdsAccess = 16;
// This is the most scratch memory that one wave can have. GFX10's COMPUTE_TMPRING_SIZE register holds the size in KiB
// in 13 bits, and GFX11 allows at least as much.
constexpr uint32_t kMostScratchBytes = 8191 << 10;

Path path_for_atomic(Space space) {
  return space == Space::shared ? Path::lds : (space == Space::generic ? Path::flat : Path::global);
}

void lower_for(Module& module, Target target, Chip chip, const PassOptions& options) {
  target.needs_aligned_words = true;
  target.has_flat_addresses = true;
  target.dot_products = dot_products_of(chip);
  target.unrolling = machine::kUnrolling;
  target.has_atomic = [chip](const Attributes& attributes, Type type) {
    return atomic_opcode(path_for_atomic(attributes.space), attributes.combiner, type, true, chip).has_value();
  };
  // clang-format off
  run_passes(module, {
      kPreparation,
      pass::lower_images,
      pass::lower_dot_products,
      kOptimization,
      pass::select_elements,
      pass::lower_prints,
      pass::lower_atomics,
      pass::lower_invocation_ids,
      pass::pack_narrow_accesses,
      pass::use_estimates,
      pass::widen_integers,
      pass::fold_ranges,
      pass::lower_division,
      pass::lower_wide_operations,
      pass::fold,
      pass::hoist_invariants,
      pass::number_values,
      pass::form_dot_products,
      pass::remove_dead_code,
  }, target, options);
  // clang-format on
}

VariableLayout lay_out_variables(Module& module) {
  for (Variable& variable : module.variables) {
    if (variable.space == Space::generic) variable.space = Space::shared;
  }
  VariableLayout packed(module);
  if (packed.size(Space::shared) + (kWidestLdsAccess * packed.used().size()) > kMaxSharedBytes) return packed;
  for (Variable& variable : module.variables) {
    if (variable.space == Space::shared) variable.alignment = std::max(variable.alignment, kWidestLdsAccess);
  }
  return VariableLayout(module);
}

void describe_arguments(const Interface& interface, Binary& binary) {
  binary.argument_bytes = align_up(binary.argument_bytes, 4U) + kArgumentPadding;
  binary.arguments.push_back({.name = "workgroup_count", .size = kFirstResourceOffset});
  uint32_t offset = kFirstResourceOffset;
  for (const Resource& resource : interface.resources) {
    binary.arguments.push_back({.name = resource.name, .offset = offset, .size = kResourceBytes});
    offset += kResourceBytes;
  }
  binary.arguments.push_back({.name = "push_constants", .offset = offset, .size = binary.argument_bytes - offset});
}

Code generate(const Module& module, const VariableLayout& layout, Binary& binary, const PassOptions& options) {
  Selected selected;
  machine::run_step("select", selected, options, [&] {
    selected = select_instructions(module, layout, binary);
    machine::remove_dead_code(selected.program);
  });
  machine::run_step("combine", selected, options, [&] {
    combine(selected);
    machine::remove_dead_code(selected.program);
  });
  machine::run_step("merge_accesses", selected, options, [&] {
    merge_accesses(selected);
    machine::isolate_tuples(selected.program);
  });
  Frame frame;
  options.run_timed("assign_registers", [&] { frame = assign_registers(selected, binary, options); });
  if (binary.scratch_bytes > kMostScratchBytes / binary.gpu.wave_size)
    fail("it needs {} bytes of private memory; the limit is {}", binary.scratch_bytes,
         kMostScratchBytes / binary.gpu.wave_size);

  Code code;
  options.run_timed("lay_out", [&] { code = lay_out(lower(selected, frame, binary), binary.gpu); });
  options.run_timed("insert_waits", [&] { insert_waits(code, binary.gpu); });
  options.run_timed("fix_hazards", [&] { fix_hazards(code, binary.gpu); });
  options.run_timed("insert_delays", [&] { insert_delays(code, binary.gpu); });
  return code;
}

}  // namespace

Compiled compile(Module& module, const Target& target, Chip chip, const PassOptions& options) {
  if (target.subgroup_size != 32 && target.subgroup_size != 64)
    fail("{}: {} has subgroups of 32 or 64, not {}", module.name, name_of(chip), target.subgroup_size);
  const size_t resource_count = module.interface.resources.size();
  lower_for(module, target, chip, options);
  Compiled compiled{.has_message_log = module.interface.resources.size() > resource_count};
  Binary& binary = compiled.binary;
  try {
    const VariableLayout layout = lay_out_variables(module);
    binary = {.name = module.entry().name(),
              .gpu = {chip, target.subgroup_size},
              .workgroup_size = {module.interface.invocations(), 1, 1},
              .lds_bytes = layout.size(Space::shared),
              .scratch_bytes = layout.size(Space::private_)};
    compiled.take_constants({module, layout});
    compiled.code = generate(module, layout, binary, options);
  } catch (const InputError& limit) {
    fail("{}: for {}: {}", module.name, name_of(chip), limit.what());
  }
  describe_arguments(module.interface, binary);
  options.run_timed("assemble", [&] { assemble(compiled.code, binary); });
  module.interface.resources.resize(resource_count);
  return compiled;
}

}  // namespace lanewise::rdna
