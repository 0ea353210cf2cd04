// Tests that random shaders give the same results on every target as in the interpreter, which runs them unoptimised.

#include "compiler/generator.h"
#include "compiler/harness.h"
#include "tools/sanitizer/sanitizer.h"

namespace lanewise::test {
namespace {

Launch launch_for(const RandomShader& shader, uint32_t seed, uint32_t subgroup_size) {
  return {.buffers = {Bytes(size_t{2} * shader.invocations * RandomShader::kOutputWords * 4),
                      random_words(seed, RandomShader::kInputWords)},
          .subgroup_size = subgroup_size,
          .workgroups = {2, 1, 1},
          .push_constants = bytes_of(std::vector{seed % 39})};
}

class RandomShaders : public testing::TestWithParam<uint32_t> {};

TEST_P(RandomShaders, AgreeWithTheInterpreter) {
  for (uint32_t i = 0; i < seed_count(); ++i) {
    const uint32_t seed = (i * 256) + GetParam();
    const RandomShader shader = random_shader(seed, SubgroupUse::often);
    const Module module = from_glsl(shader.text);
    const Module without_doubles = from_glsl(shader.without_doubles());
    Launch launch = launch_for(shader, seed, GetParam());
    const std::vector<uint32_t> expected = run(module, interpreter(), launch).values();
    launch.checks = i % 5 == 4 ? BoundsChecks::reported : BoundsChecks::none;
    for (const Machine& machine : machines(GetParam())) {
      if (machine.name == "interp") continue;
      const Module& suitable = machine.settings.capabilities().has_doubles ? module : without_doubles;
      ASSERT_EQ(run(suitable, machine, launch).values(), expected) << machine.name << ", seed " << seed << '\n'
                                                                   << shader.text;
    }
  }
}

TEST_P(RandomShaders, GiveTheSanitizerNothingToSay) {
  const Machine sanitized = {"sanitized", {sanitizer::wrap(interpreter().settings.engine, {})}};
  for (uint32_t i = 0; i < seed_count() / 2; ++i) {
    const uint32_t seed = (i * 256) + GetParam() + 2;
    const RandomShader shader = random_shader(seed, SubgroupUse::often);
    const Module module = from_glsl(shader.text);
    const Launch launch = launch_for(shader, seed, GetParam());
    const Outcome outcome = run(module, sanitized, launch);
    EXPECT_EQ(outcome.findings, std::vector<std::string>()) << "seed " << seed;
    EXPECT_EQ(outcome.values(), run(module, interpreter(), launch).values()) << "seed " << seed;
  }
}

TEST(RandomShadersWithAPassSkipped, AgreeWithTheInterpreter) {
  constexpr std::array kPasses = {
#define PASS(name, need) pass::name,
#include "passes/passes.def"
#undef PASS
  };
  uint32_t seed = 0;
  for (const Pass& pass : kPasses) {
    if (pass.need == Pass::Need::required) {
      expect_refusal([&] { check_can_skip(pass.name); }, {std::string(pass.name), "cannot be skipped"});
      continue;
    }
    for (uint32_t i = 0; i < seed_count() / 5; ++i) {
      const RandomShader shader = random_shader(++seed, SubgroupUse::often);
      const Module module = from_glsl(shader.without_doubles());
      const Launch launch = launch_for(shader, seed, kDefaultSubgroupSize);
      const std::vector<uint32_t> expected = run(module, interpreter(), launch).values();
      for (Machine machine : {compilers().back(), machine_named("gfx1030"), machine_named("dg2")}) {
        machine.settings.skipped_passes = {std::string(pass.name)};
        EXPECT_EQ(run(module, machine, launch).values(), expected)
            << machine.name << " without " << pass.name << ", seed " << seed;
      }
    }
  }
}

// The back end splits subgroups only where that pays, but this test splits them wherever it is allowed.
TEST(RandomShadersInPieces, AgreeWithWholeSubgroups) {
  for (uint32_t seed = 0, split_count = 0; split_count < seed_count(); ++seed) {
    ASSERT_LT(seed, 50 * seed_count()) << "too few shaders can be split";
    const RandomShader shader = random_shader(seed, SubgroupUse::seldom);
    const Target target{.subgroup_size = 16U << (seed % 3), .piece_size = 4U << (seed % 2)};
    const Launch launch = launch_for(shader, seed, target.subgroup_size);
    const Module whole = from_glsl(shader.text);
    Module module = whole.clone();
    optimize(module, target, {});
    const size_t variables = module.variables.size();
    run_passes(module, {pass::lower_invocation_ids, pass::split_subgroups}, target, {.validate = true});
    if (module.variables.size() == variables) continue;
    ++split_count;
    const std::vector<uint32_t> expected = run(whole, interpreter(), launch).values();
    for (const Machine& machine : {interpreter(), compilers().back()}) {
      ASSERT_EQ(run(module, machine, launch).values(), expected) << machine.name << ", seed " << seed << '\n'
                                                                 << shader.text;
    }
  }
}

// spirv-opt introduces phis and merged blocks. It may change which lanes run together, so these shaders use no subgroup
// operations.
TEST_P(RandomShaders, MeanTheSameAfterSpirvOpt) {
  for (uint32_t i = 0; i < seed_count() / 2; ++i) {
    const uint32_t seed = (i * 256) + GetParam() + 1;
    const RandomShader shader = random_shader(seed, SubgroupUse::never);
    const std::vector<uint32_t> words = glsl_to_spirv(shader.text);
    const Module optimized = from_spirv(optimized_by_spirv_tools(words));
    const Launch launch = launch_for(shader, seed, GetParam());
    const std::vector<uint32_t> expected = run(from_spirv(words), interpreter(), launch).values();
    for (const Machine& machine : {interpreter(), compilers().back()}) {
      ASSERT_EQ(run(optimized, machine, launch).values(), expected) << machine.name << ", seed " << seed << '\n'
                                                                    << shader.text;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Sizes, RandomShaders, testing::ValuesIn(kSubgroupSizes), testing::PrintToStringParamName());

}  // namespace
}  // namespace lanewise::test
