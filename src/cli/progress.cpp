#include "cli/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

namespace lanewise::cli {

Progress::Progress(size_t total) : total_(total), is_shown_(total > 1 && isatty(STDERR_FILENO) != 0) { draw(); }

Progress::~Progress() {
  if (is_shown_) std::fputs("\r\x1b[K", stderr);
}

void Progress::advance() {
  const std::scoped_lock lock(mutex_);
  ++done_;
  draw();
}

void Progress::draw() const {
  constexpr size_t kWidth = 40;
  if (is_shown_)
    fmt::print(stderr, "\r[{:<{}}] {}/{}", std::string(done_ * kWidth / total_, '#'), kWidth, done_, total_);
}

}  // namespace lanewise::cli
