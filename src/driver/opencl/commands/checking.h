// Tells the check for hazards about the driver's commands and about what the host has waited for.
#pragma once

#include "driver/opencl/commands/queue.h"

namespace lanewise::opencl {

// These do nothing without the sanitizer.
void note_enqueued(Event& command, std::span<const Ref<Event>> wait_list);
void note_user_event(Event& event);
// This must be called before the event's status says that it has ended.
void note_ended(const Event& event);
// The host has learnt that the event has ended, or that all the commands of the queue have.
void note_wait(const Event& event);
void note_finish(Queue& queue);

// Checks a command's work, which `execute` carries out. The sanitizer must be on.
void run_checked(const Event& command, const Work& work, const std::function<void()>& execute);

}  // namespace lanewise::opencl
