// Tests every arithmetic operation of the IR, on every type and on awkward values, as vector and as scalar code.

#include <cmath>
#include <limits>

#include "analysis/requirements.h"
#include "compiler/harness.h"
#include "ir/builder.h"
#include "ir/evaluate.h"
#include "ir/validate.h"
#include "support/bits.h"

namespace lanewise::test {
namespace {

constexpr std::array kTypes = {Type::i1,  Type::i8,  Type::i16, Type::i32, Type::i64,
                               Type::f16, Type::f32, Type::f64, Type::ptr};
constexpr uint32_t kSamples = 16;
constexpr uint32_t kCases = kSamples * kSamples;

Bits sample(Type type, uint32_t index) {
  const std::array<double, kSamples> floats = {0,      -0.0,      1,          -1.5,        2.5,     0.1,
                                               255.7,  -129,      6e4,        0x1p31,      -0x1p63, 0x1p-130,
                                               0x1p64, kInfinity, -kInfinity, std::nan("")};
  const Bits top = sign_bit(type);
  const std::array<Bits, kSamples> integers = {
      0, 1, 2, 3, 7, 31, 32, 65, 90, ~0UL, ~6UL, top, top - 1, top + 1, 0x12345678'9abcdef1, 0xfedcba98'01000001};
  return is_float(type) ? from_double(type, floats[index]) : integers[index] & low_bits(bit_width(type));
}

struct Instance {
  Op op;
  std::vector<Type> operands;
  Type result;

