// Writes types, constants and global variables.

#include <llvm/Support/SaveAndRestore.h>

#include <regex>

#include "frontend/clang/writer.h"
#include "support/error.h"

namespace lanewise::clang {
namespace {

using enum spv::Op;
using Capability = spv::Capability;
using Section = Assembler::Section;
using Storage = spv::StorageClass;

// An array with more elements than this is written as a struct of shorter arrays, because a constant of its type would
// not fit in one SPIR-V instruction.
constexpr uint64_t kLongestArray = 1 << 15;
constexpr uint32_t kFillerAlignment = 8;

Storage storage_of(const llvm::Type* pointer) {
  constexpr std::array kByAddressSpace = {Storage::Function, Storage::CrossWorkgroup, Storage::UniformConstant,
                                          Storage::Workgroup, Storage::Generic};
  const unsigned space = pointer->getPointerAddressSpace();
  if (space >= kByAddressSpace.size()) fail("address space {} is not supported", space);
  return kByAddressSpace[space];
}

std::string text_of(const auto& thing) {
  std::string text;
  llvm::raw_string_ostream(text) << thing;
  return text;
}

Id opaque_type(Assembler& out, const llvm::TargetExtType& type) {
  if (type.getName() == "spirv.Sampler") return out.type(OpTypeSampler);
  if (type.getName() == "spirv.Event") return out.type(OpTypeEvent);
  if (type.getName() != "spirv.Image") fail("the type {} is not supported", type.getName().str());
  Operands operands{out.type(OpTypeVoid)};
  for (const unsigned parameter : type.int_params()) operands.add(parameter);
  for (const auto needed :
       {Capability::ImageBasic, Capability::ImageReadWrite, Capability::Sampled1D, Capability::SampledBuffer}) {
    out.require(needed);
  }
  return out.type(OpTypeImage, operands);
}

}  // namespace

Writer::Writer(llvm::Module& source)
    : module(source), context(source.getContext()), instruction_set_(out.new_id()), hint_set_(out.new_id()) {
  for (const auto needed : {Capability::Addresses, Capability::Kernel, Capability::Linkage, Capability::GenericPointer,
                            Capability::Int8, Capability::Int16, Capability::Int64, Capability::Vector16}) {
    out.require(needed);
  }
  out.add(Section::preamble, OpExtension, {"SPV_KHR_non_semantic_info"});
  out.add(Section::preamble, OpExtInstImport, {instruction_set_, "OpenCL.std"});
  out.add(Section::preamble, OpExtInstImport, {hint_set_, spirv::kHintSet});
  out.add(Section::preamble, OpMemoryModel, {spv::AddressingModel::Physical64, spv::MemoryModel::OpenCL});
}

Id Writer::type(llvm::Type* type) {
  if (const Id known = types_.lookup(type)) return known;
  const Id made = make_type(type);
  return types_[type] = made;
}

Id Writer::array_type(Id element, uint64_t length) {
  // SPIR-V has no arrays of length 0, which may end a C struct. An empty struct stands in, since it takes no room
  // either.
  if (length == 0) return new_struct({});
  return out.type(OpTypeArray, {element, number(llvm::Type::getInt64Ty(context), static_cast<int64_t>(length))});
}

Id Writer::new_struct(const Operands& members) {
  const Id id = out.new_id();
  out.add(Section::globals, OpTypeStruct, {id, members});
  return id;
}

Id Writer::make_type(llvm::Type* source) {
  if (source->isVoidTy()) return out.type(OpTypeVoid);
  if (source->isIntegerTy(1)) return out.type(OpTypeBool);
  if (source->isIntegerTy()) return out.type(OpTypeInt, {source->getIntegerBitWidth(), 0});
  if (source->isHalfTy() || source->isFloatTy() || source->isDoubleTy()) {
    if (!source->isFloatTy()) out.require(source->isHalfTy() ? Capability::Float16 : Capability::Float64);
    return out.type(OpTypeFloat, {source->getScalarSizeInBits()});
  }
  if (source->isPointerTy()) return out.type(OpTypePointer, {storage_of(source), type(llvm::Type::getInt8Ty(context))});
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(source)) {
    return out.type(OpTypeVector, {type(vector->getElementType()), vector->getNumElements()});
  }
  if (const auto* opaque = llvm::dyn_cast<llvm::TargetExtType>(source)) return opaque_type(out, *opaque);
  if (source->isArrayTy()) {
    const Id element = type(source->getArrayElementType());
    const uint64_t length = source->getArrayNumElements();
    if (length <= kLongestArray) return array_type(element, length);
    const Id pieces = array_type(array_type(element, kLongestArray), (length - 1) / kLongestArray);
    return new_struct({pieces, array_type(element, ((length - 1) % kLongestArray) + 1)});
  }
  if (!source->isStructTy()) fail("the type {} is not supported", text_of(*source));
  Operands members;
  for (llvm::Type* member : source->subtypes()) members.add(type(member));
  const Id id = new_struct(members);
  if (llvm::cast<llvm::StructType>(source)->isPacked()) out.decorate(id, {spv::Decoration::CPacked});
  return id;
}

