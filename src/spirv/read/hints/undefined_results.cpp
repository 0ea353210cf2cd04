// Lists the operands for which each source language leaves an operation's result undefined. SPIR-V leaves more
// undefined than some languages do, but what a language defines is its compiler's concern and not its user's.

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/OpenCL.std.h>

#include <algorithm>
#include <cmath>

#include "spirv/read/extended/extended.h"
#include "spirv/read/hints/hints.h"
#include "support/bits.h"

namespace lanewise::spirv {
namespace {

using enum spv::Op;
using enum Language;
using C = const Components&;

// Says that in these languages, a component of the result is undefined if the operands' components meet the condition.
struct Rule {
  Mark mark;
  std::vector<Language> languages;
  Expr (*condition)(C);
};
using Rules = std::unordered_multimap<uint32_t, Rule>;

template <class Number>
void add(Rules& rules, std::initializer_list<Number> instructions, const Rule& rule) {
  for (const Number instruction : instructions) rules.emplace(static_cast<uint32_t>(instruction), rule);
}

Expr never(C c) { return c[0].with(c[0].builder().boolean(false)); }

Expr shifts_too_far(C c) { return c[1].number(bit_width(c.result)) <= c[1]; }

Expr divides_by_zero(C c) { return equal(c[1], 0); }

Expr overflows_quotient(C c) {
  const Expr is_by_minus_one = equal(c[1], -1);
  return known(is_by_minus_one) == 0 ? never(c) : is_by_minus_one & equal(c[0], c[0].bits(sign_bit(c.result)));
}

Expr has_negative_operand(C c) { return is_negative(c[0] | c[1]); }

// The limits are compared as floats of at least 32 bits, in which they are exact.
Expr is_outside(Expr value, double lowest, double end) {
  const Expr whole = (value.type() == Type::f16 ? value.convert(Op::fconvert, Type::f32) : value).apply(Op::trunc);
  return ~((lowest <= whole) & (whole < end));
}

Expr overflows_unsigned(C c) { return is_outside(c[0], 0, std::exp2(bit_width(c.result))); }

Expr overflows_signed(C c) {
  const double end = std::exp2(bit_width(c.result) - 1);
  return is_outside(c[0], -end, end);
}

// The offset and the count of a bit field are its last two operands.
Expr exceeds_width(C c) {
  const size_t count = c.operands.size();
  const auto limited = [&](Expr operand) { return operand.resize_unsigned(Type::i32).apply(Op::umin, 128); };
  const Expr offset = limited(c[count - 2]);
  return bit_width(c.result) < offset + limited(c[count - 1]);
}

Expr is_below_zero(C c) { return c[0] < 0; }
Expr is_not_above_zero(C c) { return c[0] <= 0; }
Expr has_swapped_limits(C c) { return c[2] < c[1]; }
Expr has_swapped_signed_limits(C c) { return c[2].apply(Op::slt, c[1]); }
Expr has_swapped_edges(C c) { return c[1] <= c[0]; }

Rules core_rules() {
  Rules rules;
  add(rules, {OpShiftLeftLogical, OpShiftRightLogical, OpShiftRightArithmetic},
      {Mark::wide_shift, {glsl}, shifts_too_far});
  // Direct3D's hardware gives all ones for an unsigned division by zero, but HLSL promises nothing, and no compiler
  // keeps that result in SPIR-V.
  add(rules, {OpUDiv, OpSDiv, OpUMod, OpSRem, OpSMod}, {Mark::division_by_zero, {glsl, hlsl, opencl}, divides_by_zero});
  add(rules, {OpFMod, OpFRem}, {Mark::division_by_zero, {glsl}, divides_by_zero});
  add(rules, {OpSDiv, OpSRem}, {Mark::division_overflow, {glsl, hlsl, opencl}, overflows_quotient});
  add(rules, {OpSMod}, {Mark::negative_modulo, {glsl}, has_negative_operand});
  add(rules, {OpConvertFToU}, {Mark::conversion_range, {glsl}, overflows_unsigned});
  add(rules, {OpConvertFToS}, {Mark::conversion_range, {glsl}, overflows_signed});
  add(rules, {OpBitFieldInsert, OpBitFieldUExtract, OpBitFieldSExtract},
      {Mark::bit_field_range, {glsl}, exceeds_width});
  return rules;
}

// HLSL and OpenCL C give a NaN or an infinity outside a function's domain. WGSL lets either become any value.
Rules glsl_rules() {
  Rules rules;
  add(rules, {GLSLstd450Pow},
      {Mark::power, {glsl, wgsl}, [](C c) { return (c[0] < 0) | (equal(c[0], 0) & (c[1] <= 0)); }});
  add(rules, {GLSLstd450Sqrt}, {Mark::square_root, {glsl, wgsl}, is_below_zero});
  add(rules, {GLSLstd450InverseSqrt}, {Mark::inverse_square_root, {glsl, wgsl}, is_not_above_zero});
  add(rules, {GLSLstd450Log, GLSLstd450Log2}, {Mark::logarithm, {glsl, wgsl}, is_not_above_zero});
  add(rules, {GLSLstd450Asin, GLSLstd450Acos}, {Mark::inverse_sine, {glsl, wgsl}, [](C c) { return 1 < abs(c[0]); }});
  add(rules, {GLSLstd450Acosh}, {Mark::inverse_hyperbolic, {glsl, wgsl}, [](C c) { return c[0] < 1; }});
  add(rules, {GLSLstd450Atanh}, {Mark::inverse_hyperbolic, {glsl, wgsl}, [](C c) { return 1 <= abs(c[0]); }});
  add(rules, {GLSLstd450Atan2}, {Mark::angle_of_origin, {glsl}, [](C c) { return equal(c[0], 0) & equal(c[1], 0); }});
  add(rules, {GLSLstd450FClamp, GLSLstd450NClamp, GLSLstd450UClamp}, {Mark::clamp_order, {glsl}, has_swapped_limits});
  add(rules, {GLSLstd450SClamp}, {Mark::clamp_order, {glsl}, has_swapped_signed_limits});
  add(rules, {GLSLstd450SmoothStep}, {Mark::edge_order, {glsl}, has_swapped_edges});
  return rules;
}

Rules opencl_rules() {
  Rules rules;
  add(rules, {OpenCLLIB::FClamp, OpenCLLIB::UClamp}, {Mark::clamp_order, {opencl}, has_swapped_limits});
  add(rules, {OpenCLLIB::SClamp}, {Mark::clamp_order, {opencl}, has_swapped_signed_limits});
  add(rules, {OpenCLLIB::Smoothstep}, {Mark::edge_order, {opencl}, has_swapped_edges});
  return rules;
}

// Applies the rules for one instruction, whose operands start at `first`.
void apply_rules(Translator& translator, const Words& words, const Rules& rules, uint32_t instruction, size_t first) {
  const auto [begin, end] = rules.equal_range(instruction);
  for (const auto& [number, rule] : std::ranges::subrange(begin, end)) {
    if (std::ranges::count(rule.languages, translator.context.language) == 0) continue;
    std::vector<Leaves> operands;
    for (const Id id : words.from(first)) operands.push_back(translator.operand(id));
    Leaves& results = translator.leaves_of(words);
    for (size_t i = 0; i < results.size(); ++i) {
      Components components{.result = results[i].type()};
      for (const Leaves& operand : operands) components.operands.push_back(operand[i % operand.size()]);
      results[i] = marked(results[i], rule.mark, rule.condition(components));
    }
  }
}

void mark_stray_component(Translator& translator, const Words& words) {
  const Expr index = translator.scalar(words[words.size() - 1]);
  const Expr strays = static_cast<double>(translator.type_of(words[2]).leaves) <= index;
  for (Expr& leaf : translator.leaves_of(words)) leaf = marked(leaf, Mark::component_index, strays);
}

// An input of a fragment shader is undefined if the vertex shader passed on the bits that say so.
void mark_unwritten_input(Translator& translator, const Words& load) {
  const Context& context = translator.context;
  if (!context.options.has_pipeline || !context.shader.module.interface.is_rasterized()) return;
  const Pointer pointer = translator.pointer(load[2]);
  if (pointer.storage != spv::StorageClass::Input || pointer.built_in) return;
  for (Expr& leaf : translator.leaves_of(load)) {
    if (bit_width(leaf.type()) == 32)
      leaf = marked(leaf, Mark::unwritten_varying, equal(leaf.as_integer() & INT32_MAX, kUnwrittenVarying));
  }
}

}  // namespace

void mark_undefined_result(Translator& translator, const Words& words) {
  static const Rules kCore = core_rules();
  static const Rules kOfGlsl = glsl_rules();
  static const Rules kOfOpenCl = opencl_rules();
  if (words.op == OpVectorExtractDynamic || words.op == OpVectorInsertDynamic) {
    mark_stray_component(translator, words);
  } else if (words.op == OpLoad) {
    mark_unwritten_input(translator, words);
  } else if (words.op == OpUndef) {
    if (translator.result_type(words).is_sized) mark_as_undef(translator, translator.leaves_of(words));
  } else if (words.op != OpExtInst) {
    apply_rules(translator, words, kCore, static_cast<uint32_t>(words.op), 2);
  } else if (const InstructionSet set = translator.context.get<InstructionSet>(words[2]); set == InstructionSet::glsl) {
    apply_rules(translator, words, kOfGlsl, words[3], kFirst);
  } else if (set == InstructionSet::opencl) {
    apply_rules(translator, words, kOfOpenCl, words[3], kFirst);
  }
}

}  // namespace lanewise::spirv
