// Finds the values that may be undefined, and in which ways. The other values need no code to track them.
#pragma once

#include "tools/sanitizer/values/variable_shadows.h"

namespace lanewise::sanitizer {

// Says what may be true of a value, or of the contents of a variable. Definedness explains the last two fields.
struct Suspicion {
  bool may_be_undefined = false;
  bool may_be_partial = false;
  bool may_be_copy = false;

  bool operator==(const Suspicion&) const = default;
};

// Tests whether an instruction's results are undefined when its operands are. This leaves out memory accesses.
bool passes_on_definedness(const Instruction& instruction);

class Suspects {
 public:
  // `adds` says what an instruction may make of its results by itself, whatever its operands are. `of_unwritten` says
  // the same for the parts of a variable that nothing wrote.
  Suspects(const Function& function, const VariableShadows& shadows, Suspicion of_unwritten,
           const std::function<Suspicion(const Instruction&)>& adds);

  const Suspicion& operator[](Value value) const { return nodes_[index_of(value)].suspicion; }
  const Suspicion& of_group(VariableShadows::Group group) const { return nodes_[node_of(group)].suspicion; }

 private:
  // Says what becomes of an undefined value on its way to another node.
  enum class Passage : uint8_t { moved, moved_whole, split, computed };

  // A node stands for a value or for a group of variables.
  struct Node {
    Suspicion suspicion;
    bool can_be_partial = true;
    std::vector<std::pair<size_t, Passage>> successors;
  };

  size_t node_of(VariableShadows::Group group) const { return value_count_ + group; }
  void connect(const Function& function, const Instruction& instruction);
  void connect_access(const Function& function, const Instruction& access, const VariableShadows& shadows);
  void suspect(size_t node, Suspicion added);

  size_t value_count_;
  std::vector<Node> nodes_;
  std::vector<size_t> pending_;
};

}  // namespace lanewise::sanitizer
