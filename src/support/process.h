// Runs another program, such as clang, with limits on its time and memory.
#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace lanewise {

// Describes a program to run. Its input, its output and its extra files are all kept in memory, and it inherits no
// other open file from this process.
struct Process {
  // Holds what a child program wrote to its standard output and error, and how it ended.
  struct Ending {
    std::string output;
    std::string errors;
    int signal = 0;  // This is the signal that killed the program, or 0.
  };

  std::vector<std::string> arguments;  // The first is the program's path.
  std::vector<std::string> files;      // These are the contents that add_file was given.

  // Compilers recurse deeply on nested input, and would overflow the usual stack of 8 MiB before they reach their own
  // limits.
  static constexpr size_t kStackBytes = size_t{120} << 20;

  // Returns the path at which the program will find these contents.
  std::string add_file(std::string contents);
  // Runs the program with `input` as its standard input. A signal ends it if it needs more than kStackBytes of stack or
  // kMaxCompilerBytes of memory, and SIGXCPU ends it after `max_time` of processor time.
  Ending run(std::string_view input, std::chrono::seconds max_time = std::chrono::minutes(10)) const;
};

}  // namespace lanewise
