// The simulator must run IGC's code with no false alarm, and get the answers that the host does.

#include <elf.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <thread>

#include "simulation/workload.h"
#include "support/files.h"
#include "target/xe/simulator/program.h"
#include "xe/intel_tools.h"

namespace lanewise::xe {
namespace {

using namespace workload;

constexpr size_t kGroup = 80;  // the last thread of 32 is half empty
constexpr size_t kItems = 8 * kGroup;
// This is enough for the private arrays of every thread in a workgroup.
constexpr size_t kPrivateWords = 1 << 18;

// Reads one kernel's part of .ze_info, in which each key is alone on its line.
class Description {
 public:
  explicit Description(std::string_view text) : text_(text) {}

  Description after(std::string_view word) const {
    return Description(text_.substr(std::min(text_.find(word), text_.size())));
  }
  Description before(std::string_view word) const { return Description(text_.substr(0, text_.find(word))); }
  bool is_empty() const { return text_.empty(); }
  std::string_view text(std::string_view key) const {
    const std::string_view line = after(key).before("\n").text_;
    return line.substr(line.rfind(' ') + 1);
  }
  uint32_t number(std::string_view key) const { return after(key).is_empty() ? 0 : std::stoul(std::string(text(key))); }

  // Splits a list into its entries, each of which begins with `start`.
  std::vector<Description> each(std::string_view start) const {
    std::vector<Description> entries;
    for (Description rest = after(start); !rest.is_empty();) {
      const size_t end = std::min(rest.text_.find(start, 1), rest.text_.size());
      entries.emplace_back(rest.text_.substr(0, end));
      rest.text_.remove_prefix(end);
    }
    return entries;
  }

 private:
  std::string_view text_;
};

class Zebin {
 public:
  explicit Zebin(std::string file) : file_(std::move(file)) {
    const auto header = at<Elf64_Ehdr>(0);
    const size_t names = at<Elf64_Shdr>(header.e_shoff, header.e_shstrndx).sh_offset;
    for (size_t i = 0; i < header.e_shnum; ++i) {
      const auto section = at<Elf64_Shdr>(header.e_shoff, i);
      sections_[&file_[names + section.sh_name]] = section;
    }
    constants_ = section(".data.const");
  }

  std::vector<Description> kernels() const {
    std::vector<Description> all = Description(section(".ze_info")).before("kernels_misc_info").each("\n  - name:");
    std::erase_if(all,
                  [](const Description& kernel) { return kernel.text("name:").starts_with("Intel_Symbol_Table"); });
    return all;
  }

  // Returns the kernel's code with the addresses of its constants filled in.
  std::string code_of(const std::string& name) const {
    constexpr uint32_t kHighHalf = 3;
    std::string code(section(".text." + name));
    const auto relocations = sections_.find(".rel.text." + name);
    for (size_t i = 0; relocations != sections_.end() && i < relocations->second.sh_size / sizeof(Elf64_Rel); ++i) {
      const auto relocation = at<Elf64_Rel>(relocations->second.sh_offset, i);
      const auto symbol = at<Elf64_Sym>(sections_.at(".symtab").sh_offset, ELF64_R_SYM(relocation.r_info));
      const auto address = reinterpret_cast<uintptr_t>(constants_.data()) + symbol.st_value;
      const auto half = static_cast<uint32_t>(ELF64_R_TYPE(relocation.r_info) == kHighHalf ? address >> 32 : address);
      std::memcpy(&code[relocation.r_offset], &half, sizeof half);
    }
    return code;
  }

 private:
  template <class T>
  T at(size_t offset, size_t index = 0) const {
    T value{};
    file_.copy(reinterpret_cast<char*>(&value), sizeof value, offset + index * sizeof value);
    return value;
  }
  std::string_view section(const std::string& name) const {
    return std::string_view(file_).substr(sections_.at(name).sh_offset, sections_.at(name).sh_size);
  }

