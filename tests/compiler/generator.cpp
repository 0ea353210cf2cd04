#include "compiler/generator.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <random>
#include <span>
#include <vector>

namespace lanewise::test {
namespace {

// In a form, `$u` stands for an expression of one kind: uint, int, float, bool, long, short, char, or an index (x).
using Forms = std::vector<std::string_view>;

struct Grammar {
  char kind;
  Forms leaves;
  Forms operations;
  Forms across_lanes;
};

// clang-format off
const std::vector<Grammar>& grammars() {
  static const std::vector<Grammar> kGrammars = {
    {'u', {"u0", "u1", "u2", "id", "$n", "push", "gl_WorkGroupID.x"},
     {"($u + $u)", "($u - $u)", "($u * $u)", "($u ^ $u)", "($u & $u)", "($u | $n)", "($u >> ($u & 31u))", "($u << ($n & 31u))",
      "($u / ($u | 1u))", "($u % ($n + 1u))", "min($u, $u)", "($b ? $u : $u)", "uint($i)", "uint($s)", "uint($l >> 17)",
      "uint(bitCount($u))", "uint(findMSB($u))", "bitfieldExtract($u, 3, 9)", "uint(abs($f))", "words[$x & 1023u]",
      "words[$x % 1000u]", "words[min($x, 1023u)]", "words[clamp(int($x), 0, 1023)]", "words[uint8_t($x)]",
      "quads[$x & 255u].z", "table[$u % 5u]", "own[$u & 3u]", "helper($u, $i)", "$x"},
     {"subgroupAdd($u)", "subgroupExclusiveAdd($u)", "subgroupInclusiveMax($u)", "subgroupBroadcastFirst($u)",
      "subgroupClusteredXor($u, 4)", "subgroupBallot($b).x", "subgroupBallotExclusiveBitCount(subgroupBallot($b))",
      "subgroupBallotFindMSB(subgroupBallot(true))", "gl_SubgroupID", "gl_SubgroupInvocationID"}},
    {'x', {"id", "gl_GlobalInvocationID.x", "gl_LocalInvocationID.x", "gl_LocalInvocationID.y", "push", "trip"},
     {"($x + $n)", "($x - $n)", "($x * 2u)", "($x + $x)", "($x ^ push)", "($x ^ (trip << 5))", "($x >> 1)", "($x / 24u)",
      "(0xfffffff5u + $x)", "(0x7ffffff5u + $x)", "(1010u + $x)", "max($x, 5u)", "($x & ~3u)", "uint(int16_t($x + 32760u))"},
     {"gl_SubgroupInvocationID", "(gl_SubgroupID * gl_SubgroupSize)"}},
    {'i', {"i0", "i1", "int(id)", "-int($n)"},
     {"($i + $i)", "($i * $i)", "($i / (($i & 0xfff) + 1))", "($i / -7)", "($i >> ($u & 31u))", "max($i, $i)", "abs($i | 1)", "sign($i)",
      "int($u)", "int($c)", "int($f)", "bitfieldExtract($i, 5, 11)", "findLSB($i)"},
     {"subgroupMin($i)", "subgroupExclusiveMax($i)", "subgroupInclusiveMul($i)"}},
    {'f', {"f0", "f1", "float(id)", "0.375"},
     {"add($f, $f)", "multiply($f, $f)", "-($f)", "floor($f)", "roundEven($f)", "fract($f)", "(max($f, $f) + 0.5)", "float($i >> 14)",
      "float($s)", "($b ? $f : $f)", "float(float16_t($c))", "float(double($i) * 0.000030517578125)"},
     {"(subgroupMax($f) + 0.5)", "subgroupBroadcastFirst($f)"}},
    {'b', {"b0", "(id < $n)", "((id & 2u) == 0u)", "(push > $n)", "(trip == 1u)"},
     {"($u < $u)", "($x < $x)", "($i >= $i)", "($f < $f)", "($l > $l)", "($c <= $c)", "(($u & 1u) == 0u)", "!$b", "($b && $b)",
      "($b || $b)", "($b != $b)"},
     {"subgroupAny($b)", "subgroupAll($b)", "subgroupElect()", "subgroupAllEqual($u & 64u)", "subgroupInclusiveXor($b)"}},
    {'l', {"l0", "int64_t(id)"},
     {"($l + $l)", "($l * $l)", "($l >> ($u & 63u))", "($l / int64_t($u | 1u))", "int64_t($i)", "int64_t($u)", "min($l, $l)"},
     {"subgroupAdd($l)", "subgroupExclusiveXor($l)"}},
    {'s', {"s0", "uint16_t(id)"},
     {"($s + $s)", "($s * $s)", "($s >> uint16_t($u & 15u))", "($s % ($s | 1us))", "uint16_t($u)", "halves[$x & 2047u]"},
     {"subgroupInclusiveAdd($s)"}},
    {'c', {"c0", "int8_t(id)"},
     {"($c - $c)", "($c * $c)", "($c >> int8_t($u & 7u))", "max($c, $c)", "int8_t($i)", "chars[$x & 4095u]"},
     {"subgroupMin($c)"}},
  };
  return kGrammars;
}

constexpr auto kAssignments = std::to_array<std::string_view>({
    "u0 = $u;", "u1 += $u;", "u2 ^= $u;", "i0 = $i;", "i1 -= $i;", "f0 = $f;", "f1 = add(f1, $f);", "b0 = $b;", "l0 += $l;",
    "s0 += $s;", "c0 += $c;", "own[$u & 3u] += 1u;", "own[trip & 3u] = $u;", "result[slot + 7u] += $u;", "atomicAdd(total, $u);",
    "atomicXor(bins[$x & 3u], $u);"});

constexpr auto kMeetings = std::to_array<std::string_view>({
    "u1 += subgroupAdd($u);", "l0 ^= subgroupMax($l);", "c0 += subgroupMin($c);", "f0 = subgroupMax($f) + 0.5;",
    "b0 = b0 != subgroupAny($b);", "u2 += uint(subgroupAll($b));", "u2 += uint(subgroupElect());",
    "s0 += subgroupBroadcastFirst($s);", "u1 ^= subgroupClusteredAdd($u, 4);"});
// clang-format on

constexpr std::string_view kDeclarations = R"(
layout(binding = 0) buffer Result { uint result[]; };
layout(binding = 1) readonly buffer Words { uint words[]; };
layout(binding = 1) readonly buffer Quads { uvec4 quads[]; };
layout(binding = 1) readonly buffer Halves { uint16_t halves[]; };
layout(binding = 1) readonly buffer Chars { int8_t chars[]; };
layout(push_constant) uniform Push { uint push; };
const uint kSize = gl_WorkGroupSize.x * gl_WorkGroupSize.y;
const uint table[5] = {3u, 1u, 4u, 1u, 5u};
shared uint exchange[kSize], total, bins[4];
uint id, slot, u0, u1, u2, own[4];
int i0, i1;
float f0, f1;
bool b0;
int64_t l0;
uint16_t s0;
int8_t c0;
// Floats stay finite, and far from subnormal.
float tame(float x) { precise float y = roundEven(clamp(x, -1e5, 1e5) * 64.0) * 0.015625; return y; }
float add(float a, float b) { precise float y = a + b; return tame(y); }
float multiply(float a, float b) { precise float y = a * b; return tame(y); }
uint helper(uint a, int b) {
  for (uint k = 0u; k < 3u; ++k) { if ((a >> k & 3u) == 0u) return a + k; a += uint(b); }
  return ~a;
}
)";

constexpr std::string_view kStart = R"(
  id = gl_LocalInvocationIndex;
  slot = ((gl_WorkGroupID.x * kSize) + id) * 8u;
  u0 = words[id]; u1 = id; u2 = push; i0 = int(words[id + 7u]); i1 = -3; f0 = float(id); f1 = 1.5; b0 = id > 2u;
  l0 = int64_t(i0) << 20; s0 = uint16_t(u0); c0 = int8_t(i0); own = uint[](id, 1u, u0, 3u);
  if (id == 0u) { total = 0u; bins = uint[](0u, 0u, 0u, 0u); }
  barrier();
)";

