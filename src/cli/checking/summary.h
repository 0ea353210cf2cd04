// The summary ends a check, and counts what was checked and what was not.
#pragma once

#include "tools/journal.h"

namespace lanewise::cli {

class Summary {
 public:
  // Counts the dispatches and the notes of one run.
  void add(const sanitizer::Journal& journal);
  void add(const sanitizer::Coverage& entry) { totals_.add(entry); }

  // Returns a line for all that was checked, and one for each reason that something was not.
  std::vector<std::string> lines() const;

 private:
  sanitizer::Journal totals_;
  uint32_t runs_ = 0;
};

}  // namespace lanewise::cli
