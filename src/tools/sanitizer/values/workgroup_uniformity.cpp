// Reports an OpenCL function that the work-items of a work-group do not all call equally often, with equal arguments.
//
// Comparing the arguments at the call would take a barrier, which would hide races. So each work-item keeps a hash of
// the arguments that it has given at each call, and when it ends, compares that with the hash of the first to end.

#include <algorithm>

#include "maths/integers.h"
#include "tools/sanitizer/values/checks.h"

namespace lanewise::sanitizer {
namespace {

constexpr uint32_t kMultiplier = 0x9e37'79b1;

// Says what a finding is about one kind of call.
struct Rule {
  Hint hint;
  Bug bug;
  std::string_view text;
};
constexpr auto kRules = std::to_array<Rule>({
    {Hint::async_copy, Bug::async_copy, "all the work-items must make this copy, with the same arguments"},
    {Hint::wait, Bug::async_copy, "all the work-items must wait here, for the same events"},
    {Hint::broadcast_source, Bug::not_uniform, "all the work-items must make this broadcast, from the same work-item"},
});

const Rule* rule_of(uint32_t hint) {
  const auto* found = std::ranges::find(kRules, static_cast<Hint>(hint), &Rule::hint);
  return found != kRules.end() ? found : nullptr;
}

Finding describe(const Describer& describer, const EventGroup& group) {
  const Rule& rule = *rule_of(describer.site(group.event.site).index);
  return describer.finding(rule.bug, group, std::string(rule.text));
}

constexpr SiteKind kDisagreement{.describe = describe};

Expr mixed(Expr hash, Expr word) {
  const Expr product = (hash ^ word) * kMultiplier;
  return (product ^ (product >> 15U)) + 1;
}

class WorkgroupUniformityCheck final : public Check {
 public:
  explicit WorkgroupUniformityCheck(Probes& probes) : p_(probes) {}

  void start() override {
    for (const Instruction& it : p_.source) {
      if (it.op != Op::hint || rule_of(it.attributes.index) == nullptr) continue;
      const Call call{p_.add_site({.kind = &kDisagreement, .index = it.attributes.index}), p_.add_local(),
                      p_.reserve(sizeof(uint32_t))};
      p_.plan.sites[call.site].location = it.location;
      p_.set(call.hash, p_.number(0));
      calls_.emplace(it.position, call);
    }
  }

  void before(const Instruction& it) override {
    if (const auto found = calls_.find(it.position); found != calls_.end()) note_arguments(it, found->second);
    if (!ends_invocation(p_.source, it)) return;
    for (const auto& [position, call] : calls_) compare_with_first(call);
  }

 private:
  struct Call {
    uint32_t site;
    uint32_t hash;        // This is a private variable.
    uint32_t first_hash;  // This is an offset in the thread's memory, which holds 0 until a work-item has ended.
  };

  void note_arguments(const Instruction& hint, const Call& call) const {
    Expr hash = p_.get(call.hash);
    for (const Value operand : hint.operands) {
      const Expr bits = p_.map(operand).as_integer();
      hash = mixed(hash, bits.resize_unsigned(Type::i32));
      if (bits.type() == Type::i64) hash = mixed(hash, maths::high_word(bits));
    }
    p_.set(call.hash, hash);
  }

  void compare_with_first(const Call& call) const {
    const Expr own = p_.get(call.hash) | 1;
    const std::array<Value, 4> operands = {p_.thread(), p_.number(call.first_hash), p_.number(0), own};
    const Expr first =
        own.with(p_.out.emit(Op::atomic_swap_if, Type::i32, operands, {.scope = Scope::workgroup, .is_trusted = true}));
    const Expr is_later = differs(first, 0);
    p_.when(is_later & differs(first, own), [&] { p_.emit_event(call.site); });
  }

  Probes& p_;
  std::map<Position, Call> calls_;
};

}  // namespace

std::unique_ptr<Check> make_workgroup_uniformity_check(Probes& probes) {
  return std::make_unique<WorkgroupUniformityCheck>(probes);
}

}  // namespace lanewise::sanitizer
