#pragma once

#include <atomic>
#include <span>
#include <string_view>

#include "abi/arguments.h"
#include "ir/module.h"

namespace lanewise {

// Receives the printed text and the findings of a dispatch, one call at a time.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual void print(std::string_view text) = 0;
  // Receives a finding, which is the message of a failed run-time check. Each of the module's findings is reported at
  // most once in a dispatch.
  virtual void report(std::string_view finding) = 0;
  // Receives a finding of the sanitizer, which has several lines in the form of a compiler's diagnostic.
  virtual void diagnose(std::string_view finding) { report(finding); }
};

// Describes one run of a kernel: the resources that it gets and the workgroups to run.
struct Dispatch {
  // This has one array of descriptors for each of the kernel's resources.
  std::span<const Descriptor* const> resources;
  std::span<const std::byte> push_constants;
  std::array<uint32_t, 3> workgroup_count = {1, 1, 1};
  std::array<uint32_t, 3> first_workgroup = {0, 0, 0};
  Sink* sink = nullptr;
  uint32_t threads = 0;                          // 0 means one for each processor
  const std::atomic<bool>* cancelled = nullptr;  // once it is set, no more workgroups are handed out
};

// A kernel is a compiled shader. Several threads may dispatch it at once.
class Kernel {
 public:
  virtual ~Kernel() = default;

  const Interface& interface() const { return interface_; }
  // Holds one named figure about compiled code, such as its number of instructions.
  struct Statistic {
    std::string_view name;
    std::string_view description;
    uint64_t value;
  };
  virtual std::span<const Statistic> statistics() const { return {}; }
  // Returns the total over all subgroups of all dispatches so far. Only a simulator counts instructions.
  virtual std::optional<uint64_t> executed_instructions() const { return std::nullopt; }

  // A kernel that needs a large stack runs only on Lanewise's own threads, never on the host's.
  bool needs_workers_stack() const;

  // Returns when all workgroups have run. If they may wait for each other, they start in order of their index.
  virtual void run(const Dispatch& dispatch) const;

 protected:
  // Says what a thread must provide to run this kernel's workgroups. The sizes are in bytes.
  struct Needs {
    uint64_t scratch_size = 0;
    uint64_t stack_size = 0;
    bool polls = false;              // a workgroup may wait for an earlier one, so none may be held back
    uint64_t merged_workgroups = 1;  // this many neighbours run at once, so a thread should get a multiple of that
  };

  // A row is a run of workgroups that are consecutive in x.
  struct Row {
    uint32_t x_begin;
    uint32_t x_end;
    uint32_t y;
    uint32_t z;
  };

  Kernel(Interface interface, const Needs& needs) : interface_(std::move(interface)), needs_(needs) {}
  virtual void run_row(const Arguments& arguments, std::byte* scratch, const Row& row) const = 0;

  // These let a kernel that wraps another reach the other's protected members.
  static const Needs& needs_of(const Kernel& kernel) { return kernel.needs_; }
  static void run_row_of(const Kernel& kernel, const Arguments& arguments, std::byte* scratch, const Row& row) {
    kernel.run_row(arguments, scratch, row);
  }

 private:
  void run_range(const Dispatch& dispatch, const Arguments& arguments, uint64_t begin, uint64_t end) const;

  Interface interface_;
  Needs needs_;
};

}  // namespace lanewise
