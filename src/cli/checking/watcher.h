#pragma once

#include <string>

namespace lanewise::cli {

// For a process that is about to become `program`. If that ends without having used Lanewise, the user is told. The
// program runs just the same if it cannot be watched.
void watch_for_use(const std::string& program);

}  // namespace lanewise::cli
