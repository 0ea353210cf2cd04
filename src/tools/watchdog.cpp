#include "tools/watchdog.h"

#include <condition_variable>

namespace lanewise::sanitizer {

Watchdog::Watchdog(double limit) {
  if (limit == 0) return;
  thread_ = std::jthread([this, limit](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    const std::chrono::duration<double> tick(limit / kTicksInLimit);
    while (!std::condition_variable_any().wait_for(lock, stop, tick, [&] { return stop.stop_requested(); })) ++ticks_;
  });
}

}  // namespace lanewise::sanitizer
