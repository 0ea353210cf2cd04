// Reports an undefined value that reaches a buffer, an image, an address or a branch.

#include <fmt/format.h>

#include "analysis/joins.h"
#include "tools/sanitizer/undefined.h"

namespace lanewise::sanitizer {
namespace {

Finding describe_use(const Describer& describer, const EventGroup& group) {
  const uint32_t source = group.event.operands[0];
  const Site& origin = describer.site(source);
  const Site& site = describer.site(group.event.site);
  const Diagnostic use = describer.remark(
      group.event.site, fmt::format("the value reaches {}, in {}", site.subject, describer.who(group)));
  const auto made_by = [&](Bug bug, const std::string& text) {
    // The code that copies out a stage's outputs is generated, so the use has no line for a note to point to.
    if (site.location == Location{})
      return Finding{bug, describer.remark(source, fmt::format("{}; {}", text, use.text))};
    return Finding{bug, describer.remark(source, text), {use}};
  };
  if (origin.kind == &kShift)
    return made_by(Bug::wide_shift, fmt::format("a {0}-bit value is shifted by {0} or more", 8 * origin.bytes));
  if (origin.kind == &kShuffle) {
    return made_by(Bug::inactive_lane, fmt::format("this reads a lane that is inactive, or that a subgroup of {} lacks",
                                                   describer.subgroup_size));
  }
  if (origin.writes)
    return made_by(Bug::uninitialised, fmt::format("{} is written here, but not wholly or not always", origin.subject));
  const std::string text = fmt::format("a read of {}, which nothing wrote", origin.subject);
  // A variable that was promoted to SSA values has no load left to point to, so the finding points to the use.
  if (origin.location == Location{})
    return {Bug::uninitialised, describer.remark(group.event.site, fmt::format("{}; {}", text, use.text))};
  return made_by(Bug::uninitialised, text);
}

class UndefinedCheck final : public Check {
 public:
  explicit UndefinedCheck(Probes& probes) : p_(probes), tracker_(probes) {}

  void start() override { tracker_.start(); }
  void enter_loop(const Instruction& loop) override { tracker_.receive(loop.parameters); }

  void before(const Instruction& it) override {
    if (it.op == Op::if_) {
      tracker_.require(it.operands, is_bounds_finding(p_.source[it.else_begin]) ? "an address" : "a branch");
    } else if (it.op == Op::loop) {
      tracker_.send(it.operands, it.parameters);
    } else if (has(it.op, Property::terminator)) {
      tracker_.send(it.operands, receivers_of(p_.source, it));
    } else if (has(it.op, Property::access)) {
      tracker_.require(it.operands.first(2), "an address");
      if (it.attributes.space == Space::buffer)
        tracker_.require(it.data(), it.attributes.is_trusted ? "an output" : p_.name_of(it.base()));
    } else if (it.op == Op::image_load || it.op == Op::image_store || it.op == Op::image_texel) {
      tracker_.require(it.operands.first(kTexelOperands), "an address");
      tracker_.require(it.operands.subspan(kTexelOperands), p_.name_of(it.operands[0]));
    }
  }

  bool replace(const Instruction& it) override {
    if (!tracker_.loads_marker(it)) return false;
    p_.bind(it.result(), p_.out.constant(p_.source.type(it.result()), 0));
    return true;
  }

  void after(const Instruction& it) override {
    has(it.op, Property::construct) ? tracker_.receive(it.results) : tracker_.follow(it);
  }

 private:
  bool is_bounds_finding(const Instruction& it) const {
    return it.op == Op::print && p_.module.interface.messages[it.attributes.index].kind == Message::Kind::finding;
  }

  Probes& p_;
  UndefinedValueTracker tracker_;
};

}  // namespace

constinit const SiteKind kUse{.describe = describe_use, .names_other_site = true};

std::unique_ptr<Check> make_undefined_check(Probes& probes) { return std::make_unique<UndefinedCheck>(probes); }

}  // namespace lanewise::sanitizer
