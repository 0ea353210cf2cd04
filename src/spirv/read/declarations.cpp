// Reads types, constants and global variables.

#include <algorithm>

#include "spirv/common/image_formats.h"
#include "spirv/read/reflect.h"
#include "spirv/read/translator.h"
#include "support/bits.h"

namespace lanewise::spirv {
namespace {

using enum spv::Op;
using Kind = SpvType::Kind;

SpvType number_type(const Words& words) {
  if (words.op == OpTypeBool) return {.kind = Kind::scalar, .scalar = {Type::i1}};
  const bool floating = words.op == OpTypeFloat;
  if (floating && words.size() > 2) fail("only IEEE 754 floats are supported");
  for (const Type type : {Type::i8, Type::i16, Type::i32, Type::i64, Type::f16, Type::f32, Type::f64}) {
    if (is_float(type) == floating && bit_width(type) == words[1]) {
      return {.kind = Kind::scalar, .scalar = {type, !floating && words[2] != 0}};
    }
  }
  fail("a width of {} bits is not supported", words[1]);
}

SpvType vector_or_matrix_type(Context& context, const Words& words) {
  const bool is_vector = words.op == OpTypeVector;
  const SpvType& element = context.type(words[1]);
  if (element.kind != (is_vector ? Kind::scalar : Kind::vector)) fail("its elements have the wrong type");
  const uint32_t most = context.is_kernel ? 16 : 4;
  if (words[2] < 2 || words[2] > most) fail("it has {} elements; 2 to {} are allowed", words[2], most);
  return {.kind = is_vector ? Kind::vector : Kind::matrix, .element = &element, .count = words[2]};
}

SpvType array_type(Context& context, const Words& words) {
  const bool is_sized = words.op == OpTypeArray;
  if (is_sized && context.number(words[2]) == 0) fail("its length is 0");
  return {.kind = is_sized ? Kind::array : Kind::runtime_array,
          .element = &context.type(words[1]),
          .count = is_sized ? context.number(words[2]) : 0,
          .array_stride = context.annotations.find({words[0]}, spv::Decoration::ArrayStride).value_or(0)};
}

SpvType struct_type(Context& context, const Words& words) {
  const Annotations& annotations = context.annotations;
  SpvType type{.kind = Kind::struct_, .is_buffer_block = annotations.has({words[0]}, spv::Decoration::BufferBlock)};
  type.is_packed = annotations.has({words[0]}, spv::Decoration::CPacked);
  for (const Id member : words.from(1)) {
    const Subject subject{words[0], static_cast<uint32_t>(type.members.size())};
    type.members.push_back({&context.type(member), annotations.name(subject),
                            annotations.find(subject, spv::Decoration::Offset), traits_of(annotations, subject)});
  }
  return type;
}

SpvType function_type(Context& context, const Words& words) {
  SpvType type{.kind = Kind::function, .element = &context.type(words[1])};
  for (const Id parameter : words.from(2)) type.members.push_back({&context.type(parameter)});
  return type;
}

SpvType pointer_type(Context& context, const Words& words) {
  const auto storage = words.as<spv::StorageClass>(1);
  context.shader.reflection.uses_addresses |= storage == spv::StorageClass::PhysicalStorageBuffer;
  return {.kind = Kind::pointer,
          .element = words.op == OpTypePointer ? &context.type(words[2]) : nullptr,
          .array_stride = context.annotations.find({words[0]}, spv::Decoration::ArrayStride).value_or(0),
          .storage = context.is_kernel && storage == spv::StorageClass::UniformConstant ? kConstantMemory : storage};
}

SpvType image_type(Context& context, const Words& words) {
  if (words[7] >= kImageFormats.size()) fail("image format {} is not supported", words[7]);
  const auto dimension = words.as<spv::Dim>(2);
  const bool is_attachment = dimension == spv::Dim::SubpassData;
  if (is_attachment && !context.options.has_pipeline) fail("an input attachment needs a graphics pipeline");
  if (words[2] > static_cast<uint32_t>(spv::Dim::Cube) && dimension != spv::Dim::Buffer && !is_attachment) {
    fail("only 1D, 2D, 3D, cube and buffer images are supported");
  }
  auto shape = is_attachment ? SampleMode::Shape::plane : words.as<SampleMode::Shape>(2);
  if (dimension == spv::Dim::Buffer) shape = SampleMode::Shape::line;
  const auto access = words.size() > 8 ? words.as<spv::AccessQualifier>(8) : spv::AccessQualifier::ReadWrite;
  const SpvType& sampled = context.type(words[1]);
  return {.kind = Kind::image,
          .image = {.shape = shape,
                    .is_array = words[4] != 0,
                    .component = sampled.kind == Kind::void_ ? ScalarType{Type::f32} : sampled.scalar,
                    .format = kImageFormats[words[7]],
                    .is_buffer = dimension == spv::Dim::Buffer,
                    .is_read = access != spv::AccessQualifier::WriteOnly,
                    .is_written = access != spv::AccessQualifier::ReadOnly,
                    .is_sampled = words[6] == 1,
                    .is_multisampled = words[5] != 0,
                    .is_attachment = is_attachment}};
}

// Before SPIR-V 1.6 a uniform texel buffer may be declared as a sampled image, although it has no sampler.
SpvType sampled_image_type(Context& context, const Words& words) {
  const SpvType& image = context.type(words[1]);
  if (image.kind == Kind::image && image.image.is_buffer) return {.kind = Kind::image, .image = image.image};
  return {.kind = Kind::sampled_image, .element = &image};
}

std::optional<SpvType> read_type(Context& context, const Words& words) {
  switch (words.op) {
    case OpTypeVoid: return SpvType{};
    case OpTypeBool:
    case OpTypeInt:
    case OpTypeFloat: return number_type(words);
    case OpTypeVector:
    case OpTypeMatrix: return vector_or_matrix_type(context, words);
    case OpTypeArray:
    case OpTypeRuntimeArray: return array_type(context, words);
    case OpTypeStruct: return struct_type(context, words);
    case OpTypeFunction: return function_type(context, words);
    case OpTypePointer:
    case OpTypeForwardPointer: return pointer_type(context, words);
    case OpTypeImage: return image_type(context, words);
    case OpTypeOpaque: return SpvType{.kind = Kind::struct_};
    // Asynchronous copies are done at once, so an event holds nothing but the number that the sanitizer may give it.
    case OpTypeEvent: return SpvType{.kind = Kind::scalar, .scalar = {Type::i64}};
    case OpTypeSampler: return SpvType{.kind = Kind::sampler};
    case OpTypeSampledImage: return sampled_image_type(context, words);
    default: return std::nullopt;
  }
}

Bits scalar_constant(Context& context, const Words& words) {
  const SpvType& type = context.type(words.result_type());
  const bool is_number = words.op == OpConstant || words.op == OpSpecConstant;
  if (type.kind != Kind::scalar || is_number == (type.scalar.type == Type::i1)) fail("it has the wrong type");
  const unsigned width = bit_width(type.scalar.type);
  Bits bits = words.op == OpConstantTrue || words.op == OpSpecConstantTrue ? 1 : 0;
  if (is_number) bits = words[2] | (width > 32 ? Bits{words[3]} << 32 : 0);
  if (const std::optional<uint32_t> id = context.annotations.find({words.result()}, spv::Decoration::SpecId)) {
    const SpecializationConstant about{*id, context.annotations.name({words.result()}), type.scalar};
    context.shader.reflection.specialization_constants.push_back(about);
    if (context.options.specialize) bits = context.options.specialize(about).value_or(bits);
  }
  return is_number ? bits & low_bits(width) : Bits{bits != 0};
}

// Evaluates an instruction whose operands are constants. It is translated into a scratch builder, which folds it.
std::vector<Bits> fold_instruction(Context& context, const Words& words) {
  Builder scratch("", {}, {});
  Translator translator(context, scratch);
  translator.translate(words);
  std::vector<Bits> leaves;
  for (const Expr leaf : translator.operand(words.result())) {
    const std::optional<Bits> known = scratch.function().constant(leaf);
    if (!known) fail("its result is not a constant");
    leaves.push_back(*known);
  }
  return leaves;
}

std::vector<uint32_t> operands_without_opcode(const Words& words) {
  std::vector<uint32_t> operands = {words.result_type(), words.result()};
  std::ranges::copy(words.from(3), std::back_inserter(operands));
  return operands;
}

std::optional<AddressConstant> read_address_constant(Context& context, const Words& words) {
  const bool is_operation = words.op == OpSpecConstantOp;
  const bool is_composite = words.op == OpConstantComposite || words.op == OpSpecConstantComposite;
  if (!context.is_kernel || (!is_operation && !is_composite && words.op != OpConstantSampler)) return std::nullopt;
  AddressConstant constant{&context.type(words.result_type()),
                           is_composite ? OpCompositeConstruct : words.op,
                           {words.operands.begin(), words.operands.end()}};
  if (words.op == OpConstantSampler) return constant;
  if (is_operation) {
    constant.op = words.as<spv::Op>(2);
    constant.operands = operands_without_opcode(words);
  }
  bool has_address = is_operation && constant.type->kind == Kind::pointer;
  for (const Id id : std::span(constant.operands).subspan(2))
    has_address |= context.find<AddressConstant>(id) != nullptr || context.find<GlobalVariable>(id) != nullptr;
  return has_address ? std::optional(std::move(constant)) : std::nullopt;
}

std::optional<Constant> read_large_constant(Context& context, const Words& words) {
  constexpr std::array kOfComposites = {OpConstantComposite,
                                        OpSpecConstantComposite,
                                        OpUndef,
                                        OpConstantCompositeReplicateEXT,
                                        OpSpecConstantCompositeReplicateEXT,
                                        OpConstantNull};
  if (std::ranges::count(kOfComposites, words.op) == 0) return std::nullopt;
  const std::span<const Id> parts = words.from(2);
  Constant constant{.type = &context.type(words.result_type())};
  if (!constant.is_large()) return std::nullopt;
  constant.parts.assign(parts.begin(), parts.end());
  return constant;
}

// Evaluates a composite constant. Only the result stays in memory, so the temporary copies of its parts are not counted
// against the limit that Context::account_for enforces.
std::vector<Bits> composite_constant(Context& context, const Words& words) {
  const size_t held = context.progress.leaves;
  std::vector<Bits> leaves = fold_instruction(context, {OpCompositeConstruct, words.operands, words.offset});
  context.progress.leaves = held + leaves.size();
  return leaves;
}

std::optional<std::vector<Bits>> read_constant(Context& context, const Words& words) {
  switch (words.op) {
    case OpConstantTrue:
    case OpConstantFalse:
    case OpConstant:
    case OpSpecConstantTrue:
    case OpSpecConstantFalse:
    case OpSpecConstant: return std::vector{scalar_constant(context, words)};
    case OpConstantComposite:
    case OpSpecConstantComposite: return composite_constant(context, words);
    case OpConstantCompositeReplicateEXT:
    case OpSpecConstantCompositeReplicateEXT:
      return fold_instruction(context, {OpCompositeConstructReplicateEXT, words.operands, words.offset});
    case OpConstantNull:
    case OpUndef: return fold_instruction(context, {OpUndef, words.operands, words.offset});
    case OpSpecConstantOp:
      return fold_instruction(context, {words.as<spv::Op>(2), operands_without_opcode(words), words.offset});
    default: return std::nullopt;
  }
}

void read_variable(Context& context, const Words& words) {
  const SpvType& type = context.type(words.result_type());
  if (type.kind != Kind::pointer || type.element == nullptr || !type.element->is_data())
    fail("its type is not a pointer to data");
  context.declare(words.result(), GlobalVariable{&type, words.size() > 3 ? std::optional(words[3]) : std::nullopt});
  context.global_variables.push_back(words.result());
  if (!context.is_kernel) context.volatiles.add(type, traits_of(context.annotations, {words.result()}).is_volatile);
  reflect_variable(context, words.result());
}

}  // namespace

MemberTraits traits_of(const Annotations& annotations, Subject subject) {
  using enum spv::Decoration;
  return {.matrix_stride = annotations.find(subject, MatrixStride).value_or(0),
          .row_major = annotations.has(subject, RowMajor),
          .is_volatile = annotations.has(subject, Volatile) || annotations.has(subject, Coherent),
          .read_only = annotations.has(subject, NonWritable),
          .is_aliased = annotations.has(subject, Aliased)};
}

bool read_declaration(Context& context, const Words& words) {
  if (std::optional<SpvType> type = read_type(context, words)) {
    type->id = words[0];
    type->name = context.annotations.name({words[0]});
    type->is_of_kernel = context.is_kernel;
    type->complete();
    // The memory behind a physical pointer has no OpVariable, so its volatile members are recorded from the pointer's
    // type.
    if (type->storage == spv::StorageClass::PhysicalStorageBuffer) context.volatiles.add(*type, false);
    auto* forward = context.find<SpvType>(words[0]);
    if (forward != nullptr && words.op == OpTypePointer && forward->element == nullptr &&
        forward->storage == type->storage && forward->handles == type->handles) {
      *forward = std::move(*type);
    } else {
      context.declare(words[0], std::move(*type));
    }
  } else if (words.op == OpUndef && !context.type(words.result_type()).is_sized) {
    // An OpUndef of an unsized type is valid, though nothing can use it.
  } else if (std::optional<Constant> large = read_large_constant(context, words)) {
    context.declare(words.result(), std::move(*large));
  } else if (std::optional<AddressConstant> address = read_address_constant(context, words)) {
    context.declare(words.result(), std::move(*address));
  } else if (std::optional<std::vector<Bits>> leaves = read_constant(context, words)) {
    context.declare(words.result(), Constant{.type = &context.type(words.result_type()),
                                             .leaves = std::move(*leaves),
                                             .is_undef = words.op == OpUndef});
  } else if (words.op == OpVariable) {
    read_variable(context, words);
  } else {
    return false;
  }
  return true;
}

}  // namespace lanewise::spirv
