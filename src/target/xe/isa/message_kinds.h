// Recognises the kinds of message that the scoreboard and the workarounds treat specially.
#pragma once

#include "target/xe/isa/instruction.h"

namespace lanewise::xe {

inline bool is_lsc(const Message& message) {
  return message.unit == Unit::ugm || message.unit == Unit::slm || message.unit == Unit::tgm;
}
inline uint32_t lsc_operation(const Message& message) { return message.descriptor & 0x3f; }

inline bool is_fence(const Message& message) {
  if (is_lsc(message)) return lsc_operation(message) == 0x1f;
  return message.unit == Unit::dc0 && ((message.descriptor >> 14) & 0x1f) == 7;
}

inline bool is_for_shared_memory(const Message& message) {
  const bool is_hdc = message.unit == Unit::dc0 || message.unit == Unit::dc1;
  return message.unit == Unit::slm || (is_hdc && (message.descriptor & 0xff) == 254);
}

}  // namespace lanewise::xe
