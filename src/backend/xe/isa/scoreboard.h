// The instructions that may not have finished at some place in the code.
#pragma once

#include "backend/xe/isa/footprint.h"
#include "backend/xe/isa/waits.h"

namespace lanewise::xe {

class Scoreboard {
 public:
  Waits needed_by(const Footprint& footprint) const;
  Tokens awaited_results() const;

  void wait(const Waits& waits);
  // The footprint must outlive the scoreboard.
  void issue_in_order(const Footprint& footprint, Pipe pipe);
  void issue_with_token(const Footprint& footprint, uint8_t token);
  // For an instruction that counts in distances but does nothing.
  void advance(Pipe pipe);

  // Allows for another path, and says whether that changed anything.
  bool merge(const Scoreboard& other);
  void clear() { pending_.clear(); }

 private:
  // Whatever has one token, or lies at one distance in one pipe. That bounds their number, however many paths meet.
  struct Pending {
    Registers reads;
    Registers writes;
    const Footprint* exact = nullptr;  // if it is the same instruction on every path
    std::optional<Pipe> pipe;
    uint8_t number = 0;  // the distance, or without a pipe the token

    bool has_result_in_the_way_of(const Footprint& next) const;
    bool has_source_in_the_way_of(const Footprint& next) const;
  };

  std::vector<Pending> pending_;
};

}  // namespace lanewise::xe
