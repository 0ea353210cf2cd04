// Deletes each part of each annotation from compiled kernels in turn. The simulator must object, unless a rule says why
// it cannot. So this finds both a check that the simulator lacks and a wait that the compiler need not emit.

#include "backend/xe/isa/encoding.h"
#include "backend/xe/isa/message_kinds.h"
#include "backend/xe/isa/passes.h"
#include "backend/xe/isa/scoreboard.h"
#include "compiler/deletion.h"
#include "compiler/generator.h"
#include "engine/xe/xe_kernel.h"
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
    both.executed += trial.executed;
  }
  return both;
}

// Without its distance, its token, or one of the tokens in its mask.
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
  const Code& code;  // without the wait
  size_t block;
  size_t position;
  Instruction original;
  Chip chip;
  bool is_reached;

  std::string surroundings() const {
    std::string text;
    const std::vector<Instruction>& instructions = code.blocks[block];
    for (size_t at = position - std::min<size_t>(position, 6); at < std::min(position + 4, instructions.size()); ++at)
      text += fmt::format("  {}\n", format({instructions[at], 16}, 0, chip));
    return text + fmt::format("which was, at {}:\n  {}\n", position, format({original, 16}, 0, chip));
  }
};

using Excuse = test::Excuse<Survivor>;

constexpr std::array kExcuses = {
    // No thread came to it, with any input.
    Excuse{"not reached", [](const Survivor& it) { return !it.is_reached; }},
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
    delete_each_wait(sample.module(), sample.is_stressed);
  }
  tally.print(label_of(GetParam()), "samples");
}

}  // namespace
}  // namespace lanewise::xe
