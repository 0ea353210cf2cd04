#include "runtime/unwritten.h"

#include "runtime/allocations.h"

namespace lanewise {
namespace {

constexpr uint64_t kMostLinesOnHeap = 16 << 10;

// Calls `action` with the record of the allocation in which the bytes start, if there is one, and their addresses in
// it.
void with_bits(std::span<const std::byte> bytes, const std::invocable<WrittenBits&, uint64_t, uint64_t> auto& action) {
  if (const std::shared_ptr<WrittenBits> bits = written_bits_at(start_of(bytes)))
    action(*bits, start_of(bytes), std::min(end_of(bytes), end_of(bits->bytes())));
}

}  // namespace

WrittenBits::WrittenBits(std::span<const std::byte> bytes)
    : bytes_(bytes),
      first_line_(start_of(bytes) / kPageBytes * kLinesInPage),
      is_page_written_(divide_up(end_of(bytes), kPageBytes) - (start_of(bytes) / kPageBytes)) {
  // The extra word is for instrumented code, which loads a few bytes past the bits that it needs.
  const uint64_t count = (is_page_written_.size() * kLinesInPage) + 1;
  if (count <= kMostLinesOnHeap) {
    on_heap_.resize(count);
    lines_ = on_heap_;
  } else {
    reserved_ = ReservedMemory(count * sizeof(ByteMask));
    lines_ = {reinterpret_cast<ByteMask*>(reserved_.data()), count};
  }
}

void WrittenBits::clear(uint64_t line, ByteMask mask) {
  if ((mask & get(line)) == 0) return;
  word(line).fetch_and(~mask, std::memory_order_relaxed);
  is_page_written_[(line - first_line_) / kLinesInPage].store(false, std::memory_order_relaxed);
}

bool WrittenBits::is_page_written(uint64_t page) {
  std::atomic<bool>& is_known = is_page_written_[page - (first_line_ / kLinesInPage)];
  if (is_known.load(std::memory_order_relaxed)) return true;
  for (uint64_t line = page * kLinesInPage; line < (page + 1) * kLinesInPage; ++line) {
    if (get(line) != kWholeLine) return false;
  }
  is_known.store(true, std::memory_order_relaxed);
  return true;
}

uint64_t WrittenBits::skip(uint64_t begin, uint64_t end, bool is_written) {
  while (begin < end) {
    if (is_written && begin % kPageBytes == 0 && is_page_written(begin / kPageBytes)) {
      begin += kPageBytes;
      continue;
    }
    const ByteMask written = get(begin / kLineBytes);
    const ByteMask others = (is_written ? ~written : written) >> (begin % kLineBytes);
    if (others != 0) return std::min(begin + trailing_zeros(others), end);
    begin = align_up(begin + 1, kLineBytes);
  }
  return end;
}

std::shared_ptr<WrittenBits> written_bits_at(uint64_t address) { return LockedAllocations().written_bits_at(address); }

void mark_unwritten(std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  if (written_bits_at(start_of(bytes)) == nullptr) {
    // A new record says that nothing is written, so it is the rest of the allocation that needs marking.
    const std::shared_ptr<WrittenBits> bits = LockedAllocations().add_written_bits(bytes);
    if (bits == nullptr) return;
    mark_written(bytes_between(start_of(bits->bytes()), start_of(bytes)));
    mark_written(bytes_between(end_of(bytes), end_of(bits->bytes())));
    return;
  }
  with_bits(bytes, [](WrittenBits& bits, uint64_t begin, uint64_t end) {
    for_each_line(begin, end, [&](uint64_t line, ByteMask mask) { bits.clear(line, mask); });
  });
}

void mark_written(std::span<const std::byte> bytes) {
  with_bits(bytes, [](WrittenBits& bits, uint64_t begin, uint64_t end) {
    for_each_line(bits.skip(begin, end, true), end, [&](uint64_t line, ByteMask mask) { bits.set(line, mask); });
  });
}

void copy_unwritten(std::span<const std::byte> from, std::span<const std::byte> to) {
  const std::vector<std::span<std::byte>> runs = unwritten_runs(from);
  mark_written(to);
  for (const std::span<std::byte> run : runs) mark_unwritten(to.subspan(start_of(run) - start_of(from), run.size()));
}

std::vector<std::span<std::byte>> unwritten_runs(std::span<const std::byte> bytes) {
  std::vector<std::span<std::byte>> runs;
  with_bits(bytes, [&](WrittenBits& bits, uint64_t begin, uint64_t end) {
    for (begin = bits.skip(begin, end, true); begin < end; begin = bits.skip(end_of(runs.back()), end, true))
      runs.push_back(bytes_between(begin, bits.skip(begin + 1, end, false)));
  });
  return runs;
}

std::span<const std::byte> from_first_unwritten(std::span<const std::byte> bytes) {
  std::span<const std::byte> rest;
  with_bits(bytes, [&](WrittenBits& bits, uint64_t begin, uint64_t end) {
    rest = bytes_between(bits.skip(begin, end, true), end);
  });
  return rest;
}

bool is_all_unwritten(std::span<const std::byte> bytes) {
  bool result = false;
  with_bits(bytes, [&](WrittenBits& bits, uint64_t begin, uint64_t end) {
    result = begin < end && bits.skip(begin, end, false) == end;
  });
  return result;
}

}  // namespace lanewise