constexpr std::string_view kEnd = R"(
  barrier();
  result[slot] = u0; result[slot + 1u] = u1 + 3u * u2; result[slot + 2u] = uint(i0 + 5 * i1);
  result[slot + 3u] = uint(int(f0 * 64.0) + 7 * int(f1 * 64.0)); result[slot + 4u] = uint(l0) ^ uint(l0 >> 32);
  result[slot + 5u] = uint(s0) + (uint(c0) << 16) + uint(b0);
  result[slot + 6u] = own[0] + 3u * own[1] + 5u * own[2] + 7u * own[3] + total + bins[id & 3u];
)";

class Generator {
 public:
  Generator(uint32_t seed, SubgroupUse use) : random_(seed), use_(use) {}

  RandomShader shader() {
    constexpr std::array<std::array<uint32_t, 2>, 8> kShapes = {
        {{64, 1}, {128, 1}, {16, 8}, {8, 8}, {37, 1}, {6, 7}, {200, 1}, {3, 1}}};
    const auto [x, y] = kShapes[below(kShapes.size())];
    std::string text = fmt::format("layout(local_size_x = {}, local_size_y = {}) in;{}", x, y, kDeclarations);
    text += "void divergent(uint trip) {\n" + statements({.depth = 3, .may_return = true}) + "}\n";
    text += fmt::format("void main() {{\n  const uint trip = 0u;{}", kStart);
    text += statements({.depth = 3, .is_uniform = true});
    text += "divergent(push);\n" + statements({.depth = 2, .is_uniform = true});
    return {text + std::string(kEnd) + "}\n", x * y};
  }