Id Writer::pointer_type(const llvm::Value* pointer, Id pointee) {
  return out.type(OpTypePointer, {storage_of(pointer->getType()), pointee});
}

llvm::Type* Writer::type_named(std::string_view name) const {
  static const std::regex kName(
      R"(^(?:u|unsigned )?(char|short|int|long|half|float|double)(?:(?: vector\[| __attribute__\(\(ext_vector_type\()(\d+))?\b)");
  const std::map<std::string, llvm::Type*> scalars = {
      {"char", llvm::Type::getInt8Ty(context)},    {"short", llvm::Type::getInt16Ty(context)},
      {"int", llvm::Type::getInt32Ty(context)},    {"long", llvm::Type::getInt64Ty(context)},
      {"half", llvm::Type::getHalfTy(context)},    {"float", llvm::Type::getFloatTy(context)},
      {"double", llvm::Type::getDoubleTy(context)}};
  std::cmatch parts;
  if (!std::regex_search(name.begin(), name.end(), parts, kName)) return nullptr;
  llvm::Type* scalar = scalars.at(parts[1]);
  return parts[2].matched ? llvm::FixedVectorType::get(scalar, std::stoi(parts[2])) : scalar;
}

Id Writer::constant(const llvm::Constant* constant) {
  const llvm::SaveAndRestore within(is_in_constant_, true);
  return value(constant);
}

Id Writer::make_array(const llvm::Constant* array, uint64_t length) {
  const Id element = type(array->getType()->getArrayElementType());
  Operands pieces;
  for (uint64_t start = 0;; start += kLongestArray) {
    const uint64_t end = std::min(start + kLongestArray, length);
    Operands elements;
    for (uint64_t i = start; i < end; ++i) elements.add(constant(array->getAggregateElement(static_cast<unsigned>(i))));
    const Id piece = out.constant(OpSpecConstantComposite, array_type(element, end - start), elements);
    if (end == length && start == 0) return piece;
    if (end == length) {
      const Id whole_pieces = out.constant(
          OpSpecConstantComposite, array_type(array_type(element, kLongestArray), start / kLongestArray), pieces);
      return out.constant(OpSpecConstantComposite, type(array->getType()), {whole_pieces, piece});
    }
    pieces.add(piece);
  }
}

Id Writer::make_constant(const llvm::Constant* source) {
  llvm::Type* of = source->getType();
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(source)) return make_variable(*variable);
  if (llvm::isa<llvm::ConstantExpr>(source)) {
    const llvm::SaveAndRestore within(is_in_constant_, true);
    return compute(*source);
  }
  if (llvm::isa<llvm::UndefValue>(source) && of->isTargetExtTy()) return out.constant(OpUndef, type(of));
  if (of->isIntegerTy(1)) return out.constant(source->isOneValue() ? OpConstantTrue : OpConstantFalse, type(of));
  if (of->isIntegerTy() || of->isFloatingPointTy()) {
    uint64_t bits = 0;
    if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(source)) bits = integer->getZExtValue();
    if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(source))
      bits = real->getValue().bitcastToAPInt().getZExtValue();
    return out.constant(OpConstant, type(of),
                        of->getScalarSizeInBits() > 32 ? Operands{bits, bits >> 32} : Operands{bits});
  }
  if (source->isNullValue() || llvm::isa<llvm::UndefValue>(source)) return out.constant(OpConstantNull, type(of));
  if (of->isArrayTy()) return make_array(source, of->getArrayNumElements());
  if (!of->isVectorTy() && !of->isStructTy()) fail("the constant {} is not supported", source->getName().str());
  Operands parts;
  for (unsigned i = 0; source->getAggregateElement(i) != nullptr; ++i)
    parts.add(constant(source->getAggregateElement(i)));
  return out.constant(of->isVectorTy() ? OpConstantComposite : OpSpecConstantComposite, type(of), parts);
}

