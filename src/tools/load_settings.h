// This is where the drivers, the command and the library get the settings that they run shaders with.
#pragma once

#include "runtime/settings.h"

namespace lanewise {

// Reads the settings, and wraps their engine in the tools that they ask for. Fails on a bad value.
Settings load_settings(const Overrides& overrides = {});
// Wraps the engine of settings that have no tools yet in those that they ask for.
Settings with_tools(Settings settings);
// Returns the same settings with the bare engine. They must have come from the environment alone.
Settings without_tools(const Settings& settings);

}  // namespace lanewise
