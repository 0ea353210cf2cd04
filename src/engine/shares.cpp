#include "engine/shares.h"

#include <algorithm>

#include "engine/thread_pool.h"

namespace lanewise {
namespace {

// A thread takes the numbers that are left in a part, divided by this, as its next share. Small shares even out the
// threads' finishing times; large ones cost less to hand out.
constexpr uint64_t kSharesOfRest = 8;

}  // namespace

Shares::Shares(uint64_t total, uint32_t parts, uint64_t largest) : parts_(parts), largest_(largest) {
  uint64_t start = 0;
  for (uint32_t i = 0; i < parts; ++i) {
    parts_[i].next = start;
    start += (total - start) / (parts - i);
    parts_[i].end = start;
  }
}

std::optional<Shares::Share> Shares::take() {
  for (size_t i = 0; i < parts_.size(); ++i) {
    Part& part = parts_[(worker_number() + i) % parts_.size()];
    const uint64_t rest = part.end - std::min(part.end, part.next.load());
    if (rest == 0) continue;
    const uint64_t size = std::clamp<uint64_t>(parts_.size() == 1 ? rest : rest / kSharesOfRest, 1, largest_);
    const uint64_t begin = part.next.fetch_add(size);
    if (begin < part.end) return Share{begin, std::min(begin + size, part.end)};
  }
  return std::nullopt;
}

}  // namespace lanewise
