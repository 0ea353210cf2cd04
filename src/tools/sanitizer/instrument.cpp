#include "tools/sanitizer/instrument.h"

#include "tools/sanitizer/pointers.h"
#include "tools/sanitizer/values/checks.h"

namespace lanewise::sanitizer {
namespace {

// Each hook is called on the checks in this order.
constexpr std::array kChecks = {
    make_undefined_check,  make_bounds_check,     make_subscript_check,           make_alignment_check,
    make_permission_check, make_descriptor_check, make_subgroup_uniformity_check, make_workgroup_uniformity_check,
    make_async_copy_check,
};

// Walks the shader once, and lets every check add its code.
class Instrumenter final : public Rewriter {
 public:
  Instrumenter(Module& module, const InstrumentRequest& request, InstrumentedLayout& plan)
      : Rewriter(module.entry()), p_(module, *this, out(), request, plan), pointers_(p_) {
    for (const auto make : kChecks) checks_.push_back(make(p_));
  }

 protected:
  void visit(const Instruction& it) override {
    if (it.position == 1) {
      p_.set_helper({out(), out().boolean(false)});
      for (const auto& check : checks_) check->start();
    }
    if (const Instruction& parent = source()[it.parent]; parent.op == Op::loop && it.position == parent.position + 1) {
      for (const auto& check : checks_) check->enter_loop(parent);
    }
    for (const auto& check : checks_) check->before(it);
    if (std::ranges::none_of(checks_, [&](const auto& check) { return check->replace(it); })) emit(it);
    if (!out().is_reachable()) return;
    out().set_location(it.location);
    for (const auto& check : checks_) check->after(it);
  }

 private:
  void emit(const Instruction& it) {
    if (it.op == Op::print && it.attributes.index == p_.flattening.helper_message) {
      note_helper(it);
    } else if (needs_pointer_check(p_.module, it)) {
      pointers_.check_and_emit(it);
    } else {
      p_.find_unwritten_bytes(it);
      copy(it);
    }
  }

  // The first change of status is where the fragment shader starts, which in a draw happens once for each block.
  void note_helper(const Instruction& print) {
    if (!std::exchange(has_started_shader_, true) && p_.request.shader.context().is_drawn) p_.trace(Role::restart);
    p_.set_helper(p_.map(print.operands[0]));
  }

  Probes p_;
  PointerChecks pointers_;
  std::vector<std::unique_ptr<Check>> checks_;
  bool has_started_shader_ = false;
};

InstrumentedLayout start_layout(Module& module, const InstrumentRequest& request) {
  Interface& interface = module.interface;
  const auto add_resource = [&](uint32_t count) {
    const auto index = static_cast<uint32_t>(interface.resources.size());
    interface.resources.push_back({"sanitizer", UINT32_MAX, index, count});
    return index;
  };
  InstrumentedLayout plan;
  plan.thread_resource = add_resource(1);
  plan.clock_resource = add_resource(1);
  plan.switch_resource = add_resource(1);
  for (uint32_t resource = 0; resource < plan.thread_resource; ++resource) {
    if (request.may_be_unwritten[resource]) plan.bitmaps[resource] = add_resource(interface.resources[resource].count);
  }
  plan.follows_unwritten_bytes = std::ranges::count(request.may_be_unwritten, true) != 0;
  // A message of this kind is printed once for a whole gang.
  plan.flush_message = static_cast<uint32_t>(interface.messages.size());
  interface.messages.push_back({Message::Kind::finding, "flush"});
  if (request.flattening.helper_message)
    plan.helper_flag = module.add_variable({.name = "sanitizer", .size = sizeof(uint32_t)});
  return plan;
}

}  // namespace

// The checks see whole image operations. The traces are added once those are lowered, so they see each texel that a
// sample really reads, and the very bytes that a store writes.
InstrumentedLayout instrument(Module& module, const InstrumentRequest& request) {
  InstrumentedLayout plan = start_layout(module, request);
  module.functions.back() = Instrumenter(module, request, plan).run();
  // clang-format off
  run_passes(module, {
      pass::remove_hints,
      pass::lower_images,
      pass::simplify_regions,
      pass::fold,
      {"limit_counters", [&] { limit_counters(module); }},
      pass::fold_ranges,
      pass::fold,
  }, request.target, request.passes);
  // clang-format on
  add_traces(module, request, plan);
  return plan;
}

}  // namespace lanewise::sanitizer
