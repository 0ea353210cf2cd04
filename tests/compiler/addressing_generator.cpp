// Generates random shaders with varied address arithmetic. Each expression is evaluated as it is written, for every
// invocation that reaches it. So the generator knows which constant brings an index within bounds, and which comparison
// splits the lanes.

#include "compiler/addressing_generator.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <random>
#include <span>

namespace lanewise::test {
namespace {

using Words = std::vector<uint32_t>;
using Size = std::array<uint32_t, 3>;

constexpr uint32_t kTableWords = 16;
constexpr uint32_t kInputWords = 1024;
constexpr uint32_t kSmallWords = 24;
constexpr uint32_t kLargeWords = 300;
constexpr uint32_t kSharedWords = 200;
constexpr uint32_t kPrivateWords = 12;
// The buffer of results holds the marks, then the bins, and then a sum for each invocation.
constexpr uint32_t kMarkWords = 512;
constexpr uint32_t kBinWords = 64;
constexpr uint32_t kFirstSum = kMarkWords + kBinWords;

constexpr std::string_view kGlsl = R"(
#extension GL_EXT_buffer_reference : require
layout(local_size_x = {0}, local_size_y = {1}, local_size_z = {2}) in;
layout(binding = 0) buffer Results {{ uint results[]; }};
layout(binding = 0) buffer Marks {{ uvec4 mark_quads[]; }};
layout(binding = 1) readonly buffer Words {{ uint words[]; }};
layout(binding = 1) readonly buffer Bytes {{ uint8_t bytes[]; }};
layout(binding = 1) readonly buffer Quads {{ uvec4 quads[]; }};
layout(binding = 2, scalar) uniform Fixed {{ uint fixed_words[1024]; }};
layout(buffer_reference) buffer FarWords {{ uint at[]; }};
layout(buffer_reference) buffer FarHalves {{ uint16_t at[]; }};
layout(buffer_reference) buffer FarQuads {{ uvec4 at[]; }};
layout(push_constant) uniform Push {{ uint table[16]; uint64_t address; }};
const uint small[] = {{{3}}};
const uint large[] = {{{4}}};
shared uint tile[200];
#define far_words FarWords(address).at
#define far_halves FarHalves(address).at
#define far_quads FarQuads(address).at
#define SIGNED(x) int(x)
#define UINT(x) uint(x)
#define QUAD uvec4
#define ADD(place, x) atomicAdd(place, x)
uint total(uvec4 q) {{ return q.x + 3u * q.y + 5u * q.z + 7u * q.w; }}
void main() {{
  const uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y, z = gl_LocalInvocationID.z;
  const uint index = gl_LocalInvocationIndex, group = gl_WorkGroupID.x;
  {5}
}}
)";

constexpr std::string_view kOpenClC = R"(
typedef struct {{ uint entries[16]; ulong address; }} Push;
constant uint small[] = {{{3}}};
constant uint large[] = {{{4}}};
#define table push.entries
#define mark_quads ((global uint4*)results)
#define bytes ((global const uchar*)words)
#define quads ((global const uint4*)words)
#define untraced ((ulong)words + (push.address >> 63))
#define far_words ((global const uint*)untraced)
#define far_halves ((global const ushort*)untraced)
#define far_quads ((global const uint4*)untraced)
#define SIGNED(x) ((long)(int)(x))
#define UINT(x) ((uint)(x))
#define QUAD (uint4)
#define ADD(place, x) atomic_add(&place, x)
#define barrier() work_group_barrier(CLK_LOCAL_MEM_FENCE)
uint total(uint4 q) {{ return q.x + 3u * q.y + 5u * q.z + 7u * q.w; }}
kernel void test(global uint* results, global const uint* words, constant uint* fixed_words, Push push) {{
  local uint tile[200];
  const uint x = get_local_id(0), y = get_local_id(1), z = get_local_id(2);
  const uint index = x + {0} * (y + {1} * z), group = get_group_id(0);
  {5}
}}
)";

constexpr std::string_view kBody = R"(uint sum = 0u, own[12];
  for (uint i = index; i < 200u; i += {0}u) tile[i] = i * 3u;
  for (uint i = 0u; i < 12u; ++i) own[i] = i * 5u;
  barrier();
{1}  results[{2}u + group * {0}u + index] = sum;)";

