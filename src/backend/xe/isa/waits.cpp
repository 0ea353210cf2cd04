#include "backend/xe/isa/waits.h"

#include <algorithm>

#include "support/bits.h"

namespace lanewise::xe {

namespace {

size_t pipes_in(const Waits& waits) { return kPipeCount - std::ranges::count(waits.distances, 0); }

uint8_t nearest(const Waits& waits) {
  uint8_t least = kLongestDistance;
  for (const uint8_t distance : waits.distances)
    if (distance != 0) least = std::min(least, distance);
  return least;
}

Annotation::Pipe named_pipe(const Waits& waits) {
  if (pipes_in(waits) > 1) return Annotation::Pipe::all;
  if (waits.distances[index_of(Pipe::floating)] != 0) return Annotation::Pipe::floating;
  return waits.distances[index_of(Pipe::integer)] != 0 ? Annotation::Pipe::integer : Annotation::Pipe::wide;
}

Waits but_results(const Waits& waits) { return {.distances = waits.distances, .sources = waits.sources}; }
Waits but_sources(const Waits& waits) { return {.distances = waits.distances, .results = waits.results}; }

}  // namespace

Waits Waits::for_all_pipes(Chip chip, uint8_t distance) {
  return chip == Chip::tgl ? Waits{{distance, 0, 0}} : Waits{{distance, distance, distance}};
}

void Waits::add_distance(Pipe pipe, uint8_t distance) {
  uint8_t& own = distances[index_of(pipe)];
  if (distance != 0 && (own == 0 || distance < own)) own = distance;
}

Waits Waits::operator|(const Waits& other) const {
  Waits both = *this;
  for (size_t pipe = 0; pipe < kPipeCount; ++pipe) both.add_distance(static_cast<Pipe>(pipe), other.distances[pipe]);
  both.results |= other.results;
  both.sources = (sources | other.sources) & ~both.results;
  return both;
}

Waits Waits::without(const Waits& done) const {
  Waits rest = *this;
  for (size_t pipe = 0; pipe < kPipeCount; ++pipe)
    if (done.distances[pipe] != 0 && done.distances[pipe] <= distances[pipe]) rest.distances[pipe] = 0;
  rest.results &= ~done.results;
  rest.sources &= ~(done.results | done.sources);
  return rest;
}

Waits waits_of(const Instruction& instruction, Chip chip) {
  const Annotation& annotation = instruction.annotation;
  Waits waits;
  if (annotation.distance != 0) {
    const std::array<std::optional<Pipe>, 5> pipes = {implied_pipe_of(instruction, chip), std::nullopt, Pipe::floating,
                                                      Pipe::integer, Pipe::wide};
    if (const std::optional<Pipe> pipe = pipes[static_cast<size_t>(annotation.pipe)])
      waits.add_distance(*pipe, annotation.distance);
    else
      waits = Waits::for_all_pipes(chip, annotation.distance);
  }
  if (annotation.use != Annotation::Token::none)
    (annotation.use == Annotation::Token::wait_for_sources ? waits.sources : waits.results) =
        token_bit(annotation.token);
  if (instruction.opcode != Opcode::sync) return waits;

  const Operand& operand = instruction.sources[0];
  const auto mask = static_cast<Tokens>(operand.file == File::immediate ? operand.bits : low_bits(kTokenCount));
  const auto function = static_cast<SyncFunction>(instruction.function);
  if (function == SyncFunction::allwr) return waits | Waits{.results = mask};
  return function == SyncFunction::allrd ? waits | Waits{.sources = mask} : waits;
}

Field::Field(const Instruction& instruction, Chip chip) : chip_(chip), implied_(implied_pipe_of(instruction, chip)) {
  if (is_send(instruction)) kind_ = instruction.message.ends_thread ? Kind::end_of_thread : Kind::send;
  if (instruction.opcode == Opcode::math) kind_ = Kind::math;
}

Field::Field(Chip chip) : Field({.opcode = Opcode::sync}, chip) { kind_ = Kind::new_sync; }

bool Field::can_imply(const Waits& waits) const {
  return implied_ && pipes_in(waits) == 1 && waits.distances[index_of(*implied_)] != 0;
}

bool Field::annotation_holds(const Waits& waits) const {
  const Tokens tokens = waits.results | waits.sources;
  if (tokens == 0) return kind_ != Kind::math || !waits.has_distance() || can_imply(waits);
  if ((kind_ != Kind::plain && kind_ != Kind::new_sync) || (tokens & (tokens - 1)) != 0) return false;
  return !waits.has_distance() || (waits.results != 0 && can_imply(waits));
}

bool Field::holds(const Waits& waits) const {
  if (kind_ != Kind::new_sync) return annotation_holds(waits);
  return annotation_holds(but_results(waits)) || annotation_holds(but_sources(waits));
}

Waits Field::rounded(const Waits& waits) const {
  if (!waits.has_distance()) return waits;
  Waits real = waits;
  if (kind_ == Kind::send || pipes_in(waits) > 1)
    real.distances = Waits::for_all_pipes(chip_, nearest(waits)).distances;
  for (uint8_t& distance : real.distances) distance = std::min(distance, kLongestDistance);
  return real;
}

Annotation Field::annotation_for(const Waits& waits, uint8_t own_token) const {
  Annotation annotation;
  if (kind_ == Kind::math || kind_ == Kind::send) {
    annotation.use = Annotation::Token::set;
    annotation.token = own_token;
  } else if ((waits.results | waits.sources) != 0) {
    annotation.use = waits.results != 0 ? Annotation::Token::wait_for_result : Annotation::Token::wait_for_sources;
    annotation.token = trailing_zeros(waits.results | waits.sources);
  }
  if (!waits.has_distance()) return annotation;
  annotation.distance = nearest(waits);
  if (chip_ == Chip::dg2 && (annotation.use == Annotation::Token::none || kind_ == Kind::send))
    annotation.pipe = named_pipe(rounded(waits));
  return annotation;
}

Instruction Field::sync_for(const Waits& waits) const {
  Instruction sync = {.opcode = Opcode::sync, .control = {.is_unmasked = true}};
  Waits rest = waits;
  if (!annotation_holds(waits)) {
    const bool masks_results = annotation_holds(but_results(waits));
    rest = masks_results ? but_results(waits) : but_sources(waits);
    sync.function = static_cast<uint8_t>(masks_results ? SyncFunction::allwr : SyncFunction::allrd);
    sync.sources[0] = {.bits = masks_results ? waits.results : waits.sources, .file = File::immediate};
  }
  sync.annotation = annotation_for(rest, 0);
  return sync;
}

}  // namespace lanewise::xe
