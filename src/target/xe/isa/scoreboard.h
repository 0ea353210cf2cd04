// The instructions that may not have finished at some place in the code.
#pragma once

#include <deque>

#include "target/xe/isa/footprint.h"
#include "target/xe/isa/waits.h"

namespace lanewise::xe {

// A scoreboard has one footprint for each token and for each distance in each pipe, so its size is fixed however many
// paths meet.
class Scoreboard {
 public:
  // Footprints that are made where paths meet are stored in `unions`. Every footprint must outlive the scoreboard.
  explicit Scoreboard(std::deque<Footprint>& unions) : unions_(&unions) {}

  Waits needed_by(const Footprint& next) const;
  Tokens awaited_results() const { return writing_; }

  void wait(Waits waits);
  void issue(const Footprint& footprint, std::optional<uint8_t> token);
  // Accounts for an instruction that counts in distances but does nothing.
  void advance(Pipe pipe);

  // Joins the state of another path, and returns whether anything changed.
  bool merge(const Scoreboard& other);

 private:
  // Holds the most recent instructions of one in-order pipe.
  struct Queue {
    std::array<const Footprint*, 16> ring{};
    uint32_t newest = 0;
    uint32_t open = 0;  // a bit for each instruction that may be unfinished; bit 0 is the newest

    size_t place_of(uint32_t age) const { return (newest - age) % ring.size(); }
  };

  bool merge(const Footprint*& ours, bool is_open, const Footprint* theirs);

  PerPipe<Queue> queues_;
  std::array<const Footprint*, kTokenCount> holders_{};
  Tokens reading_ = 0;
  Tokens writing_ = 0;
  std::deque<Footprint>* unions_;
};

}  // namespace lanewise::xe