// In the workgroup shapes with rows of 4 to 16, several rows share a gang. The last two shapes fit no power of two.
constexpr auto kShapes = std::to_array<Size>(
    {{8, 8, 1}, {4, 4, 4}, {4, 16, 1}, {8, 4, 2}, {16, 4, 1}, {8, 8, 1}, {4, 8, 2}, {64, 1, 1}, {7, 5, 1}, {5, 3, 3}});

// A point is one invocation on one iteration of the loop that it is in, if any.
struct Point {
  uint32_t x, y, z, index, group, trip;
};
using Points = std::vector<Point>;

struct Name {
  std::string_view text;
  uint32_t Point::* member;
};
constexpr auto kRows = std::to_array<Name>(
    {{"y", &Point::y}, {"y", &Point::y}, {"z", &Point::z}, {"group", &Point::group}, {"trip", &Point::trip}});
constexpr auto kColumns = std::to_array<Name>({{"x", &Point::x}, {"x", &Point::x}, {"index", &Point::index}});

struct Operator {
  std::string_view form;
  uint32_t (*apply)(uint32_t a, uint32_t b);
};
constexpr Operator kPlus = {"({} + {})", [](uint32_t a, uint32_t b) { return a + b; }};
constexpr Operator kMinus = {"({} - {})", [](uint32_t a, uint32_t b) { return a - b; }};
constexpr Operator kRemainder = {"({} % {})", [](uint32_t a, uint32_t b) { return a % b; }};
constexpr Operator kLeast = {"min({}, {})", [](uint32_t a, uint32_t b) { return std::min(a, b); }};
// The right operand of these operators is always a constant of at least 1.
constexpr auto kOperators = std::to_array<Operator>({
    kMinus,
    kRemainder,
    kLeast,
    {"({} * {})", [](uint32_t a, uint32_t b) { return a * b; }},
    {"({} / {})", [](uint32_t a, uint32_t b) { return a / b; }},
    {"({} ^ {})", [](uint32_t a, uint32_t b) { return a ^ b; }},
    {"max({}, {})", [](uint32_t a, uint32_t b) { return std::max(a, b); }},
});
constexpr auto kComparisons = std::to_array<Operator>({
    {"{} != {}", [](uint32_t a, uint32_t b) -> uint32_t { return a != b; }},
    {"{} > {}", [](uint32_t a, uint32_t b) -> uint32_t { return a > b; }},
    {"{} <= {}", [](uint32_t a, uint32_t b) -> uint32_t { return a <= b; }},
});

// A term is an expression's text together with its value at each point.
struct Term {
  std::string text;
  Words values;
};

Term apply(const Operator& op, Term a, const Term& b) {
  std::ranges::transform(a.values, b.values, a.values.begin(), op.apply);
  return {fmt::format(fmt::runtime(op.form), a.text, b.text), a.values};
}

struct Memory {
  std::string_view form;
  Words contents;
};

Words tabulated(uint32_t count, const std::function<uint32_t(uint32_t)>& word) {
  Words words;
  for (uint32_t i = 0; i < count; ++i) words.push_back(word(i));
  return words;
}

