#include "target/cpu/isa.h"

#include <fmt/ranges.h>
#include <sys/auxv.h>

#include <vector>

#include "support/error.h"

namespace lanewise::cpu {
namespace {

// Says how LLVM spells one processor feature, and how to detect it.
struct FeatureInfo {
  Feature feature;
  std::string_view llvm_features;
  bool (*is_on_host)();
};

#ifdef __x86_64__
constexpr auto kFeatures = std::to_array<FeatureInfo>({
    {Feature::sse42, "+sse4.2", [] { return __builtin_cpu_supports("x86-64-v2") != 0; }},
    {Feature::avx2, "+avx2,+fast-gather", [] { return __builtin_cpu_supports("x86-64-v3") != 0; }},
    {Feature::avx512, "+avx512f,-prefer-256-bit", [] { return __builtin_cpu_supports("x86-64-v4") != 0; }},
});
#else
constexpr auto kFeatures = std::to_array<FeatureInfo>({
    {Feature::neon, "+neon", [] { return (getauxval(AT_HWCAP) & HWCAP_ASIMD) != 0; }},
    {Feature::lse, "+lse", [] { return (getauxval(AT_HWCAP) & HWCAP_ATOMICS) != 0; }},
});
#endif

}  // namespace

Isa Isa::of_host() {
  Isa isa;
  for (const FeatureInfo& row : kFeatures) {
    if (row.is_on_host()) isa.add(row.feature);
  }
  if (!isa.includes(kLevels[0].isa)) fail("this processor lacks {}, which the CPU target needs", kLevels[0].name);
  return isa;
}

const Level& Isa::level() const {
  const Level* highest = kLevels.data();
  for (const Level& level : kLevels) {
    if (includes(level.isa)) highest = &level;
  }
  return *highest;
}

std::string Isa::llvm_features() const {
  std::vector<std::string_view> names;
  for (const FeatureInfo& row : kFeatures) {
    if (has(row.feature)) names.push_back(row.llvm_features);
  }
  return fmt::to_string(fmt::join(names, ","));
}

}  // namespace lanewise::cpu
