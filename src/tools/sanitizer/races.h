// Emits the code that finds data races and divergent barriers. ../README.md gives the rules.
#pragma once

#include <map>

#include "tools/sanitizer/probes.h"

namespace lanewise::sanitizer {

// Emits the instrumentation that detects data races and divergent barriers.
class RaceChecks {
 public:
  explicit RaceChecks(Probes& probes);

  void start();
  // These two wrap an instruction in its checks. They call `perform` to emit the instruction itself.
  void access(const Instruction& access, const std::function<void()>& perform);
  void barrier(const Instruction& barrier, const std::function<void()>& perform);
  // If the instruction is an atomic or a fence that may order other accesses, this emits an event for the host.
  void synchronize(const Instruction& instruction);

 private:
  struct Cells;

  std::optional<Cells> cells_of(const Instruction& access);
  Expr stamp(uint32_t field) const;
  Expr is_unordered(const Cells& cells, Plane keys, uint32_t granule, Expr key, Expr scope) const;
  Expr distance(const Cells& cells, Plane keys, uint32_t granule, Expr key) const;
  Expr differs_from_memory(const Instruction& store) const;
  std::vector<Expr> check(const Instruction& access, const Cells& cells, Conflict conflict);
  void record(const Instruction& access, const Cells& cells, std::span<const Expr> reader_scopes) const;
  void pass_workgroup_barrier(const std::function<void()>& perform);

  Probes& p_;
  std::vector<uint32_t> granules_;
  std::map<uint32_t, uint32_t> shared_cells_;
  bool has_barriers_;
  bool has_subgroup_barriers_;
  bool has_legacy_atomics_;
  bool synchronizes_;
  // The next four are private variables of the instrumented shader.
  uint32_t epoch_;        // This counts the workgroup barriers.
  uint32_t time_;         // This is a logical clock, which advances at every barrier.
  uint32_t epoch_start_;  // This is the time just after the last workgroup barrier.
  uint32_t read_scope_;   // This is the widest scope of the atomic reads so far.
  uint32_t arrivals_;
  uint32_t latest_times_;
};

}  // namespace lanewise::sanitizer