class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {
    program_.workgroup_size = pick(kShapes);
    program_.workgroups = {1 + below(3), 1, 1};
    program_.table = tabulated(kTableWords, [&](uint32_t) { return 1 + below(60); });
    program_.input = tabulated(kInputWords, [&](uint32_t) { return below(100); });
    program_.results.resize(kFirstSum + (invocations() * program_.workgroups[0]));
    add_memories();
  }

  AddressingProgram run() {
    const auto [width, height, depth] = program_.workgroup_size;
    Points points;
    for (uint32_t id = 0; id < invocations() * program_.workgroups[0]; ++id) {
      const uint32_t index = id % invocations();
      points.push_back({index % width, index / width % height, index / width / height, index, id / invocations(), 0});
    }
    text_ = "  const uint trip = 0u;\n";
    for (int i = 0; i < 3; ++i) statement(points, 0, false);
    const std::string body = fmt::format(kBody, invocations(), text_, kFirstSum);
    const auto in_frame = [&](std::string_view frame) {
      return fmt::format(fmt::runtime(frame), width, height, depth, fmt::join(small_, ", "), fmt::join(large_, ", "),
                         body);
    };
    program_.glsl = in_frame(kGlsl);
    program_.opencl_c = in_frame(kOpenClC);
    return program_;
  }

 private:
  uint32_t below(size_t end) { return static_cast<uint32_t>(random_() % end); }
  template <class Choices>
  const Choices::value_type& pick(const Choices& choices) {
    return choices[below(choices.size())];
  }
  uint32_t invocations() const {
    return program_.workgroup_size[0] * program_.workgroup_size[1] * program_.workgroup_size[2];
  }

  void add_memories() {
    const Words& input = program_.input;
    const auto parts = [&](uint32_t in_word) {
      return tabulated(kInputWords * in_word, [&](uint32_t i) { return i % in_word == 0 ? input[i / in_word] : 0; });
    };
    const Words totals = tabulated(kInputWords / 4, [&](size_t i) {
      return input[4 * i] + (3 * input[(4 * i) + 1]) + (5 * input[(4 * i) + 2]) + (7 * input[(4 * i) + 3]);
    });
    small_ = tabulated(kSmallWords, [&](uint32_t) { return below(100); });
    large_ = tabulated(kLargeWords, [&](uint32_t) { return below(100); });
    memories_ = {{"table[{}]", program_.table},
                 {"table[{}]", program_.table},
                 {"small[{}]", small_},
                 {"large[{}]", large_},
                 {"fixed_words[{}]", input},
                 {"words[{}]", input},
                 {"words[{}]", input},
                 {"UINT(bytes[{}])", parts(4)},
                 {"total(quads[{}])", totals},
                 {"far_words[{}]", input},
                 {"UINT(far_halves[{}])", parts(2)},
                 {"total(far_quads[{}])", totals},
                 {"tile[{}]", tabulated(kSharedWords, [](uint32_t i) { return i * 3; })},
                 {"own[{}]", tabulated(kPrivateWords, [](uint32_t i) { return i * 5; })}};
  }

  static Term literal(const Points& points, uint32_t value) {
    return {fmt::format("{}u", value), Words(points.size(), value)};
  }

  // Returns either a literal or an entry of the table, whose value the compiler cannot know.
  Term small_constant(const Points& points) {
    if (below(2) == 0) return literal(points, pick(std::array{1U, 2U, 3U, 4U, 8U, 12U, 16U, 33U}));
    const uint32_t entry = below(kTableWords);
    return {fmt::format("table[{}]", entry), Words(points.size(), program_.table[entry])};
  }

  Term expression(const Points& points, std::span<const Name> names, uint32_t depth) {
    if (depth == 0) {
      const Name& name = pick(names);
      Term term{std::string(name.text)};
      for (const Point& point : points) term.values.push_back(point.*name.member);
      return term;
    }
    const Term inner = expression(points, names, depth - 1);
    if (below(2) == 0) return load(points, inner);
    const Operator& op = pick(kOperators);
    return apply(op, inner, small_constant(points));
  }

  // The index is often the start of a row, which is the same for a run of lanes, plus a column.
  Term any_index(const Points& points) {
    const Term row = expression(points, kRows, below(3));
    Term index = below(5) == 0 ? row : apply(kPlus, row, expression(points, kColumns, below(3) / 2));
    if (below(2) == 0) index = apply(kMinus, index, small_constant(points));
    // These make a run of offsets cross the point where they change sign.
    if (below(8) == 0) index = apply(kPlus, index, literal(points, pick(std::array{0x7ffffffdU, 0x1ffffffdU})));
    return index;
  }

  // Brings an index within `length`. The last step adds a constant, which the compiler may fold into the access.
  Term within(const Points& points, Term index, uint32_t length) {
    const auto as_signed = [](uint32_t value) { return int64_t{static_cast<int32_t>(value)}; };
    const auto [least, most] = std::ranges::minmax(index.values, {}, as_signed);
    const int64_t room = length - 1 - (as_signed(most) - as_signed(least));
    if (room < 0) return apply(below(2) == 0 ? kRemainder : kLeast, index, literal(points, length - 1));
    const uint32_t added = below(std::min<size_t>(room, 8) + 1) - least;
    Term sum = apply(kPlus, index, literal(points, added));
    if (added < length && below(3) == 0) sum.text = fmt::format("UINT(SIGNED({}) + {})", index.text, added);
    return sum;
  }

  Term load(const Points& points, const Term& index) {
    const Memory& memory = pick(memories_);
    Term loaded = within(points, index, static_cast<uint32_t>(memory.contents.size()));
    for (uint32_t& value : loaded.values) value = memory.contents.at(value);
    // A value that is used only as an index can stay signed, so its conversion is dropped.
    const std::string_view text = loaded.text;
    return {fmt::format(fmt::runtime(memory.form), text.substr(text.starts_with("UINT(SIGNED") ? 4 : 0)),
            loaded.values};
  }

  void add_to_sum(const Points& points) {
    const Term loaded = load(points, any_index(points));
    const uint32_t factor = (2 * below(1000)) + 1;
    text_ += fmt::format("  sum += {} * {}u;\n", loaded.text, factor);
    for (size_t i = 0; i < points.size(); ++i)
      program_.results[kFirstSum + (points[i].group * invocations()) + points[i].index] += loaded.values[i] * factor;
  }

  // What a mark holds depends only on its place, so it does not matter which of several invocations writes it last.
  void mark(const Points& points) {
    const uint32_t words = below(3) == 0 ? 4 : 1;
    const Term at = within(points, any_index(points), kMarkWords / words);
    text_ += words == 1 ? fmt::format("  results[{0}] = {0} + 1u;\n", at.text)
                        : fmt::format("  mark_quads[{0}] = {0} * 4u + QUAD(1u, 2u, 3u, 4u);\n", at.text);
    for (const uint32_t first : at.values) {
      for (uint32_t word = first * words; word < (first + 1) * words; ++word) program_.results[word] = word + 1;
    }
  }

  void count_in_bin(const Points& points) {
    const Term at = within(points, any_index(points), kBinWords);
    text_ += fmt::format("  ADD(results[{} + {}u], 1u);\n", at.text, kMarkWords);
    for (const uint32_t bin : at.values) ++program_.results[kMarkWords + bin];
  }

  // Comparing with the first point's value often leaves out the first lane of each row.
  void branch(const Points& points, uint32_t depth, bool is_in_loop) {
    const Term left = below(4) == 0 ? expression(points, kRows, below(2)) : expression(points, kColumns, below(3) / 2);
    const Term right = literal(points, below(2) == 0 ? left.values[0] : pick(left.values));
    const Term condition = apply(pick(kComparisons), left, right);
    std::array<Points, 2> arms;
    for (size_t i = 0; i < points.size(); ++i) arms[condition.values[i]].push_back(points[i]);
    text_ += fmt::format("  if ({}) {{\n", condition.text);
    block(arms[1], depth, is_in_loop);
    text_ += "  } else {\n";
    if (below(3) == 0) block(arms[0], depth, is_in_loop);
    text_ += "  }\n";
  }

  void loop(const Points& points, uint32_t depth) {
    const Term trips = apply(kRemainder, expression(points, kColumns, below(2)), literal(points, 4));
    Points inside;
    for (size_t i = 0; i < points.size(); ++i) {
      for (uint32_t trip = 0; trip < trips.values[i]; ++trip) inside.emplace_back(points[i]).trip = trip;
    }
    text_ += fmt::format("  for (uint trip = 0u; trip < {}; ++trip) {{\n", trips.text);
    block(inside, depth, true);
    text_ += "  }\n";
  }

  void block(const Points& points, uint32_t depth, bool is_in_loop) {
    for (uint32_t left = 1 + below(3); left > 0 && !points.empty(); --left) statement(points, depth + 1, is_in_loop);
  }

  void statement(const Points& points, uint32_t depth, bool is_in_loop) {
    const uint32_t choice = below(depth == 0 ? 18 : (depth == 1 ? 10 : 8));
    if (choice < 5) {
      add_to_sum(points);
    } else if (choice < 7) {
      mark(points);
    } else if (choice == 7) {
      count_in_bin(points);
    } else if (choice % 4 == 1 && !is_in_loop) {
      loop(points, depth);
    } else {
      branch(points, depth, is_in_loop);
    }
  }

  std::mt19937 random_;
  AddressingProgram program_;
  Words small_;
  Words large_;
  std::vector<Memory> memories_;
  std::string text_;
};

}  // namespace

AddressingProgram random_addressing_program(uint32_t seed) { return Generator(seed).run(); }

}  // namespace lanewise::test
