#pragma once

#include "target/xe/simulator/thread.h"

namespace lanewise::xe::sim {

// Carries out a load, a store or an atomic. Any descriptors that come from a0 must already be filled into `message`.
void transfer(Thread& thread, const Step& step, const Message& message, const Request& request);

}  // namespace lanewise::xe::sim
