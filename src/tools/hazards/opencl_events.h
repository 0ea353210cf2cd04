// What the OpenCL driver's events and queues hold for the check for hazards. Only OpenClChecker looks inside them.
#pragma once

#include <cstdint>
#include <list>
#include <memory>

namespace lanewise::hazards {

struct EventState;

struct QueueState {
  uint64_t number = 0;
  uint64_t commands = 0;
  std::shared_ptr<EventState> barrier;               // Every later command follows this one.
  std::list<std::shared_ptr<EventState>> unordered;  // No marker or barrier waits for these yet.
  std::shared_ptr<EventState> latest;
};

}  // namespace lanewise::hazards
