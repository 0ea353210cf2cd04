#include "spirv/write/formulas.h"

#include <algorithm>
#include <limits>

#include "spirv/write/memory.h"
#include "support/bits.h"

namespace lanewise::to_spirv {
namespace {

using enum spv::Op;

// These are the scores that likeness() gives.
// kShared is for the same value twice, or for two constants. They can share a vector, but are no evidence of one.
constexpr uint32_t kShared = 1;
constexpr uint32_t kRelated = 4;
constexpr uint32_t kOfOneVector = 8;
constexpr uint32_t kMostDepth = 3;

constexpr Spelling kProduct = {.code = OpFMul, .commutes = true};
constexpr Spelling kZeroSafeProduct = {.code = OpFMul, .commutes = true, .is_zero_safe = true};
constexpr Spelling kDot = {.code = OpDot};

Formula call(GLSLstd450 function, std::vector<Value> operands, bool commutes = false) {
  return {{.extended = function, .commutes = commutes}, std::move(operands)};
}

}  // namespace

Formulas::Formulas(const Shader& shader, Audience audience)
    : function_(shader.module.entry()),
      audience_(audience),
      uses_(function_),
      formulas_(function_),
      origins_(function_) {
  for (const Instruction& instruction : function_) {
    if (has(instruction.op, Property::arithmetic) || instruction.op == Op::derivative)
      formulas_[instruction.result()] = formula_for(instruction);
    find_origins(shader, instruction);
  }
}

void Formulas::find_origins(const Shader& shader, const Instruction& it) {
  const auto set = [&](Value value, std::array<uint32_t, 3> key, uint32_t component) {
    origins_[value] = {vectors_.try_emplace(key, vectors_.size() + 1).first->second, component, true};
  };
  const auto op = static_cast<uint32_t>(it.op);
  if (it.op == Op::input) {
    const PortComponent at = PortComponent::from(it.attributes.index);
    set(it.result(), {op, at.port}, at.component);
  } else if (it.op == Op::local_id || it.op == Op::workgroup_id) {
    set(it.result(), {op}, it.attributes.index);
  } else if (it.op == Op::load && memory_of(shader, it) == Memory::uniform) {
    const std::optional<Value> index = index_in(shader, it);
    auto byte = static_cast<uint32_t>(function_.constant(it.offset()).value_or(0)) + it.attributes.displacement;
    for (const Value result : it.results) {
      set(result, {~index_of(it.base()), index ? index_of(*index) + 1 : 0, byte / kUniformVectorBytes}, byte / 4 % 4);
      byte += 4;
    }
  } else if (has(it.op, Property::image)) {
    for (uint32_t i = 0; i < it.results.size(); ++i) set(it.results[i], {op, it.position}, i);
  } else if (const Formula* formula = it.results.size() == 1 ? of(it.result()) : nullptr;
             formula != nullptr && formula->width == 1) {
    const Value latest = std::ranges::max(formula->operands, {}, [&](Value value) { return origins_[value].vector; });
    origins_[it.result()] = {origins_[latest].vector, origins_[latest].component};
  }
}

Formula Formulas::formula_for(const Instruction& instruction) const {
  Formula formula{spelling_of(instruction, function_.type(instruction.operands[0]), audience_),
                  {instruction.operands.begin(), instruction.operands.end()}};
  if (std::optional<Formula> idiom = instruction.attributes.exact ? std::nullopt : as_idiom(instruction))
    formula = std::move(*idiom);
  if (std::optional<Formula> clamp = as_clamp(formula)) return std::move(*clamp);
  const std::optional<spv::Op> mirror = mirrored(formula.spelling.code);
  if (function_.constant(formula.operands[0]) && (mirror || formula.spelling.commutes)) {
    formula.spelling.code = mirror.value_or(formula.spelling.code);
    std::ranges::reverse(formula.operands);
  }
  return formula;
}

const Formula* Formulas::absorbable(Value value, const Spelling& spelling) const {
  const Formula* formula = of(value);
  return formula != nullptr && formula->spelling == spelling && uses_.of(value).size() == 1 ? formula : nullptr;
}

std::optional<Formula> Formulas::as_idiom(const Instruction& it) const {
  const Value a = it.operands.front();
  const Value b = it.operands.back();
  const Type type = function_.type(it.result());
  const auto is_of = [&](Value value, Op op, std::initializer_list<Value> operands) {
    const Instruction* producer = function_.producer(value, op);
    return producer != nullptr && std::ranges::equal(producer->operands, operands);
  };
  if (it.op == Op::ixor && function_.constant(b) == low_bits(bit_width(type)))
    return Formula{{type == Type::i1 ? OpLogicalNot : OpNot}, {a}};
  if (it.op == Op::isub && function_.constant(a) == 0) return Formula{{.code = OpSNegate, .sign = Sign::signed_}, {b}};
  if (it.op == Op::fsub && is_of(b, Op::floor, {a})) return call(GLSLstd450Fract, {a});
  if (it.op == Op::fadd) return as_dot_product(it);
  if (it.op == Op::fmax && is_of(b, Op::fneg, {a})) return call(GLSLstd450FAbs, {a});
  if (it.op == Op::fmax && is_of(a, Op::fneg, {b})) return call(GLSLstd450FAbs, {b});
  if (audience_ == Audience::driver) return std::nullopt;

  if (it.op == Op::select) {
    const Value yes = it.operands[1];
    if (is_of(a, Op::fle, {b, yes}) && (is_of(b, Op::fneg, {yes}) || is_of(yes, Op::fneg, {b})))
      return call(GLSLstd450FAbs, {is_of(b, Op::fneg, {yes}) ? yes : b});
    if (is_of(a, Op::fle, {b, yes})) return call(GLSLstd450FMax, {yes, b}, true);
    if (is_of(a, Op::flt, {yes, b})) return call(GLSLstd450FMin, {yes, b}, true);
  }
  if (const Formula* dot = it.op == Op::sqrt ? absorbable(a, kDot) : nullptr;
      dot != nullptr && std::ranges::equal(dot->operand(0), dot->operand(1)))
    return Formula{{.extended = GLSLstd450Length}, {dot->operand(0).begin(), dot->operand(0).end()}, dot->width};
  const Formula* product = it.op == Op::exp2 ? absorbable(a, kProduct) : nullptr;
  for (size_t i = 0; i < 2 && product != nullptr; ++i) {
    const Formula* logarithm = of(without_finite_bounds(product->operands[i]));
    if (logarithm != nullptr && logarithm->spelling.extended == GLSLstd450Log2)
      return call(GLSLstd450Pow, {logarithm->operands[0], product->operands[1 - i]});
  }
  return std::nullopt;
}

// Compilers expand pow with a logarithm that is clamped to finite values. This looks through that clamp.
Value Formulas::without_finite_bounds(Value value) const {
  constexpr double kLargest = std::numeric_limits<float>::max();
  const Formula* clamp = of(value);
  const bool is_one = clamp != nullptr && clamp->spelling.extended == GLSLstd450FClamp &&
                      function_.constant(clamp->operands[1]) == from_double(Type::f32, -kLargest) &&
                      function_.constant(clamp->operands[2]) == from_double(Type::f32, kLargest);
  return is_one ? clamp->operands[0] : value;
}

// Recognises min(max(x, low), high), where the bounds are constants in order.
std::optional<Formula> Formulas::as_clamp(const Formula& outer) const {
  if (outer.spelling.extended != GLSLstd450FMin) return std::nullopt;
  const Formula* inner = of(outer.operands[0]);
  if (inner == nullptr || inner->spelling.extended != GLSLstd450FMax) return std::nullopt;
  const std::optional<Bits> low = function_.constant(inner->operands[1]);
  const std::optional<Bits> high = function_.constant(outer.operands[1]);
  const Type type = function_.type(outer.operands[0]);
  if (!low || !high || !(to_double(type, *low) <= to_double(type, *high))) return std::nullopt;
  return call(GLSLstd450FClamp, {inner->operands[0], inner->operands[1], outer.operands[1]});
}

// A sum of products is a dot product only if the factors on each side look like a vector. Otherwise it is more likely
// one component of a weighted sum of vectors.
std::optional<Formula> Formulas::as_dot_product(const Instruction& sum) const {
  constexpr size_t kMostTerms = 4;
  std::vector<std::array<Value, 2>> terms;
  Spelling spelling = kDot;
  bool has_ieee_product = false;
  for (std::vector pending(sum.operands.rbegin(), sum.operands.rend()); !pending.empty();) {
    const Value value = pending.back();
    pending.pop_back();
    if (const Instruction* inner = function_.producer(value, Op::fadd);
        inner != nullptr && uses_.of(value).size() == 1 && !inner->attributes.exact) {
      pending.insert(pending.end(), inner->operands.rbegin(), inner->operands.rend());
    } else if (const Formula* product = of(value);
               product != nullptr && (product->spelling == kProduct || product->spelling == kZeroSafeProduct)) {
      terms.push_back({product->operands[0], product->operands[1]});
      spelling.is_zero_safe |= product->spelling.is_zero_safe;
      has_ieee_product |= !product->spelling.is_zero_safe && !function_.constant(product->operands[1]);
    } else {
      return std::nullopt;
    }
    if (terms.size() + pending.size() > kMostTerms) return std::nullopt;
  }
  if (spelling.is_zero_safe && has_ieee_product) return std::nullopt;
  const auto fit = [&](Value a, Value b) {
    return likeness(a, b) >= kRelated || (function_.constant(a) && function_.constant(b));
  };
  for (auto& [left, right] : std::span(terms).subspan(1)) {
    if (!fit(terms[0][0], left) || !fit(terms[0][1], right)) std::swap(left, right);
    if (!fit(terms[0][0], left) || !fit(terms[0][1], right)) return std::nullopt;
  }
  std::ranges::sort(terms, {}, [&](const auto& term) { return std::pair(origins_[term[0]].component, term[0]); });
  Formula dot{spelling, {}, static_cast<uint32_t>(terms.size())};
  for (const size_t side : {0, 1}) {
    for (const auto& term : terms) dot.operands.push_back(term[side]);
  }
  return dot;
}

Formulas::Likeness Formulas::likeness_of_operands(const Formula& a, const Formula& b, uint32_t depth) const {
  Likeness total;
  const size_t count = a.operands.size();
  for (size_t i = 0; i < count; ++i) {
    total.straight += likeness(a.operands[i], b.operands[i], depth + 1);
    if (a.spelling.commutes) total.crossed += likeness(a.operands[i], b.operands[count - 1 - i], depth + 1);
  }
  return total;
}

uint32_t Formulas::likeness(Value a, Value b, uint32_t depth) const {
  if (a == b || (function_.constant(a) && function_.constant(b))) return kShared;
  if (function_.type(a) != function_.type(b)) return 0;
  const Origin& first = origins_[a];
  const Origin& second = origins_[b];
  const bool are_related = first.vector != 0 && first.vector == second.vector && first.component != second.component;
  if (are_related && first.is_direct && second.is_direct) return kOfOneVector;
  const ValueInfo& about = function_.info(a);
  if (about.definition == function_.info(b).definition && about.definition != kNowhere) return kRelated;
  const Formula* x = of(a);
  const Formula* y = of(b);
  if (x == nullptr || y == nullptr || x->spelling != y->spelling || x->width != 1 || y->width != 1 ||
      depth == kMostDepth)
    return are_related ? kRelated : 0;
  const auto [straight, crossed] = likeness_of_operands(*x, *y, depth);
  const uint32_t best = std::max(straight, crossed);
  // Formulas whose operands are all shared values or constants, such as x * 2 and x * 3, are also taken for components
  // of one vector.
  const bool is_spread = best == kShared * x->operands.size();
  return best >= kRelated || is_spread || are_related ? std::max(best, kRelated) + 1 : 0;
}

uint32_t Formulas::likeness_of_all(Value a, Value b) const {
  const Formula* x = of(a);
  const Formula* y = of(b);
  if (x == nullptr || y == nullptr) return kRelated;
  const auto fit = [&](Value first, Value second) { return likeness(first, second, 1) != 0; };
  const bool all_fit = std::ranges::equal(x->operands, y->operands, fit) ||
                       (x->spelling.commutes && std::ranges::equal(x->operands, std::views::reverse(y->operands), fit));
  return all_fit ? likeness(a, b) : 0;
}

void Formulas::align(Value value, Value with) {
  const auto [straight, crossed] = likeness_of_operands(formulas_[with], formulas_[value], 0);
  if (crossed > straight) std::ranges::reverse(formulas_[value].operands);
}

}  // namespace lanewise::to_spirv
