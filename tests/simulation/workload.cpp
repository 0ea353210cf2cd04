#include "simulation/workload.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <random>
#include <span>

namespace lanewise::workload {
namespace {

using Formula = void (*)(uint64_t* out, uint64_t a, uint64_t b, uint64_t c, uint64_t d);

bool add_formula(const char* name, Formula formula) {
  const auto apply = [formula](const Item& item) {
    formula(&item.out(0), item.in(0), item.in(1), item.in(2), item.in(3));
  };
  return formulas().emplace(name, apply).second;
}

using uchar = uint8_t;
using half = _Float16;
#define AS(type, value) std::bit_cast<type>(value)
#define HAS_DOUBLES
#define TABLE constexpr
#define SIGNATURE(name) void name(ulong* out, ulong a, ulong b, ulong c, ulong d)
#define FORMULA(name)                                \
  SIGNATURE(name);                                   \
  const bool kHas_##name = add_formula(#name, name); \
  SIGNATURE(name)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#include "simulation/formulas.inc"
#pragma GCC diagnostic pop

}  // namespace

std::map<std::string, HostKernel>& formulas() {
  static std::map<std::string, HostKernel> all;
  return all;
}

void scan(const Item& item) {
  item.out(0) = item.in(0) + (item.local_id() == 0 ? 0 : item.in_group(item.local_id() - 1).out(0));
}

void shared_widths(const Item& item) {
  const Item other = item.in_group(item.group_size - 1 - item.local_id());
  item.put({static_cast<uint64_t>(static_cast<int8_t>(other.word() >> 16)),
            other.word() >> 16 | (item.in_group(item.local_id() / 2).word() & 0xffff0000),
            other.word(1) - other.word(2), other.in(2) ^ other.in(3)});
}

void global_exchange(const Item& item) {
  const auto other = static_cast<int64_t>(item.in_group(item.group_size - 1 - item.local_id()).in(0));
  item.put({item.in(0), static_cast<uint64_t>(static_cast<int8_t>(other >> 8)), static_cast<uint64_t>(other >> 48),
            (item.in(1) & 0xff) << 16});
}

Words make_inputs(size_t items) {
  constexpr std::array<uint32_t, 16> kSpecial = {0,          0,          1,          0xffffffff, 0x80000000, 0x7fffffff,
                                                 0x7f800000, 0xff800000, 0x7ff00000, 0x00800000, 0x3f800000, 0x3ff00000,
                                                 0x7c00fc00, 0x7f7fffff, 0x00018000, 0x40200000};
  std::mt19937_64 random(1);
  const auto word = [&]() -> uint64_t {
    const auto bits = static_cast<uint32_t>(random());
    const std::array<uint32_t, 4> kinds = {bits, kSpecial[bits % kSpecial.size()], bits >> random() % 32,
                                           (bits & 0x83ffffff) + 0x3f000000};
    return kinds[random() % kinds.size()];
  };
  Words inputs(items * kInputs);
  for (uint64_t& input : inputs) {
    input = word() << 32;
    input |= word();
  }
  return inputs;
}

void expect_hosts_outputs(const std::string& name, const Words& inputs, const Words& outputs, size_t group_size,
                          size_t subgroup_size, const HostKernel& on_host) {
  Words expected(outputs.size());
  for (size_t id = 0; id < outputs.size() / kOutputs; ++id) on_host({inputs, expected, id, group_size, subgroup_size});
  const auto wrong = static_cast<size_t>(std::ranges::mismatch(outputs, expected).in1 - outputs.begin());
  if (wrong == outputs.size()) return;
  ADD_FAILURE() << fmt::format("{}: output {} of item {} is {:#x}, not {:#x}, for {:#x}", name, wrong % kOutputs,
                               wrong / kOutputs, outputs[wrong], expected[wrong],
                               fmt::join(std::span(inputs).subspan(wrong / kOutputs * kInputs, kInputs), " "));
}

}  // namespace lanewise::workload
