// Translates the instructions within one function's blocks. Each family of them has a file with a table of handlers.
#pragma once

#include "maths/matrix.h"
#include "spirv/read/context.h"

namespace lanewise::spirv {

// A SPIR-V value is represented by the list of its scalars, which are called its leaves.
using Leaves = Exprs;

// Holds what is known about a SPIR-V pointer: what it points to, and how to form its address.
struct Pointer {
  spv::StorageClass storage{};
  Layout layout;
  Value offset{};

  // `offset` counts bytes from the start of whichever of the next three fields is set.
  std::optional<Value> base;
  std::optional<uint32_t> resource;
  std::optional<spv::BuiltIn> built_in;

  // This picks one of the resource's descriptors. It is empty while the pointer is to the whole array of them.
  std::optional<Value> element;

  Leaves handles;                 // of an image or a sampler that was passed to a function
  std::optional<Value> is_valid;  // for a pointer to a texel, whether the texel exists
  uint32_t array_stride = 0;      // the ArrayStride of the pointer's own type
  uint32_t alignment = 0;         // the alignment that a load or store promises, or 0 if it gives none
  Semantics semantics;            // what a load or store says of itself in the Vulkan memory model

  // The remaining fields are set only for the sanitizer.
  struct Subscript {
    Value index;
    uint32_t length;
  };
  std::vector<Subscript> subscripts;   // the indices on the way here that may stray from their arrays
  bool needs_uniform_element = false;  // no NonUniform decoration covers `element`
  uint8_t checked_alignment = 0;

  uint64_t stride() const { return layout.is_explicit ? array_stride : layout.type->packed_size; }
};

// Turns the SPIR-V instructions of one function into IR, and remembers the IR values of each id.
class Translator {
 public:
  Translator(Context& module_context, Builder& builder) : context(module_context), out(builder) {}

  // Translates any instruction other than control flow.
  void translate(const Words& words);

  Leaves operand(Id id);
  // Returns the leaves of all the ids, one after another.
  Leaves operands(std::span<const Id> ids);
  Expr scalar(Id id);
  // The operand may be a matrix, or a vector, which becomes one column.
  maths::Matrix matrix(Id id);
  const SpvType& type_of(Id id);
  Pointer pointer(Id id);
  bool is_pointer(Id id) { return pointers_.contains(id) || context.find<GlobalVariable>(id) != nullptr; }
  const SpvType& result_type(const Words& words) { return context.type(words.result_type()); }

  // Gives the instruction its result, which must have the type that it declares.
  void define(const Words& words, Leaves leaves);
  void define(const Words& words, Expr leaf) { define(words, Leaves{leaf}); }
  // Returns the result that the instruction has been given, so that it can be changed.
  Leaves& leaves_of(const Words& words) { return objects_.at(words.result()).leaves; }
  void define_pointer(const Words& words, Pointer pointer);
  // Does what Builder::append does, but takes and returns leaves.
  Leaves append(Op op, const Leaves& inputs, std::span<const Type> results, const Attributes& attributes = {});
  // Emits a call, given the leaves of all its arguments, and returns the leaves of its result.
  Leaves call(Op op, uint32_t function, const Leaves& arguments);

  Expr expr(Value value) { return {out, value}; }
  Expr i32(uint32_t number) { return expr(out.i32(number)); }
  Expr boolean(bool value) { return expr(out.boolean(value)); }
  Expr query(Op op, uint32_t index = 0) { return expr(out.emit(op, {}, {.index = index})); }

  Context& context;
  Builder& out;

 private:
  // Holds a translated SPIR-V value as its type and one IR value for each of its scalars.
  struct Object {
    const SpvType* type;
    Leaves leaves;
  };

  // Translates the constant's instruction in a new Translator, which then has the constant as its only result.
  Translator evaluate(const AddressConstant& constant);

  ArenaMap<Id, Object> objects_;
  ArenaMap<Id, Pointer> pointers_;
  // This counts the constants that are being evaluated round this one. A module may make them refer to one another.
  uint32_t constant_depth_ = 0;
};

using Translation = std::function<void(Translator&, const Words&)>;

// Pairs a SPIR-V opcode with the function that translates it.
struct Handler {
  spv::Op op;
  Translation translate;
};

std::vector<Handler> arithmetic_handlers();
std::vector<Handler> atomic_handlers();
std::vector<Handler> composite_handlers();
std::vector<Handler> conversion_handlers();
std::vector<Handler> copy_handlers();
std::vector<Handler> fragment_handlers();
std::vector<Handler> image_handlers();
std::vector<Handler> memory_handlers();
std::vector<Handler> pointer_handlers();
std::vector<Handler> subgroup_handlers();
std::vector<Handler> variable_handlers();

// Holds one component of each of an instruction's operands, and the type of the result's component.
struct Components {
  Leaves operands;
  Type result = Type::i32;

  Expr operator[](size_t index) const {
    if (index >= operands.size()) fail("it has too few operands");
    return operands[index];
  }
};
using Formula = std::function<Expr(const Components&)>;

// Defines the instruction's result by applying `formula` to each component of the operands from `first` on. A scalar
// operand is used for every component.
void define_componentwise(Translator& translator, const Words& words, size_t first, const Formula& formula);
// Returns the formula that just applies `op`.
Formula operation(Op op);

Expr convert_float(Expr value, Type result, spv::FPRoundingMode mode);

}  // namespace lanewise::spirv
