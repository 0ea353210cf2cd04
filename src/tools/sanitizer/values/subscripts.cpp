// Reports an index that strays from its array into the next member or row. Such an access stays within its buffer or
// variable, so it passes the bounds check, and is still made.

#include <fmt/format.h>

#include "analysis/ranges.h"
#include "tools/sanitizer/values/checks.h"

namespace lanewise::sanitizer {
namespace {

// The site's index is 1 if the language limits the harm.
Finding describe(const Describer& describer, const EventGroup& group) {
  const auto [index, length, unused] = group.event.operands;
  Finding finding = describer.finding(Bug::out_of_bounds, group,
                                      fmt::format("index {} is outside an array of {} element{}",
                                                  static_cast<int32_t>(index), length, length == 1 ? "" : "s"));
  finding.is_warning = describer.site(group.event.site).index != 0;
  return finding;
}

constexpr SiteKind kStrayIndex{.describe = describe, .stray = Stray::from_array};

class SubscriptCheck final : public Check {
 public:
  explicit SubscriptCheck(Probes& probes) : p_(probes), ranges_(p_.source, p_.module.interface) {}

  void before(const Instruction& it) override {
    if (!is_hint(it, Hint::subscript) || ranges_[it.operands[0]].max < ranges_[it.operands[1]].min) return;
    const Expr index = p_.map(it.operands[0]);
    const Expr length = p_.map(it.operands[1]);
    const auto is_harmless = static_cast<uint32_t>(p_.source.constant(it.operands[2]).value_or(0));
    p_.when(length <= index, [&] {
      p_.emit_event(p_.add_site({.kind = &kStrayIndex, .index = is_harmless}),
                    {clamp(index, INT32_MIN, INT32_MAX).resize_unsigned(Type::i32), length.resize_unsigned(Type::i32)});
    });
  }

 private:
  Probes& p_;
  Ranges ranges_;
};

}  // namespace

std::unique_ptr<Check> make_subscript_check(Probes& probes) { return std::make_unique<SubscriptCheck>(probes); }

}  // namespace lanewise::sanitizer
