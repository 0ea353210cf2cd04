// Estimates a kernel's cycles by issuing each instruction once the waits in its annotation are over. The latencies are
// those that IGC schedules by.

#include <algorithm>

#include "support/bits.h"
#include "target/xe/isa/message_kinds.h"
#include "target/xe/isa/passes.h"
#include "target/xe/isa/waits.h"

namespace lanewise::xe {

namespace {

// All times are in cycles from the instruction's issue.
struct Timing {
  uint32_t next_issue = 1;
  uint32_t sources_read = 0;
  uint32_t finished = 0;
};

uint32_t latency_of(const Message& message) {
  if (is_for_shared_memory(message)) return 28;
  if (message.unit == Unit::gtwy || message.unit == Unit::ts) return 30;
  return is_lsc(message) ? 200 : 146;
}

Timing timing_of(const Instruction& instruction) {
  const Form form = info(instruction.opcode).form;
  if (form == Form::bare || form == Form::sync) return {};
  if (form == Form::branch) return {.next_issue = 23};
  if (form == Form::send) {
    const Message& message = instruction.message;
    const uint32_t read = 8 + message.first_length() + message.second_length;
    return {.sources_read = read, .finished = read + latency_of(message)};
  }
  const uint32_t element = std::max(size_of(instruction.result.type), size_of(instruction.sources[0].type));
  const uint32_t passes = divide_up(instruction.control.size * element, kRegisterBytes);
  if (instruction.opcode == Opcode::math) return {.sources_read = 4 * passes, .finished = 13 + 4 * passes};
  return {.next_issue = passes, .finished = 9 + passes};
}

// Counts the cycles of one thread as its instructions issue.
class Clock {
 public:
  explicit Clock(Chip chip) : chip_(chip) {}
  uint32_t now() const { return now_; }

  void run(const Instruction& instruction) {
    wait(waits_of(instruction, chip_));
    const Timing timing = timing_of(instruction);
    if (const std::optional<Pipe> pipe = pipe_of(instruction, chip_)) {
      auto& finishes = finishes_[index_of(*pipe)];
      std::shift_right(finishes.begin(), finishes.end(), 1);
      finishes[0] = std::max(finishes[1], now_ + timing.finished);
    }
    if (instruction.annotation.use == Annotation::Token::set) {
      sources_read_[instruction.annotation.token] = now_ + timing.sources_read;
      results_[instruction.annotation.token] = now_ + timing.finished;
    }
    now_ += timing.next_issue;
  }

 private:
  void wait(Waits waits) {
    for (const Pipe pipe : kAllPipes)
      if (waits.in(pipe)) now_ = std::max(now_, finishes_[index_of(pipe)][waits.distance(pipe) - 1]);
    for (Tokens rest = waits.tokens(); rest != 0; rest &= rest - 1) {
      const uint32_t token = trailing_zeros(rest);
      now_ = std::max(now_, (waits.results() & token_bit(token)) != 0 ? results_[token] : sources_read_[token]);
    }
  }

  Chip chip_;
  uint32_t now_ = 0;
  PerPipe<std::array<uint32_t, kLongestDistance>> finishes_{};  // the latest first
  std::array<uint32_t, kTokenCount> sources_read_{};
  std::array<uint32_t, kTokenCount> results_{};
};

}  // namespace

uint32_t estimate_cycles(const Code& code, const Gpu& gpu) {
  Clock clock(gpu.chip);
  for (const std::vector<Instruction>& block : code.blocks)
    for (const Instruction& instruction : block) clock.run(instruction);
  return clock.now();
}

}  // namespace lanewise::xe
