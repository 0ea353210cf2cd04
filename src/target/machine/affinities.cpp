#include "target/machine/affinities.h"

namespace lanewise::machine {

Affinities::Affinities(Program& program)
    : sets_(program.temp_count()), webs_(program.temp_count()), is_defined_(program.temp_count()) {
  // A phi's source is not given the same register as its result if it is still live after the edge, or if it also feeds
  // an earlier phi of the block, because both values would then be needed at once.
  std::vector<const Block*> last_fed(program.temp_count());
  for (const Block& block : program.blocks) {
    for (const Instruction& phi : block.phis) {
      for (const Operand& source : phi.sources) {
        if (!source.is_last || std::exchange(last_fed[source.temp()], &block) == &block) continue;
        sets_.unite(phi.result().temp(), source.temp());
      }
    }
  }
  program.for_each_instruction([&](const Instruction& instruction) {
    for (const Operand& result : instruction.results) {
      if (result.is_temp() && instruction.kind != Instruction::Kind::reload) ++webs_[sets_[result.temp()]].undefined;
    }
    for_each_tuple(instruction.sources, [&](Tuple tuple) {
      for (uint32_t offset = 0; offset < tuple.size() && tuple.size() > 1; ++offset) {
        Membership& membership = webs_[sets_[tuple[offset].temp()]].membership;
        if (membership.tuple.size() < tuple.size()) membership = {tuple, offset};
      }
    });
  });
}

void Affinities::book(const Operand& operand, Register reg) {
  const Temp web = sets_[operand.temp()];
  if (webs_[web].home) return;
  webs_[web].home = reg;
  for (uint32_t part = 0; part < operand.size; ++part) bookings_[operand.bank][reg + part] = web;
}

void Affinities::define(const Operand& result) {
  if (is_defined_[result.temp()]) return;
  is_defined_[result.temp()] = true;
  --webs_[sets_[result.temp()]].undefined;
  book(result, result.reg);
  const auto [tuple, offset] = membership(result.temp());
  if (result.reg < offset || result.reg - offset + tuple.size() > kMostRegisters) return;
  for (size_t i = 0; i < tuple.size(); ++i) book(tuple[i], static_cast<Register>(result.reg - offset + i));
}

}  // namespace lanewise::machine
