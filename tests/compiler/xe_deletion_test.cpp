// Deletes each part of each annotation from compiled kernels in turn. The simulator must object, unless a rule says why
// it cannot. So this finds both a check that the simulator lacks and a wait that the compiler need not emit.

#include "compiler/deletion.h"
#include "compiler/generator.h"
#include "compiler/xe_hazards.h"
#include "target/xe/isa/encoding.h"
#include "target/xe/isa/message_kinds.h"
#include "target/xe/isa/passes.h"
#include "target/xe/isa/scoreboard.h"
#include "target/xe/simulator/xe_kernel.h"
#include "xe/intel_tools.h"

namespace lanewise::xe {
namespace {

test::Trial simulate(const Interface& interface, Compiled& compiled) {
  compiled.binary.code = assemble(compiled.code, compiled.binary.gpu.chip);
  test::Trial both;
  for (const Partner partner : {Partner::agrees, Partner::diverges}) {
    test::Trial trial = test::run_trial(*make_xe_kernel(interface, compiled, partner), interface);
    if (!trial.objection.empty()) return trial;
    both.results.insert(both.results.end(), trial.results.begin(), trial.results.end());
    if (partner == Partner::agrees) both.executed = trial.executed;
  }
  return both;
}

// Returns copies of the instruction that each lack one wait: its distance, its token, or one of the tokens in its mask.
std::vector<Instruction> weakenings_of(const Instruction& instruction) {
  std::vector<Instruction> weakened;
  const Annotation& annotation = instruction.annotation;
  if (annotation.distance != 0)
    weakened.emplace_back(instruction).annotation = {.use = annotation.use, .token = annotation.token};
  if (annotation.use != Annotation::Token::none)
    weakened.emplace_back(instruction).annotation = {.distance = annotation.distance, .pipe = annotation.pipe};
  if (instruction.opcode == Opcode::sync) {
    for (uint64_t rest = instruction.sources[0].bits; rest != 0; rest &= rest - 1)
      weakened.emplace_back(instruction).sources[0].bits ^= rest & -rest;
  }
  return weakened;
}

struct Survivor {
  const Code& code;  // This is the code without the wait.
  size_t block;
  size_t position;
  Instruction original;
  Chip chip;
  bool is_reached;

  Waits lost() const { return waits_of(original, chip).without(waits_of(code.blocks[block][position], chip)); }

  std::vector<Hazard> hazards(bool idles = false) const {
    return HazardFinder(code, chip, idles).prevented_by(lost(), block, position);
  }
  // Tests that the lost wait guards at least one hazard, and that all of its hazards are of this kind.
  bool guards_only(bool (*is_of_kind)(const Hazard&, Chip)) const {
    const std::vector<Hazard> all = hazards();
    return !all.empty() && std::ranges::all_of(all, [&](const Hazard& it) { return is_of_kind(it, chip); });
  }

  // Returns the last matching instruction before this one, in the order of the code.
  const Instruction* latest(const auto& matches) const {
    for (size_t index = block + 1; index-- != 0;) {
      const std::span all = std::span(code.blocks[index]).first(index == block ? position : code.blocks[index].size());
      const auto found = std::find_if(all.rbegin(), all.rend(), matches);
      if (found != all.rend()) return &*found;
    }
    return nullptr;
  }

  bool awaits_a_fence() const {
    const Instruction* holder = latest(
        [&](const Instruction& it) { return takes_token(it) && token_bit(it.annotation.token) == lost().results(); });
    return holder != nullptr && is_fence(holder->message);
  }

  bool reaches_past_its_block() const { return lost().distances() && original.annotation.distance > position; }

  bool is_beside_a_lone_instruction() const {
    const Instruction* previous = latest([](const Instruction&) { return true; });
    return Footprint(original, chip).stands_alone || (previous != nullptr && Footprint(*previous, chip).stands_alone);
  }

