// Runs one dispatch of an instrumented shader.
#pragma once

#include <deque>
#include <thread>

#include "tools/sanitizer/event_collector.h"
#include "tools/sanitizer/shadow.h"
#include "tools/watchdog.h"

namespace lanewise::sanitizer {

// Wraps the instrumented kernel for one dispatch. It binds the shadow memory, gives each workgroup a unique number (its
// stamp) and zeroed working memory for the checks, and passes the shader's events to an EventCollector.
class InstrumentedDispatch final : public Kernel {
 public:
  InstrumentedDispatch(const Kernel& instrumented, const EventCollector::CheckedDispatch& checked,
                       const ShadowLayout& layout, const ShadowMemory& shadow);

  std::vector<Finding> findings() const { return collector_.findings(was_cut_short_); }

 protected:
  void run_row(const Arguments& given, std::byte* scratch, const Row& row) const override;

 private:
  struct Listener;

  void add_resource(std::vector<Descriptor> descriptors);
  uint32_t stamp_of(uint32_t x, const Row& row) const;
  static void on_print(const Arguments& arguments, uint32_t message, const Bits* operands) noexcept;

  const Kernel& instrumented_;
  const EventCollector::CheckedDispatch& checked_;
  Watchdog watchdog_;
  mutable EventCollector collector_;
  std::vector<const Descriptor*> resources_;
  std::deque<std::vector<Descriptor>> added_;
  mutable std::atomic<bool> was_cut_short_ = false;
};

}  // namespace lanewise::sanitizer
