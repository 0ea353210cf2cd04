#include "target/rdna/compiler/selection.h"

#include "support/bits.h"
#include "support/error.h"
#include "target/rdna/compiler/anchors.h"
#include "target/rdna/compiler/convention.h"
#include "target/rdna/isa/kernel_descriptor.h"

namespace lanewise::rdna {
namespace {

constexpr uint16_t kScalarLoadLatency = 30;

// Emits into the first block, which comes before all control flow.
auto at_start(Emitter& out, const std::invocable auto& emit) {
  const BlockIndex current = out.block();
  out.move_to(0);
  auto result = emit();
  out.move_to(current);
  return result;
}

Words select_query(Selection& s, const Operation& operation) {
  const uint32_t axis = operation.attributes.index;
  switch (operation.op) {
    case Op::local_index: return s.local_index();
    case Op::workgroup_id: return s.workgroup_id(axis);
    case Op::workgroup_count: return s.argument(4 * axis);
    case Op::push_constants:
      return emit_sum(s.out, Op::iadd, s.arguments_address(), {constant(s.push_constants_offset()), constant(0)});
    default: fail("{}: {} is not supported", s.module.describe(operation.location), name_of(operation.op));
  }
}

Words select_value(Selection& s, const Operation& operation) {
  const Op op = operation.op;
  if (has(op, Property::convergent)) return select_across_lanes(s, operation);
  if (op == Op::buffer || op == Op::buffer_size || op == Op::points_into) return select_resource(s, operation);
  if (!has(op, Property::arithmetic)) return select_query(s, operation);
  if (op == Op::bitcast) return s[operation.operands[0]];
  if (op == Op::select) return select_choice(s, operation);
  const Type type = s.function.type(operation.result());
  if (type == Type::i1) return select_boolean(s, operation);
  const bool involves_float = is_float(type) || is_float(s.function.type(operation.operands[0]));
  return involves_float ? select_float(s, operation) : select_integer(s, operation);
}

// Tells whether to move the result to an SGPR. That is done for a uniform integer that was computed from a divergent or
// a float operand, because its users can then probably run on the scalar unit.
bool is_worth_making_scalar(const Selection& s, const Operation& operation) {
  const Value result = operation.result();
  if (!is_integer(s.function.type(result)) || !s.uniformity.is_uniform(result) || operation.op == Op::bitcast)
    return false;
  return std::ranges::any_of(operation.operands, [&](Value operand) {
    return !s.uniformity.is_uniform(operand) || is_float(s.function.type(operand));
  });
}

}  // namespace

Selection::Selection(const Module& for_module, const VariableLayout& with_layout, Selected& into, Binary& about)
    : LoweredKernel(for_module, with_layout, into.gpu.wave_size),
      anchors(find_anchors(function, ranges)),
      selected(into),
      binary(about),
      out(into),
      values_(function) {
  start();
}

void Selection::start() {
  out.add_block();
  std::vector<Virtual> inputs;
  const auto input = [&](Bank bank, size_t reg) {
    const Virtual temp = out.temp(bank);
    inputs.push_back(temp.placed(Virtual::Placement::fixed, static_cast<uint32_t>(reg)));
    return temp;
  };
  for (size_t reg = 0; reg < 2; ++reg) arguments_address_.push_back(input(Bank::scalar, reg));
  for (const Operation& operation : function) {
    if (operation.op == Op::workgroup_id) binary.uses_workgroup_id[operation.attributes.index] = true;
  }
  // The registers in which the workgroup's ids arrive depend on whether the kernel has scratch memory, which is not
  // known until spilling. This assumes that it has none; otherwise lower.cpp moves the ids to these registers.
  Binary without_scratch = binary;
  without_scratch.scratch_bytes = 0;
  for (size_t axis = 0, reg = user_sgpr_count(without_scratch); axis < 3; ++axis) {
    if (binary.uses_workgroup_id[axis]) workgroup_ids_[axis] = input(Bank::scalar, reg++);
  }
  local_index_ = input(Bank::vector, 0);
  out.program().add_start(inputs);
  note_argument_use(push_constants_offset());
}

Words Selection::operator[](Value value) {
  if (const std::optional<uint32_t> variable = function.variable(value)) return address_of(*variable);
  const std::optional<Bits> bits = function.constant(value);
  if (!bits) return values_[value].words;
  if (function.type(value) == Type::i1) return *bits != 0 ? out.all_lanes() : constant(0);
  if (bit_width(function.type(value)) <= 32) return constant(*bits);
  return {constant(*bits & low_bits(32)), constant(*bits >> 32)};
}

uint32_t Selection::push_constants_offset() const {
  return resource_offset(static_cast<uint32_t>(module.interface.resources.size()));
}

Virtual Selection::argument(uint32_t offset) {
  const auto [known, is_new] = arguments_.try_emplace(offset);
  if (!is_new) return known->second;
  note_argument_use(offset + 4);
  const Detail detail{
      .modifiers = {.immediate = static_cast<int32_t>(offset)}, .can_merge = true, .can_read_beyond = true};
  return known->second = at_start(out, [&] {
           const Virtual word = out.emit(Opcode::s_load_dword, {arguments_address_, kOff}, &detail);
           out.last().effects.latency = kScalarLoadLatency;
           return word;
         });
}

Words Selection::constants_address() {
  if (constants_address_) return *constants_address_;
  constants_address_ = at_start(out, [&] {
    const Words here = out.emit_wide(Opcode::s_getpc_b64, {});
    const Virtual low = out.emit(Opcode::s_add_u32, {here[0], constant(0)}, {.addresses_constants = true});
    out.last().effects.is_glued = true;
    return Words(low, out.emit(Opcode::s_addc_u32, {here[1], constant(0)}));
  });
  return *constants_address_;
}

Virtual Selection::aperture(Space space) {
  const auto [known, is_new] = apertures_.try_emplace(space);
  const Virtual base = physical(space == Space::shared ? Register::shared_base : Register::private_base);
  if (is_new) known->second = at_start(out, [&] { return out.emit_wide(Opcode::s_mov_b64, {base})[1]; });
  return known->second;
}

Words Selection::address_of(uint32_t variable) {
  const Virtual offset = constant(layout.offset(variable));
  const Space space = module.variables[variable].space;
  if (space != Space::constant) return {offset, aperture(space)};
  return emit_sum(out, Op::iadd, constants_address(), {offset, constant(0)});
}

void select_operation(Selection& s, const Operation& operation) {
  if (has(operation.op, Property::access)) {
    select_access(s, operation);
  } else if (has(operation.op, Property::atomic)) {
    select_synchronization(s, operation);
  } else if (operation.op != Op::pause) {
    const Words words = select_value(s, operation);
    const bool moves = !words.is_scalar() && is_worth_making_scalar(s, operation);
    s.define(operation.result(), moves ? s.out.in_bank(Bank::scalar, words) : words);
  }
}

Selected select_instructions(const Module& module, const VariableLayout& layout, Binary& binary) {
  Selected selected{binary.gpu};
  Selection selection(module, layout, selected, binary);
  select_control_flow(selection);
  return selected;
}

}  // namespace lanewise::rdna
