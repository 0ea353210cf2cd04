// Reports the use of a descriptor that the program never wrote. No feature makes that safe, whereas nullDescriptor does
// so for one that was written as null. A binding is checked only in the variants for which it may have such a
// descriptor.

#include <fmt/format.h>

#include "tools/finding.h"
#include "tools/sanitizer/values/checks.h"

namespace lanewise::sanitizer {
namespace {

// A longer array is always checked, which costs less than searching it before each dispatch.
constexpr uint32_t kLongestSearched = 64;

Finding describe(const Describer& describer, const EventGroup& group) {
  const Site& site = describer.site(group.event.site);
  const Resource& resource = describer.module.interface.resources[site.index];
  const std::string which =
      resource.count == 1 ? "the descriptor" : fmt::format("descriptor {}", group.event.operands[0]);
  return describer.finding(Bug::unwritten_descriptor, group,
                           fmt::format("{} of {} was never written", which, label_of(resource)));
}

constexpr SiteKind kUnwrittenDescriptor{.describe = describe, .stray = Stray::from_any_memory};

class DescriptorCheck final : public Check {
 public:
  explicit DescriptorCheck(Probes& probes) : p_(probes) {}

  void before(const Instruction& it) override {
    if (!is_hint(it, Hint::descriptor_use)) return;
    const auto index = static_cast<uint32_t>(p_.source.constant(it.operands[1]).value_or(0));
    if (!p_.request.may_lack_descriptors[index]) return;
    const Resource& resource = p_.module.interface.resources[index];
    const Expr element = p_.map(it.operands[0]).apply(Op::umin, resource.count - 1);
    const auto ask = [&](Op op) { return element.with(p_.out.emit(op, {element}, {.index = index})); };
    // A null buffer has no size either, but a null image or sampler has the size of its state.
    const auto address = static_cast<double>(std::bit_cast<uintptr_t>(unwritten_buffer().address));
    const Expr is_missing = resource.kind == Resource::Kind::buffer ? equal(ask(Op::buffer).as(Type::i64), address)
                                                                    : equal(ask(Op::buffer_size), 0);
    p_.when(is_missing,
            [&] { p_.emit_event(p_.add_site({.kind = &kUnwrittenDescriptor, .index = index}), {element}); });
  }

 private:
  Probes& p_;
};

}  // namespace

std::vector<bool> may_lack_descriptors(const Interface& interface, const Dispatch& dispatch) {
  std::vector<bool> may_lack;
  for (size_t resource = 0; resource < interface.resources.size(); ++resource) {
    const uint32_t count = interface.resources[resource].count;
    may_lack.push_back(count > kLongestSearched ||
                       std::ranges::any_of(std::span(dispatch.resources[resource], count), is_unwritten));
  }
  return may_lack;
}

std::unique_ptr<Check> make_descriptor_check(Probes& probes) { return std::make_unique<DescriptorCheck>(probes); }

}  // namespace lanewise::sanitizer
