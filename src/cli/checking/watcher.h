// Warns the user of `lanewise exec` if the program never used Lanewise.
#pragma once

#include <string>

namespace lanewise::cli {

// Call this just before the process is replaced by `program`. If the watcher cannot be started, the program still runs.
void watch_for_use(const std::string& program);

}  // namespace lanewise::cli
