// Prepares a module for instrumentation: inlines its calls, promotes its variables and adds the bounds checks.

#include <fmt/format.h>

#include "ir/expression.h"
#include "ir/hint.h"
#include "passes/guard.h"
#include "passes/stage_lowering.h"
#include "tools/finding.h"
#include "tools/sanitizer/instrument.h"

namespace lanewise::sanitizer {
namespace {

// The SPIR-V reader starts the lifetime of a function's variable at each call. This rewriter starts those of all the
// other private variables, so that a read before their first write is found even once they are SSA values.
class LifetimeStarter final : public Rewriter {
 public:
  explicit LifetimeStarter(const Module& module) : Rewriter(module.entry()), lacks_start_(module.used_variables()) {
    for (size_t i = 0; i < module.variables.size(); ++i) {
      if (module.variables[i].space != Space::private_) lacks_start_[i] = false;
    }
    for (const Instruction& it : source()) {
      const std::optional<uint32_t> variable =
          it.op == Op::lifetime_start ? source().variable(it.base()) : std::nullopt;
      if (variable) lacks_start_[*variable] = false;
    }
  }

 protected:
  void visit(const Instruction& it) override {
    for (uint32_t variable = 0; it.position == 1 && variable < lacks_start_.size(); ++variable) {
      if (lacks_start_[variable]) out().append(Op::lifetime_start, std::array{out().address(variable)}, {});
    }
    copy(it);
  }

 private:
  std::vector<bool> lacks_start_;
};

// A fragment shader has a variable that says whether the invocation is live or only a helper, and promotion to SSA
// values will remove it. This rewriter adds a `print` of the new helper status after each store to it, so that
// instrument() can still find where the status changes.
class HelperAnnouncer final : public Rewriter {
 public:
  HelperAnnouncer(const Function& source, uint32_t live, uint32_t message)
      : Rewriter(source), live_(live), message_(message) {}

 protected:
  void visit(const Instruction& it) override {
    copy(it);
    if (it.op == Op::store && source().variable(it.base()) == live_)
      out().append(Op::print, std::array<Value, 1>{~Expr(out(), map(it.data()[0]))}, {}, {.index = message_});
  }

 private:
  uint32_t live_;
  uint32_t message_;
};

// Reports an index past the end of an array of descriptors, which no robustness feature defines. check_bounds alone
// would treat it as an empty buffer, or as the last image. This also hints at each use of a descriptor, which must come
// before its bounds check, because no access through a descriptor that was never written passes that.
class ElementChecker final : public Guarder {
 public:
  explicit ElementChecker(Module& module) : Guarder(module.entry()), module_(module) {}

 protected:
  void visit(const Instruction& it) override {
    std::vector<const Instruction*> descriptors;
    if ((has(it.op, Property::access) || has(it.op, Property::image)) && !it.attributes.is_trusted) {
      for (const Value operand : it.operands.first(has(it.op, Property::image) ? 2 : 1)) {
        const Instruction* descriptor = source().producer(operand, Op::buffer);
        if (descriptor != nullptr) descriptors.push_back(descriptor);
      }
    }
    check(it, descriptors);
  }

 private:
  const Resource& resource_of(const Instruction& descriptor) const {
    return module_.interface.resources[descriptor.attributes.index];
  }
  bool may_stray(const Instruction& descriptor) const {
    return source().constant(descriptor.operands[0]).value_or(UINT32_MAX) >= resource_of(descriptor).count;
  }

  void check(const Instruction& it, std::span<const Instruction* const> descriptors) {
    if (descriptors.empty()) {
      copy(it);
      return;
    }
    const Resource& resource = resource_of(*descriptors[0]);
    const Expr element(out(), map(descriptors[0]->operands[0]));
    const auto proceed = [&] {
      // OpenCL refuses to launch a kernel unless all its arguments are set.
      if (module_.interface.stage != Stage::kernel) {
        out().append(Op::hint, std::array<Value, 2>{element, element.number(descriptors[0]->attributes.index)}, {},
                     {.index = static_cast<uint32_t>(Hint::descriptor_use)});
      }
      check(it, descriptors.subspan(1));
    };
    const auto report = [&] {
      std::vector<Message>& messages = module_.interface.messages;
      const std::string format =
          escape_for_printf(fmt::format("{}: {}", module_.describe(it.location), label_of(resource)));
      out().append(Op::print, std::array<Value, 2>{element, element.number(resource.count)}, {},
                   {.index = static_cast<uint32_t>(messages.size())});
      messages.push_back({Message::Kind::finding, format + " has no descriptor %u, only %u", {Type::i32, Type::i32}});
    };
    may_stray(*descriptors[0]) ? guard(element < resource.count, it, proceed, report) : proceed();
  }

  Module& module_;
};

// Finds the buffer that each bounds message is about. check_bounds puts a message in the else branch of the `if` that
// holds its access. This must run before dead code is removed, since an unused load would be gone.
std::map<uint32_t, std::optional<uint32_t>> overrun_buffers_in(const Function& function, size_t first_message) {
  std::map<uint32_t, std::optional<uint32_t>> buffers;
  for (const Instruction& it : function) {
    if (it.op != Op::print || it.attributes.index < first_message) continue;
    const Instruction& access = function[it.parent + 1];
    if (!has(access.op, Property::access) || access.attributes.space != Space::buffer) continue;
    const Instruction* descriptor = function.producer(access.base(), Op::buffer);
    buffers[it.attributes.index] = descriptor != nullptr ? std::optional(descriptor->attributes.index) : std::nullopt;
  }
  return buffers;
}

}  // namespace

FlattenResult flatten(Module& module, const Target& target, const PassOptions& options) {
  Target reporting = target;
  reporting.bounds_checks = BoundsChecks::reported;
  reporting.checks_untraced_pointers = false;
  const auto run = [&](std::initializer_list<PipelineStep> passes) { run_passes(module, passes, reporting, options); };
  std::vector<Message>& messages = module.interface.messages;
  FlattenResult flattening;
  run({pass::inline_calls, pass::specialize_subgroups});
  if (const std::optional<uint32_t> live = live_variable_of(module)) {
    flattening.helper_message = static_cast<uint32_t>(messages.size());
    messages.push_back({Message::Kind::output, "helper", {Type::i1}});
    module.functions.back() = HelperAnnouncer(module.entry(), *live, *flattening.helper_message).run();
  }
  module.functions.back() = LifetimeStarter(module).run();
  run({pass::promote_variables, pass::resolve_pointers});
  module.functions.back() = ElementChecker(module).run();
  const size_t first_message = messages.size();
  run({pass::check_bounds});
  flattening.overrun_buffers = overrun_buffers_in(module.entry(), first_message);
  run({pass::remove_dead_code});
  return flattening;
}

}  // namespace lanewise::sanitizer
