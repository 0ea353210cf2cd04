// Follows one thread's unfinished instructions, and objects to a dependency on one that no annotation has waited for.
// The README has the rules.
#pragma once

#include "engine/xe/step.h"

namespace lanewise::xe::sim {

class Scoreboard {
 public:
  explicit Scoreboard(Rules rules) : rules_(rules) {}

  // A masked instruction in a thread with no channel on is dropped, and may not even wait (Wa_1407528679).
  void wait(const Step& step, bool is_dropped);
  void skip(const Step& step);
  // The effects must last as long as the scoreboard.
  void issue(const Step& step, const Effects& effects);
  // For those that depend on a0.
  void issue(const Step& step, Effects&& effects);

  // After a branch that was taken.
  void jump();

  bool has_finished(uint32_t token) const { return !bit(writing_, token); }

 private:
  static constexpr uint32_t kTokens = 16;
  // An instruction has finished once its pipe has taken so many more.
  static constexpr uint32_t kPipeDepth = 10;
  static constexpr uint32_t kHistory = std::bit_ceil(kPipeDepth);

  struct Issued {
    const Step* step = nullptr;
    const Effects* effects = nullptr;
  };

  struct InOrderPipe {
    std::array<Issued, kHistory> history;
    uint32_t count = 0;
    // Bit 0 is the latest instruction.
    uint32_t unfinished = 0;
    uint32_t unmasked = 0;

    const Issued& at_age(uint32_t age) const { return history[(count - 1 - age) % kHistory]; }
    void push(const Issued& issued, bool has_effects);
  };

  void finish_tokens(uint32_t tokens, bool with_results);
  void check_pipes(const Step& step, const Effects& effects) const;
  void check_tokens(const Step& step, const Effects& effects) const;
  uint32_t slot_for(const Step& step) const;

  Rules rules_;
  std::array<InOrderPipe, kInOrderPipes> pipes_;
  std::array<Issued, kTokens> tokens_;
  // A bit for each token.
  uint32_t reading_ = 0;
  uint32_t writing_ = 0;
  uint32_t unmasked_ = 0;
  std::vector<Effects> kept_;  // for each slot of a history, and each token; empty until it is needed
};

}  // namespace lanewise::xe::sim
