// Computes the expected results of the OpenCL kernels that vendors' compilers build for the simulators to run.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace lanewise::workload {

// Each work-item has this many words of input and of output.
inline constexpr size_t kInputs = 4;
inline constexpr size_t kOutputs = 32;

using Words = std::vector<uint64_t>;

// Stands for one work-item, with its ids and its parts of the buffers.
struct Item {
  const Words& inputs;
  Words& outputs;
  size_t id;
  size_t group_size;
  size_t subgroup_size;

  size_t local_id() const { return id % group_size; }
  size_t lane() const { return local_id() % subgroup_size; }
  Item in_group(size_t local) const { return {inputs, outputs, id - local_id() + local, group_size, subgroup_size}; }
  Item in_subgroup(size_t other) const { return in_group(local_id() - lane() + other); }
  uint64_t in(size_t index) const { return inputs[kInputs * id + index]; }
  uint32_t word(size_t index = 0) const { return static_cast<uint32_t>(in(index)); }
  uint64_t& out(size_t index) const { return outputs[kOutputs * id + index]; }
  void put(std::initializer_list<uint64_t> values) const { std::ranges::copy(values, &out(0)); }
};

using HostKernel = std::function<void(const Item&)>;

// Returns the kernels of formulas.inc, by name.
std::map<std::string, HostKernel>& formulas();
void scan(const Item& item);
void shared_widths(const Item& item);
void global_exchange(const Item& item);

// The inputs mix random bits with values that are small, equal, or special as an integer or as a float of any width.
Words make_inputs(size_t items);

// Runs the host's kernel on each item in turn, and reports the first output that differs.
void expect_hosts_outputs(const std::string& name, const Words& inputs, const Words& outputs, size_t group_size,
                          size_t subgroup_size, const HostKernel& on_host);

}  // namespace lanewise::workload
