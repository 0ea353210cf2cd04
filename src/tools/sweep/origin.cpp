#include "tools/sweep/origin.h"

#include <fmt/ranges.h>

#include "tools/command_watcher.h"

namespace lanewise::sanitizer {
namespace {

// Labels belong to a Vulkan queue, and each of those has a thread of its own.
thread_local DispatchOrigin origin;

class OriginWatcher final : public CommandWatcher {
 public:
  void will_run(const Command& command) override {
    origin.is_from_driver = true;
    origin.uses.clear();
    if (const auto* dispatch = std::get_if<DispatchCommand>(&command)) origin.uses = dispatch->resources.uses;
    if (const auto* label = std::get_if<BeginLabelCommand>(&command)) origin.labels.push_back(label->name);
    if (std::holds_alternative<EndLabelCommand>(command) && !origin.labels.empty()) origin.labels.pop_back();
  }
};

}  // namespace

std::string DispatchOrigin::label_text() const {
  return labels.empty() ? "" : fmt::format(", in '{}'", fmt::join(labels, "' > '"));
}

const DispatchOrigin& current_origin() { return origin; }

void set_touch_sink(TouchSink* sink) { origin.touches = sink; }

CommandWatcher& origin_watcher() {
  // It is never destroyed, because a queue may still be running as the program exits.
  static auto* const kWatcher = new OriginWatcher;
  return *kWatcher;
}

}  // namespace lanewise::sanitizer
