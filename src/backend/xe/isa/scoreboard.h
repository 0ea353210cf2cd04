// The instructions that may not have finished at some place in the code.
#pragma once

#include <deque>

#include "backend/xe/isa/footprint.h"
#include "backend/xe/isa/waits.h"

namespace lanewise::xe {

// It has one footprint for each token and for each distance in each pipe, so its size is fixed however many paths meet.
class Scoreboard {
 public:
  // Footprints made where paths meet go in `unions`. All must outlive the scoreboard.
  explicit Scoreboard(std::deque<Footprint>& unions) : unions_(&unions) {}

  Waits needed_by(const Footprint& next) const;
  Tokens awaited_results() const { return writing_; }

  void wait(Waits waits);
  void issue(const Footprint& footprint, std::optional<uint8_t> token);
  // For an instruction that counts in distances but does nothing.
  void advance(Pipe pipe);

  // Allows for another path, and says whether that changed anything.
  bool merge(const Scoreboard& other);

 private:
  struct Queue {
    std::array<const Footprint*, 16> ring{};
    uint32_t newest = 0;
    uint32_t open = 0;  // a bit for each age, from the newest's 0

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
