// The sanitizer is called only to run a kernel, so it cannot see the commands around a dispatch. This file watches the
// driver's commands to learn whether a dispatch came from a driver, and which debug labels enclose it.
#pragma once

#include <string>
#include <vector>

#include "runtime/descriptor_table.h"

namespace lanewise {
class CommandWatcher;
}

namespace lanewise::sanitizer {

class TouchSink;

// Says where a dispatch came from.
struct DispatchOrigin {
  // Returns words such as ", in 'frame' > 'blur'" for a message, or nothing if there is no label.
  std::string label_text() const;
  // Returns what the program allows the kernel to do to one of its resources.
  Permission permission_of(size_t resource) const {
    return resource < uses.size() ? uses[resource].permission : Permission::any;
  }

  // This is false when the command line or the library calls a kernel directly. Only a driver's descriptors can point
  // to freed memory, and only a driver registers its memory so that this can be checked (see LockedAllocations).
  bool is_from_driver = false;
  // These are the program's debug labels around the dispatch, from the outermost to the innermost.
  std::vector<std::string> labels;
  std::vector<ResourceUse> uses;  // This is empty for a draw.
  // Unless this is null, it is to be told what each kernel touches.
  TouchSink* touches = nullptr;
};

// Returns where the dispatch that this thread is running came from.
const DispatchOrigin& current_origin();
void set_touch_sink(TouchSink* sink);
CommandWatcher& origin_watcher();

}  // namespace lanewise::sanitizer
