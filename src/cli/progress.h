#pragma once

#include <cstddef>
#include <mutex>

namespace lanewise::cli {

// A bar on the standard error, if that is a terminal. It leaves no trace.
class Progress {
 public:
  explicit Progress(size_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // From any thread.
  void advance();

 private:
  void draw() const;

  size_t total_;
  size_t done_ = 0;
  bool is_shown_;
  std::mutex mutex_;
};

}  // namespace lanewise::cli
