// Shows a progress bar while several files are compiled.
#pragma once

#include <cstddef>
#include <mutex>

namespace lanewise::cli {

// The bar is drawn on the standard error, and only if that is a terminal. The destructor erases it.
class Progress {
 public:
  explicit Progress(size_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // Counts one more file as done and redraws the bar. Any thread may call this.
  void advance();

 private:
  void draw() const;

  size_t total_;
  size_t done_ = 0;
  bool is_shown_;
  std::mutex mutex_;
};

}  // namespace lanewise::cli
