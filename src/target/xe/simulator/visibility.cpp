#include "target/xe/simulator/visibility.h"

#include <algorithm>

namespace lanewise::xe::sim {
namespace {

// At most this many unfenced stores are recorded for each thread, to bound the memory used. Further ones are not
// checked.
constexpr size_t kMaxUnfenced = 1 << 14;
constexpr size_t kMaxElementBytes = 8;

uintptr_t start_of(const Visibility::Access& access) { return reinterpret_cast<uintptr_t>(access.bytes.data()); }

}  // namespace

void Visibility::check(const Access& access) const {
  const uintptr_t start = start_of(access);
  for (auto store = std::ranges::upper_bound(exposed_, start - kMaxElementBytes, {}, start_of);
       store != exposed_.end() && start_of(*store) < start + access.bytes.size(); ++store) {
    if (store->thread == access.thread || start_of(*store) + store->bytes.size() <= start) continue;
    if (store->kind == Request::Kind::atomic && access.kind == Request::Kind::atomic) continue;
    require(threads_[store->thread].has_signalled,
            "thread {} passed a barrier with no finished fence after its store to the same memory at {:#x}",
            store->thread, store->address);
  }
}

void Visibility::record(const Access& access, bool has_result) {
  if (!exposed_.empty()) check(access);
  if (access.kind == Request::Kind::load) return;
  ThreadState& thread = threads_[access.thread];
  thread.has_signalled |= thread.has_fenced;
  // An atomic that returns a result needs no fence, since the result shows that it has happened.
  if (!has_result && thread.unfenced.size() < kMaxUnfenced) thread.unfenced.push_back(access);
}

void Visibility::start_fence(uint32_t thread, uint32_t token) {
  threads_[thread].fences.push_back({token, threads_[thread].unfenced.size()});
}

void Visibility::notice_fences(uint32_t thread, const Scoreboard& scoreboard) {
  ThreadState& state = threads_[thread];
  size_t fenced = 0;
  const auto has_finished = [&](const Fence& fence) { return scoreboard.has_finished(fence.token); };
  for (const Fence& fence : state.fences) {
    if (has_finished(fence)) fenced = std::max(fenced, fence.stores);
  }
  if (std::erase_if(state.fences, has_finished) != 0) state.has_fenced = true;
  state.unfenced.erase(state.unfenced.begin(), state.unfenced.begin() + static_cast<ptrdiff_t>(fenced));
  for (Fence& fence : state.fences) fence.stores -= std::min(fence.stores, fenced);
}

void Visibility::arrive(uint32_t thread) {
  ThreadState& state = threads_[thread];
  arriving_.insert(arriving_.end(), state.unfenced.begin(), state.unfenced.end());
  state.unfenced.clear();
  for (Fence& fence : state.fences) fence.stores = 0;
}

void Visibility::release() {
  exposed_.swap(arriving_);
  arriving_.clear();
  std::ranges::sort(exposed_, {}, start_of);
  for (ThreadState& thread : threads_) thread.has_fenced = thread.has_signalled = false;
}

}  // namespace lanewise::xe::sim
