#include "runtime/host.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace lanewise {

std::string device_name(const Settings& settings) {
  return fmt::format("Lanewise ({})", settings.engine->info().description);
}

size_t device_memory_size() {
  static const auto kHalfOfAll = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2);
  return kHalfOfAll;
}

uint32_t max_invocations(const Settings& settings, uint32_t subgroup_size) {
  return std::min(kMaxInvocations, settings.capabilities().max_subgroups * subgroup_size);
}

uint32_t max_subgroups(const Settings& settings) {
  return max_invocations(settings, settings.min_subgroup_size()) / settings.min_subgroup_size();
}

void log(std::string_view message) {
  std::fprintf(stderr, "lanewise: %.*s\n", static_cast<int>(message.size()), message.data());
}

void StandardStreams::diagnose(std::string_view finding) { fmt::print(stderr, "{}\n", finding); }

void StandardStreams::print(std::string_view text) {
  fmt::print("{}", text);
  std::fflush(stdout);
}

}  // namespace lanewise
