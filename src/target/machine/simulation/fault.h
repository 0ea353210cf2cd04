// The exceptions with which a simulator stops at code that would misbehave on the chip.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace lanewise {

// The message gives the instruction's offset in bytes from the start of the code, its text and the cause.
class Fault : public std::runtime_error {
 public:
  Fault(uint32_t address, std::string_view text, std::string_view cause)
      : std::runtime_error(fmt::format("{:#x}: {}: {}", address, text, cause)) {}
};

// Says why the current instruction cannot run. `object` throws it, and a caller that knows the instruction turns it
// into a Fault.
class Objection : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void object(fmt::format_string<Args...> format, Args&&... args) {
  throw Objection(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace lanewise
