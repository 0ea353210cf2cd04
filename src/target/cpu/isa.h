// Describes the processor that code is compiled for, as a set of features.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "support/processor.h"

namespace lanewise::cpu {

// Names the processor features that generated code may use. kFeatures in isa.cpp has a row for each that the
// host's architecture can have.
enum class Feature : uint8_t {
  sse42,
  avx2,    // with gathers, masked moves, permutes across a register, FMA and F16C
  avx512,  // with mask registers and scatters, for elements of every size
  neon,
  lse,  // Armv8.1's atomic instructions, without which each update is a loop
};

struct Level;

// Holds the set of processor features that generated code may use.
class Isa {
 public:
  constexpr Isa() = default;
  constexpr Isa(std::initializer_list<Feature> features) {
    for (const Feature feature : features) add(feature);
  }

  // Fails if the processor is too old for any level.
  static Isa of_host();

  constexpr void add(Feature feature) { bits_ |= 1U << static_cast<unsigned>(feature); }
  constexpr bool includes(Isa other) const { return (bits_ & other.bits_) == other.bits_; }
  constexpr bool has(Feature feature) const { return includes({feature}); }
  constexpr uint32_t bits() const { return bits_; }

  // Returns the highest level whose features are all in the set.
  const Level& level() const;
  // Returns the features as a list that LLVM reads, such as "+sse4.2,+avx2".
  std::string llvm_features() const;

 private:
  uint32_t bits_ = 0;
};

// A level is a usual set of features, which LANEWISE_CPU can name. It decides the size and number of the registers, and
// the model by which LLVM schedules.
struct Level {
  std::string_view name;
  Isa isa;
  uint32_t native_lanes;  // the 32-bit lanes in one register
  uint32_t registers;
  std::string_view llvm_processor;
};

// Code is only ever compiled for the architecture that Lanewise itself runs on.
#ifdef __x86_64__
inline constexpr auto kLevels = std::to_array<Level>({
    {"sse4.2", {Feature::sse42}, 4, 16, "x86-64-v2"},
    {"avx2", {Feature::sse42, Feature::avx2}, 8, 16, "x86-64-v3"},
    {"avx512", {Feature::sse42, Feature::avx2, Feature::avx512}, 16, 32, "x86-64-v4"},
});
#else
inline constexpr auto kLevels = std::to_array<Level>({{"neon", {Feature::neon}, 4, 32, "generic"}});
#endif

inline constexpr bool kIsArm = kArchitecture == Architecture::aarch64;

}  // namespace lanewise::cpu
