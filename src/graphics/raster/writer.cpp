#include "graphics/raster/writer.h"

#include "ir/rewriter.h"
#include "passes/standalone.h"

namespace lanewise::raster {
namespace {

constexpr uint32_t kWordBytes = 4;

class ShaderCopier final : public Rewriter {
 public:
  ShaderCopier(const Module& module, Builder& out, uint32_t outputs, const Writer::ReadInput& read_input)
      : Rewriter(module.entry(), out), inputs_(module.interface.inputs), outputs_(outputs), read_input_(read_input) {}

 protected:
  void visit(const Instruction& instruction) override {
    const uint32_t index = instruction.attributes.index;
    if (instruction.op == Op::input || instruction.op == Op::input_at) {
      const auto [port, component] = PortComponent::from(index);
      Exprs place;
      for (const Value operand : instruction.operands) place.emplace_back(out(), map(operand));
      bind(instruction.result(),
           read_input_(inputs_[port], inputs_[port].first_component + component, place).as(inputs_[port].type));
    } else if (instruction.op == Op::output) {
      out().store(out().address(outputs_), out().i32(index * kWordBytes), map_all(instruction.operands), kPrivate);
    } else {
      copy(instruction);
    }
  }

 private:
  std::span<const Port> inputs_;
  uint32_t outputs_;
  const Writer::ReadInput& read_input_;
};

}  // namespace

Writer::Writer(Module shader, uint32_t stream_count)
    : out(shader.entry().name(), {}, {}),
      module_(std::move(shader)),
      first_source_(static_cast<uint32_t>(interface().resources.size())),
      outputs_(module_.add_variable(
          {.name = "outputs", .size = static_cast<uint32_t>(interface().outputs.size()) * kSlotBytes})) {
  for (uint32_t source = 0; source < kSources; ++source)
    module_.interface.resources.push_back({"", kSetOfPorts, source});
  module_.interface.resources.back().count = stream_count;
}

Expr Writer::buffer(Source source, uint32_t element) {
  return {out, out.emit(Op::buffer, {number(element)}, {.index = first_source_ + static_cast<uint32_t>(source)})};
}

Expr Writer::read(Source source, Expr offset, size_t displacement, Type type) {
  Attributes attributes = kTrustedInput;
  attributes.displacement = static_cast<uint32_t>(displacement);
  return {out, out.load(type, buffer(source), offset, attributes)};
}

Expr Writer::constant(size_t offset, Type type, size_t index) {
  return read(Source::constants, number(0), offset + (index * kWordBytes), type);
}

std::optional<Expr> Writer::built_in_constant(BuiltIn built_in) {
  switch (built_in) {
    case BuiltIn::base_vertex: return constant(offsetof(Constants, base_vertex));
    case BuiltIn::base_instance: return constant(offsetof(Constants, base_instance));
    case BuiltIn::draw_index: return constant(offsetof(Constants, draw_index));
    case BuiltIn::view_index: return constant(offsetof(Constants, view_index));
    default: return std::nullopt;
  }
}

void Writer::run_shader(Expr is_active, const ReadInput& read_input) {
  for (uint32_t index = 0; index < interface().outputs.size(); ++index) {
    const Port& port = interface().outputs[index];
    out.store(out.address(outputs_), number(index * kSlotBytes),
              std::vector(port.components, out.constant(port.type, 0)), kPrivate);
  }
  when(is_active, [&] {
    const Instruction& root = module_.entry().root();
    const Instruction& block = out.begin_block();
    ShaderCopier(module_, out, outputs_, read_input).splice(root, root.body());
    if (out.is_reachable()) out.emit_break(block);
    out.end();
  });
}

std::optional<Expr> Writer::output(BuiltIn built_in, uint32_t location, uint32_t component) {
  for (uint32_t index = 0; index < interface().outputs.size(); ++index) {
    const Port& port = interface().outputs[index];
    const uint32_t own = component - port.first_component;
    if (port.built_in != built_in || port.location != location || own >= port.components) continue;
    const Expr offset = number(PortComponent{index, own}.index() * kWordBytes);
    return Expr(out, out.load(port.type, out.address(outputs_), offset, kPrivate)).as(Type::i32);
  }
  return std::nullopt;
}

Expr Writer::output_or(BuiltIn built_in, uint32_t location, uint32_t component, Expr otherwise) {
  return output(built_in, location, component).value_or(otherwise).as(otherwise.type());
}

Module Writer::finish(uint32_t invocations) {
  out.emit_yield();
  module_.functions.back() = out.finish();
  module_.interface.stage = Stage::compute;
  module_.interface.workgroup_size = {invocations, 1, 1};
  module_.interface.inputs.clear();
  module_.interface.outputs.clear();
  return std::move(module_);
}

}  // namespace lanewise::raster
