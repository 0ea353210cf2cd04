// Turns a lambda on one lane's values into a vector instruction. Its signature says how to read the registers:
//
//   each([](int32_t a, int32_t b) { return std::min(a, b); })
//   each<Half(Half, Half)>(std::plus())
//
// Only the loop over lanes is generated. Modifiers, denormals and EXEC are left to `vector_alu.cpp`.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>

#include "target/machine/simulation/floats.h"
#include "target/rdna/simulator/semantics.h"
#include "target/rdna/simulator/wave.h"

namespace lanewise::rdna::sim {

// One operand's low and high words for 32 lanes. A lane mask is spread out, so that each lane has 0 or 1.
struct Rows {
  Row low;
  Row high;
};

// One instruction's work on one half of a wave. Inactive lanes are computed too, so a lambda must accept any bits.
struct Pass {
  // Points to the lanes' values of one source operand. Only a 64-bit operand uses `high`.
  struct Source {
    const Row* low = nullptr;
    const Row* high = nullptr;
  };

  const Step* step;
  Mode mode;
  uint32_t half;
  std::array<Source, 4> sources;
  Rows result;
  uint32_t flags;  // a bit for each lane, holding a comparison's result or a carry
};

// A lambda may take this as its last parameter, to learn its lane, the modifiers and the float mode.
struct Context {
  const Pass& pass;
  uint32_t lane;  // in the wave

  const Modifiers& modifiers() const { return pass.step->modifiers(); }
};

// In the signature given to each(), this stands for an f16. The lambda sees a double, which is precise enough that
// rounding a sum or a product to a half afterwards gives the correctly rounded result.
struct Half {};

// The exact result of integer arithmetic. The clamp modifier saturates it, and the lane's flag says whether it
// overflowed.
template <class T>
struct Exact {
  std::conditional_t<sizeof(T) == 8, __int128, int64_t> value;
};

// Holds one lane's result together with its bit of a mask result, such as a carry.
template <class T>
struct Flagged {
  T value;
  bool flag;
};

// Converts between one lane's register bits and the C++ type in which an operation is written.
template <class T>
struct Codec {
  using Bits = std::conditional_t<sizeof(T) == 8, uint64_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint16_t>>;
  static constexpr Scalar kType = std::is_floating_point_v<T> ? (sizeof(T) == 8 ? Scalar::f64 : Scalar::f32)
                                  : sizeof(T) == 8            ? Scalar::i64
                                  : sizeof(T) == 4            ? Scalar::i32
                                                              : Scalar::i16;

  static T load(const Pass& pass, size_t index, uint32_t lane) {
    auto bits = static_cast<Bits>((*pass.sources[index].low)[lane]);
    if constexpr (sizeof(T) == 8) bits |= uint64_t{(*pass.sources[index].high)[lane]} << 32;
    return std::bit_cast<T>(bits);
  }
  template <class Value>
  static void store(Pass& pass, uint32_t lane, Value value) {
    const auto bits = std::bit_cast<Bits>(static_cast<T>(value));
    pass.result.low[lane] = static_cast<uint32_t>(bits);
    if constexpr (sizeof(T) == 8) pass.result.high[lane] = static_cast<uint32_t>(bits >> 32);
  }
};

template <>
struct Codec<bool> {
  static constexpr Scalar kType = Scalar::flag;
  static bool load(const Pass& pass, size_t index, uint32_t lane) { return (*pass.sources[index].low)[lane] != 0; }
  static void store(Pass& pass, uint32_t lane, bool value) { pass.flags |= (value ? 1U : 0U) << lane; }
};

template <>
struct Codec<Half> {
  static constexpr Scalar kType = Scalar::f16;
  static double load(const Pass& pass, size_t index, uint32_t lane) {
    return from_half((*pass.sources[index].low)[lane]);
  }
  static void store(Pass& pass, uint32_t lane, double value) {
    pass.result.low[lane] = to_half(value, pass.mode.rounding(false));
  }
};

template <>
struct Codec<Context> {
  static constexpr Scalar kType = Scalar::none;
  static Context load(const Pass& pass, size_t, uint32_t lane) { return {pass, pass.half * kHalfLanes + lane}; }
};

template <class T>
struct Codec<Exact<T>> {
  static constexpr Scalar kType = Codec<T>::kType;
  static void store(Pass& pass, uint32_t lane, Exact<T> exact) {
    using Limits = std::numeric_limits<T>;
    const auto saturated = std::clamp<decltype(exact.value)>(exact.value, Limits::min(), Limits::max());
    Codec<T>::store(pass, lane, pass.step->modifiers().clamp ? saturated : exact.value);
    Codec<bool>::store(pass, lane, saturated != exact.value);
  }
};

template <class T>
struct Codec<Flagged<T>> {
  static constexpr Scalar kType = Codec<T>::kType;
  static void store(Pass& pass, uint32_t lane, Flagged<T> result) {
    Codec<T>::store(pass, lane, result.value);
    Codec<bool>::store(pass, lane, result.flag);
  }
};

void execute_vector(Wave& wave, const Step& step);
void execute_packed(Wave& wave, const Step& step);

template <class F, class Signature>
struct LaneLoop;

template <class F, class Result, class... Sources>
struct LaneLoop<F, Result(Sources...)> {
  template <size_t... Index>
  static void run(Pass& pass, std::index_sequence<Index...>) {
    for (uint32_t lane = 0; lane < kHalfLanes; ++lane)
      Codec<Result>::store(pass, lane, F()(Codec<Sources>::load(pass, Index, lane)...));
  }
  static constexpr VectorOperation kOperation = {[](Pass& pass) { run(pass, std::index_sequence_for<Sources...>()); },
                                                 {Codec<Sources>::kType...},
                                                 Codec<Result>::kType};
};

// This deduces the signature of a lambda that is not generic.
template <class F, class Result, class... Sources>
struct LaneLoop<F, Result (F::*)(Sources...) const> : LaneLoop<F, Result(Sources...)> {};

template <class Signature, class F>
Semantics each(F, Denormals denormals = Denormals::by_mode) {
  Semantics semantics{.execute = execute_vector, .vector = LaneLoop<F, Signature>::kOperation};
  semantics.vector.denormals = denormals;
  return semantics;
}

template <class F>
  requires std::is_class_v<F>
Semantics each(F function, Denormals denormals = Denormals::by_mode) {
  return each<decltype(&F::operator())>(function, denormals);
}

template <class T>
using Unary = T(T);
template <class T>
using Binary = T(T, T);
template <class T>
using Ternary = T(T, T, T);

}  // namespace lanewise::rdna::sim
