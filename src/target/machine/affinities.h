#pragma once

#include "target/machine/program.h"

namespace lanewise::machine {

// Tells the allocator where to put temporaries so that no move is needed later.
//
// Temporaries that phis connect form a web, whose members should all get one register, the web's home. The home is
// booked, which asks other temporaries to keep out of it, until the web's last member has been defined. Temporaries
// that meet in a tuple (operands that need consecutive registers) should be neighbours.
class Affinities {
 public:
  // The program's last uses must already have been marked by Liveness.
  explicit Affinities(Program& program);

  std::optional<Register> home(Temp temp) { return webs_[sets_[temp]].home; }

  // Says where a web lies in a tuple of operands that need consecutive registers.
  struct Membership {
    std::span<const Operand> tuple;  // the largest tuple that uses a member of the web; empty if there is none
    uint32_t offset = 0;
  };
  const Membership& membership(Temp temp) { return webs_[sets_[temp]].membership; }

  bool is_booked(Bank bank, uint32_t reg) const {
    const std::optional<Temp> web = bookings_[bank][reg];
    return web && webs_[*web].undefined > 0;
  }

  void define(const Operand& result);

 private:
  // Holds the register preferences of a set of temporaries that phis connect.
  struct Web {
    std::optional<Register> home;
    Membership membership;
    uint32_t undefined = 0;  // how many members have yet to be defined
  };

  void book(const Operand& operand, Register reg);

  Partition sets_;
  std::vector<Web> webs_;
  std::vector<bool> is_defined_;
  PerBank<std::array<std::optional<Temp>, kMostRegisters>> bookings_;
};

}  // namespace lanewise::machine
