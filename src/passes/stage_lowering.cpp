// The shader's instructions are copied into the kernel, with these changes:
//
//   input, input_at    ->  whatever the user of StageLowering supplies
//   output             ->  a store to a private variable, which is read after the shader has ended
//   derivative         ->  shuffles among the lanes of a quad
//   demote, is_helper  ->  a store to, or a load from, a private boolean
//   a discard          ->  the same store, and a jump to the end of the shader
//   a visible effect   ->  the same effect, in the lanes that are not helpers
//
// Sampling with an implicit level of detail is left to lower_images, which also treats each four lanes as a quad.

#include "passes/stage_lowering.h"

#include <utility>

#include "image/reader.h"
#include "ir/quads.h"
#include "passes/guard.h"

namespace lanewise {
namespace {

constexpr std::string_view kLiveName = "is_live";

Value offset_of(Builder& out, PortComponent at) { return out.i32(at.index() * kComponentBytes); }

// Emits the accesses to the variable that says whether an invocation is live, which means that it is not a helper.
class LiveFlag {
 public:
  LiveFlag(Builder& out, uint32_t variable) : out_(out), address_(out.address(variable)) {}

  Expr get() const { return {out_, out_.load(Type::i1, address_, out_.i32(0), kPrivate)}; }
  void set(Value is_live) const { out_.store(address_, out_.i32(0), {&is_live, 1}, kPrivate); }

 private:
  Builder& out_;
  Value address_;
};

// Copies the shader into the kernel that is being built.
class ShaderCopier final : public Guarder {
 public:
  ShaderCopier(const Module& shader, Builder& out, uint32_t outputs_variable, std::optional<LiveFlag> live,
               const StageLowering::ReadInput& read_input)
      : Guarder(shader.entry(), out),
        inputs_(shader.interface.inputs),
        outputs_variable_(outputs_variable),
        live_(live),
        read_input_(read_input) {}

  // The shader goes into a block, so that a return from it becomes a break.
  void copy_shader() {
    block_ = &out().begin_block();
    redirect(source().root(), *block_);
    visit_region(source().root().body());
    out().end();
    out().set_location({});
  }

 protected:
  void visit(const Instruction& it) override {
    if (it.op == Op::input || it.op == Op::input_at) {
      bind(it.result(), input(it));
    } else if (it.op == Op::output) {
      out().store(out().address(outputs_variable_), offset_of(out(), PortComponent::from(it.attributes.index)),
                  map_all(it.operands), kPrivate);
    } else if (live_) {
      visit_in_quad(it, *live_);
    } else {
      copy(it);
    }
  }

 private:
  Expr input(const Instruction& it) {
    const PortComponent at = PortComponent::from(it.attributes.index);
    std::vector<Expr> operands;
    for (const Value operand : it.operands) operands.emplace_back(out(), map(operand));
    return read_input_({inputs_[at.port], at, operands}).as(inputs_[at.port].type);
  }

  void visit_in_quad(const Instruction& it, const LiveFlag& live) {
    if (it.op == Op::derivative) {
      bind(it.result(), quad_derivative({out(), map(it.operands[0])}, static_cast<Derivative>(it.attributes.index)));
    } else if (it.op == Op::demote || it.op == Op::unreachable) {
      // A front end writes a discard as a demote that is followed by `unreachable`.
      live.set(out().boolean(false));
      if (it.op == Op::unreachable) out().emit_break(*block_);
    } else if (it.op == Op::is_helper) {
      bind(it.result(), ~live.get());
    } else if (is_visible_to_others(it)) {
      guard(live.get(), it, [&] { copy(it); });
    } else {
      copy(it);
    }
  }

  std::span<const Port> inputs_;
  uint32_t outputs_variable_;
  std::optional<LiveFlag> live_;
  const StageLowering::ReadInput& read_input_;
  const Instruction* block_ = nullptr;  // holds the copy of the shader
};

}  // namespace

StageLowering::StageLowering(const Module& shader)
    : out(shader.entry().name(), {}, {}),
      shader_(shader),
      kernel_{shader.name, shader.interface, shader.files, shader.variables, {}, shader.debug} {
  if (interface().is_rasterized()) live_variable_ = kernel_.add_variable({.name = std::string(kLiveName), .size = 1});
  const auto ports = static_cast<uint32_t>(interface().outputs.size());
  outputs_variable_ = kernel_.add_variable({.name = "outputs", .size = ports * kPortComponents * kComponentBytes});
}

void StageLowering::add_buffer(std::string name, uint32_t count) {
  std::vector<Resource>& resources = kernel_.interface.resources;
  resources.push_back({std::move(name), kSetOfPorts, static_cast<uint32_t>(resources.size()), count});
}

Expr StageLowering::buffer(uint32_t added, uint32_t element) {
  const auto resource = static_cast<uint32_t>(interface().resources.size()) + added;
  return {out, out.emit(Op::buffer, {number(element)}, {.index = resource})};
}

Expr StageLowering::run_shader(Expr is_active, Expr is_live, const ReadInput& read_input) {
  std::optional<LiveFlag> live;
  if (live_variable_) live.emplace(out, *live_variable_).set(is_live);
  for (uint32_t index = 0; index < interface().outputs.size(); ++index) {
    const Port& port = interface().outputs[index];
    out.store(out.address(outputs_variable_), offset_of(out, {index}),
              std::vector(port.components, out.constant(port.type, 0)), kPrivate);
  }
  image::when(is_active, [&] { ShaderCopier(shader_, out, outputs_variable_, live, read_input).copy_shader(); });
  return live ? live->get() : is_live;
}

Expr StageLowering::output(PortComponent at) {
  return {out,
          out.load(interface().outputs[at.port].type, out.address(outputs_variable_), offset_of(out, at), kPrivate)};
}

Module StageLowering::finish(uint32_t invocations_in_workgroup) {
  out.emit_yield();
  kernel_.functions.push_back(out.finish());
  Interface& lowered = kernel_.interface;
  lowered.lowered_from = std::exchange(lowered.stage, Stage::compute);
  lowered.workgroup_size = {invocations_in_workgroup, 1, 1};
  lowered.inputs.clear();
  lowered.outputs.clear();
  return std::move(kernel_);
}

bool is_visible_to_others(const Instruction& instruction) {
  const Op op = instruction.op;
  const bool writes_buffer =
      has(op, Property::access) && has(op, Property::writes) && instruction.attributes.space == Space::buffer;
  return writes_buffer || op == Op::image_store || op == Op::print;
}

std::optional<uint32_t> live_variable_of(const Module& kernel) {
  const std::optional<Stage> stage = kernel.interface.lowered_from;
  if (!stage || !kStageInfo[*stage].is_rasterized) return std::nullopt;
  // The search runs backwards, because one of the shader's own variables may have the same name.
  for (size_t index = kernel.variables.size(); index-- > 0;) {
    if (kernel.variables[index].name == kLiveName) return static_cast<uint32_t>(index);
  }
  return std::nullopt;
}

}  // namespace lanewise
