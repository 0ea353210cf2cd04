#include "tools/command_watcher.h"

#include "tools/sweep/origin.h"

namespace lanewise {

CommandWatcher* command_watcher_for(const Settings& settings) {
  return settings.sanitizer ? &sanitizer::origin_watcher() : nullptr;
}

}  // namespace lanewise
