// Lets a library return each dispatch's findings to its caller.
#pragma once

#include "engine/kernel.h"
#include "tools/finding.h"

namespace lanewise::sanitizer {

// The sanitizer tells a plain Sink of a finding only once in a process, so as not to flood the terminal. This kind of
// sink gets every finding of its dispatch, since a caller would take an empty result for a clean one.
class FindingSink : public Sink {
 public:
  virtual void collect(const Finding& finding) = 0;
};

}  // namespace lanewise::sanitizer
