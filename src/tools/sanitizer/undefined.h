// Code that follows undefined values. Beside each value that may be one goes its origin: the site that made it, or 0.
#pragma once

#include <map>

#include "tools/sanitizer/probes.h"

namespace lanewise::sanitizer {

class Undefined {
 public:
  explicit Undefined(Probes& probes);

  void start();
  bool loads_marker(const Instruction& instruction) const;
  // Reports a value that is undefined, as reaching `subject`.
  void require(std::span<const Value> values, const std::string& subject);
  // For an instruction that holds no region, once it has been emitted.
  void follow(const Instruction& instruction);

  // Origins pass through constructs in private variables.
  void send(std::span<const Value> values, ValueRange receivers);
  void receive(ValueRange receivers);

 private:
  // A cell for each granule of a variable: 0 if nothing wrote it, or else its origin plus 1.
  struct Shadow {
    uint32_t granule;
    uint32_t bytes;
    std::optional<uint32_t> variable;  // or else it is in the thread's memory
    uint32_t start = 0;
    uint32_t stride = 0;  // from one invocation's cells to the next's, if they are private but in the thread's memory
  };

  void add_shadows(uint32_t first_marker);
  void find_suspects();
  const Shadow* shadow_of(const Instruction& instruction) const;
  bool makes_undefined(const Instruction& instruction) const;
  void clear(const Shadow& shadow) const;
  std::pair<Value, Attributes> place_in(const Shadow& shadow, uint32_t cell) const;

  Expr origin(Value value) const;
  Expr latest(std::span<const Value> values) const;
  uint32_t carrier_of(Value receiver);
  Expr of_arithmetic(const Instruction& instruction);
  Expr of_shuffle(const Instruction& shuffle);
  Expr across_lanes(const Instruction& instruction);
  uint32_t add_unwritten_site(const Instruction& load);
  void follow_access(const Instruction& access, const Shadow& shadow);

  Probes& p_;
  std::map<uint32_t, Shadow> shadows_;
  std::pair<uint32_t, uint32_t> markers_;
  std::vector<bool> is_suspect_;
  ValueMap<std::optional<Value>> origins_;
  std::map<Value, uint32_t> carriers_;
};

}  // namespace lanewise::sanitizer
