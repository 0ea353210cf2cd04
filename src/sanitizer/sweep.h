// Compares a dispatch's results with those of the same dispatch at another subgroup size.
#pragma once

#include "sanitizer/journal.h"
#include "sanitizer/options.h"
#include "sanitizer/shadow.h"

namespace lanewise::sanitizer {

std::string hash_of(std::span<const std::byte> bytes);

class SweptDispatch {
 public:
  // Before it runs. `code` is a hash of the module, with its constants but not its subgroup size.
  SweptDispatch(const Module& module, const std::string& code, std::span<const Writes> writes, const Dispatch& dispatch,
                const Options& options);

  // After it has. Floats within the tolerance take the first run's values, so that later inputs are still equal.
  Comparison finish() const;

 private:
  struct Output {
    std::string name;
    std::span<std::byte> bytes;
    Type type;
  };

  Comparison record() const;
  Comparison explain_absence() const;
  std::optional<std::string> difference(const Output& output, std::span<const std::byte> before) const;

  const Options& options_;
  std::string name_;
  std::vector<Output> outputs_;
  // Files that the first run leaves: an empty one for the code and the constants, and the results for the inputs too.
  std::filesystem::path call_;
  std::filesystem::path results_;
};

}  // namespace lanewise::sanitizer
