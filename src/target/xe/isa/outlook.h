// Tracks which instructions may be unfinished at a place in the code, whether or not any channel is on there.
//
// Execution units (EUs) are fused in pairs, so a thread may follow its partner through code with no channel on. In such
// an idle thread, unmasked instructions work as usual, while masked ones neither work nor wait (erratum Wa_1407528679).
// So each branch starts another scoreboard, for a thread that idles from there until its channels come back. An
// unmasked instruction must satisfy those scoreboards too.
#pragma once

#include "target/xe/isa/scoreboard.h"

namespace lanewise::xe {

// What an instruction has yet to wait for.
struct Need {
  Waits all;
  Waits when_idle;  // the part that an idle thread needs, which only a wait on an unmasked instruction can satisfy

  void drop(Waits done, bool is_unmasked) {
    if (is_unmasked) when_idle = when_idle.without(done);
    all = all.without(done) | when_idle;
  }
};

// Holds the scoreboards at one place in the code: one for a working thread, and more for threads that may be idling.
class Outlook {
 public:
  explicit Outlook(std::deque<Footprint>& unions) : busy_(unions) {}

  Need need_of(const Footprint& footprint, bool is_unmasked) const;
  Tokens awaited_results() const { return busy_.awaited_results(); }
  bool follows_lone_instruction() const { return follows_lone_instruction_; }

  void wait(Waits waits, bool is_unmasked);
  void issue(const Footprint& footprint, std::optional<uint8_t> token, bool is_unmasked);

  void may_idle_until(size_t block) { add({block, block, busy_}); }
  void cannot_idle_until(size_t block);
  void enter(size_t block);

  // Joins the state of another path, and returns whether anything changed.
  bool merge(const Outlook& other);

 private:
  // The scoreboard of a thread that idles until it wakes in a certain block. Only where branches nest deeply does one
  // Idler stand for several, and so have a range of such blocks.
  struct Idler {
    size_t first_waking;
    size_t last_waking;
    Scoreboard scoreboard;
  };

  bool add(const Idler& idler);

  Scoreboard busy_;
  std::vector<Idler> idlers_;
  bool follows_lone_instruction_ = false;
};

}  // namespace lanewise::xe
