#include "target/xe/compiler/selection.h"

#include "support/error.h"
#include "target/xe/compiler/addresses.h"

namespace lanewise::xe {
namespace {

const View kZero = View::immediate(0);

View select_query(Selection& s, const Operation& operation) {
  constexpr std::array<uint32_t, 3> kWorkgroupIds = {1, 6, 7};
  const uint32_t axis = operation.attributes.index;
  switch (operation.op) {
    case Op::local_index: return s.inputs.local_index();
    case Op::workgroup_id: return View::header(kWorkgroupIds[axis]);
    case Op::workgroup_count: return s.inputs.workgroup_count(axis);
    default: fail("{}: {} is not supported", s.module.describe(operation.location), name_of(operation.op));
  }
}

// Selects the operations that join and split the words of a 64-bit value. split_wide_integers leaves no other
// arithmetic on such a value.
Words select_regrouping(Selection& s, const Operation& operation) {
  const Words a = s.words(operation.operands[0]);
  const bool is_by_a_word = s.function.constant(operation.operands.back()) == 32;
  if (operation.op == Op::itrunc) return {a.low, {}};
  if (operation.op == Op::zext) return {select_integer(s, operation), kZero};
  if (operation.op == Op::shl && is_by_a_word) return {kZero, a.low};
  if (operation.op == Op::lshr && is_by_a_word) return {a.high, kZero};
  if (operation.op != Op::ior) internal_error("a 64-bit {} should have been lowered", name_of(operation.op));
  const auto unite = [&](View x, View y) {
    if (x.is(0) || y.is(0)) return x.is(0) ? y : x;
    return s.out.compute(Opcode::or_, DataType::ud, {x, y});
  };
  const Words b = s.words(operation.operands[1]);
  return {unite(a.low, b.low), unite(a.high, b.high)};
}

Words select_bitcast(Selection& s, const Operation& operation) {
  const Type type = s.function.type(operation.result());
  if (byte_size(type) == 8) return s.words(operation.operands[0]);
  return {s.out.widened(s[operation.operands[0]], byte_size(type)).as(data_type(type)), {}};
}

Words select_value(Selection& s, const Operation& operation) {
  const Op op = operation.op;
  if (has(op, Property::convergent)) return select_across_lanes(s, operation);
  if (op == Op::buffer || op == Op::buffer_size || op == Op::push_constants) return select_resource(s, operation);
  if (!has(op, Property::arithmetic)) return {select_query(s, operation), {}};
  if (op == Op::bitcast) return select_bitcast(s, operation);
  if (op == Op::select) return select_choice(s, operation);
  const Type to = s.function.type(operation.result());
  const Type from = s.function.type(operation.operands[0]);
  if (byte_size(to) == 8 || byte_size(from) == 8) return select_regrouping(s, operation);
  return {is_float(to) || is_float(from) ? select_float(s, operation) : select_integer(s, operation), {}};
}

bool computes_with_floats(const Function& function) {
  return std::ranges::any_of(function, [&](const Operation& it) {
    const bool computes = has(it.op, Property::arithmetic | Property::combines) && it.op != Op::bitcast;
    return computes && (is_float(function.type(it.result())) || is_float(function.type(it.operands.back())));
  });
}

void keep_subnormals(Selection& s) {
  constexpr uint32_t kOfEveryType = 0x4c0;
  const View control = View::fixed(File::control, 0);
  s.out.emit(Opcode::or_, control, {control, View::immediate(kOfEveryType, DataType::uw)});
}

}  // namespace

DataType data_type(Type type) {
  if (type == Type::f16) return DataType::hf;
  return type == Type::f32 ? DataType::f : unsigned_type(byte_size(type));
}

Selection::Selection(const Module& for_module, const VariableLayout& with_layout, Selected& into, Binary& about,
                     bool with_scalars)
    : LoweredKernel(for_module, with_layout, into.gpu.width),
      shared_accesses(accesses_to(*this, true)),
      global_accesses(accesses_to(*this, false)),
      keeps_scalars(with_scalars),
      selected(into),
      out(into),
      flags(out),
      inputs(out, into, about),
      are_all_lanes_active(module.interface.invocations() % into.gpu.width == 0),
      values_(function),
      is_scalar_boolean_(function) {
  out.add_block();
}

Words Selection::words(Value value) {
  if (const std::optional<uint32_t> variable = function.variable(value)) return pointer_to(*this, *variable);
  const std::optional<Bits> bits = function.constant(value);
  if (!bits) return values_[value];
  const Type type = function.type(value);
  if (type == Type::i1) return {View::immediate(-*bits), {}};
  if (byte_size(type) == 8) return {View::immediate(*bits), View::immediate(*bits >> 32)};
  return {View::immediate(*bits, is_float(type) ? data_type(type) : DataType::ud), {}};
}

void Selection::define(Value value, Words words) {
  for (View* word : {&words.low, &words.high}) {
    if (keeps_scalars || word->temp == kNoTemp || word->is_vector) continue;
    const Type type = function.type(value);
    *word = out.whole(type == Type::i1 ? number_of_boolean(*this, *word) : *word, Bank::vector);
    if (type == Type::f16 || type == Type::f32) *word = word->as(data_type(type));
  }
  values_[value] = words;
}

const Operation* Selection::absorbable(Value value, Op op) const {
  const Operation* source = function.producer(value, op);
  if (source == nullptr || uses.of(value).size() != 1) return nullptr;
  // The user must be in the same construct, because inside a nested loop the absorbed operation would run more often.
  return function[uses.of(value)[0]].parent == source->parent ? source : nullptr;
}

View pack(Selection& s, const Words& words) {
  const bool is_uniform = words.low.is_uniform() && words.high.is_uniform();
  const View packed = s.selected.temp(DataType::uq, is_uniform);
  s.out.emit(Opcode::mov, packed.as(DataType::ud, 0), {words.low});
  s.out.emit(Opcode::mov, packed.as(DataType::ud, 1), {words.high});
  return packed;
}

// Words that differ between lanes are copied out to vectors. The packed value is an array in the scalar bank, which
// cannot be spilled, so it should be live as briefly as possible.
Words unpack(Selection& s, View packed) {
  const auto word = [&](uint32_t part) {
    const View view = packed.as(DataType::ud, part);
    return view.is_uniform() ? view : s.out.whole(view, Bank::vector);
  };
  return {word(0), word(1)};
}

void select_operation(Selection& s, const Operation& operation) {
  const Op op = operation.op;
  if (op == Op::pause) return;
  if (has(op, Property::access)) {
    select_access(s, operation);
  } else if (has(op, Property::atomic)) {
    select_synchronization(s, operation);
  } else if (s.function.type(operation.result()) == Type::i1 && op != Op::bitcast) {
    select_boolean(s, operation);
  } else {
    s.define(operation.result(), select_value(s, operation));
  }
}

Selected select_instructions(const Module& module, const VariableLayout& layout, Binary& binary, bool keeps_scalars) {
  Selected selected{binary.gpu};
  Selection selection(module, layout, selected, binary, keeps_scalars);
  if (computes_with_floats(selection.function)) keep_subnormals(selection);
  select_control_flow(selection);
  selection.inputs.finish();
  return selected;
}

}  // namespace lanewise::xe
