// Adds to an error's message the place that only an outer caller knows, such as a file or an option.
#pragma once

#include <concepts>

#include "support/error.h"

namespace lanewise {

// Returns what the action returns. If the action fails, its message becomes "PLACE: MESSAGE".
auto with_place(std::string_view place, const std::invocable auto& action) {
  try {
    return action();
  } catch (const InputError& error) {
    fail("{}: {}", place, error.what());
  }
}

}  // namespace lanewise
