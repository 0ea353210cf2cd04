#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace lanewise {

// Another program, whose input and output are in memory. It shares no other file with this one.
struct Process {
  struct Ending {
    std::string output;
    std::string errors;
    int signal = 0;  // that killed it
  };

  std::vector<std::string> arguments;  // the first is its path
  std::vector<std::string> files;

  // Compilers recurse deeply on nested input, and overflow the usual 8 MiB within their own limits.
  static constexpr size_t kStackBytes = size_t{120} << 20;

  // Returns the path at which the program will find these contents.
  std::string add_file(std::string contents);
  // A signal ends it if it takes more than kStackBytes or kMaxCompilerBytes, and SIGXCPU if it takes more time.
  Ending run(std::string_view input, std::chrono::seconds max_time = std::chrono::minutes(10)) const;
};

}  // namespace lanewise
