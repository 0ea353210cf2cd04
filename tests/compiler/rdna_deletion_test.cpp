// Deletes each wait and hazard fix from compiled kernels in turn. The simulator must object, unless a rule says why it
// cannot. So this finds both a check that the simulator lacks and a wait that the compiler need not emit.

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <random>

#include "backend/rdna/isa/accesses.h"
#include "backend/rdna/isa/encoding.h"
#include "backend/rdna/isa/passes.h"
#include "compiler/generator.h"
#include "compiler/harness.h"
#include "engine/rdna/rdna_kernel.h"
#include "engine/rdna/simulator.h"
#include "rdna/llvm_tools.h"

namespace lanewise::rdna {
namespace {

using enum Opcode;

constexpr const char* kPrelude = R"(
  layout(local_size_x = 256) in;
  layout(binding = 0) buffer Out { uint results[]; };
  layout(binding = 1) readonly buffer In { uint words[]; };
  layout(push_constant) uniform Push { uint rounds; };
  shared uint tile[256];
  void main() {
    uint id = gl_LocalInvocationIndex, x = words[id];
)";

struct Sample {
  std::string_view name;
  std::string_view body;
  bool is_stressed = false;
};

constexpr std::array kSamples = {
    Sample{"loads", R"(
      uint a = words[x % 1024], b = words[id + 300], c = words[id + 600];
      for (uint i = 0; i < rounds; ++i) x = x * words[(a + i) % 1024] + words[words[i] % 1024];
      x += b / (c | 1);)"},
    Sample{"scalar loads", R"(
      uint a = words[subgroupBroadcastFirst(x % 1024)];
      x = a * subgroupBroadcastFirst(x * x) + subgroupBroadcast(x, 3) * subgroupBroadcast(x, 5);)"},
    Sample{"barriers", R"(
      for (uint i = 0; i < rounds; ++i) {
        tile[id] = x;
        barrier();
        x += tile[255 - id] * tile[(id + 64) % 256];
        barrier();
        if (x % 2 == 0) results[256 + id] = x;
      })"},
    Sample{"atomics", R"(
      tile[id] = 0;
      results[256 + id] = x;
      barrier();
      atomicAdd(tile[x % 256], 1);
      memoryBarrierBuffer();
      barrier();
      x = tile[id] + atomicAdd(results[512 + id], 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);)"},
    Sample{"releases", R"(
      results[256 + id] = x;
      atomicStore(results[512 + id], 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
      x = atomicLoad(results[768 + id], gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire);)"},
    Sample{"masks", R"(
      bool low = id < 70, odd = id % 2 == 1, third = id % 3 == 0;
      if (low) x = words[odd ? id + 9 : 5];
      if (odd) tile[id] = third ? x : id;
      x = low != third ? x * 9 : odd ? x + 7 : x >> 2;)"},
    Sample{"spills", R"(
      uint v[14], s[24];
      [[unroll]] for (uint i = 0; i < 14; ++i) v[i] = words[id + 33 * i];
      [[unroll]] for (uint i = 0; i < 24; ++i) s[i] = words[3 * i];
      for (uint round = 0; round < rounds; ++round) {
        [[unroll]] for (uint i = 0; i < 14; ++i) x += v[i] ^= x;
        [[unroll]] for (uint i = 0; i < 24; ++i) x *= s[i] += round;
      })",
           true},
    Sample{"reductions", R"(
      uint64_t wide = subgroupInclusiveAdd(uint64_t(x) << 20);
      if (x % 3 != 0) wide = subgroupMin(wide * x) + subgroupExclusiveMul(wide) + subgroupClusteredMax(wide, 8);
      x = uint(wide >> 32) ^ uint(wide);)"},
    Sample{"shuffles", R"(
      x += subgroupShuffle(x, words[id + 256] % gl_SubgroupSize);
      x ^= subgroupShuffleXor(x, 5) + subgroupBroadcastFirst(x);
      x += subgroupBallotBitCount(subgroupBallot(x % 2 == 0));)"},
    Sample{"transcendentals", R"(
      float f = float(x % 100) + 1;
      f = sin(f) * exp2(1 / f) + sqrt(f) / log2(f + 1);
      x = floatBitsToUint(f) + uint(1 / double(f + 9) * 1000) + x % (id + 1);)"},
    Sample{"branches", R"(
      tile[id] = x;
      for (uint i = 0; i < rounds + x % 3; ++i) {
        if (x % 4 == 0) {
          x = words[x % 1024] > 1u << 31 ? x + 1 : tile[id];
          if (x % 5 == 0) break;
        } else if (id >= 64) {
          x = x > 1u << 31 ? x * 3 : x + tile[id];
        } else {
          results[256 + id] = x++;
        }
      })"},
};

// Between them, the inputs make lanes part, make whole waves part, and skip loops.
struct Input {
  uint32_t rounds;
  uint32_t lanes_alike;
};
constexpr std::array<Input, 3> kInputs = {{{3, 1}, {2, 64}, {0, test::RandomShader::kInputWords}}};

struct Trial {
  std::string objection;
  std::vector<uint32_t> results;
  uint64_t executed = 0;
};

Descriptor descriptor_for(std::span<uint32_t> words) {
  return {std::as_writable_bytes(words).data(), static_cast<uint32_t>(words.size_bytes())};
}

Trial simulate(const Interface& interface, Compiled compiled) {
  assemble(compiled.code, compiled.constants, compiled.binary);
  const std::unique_ptr<Kernel> kernel = make_rdna_kernel(interface, compiled);
  Trial trial;
  for (const Input& input : kInputs) {
    std::minstd_rand random(1);
    std::vector<uint32_t> words(test::RandomShader::kInputWords);
    for (size_t i = 0; i < words.size(); ++i) words[i] = i % input.lanes_alike == 0 ? random() * 3 : words[i - 1];
    std::vector<uint32_t> results(size_t{interface.invocations()} * test::RandomShader::kOutputWords);
    const std::array descriptors = {descriptor_for(results), descriptor_for(words)};
    std::vector<const Descriptor*> resources;
    for (const Resource& resource : interface.resources) resources.push_back(&descriptors.at(resource.binding));
    try {
      kernel->run({.resources = resources, .push_constants = std::as_bytes(std::span(&input.rounds, 1)), .threads = 1});
    } catch (const Fault& fault) {
      return {.objection = fault.what()};
    }
    trial.results.insert(trial.results.end(), results.begin(), results.end());
  }
  trial.executed = kernel->executed_instructions().value_or(0);
  return trial;
}

// s_delay_alu is only a hint.
bool is_fix(const Instruction& instruction, const Gpu& gpu) {
  const Opcode opcode = instruction.opcode;
  const bool moves_to_null = opcode == s_mov_b32 && instruction.results[0] == Operand(Register::null);
  const bool moves_to_itself =
      opcode == v_mov_b32 && instruction.results[0] == instruction.sources[0] && instruction.modifiers == Modifiers{};
  return counts_of(instruction, gpu) || opcode == s_waitcnt_depctr || opcode == s_nop || moves_to_null ||
         moves_to_itself;
}

// A fix that was deleted with no objection.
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