  std::string file_;
  std::map<std::string, Elf64_Shdr> sections_;
  std::string constants_;
};

using Buffers = std::array<std::span<std::byte>, 2>;

std::vector<std::byte> cross_thread_data(const Description& kernel, const Buffers& buffers, uint32_t group_size,
                                         void* private_base) {
  std::vector<std::byte> data(size_t{4} * kRegisterBytes);
  for (const Description& argument : kernel.before("per_thread_payload").before("binding_table").each("- arg_type:")) {
    const std::string_view type = argument.text("arg_type:");
    const auto put = [&](auto value) {
      std::memcpy(&data.at(argument.number(" offset:")), static_cast<const void*>(&value), argument.number(" size:"));
    };
    if (type.ends_with("local_size")) put(std::array<uint32_t, 3>{group_size, 1, 1});
    if (type == "buffer_address" || type == "arg_bypointer") put(buffers.at(argument.number("arg_index:")).data());
    if (type == "private_base_stateless") put(private_base);
  }
  return data;
}

// The walker gives the local ids, so a DG2 kernel starts after the code that would load them.
void run_groups(const Simulator& simulator, const Description& kernel, const Buffers& buffers, uint32_t group_size,
                uint32_t first) {
  std::vector<uint64_t> private_memory(kernel.after("private_space").is_empty() ? 0 : kPrivateWords);
  const std::vector<std::byte> data = cross_thread_data(kernel, buffers, group_size, private_memory.data());
  const uint32_t inline_bytes = kernel.number("inline_data_payload_size:");
  const uint32_t id_bytes = kernel.after("local_id").number(" size:");
  WorkgroupLaunch launch{.invocations = group_size,
                         .local_id_axes = id_bytes / (kernel.number("simd_size:") == 32 ? 64 : 32),
                         .preloaded = std::span(data).first(inline_bytes == 0 ? data.size() : inline_bytes),
                         .indirect = std::span(data).subspan(inline_bytes),
                         .surfaces = buffers,
                         .shared_bytes = kernel.number("slm_size:"),
                         .scratch_bytes = kernel.after("single_space").number(" size:")};
  try {
    for (launch.id[0] = first; launch.id[0] < kItems / group_size; launch.id[0] += 2) simulator.run_workgroup(launch);
  } catch (const Fault& fault) {
    ADD_FAILURE() << kernel.text("name:") << ": " << fault.what();
  }
}

void update_atomically(const Item& item, uint64_t* first) {
  std::array<uint32_t, 12> words{};
  std::memcpy(words.data(), first, sizeof words);
  const auto as_signed = [](uint32_t word) { return static_cast<int32_t>(word); };
  words[0] += item.word(0);
  words[1] -= item.word(0);
  words[2] = std::ranges::min(words[2], item.word(1), {}, as_signed);
  words[3] = std::ranges::max(words[3], item.word(1), {}, as_signed);
  words[4] = std::max(words[4], item.word(1));
  words[5] ^= item.word(2);
  words[6] |= 1U << item.in(2) % 29;
  words[7] += words[8]++;
  --words[9];
  words[10] = 7;
  words[11] = words[11] * 3 + 1;
  std::memcpy(first, words.data(), sizeof words);
}

void global_atomics(const Item& item) {
  update_atomically(item, item.outputs.data());
  item.outputs[6] += item.in(3);
}

void subgroups(const Item& item) {
  uint32_t sum = 0;
  int32_t largest = INT32_MIN;
  bool has_three = false;
  bool has_one = false;
  for (size_t lane = 0; lane < std::min(item.subgroup_size, kGroup - item.local_id() + item.lane()); ++lane) {
    const uint32_t x = item.in_subgroup(lane).word();
    sum += x;
    if (lane <= item.lane()) largest = std::max(largest, static_cast<int32_t>(x));
    has_three |= x % 16 == 3;
    has_one |= x % 16 == 1;
  }
  item.put({item.lane(), sum, static_cast<uint32_t>(largest), item.in_subgroup(5).word(),
            item.in_subgroup(item.word(1) % 8).word(), has_three ? 1U : 0U, has_one ? 0U : 1U});
}

void blocks(const Item& item) {
  const size_t lane = item.lane();
  const Item first = item.in_subgroup(0);
  const auto word = [&](size_t index) { return static_cast<uint32_t>(first.in(index / 2) >> 32 * (index % 2)); };
  first.out(lane / 2) |= uint64_t{word(lane) - word(16 + lane)} << 32 * (lane % 2);
}

void spills(const Item& item) {
  std::array<uint32_t, 40> values{};
  for (uint32_t i = 0; i < 40; ++i) values[i] = item.word() >> i % 32;
  for (uint32_t round = 0; round < item.in(1) % 3; ++round)
    for (uint32_t i = 0; i < 40; ++i) values[i] += values[(i + 7) % 40] ^ round;
  std::memcpy(&item.out(0), values.data(), sizeof values);
}

void estimates(const Item& item) {
  const auto x = static_cast<double>(item.local_id() % 8 + 1);
  size_t index = 0;
  for (const double result : {1 / x, std::sqrt(x), 1 / std::sqrt(x), std::exp2(x / 4), std::log2(x), std::sin(x),
                              std::cos(x), std::pow(x, 1.5)})
    item.out(index++) = static_cast<uint64_t>(std::llround(1000 * result));
}

void rounding(const Item& item) {
  const auto x = static_cast<int32_t>(item.word());
  const auto nearest = static_cast<float>(x);
  const float up = static_cast<double>(nearest) < x ? std::nextafter(nearest, INFINITY) : nearest;
  const float down = static_cast<double>(nearest) > x ? std::nextafter(nearest, -INFINITY) : nearest;
  const float y = static_cast<float>(x >> 8) / 256;
  const auto half = static_cast<_Float16>(y);
  const uint64_t short_of_y =
      std::bit_cast<uint16_t>(half) - (std::abs(static_cast<float>(half)) > std::abs(y) ? 1 : 0);
  item.put({std::bit_cast<uint32_t>(x < 0 ? up : down), std::bit_cast<uint32_t>(up), std::bit_cast<uint32_t>(down),
            short_of_y, static_cast<uint64_t>(std::clamp(y, 0.0F, 255.0F)),
            static_cast<uint16_t>(std::clamp(x, -32768, 32767))});
}

HostKernel host_kernel(const std::string& name) {
  const std::map<std::string, HostKernel> others = {
      {"scan", scan},
      {"shared_widths", shared_widths},
      {"global_exchange", global_exchange},
      {"global_atomics", global_atomics},
      {"shared_atomics", [](const Item& item) { update_atomically(item, &item.in_group(0).out(0)); }},
      {"spin_wait", [](const Item& item) { item.out(0) = item.local_id() < 16 ? item.in_group(kGroup - 1).in(0) : 0; }},
      {"subgroups_8", subgroups},
      {"subgroups_16", subgroups},
      {"subgroups_32", subgroups},
      {"blocks", blocks},
      {"spills", spills},
      {"estimates", estimates},
      {"rounding", rounding},
  };
  return others.contains(name) ? others.at(name) : formulas().at(name.substr(0, name.rfind('_')));
}

class OclocKernels : public testing::TestWithParam<Chip> {};

// One test runs all the kernels, so that ocloc has to run only once.
TEST_P(OclocKernels, GiveTheHostsResults) {
  const std::string folder = LANEWISE_TESTS "/xe/kernels";
  const Zebin zebin(ocloc_compile(read_file(folder + "/kernels.cl"), GetParam(), "-cl-std=CL2.0 -I " + folder));
  Words inputs = make_inputs(kItems);
  ASSERT_EQ(zebin.kernels().size(), 36);
  for (const Description& kernel : zebin.kernels()) {
    const std::string name(kernel.text("name:"));

    const uint32_t width = kernel.number("simd_size:");
    const std::string code = zebin.code_of(name).substr(kernel.number("offset_to_skip_per_thread_data_load:"));
    const Simulator simulator(std::as_bytes(std::span(code)), {GetParam(), width}, Rules::igc);
    // A run reports an illegal instruction only if it reaches it. The last step stands for the end of the code.
    const sim::Program program(std::as_bytes(std::span(code)), {GetParam(), width}, Rules::igc);
    for (const sim::Step& step : std::span(program.steps).first(program.steps.size() - 1))
      if (!step.problem.empty()) ADD_FAILURE() << name << ": " << program.fault(step, step.problem).what();

    Words outputs(kItems * kOutputs);
    const Buffers buffers = {std::as_writable_bytes(std::span(outputs)), std::as_writable_bytes(std::span(inputs))};
    const uint32_t group_size = name.ends_with("_uniform") ? 1 : kGroup;
    std::thread other([&] { run_groups(simulator, kernel, buffers, group_size, 1); });
    run_groups(simulator, kernel, buffers, group_size, 0);
    other.join();
    expect_hosts_outputs(name, inputs, outputs, kGroup, width, host_kernel(name));
  }
}

INSTANTIATE_TEST_SUITE_P(Simulator, OclocKernels, testing::ValuesIn(kAllChips),
                         [](const testing::TestParamInfo<Chip>& test) { return std::string(name_of(test.param)); });

}  // namespace
}  // namespace lanewise::xe
