// Tests the passes that replace one operation with a long sequence. The interpreter runs the code before and after.

#include <cmath>
#include <random>

#include "compiler/harness.h"
#include "ir/expression.h"
#include "ir/rewriter.h"
#include "ir/text.h"

namespace lanewise::test {
namespace {

constexpr uint32_t kInvocations = 128;

// Each invocation has two inputs of 64 bits, and may change them.
Module with_wide_inputs(const std::string& body) {
  return parse_module(fmt::format(R"(stage compute {0} 1 1
resource "data" set 0 binding 0 count 1
function "main" () {{
  %p: ptr = buffer #0 0
  %i: i32 = local_index
  %group: i32 = workgroup_id #0
  %first: i32 = imul %group, {0}
  %index: i32 = iadd %first, %i
  %o: i32 = shl %index, 4
  %x: i64, %y: i64 = load.buffer %p, %o
  %a: i32 = itrunc %x
  %b: i32 = itrunc %y
  {1}
  return
}})",
                                  kInvocations, body),
                      "test");
}

// Returns words that are often edge values, so that comparisons often tie and additions often carry.
Bytes awkward_words(uint32_t count) {
  std::mt19937 random(1);
  constexpr std::array<uint32_t, 6> kEdges = {0, 1, 32, 0x7fffffff, 0x80000000, 0xffffffff};
  return bytes_of(tabulate(count, [&](uint32_t) { return random() % 2 == 0 ? kEdges[random() % 6] : random(); }));
}

bool computes_in_64_bits(const Function& function, const Instruction& instruction) {
  const auto is_wide = [&](Value value) { return bit_width(function.type(value)) == 64; };
  const auto is_part = [&](Value value) {
    return function.constant(value) || function.producer(value, Op::zext) != nullptr ||
           function.producer(value, Op::shl) != nullptr;
  };
  if (std::ranges::none_of(instruction.operands, is_wide) && std::ranges::none_of(instruction.results, is_wide))
    return false;
  switch (instruction.op) {
    case Op::buffer:
    case Op::bitcast:
    case Op::select:
    case Op::shuffle: return false;
    case Op::zext: return function.type(instruction.operands[0]) != Type::i32;
    case Op::itrunc: return function.type(instruction.result()) != Type::i32;
    case Op::shl:
    case Op::lshr: return function.constant(instruction.operands[1]) != 32;
    case Op::ior: return !std::ranges::all_of(instruction.operands, is_part);
    case Op::load:
    case Op::store: return function.access_type(instruction) != Type::i32;
    default: return true;
  }
}

void expect_same_in_pairs(const std::string& body, uint32_t subgroup_size = kDefaultSubgroupSize) {
  SCOPED_TRACE(body);
  const Launch launch{{awkward_words(4 * 4 * kInvocations)}, subgroup_size, {4, 1, 1}};
  Module module = with_wide_inputs(body);
  const std::vector<uint32_t> expected = run(module, interpreter(), launch).values();
  run_passes(module,
             {pass::lower_division, pass::lower_wide_operations, pass::split_wide_integers, pass::fold,
              pass::number_values, pass::remove_dead_code},
             {subgroup_size}, {.validate = true});
  ASSERT_EQ(run(module, interpreter(), launch).values(), expected) << "at size " << subgroup_size;
  for (const Instruction& instruction : module.entry())
    ASSERT_FALSE(computes_in_64_bits(module.entry(), instruction)) << print_module(module);
}

TEST(WordPairs, ComputeAsWholeIntegersDo) {
  const std::string forms = "%ua: i64 = zext %a\n%ub: i64 = zext %b\n%sa: i64 = sext %a\n%sb: i64 = sext %b\n";
  for (const char* operands : {"%x, %y", "%ua, %ub", "%sa, %sb", "%ua, %sb", "%x, %ub", "%x, 0:i64", "%sa, -3:i64",
                               "%ua, 8:i64", "%x, 0x500000000:i64", "0x80000000:i64, %sb"}) {
    for (const char* op : {"iadd", "isub", "imul", "iand", "ior", "ixor", "smul_high", "umax", "udiv", "srem"})
      expect_same_in_pairs(fmt::format("{}%r: i64 = {} {}\nstore.buffer %p, %o, %r", forms, op, operands));
    for (const char* op : {"ieq", "ine", "ult", "ule", "slt", "sle"}) {
      expect_same_in_pairs(
          fmt::format("{}%t: i1 = {} {}\n%r: i64 = zext %t\nstore.buffer %p, %o, %r", forms, op, operands));
    }
  }
  for (const char* op : {"shl", "lshr", "ashr"}) {
    for (const char* count : {"%b", "0", "1", "31", "32", "33", "63", "64"}) {
      expect_same_in_pairs(fmt::format("{0}%r: i64 = {1} %x, {2}\n%s: i64 = {1} %ua, {2}\nstore.buffer %p, %o, %r, %s",
                                       forms, op, count));
    }
  }
}

TEST(WordPairs, AdvancePointersBothWays) {
  expect_same_in_pairs(R"(
    %far: ptr = advance %p, 0xffff0000:i64
    %farther: ptr = advance %far, 0x27fff0000:i64
    %own: i64 = zext %o
    %back: i64 = isub %own, 0x27fff0000:i64
    %nearer: ptr = advance %farther, %back
    %mine: ptr = advance %nearer, -0xffff0000:i64
    store.buffer %mine, 0, %y, %x)");
}

TEST(WordPairs, CombineAcrossAnyActiveLanes) {
  for (const uint32_t size : {8U, 32U, 128U}) {
    for (const char* combiner : {"iadd", "imul", "iand", "ior", "ixor", "umin", "umax", "smin", "smax"}) {
      for (const char* form : {"reduce.{}", "reduce_cluster.{} #4", "inclusive_scan.{}", "exclusive_scan.{}"}) {
        // Each workgroup has fewer active lanes than the last. Products of odd numbers do not vanish.
        expect_same_in_pairs(fmt::format(R"(
          %draw: i32 = urem %b, 5
          %is_active: i1 = ule %group, %draw
          if %is_active {{
            %odd: i64 = ior %x, 1:i64
            %r: i64 = {} %odd
            store.buffer %p, %o, %r
            yield
          }} else {{
            yield
          }})",
                                         fmt::format(fmt::runtime(form), combiner)),
                             size);
      }
    }
  }
}

