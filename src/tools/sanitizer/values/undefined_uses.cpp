// Reports an undefined value that reaches a buffer, an image, an output, an address or a branch. Making or moving such
// a value is no bug, since shaders often compute with lanes or elements whose results they then discard.

#include <algorithm>

#include "abi/image_state.h"
#include "analysis/joins.h"
#include "maths/integers.h"
#include "tools/sanitizer/values/causes.h"
#include "tools/sanitizer/values/checks.h"
#include "tools/sanitizer/values/same_place.h"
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
      if (it.op == Op::store) ask_if_padding(it);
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
    if (it.op == Op::load && p_.may_read_unwritten(it)) loads_of_unwritten_.push_back(&it);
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

  void check_result(const Instruction& write) {
    const std::string subject = write.attributes.is_trusted ? "an output" : p_.name_of(write.base());
    if (write.op == Op::store) {
      check_store(write, subject);
      return;
    }
    std::vector<Definedness> states = values_.states_of(write.data());
    // An update makes a result of what memory held. But an `and` is how a field of a new word is cleared.
    if (write.op == Op::atomic_update && write.attributes.combiner != Op::iand)
      states.push_back(values_[write.result()]);
    report_if_undefined(states, subject);
  }

  // Returns the flags of an origin with which a store to device memory may take it. Two kinds of undefined value may be
  // stored: a copy, and what is computed from padding and put back in its place.
  uint32_t excuses_of(const Instruction& store, const Definedness& stored) const {
    const auto is_its_source = [&](const Instruction* load) { return start_at_same_place(p_.source, *load, store); };
    return (may_store_as_copy(stored, store) ? origin::kIsCopy : 0) |
           (std::ranges::any_of(loads_of_unwritten_, is_its_source) ? origin::kMayBePadding : 0);
  }

  // The host must see the memory as it is before the store, to tell whether the unwritten bytes can be padding.
  void ask_if_padding(const Instruction& store) {
    const std::vector<Definedness> states = values_.states_of(store.data());
    const Definedness any = any_of(p_.out, states);
    const uint32_t excuses = any.is_always_defined() ? 0 : excuses_of(store, any);
    if ((excuses & origin::kMayBePadding) == 0) return;
    Expr made = p_.number(0);
    for (const Definedness& state : states)
      made = select(equal(state.origin & excuses, origin::kMayBePadding), state.origin, made);
    Site site{.kind = &kUpdateOfUnwritten, .subject = p_.name_of(store.base()), .bytes = p_.source.access_bytes(store)};
    if (const Instruction* descriptor = p_.source.producer(store.base(), Op::buffer))
      site.resource = descriptor->attributes.index;
    p_.when(differs(made, 0), [&] {
      const Expr address = p_.address_of(store);
      p_.emit_event(p_.add_site(site),
                    {made >> origin::kSiteShift, maths::low_word(address), maths::high_word(address)});
      p_.flush();
    });
  }

  // The bytes of an undefined value that is excused stay unwritten, so a later use of them is still reported.
  void check_store(const Instruction& store, const std::string& subject) {
    const std::vector<Definedness> states = values_.states_of(store.data());
    const Definedness any = any_of(p_.out, states);
    p_.when(differs(any.origin, 0), [&] {
      const uint32_t excuses = excuses_of(store, any);
      if (excuses == 0) {
        report(any.origin, subject);
        return;
      }
      const Type type = p_.source.access_type(store);
      Expr kept = p_.number(0);
      Expr faulty = kept;
      for (uint32_t i = 0; i < states.size(); ++i) {
        const Expr is_excused = differs(states[i].origin & excuses, 0);
        kept = kept | (select(is_excused, states[i].bytes_as(type), 0) << (i * byte_size(type)));
        faulty = select(is_excused, faulty, faulty.apply(Op::umax, states[i].origin));
      }
      p_.when(differs(faulty, 0), [&] { report(faulty, subject); });
      p_.keep_unwritten(store, kept);
    });
  }

  // A store always takes four components, but only those that the image's format has are results.
  void check_colour(const Instruction& store) {
    const std::span<const Value> colour = store.operands.subspan(kTexelOperands);
    for (uint32_t i = 0; i < colour.size(); ++i) {
      const Definedness state = values_[colour[i]];
      const Expr made = may_store_as_copy(state, store) ? select(state.is_copy(), 0, state.origin) : state.origin;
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
  std::vector<const Instruction*> loads_of_unwritten_;  // These are the loads so far that may find unwritten bytes.
  std::map<Value, Region> tested_;  // For each origin, this is where an earlier test of it has always run.
};

}  // namespace

std::unique_ptr<Check> make_undefined_check(Probes& probes) { return std::make_unique<UndefinedCheck>(probes); }

}  // namespace lanewise::sanitizer
