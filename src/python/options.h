// The Python package writes its arguments as options of the command. It can then hand the same words to this library
// or, for a check, to the command itself.
#pragma once

#include "cli/commands.h"

namespace lanewise::python {

// Holds every option that the package may give.
struct Options : cli::RunOptions {
  std::string emit;
  bool sanitizes = false;
};

// Each word has an option and its value, as in `--spec=N=4` or `-DFAST`. A null pointer ends the list.
Options parse_options(const char* const* words);

}  // namespace lanewise::python
