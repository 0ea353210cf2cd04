// The simulator must run clang's code with no false alarm, and get the answers that the host does.

#include <elf.h>
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <map>
#include <thread>

#include "rdna/llvm_tools.h"
#include "simulation/workload.h"
#include "target/rdna/simulator/simulator.h"

namespace lanewise::rdna {
namespace {

using namespace workload;

constexpr size_t kGroup = 160;  // the last wave64 is half empty
constexpr size_t kGroups = 4;
constexpr size_t kItems = kGroup * kGroups;

// Lays a code object out in memory as a loader would.
class CodeObject {
 public:
  explicit CodeObject(std::string file) : file_(std::move(file)) {
    const auto header = at<Elf64_Ehdr>(0);
    for (size_t i = 0; i < header.e_phnum; ++i) {
      const auto segment = at<Elf64_Phdr>(header.e_phoff, i);
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) != 0) continue;
      image_.resize(std::max(image_.size(), (segment.p_vaddr + segment.p_memsz + 3) / 4));
      file_.copy(reinterpret_cast<char*>(image_.data()) + segment.p_vaddr, segment.p_filesz, segment.p_offset);
    }
    for (size_t i = 0; i < header.e_shnum; ++i) {
      const auto section = at<Elf64_Shdr>(header.e_shoff, i);
      if (section.sh_type != SHT_DYNSYM) continue;
      const size_t names = at<Elf64_Shdr>(header.e_shoff, section.sh_link).sh_offset;
      for (size_t j = 0; j < section.sh_size / sizeof(Elf64_Sym); ++j) {
        const auto symbol = at<Elf64_Sym>(section.sh_offset, j);
        symbols_[&file_[names + symbol.st_name]] = symbol;
      }
    }
  }

  Simulator load(const std::string& name, const Gpu& gpu) const {
    const Elf64_Sym code = symbols_.at(name);
    const auto descriptor = std::as_bytes(std::span(image_)).subspan(symbols_.at(name + ".kd").st_value).first<64>();
    return {std::span(image_).first((code.st_value + code.st_size) / 4), gpu, descriptor,
            static_cast<uint32_t>(code.st_value)};
  }

 private:
  template <class T>
  T at(size_t offset, size_t index = 0) const {
    T value{};
    file_.copy(reinterpret_cast<char*>(&value), sizeof value, offset + index * sizeof value);
    return value;
  }

  std::string file_;
  std::vector<uint32_t> image_;
  std::map<std::string, Elf64_Sym> symbols_;
};

void update_atomically(const Item& item, uint64_t* words) {
  words[0] = static_cast<uint32_t>(words[0] + item.in(0));
  words[1] -= item.in(0);
  words[2] = static_cast<uint32_t>(std::min(static_cast<int32_t>(words[2]), static_cast<int32_t>(item.in(1))));
  words[3] = std::max(words[3], item.in(1));
  words[4] ^= item.word(2);
  words[5] |= uint64_t{1} << item.in(2) % 61;
  words[6] += words[7]++;
  words[8] = words[8] * 3 + 1;
}

void generic_pointers(const Item& item) {
  std::array<uint64_t, 5> places = {1, 2, 3, 4, 0};
  places[item.in(0) % 5] += item.in(1);
  item.put({places[4], places[0] + 10 * places[1] + 100 * places[2] + 1000 * places[3]});
}

void dpp(const Item& item) {
  const size_t lane = item.lane();
  const size_t row = lane / 16 * 16;
  const auto from = [&](size_t other) { return item.in_subgroup(other).word(); };
  const uint32_t old = item.word(1);
  const bool is_unmasked = lane / 16 % 2 == 0 && lane % 16 >= 4 && lane % 16 < 12;
  item.put({from(lane ^ 3), lane % 16 < 13 ? from(lane + 3) : old, (lane % 16 >= 2 ? from(lane - 2) : 0) + old,
            is_unmasked ? from(row + (lane + 11) % 16) : old, from(row + 15 - lane % 16),
            from(lane / 8 * 8 + 7 - lane % 8), from(row + 9), from(lane ^ 6), from(lane / 8 * 8 + (lane + 1) % 8)});
}

