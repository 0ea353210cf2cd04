#include "target/machine/simulation/simulated_kernel.h"

#include "support/error.h"

namespace lanewise {

SimulatedKernel::SimulatedKernel(Interface interface, bool has_message_log, std::vector<Statistic> statistics)
    : Kernel(std::move(interface), {.scratch_size = has_message_log ? kMessageLogBytes : 0, .polls = true}),
      has_message_log_(has_message_log),
      statistics_(std::move(statistics)) {}

void SimulatedKernel::run_each(const Row& row, const Arguments& arguments, std::byte* log,
                               const RunWorkgroup& run_workgroup) const {
  for (uint32_t x = row.x_begin; x < row.x_end; ++x) {
    // The log's first word counts the bytes that the workgroup has tried to print, so clearing it empties the log.
    if (has_message_log_) *reinterpret_cast<Bits*>(log) = 0;
    executed_ += run_workgroup({x, row.y, row.z});
    if (has_message_log_) print_message_log(log, arguments);
  }
}

void SimulatedKernel::print_message_log(const std::byte* log, const Arguments& arguments) const {
  const std::vector<Message>& messages = interface().messages;
  const std::span words(reinterpret_cast<const Bits*>(log), kMessageLogBytes / sizeof(Bits));
  const size_t asked = words[0] / sizeof(Bits);
  if (asked >= words.size()) {
    fail("a workgroup prints {} bytes of messages; the simulator's limit is {}", words[0],
         kMessageLogBytes - sizeof(Bits));
  }
  const size_t end = 1 + asked;
  for (size_t at = 1; at < end; at += 1 + messages.at(words[at]).operands.size())
    arguments.print(arguments, static_cast<uint32_t>(words[at]), words.data() + at + 1);
}

}  // namespace lanewise
