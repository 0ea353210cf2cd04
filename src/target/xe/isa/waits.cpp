#include "target/xe/isa/waits.h"

#include <algorithm>

#include "support/bits.h"

namespace lanewise::xe {

namespace {

std::optional<Pipe> only_pipe_of(Waits waits) {
  for (const Pipe pipe : kAllPipes)
    if (waits.in(pipe)) return waits.in(pipe) == waits.distances() ? std::optional(pipe) : std::nullopt;
  return std::nullopt;
}

uint8_t nearest(Waits waits) {
  uint32_t least = kLongestDistance;
  for (const Pipe pipe : kAllPipes)
    if (waits.in(pipe)) least = std::min(least, waits.distance(pipe));
  return least;
}

constexpr PerPipe<Annotation::Pipe> kPipeNames = {Annotation::Pipe::floating, Annotation::Pipe::integer,
                                                  Annotation::Pipe::wide};

Waits distance_of(const Instruction& instruction, Chip chip) {
  const Annotation& annotation = instruction.annotation;
  if (annotation.distance == 0) return {};
  for (const Pipe pipe : kAllPipes) {
    if (annotation.pipe == Annotation::Pipe::implied ? implied_pipe_of(instruction, chip) == pipe
                                                     : annotation.pipe == kPipeNames[index_of(pipe)])
      return Waits::for_distance(pipe, annotation.distance);
  }
  return Waits::for_all_pipes(chip, annotation.distance);
}

Waits but_results(Waits waits) { return waits.distances() | Waits::for_sources(waits.only_sources()); }
Waits but_sources(Waits waits) { return waits.distances() | Waits::for_results(waits.results()); }

}  // namespace

Waits Waits::without(Waits done) const {
  const Waits open(bits_ & ~done.bits_);
  Waits rest = for_results(open.results()) | for_sources(open.tokens() & only_sources());
  for (const Pipe pipe : kAllPipes)
    if (open.in(pipe)) rest |= in(pipe);
  return rest;
}

Waits waits_of(const Instruction& instruction, Chip chip) {
  const Annotation& annotation = instruction.annotation;
  Waits waits = distance_of(instruction, chip);
  if (annotation.use == Annotation::Token::wait_for_sources)
    waits |= Waits::for_sources(token_bit(annotation.token));
  else if (annotation.use != Annotation::Token::none)
    waits |= Waits::for_results(token_bit(annotation.token));
  if (instruction.opcode != Opcode::sync) return waits;

  const Operand& operand = instruction.sources[0];
  const auto mask = static_cast<Tokens>(operand.file == File::immediate ? operand.bits : kAllTokens);
  const auto function = static_cast<SyncFunction>(instruction.function);
  if (function == SyncFunction::allwr) return waits | Waits::for_results(mask);
  return function == SyncFunction::allrd ? waits | Waits::for_sources(mask) : waits;
}

Field::Field(const Instruction& instruction, Chip chip) : chip_(chip), implied_(implied_pipe_of(instruction, chip)) {
  if (is_send(instruction)) kind_ = instruction.message.ends_thread ? Kind::end_of_thread : Kind::send;
  if (instruction.opcode == Opcode::math) kind_ = Kind::math;
}

Field::Field(Chip chip) : Field({.opcode = Opcode::sync}, chip) { kind_ = Kind::new_sync; }

bool Field::can_imply(Waits waits) const { return implied_ && waits.in(*implied_) == waits.distances(); }

bool Field::annotation_holds(Waits waits) const {
  const Tokens tokens = waits.tokens();
  if (tokens == 0) return kind_ != Kind::math || can_imply(waits);
  if ((kind_ != Kind::plain && kind_ != Kind::new_sync) || (tokens & (tokens - 1)) != 0) return false;
  return !waits.distances() || (waits.results() != 0 && can_imply(waits));
}

bool Field::holds(Waits waits) const {
  if (kind_ != Kind::new_sync) return annotation_holds(waits);
  return annotation_holds(but_results(waits)) || annotation_holds(but_sources(waits));
}

Waits Field::rounded(Waits waits) const {
  if (!waits.distances() || (kind_ != Kind::send && only_pipe_of(waits))) return waits;
  return waits | Waits::for_all_pipes(chip_, nearest(waits));
}

Annotation Field::annotation_for(Waits waits, uint8_t own_token) const {
  Annotation annotation;
  if (kind_ == Kind::math || kind_ == Kind::send) {
    annotation.use = Annotation::Token::set;
    annotation.token = own_token;
  } else if (waits.tokens() != 0) {
    annotation.use = waits.results() != 0 ? Annotation::Token::wait_for_result : Annotation::Token::wait_for_sources;
    annotation.token = trailing_zeros(waits.tokens());
  }
  if (!waits.distances()) return annotation;
  annotation.distance = nearest(waits);
  if (is_xe_hpg(chip_) && (annotation.use == Annotation::Token::none || kind_ == Kind::send)) {
    const std::optional<Pipe> pipe = only_pipe_of(rounded(waits));
    annotation.pipe = pipe ? kPipeNames[index_of(*pipe)] : Annotation::Pipe::all;
  }
  return annotation;
}

Instruction Field::sync_for(Waits waits) const {
  Instruction sync = {.opcode = Opcode::sync, .control = {.is_unmasked = true}};
  if (!annotation_holds(waits)) {
    const bool masks_results = annotation_holds(but_results(waits));
    sync.function = static_cast<uint8_t>(masks_results ? SyncFunction::allwr : SyncFunction::allrd);
    sync.sources[0] = {.bits = masks_results ? waits.results() : waits.only_sources(), .file = File::immediate};
    waits = masks_results ? but_results(waits) : but_sources(waits);
  }
  sync.annotation = annotation_for(waits, 0);
  return sync;
}

}  // namespace lanewise::xe
