// Rebuilds vectors from scalars, after Larsen and Amarasinghe, "Exploiting Superword Level Parallelism with Multimedia
// Instruction Sets". The aim here is the source's own vectors, not speed.
#pragma once

#include "spirv/write/formulas.h"

namespace lanewise::to_spirv {

// A pack is one to four values that are written as one vector. They have alike formulas, or are results or parameters
// of one construct.
using Pack = std::vector<Value>;

// Groups a shader's scalar values into packs, each of which is written as one SPIR-V value.
class Vectors {
 public:
  Vectors(const Shader& shader, Formulas& formulas);

  const Pack& pack_of(Value value) const { return packs_[pack_indices_[value]]; }
  // Lists each pack once, in the order of the packs' first values.
  std::vector<Pack> packs_among(ValueRange values) const;

  // Returns the instructions from this one up to the next construct or terminator. A very long run is cut short.
  Region run_from(Position position) const { return {position, run_ends_[position]}; }
  // Lists the instructions that a run must write, in an order that suits its packs. A pack is represented by its first
  // value's instruction.
  std::vector<Position> order_of(Region run) const;

 private:
  void find_runs();
  void find_live_values();
  std::vector<Value> needs_of(const Instruction& instruction) const;
  std::vector<Position> predecessors_of(Position position) const;
  bool is_movable(const Instruction& instruction) const;
  bool is_alone(Value value) const { return pack_of(value).size() == 1; }
  bool are_alike(Value a, Value b) const;
  bool would_make_a_cycle(const Pack& pack);
  bool join(const Pack& pack);
  void grow_towards_operands(std::span<const Value> wanted);
  void grow_towards_users(const Pack& vector);
  void grow_from_consumers();
  void grow_from_producers();

  const Shader& shader_;
  const Function& function_;
  Formulas& formulas_;
  std::vector<Pack> packs_;
  ValueMap<uint32_t> pack_indices_;
  ValueMap<std::vector<Value>> users_;  // the live formulas and phis that use each value
  std::vector<Position> run_ends_;
  std::vector<Position> previous_fixed_;  // the last earlier instruction in the run that cannot move
  std::vector<bool> is_live_;
  std::vector<bool> leaves_run_;
  std::vector<uint32_t> visits_;
  uint32_t visit_ = 0;
  std::vector<Pack> wanted_;
};

}  // namespace lanewise::to_spirv
