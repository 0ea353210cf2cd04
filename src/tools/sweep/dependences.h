// Finds out what each store of a shader depends on, which decides how its results are compared.
#pragma once

#include <map>

#include "analysis/slice.h"
#include "tools/sweep/marks.h"

namespace lanewise::sweep {

// This many operands identify the texel, and they come first in image_load, image_store and image_texel.
inline constexpr size_t kTexelOperands = 6;

// Identifies the memory that an access goes to, as far as that is known before the shader runs.
struct Object {
  Space space;
  std::optional<uint32_t> index;  // This is the index of a variable or of a resource.

  static Object accessed_by(const Function& function, const Instruction& access);
  bool may_overlap(const Object& other) const;
  auto operator<=>(const Object&) const = default;
};

// These two test for instructions that read or write memory or an image. An atomic that cannot change its location,
// such as an addition of 0, only reads.
bool is_read(const Instruction& instruction);
bool is_write(const Function& function, const Instruction& instruction);

// Returns the type as which a stored value should be compared.
Type meaning_of(const Function& function, Value value);

// Follows the results of atomics and the subgroup's id through values, branches and memory. A ticket is the result of
// an atomic that changes memory, such as a place in a list. It is whatever the order of the atomics makes it.
class Dependences {
 public:
  explicit Dependences(const Function& function);

  StoreKind kind_of(const Instruction& store) const { return kinds_[store.position]; }
  bool depends_on_ticket(Value value) const;
  // Tests whether the dispatch may write the memory that an instruction reads.
  bool reads_written_memory(const Instruction& read) const;
  // Returns all that can have a bearing on a store, including the earlier stores whose values it may read. Those to
  // buffers and images are left out unless `through_buffers` is set.
  Slice way_to(const Instruction& store, bool through_buffers) const;

 private:
  // This is a set of the flags that dependences.cpp defines.
  using Taint = uint8_t;

  // Holds the reasons for which the instructions in a construct may run or not.
  struct Control {
    Taint inherited = 0;
    Taint own = 0;  // This comes from the construct's condition, and from the jumps that have left it so far.
  };

  void add(Taint& known, Taint more);
  Taint of_all(std::span<const Value> values) const;
  Taint control_of(const Instruction& instruction) const;
  void visit(const Instruction& instruction);
  void visit_construct(const Instruction& construct);
  void visit_break(const Instruction& jump);
  Taint of_read(const Instruction& read) const;
  Taint of_computation(const Instruction& instruction) const;
  void visit_write(const Instruction& store);

  const Function& function_;
  ValueMap<Taint> values_;
  std::vector<Control> controls_;
  std::map<Object, Taint> memory_;  // This has an entry for each object that is written.
  std::vector<StoreKind> kinds_;
  // The code from here on may follow a loop that waits for a ticket, as the code that holds a lock does.
  Position first_wait_ = kNowhere;
  bool has_changed_ = false;
};

// Returns the first atomic or volatile read in a loop, or null if there is none.
const Instruction* poll_in(const Function& function, const Instruction& loop);
// Returns the outermost loop around an instruction, or else the instruction itself.
const Instruction& outermost_loop_around(const Function& function, const Instruction& instruction);

}  // namespace lanewise::sweep
