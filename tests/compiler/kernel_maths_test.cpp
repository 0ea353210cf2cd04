// Tests OpenCL's maths functions against MPFR. The bounds are those of "Relative Error as ULPs" in the OpenCL C
// specification and of cl_khr_fp16. Each test prints its largest error; LANEWISE_TEST_SAMPLES sets how many random
// inputs it takes.

#include <mpfr.h>

#include <cmath>
#include <random>

#include "compiler/harness.h"
#include "support/bits.h"

namespace lanewise::test {
namespace {

struct Format {
  const char* name;
  Type type;
  int digits;
  int min_exponent;  // of a normal number
  int max_exponent;
};

constexpr std::array kFormats = {Format{"half", Type::f16, 11, -14, 15}, Format{"float", Type::f32, 24, -126, 127},
                                 Format{"double", Type::f64, 53, -1022, 1023}};

class Real {
 public:
  explicit Real(double value = 0) {
    mpfr_init2(value_, 128);
    mpfr_set_d(value_, value, MPFR_RNDN);
  }
  Real(const Real&) = delete;
  Real& operator=(const Real&) = delete;
  ~Real() { mpfr_clear(value_); }

  operator mpfr_ptr() { return value_; }  // NOLINT(google-explicit-constructor): MPFR takes it as it is

