#include "image/reader.h"

namespace lanewise::image {

Expr StateReader::field(size_t offset, Expr beyond, Type type) const {
  if (offset < known_.size_bytes()) return number(known_[offset / sizeof(uint32_t)]);
  const Attributes attributes{.displacement = static_cast<uint32_t>(offset), .space = Space::constant};
  return address_.with(address_.builder().load(type, address_, beyond, attributes));
}

Exprs when(Expr condition, const Exprs& values, const std::function<Exprs()>& change) {
  if (const std::optional<Bits> holds = known(condition)) return *holds != 0 ? change() : values;
  Builder& out = condition.builder();
  out.begin_if(condition, out.function().types(values_of(values)));
  out.emit_yield(values_of(change()));
  out.begin_else();
  out.emit_yield(values_of(values));
  return exprs_of(out, out.end());
}

Expr when(Expr condition, Expr value, const std::function<Expr()>& change) {
  return when(condition, Exprs{value}, [&] { return Exprs{change()}; })[0];
}

void when(Expr condition, const std::function<void()>& action) {
  when(condition, Exprs(), [&] {
    action();
    return Exprs();
  });
}

Exprs repeat(Expr count, Exprs values, const std::function<Exprs(Expr trip, const Exprs&)>& step) {
  if (const std::optional<Bits> trips = known(count)) {
    for (Bits trip = 0; trip < *trips; ++trip) values = step(count.bits(trip), values);
    return values;
  }
  Builder& out = count.builder();
  const std::vector<Type> types = out.function().types(values_of(values));
  values.push_back(count.bits(0));
  const Instruction& loop = out.begin_loop(values_of(values), types);
  values = exprs_of(out, loop.parameters);
  const Expr trip = values.back();
  values.pop_back();
  out.begin_if(count <= trip);
  out.emit_break(loop, values_of(values));
  out.end();
  values = step(trip, values);
  values.push_back(trip + 1);
  out.emit_continue(values_of(values));
  return exprs_of(out, out.end());
}

}  // namespace lanewise::image
