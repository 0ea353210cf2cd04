// The registry of engines, the processor's features and the cache of variants.

#include "compiler/harness.h"
#include "runtime/registry.h"
#include "runtime/variant_cache.h"

namespace lanewise::test {
namespace {

TEST(Registry, FindsEachEngineByItsName) {
  for (const std::string& name : engine_names()) EXPECT_EQ(parse_engine(name, "the target")->info().name, name);
  EXPECT_EQ(engine_names().front(), "cpu");
  expect_refusal([] { parse_engine("gfx900", "the target"); }, {"the target is 'gfx900'", "cpu, interp, gfx1010"});
}

TEST(Isa, HasTheHighestLevelWhoseFeaturesAreAllThere) {
  using enum cpu::Feature;
  if (cpu::kIsArm) {
    EXPECT_EQ(cpu::Isa({neon, lse}).level().name, "neon");
    return;
  }
  EXPECT_EQ(cpu::Isa({sse42, avx2}).level().name, "avx2");
  EXPECT_EQ(cpu::Isa({sse42, avx512}).level().name, "sse4.2");
  EXPECT_FALSE(cpu::Isa({sse42, avx512}).includes({sse42, avx2}));
}

TEST(VariantCache, DropsTheLeastRecentlyUsed) {
  VariantCache<size_t, size_t> cache;
  size_t made = 0;
  const auto get = [&](size_t key) {
    return cache.find_or_make(key, [&] {
      ++made;
      return std::make_shared<size_t>(key);
    });
  };
  const std::shared_ptr<size_t> in_use = get(1);
  const std::weak_ptr<size_t> unused = get(2);
  constexpr size_t kLast = 3 * decltype(cache)::kCapacity;
  for (size_t key = 3; key <= kLast; ++key) {
    EXPECT_EQ(*get(key), key);
    EXPECT_EQ(*get(0), 0);
  }
  EXPECT_EQ(made, kLast + 1);
  EXPECT_TRUE(unused.expired());
  EXPECT_EQ(*in_use, 1);
  EXPECT_NE(get(1), in_use);
}

TEST(VariantCache, KeepsNothingOfAFailure) {
  VariantCache<int, int> cache;
  expect_refusal([&] { cache.find_or_make(1, []() -> std::shared_ptr<int> { fail("too large"); }); }, {"too large"});
  EXPECT_EQ(*cache.find_or_make(1, [] { return std::make_shared<int>(7); }), 7);
}

}  // namespace
}  // namespace lanewise::test
