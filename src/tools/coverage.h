// Lets a tool say what it checked and what it could not, for the summary that `check` and `exec --sanitize` print.
#pragma once

#include <string_view>

#include "runtime/sanitizer_options.h"

namespace lanewise::sanitizer {

// `what` is a plural noun phrase, such as "commands for hazards", and `why` is a clause. Each call adds a line to the
// journal, if there is one, so call these once for a command and not for each access. Any thread may call them.
void note_checked(const Options& options, std::string_view what, uint64_t count = 1);
// A count of 0 means that the things cannot be counted. Such a note is written only once in a process.
void note_unchecked(const Options& options, std::string_view what, std::string_view why, uint64_t count = 1);

}  // namespace lanewise::sanitizer
