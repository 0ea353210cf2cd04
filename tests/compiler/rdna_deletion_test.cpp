// Deletes each wait and hazard fix from compiled kernels in turn. The simulator must object, unless a rule says why it
// cannot. So this finds both a check that the simulator lacks and a wait that the compiler need not emit.

#include <algorithm>

#include "compiler/deletion.h"
#include "compiler/generator.h"
#include "rdna/llvm_tools.h"
#include "target/rdna/isa/accesses.h"
#include "target/rdna/isa/encoding.h"
#include "target/rdna/isa/passes.h"
#include "target/rdna/simulator/rdna_kernel.h"

namespace lanewise::rdna {
namespace {

using enum Opcode;

constexpr test::Sample kDoubles = {"doubles", R"(
  float f = sqrt(float(x % 100));
  x += uint(1 / double(f + 9) * 1000);)"};

test::Trial simulate(const Interface& interface, Compiled compiled) {
  assemble(compiled.code, compiled.binary);
  return test::run_trial(*make_rdna_kernel(interface, compiled), interface);
}

// s_delay_alu does not count as a fix, since it is only a hint.
bool is_fix(const Instruction& instruction, const Gpu& gpu) {
  const Opcode opcode = instruction.opcode;
  const bool moves_to_null = opcode == s_mov_b32 && instruction.results[0] == Operand(Register::null);
  const bool moves_to_itself =
      opcode == v_mov_b32 && instruction.results[0] == instruction.sources[0] && instruction.modifiers == Modifiers{};
  return counts_of(instruction, gpu) || opcode == s_waitcnt_depctr || opcode == s_nop || moves_to_null ||
         moves_to_itself;
}

// A survivor is a fix whose deletion the simulator did not notice.
struct Survivor {
  const Code& code;
  size_t block;
  size_t position;
  Gpu gpu;
  bool is_reached;

  const Instruction& fix() const { return code.blocks[block][position]; }
  bool is_work(const Instruction& instruction) const {
    return !is_fix(instruction, gpu) && instruction.opcode != s_delay_alu;
  }

  Opcode guarded() const {
    const std::span rest = std::span(code.blocks[block]).subspan(position);
    const auto found = std::ranges::find_if(rest, [&](const Instruction& it) { return is_work(it); });
    return found != rest.end() ? found->opcode : s_nop;
  }

  bool follows_a_load_after_a_change_of_exec() const {
    const std::span before = std::span(code.blocks[block]).first(position);
    const auto change = std::ranges::find_if(before, [&](const Instruction& it) {
      return has(it.opcode, Trait::writes_exec) || Accesses(it, gpu).writes.overlap(kExec);
    });
    return std::any_of(change, before.end(),
                       [](const Instruction& it) { return it.results[0].is_vgpr() && has(it.opcode, Trait::loads); });
  }

  // Tests whether the passes insert this fix again after all the fixes have been removed.
  bool is_made_again(bool sees_other_blocks) const {
    Code bare = sees_other_blocks ? code : Code{{code.blocks[block]}};
    for (std::vector<Instruction>& instructions : bare.blocks) {
      std::erase_if(instructions, [&](const Instruction& it) {
        return !is_work(it) || (!sees_other_blocks && has(it.opcode, Trait::branches));
      });
    }
    insert_waits(bare, gpu);
    fix_hazards(bare, gpu);
    auto work_before = std::ranges::count_if(std::span(code.blocks[block]).first(position),
                                             [&](const Instruction& it) { return is_work(it); });
    return std::ranges::any_of(bare.blocks[sees_other_blocks ? block : 0], [&](const Instruction& it) {
      work_before -= is_work(it) ? 1 : 0;
      return work_before == 0 && it.opcode == fix().opcode;
    });
  }

