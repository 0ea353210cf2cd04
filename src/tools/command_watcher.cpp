#include "tools/command_watcher.h"

#include "tools/sweep/origin.h"

namespace lanewise {

CommandWatcher* command_watcher_for(const Settings& settings) {
  const bool is_sweeping = settings.sanitizer && settings.sanitizer->sweep != sanitizer::Sweep::none;
  return is_sweeping ? &sanitizer::origin_watcher() : nullptr;
}

}  // namespace lanewise
