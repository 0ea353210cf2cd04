// Reports an undefined value that reaches a buffer, an image, an output, an address or a branch. Making or moving such
// a value is no bug, since shaders often compute with lanes or elements whose results they then discard.

#include "abi/image_state.h"
#include "analysis/joins.h"
#include "tools/sanitizer/values/causes.h"
#include "tools/sanitizer/values/checks.h"
#include "tools/sanitizer/values/undefined_values.h"

namespace lanewise::sanitizer {
namespace {

class UndefinedCheck final : public Check {
 public:
  explicit UndefinedCheck(Probes& probes) : p_(probes), values_(probes) {}

  void enter_loop(const Instruction& loop) override { values_.receive(loop.parameters); }

  void before(const Instruction& it) override {
    values_.send(it.operands, receivers_of(p_.source, it));
    if (it.op == Op::if_) {
      require(it, it.operands, is_bounds_finding(p_.source[it.else_begin]) ? "an address" : "a branch");
    } else if (has(it.op, Property::access)) {
      require(it, it.operands.first(2), "an address");
    } else if (it.op == Op::image_load || it.op == Op::image_store || it.op == Op::image_texel) {
      require(it, it.operands.first(kTexelOperands), "an address");
      if (it.op == Op::image_store) check_colour(it);
    }
  }

  bool replace(const Instruction& it) override { return values_.replace(it); }

  void after(const Instruction& it) override {
    if (has(it.op, Property::construct)) {
      values_.receive(it.results);
      return;
    }
    values_.follow(it);
    if (!has(it.op, Property::access) || !has(it.op, Property::writes) || p_.source.variable(it.base())) return;
    if (it.attributes.space == Space::buffer) {
      check_result(it);
    } else if (it.attributes.space == Space::generic) {
      p_.when(~values_.shadows().reaches_variable(it), [&] { check_result(it); });
    }
  }

 private:
  bool is_bounds_finding(const Instruction& it) const {
    return it.op == Op::print && p_.module.interface.messages[it.attributes.index].kind == Message::Kind::finding;
  }

  void report(Expr made, const std::string& subject) {
    p_.emit_event(p_.add_site({.kind = &kUndefinedUse, .subject = subject}), {made >> origin::kSiteShift});
  }

  void report_if_undefined(std::span<const Definedness> states, const std::string& subject) {
    const Expr made = any_of(p_.out, states).origin;
    p_.when(differs(made, 0), [&] { report(made, subject); });
  }

  // An origin that has been tested on the way here would only be reported again, so it is left out.
  void require(const Instruction& user, std::span<const Value> values, const std::string& subject) {
    std::vector<Definedness> untested;
    for (const Value value : values) {
      const Definedness state = values_[value];
      if (state.is_always_defined()) continue;
      Region& covered = tested_[state.origin];
      if (covered.contains(user.position)) continue;
      covered = {user.position, Function::region_around(p_.source[user.parent], user.position).end};
      untested.push_back(state);
    }
    report_if_undefined(untested, subject);
  }

  bool may_store_as_copy(const Definedness& state, const Instruction& write) const {
    return state.may_be_copy && !write.attributes.is_trusted && !values_.has_varyings();
  }
  // Returns the state of a value that is written to device memory, except that a harmless copy counts as defined.
  Definedness unless_copy(Value value, const Instruction& write) const {
    const Definedness state = values_[value];
    return may_store_as_copy(state, write) ? Definedness{select(state.is_copy(), 0, state.origin)} : state;
  }

  void check_result(const Instruction& write) {
    const std::string subject = write.attributes.is_trusted ? "an output" : p_.name_of(write.base());
    std::vector<Definedness> states;
    for (const Value value : write.data())
      states.push_back(write.op == Op::store ? unless_copy(value, write) : values_[value]);
    // An update makes a result of what memory held. But an `and` is how a field of a new word is cleared.
    if (write.op == Op::atomic_update && write.attributes.combiner != Op::iand)
      states.push_back(values_[write.result()]);
    report_if_undefined(states, subject);
    if (write.op == Op::store) keep_copies_unwritten(write);
  }

  void keep_copies_unwritten(const Instruction& store) {
    std::vector<Definedness> states;
    for (const Value value : store.data()) states.push_back(values_[value]);
    const Definedness any = any_of(p_.out, states);
    if (!may_store_as_copy(any, store)) return;
    p_.when(differs(any.origin, 0), [&] {
      const Type type = p_.source.access_type(store);
      Expr mask = p_.number(0);
      for (uint32_t i = 0; i < states.size(); ++i)
        mask = mask | (select(states[i].is_copy(), states[i].bytes_as(type), 0) << (i * byte_size(type)));
      p_.keep_unwritten(store, mask);
    });
  }

  // A store always takes four components, but only those that the image's format has are results.
  void check_colour(const Instruction& store) {
    const std::span<const Value> colour = store.operands.subspan(kTexelOperands);
    for (uint32_t i = 0; i < colour.size(); ++i) {
      const Expr made = unless_copy(colour[i], store).origin;
      p_.when(differs(made, 0), [&] {
        const Attributes of_state{
            .displacement = static_cast<uint32_t>(offsetof(ImageState, format.channels) + (i * sizeof(Channel)) +
                                                  offsetof(Channel, bits)),
            .space = Space::constant,
            .is_trusted = true};
        const Expr bits(p_.out, p_.out.load(Type::i8, p_.map(store.base()), p_.number(0), of_state));
        p_.when(differs(bits, 0), [&] { report(made, p_.name_of(store.base())); });
      });
    }
  }

  Probes& p_;
  UndefinedValues values_;
  std::map<Value, Region> tested_;  // For each origin, this is where an earlier test of it has always run.
};

}  // namespace

std::unique_ptr<Check> make_undefined_check(Probes& probes) { return std::make_unique<UndefinedCheck>(probes); }

}  // namespace lanewise::sanitizer
