// Writes OpenCL C's functions on numbers and memory.

#include <spirv/unified1/OpenCL.std.h>

#include "frontend/clang/call.h"
#include "support/text.h"

namespace lanewise::clang {
namespace {

using enum spv::Op;
using C = const Call&;
namespace cl = OpenCLLIB;

// OpenCL.std names its instructions as OpenCL C does, except for a leading letter that tells some overloads apart.
std::optional<uint32_t> standard_instruction(C call, const std::string& name) {
  static const std::map<std::string, uint32_t> kByName = {
#define NAME(number, text) {lower_case(text), number},
#include "spirv_names/OpenCLLIB.inc"
#undef NAME
  };
  if (call.parameters.empty()) return std::nullopt;
  const char letter = call.choose(0, 's', 'u', 'f');
  for (const std::string& candidate : {name, letter + name, fmt::format("{}_{}", letter, name)}) {
    if (kByName.contains(candidate)) return kByName.at(candidate);
  }
  return std::nullopt;
}

spv::FPRoundingMode rounding_of(const std::ssub_match& letter) {
  return static_cast<spv::FPRoundingMode>(std::string_view("ezpn").find(*letter.first));
}

Id convert(C call) {
  const bool is_to_float = call.result()->isFPOrFPVectorTy();
  const bool is_to_unsigned = call.parts[1].matched;
  const bool saturates = call.parts[2].matched;
  const bool is_from_float = call.type(0)->isFPOrFPVectorTy();
  spv::Op op = is_to_float ? call.choose(0, OpConvertSToF, OpConvertUToF, OpFConvert)
                           : call.choose(0, OpSConvert, OpUConvert, is_to_unsigned ? OpConvertFToU : OpConvertFToS);
  if (saturates && op == (is_to_unsigned ? OpSConvert : OpUConvert)) {
    return call.emit(is_to_unsigned ? OpSatConvertSToU : OpSatConvertUToS, {call[0]});
  }
  if (call.result() == call.type(0)) return call[0];
  const Id result = call.emit(op, {call[0]});
  if (saturates) call.writer.out.decorate(result, {spv::Decoration::SaturatedConversion});
  if (call.parts[3].matched && (is_to_float || is_from_float)) {
    call.writer.out.decorate(result, {spv::Decoration::FPRoundingMode, rounding_of(call.parts[3])});
  }
  return result;
}

Id load_vector(C call) {
  const bool is_half = call.parts[2].matched;
  llvm::Type* component = is_half ? llvm::Type::getHalfTy(call.writer.context) : call.result()->getScalarType();
  Operands operands{call[0], call.writer.pointer_to(call.source(1), component)};
  if (!call.result()->isVectorTy()) return call.writer.extended(cl::Vload_half, call.result(), operands);
  operands.add(std::stoi(call.parts[3]));
  return call.writer.extended(call.parts[1].matched ? cl::Vloada_halfn : (is_half ? cl::Vload_halfn : cl::Vloadn),
                              call.result(), operands);
}

Id store_vector(C call) {
  const bool is_half = call.parts[2].matched;
  llvm::Type* component = is_half ? llvm::Type::getHalfTy(call.writer.context) : call.type(0)->getScalarType();
  Operands operands{call[0], call[1], call.writer.pointer_to(call.source(2), component)};
  if (!is_half) return call.writer.extended(cl::Vstoren, call.result(), operands);
  operands.add(call.parts[3].matched ? rounding_of(call.parts[3]) : spv::FPRoundingMode::RTE);
  const uint32_t of_vector = call.parts[1].matched ? cl::Vstorea_halfn_r : cl::Vstore_halfn_r;
  return call.writer.extended(call.type(0)->isVectorTy() ? of_vector : uint32_t{cl::Vstore_half_r}, call.result(),
                              operands);
}

BuiltIn relation(std::string_view name, spv::Op op) {
  return {name, [op](C c) {
            return c.from_boolean(c.writer.emit(op, c.result()->getWithNewType(c.boolean()), c.arguments_from(0)));
          }};
}

Id test_signs(C call) {
  Writer& writer = call.writer;
  const Id negative =
      writer.emit(OpSLessThan, call.type(0)->getWithNewType(call.boolean()), {call[0], writer.number(call.type(0), 0)});
  if (!call.type(0)->isVectorTy()) return call.from_boolean(negative);
  return call.from_boolean(writer.emit(call.parts[0] == "any" ? OpAny : OpAll, call.boolean(), {negative}));
}

BuiltIn to_space(std::string_view name, spv::StorageClass storage) {
  return {name, [storage](C c) { return c.emit(OpGenericCastToPtrExplicit, {c[0], storage}); }};
}

// Writes get_fence. Shifting SPIR-V's memory semantics right turns its bits for workgroup and cross-workgroup memory
// into CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE.
Id fence_flags(C call) {
  const int shift = std::countr_zero(static_cast<uint32_t>(spv::MemorySemanticsMask::WorkgroupMemory));
  return call.emit(OpShiftRightLogical, {call.emit(OpGenericPtrMemSemantics, {call[0]}), call.writer.i32(shift)});
}

}  // namespace

std::optional<Id> write_standard(C call, const std::string& name) {
  const std::optional<uint32_t> instruction = standard_instruction(call, name);
  if (!instruction) return std::nullopt;
  Operands operands;
  for (size_t i = 0; i < call.size(); ++i) {
    operands.add(call.type(i)->isPointerTy()
                     ? call.writer.pointer_to(call.source(i), call.writer.type_named(call.parameters[i]))
                     : call.writer.spread(call.source(i), call.result()));
  }
  return call.writer.extended(*instruction, call.result(), operands);
}

std::vector<BuiltIn> general_built_ins() {
  return {
      {R"(convert_(u)?[a-z]+\d*(_sat)?(?:_rt([ezpn]))?)", convert},
      {R"(vload(a)?(_half)?(\d*))", load_vector},
      {R"(vstore(a)?(_half)?\d*(?:_rt([ezpn]))?)", store_vector},
      {"dot", [](C c) { return c.emit(c.type(0)->isVectorTy() ? OpDot : OpFMul, {c[0], c[1]}); }},
      {"printf", [](C c) { return c.writer.extended(cl::Printf, c.result(), c.arguments_from(0)); }},
      {"prefetch", [](C) { return Id{0}; }},
      {"any|all", test_signs},
      relation("isequal", OpFOrdEqual),
      relation("isnotequal", OpFUnordNotEqual),
      relation("isgreater", OpFOrdGreaterThan),
      relation("isgreaterequal", OpFOrdGreaterThanEqual),
      relation("isless", OpFOrdLessThan),
      relation("islessequal", OpFOrdLessThanEqual),
      relation("islessgreater", OpFOrdNotEqual),
      relation("isfinite", OpIsFinite),
      relation("isinf", OpIsInf),
      relation("isnan", OpIsNan),
      relation("isnormal", OpIsNormal),
      relation("isordered", OpOrdered),
      relation("isunordered", OpUnordered),
      relation("signbit", OpSignBitSet),
      to_space("__to_global", spv::StorageClass::CrossWorkgroup),
      to_space("__to_local", spv::StorageClass::Workgroup),
      to_space("__to_private", spv::StorageClass::Function),
      {"get_fence", fence_flags},
  };
}

}  // namespace lanewise::clang
