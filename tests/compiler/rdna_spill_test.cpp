// Tests the RDNA back end's spilling, with few registers, on loops whose phis are not in conventional SSA form.

#include <algorithm>
#include <regex>
#include <set>
#include <sstream>

#include "compiler/harness.h"
#include "rdna/llvm_tools.h"
#include "target/rdna/compiler/backend.h"

namespace lanewise::test {
namespace {

using rdna::Gpu;

constexpr uint32_t kInvocations = 64;
constexpr uint32_t kLiveValues = 26;  // This is more values than either bank has registers.

// Describes one step of a loop over `a` and `b`, both as GLSL and as code for the host.
struct Pattern {
  std::string_view step;
  void (*on_host)(uint32_t& a, uint32_t& b, uint32_t noise);
  size_t phis;
};

constexpr Pattern kSwap = {"uint t = a; a = b; b = t;", [](uint32_t& a, uint32_t& b, uint32_t) { std::swap(a, b); }, 2};
// In the lost-copy problem `b` has no phi of its own. It is the value of the phi of `a`, used after the loop.
constexpr Pattern kLostCopy = {"b = a; a = a * 5 + noise;",
                               [](uint32_t& a, uint32_t& b, uint32_t noise) { b = std::exchange(a, (a * 5) + noise); },
                               1};

struct Loop {
  Pattern pattern;
  bool is_uniform;

  // Each iteration makes a chain of values and uses them backwards, so that no schedule can shorten their lives.
  Module module() const {
    std::string pressure = "uint c0 = noise;\n";
    for (uint32_t i = 1; i < kLiveValues; ++i)
      pressure += fmt::format("uint c{0} = (c{1} >> 3) ^ (c{1} + 77);\n", i, i - 1);
    for (uint32_t i = kLiveValues; i-- > 0;) pressure += fmt::format("noise = (noise << 1) ^ (noise + c{});\n", i);
    return from_glsl(fmt::format(R"(
      layout(local_size_x = {}) in;
      layout(binding = 0) buffer Out {{ uvec4 results[]; }};
      layout(push_constant) uniform Push {{ uint rounds; }};
      void main() {{
        uint seed = {}, a = seed + 100, b = seed * 7, noise = seed ^ 5, i = 0;
        do {{ {} {} }} while (++i < rounds);
        results[gl_LocalInvocationIndex] = uvec4(a, b, noise, i);
      }})",
                                 kInvocations, is_uniform ? "rounds" : "gl_LocalInvocationIndex", pressure,
                                 pattern.step));
  }

  std::vector<uint32_t> expected(uint32_t rounds) const {
    std::vector<uint32_t> all;
    for (uint32_t index = 0; index < kInvocations; ++index) {
      const uint32_t seed = is_uniform ? rounds : index;
      uint32_t a = seed + 100;
      uint32_t b = seed * 7;
      uint32_t noise = seed ^ 5;
      for (uint32_t round = 0; round < rounds; ++round) {
        std::array<uint32_t, kLiveValues> pressure = {noise};
        for (uint32_t i = 1; i < kLiveValues; ++i) pressure[i] = (pressure[i - 1] >> 3) ^ (pressure[i - 1] + 77);
        for (uint32_t i = kLiveValues; i-- > 0;) noise = (noise << 1) ^ (noise + pressure[i]);
        pattern.on_host(a, b, noise);
      }
      all.insert(all.end(), {a, b, noise, rounds});
    }
    return all;
  }
};

constexpr std::array<Loop, 4> kLoops = {{{kSwap, false}, {kSwap, true}, {kLostCopy, false}, {kLostCopy, true}}};

// Holds one parsed line of the compiler's dump.
struct Line {
  std::string kind;
  // The result comes first. A temporary keeps its bank here, but not its register.
  std::vector<std::string> operands;
  std::optional<int> slot;

