// Prepares a module for instrumentation: inlines its calls, promotes its variables and adds the bounds checks.

#include <fmt/format.h>

#include <algorithm>

#include "ir/expression.h"
#include "passes/guard.h"
#include "passes/private_accesses.h"
#include "passes/stage_lowering.h"
#include "tools/finding.h"
#include "tools/sanitizer/instrument.h"

namespace lanewise::sanitizer {
namespace {

constexpr uint32_t kMarkerBytes = 8;

// A private variable that is promoted to SSA values would read as 0 before its first write, which would hide the bug.
// So this rewriter first fills it from a marker: a variable whose contents no pass knows, and whose loads the
// instrumentation treats as undefined.
class Marker final : public Rewriter {
 public:
  Marker(Module& module, bool keeps_reads) : Rewriter(module.entry()), module_(module), keeps_reads_(keeps_reads) {}

 protected:
  void visit(const Instruction& instruction) override {
    if (instruction.position == 1) {
      out().set_location({});
      for (const auto& [variable, accesses] : private_accesses(module_, source())) {
        const auto moves_pointer = [&](const Instruction* it) { return source().access_type(*it) == Type::ptr; };
        if (std::ranges::any_of(accesses, moves_pointer)) continue;
        keeps_reads_ ? keep_in_memory(variable) : mark(variable, accesses);
      }
      out().set_location(instruction.location);
    }
    copy(instruction);
  }

 private:
  // Emits a dummy load at an offset that is not constant, which stops the variable from being promoted to SSA values.
  // The load is later removed as dead code.
  void keep_in_memory(uint32_t variable) {
    out().load(Type::i8, out().address(variable), out().emit(Op::local_index),
               {.space = Space::private_, .is_trusted = true});
  }

  // Fills the variable with loads from a new marker variable, which stand for undefined values. It does nothing if an
  // access has no fixed offset, or if accesses of different sizes overlap. In the latter case the variable is promoted
  // in whole words, so written bytes would seem undefined too.
  void mark(uint32_t variable, std::span<const Instruction* const> accesses) {
    std::map<uint32_t, Type> slots;
    for (const Instruction* access : accesses) {
      const Type type = source().access_type(*access);
      const std::optional<uint32_t> start = fixed_offset(source(), *access, module_.variables[variable]);
      if (!start) return;
      for (uint32_t i = 0; i < Function::access_count(*access); ++i) {
        if (byte_size(slots.emplace(*start + (i * byte_size(type)), type).first->second) != byte_size(type)) return;
      }
    }
    uint32_t end = 0;
    for (const auto& [offset, type] : slots) {
      if (std::exchange(end, offset + byte_size(type)) > offset) return;
    }
    const uint32_t marker = module_.add_variable({module_.variables[variable].name, Space::shared, kMarkerBytes});
    for (const auto& [offset, type] : slots) {
      const Value unwritten = out().load(type, out().address(marker), out().i32(0), {.space = Space::shared});
      out().store(out().address(variable), out().i32(offset), {&unwritten, 1}, kPrivate);
    }
  }

  Module& module_;
  bool keeps_reads_;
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
// would treat it as an empty buffer, or as the last image.
class ElementChecker final : public Guarder {
 public:
  explicit ElementChecker(Module& module) : Guarder(module.entry()), module_(module) {}

 protected:
  void visit(const Instruction& it) override {
    std::vector<const Instruction*> descriptors;
    if ((has(it.op, Property::access) || has(it.op, Property::image)) && !it.attributes.is_trusted) {
      for (const Value operand : it.operands.first(has(it.op, Property::image) ? 2 : 1)) {
        const Instruction* descriptor = source().producer(operand, Op::buffer);
        if (descriptor != nullptr && may_stray(*descriptor)) descriptors.push_back(descriptor);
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
    const auto report = [&] {
      std::vector<Message>& messages = module_.interface.messages;
      const std::string format =
          escape_for_printf(fmt::format("{}: {}", module_.describe(it.location), label_of(resource)));
      out().append(Op::print, std::array<Value, 2>{element, element.number(resource.count)}, {},
                   {.index = static_cast<uint32_t>(messages.size())});
      messages.push_back({Message::Kind::finding, format + " has no descriptor %u, only %u", {Type::i32, Type::i32}});
    };
    guard(element < resource.count, it, [&] { check(it, descriptors.subspan(1)); }, report);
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

FlattenResult flatten(Module& module, const Target& target, const PassOptions& options, bool is_drawn) {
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
  flattening.first_marker = static_cast<uint32_t>(module.variables.size());
  // When `lanewise run` runs a graphics stage, generated code with no source line copies out its outputs. The stage's
  // variables are then kept in memory, so that a finding about an undefined value can name the line of a load or a
  // store.
  module.functions.back() = Marker(module, module.interface.lowered_from && !is_drawn).run();
  run({pass::promote_variables, pass::resolve_pointers});
  module.functions.back() = ElementChecker(module).run();
  const size_t first_message = messages.size();
  run({pass::check_bounds});
  flattening.overrun_buffers = overrun_buffers_in(module.entry(), first_message);
  run({pass::remove_dead_code});
  return flattening;
}

}  // namespace lanewise::sanitizer
