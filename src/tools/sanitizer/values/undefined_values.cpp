#include "tools/sanitizer/values/undefined_values.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/bits.h"
#include "tools/sanitizer/values/causes.h"

namespace lanewise::sanitizer {
namespace {

// A carrier holds an origin, and after it the undefined bits of an integer.
constexpr uint32_t kCarrierBytes = 16;
constexpr Attributes kCarriedBits = {.displacement = 8, .space = Space::private_};

bool is_shuffle(Op op) { return op == Op::shuffle || op == Op::shuffle_xor; }
bool is_sample(Op op) { return has(op, Property::image) && has(op, Property::indexed) && op != Op::image_size; }
Mark mark_of(const Instruction& mark) { return static_cast<Mark>(mark.attributes.index); }
bool is_varying(const Instruction& it) { return it.op == Op::mark && mark_of(it) == Mark::varying; }

std::set<uint32_t> written_resources_of(const Function& function) {
  std::set<uint32_t> resources;
  for (const Instruction& it : function) {
    if (!has(it.op, Property::access | Property::image) || !has(it.op, Property::writes)) continue;
    if (const Instruction* descriptor = function.producer(it.base(), Op::buffer))
      resources.insert(descriptor->attributes.index);
  }
  return resources;
}

// Returns the definedness of a value that is `first` where that is undefined, and otherwise `second`.
Definedness either(const Definedness& first, const Definedness& second, Type type) {
  if (first.is_always_defined()) return second;
  Definedness both{select(differs(first.origin, 0), first.origin, second.origin), std::nullopt,
                   first.may_be_copy || second.may_be_copy};
  if (!first.bits && !second.bits) return both;
  const Expr of_first = first.bits_as(type);
  both.bits = of_first | second.bits_as(type);
  return both;
}

}  // namespace

UndefinedValues::UndefinedValues(Probes& probes)
    : p_(probes),
      has_varyings_(std::ranges::any_of(p_.source, is_varying)),
      written_resources_(written_resources_of(p_.source)),
      conditions_(p_.source, p_.module.interface),
      shadows_(p_),
      suspects_(p_.source, shadows_, {.may_be_undefined = true, .may_be_copy = has_varyings_},
                [this](const Instruction& it) { return added_by(it); }),
      states_(p_.source) {}

Suspicion UndefinedValues::added_by(const Instruction& it) const {
  if (p_.may_read_unwritten(it)) return {.may_be_undefined = true, .may_be_partial = true, .may_be_copy = true};
  if (it.op == Op::unwritten) return {.may_be_undefined = true, .may_be_copy = has_varyings_};
  if (it.op != Op::mark) return {.may_be_undefined = is_shuffle(it.op)};
  const Mark mark = mark_of(it);
  return {.may_be_undefined = makes_undefined(mark) && conditions_.may_hold(it.operands[1]),
          .may_be_copy = mark == Mark::copied_bytes || (mark == Mark::undef && has_varyings_)};
}

std::vector<Definedness> UndefinedValues::states_of(std::span<const Value> values) const {
  std::vector<Definedness> states;
  for (const Value value : values) states.push_back((*this)[value]);
  return states;
}

uint32_t UndefinedValues::carrier_of(Value receiver) {
  const auto [entry, is_new] = carriers_.try_emplace(receiver);
  if (is_new) entry->second = p_.module.add_variable({.name = "sanitizer", .size = kCarrierBytes});
  return entry->second;
}

void UndefinedValues::send(std::span<const Value> values, ValueRange receivers) {
  for (size_t i = 0; i < receivers.size(); ++i) {
    const Suspicion& suspicion = suspects_[receivers[i]];
    if (!suspicion.may_be_undefined) continue;
    const Definedness state = (*this)[values[i]];
    const uint32_t carrier = carrier_of(receivers[i]);
    p_.set(carrier, state.origin);
    if (!suspicion.may_be_partial) continue;
    const std::array<Value, 1> bits = {state.bits_as(p_.source.type(values[i]))};
    p_.out.store(p_.out.address(carrier), p_.number(0), bits, kCarriedBits);
  }
}

void UndefinedValues::receive(ValueRange receivers) {
  for (const Value receiver : receivers) {
    const Suspicion& suspicion = suspects_[receiver];
    if (!suspicion.may_be_undefined) continue;
    const uint32_t carrier = carrier_of(receiver);
    Definedness state{p_.get(carrier), std::nullopt, suspicion.may_be_copy};
    if (suspicion.may_be_partial)
      state.bits.emplace(p_.out,
                         p_.out.load(p_.source.type(receiver), p_.out.address(carrier), p_.number(0), kCarriedBits));
    states_[receiver] = state;
  }
}

bool UndefinedValues::replace(const Instruction& it) {
  if (it.op == Op::lifetime_start) {
    shadows_.forget(it);
  } else if (it.op == Op::unwritten) {
    const std::string& name = p_.module.variables[it.attributes.index].name;
    const Site site{.kind = &kUnwrittenValue, .subject = name.empty() ? "a variable" : fmt::format("'{}'", name)};
    p_.bind(it.result(), p_.out.constant(p_.source.type(it.result()), 0));
    states_[it.result()] = {p_.number(origin::of(p_.add_site(site), has_varyings_)), std::nullopt, has_varyings_};
  } else if (it.op == Op::mark) {
    p_.bind(it.result(), p_.map(it.operands[0]));
    if (suspects_[it.result()].may_be_undefined) follow_mark(it);
  }
  return it.op == Op::lifetime_start || it.op == Op::unwritten || it.op == Op::mark;
}

void UndefinedValues::follow_mark(const Instruction& mark) {
  const Expr value = p_.map(mark.operands[0]);
  const Expr condition = p_.map(mark.operands[1]);
  Definedness state = (*this)[mark.operands[0]];
  const auto clear_where = [&](Expr is_cleared) {
    state.origin = select(is_cleared, 0, state.origin);
    if (state.bits) state.bits = select(is_cleared, 0, *state.bits);
  };
  if (mark_of(mark) == Mark::weightless) {
    clear_where(condition);
  } else if (mark_of(mark) == Mark::varying) {
    const Expr is_unwritten = state.is_copy();
    p_.bind(mark.result(), select(is_unwritten, value.bits(kUnwrittenVarying), value));
    clear_where(is_unwritten);
  } else if (mark_of(mark) == Mark::copied_bytes) {
    const Expr lacks_first_byte = condition & differs(state.bits_as(value.type()) & 0xff, 0);
    state.origin = select(equal(state.origin, 0) | lacks_first_byte, state.origin, state.origin | origin::kIsCopy);
    state.may_be_copy = true;
  } else if (const Suspicion added = added_by(mark); added.may_be_undefined) {
    const uint32_t site =
        p_.add_site({.kind = &kMarked, .bytes = byte_size(value.type()), .index = mark.attributes.index});
    // An operand that is undefined already is the real cause, since it may hold anything.
    const Expr made = select(condition, p_.number(origin::of(site, added.may_be_copy)), 0);
    state = either(state, {made, std::nullopt, added.may_be_copy}, value.type());
  }
  states_[mark.result()] = state;
}

Definedness UndefinedValues::of_shuffle(const Instruction& shuffle) {
  constexpr uint32_t kWordBits = 32;
  const Expr given = p_.map(shuffle.operands[1]);
  const Expr lane = shuffle.op == Op::shuffle ? given : given ^ p_.query(Op::lane_id);
  Expr word = p_.number(0);
  for (uint32_t i = 0; i * kWordBits < p_.request.subgroup_size; ++i) {
    const Expr ballot(p_.out, p_.out.emit(Op::ballot, {p_.out.boolean(true)}, {.index = i}));
    word = select(equal(lane >> 5U, i), ballot, word);
  }
  Definedness theirs = (*this)[shuffle.operands[0]];
  if (!theirs.is_always_defined()) theirs.origin = theirs.origin.apply(shuffle.op, given);
  Definedness state = any_of(p_.out, std::array{theirs, (*this)[shuffle.operands[1]].computed()});
  state.origin = select(equal((word >> lane) & 1, 0), origin::of(p_.add_site({.kind = &kInactiveLane})), state.origin);
  return state;
}

// A subgroup operation's result is undefined if an operand is undefined in any lane that contributes to it, so the
// operands' origins go through a matching operation.
Definedness UndefinedValues::across_lanes(const Instruction& it) {
  if (is_shuffle(it.op)) return of_shuffle(it);
  const Definedness own = any_of(p_.out, states_of(it.operands));
  if (own.is_always_defined()) return own;
  if (it.op == Op::broadcast_first) return {own.origin.apply(it.op), std::nullopt, own.may_be_copy};
  const bool combines = has(it.op, Property::combines);
  return {own.origin.with(p_.out.emit(combines ? it.op : Op::reduce, {own.computed().origin},
                                      {.index = combines ? it.attributes.index : 0, .combiner = Op::umax}))};
}

// Which texels a sample takes is not known until it is lowered, so only an image that is wholly unwritten counts.
Definedness UndefinedValues::of_sample(const Instruction& sample) {
  const Definedness of_operands = any_of(p_.out, states_of(sample.operands)).computed();
  const std::optional<Expr> is_blank =
      p_.may_read_unwritten(sample) ? p_.is_never_written(sample.base()) : std::nullopt;
  if (!is_blank) return of_operands;
  const uint32_t site = p_.add_site({.kind = &kUnwrittenDeviceMemory, .subject = p_.name_of(sample.base())});
  return either(of_operands, {select(*is_blank, p_.number(origin::of(site)), 0)}, Type::i32);
}

void UndefinedValues::follow_variable(const Instruction& access, VariableShadows::Group group) {
  std::vector<Definedness> held;
  if (!access.results.empty()) {
    const Suspicion& contents = suspects_.of_group(group);
    const std::string subject = shadows_.names_its_variable(access) ? p_.name_of(access.base()) : "a variable";
    const uint32_t site = p_.add_site({.kind = &kUnwrittenRead, .subject = subject});
    held = shadows_.load(access, {contents.may_be_partial, contents.may_be_copy, origin::of(site, has_varyings_)});
    for (size_t i = 0; i < held.size(); ++i) states_[access.results[i]] = held[i];
  }
  if (!has(access.op, Property::writes)) return;
  std::vector<Definedness> stored = states_of(access.data());
  if (access.op == Op::atomic_update || access.op == Op::atomic_swap_if) {
    stored.push_back(held[0]);
    stored = {any_of(p_.out, stored).computed()};
  }
  shadows_.store(access, stored);
}

// Padding is copied along with the data round it, so a copy of unwritten memory is no bug. But memory in which nothing
// at all was written has no data, and so no padding either.
void UndefinedValues::follow_device_memory(const Instruction& read) {
  const std::optional<Expr> unwritten = p_.unwritten_bytes();
  if (!unwritten) return;
  const uint32_t site = p_.add_site({.kind = &kUnwrittenDeviceMemory, .subject = p_.name_of(read.base())});
  Expr made = p_.number(origin::of(site, true) | origin::kMayBePadding);
  if (const std::optional<Expr> is_blank = p_.is_never_written(read.base())) {
    // To write a part of a vector or a word, a shader may load the rest and put it back.
    const Instruction* descriptor = p_.source.producer(read.base(), Op::buffer);
    const bool may_put_back = descriptor != nullptr && written_resources_.contains(descriptor->attributes.index);
    made = select(*is_blank, origin::of(site, may_put_back), made);
  }
  for (uint32_t i = 0; i < read.results.size(); ++i) {
    const Type type = p_.source.type(read.results[i]);
    const bool is_texel = read.op == Op::image_load;
    const Expr bytes =
        is_texel ? *unwritten : (*unwritten >> (i * byte_size(type))) & made.bits(low_bits(byte_size(type)));
    Definedness state{select(differs(bytes, 0), made, 0), std::nullopt, true};
    if (is_integer(type) && !is_texel) state.bits = bits_of_bytes(bytes, type);
    states_[read.results[i]] = either((*this)[read.results[i]], state, type);
  }
}

void UndefinedValues::follow(const Instruction& it) {
  if (it.op == Op::mark) return;
  if (has(it.op, Property::access) || it.op == Op::image_load) {
    if (const std::optional<VariableShadows::Group> group = shadows_.group_of(it)) follow_variable(it, *group);
    if (p_.may_read_unwritten(it)) follow_device_memory(it);
    return;
  }
  if (it.results.empty() || !passes_on_definedness(it) || !suspects_[it.result()].may_be_undefined) return;
  const auto compute = [&] {
    if (is_sample(it.op)) return of_sample(it);
    if (has(it.op, Property::convergent)) return across_lanes(it);
    Exprs operands;
    for (const Value operand : it.operands) operands.push_back(p_.map(operand));
    return propagate(it.op, p_.source.type(it.result()), operands, states_of(it.operands));
  };
  const Definedness state = compute();
  for (const Value result : it.results) states_[result] = state;
}

}  // namespace lanewise::sanitizer
