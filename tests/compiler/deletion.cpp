#include "compiler/deletion.h"

#include <fmt/ranges.h>

#include <random>

#include "compiler/generator.h"
#include "target/machine/simulation/fault.h"

namespace lanewise::test {
namespace {

constexpr const char* kPrelude = R"(
  layout(local_size_x = 256) in;
  layout(binding = 0) buffer Out { uint results[]; };
  layout(binding = 1) readonly buffer In { uint words[]; };
  layout(push_constant) uniform Push { uint rounds; };
  shared uint tile[256];
  void main() {
    uint id = gl_LocalInvocationIndex, x = words[id];
)";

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
      x = floatBitsToUint(f) + x % (id + 1);)"},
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

// Together, these inputs make lanes diverge, make whole subgroups diverge, and skip loops.
struct Input {
  uint32_t rounds;
  uint32_t lanes_alike;
};
constexpr std::array<Input, 3> kInputs = {{{3, 1}, {2, 64}, {0, RandomShader::kInputWords}}};

Descriptor descriptor_for(std::span<uint32_t> words) {
  return {std::as_writable_bytes(words).data(), static_cast<uint32_t>(words.size_bytes())};
}

}  // namespace

Module Sample::module() const { return from_glsl(fmt::format("{}{}\nresults[id] = x; }}", kPrelude, body)); }

std::span<const Sample> deletion_samples() { return kSamples; }

Trial run_trial(Kernel& kernel, const Interface& interface) {
  Trial trial;
  for (const Input& input : kInputs) {
    std::minstd_rand random(1);
    std::vector<uint32_t> words(RandomShader::kInputWords);
    for (size_t i = 0; i < words.size(); ++i) words[i] = i % input.lanes_alike == 0 ? random() * 3 : words[i - 1];
    std::vector<uint32_t> results(size_t{interface.invocations()} * RandomShader::kOutputWords);
    const std::array descriptors = {descriptor_for(results), descriptor_for(words)};
    std::vector<const Descriptor*> resources;
    for (const Resource& resource : interface.resources) resources.push_back(&descriptors.at(resource.binding));
    try {
      kernel.run({.resources = resources, .push_constants = std::as_bytes(std::span(&input.rounds, 1)), .threads = 1});
    } catch (const Fault& fault) {
      return {.objection = fault.what()};
    }
    trial.results.insert(trial.results.end(), results.begin(), results.end());
  }
  trial.executed = kernel.executed_instructions().value_or(0);
  return trial;
}

bool Tally::survives(const Trial& damaged, const Trial& whole) {
  ++deleted;
  if (!damaged.objection.empty()) {
    objections.push_back(damaged.objection);
    return false;
  }
  EXPECT_TRUE(damaged.results == whole.results);
  return true;
}

bool Tally::has_objection(std::string_view cause) const {
  return std::ranges::any_of(objections, [&](const std::string& it) { return it.find(cause) != std::string::npos; });
}

void Tally::print(std::string_view gpu, std::string_view scope) const {
  fmt::print("{}, {}: deleted {}, caught {}, survivors {}\n", gpu, scope, deleted, objections.size(), survivors);
}

}  // namespace lanewise::test
