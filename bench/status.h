// Ends a benchmark program with a message, in place of an abort, if it throws.
#pragma once

#include <cstdio>
#include <exception>

namespace lanewise::bench {

inline int status_of(int (*program)(int, const char* const*), int count, const char* const* arguments) noexcept {
  try {
    return program(count, arguments);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}

}  // namespace lanewise::bench