void Writer::link(const llvm::GlobalValue& global, Id id) {
  // Static symbols and inline functions get no linkage, because they are not shared with other programs.
  if (global.hasLocalLinkage() || global.hasAvailableExternallyLinkage()) return;
  const auto kind = global.isDeclaration() ? spv::LinkageType::Import : spv::LinkageType::Export;
  out.decorate(id, {spv::Decoration::LinkageAttributes, std::string_view(global.getName()), kind});
}

Id Writer::make_variable(const llvm::GlobalVariable& variable) {
  const Id id = ids_[&variable] = out.new_id();
  const Storage storage = storage_of(variable.getType());
  Operands operands{pointer_type(&variable, type(variable.getValueType())), id, storage};
  if (variable.hasInitializer() && storage != Storage::Workgroup) operands.add(constant(variable.getInitializer()));
  out.add(Section::globals, OpVariable, operands);
  // clang puts the function's name and a dot in front of the name of a variable in local memory.
  name(id, variable.getName().substr(storage == Storage::Workgroup ? variable.getName().find('.') + 1 : 0));
  link(variable, id);
  if (variable.isConstant()) out.decorate(id, {spv::Decoration::Constant});
  out.decorate(id, {spv::Decoration::Alignment, variable.getAlign().valueOrOne().value()});
  return id;
}

Id Writer::built_in(spv::BuiltIn built_in, llvm::Type* of) {
  Id& id = built_ins_[built_in];
  if (id == 0) {
    const Id pointer = out.type(OpTypePointer, {Storage::Input, type(of)});
    out.add(Section::globals, OpVariable, {pointer, id = out.new_id(), Storage::Input});
    out.decorate(id, {spv::Decoration::BuiltIn, built_in});
  }
  return emit(OpLoad, of, {id});
}

Id Writer::filler(uint64_t size, uint8_t byte) {
  Id& id = fillers_[{size, byte}];
  if (id != 0) return id;
  const std::vector contents(size, byte);
  const llvm::Constant* bytes = llvm::ConstantDataArray::get(context, llvm::ArrayRef(contents));
  const Id pointer = out.type(OpTypePointer, {Storage::UniformConstant, type(bytes->getType())});
  const Id initializer = constant(bytes);
  out.add(Section::globals, OpVariable, {pointer, id = out.new_id(), Storage::UniformConstant, initializer});
  out.decorate(id, {spv::Decoration::Alignment, kFillerAlignment});
  return id;
}

Id Writer::id_of(const llvm::Value* value) {
  if (const Id known = ids_.lookup(value)) return known;
  const auto* fixed = llvm::isa<llvm::Function>(value) ? nullptr : llvm::dyn_cast<llvm::Constant>(value);
  const Id made = fixed != nullptr ? make_constant(fixed) : out.new_id();
  return ids_[value] = made;
}

Id Writer::pointee_of(const llvm::Value* pointer) {
  if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(pointer)) return type(local->getAllocatedType());
  if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(pointer)) return type(global->getValueType());
  const auto* argument = llvm::dyn_cast<llvm::Argument>(pointer);
  if (argument != nullptr && argument->hasByValAttr()) return type(argument->getParamByValType());
  const llvm::MDNode* names =
      argument != nullptr ? argument->getParent()->getMetadata("kernel_arg_base_type") : nullptr;
  if (names == nullptr || argument->getParent()->getCallingConv() != llvm::CallingConv::SPIR_KERNEL) {
    return type(llvm::Type::getInt8Ty(context));
  }
  // A kernel's pointer argument keeps the element type of the source, so that tools that fill its buffer know what it
  // holds.
  llvm::Type* element = type_named(llvm::cast<llvm::MDString>(names->getOperand(argument->getArgNo()))->getString());
  return element != nullptr ? type(element) : out.type(OpTypeOpaque, {"data"});
}

void Writer::name(Id id, std::string_view text) {
  if (!text.empty()) out.add(Section::names, OpName, {id, text});
}

}  // namespace lanewise::clang
