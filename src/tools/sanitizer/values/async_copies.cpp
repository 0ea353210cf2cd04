// Reports an access to memory that an asynchronous copy is still using, a copy that is never awaited, and a wait for
// something that is no copy's event.
//
// Lanewise makes each copy at once, but a GPU may make it at any time up to the wait, even after a barrier. So each
// work-item keeps a table of the copies that it has not yet awaited, and tests its accesses against them.

#include <fmt/format.h>

#include "tools/sanitizer/values/checks.h"

namespace lanewise::sanitizer {
namespace {

// A table has room for this many copies from one place in the kernel. Any more share the last entry.
constexpr uint32_t kEntries = 32;

// An entry holds the operands of its Hint::async_copy as 64-bit fields, but with the event that the copy was given.
enum class Field : uint8_t { target, source, element_bytes, count, target_stride, source_stride, event };
constexpr uint32_t kFields = 7;

// The site's index is the copy's site.
Finding describe_early_access(const Describer& describer, const EventGroup& group) {
  const Site& site = describer.site(group.event.site);
  Finding finding = describer.finding(Bug::async_copy, group,
                                      fmt::format("a {} of {} comes before the wait for a copy that uses it",
                                                  read_or_write(site.writes), site.subject));
  finding.notes.push_back(describer.remark(site.index, "the copy starts here"));
  return finding;
}

Finding describe_unawaited(const Describer& describer, const EventGroup& group) {
  return describer.finding(Bug::async_copy, group, "the kernel ends without waiting for this copy");
}

Finding describe_bad_event(const Describer& describer, const EventGroup& group) {
  return describer.finding(Bug::async_copy, group, "this waits for an event that no copy gave");
}

constexpr SiteKind kEarlyAccess{.describe = describe_early_access};
constexpr SiteKind kUnawaited{.describe = describe_unawaited};
constexpr SiteKind kBadEvent{.describe = describe_bad_event};

// Returns the variable or the descriptor that a pointer points into, if that is known.
std::optional<Value> object_of(const Function& function, Value pointer) {
  while (const Instruction* advance = function.producer(pointer, Op::advance)) pointer = advance->operands[0];
  const bool is_known = function.variable(pointer) || function.producer(pointer, Op::buffer) != nullptr;
  return is_known ? std::optional(pointer) : std::nullopt;
}

// Two of a kernel's arguments may be the same buffer, so only variables are sure to be apart.
bool may_overlap(const Function& function, Value a, Value b) {
  const std::optional<Value> of_a = object_of(function, a);
  const std::optional<Value> of_b = object_of(function, b);
  return !of_a || !of_b || function.variable(*of_a) == function.variable(*of_b);
}

class AsyncCopyCheck final : public Check {
 public:
  explicit AsyncCopyCheck(Probes& probes) : p_(probes) {}

  void start() override {
    for (const Instruction& it : p_.source) {
      if (!is_hint(it, Hint::async_copy)) continue;
      const Table table{&it, p_.add_site({.kind = &kUnawaited}), p_.add_local(),
                        p_.module.add_variable({.name = "sanitizer", .size = sizeof(uint64_t) * kEntries * kFields})};
      p_.plan.sites[table.site].location = it.location;
      p_.set(table.in_use, p_.number(0));
      tables_.push_back(table);
    }
    if (!tables_.empty()) p_.set(copies_made_.emplace(p_.add_local()), p_.number(0));
  }

  void before(const Instruction& it) override {
    if (is_hint(it, Hint::wait)) wait_for(p_.map(it.operands[0]));
    for (const Table& table : tables_) {
      if (has(it.op, Property::access) && it.attributes.space != Space::private_) check_access(it, table);
      if (ends_invocation(p_.source, it)) p_.when(differs(p_.get(table.in_use), 0), [&] { p_.emit_event(table.site); });
    }
  }