void permutes(const Item& item) {
  const size_t lane = item.lane();
  const size_t half = lane / 32 * 32;
  const auto from = [&](size_t other) { return item.in_subgroup(other).word(); };
  uint64_t odd = 0;
  for (size_t other = 0; other < item.subgroup_size && item.local_id() - lane + other < kGroup; ++other)
    odd |= uint64_t{from(other) % 2} << other;
  item.put({lane, from(lane / 16 * 16 + (lane + 1) % 16), from(lane ^ 16), from(half + item.in(1) % 32),
            from(half + (lane + 29) % 32), from(lane ^ 9), from(17), from(0), odd});
}

class ClangKernels : public testing::TestWithParam<Gpu> {
 protected:
  static std::string compile() {
    const std::string source = std::string(LANEWISE_TESTS) + "/rdna/kernels/kernels.cl";
    return run_llvm(
        "clang",
        {"--target=amdgcn-amd-amdhsa", fmt::format("-mcpu={}", name_of(GetParam().chip)),
         GetParam().is_wave64() ? "-mwavefrontsize64" : "-mno-wavefrontsize64", "-nogpulib", "-O2", "-cl-std=CL2.0",
         "-cl-no-stdinc", "-include", "opencl-c-base.h", "-cl-fp32-correctly-rounded-divide-sqrt", "-mllvm",
         "-amdgpu-internalize-symbols", source, "-o", "-"},
        "");
  }

  // Two threads share the workgroups.
  Words run(const std::string& name, std::array<uint32_t, 3> size) const {
    const Simulator simulator = object_.load(name, GetParam());
    Words outputs(kItems * kOutputs);
    const std::array<const uint64_t*, 64> arguments = {outputs.data(), inputs_.data()};
    const auto groups = static_cast<uint32_t>(kItems / size[0] / size[1] / size[2]);
    const auto run_from = [&](uint32_t first) {
      try {
        for (uint32_t group = first; group < groups; group += 2)
          simulator.run_workgroup({std::as_bytes(std::span(arguments)), {group, 0, 0}, size, {groups, 1, 1}});
      } catch (const Fault& fault) {
        ADD_FAILURE() << name << ": " << fault.what();
      }
    };
    std::thread other(run_from, 1);
    run_from(0);
    other.join();
    return outputs;
  }

  void check(const std::string& name, const std::function<void(const Item&)>& on_host,
             std::array<uint32_t, 3> size = {kGroup, 1, 1}) const {
    expect_hosts_outputs(name, inputs_, run(name, size), kGroup, GetParam().wave_size, on_host);
  }

 private:
  CodeObject object_{compile()};
  Words inputs_ = make_inputs(kItems);
};

// One test runs all the kernels, so that clang has to run only once.
TEST_P(ClangKernels, GiveTheHostsResults) {
  for (const auto& [name, on_host] : formulas()) {
    check(name + "_varying", on_host);
    check(name + "_uniform", on_host, {1, 1, 1});
  }
  check("scan", scan);
  check("lds_widths", shared_widths);
  check("global_exchange", global_exchange);
  check("global_atomics", [](const Item& item) { update_atomically(item, item.outputs.data()); });
  check("lds_atomics", [](const Item& item) { update_atomically(item, &item.in_group(0).out(0)); });
  check("generic_pointers", generic_pointers);
  check("spin_wait",
        [](const Item& item) { item.out(0) = item.local_id() < 64 ? item.in_group(kGroup - 1).in(0) : 0; });
  check("dpp", dpp);
  check("permutes", permutes);
  const auto three_axes = [](const Item& item) {
    const size_t id = item.local_id();
    item.out(0) = id % 8 + 100 * (id / 8 % 5) + 10000 * (id / 40);
  };
  check("three_axes", three_axes, {8, 5, 4});
}

INSTANTIATE_TEST_SUITE_P(Simulator, ClangKernels, testing::ValuesIn(kAllGpus),
                         [](const testing::TestParamInfo<Gpu>& test) { return label_of(test.param); });

}  // namespace
}  // namespace lanewise::rdna
