#include "engine/simulation/message_log.h"

#include <algorithm>

namespace lanewise {

void clear_message_log(std::byte* log) { *reinterpret_cast<Bits*>(log) = 0; }

void print_message_log(const std::byte* log, const Interface& interface, const Arguments& arguments) {
  const std::span words(reinterpret_cast<const Bits*>(log), kMessageLogBytes / sizeof(Bits));
  const size_t asked = words[0] / sizeof(Bits);
  // In a log that overflowed, the last record may not have been written.
  size_t longest = 0;
  for (const Message& message : interface.messages) longest = std::max(longest, 1 + message.operands.size());
  const size_t end = 1 + (asked < words.size() ? asked : words.size() - 1 - longest);
  for (size_t at = 1; at < end; at += 1 + interface.messages.at(words[at]).operands.size())
    arguments.print(arguments, static_cast<uint32_t>(words[at]), words.data() + at + 1);
}

}  // namespace lanewise
