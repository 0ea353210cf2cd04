#pragma once

#include <functional>

#include "engine/kernel.h"

namespace lanewise {

// A kernel whose workgroups run in a simulator. If it prints, its scratch memory is the message log that
// passes/lower/lower_prints.cpp describes.
class SimulatedKernel : public Kernel {
 public:
  std::span<const Statistic> statistics() const override { return statistics_; }
  std::optional<uint64_t> executed_instructions() const override { return executed_; }

 protected:
  // This is the size of the log that collects one workgroup's printed messages.
  static constexpr uint32_t kMessageLogBytes = 64 << 20;

  // Runs the workgroup with this id, and returns how many instructions that took.
  using RunWorkgroup = std::function<uint64_t(const std::array<uint32_t, 3>& id)>;

  SimulatedKernel(Interface interface, bool has_message_log, std::vector<Statistic> statistics);

  bool has_message_log() const { return has_message_log_; }
  // Runs the row's workgroups one by one, and prints the message log after each.
  void run_each(const Row& row, const Arguments& arguments, std::byte* log, const RunWorkgroup& run_workgroup) const;

 private:
  void print_message_log(const std::byte* log, const Arguments& arguments) const;

  bool has_message_log_;
  std::vector<Statistic> statistics_;
  mutable std::atomic<uint64_t> executed_ = 0;
};

}  // namespace lanewise