  // Whether the passes put it back, once all the fixes are gone.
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

struct Excuse {
  std::string_view name;
  bool (*applies)(const Survivor&);
};

constexpr std::array kExcuses = {
    // No wave came to it, with any input.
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
    // Its cause is in another block, and no wave came from there with the cause still open.
    Excuse{"another path", [](const Survivor& it) { return it.is_made_again(true) && !it.is_made_again(false); }},
};

class RdnaDeletion : public testing::TestWithParam<Gpu> {
 protected:
  void delete_each_fix(Module module, bool is_stressed) {
    const Gpu gpu = GetParam();
    const Compiled compiled = compile(module, {gpu.wave_size}, gpu.chip, {.stress_registers = is_stressed});
    const Trial whole = simulate(module.interface, compiled);
    ASSERT_EQ(whole.objection, "");
    for (size_t block = 0; block < compiled.code.blocks.size(); ++block) {
      for (size_t at = 0; at < compiled.code.blocks[block].size(); ++at) {
        if (!is_fix(compiled.code.blocks[block][at], gpu)) continue;
        Compiled damaged = compiled;
        damaged.code.blocks[block].erase(damaged.code.blocks[block].begin() + static_cast<ptrdiff_t>(at));
        const Trial trial = simulate(module.interface, std::move(damaged));
        ++deleted;
        if (trial.objection.empty()) {
          EXPECT_TRUE(trial.results == whole.results);
          excuse({compiled.code, block, at, gpu, trial.executed != whole.executed});
        } else {
          objections.push_back(trial.objection);
        }
      }
    }
  }

  void excuse(const Survivor& survivor) {
    const auto* found = std::ranges::find_if(kExcuses, [&](const Excuse& it) { return it.applies(survivor); });
    ASSERT_NE(found, kExcuses.end()) << "the simulator does without this:\n" << survivor.surroundings();
    ++survivors[found->name];
  }

  void print_totals(std::string_view scope) const {
    fmt::print("{}, {}: deleted {}, caught {}, survivors {}\n", label_of(GetParam()), scope, deleted, objections.size(),
               survivors);
  }

  size_t deleted = 0;
  std::vector<std::string> objections;
  std::map<std::string_view, size_t> survivors;
};
INSTANTIATE_TEST_SUITE_P(Gpus, RdnaDeletion, testing::ValuesIn(kAllGpus),
                         [](const auto& test) { return label_of(test.param); });

// What the kernels must provoke between them, lest a kind of fix go untried.
std::vector<std::string_view> causes_on(const Gpu& gpu) {
  std::vector<std::string_view> causes = {"before the vmcnt wait", "before the lgkmcnt wait", "passed a barrier"};
  if (gpu.chip == Chip::gfx1010)
    causes.insert(causes.end(), {"VMEMtoScalarWrite", "SMEMtoVectorWrite", "LdsBranchVmemWAR"});
  if (gpu.is_gfx11()) causes.emplace_back("VALUTransUse");
  if (gpu.is_gfx11() && gpu.is_wave64()) causes.insert(causes.end(), {"VALUMaskWrite", "VALUPartialForwarding"});
  return causes;
}

TEST_P(RdnaDeletion, EveryWaitAndFixIsNeededOrExplained) {
  for (const Sample& sample : kSamples) {
    SCOPED_TRACE(sample.name);
    delete_each_fix(test::from_glsl(fmt::format("{}{}\nresults[id] = x; }}", kPrelude, sample.body)),
                    sample.is_stressed);
  }
  print_totals("samples");
  // Their runs take nearly every path, so many such survivors would mean that the passes are too cautious.
  EXPECT_LE(survivors["not reached"] + survivors["other lanes"] + survivors["another path"], deleted / 20);

  for (const uint32_t seed : {0, 1}) {
    SCOPED_TRACE(seed);
    delete_each_fix(test::from_glsl(test::random_shader(seed, test::SubgroupUse::often).text), seed == 1);
  }
  print_totals("with random shaders");
  for (const std::string_view cause : causes_on(GetParam())) {
    const auto names_it = [&](const std::string& objection) { return objection.find(cause) != std::string::npos; };
    EXPECT_TRUE(std::ranges::any_of(objections, names_it)) << "no kernel needs a fix for " << cause;
  }
}

}  // namespace
}  // namespace lanewise::rdna
