// Reports a value that differs between the lanes of a subgroup where it must not, and an OpenCL collective function
// that only some of a subgroup's lanes call. Lanewise gives each lane what it asks for. A GPU that keeps such a value
// in a scalar register gives every lane what the first one asked for.

#include <fmt/format.h>

#include "analysis/uniformity.h"
#include "tools/finding.h"
#include "tools/sanitizer/values/checks.h"

namespace lanewise::sanitizer {
namespace {

constexpr uint32_t kQuad = 4;

// A finding's words take what one lane has, what another has, and the name of the resource.
struct Wording {
  Hint hint;
  std::string_view text;
};
constexpr auto kWordings = std::to_array<Wording>({
    {Hint::descriptor_index,
     "the index into {2} is {0} here and {1} in another lane, so it needs nonuniformEXT or NonUniformResourceIndex"},
    {Hint::broadcast_lane,
     "a broadcast's lane must be the same in every lane, but is {0} here and {1} in another; a "
     "shuffle has no such rule"},
    {Hint::quad_lane,
     "a quad broadcast's lane must be the same throughout the quad, but is {0} here and {1} in another"},
    {Hint::rotation, "a rotation's distance must be the same in every lane, but is {0} here and {1} in another"},
    {Hint::ballot, "a ballot to invert must be the same in every lane, but has {0:#x} here and {1:#x} in another"},
    {Hint::whole_subgroup, "all {0} work-items of the sub-group must call this together, but only {1} did"},
});

const Wording* wording_of(uint32_t hint) {
  const auto* found = std::ranges::find(kWordings, static_cast<Hint>(hint), &Wording::hint);
  return found != kWordings.end() ? found : nullptr;
}

Finding describe(const Describer& describer, const EventGroup& group) {
  const Site& site = describer.site(group.event.site);
  const auto [own, other, unused] = group.event.operands;
  return describer.finding(Bug::not_uniform, group,
                           fmt::format(fmt::runtime(wording_of(site.index)->text), own, other, site.subject));
}

constexpr SiteKind kNotUniform{.describe = describe};

class SubgroupUniformityCheck final : public Check {
 public:
  explicit SubgroupUniformityCheck(Probes& probes) : p_(probes) {}

  void before(const Instruction& it) override {
    if (it.op != Op::hint || wording_of(it.attributes.index) == nullptr) return;
    Site site{.kind = &kNotUniform, .index = it.attributes.index};
    if (is_hint(it, Hint::whole_subgroup)) {
      compare(site, p_.map(it.operands[0]), p_.out.emit(Op::reduce, {p_.number(1)}, {.combiner = Op::iadd}));
      return;
    }
    if (is_hint(it, Hint::descriptor_index))
      site.subject = label_of(p_.module.interface.resources[p_.source.constant(it.operands[1]).value_or(0)]);
    const uint32_t size = p_.request.subgroup_size;
    const Uniformity& uniformity = uniformity_ ? *uniformity_ : uniformity_.emplace(p_.source, size, size);
    for (const Value operand : it.operands) {
      if (uniformity.is_uniform(operand)) continue;
      const Expr own = p_.map(operand);
      compare(site, own,
              is_hint(it, Hint::quad_lane)
                  ? p_.out.emit(Op::reduce_cluster, {own}, {.index = kQuad, .combiner = Op::umin})
                  : p_.out.emit(Op::broadcast_first, {own}));
    }
  }

 private:
  void compare(const Site& site, Expr own, Value other) {
    p_.when(differs(own, own.with(other)), [&] { p_.emit_event(p_.add_site(site), {own, other}); });
  }

  Probes& p_;
  std::optional<Uniformity> uniformity_;
};

}  // namespace

std::unique_ptr<Check> make_subgroup_uniformity_check(Probes& probes) {
  return std::make_unique<SubgroupUniformityCheck>(probes);
}

}  // namespace lanewise::sanitizer
