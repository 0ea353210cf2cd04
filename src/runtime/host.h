// What the drivers share: how the device presents itself to the program that loads them.
#pragma once

#include "runtime/settings.h"

namespace lanewise {

std::string device_name(const Settings& settings);
size_t device_memory_size();
// These return the most invocations and the most subgroups in one workgroup. A GPU target limits the number of
// subgroups, so small subgroups may allow fewer than kMaxInvocations.
uint32_t max_invocations(const Settings& settings, uint32_t subgroup_size);
uint32_t max_subgroups(const Settings& settings);

// Writes a line to standard error.
void log(std::string_view message);

// Sends what a shader prints to standard output, and its findings to standard error.
class StandardStreams final : public Sink {
 public:
  void print(std::string_view text) override;
  void report(std::string_view finding) override { log(finding); }
  void diagnose(std::string_view finding) override;
};

}  // namespace lanewise
