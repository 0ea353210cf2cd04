// The two kinds of exception that Lanewise throws, and functions that throw them with a formatted message.
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace lanewise {

// Reports that the user's shader, data or option is wrong. The message names the place and the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Reports a bug in Lanewise itself.
class InternalError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw InputError(fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void internal_error(fmt::format_string<Args...> format, Args&&... args) {
  throw InternalError(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace lanewise