  auto operator<=>(const Line&) const = default;
};

// Returns the phis, copies, spills and reloads in the last dump after the given step.
std::vector<Line> dump_after(const std::string& step, Module module, const Gpu& gpu, bool is_stressed) {
  std::stringstream log;
  rdna::compile(module, {gpu.wave_size}, gpu.chip,
                {.dump_after = {step}, .log = &log, .stress_registers = is_stressed});
  static const std::regex kLine(R"(^  (?:\S+ = )?(phi|copy|spill|reload) .*?(?: in slot (\d+))?$)");
  static const std::regex kOperand(R"(%\d+:[sv]|0x\w+)");
  std::vector<Line> lines;
  std::smatch match;
  for (std::string text; std::getline(log, text);) {
    if (text.starts_with("; after")) lines.clear();
    if (!std::regex_match(text, match, kLine)) continue;
    Line& line = lines.emplace_back(Line{.kind = match[1]});
    line.operands.assign(std::sregex_token_iterator(text.begin(), text.end(), kOperand), {});
    if (match[2].matched) line.slot = std::stoi(match[2]);
  }
  return lines;
}

std::set<std::optional<int>> slots_of(const std::string& temp, const std::vector<Line>& lines) {
  std::set<std::optional<int>> slots;
  for (const Line& line : lines) {
    if (line.slot && line.operands[0] == temp) slots.insert(line.slot);
  }
  return slots;
}

class RdnaSpills : public testing::TestWithParam<Gpu> {};
INSTANTIATE_TEST_SUITE_P(Gpus, RdnaSpills, testing::ValuesIn(rdna::kAllGpus),
                         [](const auto& test) { return label_of(test.param); });

TEST_P(RdnaSpills, EachSpilledPhiHasOneSlotOfItsOwn) {
  for (const Loop& loop : kLoops) {
    SCOPED_TRACE(fmt::format("{} uniform: {}", loop.pattern.step, loop.is_uniform));
    const auto is_in_bank = [&](const Line& line) { return line.operands[0].back() == (loop.is_uniform ? 's' : 'v'); };
    const std::vector<Line> lines = dump_after("spill", loop.module(), GetParam(), true);
    std::set<std::optional<int>> taken;
    for (const Line& phi : lines) {
      if (phi.kind != "phi" || !phi.slot || !is_in_bank(phi)) continue;
      EXPECT_TRUE(taken.insert(phi.slot).second);
      for (const std::string& member : phi.operands) EXPECT_EQ(slots_of(member, lines), std::set{phi.slot}) << member;
    }
    // Only the phi of `noise`, which is used at once, may stay in a register.
    EXPECT_LE(
        std::ranges::count_if(lines, [&](const Line& it) { return it.kind == "phi" && !it.slot && is_in_bank(it); }),
        1);
    EXPECT_GE(taken.size(), loop.pattern.phis);

    const auto copies_in = [&](const std::vector<Line>& dump) {
      return std::ranges::count_if(dump, [&](const Line& line) {
        return line.kind == "copy" && is_in_bank(line) && line.operands.back().back() == line.operands[0].back();
      });
    };
    EXPECT_GT(copies_in(lines), copies_in(dump_after("merge_accesses", loop.module(), GetParam(), true)));
  }
}

TEST_P(RdnaSpills, TheResultsAreRight) {
  const Machine machine = with_few_registers(machine_named(name_of(GetParam().chip)));
  for (const Loop& loop : kLoops) {
    const Module module = loop.module();
    for (const uint32_t rounds : {1, 2, 5}) {
      const Launch launch{.buffers = {Bytes(size_t{kInvocations} * 16)},
                          .subgroup_size = GetParam().wave_size,
                          .push_constants = bytes_of(std::vector{rounds})};
      EXPECT_EQ(run(module, machine, launch).values(), loop.expected(rounds))
          << loop.pattern.step << " uniform: " << loop.is_uniform << ", rounds: " << rounds;
    }
  }
}

TEST_P(RdnaSpills, NothingIsConvertedWhenNothingSpills) {
  for (const Loop& loop : kLoops) {
    EXPECT_TRUE(dump_after("spill", loop.module(), GetParam(), false).empty());
    std::vector<Line> before = dump_after("merge_accesses", loop.module(), GetParam(), false);
    std::vector<Line> after = dump_after("allocate", loop.module(), GetParam(), false);
    EXPECT_GT(std::ranges::count(before, "phi", &Line::kind), loop.pattern.phis);
    // The scheduler runs between the two dumps, so the order of their lines may differ.
    std::ranges::sort(before);
    std::ranges::sort(after);
    EXPECT_TRUE(before == after) << loop.pattern.step << " uniform: " << loop.is_uniform;
  }
}

}  // namespace
}  // namespace lanewise::test
