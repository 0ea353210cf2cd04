// Before: memory is addressed in bytes.
// After: memory is arrays, as in SPIR-V. A variable is accessed as one type throughout, push constants as i32, and a
// uniform buffer as 32-bit values. Each access moves one element, and its offset is a constant or `index <<
// log2(size)`. Only a load from a uniform buffer may keep several values and a displacement, and its index counts
// vectors of 16 bytes.

#include <map>

#include "analysis/objects.h"
#include "ir/expression.h"
#include "ir/rewriter.h"
#include "spirv/write/memory.h"
#include "spirv/write/passes.h"
#include "support/bits.h"
#include "support/error.h"

namespace lanewise::to_spirv {
namespace {

Type bits_of(Type type) { return integer_type(8 * byte_size(type)); }

Expr to_bits(Expr value) {
  return value.type() == Type::i1 ? select(value, 1, value.with(value.builder().constant(Type::i8, 0)))
                                  : value.as_integer();
}

Expr from_bits(Expr bits, Type type) { return type == Type::i1 ? differs(bits, 0) : bits.as(type); }

// Returns offset >> shift, if the way the offset is computed shows that no bits are lost. The result is usually the
// index that the source wrote.
std::optional<Expr> exact_quotient(Expr offset, unsigned shift, unsigned depth = 0) {
  constexpr unsigned kMostDepth = 8;
  const Function& function = offset.builder().function();
  if (const std::optional<Bits> constant = function.constant(offset))
    return (*constant & low_bits(shift)) == 0 ? std::optional(shift_right_signed(offset, shift)) : std::nullopt;
  const Position definition = function.info(offset).definition;
  if (function.info(offset).kind != ValueInfo::Kind::result || function[definition].operands.size() != 2 ||
      depth == kMostDepth)
    return std::nullopt;
  const Op op = function[definition].op;
  const Expr a = offset.with(function[definition].operands[0]);
  const Expr b = offset.with(function[definition].operands[1]);
  if (const std::optional<Bits> count = op == Op::shl ? function.constant(b) : std::nullopt; count && *count >= shift)
    return *count == shift ? a : a << static_cast<unsigned>(*count - shift);
  if (op != Op::imul && op != Op::iadd && op != Op::isub) return std::nullopt;
  const std::optional<Expr> right = exact_quotient(b, shift, depth + 1);
  const std::optional<Expr> left = op == Op::imul ? a : exact_quotient(a, shift, depth + 1);
  return left && right ? std::optional(left->apply(op, *right)) : std::nullopt;
}

Expr plus(Expr value, uint32_t constant) { return constant == 0 ? value : value + constant; }

// Holds a byte offset as a value plus a constant.
struct Offset {
  Expr varying;
  uint32_t constant;

  Offset operator+(uint32_t more) const { return {varying, constant + more}; }
  Expr whole() const { return plus(varying, constant); }

  // Returns the offset rounded down to an element of this size.
  Expr of_element(uint32_t size) const {
    const unsigned shift = trailing_zeros(size);
    const std::optional<Expr> index = size == 1 ? varying : exact_quotient(varying, shift);
    return (index ? plus(*index, constant >> shift) : whole() >> shift) << shift;
  }
};

class Indexer final : public Rewriter {
 public:
  explicit Indexer(const Shader& shader) : Rewriter(shader.module.entry()), shader_(shader) {
    for (const Instruction& it : source()) {
      const std::optional<uint32_t> variable = accessed_variable(source(), it);
      if (variable) note(units_.try_emplace(*variable, source().access_type(it)).first->second, it);
    }
  }

 protected:
  void visit(const Instruction& instruction) override {
    if (!has(instruction.op, Property::access) || memory_of(shader_, instruction) == Memory::texel) {
      copy(instruction);
      return;
    }
    const Type type = source().access_type(instruction);
    const Offset start{{out(), map(instruction.offset())}, instruction.attributes.displacement};
    if (has(instruction.op, Property::atomic)) {
      visit_atomic(instruction, start);
    } else if (!loads_uniform_vector(instruction, start)) {
      for (uint32_t i = 0; i < instruction.results.size(); ++i)
        bind(instruction.results[i], load(instruction, start + (i * byte_size(type))));
      for (uint32_t i = 0; i < instruction.data().size(); ++i)
        store(instruction, start + (i * byte_size(type)), {out(), map(instruction.data()[i])});
    }
  }

 private:
  // Holds the element type that a variable is declared with. If all its accesses have one type, it is that type.
  // Otherwise it is an integer as wide as its atomics or, if it has none, as its narrowest access.
  struct Unit {
    Type type;
    bool is_atomic = false;
  };

  void note(Unit& unit, const Instruction& access) const {
    const Type type = source().access_type(access);
    if (has(access.op, Property::atomic)) {
      if (unit.is_atomic && unit.type != bits_of(type))
        fail("{}: one variable has atomics of 32 and of 64 bits", shader_.module.describe(access.location));
      unit = {bits_of(type), true};
    } else if (type != unit.type && !unit.is_atomic) {
      unit.type = bits_of(byte_size(type) < byte_size(unit.type) ? type : unit.type);
    }
  }

