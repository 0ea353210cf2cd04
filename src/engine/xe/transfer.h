#pragma once

#include "engine/xe/thread.h"

namespace lanewise::xe::sim {

// Carries out a load, a store or an atomic. The message holds whatever a0 gave it.
void transfer(Thread& thread, const Step& step, const Message& message, const Request& request);

}  // namespace lanewise::xe::sim
