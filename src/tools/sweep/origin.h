// The sweep sees a dispatch as a call of a kernel. It watches the commands to learn where that call came from.
#pragma once

#include <string>
#include <vector>

namespace lanewise {
class CommandWatcher;
}

namespace lanewise::sanitizer {

// Says where a dispatch came from.
struct DispatchOrigin {
  // Returns words such as ", in 'frame' > 'blur'" for a message, or nothing if there is no label.
  std::string label_text() const;

  // A driver has all its memory in the table of allocations, and its descriptors may point to memory that has been
  // freed. Neither is true of the command line or the library, which call kernels directly.
  bool is_from_driver = false;
  // These are the program's debug labels around the dispatch, from the outermost to the innermost.
  std::vector<std::string> labels;
};

// Returns the origin of the dispatch that this thread is running.
const DispatchOrigin& current_origin();
CommandWatcher& origin_watcher();

}  // namespace lanewise::sanitizer
