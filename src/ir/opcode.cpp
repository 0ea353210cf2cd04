#include "ir/opcode.h"

#include <algorithm>

namespace lanewise {
namespace {

using enum Property;
constexpr Property read_modify_write = access | atomic | reads | writes;  // NOLINT(readability-identifier-naming)

constexpr Property quad_sampling = image | reads | indexed | convergent;  // NOLINT(readability-identifier-naming)

consteval TypeRule parse_rule(std::string_view word) {
  TypeRule rule{.primed = word.ends_with('\''), .repeats = word.ends_with("...")};
  word = word.substr(0, word.find_first_of("'."));
  constexpr std::array<std::string_view, 5> kKinds = {"", "int", "bits", "float", "any"};
  if (const auto* kind = std::ranges::find(kKinds, word); kind != kKinds.end()) {
    rule.kind = static_cast<TypeRule::Kind>(kind - kKinds.begin());
  } else {
    rule.fixed = static_cast<Type>(std::ranges::find(kTypeNames, word) - kTypeNames.begin());
  }
  return rule;
}

consteval Signature parse_signature(std::string_view text) {
  Signature signature{.text = text};
  if (text == "*") return signature;
  while (!text.starts_with("->")) {
    const size_t space = text.find(' ');
    signature.operands[signature.operand_count++] = parse_rule(text.substr(0, space));
    text.remove_prefix(space + 1);
  }
  if (text != "->") signature.result = parse_rule(text.substr(3));
  return signature;
}

consteval std::string_view without_underscore(std::string_view name) {
  return name.substr(0, name.size() - (name.ends_with('_') ? 1 : 0));
}

constexpr std::array kOps = {
#define OP(name, signature, properties, varies_with) \
  OpInfo{without_underscore(#name), parse_signature(signature), properties, VariesWith::varies_with},
#include "ir/opcodes.def"
#undef OP
};

bool is_of_kind(const TypeRule& rule, Type type) {
  switch (rule.kind) {
    case TypeRule::Kind::fixed: return type == rule.fixed;
    case TypeRule::Kind::integer: return is_integer(type);
    case TypeRule::Kind::bits: return is_integer(type) || type == Type::i1;
    case TypeRule::Kind::floating: return is_float(type);
    case TypeRule::Kind::any: return true;
  }
  return false;
}

bool is_generic(const TypeRule& rule) { return rule.kind != TypeRule::Kind::fixed && !rule.primed; }

bool matches(std::span<const TypeRule> rules, std::span<const Type> types, std::optional<Type>& generic) {
  const bool repeats = !rules.empty() && rules.back().repeats;
  if (repeats ? types.size() < rules.size() : types.size() != rules.size()) return false;
  for (size_t i = 0; i < types.size(); ++i) {
    const TypeRule& rule = rules[std::min(i, rules.size() - 1)];
    if (!is_of_kind(rule, types[i])) return false;
    if (!is_generic(rule)) continue;
    if (generic.value_or(types[i]) != types[i]) return false;
    generic = types[i];
  }
  return true;
}

}  // namespace

constinit const std::span<const OpInfo> kOpTable = kOps;

bool Signature::accepts(std::span<const Type> operand_types, std::span<const Type> result_types) const {
  std::optional<Type> generic;
  return matches(std::span(operands).first(operand_count), operand_types, generic) &&
         matches(result ? std::span(&*result, 1) : std::span<const TypeRule>(), result_types, generic);
}

std::optional<size_t> Signature::result_operand() const {
  if (!result || !is_generic(*result)) return std::nullopt;
  for (size_t i = 0; i < operand_count; ++i) {
    if (is_generic(operands[i])) return i;
  }
  return std::nullopt;
}

std::optional<Op> op_named(std::string_view name) {
  const auto* found = std::ranges::find(kOps, name, &OpInfo::name);
  if (found == kOps.end()) return std::nullopt;
  return static_cast<Op>(found - kOps.begin());
}

}  // namespace lanewise
