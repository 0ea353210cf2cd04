// Reports a write to a constant or to a buffer that was made read-only, and a read of a buffer that was made
// write-only. The shader is compiled for the permissions of its buffers, so an access that is allowed costs nothing.

#include <fmt/format.h>

#include "analysis/joins.h"
#include "analysis/objects.h"
#include "analysis/uses.h"
#include "tools/finding.h"
#include "tools/sanitizer/values/checks.h"
#include "tools/sanitizer/values/same_place.h"
#include "tools/sweep/origin.h"

namespace lanewise::sanitizer {
namespace {

Finding describe(const Describer& describer, const EventGroup& group) {
  const Site& site = describer.site(group.event.site);
  const char* flag = site.writes ? "was made with CL_MEM_READ_ONLY" : "was made with CL_MEM_WRITE_ONLY";
  return describer.finding(Bug::forbidden_access, group,
                           fmt::format("a {} of {}, which {}", read_or_write(site.writes), site.subject,
                                       site.resource ? flag : "is constant"));
}

constexpr SiteKind kForbidden{.describe = describe};

class PermissionCheck final : public Check {
 public:
  explicit PermissionCheck(Probes& probes) : p_(probes) {}

  void before(const Instruction& it) override {
    if (!has(it.op, Property::access) || it.attributes.is_trusted) return;
    if (it.attributes.space == Space::shared || it.attributes.space == Space::private_) return;
    const Instruction* descriptor = p_.source.producer(it.base(), Op::buffer);
    for (uint32_t resource = 0; resource < p_.request.permissions.size(); ++resource) {
      const bool may_reach =
          descriptor != nullptr ? descriptor->attributes.index == resource : has_unknown_base(p_.source, it);
      if (!may_reach || !is_forbidden(it, resource)) continue;
      const Site site{.kind = &kForbidden,
                      .subject = label_of(p_.module.interface.resources[resource]),
                      .writes = p_.request.permissions[resource] == Permission::read_only,
                      .resource = resource};
      const auto report = [&] { p_.emit_event(p_.add_site(site)); };
      descriptor != nullptr ? report() : p_.when(is_in(it, resource), report);
    }
  }

  // A write to a constant is dropped, because the constant may lie in memory that cannot be written.
  bool replace(const Instruction& it) override {
    const std::optional<uint32_t> variable = accessed_variable(p_.source, it);
    if (!variable || !has(it.op, Property::writes) || p_.module.variables[*variable].space != Space::constant)
      return false;
    p_.emit_event(p_.add_site({.kind = &kForbidden, .subject = p_.name_of(it.base()), .writes = true}));
    for (const Value result : it.results) p_.bind(result, p_.out.constant(p_.source.type(result), 0));
    return true;
  }

 private:
  bool is_forbidden(const Instruction& access, uint32_t resource) {
    if (p_.module.interface.resources[resource].kind != Resource::Kind::buffer) return false;
    const Permission permission = p_.request.permissions[resource];
    if (permission == Permission::read_only) return has(access.op, Property::writes);
    if (permission != Permission::write_only || !has(access.op, Property::reads)) return false;
    if (access.op != Op::load) return true;
    if (!uses_) uses_.emplace(p_.source);
    for (size_t i = 0; i < access.results.size(); ++i) {
      if (!is_only_put_back(*uses_, access.results[i], access, i)) return true;
    }
    return false;
  }

  // clang writes one component of a vector by loading the whole vector and storing it again. That is no read, so this
  // tests whether a loaded value goes nowhere but back to where it came from.
  bool is_only_put_back(const Uses& uses, Value value, const Instruction& load, size_t component) const {
    return std::ranges::all_of(uses.of(value), [&](Position position) {
      const Instruction& user = p_.source[position];
      const auto operand = static_cast<size_t>(std::ranges::find(user.operands, value) - user.operands.begin());
      // The load's bounds check passes the value on.
      if (user.op == Op::break_) return is_only_put_back(uses, receivers_of(p_.source, user)[operand], load, component);
      return user.op == Op::store && operand == component + 2 && std::ranges::count(user.operands, value) == 1 &&
             start_at_same_place(p_.source, user, load);
    });
  }

  Expr is_in(const Instruction& access, uint32_t resource) const {
    const auto ask = [&](Op op) { return Expr(p_.out, p_.out.emit(op, {p_.number(0)}, {.index = resource})); };
    const Expr start = ask(Op::buffer).as(Type::i64);
    const Expr offset = p_.address_of(access) - start;
    return offset < ask(Op::buffer_size).resize_unsigned(Type::i64);
  }

  Probes& p_;
  std::optional<Uses> uses_;
};

}  // namespace

std::vector<Permission> permissions_of(const Interface& interface) {
  std::vector<Permission> permissions;
  for (size_t resource = 0; resource < interface.resources.size(); ++resource)
    permissions.push_back(current_origin().permission_of(resource));
  return permissions;
}

std::unique_ptr<Check> make_permission_check(Probes& probes) { return std::make_unique<PermissionCheck>(probes); }

}  // namespace lanewise::sanitizer