  std::string surroundings() const {
    std::string text;
    const std::vector<Instruction>& instructions = code.blocks[block];
    for (size_t at = position - std::min<size_t>(position, 6); at < std::min(position + 4, instructions.size()); ++at)
      text += fmt::format("  {}\n", format({instructions[at], 16}, 0, chip));
    for (const Hazard& hazard : hazards())
      text += fmt::format("between\n  {}\n  {}\n", format({hazard.earlier, 16}, 0, chip),
                          format({hazard.later, 16}, 0, chip));
    return text + fmt::format("which was, at {}:\n  {}\n", position, format({original, 16}, 0, chip));
  }
};

// Tests whether the two instructions conflict in the general registers. DG2's footprints are never widened.
bool shares_bytes(const Hazard& hazard, Chip chip) {
  const Footprint earlier(hazard.earlier, chip);
  const Footprint later(hazard.later, chip);
  const bool is_one_pipe = pipe_of(hazard.earlier, chip) && earlier.pipe == later.pipe;
  return later.reads_any_of(earlier.result) ||
         (!is_one_pipe && (earlier.reads_any_of(later.result) || earlier.result.overlaps(later.result)));
}

bool is_in_special_registers(const Hazard& hazard, Chip chip) { return !shares_bytes(hazard, chip); }
bool is_read_suppression(const Hazard& hazard, Chip chip) {
  return chip == Chip::tgl && !shares_bytes(hazard, Chip::dg2);
}
bool is_indirect(const Hazard& hazard, Chip) { return hazard.earlier.reach.size != 0 || hazard.later.reach.size != 0; }
bool is_on_another_path(const Hazard& hazard, Chip) { return hazard.passes_branch; }

using Excuse = test::Excuse<Survivor>;

constexpr std::array kExcuses = {
    // No channel reached the instruction, with any of the inputs.
    Excuse{"not reached", [](const Survivor& it) { return !it.is_reached; }},
    Excuse{"end", [](const Survivor& it) { return it.original.message.ends_thread; }},
    Excuse{"cr0", [](const Survivor& it) { return it.lost().distances() && it.is_beside_a_lone_instruction(); }},
    Excuse{"fence", [](const Survivor& it) { return it.awaits_a_fence() && it.hazards().empty(); }},
    Excuse{"special", [](const Survivor& it) { return it.guards_only(is_in_special_registers); }},
    Excuse{"read suppression", [](const Survivor& it) { return it.guards_only(is_read_suppression); }},
    Excuse{"reach", [](const Survivor& it) { return it.guards_only(is_indirect); }},
    Excuse{"another path", [](const Survivor& it) { return it.guards_only(is_on_another_path); }},
    Excuse{"idle", [](const Survivor& it) { return it.hazards().empty() && !it.hazards(true).empty(); }},
    // No single path needs the wait, but the scoreboard merges the states of all paths that meet.
    Excuse{"merged paths", [](const Survivor& it) { return it.hazards(true).empty() && it.reaches_past_its_block(); }},
};

class XeDeletion : public testing::TestWithParam<Gpu> {
 protected:
  void delete_each_wait(Module module, bool is_stressed) {
    const Gpu gpu = GetParam();
    Compiled compiled = compile(module, {gpu.width}, gpu.chip, {.stress_registers = is_stressed});
    const test::Trial whole = simulate(module.interface, compiled);
    ASSERT_EQ(whole.objection, "");
    for (size_t block = 0; block < compiled.code.blocks.size(); ++block) {
      std::vector<Instruction>& instructions = compiled.code.blocks[block];
      std::optional<bool> is_reached;
      for (size_t at = 0; at < instructions.size(); ++at) {
        const Instruction original = instructions[at];
        for (const Instruction& weakened : weakenings_of(original)) {
          instructions[at] = weakened;
          if (!tally.survives(simulate(module.interface, compiled), whole)) continue;
          if (!is_reached) {
            instructions.insert(instructions.begin(), {.opcode = Opcode::nop});
            is_reached = simulate(module.interface, compiled).executed != whole.executed;
            instructions.erase(instructions.begin());
          }
          tally.excuse(Survivor{compiled.code, block, at, original, gpu.chip, *is_reached}, kExcuses);
        }
        instructions[at] = original;
      }
    }
  }

  test::Tally tally;
};
INSTANTIATE_TEST_SUITE_P(Gpus, XeDeletion, testing::ValuesIn(kAllGpus),
                         [](const auto& test) { return label_of(test.param); });

TEST_P(XeDeletion, EveryAnnotationIsNeededOrExplained) {
  for (const test::Sample& sample : test::deletion_samples()) {
    SCOPED_TRACE(sample.name);
    EXPECT_NO_THROW(delete_each_wait(sample.module(), sample.is_stressed));
  }
  tally.print(label_of(GetParam()), "samples");
  EXPECT_NO_THROW(delete_each_wait(test::from_glsl(test::random_shader(0, test::SubgroupUse::often).text), false));
  tally.print(label_of(GetParam()), "with a random shader");
}

}  // namespace
}  // namespace lanewise::xe
