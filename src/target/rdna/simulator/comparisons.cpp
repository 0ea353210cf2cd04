// Scalar and vector comparisons, whose names are all UNIT_cmp*_RELATION_TYPE.

#include <map>

#include "target/rdna/simulator/lanes.h"
#include "target/rdna/simulator/scalars.h"

namespace lanewise::rdna::sim {
namespace {

template <class T>
bool holds(T a, T b, uint8_t outcomes) {
  return (outcomes & (a < b ? less : a == b ? equal : a > b ? greater : unordered)) != 0;
}

template <class T>
Semantics vector_comparison() {
  return each<bool(T, T, Context)>(
      [](auto a, auto b, Context at) { return holds(a, b, at.pass.step->semantics->outcomes); });
}

// Implements v_cmp_class, which tests whether a float is in one of the classes that a mask selects. It takes the float
// as an integer, so that denormals are not flushed before it sees them.
template <class Bits, uint32_t FractionBits>
Semantics class_test() {
  return each([](Bits value, uint32_t classes) {
    constexpr uint32_t kSign = 8 * sizeof(Bits) - 1;
    const uint32_t exponent = field(value, FractionBits, kSign - FractionBits);
    const bool has_fraction = (value & low_bits(FractionBits)) != 0;
    const bool is_special = exponent == low_bits(kSign - FractionBits);
    if (is_special && has_fraction) return bit(classes, field(value, FractionBits - 1, 1));
    // The classes are zero, denormal, normal and infinite: from bit 5 down if negative, and from bit 6 up if positive.
    const uint32_t rank = is_special ? 3 : exponent != 0 ? 2 : has_fraction ? 1 : 0;
    return bit(classes, bit(value, kSign) ? 5 - rank : 6 + rank);
  });
}

}  // namespace

void add_comparisons(SemanticsTable& table) {
  const std::map<std::string_view, uint8_t> relations = {
      {"lt", less},
      {"eq", equal},
      {"le", less | equal},
      {"gt", greater},
      {"lg", less | greater},
      {"ne", less | greater},
      {"ge", greater | equal},
      {"o", less | equal | greater},
      {"u", unordered},
      {"nge", unordered | less},
      {"nlg", unordered | equal},
      {"ngt", unordered | less | equal},
      {"nle", unordered | greater},
      {"neq", unordered | less | greater},
      {"nlt", unordered | greater | equal},
  };
  using ByType = std::map<std::string_view, Semantics>;
  const ByType vectors = {
      {"f16", vector_comparison<Half>()},     {"f32", vector_comparison<float>()},
      {"f64", vector_comparison<double>()},   {"i16", vector_comparison<int16_t>()},
      {"i32", vector_comparison<int32_t>()},  {"i64", vector_comparison<int64_t>()},
      {"u16", vector_comparison<uint16_t>()}, {"u32", vector_comparison<uint32_t>()},
      {"u64", vector_comparison<uint64_t>()},
  };
  const ByType classes = {
      {"f16", class_test<uint16_t, 10>()}, {"f32", class_test<uint32_t, 23>()}, {"f64", class_test<uint64_t, 52>()}};
  const Semantics scalar_signed =
      scalar([](Scalars& x) { return x.scc = holds(x.signed_a(), x.signed_b(), x.outcomes); });
  const Semantics scalar_unsigned = scalar([](Scalars& x) { return x.scc = holds(x.a, x.b, x.outcomes); });

  table.for_each_name([&](Opcode opcode, std::string_view name) {
    if (!name.substr(1).starts_with("_cmp")) return;
    const std::string_view type = name.substr(name.rfind('_') + 1);
    const std::string_view rest = name.substr(0, name.rfind('_'));
    const std::string_view relation = rest.substr(rest.rfind('_') + 1);
    if (relation == "class") {
      table[opcode] = classes.at(type);
    } else if (const auto found = relations.find(relation); found != relations.end()) {
      table[opcode] = name[0] == 'v' ? vectors.at(type) : type[0] == 'i' ? scalar_signed : scalar_unsigned;
      table[opcode].outcomes = found->second;
    }
  });
}

}  // namespace lanewise::rdna::sim
