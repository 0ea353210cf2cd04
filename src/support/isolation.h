// Runs another project's compiler in a copy of this process. Such compilers recurse without limit and take exponential
// time over some short inputs. In a copy, that ends in a message, and the program that called Lanewise lives on.
#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <string>

namespace lanewise {

// What the work can do to the copy that it runs in.
class Isolation {
 public:
  // From now on it may use this much of the processor's time. `activity` goes into the message if it takes more.
  void allow(std::chrono::seconds time, std::string_view activity);

  // Returns what `work` returned, or fails with the message that it threw. Nothing else that it does to memory is seen.
  // A copy has only one thread, so a lock that another thread held would never be released there. The copy is
  // therefore made under `guard`, which other threads must hold whenever they call that compiler in this process.
  static std::string run(const std::string& input_name, std::mutex& guard,
                         const std::function<std::string(Isolation&)>& work);

 private:
  struct Report;
  explicit Isolation(Report& report) : report_(report) {}

  Report& report_;
};

// The most that such a compiler, or clang, may take for one input.
inline constexpr std::chrono::seconds kMaxPreprocessingTime{3};
inline constexpr size_t kMaxCompilerBytes = size_t{2} << 30;

}  // namespace lanewise
