// What may be unfinished at a place in the code, whether or not any channel is on there.
//
// Fused EUs may run code with no channel on (Wa_1407528679). Its unmasked instructions then work as ever, while masked
// ones neither work nor wait. So each branch starts a scoreboard for a thread that idles from there until its channels
// come back. An unmasked instruction must heed those too.
#pragma once

#include "backend/xe/isa/scoreboard.h"

namespace lanewise::xe {

// What an instruction has yet to wait for.
struct Need {
  Waits all;
  Waits when_idle;  // the part that only an unmasked instruction can meet

  void drop(Waits done, bool is_unmasked) {
    if (is_unmasked) when_idle = when_idle.without(done);
    all = all.without(done) | when_idle;
  }
};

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

  // Allows for another path, and says whether that changed anything.
  bool merge(const Outlook& other);

 private:
  // One stands for several, with a range of blocks to wake in, only where branches nest deeply.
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