  Type unit_of(const Instruction& access) const {
    const Type type = source().access_type(access);
    if (const std::optional<uint32_t> variable = source().variable(access.base())) return units_.at(*variable).type;
    const Memory memory = memory_of(shader_, access);
    if (memory == Memory::push_constants || memory == Memory::uniform)
      return type == Type::f32 && memory == Memory::uniform ? type : Type::i32;
    return type == Type::i1 || type == Type::ptr ? bits_of(type) : type;
  }

  ValueRange emit(Op op, const Instruction& like, Offset at, Type unit, std::vector<Value> data,
                  Attributes attributes) {
    const Expr offset = memory_of(shader_, like) == Memory::address ? at.whole() : at.of_element(byte_size(unit));
    data.insert(data.begin(), {map(like.base()), offset});
    attributes.displacement = 0;
    return out().append(op, data, std::vector(op == Op::store || op == Op::atomic_store ? 0 : 1, unit), attributes);
  }

  ValueRange load_uniform(const Instruction& like, Value offset, uint32_t displacement, std::span<const Type> types) {
    Attributes attributes = like.attributes;
    attributes.displacement = displacement;
    return out().append(Op::load, std::array{map(like.base()), offset}, types, attributes);
  }

  bool loads_uniform_vector(const Instruction& load, Offset start) {
    const unsigned shift = trailing_zeros(kUniformVectorBytes);
    if (memory_of(shader_, load) != Memory::uniform || load.op != Op::load ||
        byte_size(source().access_type(load)) != 4)
      return false;
    const bool is_constant = out().function().constant(start.varying).has_value();
    const std::optional<Expr> index = exact_quotient(start.varying, shift);
    if (!is_constant && !index) return false;
    bind_all(load.results,
             load_uniform(load, index ? *index << shift : start.varying, start.constant, source().types(load.results)));
    return true;
  }

  Expr load_unit(const Instruction& like, Offset at, Type unit) {
    if (memory_of(shader_, like) != Memory::uniform)
      return {out(), emit(Op::load, like, at, unit, {}, like.attributes)[0]};
    const ValueRange vector = load_uniform(like, at.of_element(kUniformVectorBytes), 0, std::vector(4, unit));
    Expr word(out(), vector[0]);
    for (uint32_t i = 1; i < vector.size(); ++i)
      word = select(equal((at.whole() >> 2U) & 3, i), word.with(vector[i]), word);
    return word;
  }

  static Expr bit_within(Offset at, Type unit) { return (at.whole() & (byte_size(unit) - 1)) * 8; }

  Expr load(const Instruction& like, Offset at) {
    const Type type = source().access_type(like);
    const Type unit = unit_of(like);
    const Expr first = load_unit(like, at, unit);
    if (unit == type) return first;
    Expr bits =
        (byte_size(type) < byte_size(unit) ? first >> bit_within(at, unit) : first).resize_unsigned(bits_of(type));
    for (uint32_t byte = byte_size(unit); byte < byte_size(type); byte += byte_size(unit))
      bits = bits | (load_unit(like, at + byte, unit).resize_unsigned(bits.type()) << (8 * byte));
    return from_bits(bits, type);
  }

  void store(const Instruction& like, Offset at, Expr value) {
    const Type unit = unit_of(like);
    const uint32_t size = byte_size(value.type());
    if (size < byte_size(unit)) {
      // The store is done with atomics, because another invocation may be writing the rest of the element.
      const Expr bits = to_bits(value).resize_unsigned(unit);
      for (const auto& [combiner, operand] :
           {std::pair(Op::iand, ~(bits.bits(low_bits(8 * size)) << bit_within(at, unit))),
            std::pair(Op::ior, bits << bit_within(at, unit))})
        emit(Op::atomic_update, like, at, unit, {operand},
             {.space = like.attributes.space, .combiner = combiner, .scope = Scope::workgroup});
      return;
    }
    for (uint32_t byte = 0; byte < size; byte += byte_size(unit)) {
      const Expr part = unit == value.type()
                            ? value
                            : (byte == 0 ? to_bits(value) : to_bits(value) >> (8 * byte)).resize_unsigned(unit);
      emit(Op::store, like, at + byte, unit, {part}, like.attributes);
    }
  }

  // A device may lack atomics on floats, so atomic loads, stores and swaps work on an integer of the same width. Only
  // atomic_update keeps its type.
  void visit_atomic(const Instruction& atomic, Offset at) {
    const Type type = source().access_type(atomic);
    const Type unit = atomic.op == Op::atomic_update ? type : bits_of(type);
    std::vector<Value> data;
    for (const Value value : atomic.data()) data.push_back(Expr(out(), map(value)).as(unit));
    for (const Value old : emit(atomic.op, atomic, at, unit, data, atomic.attributes))
      bind(atomic.result(), Expr(out(), old).as(type));
  }

  const Shader& shader_;
  std::map<uint32_t, Unit> units_;
};

}  // namespace

void index_accesses(Shader& shader) { shader.module.functions.back() = Indexer(shader).run(); }

}  // namespace lanewise::to_spirv