  Bits operand(size_t position, uint32_t index) const {
    return sample(operands[position],
                  std::array{index, index / kSamples, (index * 7) + (index / kSamples)}[position] % kSamples);
  }
};

// Each operation has four rows in the buffer, with one column for each case. The first row gets the results, and the
// others hold the operands.
Module module_of(std::span<const Instance> instances, bool is_scalar) {
  Builder out("main", {}, {});
  const Value base = out.emit(Op::buffer, {out.i32(0)});
  const Value offset = out.emit(Op::shl, {out.emit(is_scalar ? Op::workgroup_id : Op::local_index), out.i32(3)});
  for (uint32_t i = 0; i < instances.size(); ++i) {
    const auto row = [&](size_t k) {
      // A GPU's scalar unit loads only what is read-only.
      return Attributes{.displacement = ((4 * i) + static_cast<uint32_t>(k)) * kCases * 8, .read_only = k != 0};
    };
    std::vector<Value> operands;
    for (const Type type : instances[i].operands)
      operands.push_back(out.load(type, base, offset, row(operands.size() + 1)));
    out.store(base, offset, std::array{out.emit(instances[i].op, instances[i].result, operands, {.exact = true})},
              row(0));
  }
  out.emit_yield();
  Module module{.name = "operations",
                .interface = {.workgroup_size = {is_scalar ? 1 : kCases, 1, 1}, .resources = {{}}}};
  module.functions.push_back(out.finish());
  return module;
}

std::vector<Instance> instances_of(Op op) {
  const Signature& signature = info(op).signature;
  std::vector<Instance> instances;
  for (const Type type : kTypes) {
    Instance instance{op};
    for (const TypeRule& rule : std::span(signature.operands).first(signature.operand_count)) {
      instance.operands.push_back(rule.kind == TypeRule::Kind::fixed ? rule.fixed : type);
    }
    for (const Type result : kTypes) {
      instance.result = result;
      if (!validate(module_of({&instance, 1}, false))) instances.push_back(instance);
    }
  }
  return instances;
}

bool agree(const Instance& instance, Bits actual, Bits expected) {
  if (actual == expected || !is_float(instance.result) || instance.op == Op::bitcast) return actual == expected;
  const double a = to_double(instance.result, actual);
  const double b = to_double(instance.result, expected);
  const bool may_pick_either_zero = instance.op == Op::fmin || instance.op == Op::fmax;
  return (std::isnan(a) && std::isnan(b)) || (may_pick_either_zero && a == b);
}

void check(std::span<const Instance> instances, const Machine& machine, bool is_scalar) {
  std::vector<Bits> memory(instances.size() * 4 * kCases);
  for (size_t i = 0; i < instances.size(); ++i) {
    for (size_t k = 0; k < instances[i].operands.size(); ++k) {
      for (uint32_t c = 0; c < kCases; ++c) memory[(((4 * i) + k + 1) * kCases) + c] = instances[i].operand(k, c);
    }
  }
  const Launch launch{.buffers = {bytes_of(memory)}, .workgroups = {is_scalar ? kCases : 1, 1, 1}};
  memory = run(module_of(instances, is_scalar), machine, launch).values<Bits>();
  for (size_t i = 0; i < instances.size(); ++i) {
    const auto& [op, types, result] = instances[i];
    for (uint32_t c = 0; c < kCases; ++c) {
      const auto row = [&](size_t k) { return memory[(((4 * i) + k) * kCases) + c]; };
      const Bits expected = evaluate(op, result, types[0], {row(1), row(2), row(3)});
      ASSERT_TRUE(agree(instances[i], row(0), expected)) << fmt::format(
          "{} {}: {} {} -> {} of {:#x} {:#x} {:#x} is {:#x}, not {:#x}", machine.name, is_scalar ? "scalar" : "vector",
          name_of(op), name_of(types[0]), name_of(result), row(1), row(2), row(3), row(0), expected);
    }
  }
}

TEST(Operations, MatchTheirDefinitions) {
  for (size_t index = 0; index < kOpTable.size(); ++index) {
    const auto op = static_cast<Op>(index);
    const bool is_approximate = op >= Op::reciprocal && op <= Op::cos;
    if (!has(op, Property::arithmetic) || is_approximate) continue;
    const std::vector<Instance> instances = instances_of(op);
    ASSERT_FALSE(instances.empty()) << name_of(op);
    for (const Machine& machine : machines()) {
      if (machine.name == "interp") continue;
      std::vector<Instance> possible = instances;
      std::erase_if(possible, [&](const Instance& instance) {
        return unmet_requirement(module_of({&instance, 1}, false), machine.settings.capabilities()).has_value();
      });
      check(possible, machine, false);
      check(possible, machine, true);
    }
  }
}

TEST(Operations, AreDefinedWhereProcessorsTrap) {
  const auto on_i32 = [](Op op, Bits a, Bits b) { return evaluate(op, Type::i32, Type::i32, {a, b}); };
  EXPECT_EQ(on_i32(Op::udiv, 7, 0), 7);
  EXPECT_EQ(on_i32(Op::sdiv, 0x80000000, 0xffffffff), 0x80000000);
  EXPECT_EQ(on_i32(Op::srem, 0xfffffff9, 2), 0xffffffff);
  EXPECT_EQ(on_i32(Op::shl, 1, 33), 2);
  EXPECT_EQ(evaluate(Op::f_to_s, Type::i8, Type::f32, {from_double(Type::f32, -1e9)}), 0x80);
  EXPECT_EQ(evaluate(Op::f_to_u, Type::i32, Type::f32, {from_double(Type::f32, std::nan(""))}), 0);
}

TEST(Operations, IgnoreASignallingNanInMinimaAndMaxima) {
  constexpr uint32_t kNan = 0x7fa00000;
  constexpr uint32_t kOne = 0x3f800000;
  const Module module = from_opencl_c(R"(
    kernel void k(global float2* out, global const float* in) {
      size_t i = get_local_id(0);
      out[i] = (float2)(fmin(in[i], in[i + 1]), fmax(in[i], in[i + 1]));
    })",
                                      {{4, 1, 1}});
  expect_result(module, {{{}, bytes_of(std::vector{kNan, kOne, kNan, kOne, kNan})}}, std::vector(8, kOne));
}

// A conversion by way of a double would first round each of these to a tie, and then the wrong way.
TEST(Operations, RoundWideIntegersToFloatsOnce) {
  const std::vector<uint64_t> numbers(4, (uint64_t{1} << 60) + (uint64_t{1} << 36) + 1);
  const Module module = from_glsl(R"(
    layout(local_size_x = 4) in;
    layout(binding = 0) buffer Out { vec2 floats[]; };
    layout(binding = 1) buffer In { uint64_t numbers[]; };
    void main() {
      uint64_t number = numbers[gl_LocalInvocationIndex];
      floats[gl_LocalInvocationIndex] = vec2(float(number), float(int64_t(number)));
    })");
  expect_result(module, {{{}, bytes_of(numbers)}}, std::vector(8, 0x1p60F + 0x1p37F));
}

// The square of 1 + 2^-13 has a last term of 2^-26, which only a fused operation would keep.
TEST(Operations, NeverFuseAPreciseProduct) {
  const Module module = from_glsl(R"(
    layout(local_size_x = 4) in;
    layout(binding = 0) buffer B { float x[]; };
    void main() {
      precise float square = x[gl_LocalInvocationIndex] * x[gl_LocalInvocationIndex];
      x[gl_LocalInvocationIndex] = square - 1.0;
    })");
  expect_result(module, {{bytes_of(std::vector(4, 1 + 0x1p-13F))}}, std::vector(4, 0x1p-12F));
}

TEST(Operations, RoundToHalfOnce) {
  const std::vector<double> doubles = {1 + 0x1p-11 + 0x1p-40, 1 + 0x1p-11, 65519.999999999, 0x1p-25 + 0x1p-60};
  const Module module = from_glsl(R"(
    layout(local_size_x = 4) in;
    layout(binding = 0) buffer Out { float16_t halves[]; };
    layout(binding = 1) buffer In { double doubles[]; };
    void main() { halves[gl_LocalInvocationIndex] = float16_t(doubles[gl_LocalInvocationIndex]); })");
  expect_result<uint16_t>(module, {{{}, bytes_of(doubles)}}, {0x3c01, 0x3c00, 0x7bff, 0x0001});
}

}  // namespace
}  // namespace lanewise::test