 private:
  struct Place {
    int depth = 0;
    bool is_uniform = false;  // If control flow is uniform, a barrier may stand here.
    bool may_return = false;
    bool may_break = false;
    bool may_continue = false;
  };

  size_t below(size_t limit) { return random_() % limit; }
  std::string_view any_of(std::span<const std::string_view> forms) { return forms[below(forms.size())]; }

  std::string expand(std::string_view form, int depth = 3) {
    std::string text;
    for (size_t i = 0; i < form.size(); ++i) {
      if (form[i] != '$') {
        text += form[i];
      } else {
        text += expression(form[++i], depth);
      }
    }
    return text;
  }

  std::string expression(char kind, int depth) {
    if (kind == 'n') return fmt::format("{}u", below(40));
    const Grammar& grammar = *std::ranges::find(grammars(), kind, &Grammar::kind);
    if (depth <= 0 || below(4) == 0) return expand(any_of(grammar.leaves), 0);
    return expand(any_of(use_ == SubgroupUse::often && below(6) == 0 ? grammar.across_lanes : grammar.operations),
                  depth - 1);
  }

  std::string statements(const Place& place) {
    std::string text;
    for (size_t count = 1 + below(3); count > 0; --count) text += statement(place) + "\n";
    if (use_ == SubgroupUse::seldom && (place.is_uniform || below(30) == 0)) text += expand(any_of(kMeetings)) + "\n";
    return text;
  }

  std::string braced(const Place& place) { return "{\n" + statements(place) + "}"; }

  std::string statement(const Place& place) {
    Place inner = place;
    --inner.depth;
    inner.is_uniform = false;
    switch (place.depth > 0 ? below(10) : 7 + below(6)) {
      case 0:
      case 1: return branch(inner);
      case 2:
      case 3: return loop(inner);
      case 4: return selection(inner);
      case 5:
      case 6: return place.is_uniform ? synchronized(inner) : branch(inner);
      case 7: return jump(place);
      default: return expand(any_of(kAssignments));
    }
  }

  std::string branch(const Place& inner) {
    std::string text = expand("if ($b) ");
    text += braced(inner);
    return below(2) == 0 ? text : text + " else " + braced(inner);
  }

  std::string loop(Place inner) {
    inner.may_break = inner.may_continue = true;
    constexpr auto kLimits = std::to_array<std::string_view>({"3u", "(push & 3u)", "($u & 3u)", "(id % 5u)"});
    const std::string limit = expand(any_of(kLimits));
    const std::string body = braced(inner);
    if (below(4) == 0) return fmt::format("{{ uint end = {}, trip = 0u; do {} while (++trip < end); }}", limit, body);
    return fmt::format("for (uint end = {}, trip = 0u; trip < end; ++trip) {}", limit, body);
  }

  // A case without a break falls through.
  std::string selection(Place inner) {
    inner.may_break = true;
    std::string text = expand("switch ($u % 5u) {\n");
    const size_t fallback = below(4);
    for (size_t label = 0; label < 3; ++label) {
      text += label == fallback ? "default: " : fmt::format("case {}u: ", label);
      text += statements(inner);
      if (below(2) == 0) text += "break;\n";
    }
    return text + "}";
  }

  std::string jump(const Place& place) {
    std::vector<std::string_view> jumps = {"if ($b) u1 ^= $u;"};
    if (place.may_return) jumps.emplace_back("if ($b) { u2 += $u; return; }");
    if (place.may_break) jumps.emplace_back("if ($b) { u1 += $u; break; }");
    if (place.may_continue) jumps.emplace_back("if ($b) continue;");
    return expand(any_of(jumps));
  }

  std::string synchronized(Place inner) {
    inner.is_uniform = true;
    constexpr auto kHeads =
        std::to_array<std::string_view>({"for (uint trip = 0u; trip < (push & 3u); ++trip)",
                                         "for (uint trip = 0u; trip < 2u; ++trip)", "if (push > $n)"});
    std::string text = expand(any_of(kHeads));
    text += expand(" { uint kept = $u; exchange[id] = $u; barrier();\n");
    text += statements(inner);
    // The nested statements may have used the array too. Either way, every invocation agrees on what it holds.
    return text + expand("u0 += exchange[$x % kSize] ^ kept; barrier(); }");
  }

  std::mt19937 random_;
  SubgroupUse use_;
};

}  // namespace

RandomShader random_shader(uint32_t seed, SubgroupUse use) { return Generator(seed, use).shader(); }

}  // namespace lanewise::test
