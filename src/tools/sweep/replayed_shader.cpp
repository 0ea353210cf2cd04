#include "tools/sweep/replayed_shader.h"

#include "ir/text.h"
#include "tools/hash.h"

namespace lanewise::sweep {
namespace {

using schedules::Freedom;

bool asks_about_subgroup(const Instruction& it) {
  return it.op == Op::subgroup_size || schedules::depends_on_subgroup(it);
}

bool is_atomic_or_volatile(const Instruction& it) {
  return (has(it.op, Property::access) && has(it.op, Property::atomic)) || it.attributes.is_volatile;
}

}  // namespace

ReplayedShader::ReplayedShader(Module module, CompileRequest request, ShaderContext context,
                               std::shared_ptr<const Engine> engine)
    : engine_(std::move(engine)),
      request_(std::move(request)),
      hash_(sanitizer::hash_of(print_module(module))),
      module_(flatten(std::move(module))),
      dependences_(module_.entry()),
      info_(module_, std::move(context)),
      uses_subgroups_(std::ranges::any_of(module_.entry(), asks_about_subgroup)),
      has_atomics_(std::ranges::any_of(module_.entry(), is_atomic_or_volatile)) {
  // A vertex or fragment shader has no workgroups of its own, and the code around it relies on the order of its lanes.
  if (module_.interface.lowered_from) return;
  is_affected_ = {true, schedules::can_reorder_lanes(module_), schedules::can_break_lock_step(module_),
                  schedules::can_withhold_reconvergence(module_, subgroup_size())};
}

Module ReplayedShader::flatten(Module module) const {
  // clang-format off
  run_passes(module, {
      pass::remove_hints,
      kInlining,
      pass::remove_hints,  // promoting a variable adds more
      pass::resolve_pointers,
      pass::remove_dead_code,
  }, {.has_calls = engine_->info().has_calls});
  // clang-format on
  return module;
}

std::shared_ptr<const ReplayedShader::Variant> ReplayedShader::variant(Key key) const {
  // The host chooses the order of the workgroups, so that needs no code of its own.
  std::optional<schedules::Schedule>& schedule = key.conditions.schedule;
  if (schedule && schedule->freedom() == Freedom::workgroup_order) schedule.reset();
  // Most shaders run alike at every size, and then each later run finds the first run's code in the cache on disk.
  if (!uses_subgroups_ && !has_atomics_) key.conditions.subgroup_size = kDefaultSubgroupSize;
  return variants_.find_or_make(key, [&] { return compile(key); });
}

// Reconvergence is withheld before the bounds checks add branches that the shader does not have. The other two
// schedules come last, so that the marks find the pointers as they were and events name the invocations that the
// shader sees.
std::shared_ptr<const ReplayedShader::Variant> ReplayedShader::compile(const Key& key) const {
  const auto& [size, schedule] = key.conditions;
  ReplayLayout layout;
  Module module = add_probes(module_, dependences_, key.tracing, layout);
  if (schedule && schedule->freedom() == Freedom::reconvergence) withhold_reconvergence(module, *schedule, size);
  run_passes(module, {pass::check_bounds}, {size, BoundsChecks::silent});
  add_marks(module, key.read_plane, layout);
  if (schedule && schedule->freedom() == Freedom::lane_order) reorder_lanes(module, *schedule);
  if (schedule && schedule->freedom() == Freedom::lock_step) break_lock_step(module, *schedule);
  const CompileRequest request{.target = {size, BoundsChecks::none, request_.target.known_states},
                               .passes = {.validate = request_.passes.validate,
                                          .skip = request_.passes.skip,
                                          .stress_lanes = request_.passes.stress_lanes},
                               .cache_folder = request_.cache_folder};
  return std::make_shared<Variant>(std::move(layout), engine_->make_kernel(std::move(module), request));
}

}  // namespace lanewise::sweep
