#include "tools/sanitizer/races/happens_before.h"

#include <set>

namespace lanewise::sanitizer {
namespace {

constexpr std::array kScopes = {Scope::subgroup, Scope::workgroup, Scope::device};
constexpr Fence::ByStorage kAllStorage = {Scope::device, Scope::device, Scope::device};
// A key with this added stands for only the atomic accesses of its party.
constexpr uint64_t kOnlyAtomics = Party::kCodes;
constexpr uint64_t kKeysInWorkgroup = 2 * kOnlyAtomics;
constexpr uint64_t kWholeDevice = UINT64_MAX;

size_t slot_of(Scope scope) { return static_cast<size_t>(scope) - static_cast<size_t>(Scope::subgroup); }

// Returns the scopes in which the shader's atomics can pass something on. Each is the narrower of an atomic's scope and
// a fence's, so it is one that some instruction names.
std::vector<Scope> scopes_in(const InstrumentedLayout& plan) {
  std::set<Scope> scopes;
  const auto add = [&](const Fence& fence) {
    scopes.insert(fence.releases.begin(), fence.releases.end());
    scopes.insert(fence.acquires.begin(), fence.acquires.end());
  };
  for (const Fence& fence : plan.fences) add(fence);
  for (const TracedBarrier& barrier : plan.barriers) add(barrier.fence);
  for (const TracedAccess& access : plan.accesses) {
    if (access.is_atomic) scopes.insert(access.scope);
  }
  scopes.erase(Scope::invocation);
  return {scopes.begin(), scopes.end()};
}

// Says whether the barrier releases something that it does not itself hand to everyone who could acquire it.
bool leaves_release_open(const TracedBarrier& barrier) {
  const auto is_closed = [&](Scope released, Scope acquired) {
    return std::min(released, Scope::workgroup) <= std::min(acquired, barrier.scope);
  };
  return !std::ranges::equal(barrier.fence.releases, barrier.fence.acquires, is_closed);
}

}  // namespace

HappensBefore::HappensBefore(const InstrumentedLayout& plan, uint32_t subgroup_size)
    : model_(plan.model),
      subgroup_size_(subgroup_size),
      clocks_for_storage_(model_.needs_visibility ? 2 * kAvailabilities : 1),
      has_fences_(model_.orders_single_invocations || std::ranges::any_of(plan.barriers, leaves_release_open)),
      scopes_(model_.synchronizes ? scopes_in(plan) : std::vector<Scope>()) {}

void HappensBefore::start_workgroup(uint32_t number) {
  workgroup_ = number;
  now_ = 0;
  barrier_times_ = {};
  if (needs_clocks_for_workgroup()) of_workgroup_ = {};
  of_others_.clear();
}

uint64_t HappensBefore::key_of(Party party) const { return (workgroup_ * kKeysInWorkgroup) + party.code(); }

uint64_t HappensBefore::instance_of(Party party, Scope scope) const {
  return scope == Scope::device ? kWholeDevice : key_of(party.widened(scope, subgroup_size_));
}

size_t HappensBefore::index_of(size_t storage, Availability availability, bool is_from_device) const {
  return (storage * clocks_for_storage_) + (size_t{2} * availability) + (is_from_device ? 1 : 0);
}

// Visits the states of the party and of those that hold it.
void HappensBefore::for_each_around(Party party, const std::invocable<const State&> auto& visit) const {
  visit(of_workgroup_);
  for (const Scope scope : {Scope::subgroup, Scope::invocation}) {
    if (scope < party.scope()) return;
    if (const auto found = of_others_.find(party.widened(scope, subgroup_size_)); found != of_others_.end())
      visit(found->second);
  }
}

// Visits the smaller parties within this one that have a state.
void HappensBefore::for_each_within(Party party, const std::invocable<Party> auto& visit) const {
  if (party.scope() == Scope::invocation) return;
  const bool is_all = party == Party::workgroup();
  const Party end = is_all ? party : Party((party.number() + 1) * subgroup_size_);
  const auto first = is_all ? of_others_.begin() : of_others_.lower_bound(Party(party.number() * subgroup_size_));
  for (auto it = first; it != of_others_.end() && it->first < end; ++it) visit(it->first);
}

Knowledge HappensBefore::known_to(Party party) const {
  Knowledge known;
  for_each_around(party, [&](const State& state) { join(known, state.known); });
  return known;
}

// Adds the clocks of the storage classes whose scope is at least `least`.
void HappensBefore::join(Knowledge& into, const Knowledge& from, const Fence::ByStorage& scopes, Scope least) const {
  if (from.empty()) return;
  into.resize(from.size());
  // Most clocks of one list are the same object, and their joins should be so too.
  std::array<Clock, 3> last;
  for (size_t index = 0; index < from.size(); ++index) {
    if (scopes[index / clocks_for_storage_] < least || from[index].is_empty()) continue;
    if (!last[0].is_same_object(into[index]) || !last[1].is_same_object(from[index]))
      last = {into[index], from[index], into[index].joined(from[index])};
    into[index] = last[2];
  }
}

void HappensBefore::join(Knowledge& into, const Knowledge& from) const { join(into, from, kAllStorage, Scope::device); }

void HappensBefore::add_own_accesses(Knowledge& knowledge, Party party, const Fence::ByStorage& scopes,
                                     Scope least) const {
  const Clock clock(key_of(party), now_ + 1);
  Knowledge own(index_of(kStorageClasses));
  for (size_t storage = 0; storage < kStorageClasses; ++storage) own[index_of(storage)] = clock;
  join(knowledge, own, scopes, least);
}

void HappensBefore::make_available(Knowledge& knowledge, std::span<const Party> writers, const Fence& fence) const {
  if (!model_.needs_visibility || knowledge.empty()) return;
  Clock own;
  for (const Party writer : writers) own = own.joined(Clock(key_of(writer), now_ + 1));
  for (size_t storage = 0; storage < kStorageClasses; ++storage) {
    const auto clock = [&](Availability availability) -> Clock& { return knowledge[index_of(storage, availability)]; };
    const Scope scope = std::min(fence.available, fence.releases[storage]);
    if (scope >= std::max(writers[0].scope(), Scope::subgroup)) clock(kByWriter) = own.joined(clock(kByWriter));
    if (scope != Scope::device) continue;
    clock(kByWriterToDevice) = clock(kByWriter).joined(clock(kByWriterToDevice));
    clock(kToDevice) = clock(kNothing).joined(clock(kToDevice));
  }
}

void HappensBefore::make_visible(Party party, const Fence& fence) {
  if (!model_.needs_visibility || fence.visible == Scope::invocation) return;
  Knowledge known = known_to(party);
  for (size_t index = 0; index < known.size(); index += 2) {
    if (std::min(fence.visible, fence.acquires[index / clocks_for_storage_]) == Scope::device)
      known[index + 1] = known[index].joined(known[index + 1]);
  }
  State& state = state_of(party);
  join(state.seen, known, fence.acquires, Scope::subgroup);
  state.known = std::move(known);
}

Scope HappensBefore::distance(const Accessor& earlier, Party later) const {
  return earlier.workgroup != workgroup_ ? Scope::device : earlier.party.joined(later, subgroup_size_).scope();
}

bool HappensBefore::is_ordered(const Accessor& earlier, Party party, const TracedAccess& later) const {
  const Scope scope = distance(earlier, party);
  if (scope == Scope::invocation) return true;
  const TracedAccess& access = *earlier.access;
  if (access.is_private || later.is_private) return false;
  if (scope != Scope::device && earlier.time < barrier_times_[static_cast<size_t>(access.storage)]) return true;
  // An access that is coherent in a scope that holds both needs no help. One that is coherent in the workgroup needs
  // someone to take the step to or from the device. Any other needs its own invocation to take part.
  const bool is_far = scope == Scope::device;
  Availability availability = kNothing;
  if (model_.needs_visibility && access.writes && access.scope < scope) {
    const Availability by_writer = is_far ? kByWriterToDevice : kByWriter;
    availability = access.scope == Scope::workgroup ? kToDevice : by_writer;
  }
  const bool needs_visibility = model_.needs_visibility && access.writes && later.reads && later.scope < scope;
  const bool must_be_seen = needs_visibility && later.scope != Scope::workgroup;
  const size_t index = index_of(static_cast<size_t>(access.storage), availability, needs_visibility && is_far);
  const uint64_t first_key = earlier.workgroup * kKeysInWorkgroup;
  bool is_known = false;
  for_each_around(party, [&](const State& state) {
    const Knowledge& knowledge = must_be_seen ? state.seen : state.known;
    if (is_known || knowledge.empty()) return;
    const auto covers = [&](uint64_t code) { return earlier.time < knowledge[index][first_key + code]; };
    is_known = covers(Party::workgroup().code()) ||
               covers(earlier.party.widened(Scope::subgroup, subgroup_size_).code()) || covers(earlier.party.code()) ||
               (access.is_atomic && covers(earlier.party.code() + kOnlyAtomics));
  });
  return is_known;
}

void HappensBefore::acquire(Party party, const Fence& fence) {
  if (!fence.acquires_any()) return;
  Knowledge acquired;
  for_each_around(party, [&](const State& state) {
    for (const Scope scope : kScopes) join(acquired, state.received[slot_of(scope)], fence.acquires, scope);
  });
  if (!acquired.empty()) join(state_of(party).known, acquired);
  make_visible(party, fence);
}

// Returns all that the party knows, including its own accesses in the storage classes that the fence releases.
const Knowledge& HappensBefore::prepare_release(Party party, const Fence& fence) {
  Knowledge known = known_to(party);
  add_own_accesses(known, party, fence.releases, Scope::subgroup);
  make_available(known, {&party, 1}, fence);
  ++now_;
  return state_of(party).known = std::move(known);
}

void HappensBefore::release(Party party, const Fence& fence) {
  if (!fence.releases_any()) return;
  const Knowledge& known = prepare_release(party, fence);
  for (const Scope scope : kScopes) join(state_of(party).released[slot_of(scope)], known, fence.releases, scope);
}

void HappensBefore::pass_fence(Party invocation, const Fence& fence) {
  acquire(invocation, fence);
  release(invocation, fence);
}

// Returns what the members of a barrier bring to it. Each first acquires what its own atomics have received.
Knowledge HappensBefore::gather(std::span<const Party> members, const Fence& fence, Scope scope) {
  Knowledge brought;
  const auto take = [&](const State& state) {
    join(brought, state.known, model_.has_implicit_acquires ? kAllStorage : fence.releases, scope);
    join(brought, state.released[slot_of(scope)]);
  };
  for (const Party member : members) {
    for_each_within(member, [&](Party inner) {
      if (model_.synchronizes) acquire(inner, fence);
      take(state_of(inner));
    });
    if (has_fences_) acquire(member, fence);
    for_each_around(member, take);
    add_own_accesses(brought, member, fence.releases, scope);
  }
  make_available(brought, members, fence);
  ++now_;
  return brought;
}

void HappensBefore::pass_barrier(std::span<const Party> members, const Fence& fence) {
  const Scope scope = std::max(members[0].scope(), Scope::subgroup);
  if (scope == Scope::workgroup && !needs_clocks_for_workgroup()) {
    ++now_;
    for (size_t storage = 0; storage < kStorageClasses; ++storage) {
      if (std::min(fence.releases[storage], fence.acquires[storage]) >= scope) barrier_times_[storage] = now_;
    }
    return;
  }
  const Knowledge brought = gather(members, fence, scope);
  for (const Party member : members) {
    join(state_of(member).known, brought, fence.acquires, scope);
    make_visible(member, fence);
    if (!has_fences_) continue;
    join(state_of(member).received[slot_of(scope)], brought);
    // The barrier is also a fence, whose release an atomic or a wider barrier may pass on.
    for (const Scope each : kScopes) join(state_of(member).released[slot_of(each)], brought, fence.releases, each);
  }
}

void HappensBefore::read_atomic(Party invocation, const TracedAccess& atomic, uint64_t address,
                                const Releases& releases) {
  const auto location = releases.find(address);
  for (const Scope scope : scopes_) {
    if (location == releases.end() || scope > atomic.scope) break;
    const auto released = location->second.find(instance_of(invocation, scope));
    if (released == location->second.end()) continue;
    State& state = state_of(invocation);
    join(state.received[slot_of(scope)], released->second);
    join(state.known, released->second, atomic.fence.acquires, scope);
  }
  if (atomic.fence.acquires_any()) make_visible(invocation, atomic.fence);
}

void HappensBefore::write_atomic(Party invocation, const TracedAccess& atomic, uint64_t address, Releases& releases) {
  // Only an update continues the release sequences that have reached this address.
  if (!atomic.reads) releases.erase(address);
  const Knowledge* own = atomic.fence.releases_any() ? &prepare_release(invocation, atomic.fence) : nullptr;
  for (const Scope scope : scopes_) {
    if (scope > atomic.scope) break;
    Knowledge passed;
    for_each_around(invocation, [&](const State& state) { join(passed, state.released[slot_of(scope)]); });
    if (own != nullptr) join(passed, *own, atomic.fence.releases, scope);
    if (std::ranges::all_of(passed, &Clock::is_empty)) continue;
    if (model_.releases_atomics && own == nullptr) {
      const Knowledge itself(passed.size(), Clock(key_of(invocation) + kOnlyAtomics, ++now_));
      join(passed, itself);
    }
    join(releases[address][instance_of(invocation, scope)], passed);
  }
}

}  // namespace lanewise::sanitizer
