// The interface through which a tool sees the commands that a driver runs.
#pragma once

#include "graphics/commands.h"

namespace lanewise {

// Lets a tool see each command that a driver runs.
class CommandWatcher {
 public:
  virtual ~CommandWatcher() = default;

  // A driver calls this just before each command, on the thread that then runs the command.
  virtual void will_run(const Command& command) = 0;
};

// Returns the watcher of the tool that the settings ask for, or null if no tool needs one. It is never destroyed.
CommandWatcher* command_watcher_for(const Settings& settings);

}  // namespace lanewise
