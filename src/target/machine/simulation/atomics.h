// The simulators' atomic operations. Each maps the old value and its operands to the new value.
#pragma once

#include <algorithm>
#include <functional>

#include "support/bits.h"
#include "target/machine/simulation/floats.h"

namespace lanewise::atomics {

struct AtomicOperation {
  // The values are zero-extended from a width of `bits`.
  using Update = uint64_t (*)(uint64_t old, uint64_t first, uint64_t second, uint32_t bits);

  Update update = nullptr;
  uint32_t operands = 0;  // a compare-and-swap has two: the expected value, and then the new one
};

template <class F>
constexpr AtomicOperation on_integers(F, uint32_t operands = 1) {
  return {[](uint64_t old, uint64_t first, uint64_t, uint32_t) -> uint64_t { return F()(old, first); }, operands};
}

template <class F>
constexpr AtomicOperation on_signed(F) {
  return {[](uint64_t old, uint64_t first, uint64_t, uint32_t bits) {
            return static_cast<uint64_t>(F()(sign_extend(old, bits), sign_extend(first, bits)));
          },
          1};
}

inline float float_of(uint64_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); }

template <class F>
constexpr AtomicOperation on_floats(F) {
  return {[](uint64_t old, uint64_t first, uint64_t, uint32_t bits) -> uint64_t {
            if (bits == 64)
              return std::bit_cast<uint64_t>(F()(std::bit_cast<double>(old), std::bit_cast<double>(first)));
            return std::bit_cast<uint32_t>(F()(float_of(old), float_of(first)));
          },
          1};
}

inline constexpr auto kLoad = on_integers([](uint64_t old, uint64_t) { return old; }, 0);
inline constexpr auto kIncrement = on_integers([](uint64_t old, uint64_t) { return old + 1; }, 0);
inline constexpr auto kDecrement = on_integers([](uint64_t old, uint64_t) { return old - 1; }, 0);
inline constexpr auto kSwap = on_integers([](uint64_t, uint64_t value) { return value; });
inline constexpr auto kAdd = on_integers(std::plus());
inline constexpr auto kSubtract = on_integers(std::minus());
inline constexpr auto kSubtractFrom = on_integers([](uint64_t old, uint64_t value) { return value - old; });
inline constexpr auto kAnd = on_integers(std::bit_and());
inline constexpr auto kOr = on_integers(std::bit_or());
inline constexpr auto kXor = on_integers(std::bit_xor());
inline constexpr auto kUnsignedMin = on_integers([](uint64_t a, uint64_t b) { return std::min(a, b); });
inline constexpr auto kUnsignedMax = on_integers([](uint64_t a, uint64_t b) { return std::max(a, b); });
inline constexpr auto kSignedMin = on_signed([](int64_t a, int64_t b) { return std::min(a, b); });
inline constexpr auto kSignedMax = on_signed([](int64_t a, int64_t b) { return std::max(a, b); });
inline constexpr auto kFloatAdd = on_floats(std::plus());
inline constexpr auto kFloatSubtract = on_floats(std::minus());
inline constexpr auto kFloatMin = on_floats([](auto a, auto b) { return extremum(a, b, true, false); });
inline constexpr auto kFloatMax = on_floats([](auto a, auto b) { return extremum(a, b, false, false); });
inline constexpr AtomicOperation kSwapIf = {
    [](uint64_t old, uint64_t expected, uint64_t value, uint32_t) { return old == expected ? value : old; }, 2};
inline constexpr AtomicOperation kFloatSwapIf = {[](uint64_t old, uint64_t expected, uint64_t value, uint32_t) {
                                                   return float_of(old) == float_of(expected) ? value : old;
                                                 },
                                                 2};

}  // namespace lanewise::atomics
