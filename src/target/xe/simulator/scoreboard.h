// Tracks one thread's unfinished instructions, and throws an Objection at a dependency on one that no annotation has
// waited for. The README has the rules.
#pragma once

#include "target/xe/simulator/step.h"

namespace lanewise::xe::sim {

// Tracks a thread's unfinished instructions, to detect a register that is used without the wait that it needs.
class Scoreboard {
 public:
  explicit Scoreboard(Rules rules) : rules_(rules) {}

  // Marks as finished the instructions that this step waits for. `is_dropped` says that the step is masked and no
  // channel is on. The hardware may then skip its waits (Wa_1407528679), so earlier unmasked instructions stay
  // unfinished.
  void wait(const Step& step, bool is_dropped);
  void skip(const Step& step);
  // Throws an Objection if the step depends on an unfinished instruction, and otherwise records that it has started.
  // `effects` must live as long as the scoreboard.
  void issue(const Step& step, const Effects& effects);
  // This overload keeps the effects itself. It is for effects that depend on what a0 holds.
  void issue(const Step& step, Effects&& effects);

  // Records that a branch was taken. Under Rules::igc, that marks every instruction in the in-order pipes as finished,
  // because Intel's compiler relies on a taken branch draining them. Under the strict rules it does nothing.
  void jump();

  bool has_finished(uint32_t token) const { return !bit(writing_, token); }

 private:
  static constexpr uint32_t kTokens = 16;
  // An instruction has finished once its pipe has taken this many more.
  static constexpr uint32_t kPipeDepth = 10;
  static constexpr uint32_t kHistory = std::bit_ceil(kPipeDepth);

  // Records an instruction that has started, and the registers that it uses.
  struct Issued {
    const Step* step = nullptr;
    const Effects* effects = nullptr;
  };

  // Holds the most recent instructions of one pipe, and says which of them may be unfinished.
  struct InOrderPipe {
    std::array<Issued, kHistory> history;
    uint32_t count = 0;
    // In these masks, bit 0 is the latest instruction.
    uint32_t unfinished = 0;
    uint32_t unmasked = 0;  // the instructions that ignore the channel mask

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
  // These masks have a bit for each token.
  uint32_t reading_ = 0;
  uint32_t writing_ = 0;
  uint32_t unmasked_ = 0;
  std::vector<Effects> kept_;  // effects for each slot of a history and for each token; empty until needed
};

}  // namespace lanewise::xe::sim