  std::string surroundings() const {
    std::string text;
    for (size_t at = position - std::min<size_t>(position, 10); at < std::min(position + 4, code.blocks[block].size());
         ++at)
      text += fmt::format("{} {}\n", at == position ? '>' : ' ', format(Decoded{code.blocks[block][at]}, gpu));
    return text;
  }
};

using Excuse = test::Excuse<Survivor>;

constexpr std::array kExcuses = {
    // No wave reached the fix, with any of the inputs.
    Excuse{"not reached", [](const Survivor& it) { return !it.is_reached; }},
    // No register needs it: a barrier, a release or an acquire asked for it. The simulator has no caches, in CU
    // mode it lets global accesses pass a barrier, and it lets LDS accesses pass unless another wave's then conflict.
    Excuse{"memory ordering",
           [](const Survivor& it) { return counts_of(it.fix(), it.gpu) && !it.is_made_again(true); }},
    // Mesa guards this write of EXEC after a memory access, and so do we. Clang does not, so the simulator accepts it.
    Excuse{"saveexec",
           [](const Survivor& it) {
             return waits_for(it.fix(), Dependency::vm_vsrc) && has(it.guarded(), Trait::writes_exec);
           }},
    // On GFX10, a load leaves its register's other lanes free. Short arms are not skipped, so it may have had no lanes.
    Excuse{"other lanes",
           [](const Survivor& it) {
             return !it.gpu.is_gfx11() && it.fix().opcode == s_waitcnt && it.follows_a_load_after_a_change_of_exec();
           }},
    // The hazard starts in another block, and no wave came from there while the hazard was still open.
    Excuse{"another path", [](const Survivor& it) { return it.is_made_again(true) && !it.is_made_again(false); }},
};

class RdnaDeletion : public testing::TestWithParam<Gpu> {
 protected:
  void delete_each_fix(Module module, bool is_stressed) {
    const Gpu gpu = GetParam();
    const Compiled compiled = compile(module, {gpu.wave_size}, gpu.chip, {.stress_registers = is_stressed});
    const test::Trial whole = simulate(module.interface, compiled);
    ASSERT_EQ(whole.objection, "");
    for (size_t block = 0; block < compiled.code.blocks.size(); ++block) {
      for (size_t at = 0; at < compiled.code.blocks[block].size(); ++at) {
        if (!is_fix(compiled.code.blocks[block][at], gpu)) continue;
        Compiled damaged = compiled;
        damaged.code.blocks[block].erase(damaged.code.blocks[block].begin() + static_cast<ptrdiff_t>(at));
        const test::Trial trial = simulate(module.interface, std::move(damaged));
        if (tally.survives(trial, whole))
          tally.excuse(Survivor{compiled.code, block, at, gpu, trial.executed != whole.executed}, kExcuses);
      }
    }
  }

  test::Tally tally;
};
INSTANTIATE_TEST_SUITE_P(Gpus, RdnaDeletion, testing::ValuesIn(kAllGpus),
                         [](const auto& test) { return label_of(test.param); });

// Lists the faults that the kernels must provoke between them, so that no kind of fix goes untested.
std::vector<std::string_view> causes_on(const Gpu& gpu) {
  std::vector<std::string_view> causes = {"before the vmcnt wait", "before the lgkmcnt wait", "passed a barrier"};
  if (gpu.chip == Chip::gfx1010)
    causes.insert(causes.end(), {"VMEMtoScalarWrite", "SMEMtoVectorWrite", "LdsBranchVmemWAR"});
  if (gpu.is_gfx11()) causes.emplace_back("VALUTransUse");
  if (gpu.is_gfx11() && gpu.is_wave64()) causes.insert(causes.end(), {"VALUMaskWrite", "VALUPartialForwarding"});
  return causes;
}

TEST_P(RdnaDeletion, EveryWaitAndFixIsNeededOrExplained) {
  for (const test::Sample& sample : test::deletion_samples()) {
    SCOPED_TRACE(sample.name);
    delete_each_fix(sample.module(), sample.is_stressed);
  }
  delete_each_fix(kDoubles.module(), false);
  tally.print(label_of(GetParam()), "samples");
  // The samples' runs take nearly every path, so many such survivors would mean that the passes are too cautious.
  EXPECT_LE(tally.survivors["not reached"] + tally.survivors["other lanes"] + tally.survivors["another path"],
            tally.deleted / 20);

  for (const uint32_t seed : {0, 1}) {
    SCOPED_TRACE(seed);
    delete_each_fix(test::from_glsl(test::random_shader(seed, test::SubgroupUse::often).text), seed == 1);
  }
  tally.print(label_of(GetParam()), "with random shaders");
  for (const std::string_view cause : causes_on(GetParam()))
    EXPECT_TRUE(tally.has_objection(cause)) << "no kernel needs a fix for " << cause;
}

}  // namespace
}  // namespace lanewise::rdna
