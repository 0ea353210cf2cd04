// Emits each arithmetic operation as LLVM IR, with the meaning that the IR's evaluate() gives it. No operand causes a
// trap or gives poison, since inactive lanes may hold anything.

#include <llvm/IR/IntrinsicsX86.h>

#include <cmath>
#include <map>

#include "support/error.h"
#include "target/cpu/emit.h"

namespace lanewise::cpu {
namespace {

using llvm::CmpInst;
using Binary = llvm::Instruction::BinaryOps;
using Cast = llvm::Instruction::CastOps;
namespace intrinsic = llvm::Intrinsic;

// Holds one arithmetic operation and its LLVM operands, with helpers for the code that emits it.
struct Site {
  Gang& gang;
  llvm::IRBuilder<>& ir;
  const Operation& operation;
  llvm::ArrayRef<Code> operands;

  Code a() const { return operands[0]; }
  Code b() const { return operands[1]; }
  bool is_vector() const { return a()->getType()->isVectorTy(); }
  llvm::Type* shaped(llvm::Type* element) const { return Gang::shaped_like(a(), element); }
  llvm::Type* result_type() const { return shaped(gang.scalar_type(operation.result)); }
  unsigned width() const { return bit_width(operation.result); }
  Code integer(const llvm::APInt& number) const { return llvm::ConstantInt::get(result_type(), number); }
  Code integer(uint64_t number) const { return integer(llvm::APInt(width(), number)); }
  Code real(double number) const { return llvm::ConstantFP::get(a()->getType(), number); }
};
using S = const Site&;
using Rule = std::function<Code(S)>;

Rule binary(Binary op) {
  return [op](S s) { return s.ir.CreateBinOp(op, s.a(), s.b()); };
}

Rule compare(CmpInst::Predicate predicate) {
  return [predicate](S s) { return s.gang.from_condition(s.ir.CreateCmp(predicate, s.a(), s.b())); };
}

Rule call(intrinsic::ID id) {
  return [id](S s) { return s.ir.CreateIntrinsic(id, {s.a()->getType()}, s.operands); };
}

// Returns the rule for abs, ctlz or cttz. Their second argument says whether one special input (the least integer, or
// 0) gives poison, so it is passed as false.
Rule call_defined(intrinsic::ID id) {
  return [id](S s) { return s.ir.CreateBinaryIntrinsic(id, s.a(), s.ir.getFalse()); };
}

Rule cast(Cast op) {
  return [op](S s) {
    return s.ir.CreateCast(op, s.operation.source == Type::i1 ? s.gang.to_condition(s.a()) : s.a(), s.result_type());
  };
}

Rule shift(Binary op) {
  return [op](S s) {
    return s.ir.CreateBinOp(op, s.a(), s.ir.CreateZExtOrTrunc(s.ir.CreateAnd(s.b(), s.width() - 1), s.result_type()));
  };
}

Rule multiply_high(Cast extend) {
  return [extend](S s) {
    llvm::Type* wide = s.shaped(s.ir.getIntNTy(2 * s.width()));
    Code product = s.ir.CreateMul(s.ir.CreateCast(extend, s.a(), wide), s.ir.CreateCast(extend, s.b(), wide));
    return s.ir.CreateTrunc(s.ir.CreateLShr(product, s.width()), s.result_type());
  };
}

Code safe_divisor(S s, bool is_signed) {
  Code traps = s.ir.CreateIsNull(s.b());
  if (is_signed) {
    Code is_minus_one = s.ir.CreateICmpEQ(s.b(), s.integer(llvm::APInt::getAllOnes(s.width())));
    const auto* known = llvm::dyn_cast<llvm::Constant>(is_minus_one);
    if (known == nullptr || !known->isNullValue()) {
      Code is_least = s.ir.CreateICmpEQ(s.a(), s.integer(llvm::APInt::getSignedMinValue(s.width())));
      traps = s.ir.CreateOr(traps, s.ir.CreateAnd(is_least, is_minus_one));
    }
  }
  return s.ir.CreateSelect(traps, s.integer(1), s.b());
}

// Neither x86 nor NEON can divide vectors of integers, but floats with enough digits give the exact quotient.
Rule divide(Binary op) {
  return [op](S s) {
    const bool is_signed = op == Binary::SDiv || op == Binary::SRem;
    Code divisor = safe_divisor(s, is_signed);
    if (!s.is_vector() || s.width() > 32 || llvm::isa<llvm::Constant>(divisor)) {
      return s.ir.CreateBinOp(op, s.a(), divisor);
    }
    llvm::Type* floats = s.shaped(s.width() == 32 ? s.ir.getDoubleTy() : s.ir.getFloatTy());
    const Cast widen = is_signed ? Cast::SIToFP : Cast::UIToFP;
    Code ratio = s.ir.CreateFDiv(s.ir.CreateCast(widen, s.a(), floats), s.ir.CreateCast(widen, divisor, floats));
    Code quotient = s.ir.CreateCast(is_signed ? Cast::FPToSI : Cast::FPToUI, ratio, s.result_type());
    return op == Binary::SDiv || op == Binary::UDiv ? quotient
                                                    : s.ir.CreateSub(s.a(), s.ir.CreateMul(quotient, divisor));
  };
}

Code saturate(S s, intrinsic::ID conversion) {
  return s.ir.CreateIntrinsic(conversion, {s.result_type(), s.a()->getType()}, {s.a()});
}

// NEON's conversions saturate just as the IR's do. For x86 that is written out, because LLVM would make it scalar.
Code to_unsigned(S s) {
  if (kIsArm) return saturate(s, intrinsic::fptoui_sat);
  Code within = s.ir.CreateSelect(s.ir.CreateFCmpOGT(s.a(), s.real(0)), s.a(), s.real(0));
  return s.ir.CreateSelect(s.ir.CreateFCmpOGE(s.a(), s.real(std::exp2(s.width()))),
                           s.integer(llvm::APInt::getMaxValue(s.width())), s.ir.CreateFPToUI(within, s.result_type()));
}

Code to_signed(S s) {
  if (kIsArm) return saturate(s, intrinsic::fptosi_sat);
  const double limit = std::exp2(s.width() - 1);
  Code raised = s.ir.CreateSelect(s.ir.CreateFCmpOGT(s.a(), s.real(-limit)), s.a(), s.real(-limit));
  Code saturated =
      s.ir.CreateSelect(s.ir.CreateFCmpOGE(s.a(), s.real(limit)), s.integer(llvm::APInt::getSignedMaxValue(s.width())),
                        s.ir.CreateFPToSI(raised, s.result_type()));
  return s.ir.CreateSelect(s.ir.CreateFCmpORD(s.a(), s.a()), saturated, s.integer(0));
}

Code convert_float(S s) {
  llvm::Type* halves = s.shaped(s.ir.getHalfTy());
  if (s.operation.source == Type::f16) return s.ir.CreateFPExt(s.ir.CreateBitCast(s.a(), halves), s.result_type());
  if (s.operation.result == Type::f16) return s.ir.CreateBitCast(s.ir.CreateFPTrunc(s.a(), halves), s.result_type());
  return s.ir.CreateFPCast(s.a(), s.result_type());
}

Code reinterpret(S s) {
  if (s.operation.result == s.operation.source) return s.a();
  return s.ir.CreateBitOrPointerCast(s.ir.CreateBitOrPointerCast(s.a(), s.shaped(s.ir.getIntNTy(s.width()))),
                                     s.result_type());
}

Code multiply_add(S s) { return call(s.operation.exact ? intrinsic::fma : intrinsic::fmuladd)(s); }

// AVX-512's estimate and one Newton step take a quarter of the time of a root and a division.
Code reciprocal_root(S s) {
  const uint32_t native = s.gang.plan.isa.level().native_lanes;
  llvm::IRBuilder<>& ir = s.ir;
  if (!s.gang.plan.isa.has(Feature::avx512) || !s.is_vector() || s.gang.width < native ||
      s.operation.result != Type::f32) {
    return ir.CreateFDiv(s.real(1), ir.CreateUnaryIntrinsic(intrinsic::sqrt, s.a()));
  }
  Codes parts;
  for (uint32_t first = 0; first < s.gang.width; first += native) {
    Code x = s.gang.slice(s.a(), first, native);
    Code guess = ir.CreateIntrinsic(intrinsic::x86_avx512_rsqrt14_ps_512, {x, x, ir.getInt16(UINT16_MAX)});
    Code one = llvm::ConstantFP::get(x->getType(), 1);
    Code error = ir.CreateFMA(ir.CreateFNeg(ir.CreateFMul(x, guess)), guess, one);
    Code refined = ir.CreateFMA(ir.CreateFMul(guess, llvm::ConstantFP::get(x->getType(), 0.5)), error, guess);
    // At 0 and infinity the step gives NaN, and the estimate is exact.
    parts.push_back(ir.CreateSelect(ir.CreateFCmpORD(error, error), refined, guess));
  }
  return s.gang.concatenate(parts);
}

std::map<Op, Rule> rules() {
  return {
      {Op::iadd, binary(Binary::Add)},
      {Op::isub, binary(Binary::Sub)},
      {Op::imul, binary(Binary::Mul)},
      {Op::umul_high, multiply_high(Cast::ZExt)},
      {Op::smul_high, multiply_high(Cast::SExt)},
      {Op::udiv, divide(Binary::UDiv)},
      {Op::sdiv, divide(Binary::SDiv)},
      {Op::urem, divide(Binary::URem)},
      {Op::srem, divide(Binary::SRem)},
      {Op::umin, call(intrinsic::umin)},
      {Op::umax, call(intrinsic::umax)},
      {Op::smin, call(intrinsic::smin)},
      {Op::smax, call(intrinsic::smax)},
      {Op::iabs, call_defined(intrinsic::abs)},
      {Op::iand, binary(Binary::And)},
      {Op::ior, binary(Binary::Or)},
      {Op::ixor, binary(Binary::Xor)},
      {Op::shl, shift(Binary::Shl)},
      {Op::lshr, shift(Binary::LShr)},
      {Op::ashr, shift(Binary::AShr)},
      {Op::bit_count, call(intrinsic::ctpop)},
      {Op::bit_reverse, call(intrinsic::bitreverse)},
      {Op::leading_zeros, call_defined(intrinsic::ctlz)},
      {Op::trailing_zeros, call_defined(intrinsic::cttz)},

      {Op::fadd, binary(Binary::FAdd)},
      {Op::fsub, binary(Binary::FSub)},
      {Op::fmul, binary(Binary::FMul)},
      {Op::fdiv, binary(Binary::FDiv)},
      {Op::fma, multiply_add},
      // On AArch64, minnum and maxnum would ignore only a quiet NaN.
      {Op::fmin, call(kIsArm ? intrinsic::minimumnum : intrinsic::minnum)},
      {Op::fmax, call(kIsArm ? intrinsic::maximumnum : intrinsic::maxnum)},
      {Op::fneg, [](S s) { return s.ir.CreateFNeg(s.a()); }},
      {Op::fabs, call(intrinsic::fabs)},
      {Op::floor, call(intrinsic::floor)},
      {Op::ceil, call(intrinsic::ceil)},
      {Op::trunc, call(intrinsic::trunc)},
      {Op::round_even, call(intrinsic::roundeven)},
      {Op::sqrt, call(intrinsic::sqrt)},
      {Op::reciprocal, [](S s) { return s.ir.CreateFDiv(s.real(1), s.a()); }},
      {Op::rsqrt, reciprocal_root},

      {Op::ieq, compare(CmpInst::ICMP_EQ)},
      {Op::ine, compare(CmpInst::ICMP_NE)},
      {Op::ult, compare(CmpInst::ICMP_ULT)},
      {Op::ule, compare(CmpInst::ICMP_ULE)},
      {Op::slt, compare(CmpInst::ICMP_SLT)},
      {Op::sle, compare(CmpInst::ICMP_SLE)},
      {Op::feq, compare(CmpInst::FCMP_OEQ)},
      {Op::fne, compare(CmpInst::FCMP_UNE)},
      {Op::flt, compare(CmpInst::FCMP_OLT)},
      {Op::fle, compare(CmpInst::FCMP_OLE)},
      {Op::select, [](S s) { return s.ir.CreateSelect(s.gang.to_condition(s.a()), s.b(), s.operands[2]); }},

      {Op::zext, cast(Cast::ZExt)},
      {Op::sext, cast(Cast::SExt)},
      {Op::itrunc, cast(Cast::Trunc)},
      {Op::fconvert, convert_float},
      {Op::u_to_f, cast(Cast::UIToFP)},
      {Op::s_to_f, cast(Cast::SIToFP)},
      {Op::f_to_u, to_unsigned},
      {Op::f_to_s, to_signed},
      {Op::bitcast, reinterpret},
      {Op::advance, [](S s) { return s.ir.CreateGEP(s.ir.getInt8Ty(), s.a(), s.b()); }},
  };
}

}  // namespace

Code compute(Gang& gang, const Operation& operation, llvm::ArrayRef<Code> operands) {
  static const std::map<Op, Rule> kRules = rules();
  const auto rule = kRules.find(operation.op);
  const bool moves_only = operation.op == Op::fconvert || operation.op == Op::bitcast || operation.op == Op::select;
  if (rule == kRules.end() || (!moves_only && (operation.source == Type::f16 || operation.result == Type::f16))) {
    fail("the CPU target needs {} on {} lowered", name_of(operation.op), name_of(operation.source));
  }
  const llvm::IRBuilderBase::FastMathFlagGuard guard(gang.ir);
  const bool may_fuse = operation.op == Op::fadd || operation.op == Op::fsub || operation.op == Op::fmul;
  gang.ir.getFastMathFlags().setAllowContract(may_fuse && !operation.exact);
  return rule->second({gang, gang.ir, operation, operands});
}

}  // namespace lanewise::cpu
