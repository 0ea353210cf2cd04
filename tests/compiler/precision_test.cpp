// Tests GLSL.std.450 against the C library in double precision. Each bound is Vulkan's ("Precision and Operation of
// SPIR-V Instructions"), or tighter where Vulkan only says that it is inherited from a formula.

#include <cmath>
#include <numbers>
#include <random>

#include "compiler/harness.h"

namespace lanewise::test {
namespace {

using std::numbers::pi;

constexpr uint32_t kSamples = 1 << 15;

// Half of the samples are spread evenly over the interval, and half evenly over the floats in it.
struct Interval {
  double low = 0;
  double high = 0;
};

struct Sweep {
  const char* name;
  const char* expression;
  double (*exact)(double x, double y);
  Interval x;
  Interval y;
  double ulps = 0;
  double ulps_per_x = 0;
  double absolute = 0;  // An error below this is allowed too.
  // These looser bounds apply on a GPU, whose instructions use more of the error that Vulkan allows.
  double gpu_ulps = 0;
  double gpu_absolute = 0;
};

constexpr Interval kPositive{0x1p-126, 0x1p127};
constexpr Interval kWide{-1e30, 1e30};
constexpr Interval kUnit{-1, 1};

#define EXACT(formula) []([[maybe_unused]] double x, [[maybe_unused]] double y) -> double { return formula; }
constexpr auto kSweeps = std::to_array<Sweep>({
    {"exp2", "exp2(x)", EXACT(std::exp2(x)), {-125, 127.99}, {}, 3},
    {"exp", "exp(x)", EXACT(std::exp(x)), {-86, 88}, {}, 3, 2},
    {"log2", "log2(x)", EXACT(std::log2(x)), kPositive, {}, 3},
    {"log2_near_one", "log2(x)", EXACT(std::log2(x)), {0.5, 2}, {}, 3},
    {"log", "log(x)", EXACT(std::log(x)), kPositive, {}, 3},
    {"log_near_one", "log(x)", EXACT(std::log(x)), {0.25, 4}, {}, 3},
    {"pow", "pow(x, y)", EXACT(std::pow(x, y)), {0.01, 100}, {-4, 4}, 48},
    {"sqrt", "sqrt(x)", EXACT(std::sqrt(x)), kPositive, {}, 0.5},
    {"inversesqrt", "inversesqrt(x)", EXACT(1 / std::sqrt(x)), kPositive, {}, 2},
    {"divide", "x / y", EXACT(x / y), {-1e9, 1e9}, {1e-9, 1e9}, 0.5, 0, 0, 2.5},
    {"sin", "sin(x)", EXACT(std::sin(x)), {-1000, 1000}, {}, 0, 0, 0x1p-21, 0, 0x1p-11},
    {"cos", "cos(x)", EXACT(std::cos(x)), {-1000, 1000}, {}, 0, 0, 0x1p-21, 0, 0x1p-11},
    {"tan", "tan(x)", EXACT(std::tan(x)), {-1.57, 1.57}, {}, 6, 0, 0, 0x1p12},
    {"asin", "asin(x)", EXACT(std::asin(x)), kUnit, {}, 6},
    {"acos", "acos(x)", EXACT(std::acos(x)), kUnit, {}, 6},
    {"atan", "atan(x)", EXACT(std::atan(x)), kWide, {}, 6},
    {"atan2", "atan(y, x)", EXACT(std::atan2(y, x)), {-10, 10}, {-10, 10}, 6},
    {"sinh", "sinh(x)", EXACT(std::sinh(x)), {-88.7, 88.7}, {}, 16, 2},
    {"cosh", "cosh(x)", EXACT(std::cosh(x)), {-88.7, 88.7}, {}, 4, 2},
    {"tanh", "tanh(x)", EXACT(std::tanh(x)), {-200, 200}, {}, 16},
    {"asinh", "asinh(x)", EXACT(std::asinh(x)), kWide, {}, 16},
    {"acosh", "acosh(x)", EXACT(std::acosh(x)), {1, 1e30}, {}, 4, 0, 0x1p-22},
    {"atanh", "atanh(x)", EXACT(std::atanh(x)), {-0.9999, 0.9999}, {}, 16},
    {"radians", "radians(x)", EXACT(x * pi / 180), kWide, {}, 2},
    {"degrees", "degrees(x)", EXACT(x * 180 / pi), kWide, {}, 2},
    {"floor", "floor(x)", EXACT(std::floor(x)), {-1e8, 1e8}},
    {"ceil", "ceil(x)", EXACT(std::ceil(x)), {-1e8, 1e8}},
    {"trunc", "trunc(x)", EXACT(std::trunc(x)), {-1e8, 1e8}},
    {"round", "roundEven(x)", EXACT(std::nearbyint(x)), {-1e7, 1e7}},
    {"fract", "fract(x)", EXACT(x - std::floor(x)), {-1e3, 1e3}, {}, 0.5},
    {"sign", "sign(x) * abs(y)", EXACT(x == 0 ? 0 : std::copysign(y, x)), kUnit, kWide},
    {"mod", "mod(x, y)", EXACT(x - (y * std::floor(x / y))), {1, 1e3}, {0.01, 10}, 0.5},
    {"modf", "modf(x, y)", EXACT(std::modf(x, &y)), {-1e8, 1e8}},
    {"frexp",
     "frexp(x, n) + float(2 * n)",
     EXACT((x / std::exp2(std::logb(x) + 1)) + (2 * (std::logb(x) + 1))),
     {1e-44, 1e38},
     {},
     0.5},
    {"ldexp", "ldexp(x, int(y))", EXACT(std::ldexp(x, static_cast<int>(y))), {1e-10, 1e10}, {-90, 90}},
    {"clamp", "clamp(x, -y, y)", EXACT(std::clamp(x, -y, y)), {-4, 4}, {0, 4}},
    {"mix", "mix(2.0, x, y)", EXACT((2 * (1 - y)) + (x * y)), {0, 9}, {0, 1}, 3},
    {"step", "step(x, y)", EXACT(y < x ? 0 : 1), kUnit, kUnit},
    {"smoothstep", "smoothstep(0.0, 2.0, x)", EXACT(x < 2 ? x * x * (3 - x) / 4 : 1), {1e-3, 3}, {}, 4},
    {"fma", "fma(x, y, 1.0)", EXACT((x * y) + 1), {0, 1e9}, {0, 1e9}, 1.5},
    {"length", "length(vec2(x, y))", EXACT(std::hypot(x, y)), {1, 1e9}, {-1e9, 1e9}, 2},
    {"distance", "distance(vec2(x, 0), vec2(0, y))", EXACT(std::hypot(x, y)), {1, 1e9}, {-1e9, 1e9}, 2},
    {"normalize", "normalize(vec2(x, y)).x", EXACT(x / std::hypot(x, y)), {1, 1e3}, {-1e3, 1e3}, 4},
    {"half_exp", "float(exp(float16_t(int(x))))", EXACT(std::exp(std::trunc(x))), {-9, 11}, {}, 0x1p13},
    {"double_root", "float(inversesqrt(double(x)))", EXACT(1 / std::sqrt(x)), kPositive, {}, 0.501},
});
#undef EXACT

std::vector<float> samples(Interval interval, uint32_t seed) {
  std::mt19937 random(seed);
  const auto [low, high] = interval;
  const double largest = std::log2(std::max({-low, high, 1.0}));
  const auto unit = [&] { return std::ldexp(random(), -32); };
  std::vector<float> values = tabulate<float>(kSamples, [&](uint32_t) {
    if (random() % 2 == 0) return low + ((high - low) * unit());
    const double magnitude = std::exp2(std::lerp(low > 0 ? std::log2(low) : -30, largest, unit()));
    return std::clamp(low < 0 && random() % 2 == 0 ? -magnitude : magnitude, low, high);
  });
  values[seed] = static_cast<float>(low);
  values[seed + 2] = static_cast<float>(high);
  return values;
}

class Precision : public testing::TestWithParam<Sweep> {};

TEST_P(Precision, IsWithinItsBound) {
  const Sweep& sweep = GetParam();
  const Module module = from_glsl(fmt::format(R"(
    layout(local_size_x = 256) in;
    layout(binding = 0) buffer X {{ float xs[]; }};
    layout(binding = 1) buffer Y {{ float ys[]; }};
    void main() {{ uint i = gl_GlobalInvocationID.x; float x = xs[i], y = ys[i]; int n; xs[i] = {}; }})",
                                              sweep.expression));
  const std::vector<float> xs = samples(sweep.x, 0);
  const std::vector<float> ys = samples(sweep.y, 1);
  for (const Machine& machine : machines_for(module)) {
    const auto results =
        run(module, machine, {{bytes_of(xs), bytes_of(ys)}, 32, {kSamples / 256, 1, 1}}).values<float>();
    for (uint32_t i = 0; i < kSamples; ++i) {
      const double exact = sweep.exact(xs[i], ys[i]);
      const double ulp = std::exp2(std::max(std::logb(exact), -126.0) - 23);
      double allowed = std::max((sweep.ulps + (sweep.ulps_per_x * std::abs(xs[i]))) * ulp, sweep.absolute);
      if (machine.settings.engine->info().is_simulated)
        allowed = std::max({allowed, sweep.gpu_ulps * ulp, sweep.gpu_absolute});
      ASSERT_LE(std::abs(results[i] - exact), allowed)
          << fmt::format("{}: x = {}, y = {} gives {}, not {}", machine.name, xs[i], ys[i], results[i], exact);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Glsl, Precision, testing::ValuesIn(kSweeps),
                         [](const auto& about) { return about.param.name; });

// `one` comes from memory, so that none of this is folded.
void expect_true(std::span<const std::string_view> booleans) {
  std::string text =
      "layout(binding = 0) buffer Out { uint ok[]; }; layout(push_constant) uniform P { uint push; };\n"
      "layout(local_size_x = 16) in;\n"
      "void main() { uint a, b, n = max(push, gl_LocalInvocationIndex % 2u); float one = n, zero = one - 1;\n";
  for (size_t i = 0; i < booleans.size(); ++i) text += fmt::format("ok[{0}] = ({1}) ? {0} : 999;\n", i, booleans[i]);
  expect_result(from_glsl(text + "}"), {.push_constants = bytes_of(std::vector{1})},
                tabulate(booleans.size(), std::identity()));
}

TEST(GlslFunctions, GiveKnownValues) {
  constexpr auto kBooleans = std::to_array<std::string_view>({
      "exp2(-200.0 * one) == 0.0 && isinf(exp2(128.0 * one)) && exp2(10.0 * one) == 1024.0",
      "isinf(log(zero)) && isnan(log(-one)) && log(one) == 0.0 && isnan(exp(zero / zero))",
      "isinf(inversesqrt(zero)) && inversesqrt(one / zero) == 0.0 && pow(zero, 2.0) == 0.0",
      "tanh(1000.0 * one) == 1.0 && abs(sin(1e30 * one)) <= 1.0 && atan(zero, one) == 0.0",
      "sinh(-89.0 * one) == -exp(89.0 * one) && isinf(cosh(89.0 * one))",
      "length(f16vec2(vec2(3, 4) * one / 8192.0)) == float16_t(5.0 / 8192.0)",
      "cross(vec3(one, 2, 3), vec3(4, 5, 6)) == vec3(-3, 6, -3)",
      "reflect(vec2(one, -1), vec2(0, 1)) == vec2(1, 1) && faceforward(vec2(one, 2), vec2(1, 0), vec2(1, 0)) == "
      "vec2(-1, -2)",
      "refract(vec2(0, -one), vec2(0, 1), 0.5) == vec2(0, -1) && refract(vec2(one, 0), vec2(0, 1), 2.0) == vec2(0)",
      "determinant(mat3(2 * one, 0, 1, 1, 3, 2, 1, 1, 4)) == 18.0 && inverse(mat2(4 * one, 2, 6, 4)) == mat2(1, -0.5, "
      "-1.5, 1)",
      "inverse(mat4(one, 0, 0, 0, 0, 2, 0, 0, 0, 0, 4, 0, 3, 4, 8, 1))[3] == vec4(-3, -2, -2, 1)",
      "packUnorm4x8(vec4(one, 0, 0.2, 9)) == 0xff3300ffu && packSnorm4x8(vec4(-one, 1, -3, 0)) == 0x00817f81u",
      "packUnorm2x16(vec2(one, 0.2)) == 0x3333ffffu && packSnorm2x16(vec2(-one, 1)) == 0x7fff8001u",
      "unpackUnorm4x8(0xff0033ffu * n) == vec4(1, 0.2, 0, 1) && unpackSnorm4x8(0x7f008180u * n) == vec4(-1, -1, 0, 1)",
      "unpackUnorm2x16(0xffffu * n) == vec2(1, 0) && unpackSnorm2x16(0x7fff8000u * n) == vec2(-1, 1)",
      "packHalf2x16(vec2(one, -2)) == 0xc0003c00u && unpackHalf2x16(0x00013800u * n) == vec2(0.5, exp2(-24.0))",
      "findLSB(n - 1u) == -1 && findLSB(40u * n) == 3 && findMSB(n - 1u) == -1 && findMSB(-int(n)) == -1 && findMSB(-9 "
      "* int(n)) == 3",
      "bitfieldInsert(0xffu * n, 5u, 4, 4) == 0x5fu && bitfieldInsert(n, 7u, 0, 32) == 7u && bitfieldReverse(n) == "
      "0x80000000u",
      "bitfieldExtract(0xf0 * int(n), 4, 4) == -1 && bitfieldExtract(int(n), 0, 0) == 0 && bitfieldExtract(~n, 0, 32) "
      "== ~1u",
      "uaddCarry(~0u, 2u * n, a) == 1u && a == 1u && usubBorrow(n, 2u, a) == ~0u && a == 1u",
      "(umulExtended(~0u * n, 4u, a, b), a == 3u && b == ~3u) && -7 * int(n) % 3 == 2 && clamp(-5 * int(n), -2, 9) == "
      "-2",
      "ldexp(one, -149) == uintBitsToFloat(1u) && ldexp(uintBitsToFloat(n), 276) == exp2(127.0)",
  });
  expect_true(kBooleans);
}

TEST(GlslFunctions, GiveKnownValuesOfDoubles) {
  expect_true(std::to_array<std::string_view>({
      "packDouble2x32(uvec2(0, 0x40000000u * n)) == 2.0lf && unpackDouble2x32(double(one)) == uvec2(0, 0x3ff00000u)",
      "ldexp(double(one), 1023) > 8e307lf",
  }));
}

}  // namespace
}  // namespace lanewise::test
