// Runs another project's compiler in a copy of this process. Such compilers recurse without limit and take exponential
// time over some short inputs. In a forked copy, a crash or a timeout becomes an error message, and the program that
// called Lanewise lives on.
#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <string>

namespace lanewise {

// Runs work in a forked copy of this process, and lets that work set its own time limits.
class Isolation {
 public:
  // Allows the copy this much processor time from now on. If it takes more, the error message names `activity`.
  void allow(std::chrono::seconds time, std::string_view activity);

  // Returns the string that `work` returned, or fails with the message that it threw. Its other changes to memory are
  // lost. The copy has only one thread, so a lock that another thread held during the fork would never be released
  // there. The fork therefore happens under `guard`, which other threads must hold whenever they call the same compiler
  // in this process.
  static std::string run(const std::string& input_name, std::mutex& guard,
                         const std::function<std::string(Isolation&)>& work);

 private:
  struct Report;
  explicit Isolation(Report& report) : report_(report) {}

  Report& report_;
};

// These limits apply to glslang, Slang and clang, for each input.
inline constexpr std::chrono::seconds kMaxPreprocessingTime{3};
inline constexpr size_t kMaxCompilerBytes = size_t{2} << 30;

}  // namespace lanewise