// Makes each reciprocal a few ULPs wrong and flushes its subnormals, as hardware may.
void spoil_reciprocals(Module& module, int ulps) {
  replace_values(module, [&](Builder& out, const Instruction& instruction, auto operands) -> std::optional<Value> {
    if (instruction.op != Op::reciprocal) return std::nullopt;
    const auto flushed = [](Expr x) { return select(abs(x) < 0x1p-126, x * 0, x); };
    const Expr inverse = flushed(flushed({out, operands[0]}).apply(Op::reciprocal));
    const Expr is_ordinary = (0 < abs(inverse)) & (abs(inverse) < 0x1p127);
    return select(is_ordinary, (inverse.as_integer() + ulps).as(Type::f32), inverse);
  });
}

std::vector<float> awkward_floats(uint32_t count) {
  std::mt19937 random(1);
  constexpr std::array<uint32_t, 6> kFractions = {0, 1, 0x400000, 0x400001, 0x7ffffe, 0x7fffff};
  constexpr std::array<uint32_t, 12> kExponents = {0, 0, 1, 2, 65, 126, 127, 128, 150, 188, 254, 255};
  return tabulate<float>(count, [&](uint32_t) {
    const auto any = [&] { return static_cast<uint32_t>(random()); };
    const uint32_t fraction = any() % 2 == 0 ? kFractions[any() % 6] : (any() >> 9) >> (any() % 2 * (any() % 23));
    const uint32_t exponent = any() % 2 == 0 ? kExponents[any() % 12] : any() % 256;
    return std::bit_cast<float>((any() << 31) | (exponent << 23) | fraction);
  });
}

TEST(RefinedDivision, RoundsCorrectlyFromAPoorReciprocal) {
  constexpr uint32_t kWorkgroups = 256;
  const std::vector<float> inputs = awkward_floats(4 * kInvocations * kWorkgroups);
  for (const int ulps : {-4, -1, 0, 1, 4}) {
    Module module = with_wide_inputs(R"(
      %dividend: f32, %divisor: f32 = load.buffer %p, %o
      %quotient: f32 = fdiv.exact %dividend, %divisor
      store.buffer %p, %o, %quotient)");
    run_passes(module, {pass::refine_division}, {}, {.validate = true});
    ASSERT_EQ(std::ranges::count(module.entry(), Op::fdiv, &Instruction::op), 0);
    spoil_reciprocals(module, ulps);
    const Launch launch{.buffers = {bytes_of(inputs)}, .workgroups = {kWorkgroups, 1, 1}};
    const std::vector<float> results = run(module, interpreter(), launch).values<float>();
    for (size_t i = 0; i < inputs.size(); i += 4) {
      const float expected = inputs[i] / inputs[i + 1];
      ASSERT_TRUE(std::isnan(expected) ? std::isnan(results[i])
                                       : std::bit_cast<uint32_t>(results[i]) == std::bit_cast<uint32_t>(expected))
          << fmt::format("{:a} / {:a} is {:a}, not {:a}, at {} ulp", inputs[i], inputs[i + 1], results[i], expected,
                         ulps);
    }
  }
}

}  // namespace
}  // namespace lanewise::test
