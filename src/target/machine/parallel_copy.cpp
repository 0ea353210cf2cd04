#include "target/machine/parallel_copy.h"

#include <algorithm>

namespace lanewise::machine {

std::vector<CopyStep> sequence(const Instruction& move) {
  std::array<std::optional<Register>, kMostRegisters> wanted_from;
  std::array<uint16_t, kMostRegisters> readers{};
  std::vector<Register> targets;
  std::vector<CopyStep> constants;
  for (size_t i = 0; i < move.results.size(); ++i) {
    const Operand& source = move.sources[i];
    for (uint32_t part = 0; part < move.results[i].size; ++part) {
      const auto to = static_cast<Register>(move.results[i].reg + part);
      if (source.is_constant()) {
        constants.push_back({CopyStep::Kind::constant, to, 0, static_cast<uint32_t>(source.bits >> (32 * part))});
      } else if (source.reg + part != to) {
        wanted_from[to] = source.reg + part;
        ++readers[source.reg + part];
        targets.push_back(to);
      }
    }
  }

  // A register can be written once no remaining move reads it, and that may free its own source in turn.
  std::vector<CopyStep> steps;
  for (Register to : targets) {
    for (auto from = wanted_from[to]; from && readers[to] == 0; to = *from, from = wanted_from[to]) {
      steps.push_back({CopyStep::Kind::move, to, *from});
      wanted_from[to].reset();
      --readers[*from];
    }
  }
  // The remaining moves form cycles. Each swap gives one register its final value, and carries the old value of the
  // cycle's first register one step further, until it reaches the register that wants it.
  for (const Register first : targets) {
    Register to = first;
    for (auto from = wanted_from[to]; from; to = *from, from = wanted_from[to]) {
      wanted_from[to].reset();
      if (*from != first) steps.push_back({CopyStep::Kind::swap, to, *from});
    }
  }
  std::ranges::copy(constants, std::back_inserter(steps));
  return steps;
}

}  // namespace lanewise::machine