 private:
  mpfr_t value_;
};

struct Input {
  double x;
  double y;
  double z;
  int n;
};

using Reference = std::function<long double(const Input&, const Format&)>;

// Makes a reference function from an MPFR call, which must set r from x, y, z and n.
#define MPFR(call)                                        \
  [](const Input& in, const Format&) {                    \
    Real r;                                               \
    [[maybe_unused]] Real x(in.x), y(in.y), z(in.z);      \
    [[maybe_unused]] const int n = in.n;                  \
    [[maybe_unused]] constexpr mpfr_rnd_t kR = MPFR_RNDN; \
    call;                                                 \
    return mpfr_get_ld(r, MPFR_RNDN);                     \
  }
#define OF_X(function) MPFR(function(r, x, kR))
#define OF_XY(function) MPFR(function(r, x, y, kR))
// Makes a reference function from a formula that the C library computes exactly.
#define EXACT(formula)                                                        \
  [](const Input& in, [[maybe_unused]] const Format& format) -> long double { \
    [[maybe_unused]] const long double x = in.x, y = in.y;                    \
    [[maybe_unused]] const int n = in.n;                                      \
    return formula;                                                           \
  }

long double next_after(double x, double y, const Format& format) {
  if (std::isnan(x) || std::isnan(y) || x == y) return x == y ? y : x + y;
  if (x == 0) return std::copysign(to_double(format.type, 1), y);
  return to_double(format.type, from_double(format.type, x) + ((x < y) == (x > 0) ? 1 : -1));
}

long double fraction(long double x, const Format& format) {
  if (x == 0 || !std::isfinite(x)) return std::isnan(x) ? x : std::copysign(0.0L, x);
  return std::min(x - std::floor(x), 1 - std::ldexp(1.0L, -format.digits));
}

long double mantissa(long double x) {
  int exponent = 0;
  return std::frexp(x, &exponent);
}

// OpenCL's remquo gives the low seven bits of the quotient, with its sign.
void low_quotient(mpfr_ptr r, mpfr_ptr x, mpfr_ptr y) {
  long quotient = 0;
  mpfr_remquo(r, &quotient, x, y, MPFR_RNDN);
  mpfr_set_si(r, mpfr_nan_p(r) ? 0 : quotient % 128, MPFR_RNDN);
}

int log_gamma(mpfr_ptr r, mpfr_ptr x) {
  int sign = 0;
  mpfr_lgamma(r, &sign, x, MPFR_RNDN);
  return sign;
}

// The specification leaves the sign open at the poles.
void sign_of_gamma(mpfr_ptr r, mpfr_ptr x) {
  const int sign = log_gamma(r, x);
  mpfr_set_si(r, mpfr_number_p(x) != 0 && mpfr_integer_p(x) == 0 ? sign : 0, MPFR_RNDN);
}

constexpr double kRounded = 0.5;
constexpr double kAbsent = -1;

struct Sweep {
  const char* name;
  std::array<double, 3> ulps;  // for each format
  Reference exact;
  const char* expression = nullptr;  // of x, y, z and n, unless it is name(x)
  bool has_either_zero = false;
  double least_magnitude = 0;  // Errors in smaller results are measured as if the result were this large.
};

constexpr std::array<double, 3> kExact = {0, 0, 0};
constexpr std::array kAllRounded = {kRounded, kRounded, kRounded};
constexpr std::array<double, 3> kReduced = {kAbsent, 8192, kAbsent};

const std::vector<Sweep> kElementarySweeps = {
    {"acos", {2, 4, 4}, OF_X(mpfr_acos)},
    {"acosh", {2, 4, 4}, OF_X(mpfr_acosh)},
    {"acospi", {2, 5, 5}, OF_X(mpfr_acospi)},
    {"asin", {2, 4, 4}, OF_X(mpfr_asin)},
    {"asinh", {2, 4, 4}, OF_X(mpfr_asinh)},
    {"asinpi", {2, 5, 5}, OF_X(mpfr_asinpi)},
    {"atan", {2, 5, 5}, OF_X(mpfr_atan)},
    {"atan2", {2, 6, 6}, OF_XY(mpfr_atan2), "atan2(x, y)"},
    {"atan2pi", {2, 6, 6}, OF_XY(mpfr_atan2pi), "atan2pi(x, y)"},
    {"atanh", {2, 5, 5}, OF_X(mpfr_atanh)},
    {"atanpi", {2, 5, 5}, OF_X(mpfr_atanpi)},
    {"cbrt", {2, 2, 2}, OF_X(mpfr_cbrt)},
    {"cos", {2, 4, 4}, OF_X(mpfr_cos)},
    {"cosh", {2, 4, 4}, OF_X(mpfr_cosh)},
    {"cospi", {2, 4, 4}, OF_X(mpfr_cospi)},
    {"erf", {4, 16, 16}, OF_X(mpfr_erf)},
    {"erfc", {4, 16, 16}, OF_X(mpfr_erfc)},
    {"exp", {2, 3, 3}, OF_X(mpfr_exp)},
    {"exp10", {2, 3, 3}, OF_X(mpfr_exp10)},
    {"exp2", {2, 3, 3}, OF_X(mpfr_exp2)},
    {"expm1", {2, 3, 3}, OF_X(mpfr_expm1)},
    {"hypot", {2, 4, 4}, OF_XY(mpfr_hypot), "hypot(x, y)"},
    // The specification sets no bound for these.
    {.name = "lgamma", .ulps = {4, 16, 16}, .exact = MPFR(log_gamma(r, x)), .least_magnitude = 1},
    {.name = "lgamma_r",
     .ulps = {4, 16, 16},
     .exact = MPFR(log_gamma(r, x)),
     .expression = "lgamma_r(x, &n)",
     .least_magnitude = 1},
    {"lgamma_r_sign", kExact, MPFR(sign_of_gamma(r, x)), "(lgamma_r(x, &n), isnan(x) || x == trunc(x) ? 0 : n)"},
    {"log", {2, 3, 3}, OF_X(mpfr_log)},
    {"log10", {2, 3, 3}, OF_X(mpfr_log10)},
    {"log1p", {2, 2, 2}, OF_X(mpfr_log1p)},
    {"log2", {2, 3, 3}, OF_X(mpfr_log2)},
    {"pow", {4, 16, 16}, OF_XY(mpfr_pow), "pow(x, y)"},
    {"pown", {4, 16, 16}, MPFR(mpfr_pow_si(r, x, n, kR)), "pown(x, n)"},
    {"powr", {4, 16, 16}, MPFR(std::isnan(in.y) ? mpfr_set_nan(r) : void(mpfr_powr(r, x, y, kR))), "powr(x, y)"},
    {"rootn", {4, 16, 16}, MPFR(mpfr_rootn_si(r, x, n, kR)), "rootn(x, n)"},
    {"rsqrt", {1, 2, 2}, EXACT(1 / std::sqrt(x))},
    {"sin", {2, 4, 4}, OF_X(mpfr_sin)},
    {"sincos", {2, 4, 4}, OF_X(mpfr_sin), "sincos(x, &y)"},
    {"sincos_cosine", {2, 4, 4}, OF_X(mpfr_cos), "(sincos(x, &y), y)"},
    {"sinh", {2, 4, 4}, OF_X(mpfr_sinh)},
    {"sinpi", {2, 4, 4}, OF_X(mpfr_sinpi)},
    {"tan", {2, 5, 5}, OF_X(mpfr_tan)},
    {"tanh", {2, 5, 5}, OF_X(mpfr_tanh)},
    {"tanpi", {2, 6, 6}, OF_X(mpfr_tanpi)},
    {"tgamma", {4, 16, 16}, OF_X(mpfr_gamma)},
};

const std::vector<Sweep> kExactSweeps = {
    {"ceil", kExact, EXACT(std::ceil(x))},
    {"copysign", kExact, EXACT(std::copysign(x, y)), "copysign(x, y)"},
    {"divide", kAllRounded, OF_XY(mpfr_div), "x / y"},
    {"fabs", kExact, EXACT(std::abs(x))},
    {"fdim", kAllRounded, OF_XY(mpfr_dim), "fdim(x, y)"},
    {"floor", kExact, EXACT(std::floor(x))},
    {"fma", kAllRounded, MPFR(mpfr_fma(r, x, y, z, kR)), "fma(x, y, z)"},
    {"fmax", kExact, OF_XY(mpfr_max), "fmax(x, y)", true},
    {"fmin", kExact, OF_XY(mpfr_min), "fmin(x, y)", true},
    {"fmod", kExact, OF_XY(mpfr_fmod), "fmod(x, y)"},
    {"fract", {1, 1, 1}, EXACT(fraction(x, format)), "fract(x, &y)"},
    {"fract_whole", kExact, EXACT(std::floor(x)), "(fract(x, &y), y)"},
    {"frexp", kExact, EXACT(mantissa(x)), "frexp(x, &n)"},
    {"frexp_exponent", kExact, EXACT(x != 0 && std::isfinite(x) ? std::ilogb(x) + 1 : 0), "(frexp(x, &n), n)"},
    {"ilogb", kExact, EXACT(std::isnan(x) ? 2000 : std::clamp(std::ilogb(x), -2000, 2000)),
     "clamp(ilogb(x), -2000, 2000)"},
    {"ldexp", kAllRounded, MPFR(mpfr_mul_2si(r, x, n, kR)), "ldexp(x, n)"},
    {"logb", kExact, EXACT(std::logb(x))},
    {"maxmag", kExact, EXACT(std::abs(x) > std::abs(y) ? x : (std::abs(y) > std::abs(x) ? y : std::fmax(x, y))),
     "maxmag(x, y)", true},
    {"minmag", kExact, EXACT(std::abs(x) < std::abs(y) ? x : (std::abs(y) < std::abs(x) ? y : std::fmin(x, y))),
     "minmag(x, y)", true},
    {"modf", kExact, EXACT(std::copysign(std::isinf(x) ? 0 : x - std::trunc(x), x)), "modf(x, &y)"},
    {"modf_whole", kExact, EXACT(std::trunc(x)), "(modf(x, &y), y)"},
    {"nextafter", kExact, EXACT(next_after(in.x, in.y, format)), "nextafter(x, y)"},
    {"remainder", kExact, OF_XY(mpfr_remainder), "remainder(x, y)"},
    {"remquo", kExact, OF_XY(mpfr_remainder), "remquo(x, y, &n)"},
    {"remquo_quotient", kExact, MPFR(low_quotient(r, x, y)), "(remquo(x, y, &n), n % 128)"},
    {"rint", kExact, EXACT(std::rint(x))},
    {"round", kExact, EXACT(std::round(x))},
    {"sqrt", kAllRounded, OF_X(mpfr_sqrt)},
    {"trunc", kExact, EXACT(std::trunc(x))},
};

const std::vector<Sweep> kReducedSweeps = {
    {"half_cos", kReduced, OF_X(mpfr_cos)},
    {"half_divide", kReduced, OF_XY(mpfr_div), "half_divide(x, y)"},
    {"half_exp", kReduced, OF_X(mpfr_exp)},
    {"half_exp10", kReduced, OF_X(mpfr_exp10)},
    {"half_exp2", kReduced, OF_X(mpfr_exp2)},
    {"half_log", kReduced, OF_X(mpfr_log)},
    {"half_log10", kReduced, OF_X(mpfr_log10)},
    {"half_log2", kReduced, OF_X(mpfr_log2)},
    {"half_powr", kReduced, MPFR(std::isnan(in.y) ? mpfr_set_nan(r) : void(mpfr_powr(r, x, y, kR))), "half_powr(x, y)"},
    {"half_recip", kReduced, EXACT(1 / x)},
    {"half_rsqrt", kReduced, EXACT(1 / std::sqrt(x))},
    {"half_sin", kReduced, OF_X(mpfr_sin)},
    {"half_sqrt", kReduced, OF_X(mpfr_sqrt)},
    {"half_tan", kReduced, OF_X(mpfr_tan)},
};

std::vector<Bits> special_values(const Format& format) {
  const double least_normal = std::ldexp(1, format.min_exponent);
  std::vector<Bits> values;
  for (const double value : {0.5, 1.0, 2.0, 3.0, least_normal, std::ldexp(1, format.digits - 1), HUGE_VAL}) {
    for (const int step : {-1, 0, 1}) values.push_back(from_double(format.type, value) + step);
  }
  values.back() = from_double(format.type, std::nan(""));
  for (const double value : {0.0, 0.25, 1.5, 2.5, M_PI_2, M_PI, 10.0, least_normal / 8, std::ldexp(1, format.digits),
                             format.max_exponent + 1.0, (format.max_exponent + 1) * M_LN2}) {
    values.push_back(from_double(format.type, value));
  }
  // This value is hard for erfc, which squares its leading bits.
  values.push_back(from_double(format.type, 0x1.ffbba2p+2));
  values.insert(values.end(), {1, 3});
  for (const Bits bits : std::vector(values)) values.push_back(bits | sign_bit(format.type));
  return values;
}

std::vector<Input> inputs_for(const Format& format) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  const auto uniform = [&](double low, double high) { return std::lerp(low, high, std::ldexp(random(), -64)); };
  // Random bits are nearly all huge or tiny, so the other kinds cover where functions bend, overflow and underflow.
  const auto value = [&](uint64_t kind) {
    const double sign = random() % 2 == 0 ? 1 : -1;
    const std::array values = {to_double(format.type, random() & low_bits(bit_width(format.type))),
                               sign * std::exp2(uniform(-8, 8)),
                               sign * uniform(0, format.digits - format.min_exponent + 2),
                               sign + (uniform(-1, 1) * std::exp2(uniform(-format.digits, 0))),
                               sign * std::exp2(format.min_exponent + uniform(-format.digits, 4)),
                               sign * std::exp2(uniform(-format.digits, 2 * format.digits))};
    return std::isnan(values[kind % values.size()])
               ? std::nan("")
               : to_double(format.type, from_double(format.type, values[kind % values.size()]));
  };
  const auto integer = [&] { return static_cast<int>(random()) >> (random() % 2 == 0 ? 28 : random() % 32); };
  std::vector<Input> inputs;
  const std::vector<Bits> specials = special_values(format);
  constexpr std::array kIntegers = {0, 1, -1, 2, -2, 3, -3, INT32_MAX, INT32_MIN};
  for (const Bits x : specials) {
    for (const Bits y : specials) {
      inputs.push_back({to_double(format.type, x), to_double(format.type, y),
                        to_double(format.type, specials[random() % specials.size()]),
                        kIntegers[inputs.size() % kIntegers.size()]});
    }
  }
  const char* samples = std::getenv("LANEWISE_TEST_SAMPLES");  // NOLINT(concurrency-mt-unsafe)
  const size_t count = align_up<size_t>(inputs.size() + (samples != nullptr ? std::stoul(samples) : 8000), 64);
  while (inputs.size() < count) {
    const uint64_t kind = random();
    inputs.push_back({value(kind), value(random() % 2 == 0 ? kind : random()), value(random()), integer()});
  }
  return inputs;
}

// Infinity counts as the power of two that follows the largest number.
double error_in_ulps(double result, long double exact, const Sweep& sweep, const Format& format) {
  if (std::isnan(exact) || std::isnan(result)) return std::isnan(exact) && std::isnan(result) ? 0 : HUGE_VAL;
  if (std::isinf(exact)) return result == exact ? 0 : HUGE_VAL;
  if (exact == 0 && result == 0)
    return sweep.has_either_zero || std::signbit(exact) == std::signbit(result) ? 0 : HUGE_VAL;
  const long double beyond = std::ldexp(1.0L, format.max_exponent + 1);
  const int exponent = std::clamp(std::ilogb(std::max<long double>(std::abs(exact), sweep.least_magnitude)),
                                  format.min_exponent, format.max_exponent);
  const long double difference = std::clamp<long double>(result, -beyond, beyond) - std::clamp(exact, -beyond, beyond);
  return static_cast<double>(std::ldexp(std::abs(difference), format.digits - 1 - exponent));
}

Launch launch_for(std::span<const Input> inputs, const Format& format) {
  Launch launch{.buffers = std::vector<Bytes>(4), .workgroups = {static_cast<uint32_t>(inputs.size() / 64), 1, 1}};
  for (const auto& [x, y, z, n] : inputs) {
    const std::array bits = {from_double(format.type, x), from_double(format.type, y), from_double(format.type, z),
                             static_cast<Bits>(n)};
    for (size_t i = 0; i < bits.size(); ++i)
      std::ranges::copy(bytes_of(std::vector{bits[i]}), std::back_inserter(launch.buffers[i]));
  }
  return launch;
}

double largest_error(const Sweep& sweep, const Format& format, double bound) {
  const std::string source =
      fmt::format(R"(
    kernel void sweep(global ulong* xs, global ulong* ys, global ulong* zs, global long* ns) {{
      size_t i = get_global_id(0);
      {0} x = *(global {0}*)&xs[i], y = *(global {0}*)&ys[i], z = *(global {0}*)&zs[i];
      int n = ns[i];
      *(global {0}*)&xs[i] = {1};
    }})",
                  format.name, sweep.expression != nullptr ? sweep.expression : fmt::format("{}(x)", sweep.name));
  const Module module = from_opencl_c(source);
  const std::vector<Input> inputs = inputs_for(format);
  const Launch launch = launch_for(inputs, format);
  std::vector<long double> exact;
  for (const Input& input : inputs) exact.push_back(sweep.exact(input, format));
  double largest = 0;
  std::string example;
  const auto measure = [&](const Module& kernel, const Machine& machine) {
    const std::vector<Bits> results = run(kernel, machine, launch).values<Bits>();
    for (size_t i = 0; i < inputs.size(); ++i) {
      const double result = to_double(format.type, results[i]);
      const double error = error_in_ulps(result, exact[i], sweep, format);
      if (error <= largest) continue;
      largest = error;
      example =
          fmt::format("{} on {}: x = {:a}, y = {:a}, z = {:a}, n = {} gives {:a}, not {:a}", format.name, machine.name,
                      inputs[i].x, inputs[i].y, inputs[i].z, inputs[i].n, result, static_cast<double>(exact[i]));
    }
  };
  for (const Machine& machine : compilers()) measure(module, machine);
  measure(module, interpreter());
  const double on_cpu = largest;
  // A family's chips differ in no arithmetic, and a simulator is slow, so one stands for all.
  measure(module, machine_named("gfx1010"));
  const Machine xe = machine_named("tgl");
  if (format.type != Type::f64) measure(from_opencl_c(source, {{64, 1, 1}}, xe.settings.capabilities()), xe);
  EXPECT_LE(largest, bound) << example;
  return on_cpu;
}

void PrintTo(const Sweep& sweep, std::ostream* out) { *out << sweep.name; }  // NOLINT(readability-identifier-naming)

class KernelMaths : public testing::TestWithParam<Sweep> {};

TEST_P(KernelMaths, IsWithinItsBound) {
  const Sweep& sweep = GetParam();
  std::string row = fmt::format("| `{}` |", sweep.name);
  for (size_t i = 0; i < kFormats.size(); ++i) {
    const double bound = sweep.ulps[i];
    row += bound == kAbsent ? " |" : fmt::format(" {:.2f} ({}) |", largest_error(sweep, kFormats[i], bound), bound);
  }
  fmt::print("{}\n", row);
}

constexpr auto kNameOf = [](const auto& about) { return about.param.name; };
INSTANTIATE_TEST_SUITE_P(Elementary, KernelMaths, testing::ValuesIn(kElementarySweeps), kNameOf);
INSTANTIATE_TEST_SUITE_P(Exact, KernelMaths, testing::ValuesIn(kExactSweeps), kNameOf);
INSTANTIATE_TEST_SUITE_P(Reduced, KernelMaths, testing::ValuesIn(kReducedSweeps), kNameOf);

}  // namespace
}  // namespace lanewise::test
