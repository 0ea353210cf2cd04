// Warns the user of `lanewise exec` if the program never used Lanewise.
#pragma once

#include <string>

namespace lanewise::cli {

// Starts a background process that waits for this one to end, and then warns if no Lanewise driver was used. Call it
// just before this process is replaced by `program`. If the background process cannot be started, it does nothing.
void watch_for_use(const std::string& program);

}  // namespace lanewise::cli