  // Events are numbered from 1. A copy that is given an event shares it.
  bool replace(const Instruction& it) override {
    const auto table = std::ranges::find(tables_, &it, &Table::copy);
    if (table == tables_.end() || !copies_made_) return false;
    const Expr number = p_.get(*copies_made_) + 1;
    p_.set(*copies_made_, number);
    const Expr given = p_.map(it.operands.back());
    const Expr event = select(equal(given, 0), number.resize_unsigned(Type::i64), given);
    const Expr in_use = p_.get(table->in_use);
    const Expr entry = (~in_use).apply(Op::trailing_zeros).apply(Op::umin, kEntries - 1);
    for (uint32_t field = 0; field < kFields; ++field) {
      const std::array<Value, 1> value = {field + 1 == kFields ? event : p_.map(it.operands[field]).as_integer()};
      p_.out.store(p_.out.address(table->entries), offset_of(entry, static_cast<Field>(field)), value, kPrivate);
    }
    p_.set(table->in_use, in_use | (entry.number(1) << entry));
    p_.bind(it.result(), event);
    return true;
  }

 private:
  // Holds the copies from one place in the kernel. The last two fields are private variables.
  struct Table {
    const Instruction* copy;
    uint32_t site;
    uint32_t in_use;  // This has a bit for each entry.
    uint32_t entries;
  };

  static Expr offset_of(Expr entry, Field field) {
    return ((entry * kFields) + static_cast<uint32_t>(field)) * sizeof(uint64_t);
  }
  Expr read(const Table& table, Expr entry, Field field) const {
    return entry.with(p_.out.load(Type::i64, p_.out.address(table.entries), offset_of(entry, field), kPrivate));
  }

  void for_each_entry(const Table& table, const std::function<void(Expr)>& action) const {
    const Instruction& loop =
        p_.out.begin_loop(std::array<Value, 1>{p_.get(table.in_use)}, {}, {.unrolling = Unrolling::unwanted});
    const Expr rest(p_.out, loop.parameters[0]);
    p_.when(equal(rest, 0), [&] { p_.out.emit_break(loop); });
    action(rest.apply(Op::trailing_zeros));
    p_.out.emit_continue(std::array<Value, 1>{rest & (rest - 1)});
    p_.out.end();
  }

  void wait_for(Expr event) {
    const Expr made = copies_made_ ? p_.get(*copies_made_) : p_.number(0);
    p_.when(made.resize_unsigned(Type::i64) <= event - 1, [&] { p_.emit_event(p_.add_site({.kind = &kBadEvent})); });
    for (const Table& table : tables_) {
      for_each_entry(table, [&](Expr entry) {
        p_.when(equal(read(table, entry, Field::event), event),
                [&] { p_.set(table.in_use, p_.get(table.in_use) & ~(entry.number(1) << entry)); });
      });
    }
  }

  // Emits a test of whether the access touches an element of one side of a copy.
  Expr touches(const Instruction& access, const Table& table, Expr entry, Field side) const {
    const uint32_t overhang = p_.source.access_bytes(access) - 1;
    const Expr stride = read(table, entry, side == Field::target ? Field::target_stride : Field::source_stride);
    const Expr width = read(table, entry, Field::element_bytes) + overhang;
    const Expr count = read(table, entry, Field::count);
    const Expr last_byte = p_.address_of(access) + overhang;
    const Expr distance = last_byte - read(table, entry, side);
    const Expr is_near = differs(count, 0) & (distance < ((count - 1) * stride) + width);
    return p_.choose(
        is_near, Type::i1, [&] { return distance.apply(Op::urem, stride) < width; }, [&] { return is_near; });
  }

  void check_access(const Instruction& access, const Table& table) {
    const bool writes = has(access.op, Property::writes);
    for (const Field side : {Field::target, Field::source}) {
      if (side == Field::source && !writes) continue;
      if (!may_overlap(p_.source, access.base(), table.copy->operands[static_cast<size_t>(side)])) continue;
      const Site site{
          .kind = &kEarlyAccess, .subject = p_.name_of(access.base()), .writes = writes, .index = table.site};
      for_each_entry(table, [&](Expr entry) {
        p_.when(touches(access, table, entry, side), [&] { p_.emit_event(p_.add_site(site)); });
      });
    }
  }

  Probes& p_;
  std::vector<Table> tables_;
  std::optional<uint32_t> copies_made_;  // This is a private variable.
};

}  // namespace

std::unique_ptr<Check> make_async_copy_check(Probes& probes) { return std::make_unique<AsyncCopyCheck>(probes); }

}  // namespace lanewise::sanitizer
