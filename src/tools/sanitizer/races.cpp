#include "tools/sanitizer/races.h"

#include <algorithm>

#include "support/bits.h"
#include "support/error.h"

namespace lanewise::sanitizer {
namespace {

constexpr unsigned kArrivalEpochBits = 8;

constexpr uint32_t number_of(Scope scope) { return static_cast<uint32_t>(scope); }
Expr field_of(Expr key, BitField field) { return (key >> field.first) & field.largest(); }
Expr bits_of(Expr value) { return value.type() == Type::i1 ? value : value.as_integer(); }

bool is_subgroup_barrier(const Instruction& it) {
  return it.op == Op::barrier && it.attributes.scope == Scope::subgroup;
}
bool is_barrier(const Instruction& it) { return it.op == Op::barrier && it.attributes.scope >= Scope::subgroup; }
bool is_atomic_access(const Instruction& it) { return has(it.op, Property::atomic) && has(it.op, Property::access); }
bool is_coherent(const Instruction& it) {
  return (it.op == Op::load || it.op == Op::store) && it.attributes.is_volatile;
}
bool may_order(const Instruction& it) {
  return has(it.op, Property::atomic) && it.attributes.ordering != Ordering::relaxed &&
         (it.op != Op::barrier || it.attributes.scope == Scope::device);
}
uint32_t scope_of(const Instruction& access) {
  return is_atomic_access(access) ? number_of(access.attributes.scope) : 0;
}

}  // namespace

// Locates the shadow cells of the granules that one access touches.
struct RaceChecks::Cells {
  uint32_t site;
  uint32_t count;
  uint32_t granule_bytes;
  Expr start;   // This is the first granule's offset in the shader's memory.
  Expr offset;  // This is the offset of that granule's cell in each plane.
  Expr element;
  std::vector<std::pair<Value, uint32_t>> planes;  // Each plane is given as a base and a displacement.

