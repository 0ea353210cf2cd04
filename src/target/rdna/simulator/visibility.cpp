#include "target/rdna/simulator/visibility.h"

#include <algorithm>

namespace lanewise::rdna::sim {
namespace {

// A signal is a store by which a wave may tell others that its earlier access has finished (see visibility.h). After
// this many, every wave is assumed to have seen one, which bounds the cost of checking each access.
constexpr size_t kMaxSignals = 64;

bool stores(const Access& access) { return has(access.step->opcode(), Trait::stores); }
bool loads(const Access& access) { return has(access.step->opcode(), Trait::loads); }

bool conflict(const Access& a, const Access& b) {
  if (is_atomic(a.step->opcode()) && is_atomic(b.step->opcode())) return false;
  return (stores(a) || stores(b)) && a.footprint.meets(b.footprint);
}

}  // namespace

void Footprint::add(const std::byte* pointer) {
  const auto start = reinterpret_cast<uintptr_t>(pointer);
  if (count_ != 0 && starts_[count_ - 1] == start) return;
  starts_[count_++] = start;
  lowest_ = std::min(lowest_, start);
  highest_ = std::max(highest_, start);
}

bool Footprint::meets(const Footprint& other) const {
  const auto meet = [&](uintptr_t first, uintptr_t last, uintptr_t other_first, uintptr_t other_last) {
    return first < other_last + other.bytes_ && other_first < last + bytes_;
  };
  if (!meet(lowest_, highest_, other.lowest_, other.highest_)) return false;
  for (const uintptr_t start : std::span(starts_).first(count_))
    for (const uintptr_t other_start : std::span(other.starts_).first(other.count_))
      if (meet(start, start, other_start, other_start)) return true;
  return false;
}

void Visibility::check(const Access& access, const Waits& waits, Exposed& exposed) {
  const Access& earlier = exposed.access;
  if (access.wave == earlier.wave) {
    if (!stores(access) || !waits.has_finished(earlier.ticket)) return;
    if (exposed.signals.size() < kMaxSignals) {
      exposed.signals.push_back(access.footprint);
    } else {
      exposed.ordered_waves = ~0U;
    }
    return;
  }
  if (bit(exposed.ordered_waves, access.wave)) return;
  if (conflict(earlier, access))
    object("wave {} passed a barrier with no {} wait for its access to the same memory at {:#x}", earlier.wave,
           earlier.ticket.lds != 0  ? "lgkmcnt"
           : earlier.ticket.vs != 0 ? "vscnt"
                                    : "vmcnt",
           earlier.step->address);
  const auto is_read = [&](const Footprint& signal) { return signal.meets(access.footprint); };
  if (loads(access) && std::ranges::any_of(exposed.signals, is_read)) exposed.ordered_waves |= 1U << access.wave;
}

void Visibility::record(const Access& access, const Waits& waits) {
  for (Exposed& exposed : exposed_) check(access, waits, exposed);
  // Global loads are not tracked, because much code lets one pass a barrier that orders only LDS, and then overwrites
  // what it loaded.
  if (!stores(access) && access.ticket.lds == 0) return;
  std::deque<Access>& unfinished = unfinished_[access.wave];
  // Each of the three wait queues has at most kMaxCount unfinished accesses, so at this length at least half of the
  // list has finished and can be dropped.
  if (unfinished.size() > size_t{6} * kMaxCount)
    std::erase_if(unfinished, [&](const Access& old) { return waits.has_finished(old.ticket); });
  while (!unfinished.empty() && waits.has_finished(unfinished.front().ticket)) unfinished.pop_front();
  unfinished.push_back(access);
}

void Visibility::arrive(uint32_t wave, const Waits& waits) {
  std::erase_if(unfinished_[wave], [&](const Access& access) { return waits.has_finished(access.ticket); });
  for (const Access& access : unfinished_[wave]) arriving_.push_back({access, {}, 0});
}

void Visibility::release() {
  exposed_.swap(arriving_);
  arriving_.clear();
}

}  // namespace lanewise::rdna::sim
