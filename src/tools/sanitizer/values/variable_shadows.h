// Keeps the definedness of what private and shared variables hold. A variable's shadow has one word, a cell, for each
// granule of the variable. A cell is 0 if nothing wrote its granule, and otherwise 1 plus the origin of what is there.
#pragma once

#include <map>
#include <set>

#include "tools/sanitizer/probes.h"
#include "tools/sanitizer/values/definedness.h"
#include "tools/sanitizer/values/known_zeros.h"

namespace lanewise::sanitizer {

class VariableShadows {
 public:
  // The variables whose addresses escape form one group, since an access may reach any of them. Every other variable is
  // a group by itself.
  using Group = uint32_t;

  // Says what kinds of undefined value a group may hold, and what the cells that nothing wrote stand for.
  struct Contents {
    bool may_be_partial = false;
    bool may_be_copy = false;
    uint32_t origin_of_unwritten = 0;
  };

  explicit VariableShadows(Probes& probes);

  size_t group_count() const { return size_t{escaped_group_} + 1; }
  // Returns nothing unless the instruction is an access that may reach a variable with a shadow.
  std::optional<Group> group_of(const Instruction& instruction) const;
  uint32_t granule_of(Group group) const { return granules_[group]; }
  bool names_its_variable(const Instruction& access) const { return p_.source.variable(access.base()).has_value(); }

  void forget(const Instruction& lifetime_start) const;
  // Emits a test of whether an access that does not name a variable reaches one.
  Expr reaches_variable(const Instruction& access) const { return cells_of(access).exist; }
  std::vector<Definedness> load(const Instruction& access, const Contents& contents) const;
  void store(const Instruction& access, std::span<const Definedness> states) const;

 private:
  // Locates one variable's cells.
  struct Shadow {
    Group group;
    uint32_t bytes;
    std::optional<uint32_t> variable;  // This holds the cells. If it is empty, they are in the thread's memory.
    uint32_t start = 0;
    // If a private variable's cells are in the thread's memory, this is the distance between two invocations' cells.
    uint32_t stride = 0;
  };

  // Locates the cells of one access.
  struct Cells {
    Value base;
    Expr offset;
    Space space;
    Expr exist;

    Attributes at(uint32_t cell) const;
  };

  void find_granules();
  void add_shadow(uint32_t variable, uint64_t& private_bytes);
  Group group_of_variable(uint32_t variable) const { return escaping_.contains(variable) ? escaped_group_ : variable; }
  Cells cells_in(const Shadow& shadow, Expr offset) const;
  Cells cells_of(const Instruction& access) const;

  Probes& p_;
  KnownZeros zeros_;
  std::set<uint32_t> escaping_;
  Group escaped_group_;
  std::vector<uint32_t> granules_;  // by group; 0 if nothing accesses it
  std::map<uint32_t, Shadow> shadows_;
};

}  // namespace lanewise::sanitizer
