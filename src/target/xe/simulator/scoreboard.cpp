#include "target/xe/simulator/scoreboard.h"

namespace lanewise::xe::sim {
namespace {

using Rows = Footprint::Rows;
using Token = Annotation::Token;

// Says, for each kind of dependency, on which registers it needs an explicit wait. Rows has a bit for each register.
struct Hazards {
  Rows read_after_write;
  Rows write_after_write;
  Rows write_after_read;
};

const Rows kGeneralRows = rows_between(0, kGeneralBytes);
const Rows kAddressRows = rows_between(kAddress, kAccumulators);
const Rows kSpecialRows = rows_between(kChannelEnable, kAllBytes);
const Rows kAllRows = ~Rows();

// The hardware itself makes a reader of a0, the accumulators or the flags wait for their writer. Within one pipe, reads
// and writes stay in order, so overwriting a register needs no wait. The exceptions are ce, sr0 and cr0, which an
// instruction may read at any stage of the pipe.
const Hazards kWithinPipe = {kGeneralRows | kSpecialRows, {}, kSpecialRows};
const Hazards kAcrossPipes = {kWithinPipe.read_after_write, kAllRows, kAllRows};
const Hazards kOutOfOrder = {kWithinPipe.read_after_write, kGeneralRows, kGeneralRows};

bool may_meet(const Footprint& a, const Footprint& b) { return (a.rows() & b.rows()).any(); }

bool share_a_queue(const Step& a, const Step& b) {
  return a.opcode() == b.opcode() && a.instruction.message.unit == b.instruction.message.unit;
}

[[noreturn]] void report(std::string_view verb, const Rows& rows, const Step& earlier, std::string_view earlier_verb,
                         std::string_view wait) {
  object("it {} {}, which the instruction at {:#x} may still {}: it needs {}", verb, name_of_first(rows),
         earlier.address, earlier_verb, wait);
}

}  // namespace

void Scoreboard::InOrderPipe::push(const Issued& issued, bool has_effects) {
  history[count++ % kHistory] = issued;
  unfinished = (unfinished << 1 | (has_effects ? 1 : 0)) & low_bits(kPipeDepth);
  unmasked = unmasked << 1 | (issued.step->control().is_unmasked ? 1 : 0);
}

void Scoreboard::finish_tokens(uint32_t tokens, bool with_results) {
  reading_ &= ~tokens;
  if (with_results) writing_ &= ~tokens;
}

// Even a dropped instruction's wait marks earlier masked instructions as finished. In a thread with no channel on,
// whatever depends on those is dropped too, or has no lasting effect.
void Scoreboard::wait(const Step& step, bool is_dropped) {
  const Annotation& annotation = step.instruction.annotation;
  for_each_lane(step.awaited_pipes, [&](uint32_t index) {
    InOrderPipe& pipe = pipes_[index];
    pipe.unfinished &= low_bits(annotation.distance - 1) | (is_dropped ? pipe.unmasked : 0);
  });
  const uint32_t allowed = is_dropped ? ~unmasked_ : ~0U;
  // Taking a token waits for its last holder.
  if (annotation.use != Token::none)
    finish_tokens(1U << annotation.token & allowed, annotation.use != Token::wait_for_sources);

  if (step.opcode() != Opcode::sync) return;
  const auto function = static_cast<SyncFunction>(step.instruction.function);
  if (function != SyncFunction::allrd && function != SyncFunction::allwr) return;
  const uint32_t named = step.source(0).file == File::immediate ? static_cast<uint32_t>(step.source(0).bits) : ~0U;
  finish_tokens(named & allowed, function == SyncFunction::allwr);
}

void Scoreboard::skip(const Step& step) {
  if (step.pipe < Pipe::unordered) pipes_[static_cast<size_t>(step.pipe)].push({&step}, false);
}

void Scoreboard::jump() {
  if (rules_ != Rules::igc) return;
  for (InOrderPipe& pipe : pipes_) pipe.unfinished = 0;
}

void Scoreboard::check_pipes(const Step& step, const Effects& effects) const {
  // The hardware waits for a0 by itself only when a0 is a plain operand. It reads an indirect address or a send's
  // descriptor sooner, so under the strict rules those need an explicit wait.
  const bool awaits_address = rules_ == Rules::strict && (step.has_more_effects || step.form() == Form::send);
  for (size_t index = 0; index < kInOrderPipes; ++index) {
    const Hazards& hazards = step.pipe == Pipe::unordered            ? kOutOfOrder
                             : step.pipe == static_cast<Pipe>(index) ? kWithinPipe
                                                                     : kAcrossPipes;
    for_each_lane(pipes_[index].unfinished, [&](uint32_t age) {
      const Issued& earlier = pipes_[index].at_age(age);
      const auto check = [&](const Footprint& now, const Footprint& before, const Rows& hazardous) {
        if (!may_meet(now, before)) return;
        const bool is_read = &now == &effects.reads;
        const Rows rows = now.overlap(before) & (is_read && awaits_address ? hazardous | kAddressRows : hazardous);
        if (rows.none()) return;
        report(is_read ? "reads" : "writes", rows, *earlier.step, &before == &earlier.effects->reads ? "read" : "write",
               fmt::format("a distance of {} in that pipe", std::min(age + 1, 7U)));
      };
      check(effects.reads, earlier.effects->writes, hazards.read_after_write);
      check(effects.writes, earlier.effects->writes, hazards.write_after_write);
      check(effects.writes, earlier.effects->reads, hazards.write_after_read);
    });
  }
}

void Scoreboard::check_tokens(const Step& step, const Effects& effects) const {
  for_each_lane(writing_, [&](uint32_t token) {
    const Issued& earlier = tokens_[token];
    const auto check = [&](const Footprint& now, const Footprint& before) {
      if (!may_meet(now, before)) return;
      // Registers other than the general ones are read as the instruction issues.
      const Rows rows = now.overlap(before) & kGeneralRows;
      if (rows.none()) return;
      const bool is_source = &before == &earlier.effects->reads;
      report(&now == &effects.reads ? "reads" : "writes", rows, *earlier.step, is_source ? "read" : "write",
             fmt::format("${}.{}", token, is_source ? "src" : "dst"));
    };
    check(effects.reads, earlier.effects->writes);
    check(effects.writes, earlier.effects->writes);
    if (bit(reading_, token) && (rules_ != Rules::igc || !share_a_queue(step, *earlier.step)))
      check(effects.writes, earlier.effects->reads);
  });
}

void Scoreboard::issue(const Step& step, const Effects& effects) {
  if (step.pipe == Pipe::none) return;
  check_pipes(step, effects);
  check_tokens(step, effects);
  if (step.pipe != Pipe::unordered) return pipes_[static_cast<size_t>(step.pipe)].push({&step, &effects}, true);

  const Annotation& annotation = step.instruction.annotation;
  if (annotation.use != Token::set) return;
  const uint32_t mask = 1U << annotation.token;
  tokens_[annotation.token] = {&step, &effects};
  reading_ |= mask;
  writing_ |= mask;
  unmasked_ = step.control().is_unmasked ? unmasked_ | mask : unmasked_ & ~mask;
}

uint32_t Scoreboard::slot_for(const Step& step) const {
  if (step.pipe == Pipe::unordered) return kInOrderPipes * kHistory + step.instruction.annotation.token;
  const auto index = static_cast<uint32_t>(step.pipe);
  return index * kHistory + pipes_[index].count % kHistory;
}

void Scoreboard::issue(const Step& step, Effects&& effects) {
  kept_.resize(kInOrderPipes * kHistory + kTokens);
  issue(step, kept_[slot_for(step)] = std::move(effects));
}

}  // namespace lanewise::xe::sim
