// Reports accesses outside a buffer, a variable or an image. check_bounds has already guarded the first two, and the
// image operations skip a missing texel themselves. So this only words the findings, and works out whether the device's
// robustness features make them warnings.

#include <fmt/format.h>

#include "analysis/uses.h"
#include "engine/messages.h"
#include "ir/image.h"
#include "maths/integers.h"
#include "tools/sanitizer/check.h"

namespace lanewise::sanitizer {
namespace {

// The site's index is that of check_bounds's message, whose first operand takes two words.
Finding describe_overrun(const Describer& describer, const EventGroup& group) {
  const Site& site = describer.site(group.event.site);
  const std::string text = format_message(describer.module.interface.messages[site.index],
                                          std::array<Bits, 2>{group.event.wide_operand(), group.event.operands[2]});
  return describer.finding(Bug::out_of_bounds, group, text.substr(describer.module.describe(site.location).size() + 2));
}

Finding describe_texel(const Describer& describer, const EventGroup& group) {
  const Site& site = describer.site(group.event.site);
  const auto [x, y, slice] = std::bit_cast<std::array<int32_t, 3>>(group.event.operands);
  return describer.finding(
      Bug::out_of_bounds, group,
      fmt::format("a {} of texel ({}, {}, {}) is outside {}", read_or_write(site.writes), x, y, slice, site.subject));
}

constexpr SiteKind kOverrun{.describe = describe_overrun, .stray = Stray::from_object};
constexpr SiteKind kMissingTexel{.describe = describe_texel, .stray = Stray::from_object};

class BoundsCheck final : public Check {
 public:
  explicit BoundsCheck(Probes& probes)
      : p_(probes), robustness_(p_.request.shader.context().robustness), uses_(p_.source) {}

  void before(const Instruction& it) override {
    if (it.op == Op::image_load || it.op == Op::image_store || it.op == Op::image_texel) check_texel(it);
  }

  bool replace(const Instruction& it) override {
    if (it.op != Op::print || p_.module.interface.messages[it.attributes.index].kind != Message::Kind::finding)
      return false;
    const Expr place = p_.map(it.operands[0]).resize_unsigned(Type::i64);
    p_.emit_event(p_.add_site({.kind = &kOverrun, .index = it.attributes.index}),
                  {maths::low_word(place), maths::high_word(place), p_.map(it.operands[1])}, is_defined_overrun(it));
    return true;
  }

 private:
  Expr boolean(bool value) const { return {p_.out, p_.out.boolean(value)}; }
  Robustness robustness_of(uint32_t resource) const {
    return resource < robustness_.size() ? robustness_[resource] : Robustness();
  }

  // Tests whether the access is an atomic whose result is used. Vulkan's robustness features drop an atomic that is out
  // of bounds but leave its result undefined, so using the result is an error even with those features.
  bool needs_old_value(const Instruction& access) const {
    return has(access.op, Property::access) && has(access.op, Property::writes) && !access.results.empty() &&
           !uses_.of(access.result()).empty();
  }

  Expr is_defined_texel(const Instruction& it) const {
    const Instruction* descriptor = p_.source.producer(it.operands[0], Op::buffer);
    const auto needs_texel = [&](Position user) { return needs_old_value(p_.source[user]); };
    if (descriptor == nullptr ||
        (it.op == Op::image_texel && std::ranges::any_of(uses_.of(it.results[0]), needs_texel)))
      return boolean(false);
    const Robustness robustness = robustness_of(descriptor->attributes.index);
    const Expr levels(p_.out, p_.out.emit(Op::image_size, {p_.map(it.operands[0]), p_.number(0)},
                                          {.index = static_cast<uint32_t>(ImageSize::levels)}));
    const Expr has_level = p_.map(it.operands[4]) < levels;
    return select(equal(levels, 0), boolean(robustness.defines_null),
                  select(has_level, boolean(robustness.defines_overruns), boolean(robustness.defines_missing_levels)));
  }

  void check_texel(const Instruction& it) {
    const std::span<const Value> texel = it.operands.first(kTexelOperands);
    const Expr exists(p_.out, p_.find_texel(texel)[2]);
    const Site site{.kind = &kMissingTexel, .subject = p_.name_of(texel[0]), .writes = it.op != Op::image_load};
    p_.when(~exists, [&] {
      p_.emit_event(p_.add_site(site), {p_.map(texel[1]), p_.map(texel[2]), p_.map(texel[3])}, is_defined_texel(it));
    });
  }

  Expr is_defined_overrun(const Instruction& finding) const {
    const auto buffer = p_.flattening.overrun_buffers.find(finding.attributes.index);
    if (buffer == p_.flattening.overrun_buffers.end() || needs_old_value(p_.source[finding.parent + 1]))
      return boolean(false);
    if (!buffer->second) return boolean(has_robust_storage());
    const Robustness robustness = robustness_of(*buffer->second);
    if (robustness.defines_null == robustness.defines_overruns) return boolean(robustness.defines_null);
    const Expr size = p_.map(finding.operands[1]);
    return select(equal(size, 0), boolean(robustness.defines_null), boolean(robustness.defines_overruns));
  }

  // Tests whether robustness defines out-of-bounds accesses for any buffer. This decides for an access whose buffer is
  // chosen at run time, since that is always a storage buffer, and all storage buffers have the same robustness.
  bool has_robust_storage() const {
    for (size_t i = 0; i < robustness_.size(); ++i) {
      if (p_.module.interface.resources[i].kind == Resource::Kind::buffer && robustness_[i].defines_overruns)
        return true;
    }
    return false;
  }

  Probes& p_;
  std::span<const Robustness> robustness_;
  Uses uses_;
};

}  // namespace

std::unique_ptr<Check> make_bounds_check(Probes& probes) { return std::make_unique<BoundsCheck>(probes); }

}  // namespace lanewise::sanitizer
