// Runs one dispatch of an instrumented shader.
#pragma once

#include "tools/sanitizer/trace_reader.h"
#include "tools/watchdog.h"

namespace lanewise::sanitizer {

// Wraps the instrumented kernel for one dispatch. It binds what the checks need, and gives each thread a TraceReader,
// which reads the shader's records whenever the shader asks, and at the end of each workgroup.
class InstrumentedDispatch final : public Kernel {
 public:
  // `original` is the shader's interface before it was instrumented.
  InstrumentedDispatch(const Interface& original, const Kernel& instrumented, const Describer& describer,
                       const DispatchMemory& memory, RaceScope& races);
  InstrumentedDispatch(const InstrumentedDispatch&) = delete;
  InstrumentedDispatch& operator=(const InstrumentedDispatch&) = delete;
  ~InstrumentedDispatch() override;

  void run(const Dispatch& dispatch) const override;
  // These two are for after the run.
  std::vector<Finding> findings() const;
  std::shared_ptr<Touches> touches() const { return touches_; }

 protected:
  void run_row(const Arguments& given, std::byte* scratch, const Row& row) const override;

 private:
  struct Worker;

  Worker& worker_of_this_thread(const Arguments& given) const;
  std::vector<Finding> find_touches_of_freed_memory() const;
  static void on_print(const Arguments& arguments, uint32_t message, const Bits* operands) noexcept;

  const Kernel& instrumented_;
  const Describer& describer_;
  const DispatchMemory& memory_;
  Watchdog watchdog_;
  Descriptor clock_;
  std::vector<std::vector<Descriptor>> bitmaps_;
  std::shared_ptr<Touches> touches_;
  mutable EventCollector collector_;
  CheckedDispatch checked_;
  mutable std::mutex mutex_;
  mutable std::map<std::thread::id, std::unique_ptr<Worker>> workers_;
  mutable std::atomic<bool> was_cut_short_ = false;
};

}  // namespace lanewise::sanitizer
