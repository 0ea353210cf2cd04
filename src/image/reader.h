// The code for images is written once, for any format and sampler, and reads their state to decide what to do. State
// that is known while compiling is a constant, so only the code that it calls for is emitted.
#pragma once

#include <functional>
#include <vector>

#include "maths/vectors.h"

namespace lanewise::image {

// Reads an ImageState or a SamplerState.
class StateReader {
 public:
  // `known` holds the state's leading words if the kernel is specialised on them, and is otherwise empty.
  StateReader(Expr address, std::span<const uint32_t> known) : address_(address), known_(known) {}

  Expr field(size_t offset, Type type = Type::i32) const { return field(offset, number(0), type); }
  Expr field(size_t offset, Expr beyond, Type type = Type::i32) const;
  Expr number(uint32_t value) const { return address_.with(address_.builder().i32(value)); }
  Expr address() const { return address_; }

 private:
  Expr address_;
  std::span<const uint32_t> known_;
};

// Gives what `change` computes if the condition holds, and otherwise `values`. A constant condition emits no branch.
Exprs when(Expr condition, const Exprs& values, const std::function<Exprs()>& change);
Expr when(Expr condition, Expr value, const std::function<Expr()>& change);
void when(Expr condition, const std::function<void()>& action);
// Applies `step` to the values `count` times, passing the number of each iteration. A constant count is unrolled.
Exprs repeat(Expr count, Exprs values, const std::function<Exprs(Expr trip, const Exprs&)>& step);

template <class Enum>
Expr is(Expr value, Enum choice) {
  return equal(value, static_cast<int>(choice));
}

}  // namespace lanewise::image