  bool has_stamps() const { return planes.size() == kPlanes; }
  Expr load(const Probes& p, Plane plane, uint32_t granule) const {
    const auto [base, displacement] = planes[static_cast<size_t>(plane)];
    return p.load(base, offset, displacement + (granule * kCellBytes));
  }
  void store(const Probes& p, Plane plane, uint32_t granule, Value value) const {
    const auto [base, displacement] = planes[static_cast<size_t>(plane)];
    p.store(base, offset, displacement + (granule * kCellBytes), value);
  }
};

RaceChecks::RaceChecks(Probes& probes)
    : p_(probes),
      granules_(granules_of_variables(p_.module)),
      has_barriers_(std::ranges::any_of(p_.source, is_barrier)),
      has_subgroup_barriers_(std::ranges::any_of(p_.source, is_subgroup_barrier)),
      has_legacy_atomics_(p_.module.interface.stage == Stage::kernel && std::ranges::any_of(p_.source, is_coherent)),
      synchronizes_(std::ranges::any_of(p_.source, is_atomic_access) &&
                    (has_legacy_atomics_ || std::ranges::any_of(p_.source, may_order))),
      epoch_(p_.add_local()),
      time_(p_.add_local()),
      epoch_start_(p_.add_local()),
      read_scope_(p_.add_local()),
      arrivals_(p_.reserve(2 * kCellBytes * p_.module.interface.invocations())),
      latest_times_(p_.reserve(2 * kCellBytes)) {}

void RaceChecks::start() {
  p_.set(epoch_, p_.number(1));
  p_.set(time_, p_.number(1));
  p_.set(epoch_start_, p_.number(1));
  p_.set(read_scope_, p_.number(0));
}

std::optional<RaceChecks::Cells> RaceChecks::cells_of(const Instruction& access) {
  Site site{.kind = Site::Kind::access,
            .subject = p_.name_of(access.base()),
            .writes = has(access.op, Property::writes),
            .is_atomic = is_atomic_access(access),
            .bytes = p_.source.access_bytes(access)};
  const std::optional<uint32_t> variable = p_.source.variable(access.base());
  const Instruction* buffer = p_.source.producer(access.base(), Op::buffer);
  Expr element = p_.number(0);
  std::vector<std::pair<Value, uint32_t>> planes;
  if (variable && p_.module.variables[*variable].space == Space::shared) {
    site.granule = granules_[*variable];
    site.plane_bytes = divide_up(p_.module.variables[*variable].size, site.granule) * kCellBytes;
    const auto [entry, is_new] = shared_cells_.try_emplace(*variable);
    if (is_new) entry->second = p_.reserve(kSharedPlanes * site.plane_bytes);
    site.index = entry->second;
    for (uint32_t i = 0; i < kSharedPlanes; ++i) planes.emplace_back(p_.thread(), site.index + (i * site.plane_bytes));
  } else if (buffer != nullptr && p_.request.granules[buffer->attributes.index] != 0) {
    const uint32_t resource = buffer->attributes.index;
    site.resource = resource;
    site.granule = p_.request.granules[resource];
    element = p_.map(buffer->operands[0]);
    for (uint32_t i = 0; i < kPlanes; ++i)
      planes.emplace_back(p_.out.emit(Op::buffer, {element}, {.index = p_.plan.first_planes[resource] + i}), 0);
  } else {
    return std::nullopt;
  }
  Expr offset = p_.offset_of(access);
  if (byte_size(p_.source.access_type(access)) < site.granule) offset = offset & offset.bits(~Bits{site.granule - 1});
  Expr cell = cell_at(offset, site.granule);
  if (site.resource && p_.request.has_wide_planes) {
    const Expr wide = cell_at(offset.resize_unsigned(Type::i64), site.granule);
    for (auto& [base, displacement] : planes) base = (wide.with(base).as(Type::i64) + wide).as(Type::ptr);
    cell = p_.number(0);
  }
  const uint32_t number = p_.add_site(site);
  if (number > key::kSite.largest())
    fail("{}: the sanitizer takes at most {} checks in a shader", p_.module.name, key::kSite.largest());
  return Cells{number, divide_up(site.bytes, site.granule), site.granule, offset, cell, element, planes};
}

Expr RaceChecks::stamp(uint32_t field) const {
  return {p_.out, p_.out.load(Type::i32, p_.thread(), p_.number(field), {.read_only = true})};
}

// Emits a test that no barrier covering `scope` has been passed since the earlier access that the shadow cells
// describe. The test is false if the cells are still zero, which means that there was no earlier access.
Expr RaceChecks::is_unordered(const Cells& cells, Plane keys, uint32_t granule, Expr key, Expr scope) const {
  if (!has_barriers_) return differs(key, 0);
  const Expr then = cells.load(p_, keys == Plane::read_key ? Plane::read_time : Plane::write_time, granule);
  const Expr is_now = equal(then, p_.get(time_));
  if (!has_subgroup_barriers_) return is_now;
  return (p_.get(epoch_start_) <= then) & (is_now | (number_of(Scope::subgroup) < scope));
}

// Returns the smallest scope that holds both this invocation and those whose earlier access the shadow cells describe.
// The result is 0 if a barrier orders the accesses, or if the same invocation made both.
Expr RaceChecks::distance(const Cells& cells, Plane keys, uint32_t granule, Expr key) const {
  const Expr other = field_of(key, key::kInvocation) ^ p_.query(Op::local_index);
  Expr scope = select(other < p_.request.subgroup_size, other.apply(Op::umin, number_of(Scope::subgroup)),
                      number_of(Scope::workgroup));
  const Expr reader_scope = keys == Plane::read_key ? field_of(key, key::kReaderScope) : p_.number(0);
  if (keys == Plane::read_key) scope = scope.apply(Op::umax, reader_scope);
  const Expr is_live = is_unordered(cells, keys, granule, key, scope);
  if (!cells.has_stamps()) return select(is_live, scope, 0);

  const Expr theirs = cells.load(p_, keys == Plane::read_key ? Plane::read_stamp : Plane::write_stamp, granule);
  const Expr is_own =
      equal(theirs, stamp(offsetof(ThreadHeader, own_stamp))) & (reader_scope < number_of(Scope::device));
  return select(is_own, select(is_live, scope, 0),
                select(theirs < stamp(offsetof(ThreadHeader, first_stamp)), 0, p_.number(number_of(Scope::device))));
}

Expr RaceChecks::differs_from_memory(const Instruction& store) const {
  const ValueRange held = p_.out.append(Op::load, std::array<Value, 2>{p_.map(store.base()), p_.map(store.offset())},
                                        p_.source.types(store.data()), store.attributes);
  Expr any(p_.out, p_.out.boolean(false));
  for (size_t i = 0; i < held.size(); ++i)
    any = any | differs(bits_of(any.with(held[i])), bits_of(p_.map(store.data()[i])));
  return any;
}

// Emits code that reports a race between the access and the last write or read in its cells, as `conflict` chooses. Two
// reads never race, and a store of the value that is already in memory does not race with a write. Returns the
// distance() of each granule.
std::vector<Expr> RaceChecks::check(const Instruction& access, const Cells& cells, Conflict conflict) {
  std::vector<Expr> distances;
  const Plane keys = conflict == Conflict::with_write ? Plane::write_key : Plane::read_key;
  Expr any(p_.out, p_.out.boolean(false));
  Expr place = p_.number(0);
  for (uint32_t granule = 0; granule < cells.count; ++granule) {
    const Expr key = cells.load(p_, keys, granule);
    distances.push_back(distance(cells, keys, granule, key));
    const Expr allowed =
        scope_of(access) == 0 ? p_.number(0) : field_of(key, key::kScope).apply(Op::umin, scope_of(access));
    const Expr races = allowed < distances.back();
    any = granule == 0 ? races : any | races;
    if (granule != 0) place = select(races, granule * cells.granule_bytes, place);
  }
  if (conflict == Conflict::with_read && !has(access.op, Property::writes)) return distances;
  const auto report = [&] {
    p_.emit_event(cells.site, {cells.start + place, cells.element, p_.number(static_cast<uint32_t>(conflict))});
  };
  const bool may_repeat_a_write = conflict == Conflict::with_write && access.op == Op::store;
  p_.when(any, [&] { may_repeat_a_write ? p_.when(differs_from_memory(access), report) : report(); });
  return distances;
}

// Emits the stores that describe this access in the shadow cells. The stamp, which identifies the workgroup, is stored
// last, so that another thread never sees the new stamp beside the key of an older access.
void RaceChecks::record(const Instruction& access, const Cells& cells, std::span<const Expr> reader_scopes) const {
  const bool writes = has(access.op, Property::writes);
  const Expr key =
      p_.query(Op::local_index) | ((scope_of(access) << key::kScope.first) | (cells.site << key::kSite.first));
  for (uint32_t granule = 0; granule < cells.count; ++granule) {
    // A write always replaces the cell's value. A read replaces it only if its reader scope is 0, which means that it
    // is ordered after the earlier read. Otherwise the cell gets `kept(old value)`, so the earlier reader is
    // remembered.
    const auto put = [&](Plane of_writes, Plane of_reads, Expr own, const auto& kept) {
      const Expr value =
          writes ? own : select(equal(reader_scopes[granule], 0), own, kept(cells.load(p_, of_reads, granule)));
      cells.store(p_, writes ? of_writes : of_reads, granule, value);
    };
    put(Plane::write_key, Plane::read_key, key, [&](Expr old) {
      return (old & old.bits(~Bits{key::kReaderScope.mask()})) | (reader_scopes[granule] << key::kReaderScope.first);
    });
    if (has_barriers_) put(Plane::write_time, Plane::read_time, p_.get(time_), std::identity());
    if (cells.has_stamps())
      put(Plane::write_stamp, Plane::read_stamp, stamp(offsetof(ThreadHeader, own_stamp)), std::identity());
  }
}

void RaceChecks::access(const Instruction& access, const std::function<void()>& perform) {
  const std::optional<Cells> cells = cells_of(access);
  if (!cells) {
    perform();
    return;
  }
  // The shader's store comes after the update of the shadow cells, and its load comes before the cells are checked. So
  // a load that sees another thread's store also finds that store in the cells.
  if (!has(access.op, Property::writes)) perform();
  p_.unless_helper([&] {
    check(access, *cells, Conflict::with_write);
    record(access, *cells, check(access, *cells, Conflict::with_read));
  });
  if (has(access.op, Property::writes)) perform();
  if (access.op != Op::store) return;
  // Lanes that store to one address in the same instruction all checked the shadow cells before any updated them, so
  // they missed each other. Only one lane's value stays in memory, so a lane that reads back another value has raced.
  p_.when(differs_from_memory(access), [&] {
    p_.emit_event(cells->site,
                  {cells->start, cells->element, p_.number(static_cast<uint32_t>(Conflict::within_instruction))});
  });
}

// Emits a workgroup barrier, and advances the logical clock `time_`. Subgroup barriers advance each subgroup's clock
// separately, so the subgroups gather their maximum in memory and all continue from it. One subgroup may reach the next
// barrier before another has read that maximum, so successive barriers alternate between two words for it.
void RaceChecks::pass_workgroup_barrier(const std::function<void()>& perform) {
  const Expr epoch = p_.get(epoch_);
  const Expr place = (epoch & 1) * kCellBytes;
  if (has_subgroup_barriers_) {
    const Value latest = p_.out.emit(Op::reduce, {p_.get(time_)}, {.combiner = Op::umax});
    p_.when(p_.query(Op::elect), [&] {
      p_.out.append(Op::atomic_update, std::array<Value, 3>{p_.thread(), place, latest}, std::array{Type::i32},
                    {.displacement = latest_times_, .combiner = Op::umax, .scope = Scope::workgroup});
    });
  }
  perform();
  const Expr start = (has_subgroup_barriers_ ? p_.load(p_.thread(), place, latest_times_) : epoch) + 1;
  p_.set(epoch_, epoch + 1);
  p_.set(epoch_start_, start);
  p_.set(time_, start);
}

// To find a divergent barrier, each invocation writes down which barrier it has reached, and afterwards checks that the
// next invocation wrote the same. That one may already be a barrier ahead, so barriers alternate between two lists.
void RaceChecks::barrier(const Instruction& barrier, const std::function<void()>& perform) {
  if (barrier.attributes.scope < Scope::workgroup) {
    perform();
    if (is_subgroup_barrier(barrier))
      p_.set(time_, Expr(p_.out, p_.out.emit(Op::reduce, {p_.get(time_)}, {.combiner = Op::umax})) + 1);
    return;
  }
  const uint32_t site = p_.add_site({.kind = Site::Kind::barrier});
  const uint32_t invocations = p_.module.interface.invocations();
  const Expr epoch = p_.get(epoch_);
  const Expr own = p_.query(Op::local_index);
  const Expr list = (epoch & 1) * invocations;
  const Expr signature = (epoch & low_bits(kArrivalEpochBits)) | (site << kArrivalEpochBits);
  p_.store(p_.thread(), (list + own) * kCellBytes, arrivals_, signature);
  pass_workgroup_barrier(perform);
  const Expr next = p_.load(p_.thread(), (list + (own + 1).apply(Op::urem, invocations)) * kCellBytes, arrivals_);
  p_.when(differs(next, signature), [&] {
    const Expr is_current = equal((next ^ signature) & low_bits(kArrivalEpochBits), 0);
    p_.emit_event(site, {select(is_current, next >> kArrivalEpochBits, 0)});
  });
}

// The memory models before Vulkan's have no acquire, so in any shader a coherent or volatile access after an atomic
// read is treated as an acquire. OpenCL 1.2 has no release either, so in an OpenCL kernel with such accesses every
// atomic write is treated as a release.
void RaceChecks::synchronize(const Instruction& it) {
  if (!synchronizes_) return;
  const Expr scope = p_.number(number_of(it.attributes.scope));
  Ordering ordering = may_order(it) ? it.attributes.ordering : Ordering::relaxed;
  if (has_legacy_atomics_ && ordering == Ordering::relaxed && is_atomic_access(it) && has(it.op, Property::writes))
    ordering = Ordering::release;
  if (ordering >= Ordering::release) p_.emit_event(p_.add_site({.kind = Site::Kind::release}), {scope});
  if (is_atomic_access(it) && has(it.op, Property::reads)) {
    p_.set(read_scope_, p_.get(read_scope_).apply(Op::umax, scope));
  }
  if (!is_coherent(it) && (ordering == Ordering::relaxed || ordering == Ordering::release)) return;
  const Expr acquired = p_.get(read_scope_).apply(Op::umin, scope);
  p_.when(differs(acquired, 0), [&] { p_.emit_event(p_.add_site({.kind = Site::Kind::acquire}), {acquired}); });
}

}  // namespace lanewise::sanitizer
