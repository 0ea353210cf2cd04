#include "target/xe/simulator/operations.h"

#include <algorithm>
#include <functional>
#include <map>
#include <span>

#include "target/machine/simulation/floats.h"

namespace lanewise::xe::sim {
namespace {

using Integers = Work<int64_t>;
using Floats = Work<double>;

// Turns a lambda on one channel's sources into an operation. The lambda may take the Step as its first parameter.
template <class T, size_t Sources, class F>
constexpr auto each(F) {
  return +[](Work<T>& work) {
    const auto apply = [&]<size_t... Index>(uint32_t i, std::index_sequence<Index...>) {
      if constexpr (std::is_invocable_v<F, decltype(work.sources[Index][i])...>) {
        return F()(work.sources[Index][i]...);
      } else {
        return F()(*work.step, work.sources[Index][i]...);
      }
    };
    const uint32_t channels = work.step->channels();
    for (uint32_t i = 0; i < channels; ++i)
      work.result[i] = static_cast<T>(apply(i, std::make_index_sequence<Sources>()));
  };
}

template <size_t Sources, class F>
constexpr Operation integer(F function, uint8_t traits = 0) {
  return {each<int64_t, Sources>(function), nullptr, traits};
}
template <size_t Sources, class F>
constexpr Operation floating(F function) {
  return {nullptr, each<double, Sources>(function)};
}
template <size_t Sources, class F>
constexpr Operation either(F function) {
  return {each<int64_t, Sources>(function), each<double, Sources>(function)};
}

constexpr uint32_t dword(int64_t value) { return static_cast<uint32_t>(value); }
// A shift count is taken modulo 32, even for words.
constexpr uint32_t count_of(int64_t value) { return dword(value) % 32; }
uint32_t bits_of_first(const Step& step) { return 8 * size_of(step.sources[0].type); }

int64_t shift_right(const Step& step, int64_t value, int64_t count) {
  // A signed source is extended to the execution type first.
  const uint32_t bits = std::max({16U, bits_of_first(step), 8 * size_of(step.sources[1].type)});
  return field(static_cast<uint64_t>(value), 0, bits) >> count_of(count);
}

int64_t rotate_left(const Step& step, int64_t value, int64_t count) {
  const auto places = static_cast<int>(count_of(count));
  return bits_of_first(step) == 16 ? std::rotl(static_cast<uint16_t>(value), places) : std::rotl(dword(value), places);
}

int64_t first_bit_high(const Step& step, int64_t value) {
  return is_signed_integer(step.sources[0].type) ? first_change_from_high(value, 32)
                                                 : first_one_from_high(dword(value), 32);
}

int64_t extract_bits(const Step& step, int64_t width, int64_t offset, int64_t value) {
  if (!is_signed_integer(step.result.type)) return field(dword(value), count_of(offset), count_of(width));
  return signed_field(static_cast<int32_t>(value), count_of(offset), count_of(width));
}

int64_t insert_bits(int64_t mask, int64_t inserted, int64_t base) {
  return (static_cast<int64_t>(uint64_t{dword(inserted)} << std::countr_zero(dword(mask))) & mask) | (base & ~mask);
}

int64_t apply_truth_table(const Step& step, int64_t a, int64_t b, int64_t c) {
  int64_t result = 0;
  for_each_lane(step.instruction.function, [&](uint32_t row) {
    result |= (bit(row, 0) ? a : ~a) & (bit(row, 1) ? b : ~b) & (bit(row, 2) ? c : ~c);
  });
  return result;
}

int64_t dot_product(const Step& step, int64_t sum, int64_t a, int64_t b) {
  const auto byte_of = [&](uint32_t source, int64_t value, uint32_t first) -> int64_t {
    return is_signed_integer(step.sources[source].type) ? signed_field(value, first, 8) : field(dword(value), first, 8);
  };
  for (uint32_t first = 0; first < 32; first += 8) sum += byte_of(1, a, first) * byte_of(2, b, first);
  return sum;
}

double fused(const Step& step, double addend, double a, double b) {
  const auto is_half = [](const Region& source) { return source.type == DataType::hf; };
  if (step.result.type == DataType::hf &&
      std::ranges::all_of(std::span(step.sources).first(step.source_count), is_half))
    return a * b + addend;
  return std::fma(static_cast<float>(a), static_cast<float>(b), static_cast<float>(addend));
}

template <class T>
void select(Work<T>& work) {
  const Condition condition = work.step->control().condition;
  const auto& [first, second, unused] = work.sources;
  for (uint32_t i = 0; i < work.step->channels(); ++i) {
    if (condition == Condition::none) {
      work.result[i] = bit(work.predicate, i) ? first[i] : second[i];
    } else if (std::is_floating_point_v<T> && condition >= Condition::gt) {
      work.result[i] = static_cast<T>(extremum<double>(first[i], second[i], condition >= Condition::lt, false));
    } else {
      work.result[i] = holds(condition, first[i], second[i]) ? first[i] : second[i];
    }
  }
}

template <class T>
T select_by_third(const Step& step, T a, T b, T tested) {
  return holds(step.control().condition, tested, T{0}) ? a : b;
}

template <class T>
void multiply_accumulate(Work<T>& work) {
  for (uint32_t i = 0; i < work.step->channels(); ++i) {
    if constexpr (std::is_floating_point_v<T>) {
      work.result[i] = fused(*work.step, work.accumulator[i], work.sources[0][i], work.sources[1][i]);
    } else {
      work.result[i] =
          static_cast<int64_t>(static_cast<uint64_t>(work.accumulator[i]) + work.sources[0][i] * work.sources[1][i]);
    }
  }
}

// `mach` adds the product with the second source's high word to what `mul` left in the accumulator for the low word.
// The result is the high half if the accumulator is written, and otherwise the low half.
void multiply_high(Integers& work) {
  for (uint32_t i = 0; i < work.step->channels(); ++i) {
    const uint64_t sum = static_cast<uint64_t>(work.accumulator[i]) +
                         (static_cast<uint64_t>(work.sources[0][i] * (work.sources[1][i] >> 16)) << 16);
    work.accumulator[i] = static_cast<int64_t>(sum);
    work.result[i] = work.step->control().writes_accumulator ? work.accumulator[i] >> 32 : work.accumulator[i];
  }
}

template <class F>
void with_carry(Integers& work) {
  for (uint32_t i = 0; i < work.step->channels(); ++i) {
    work.result[i] = F()(int64_t{dword(work.sources[0][i])}, int64_t{dword(work.sources[1][i])});
    work.accumulator[i] = work.result[i] >> 32 & 1;
  }
}

template <auto Function>
constexpr auto kCall =
    []<class... Args>(const Args&... args) -> decltype(Function(args...)) { return Function(args...); };

std::map<Opcode, Operation> make_operations() {
  using enum Operation::Trait;
  constexpr uint8_t kOnBits = has_no_modifiers | has_only_dwords;
  return {
      {Opcode::mov, either<1>(std::identity())},
      {Opcode::sel, {select<int64_t>, select<double>}},
      {Opcode::csel,
       {each<int64_t, 3>(kCall<select_by_third<int64_t>>), each<double, 3>(kCall<select_by_third<double>>)}},
      {Opcode::cmp, {[](Integers&) {}, [](Floats&) {}}},

      {Opcode::add, either<2>(std::plus())},
      {Opcode::mul, either<2>(std::multiplies())},
      {Opcode::mad,
       {each<int64_t, 3>([](int64_t a, int64_t b, int64_t c) { return a + b * c; }), each<double, 3>(kCall<fused>)}},
      {Opcode::mac, {multiply_accumulate<int64_t>, multiply_accumulate<double>, reads_accumulator}},
      {Opcode::mach, {multiply_high, nullptr, reads_accumulator | sets_accumulator | kOnBits}},
      {Opcode::addc, {with_carry<std::plus<>>, nullptr, sets_accumulator | kOnBits}},
      {Opcode::subb, {with_carry<std::minus<>>, nullptr, sets_accumulator | kOnBits}},
      {Opcode::add3, integer<3>([](int64_t a, int64_t b, int64_t c) { return a + b + c; })},
      {Opcode::avg, integer<2>([](int64_t a, int64_t b) { return (a + b + 1) >> 1; })},
      {Opcode::dp4a, integer<3>(kCall<dot_product>, kOnBits)},

      {Opcode::frc, floating<1>([](double a) { return a - std::floor(a); })},
      {Opcode::rndu, floating<1>([](double a) { return std::ceil(a); })},
      {Opcode::rndd, floating<1>([](double a) { return std::floor(a); })},
      {Opcode::rndz, floating<1>([](double a) { return std::trunc(a); })},
      {Opcode::rnde, floating<1>([](double a) { return __builtin_roundeven(a); })},

      {Opcode::not_, integer<1>(std::bit_not(), is_logical)},
      {Opcode::and_, integer<2>(std::bit_and(), is_logical)},
      {Opcode::or_, integer<2>(std::bit_or(), is_logical)},
      {Opcode::xor_, integer<2>(std::bit_xor(), is_logical)},
      {Opcode::bfn, integer<3>(kCall<apply_truth_table>, has_no_modifiers)},
      {Opcode::shl, integer<2>([](int64_t a, int64_t b) { return a << count_of(b); })},
      {Opcode::asr, integer<2>([](int64_t a, int64_t b) { return a >> count_of(b); })},
      {Opcode::shr, integer<2>(kCall<shift_right>)},
      {Opcode::rol, integer<2>(kCall<rotate_left>, has_no_modifiers)},
      {Opcode::ror,
       integer<2>([](const Step& step, int64_t a, int64_t b) { return rotate_left(step, a, -b); }, has_no_modifiers)},
      {Opcode::lzd, integer<1>([](int64_t a) { return std::countl_zero(dword(a)); })},
      {Opcode::fbh, integer<1>(kCall<first_bit_high>, kOnBits)},
      {Opcode::fbl, integer<1>([](int64_t a) { return first_one_from_low(dword(a)); }, kOnBits)},
      {Opcode::cbit, integer<1>([](int64_t a) { return std::popcount(dword(a)); }, has_no_modifiers)},
      {Opcode::bfrev, integer<1>([](int64_t a) { return reverse_bits(dword(a), 32); }, kOnBits)},
      {Opcode::bfe, integer<3>(kCall<extract_bits>, kOnBits)},
      {Opcode::bfi1,
       integer<2>([](int64_t a, int64_t b) { return low_bits(count_of(a)) << count_of(b); }, has_no_modifiers)},
      {Opcode::bfi2, integer<3>(kCall<insert_bits>, kOnBits)},
  };
}

std::map<MathFunction, Operation> make_maths() {
  constexpr uint8_t kDivides = Operation::has_no_modifiers | Operation::has_only_dwords;
  return {
      {MathFunction::inv, floating<1>([](double a) { return 1 / a; })},
      {MathFunction::log, floating<1>([](double a) { return std::log2(a); })},
      {MathFunction::exp, floating<1>([](double a) { return std::exp2(a); })},
      {MathFunction::sqt, floating<1>([](double a) { return std::sqrt(a); })},
      {MathFunction::rsqt, floating<1>([](double a) { return 1 / std::sqrt(a); })},
      {MathFunction::sin, floating<1>([](double a) { return std::sin(a); })},
      {MathFunction::cos, floating<1>([](double a) { return std::cos(a); })},
      {MathFunction::iqot, integer<2>([](int64_t a, int64_t b) { return b == 0 ? -1 : a / b; }, kDivides)},
      {MathFunction::irem, integer<2>([](int64_t a, int64_t b) { return b == 0 ? -1 : a % b; }, kDivides)},
  };
}

template <class Key>
const Operation& look_up(const std::map<Key, Operation>& table, Key key) {
  const auto found = table.find(key);
  require(found != table.end(), "the simulator does not model it");
  return found->second;
}

}  // namespace

const Operation& operation_of(const Instruction& instruction) {
  static const std::map<Opcode, Operation> kOperations = make_operations();
  static const std::map<MathFunction, Operation> kMaths = make_maths();
  if (instruction.opcode != Opcode::math) return look_up(kOperations, instruction.opcode);
  return look_up(kMaths, static_cast<MathFunction>(instruction.function));
}

}  // namespace lanewise::xe::sim
