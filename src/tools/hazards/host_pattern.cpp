#include "tools/hazards/host_pattern.h"

#include <array>
#include <cstring>

#include "runtime/unwritten.h"

namespace lanewise::hazards {
namespace {

// The pattern repeats after a page, and memory is compared with it a page at a time.
constexpr size_t kPageBytes = 4096;
constexpr size_t kWordBytes = sizeof(uint32_t);
constexpr size_t kWordsInPage = kPageBytes / kWordBytes;
// In a larger mapping than this, arbitrary data is too likely to hold a word of the pattern somewhere.
constexpr size_t kLargestWithoutCoincidence = size_t{64} << 10;

// No two words are equal, so a host that writes one value everywhere matches at most one of them. As a float or as two
// halves, each is a negative denormal. Real data seldom holds those, and a shader that multiplies its padding by zero
// gets the same result as with the zeros that many drivers give.
constexpr std::array<uint32_t, kWordsInPage> kPattern = [] {
  std::array<uint32_t, kWordsInPage> words{};
  for (uint32_t i = 0; i < kWordsInPage; ++i) words[i] = 0x80108190 + (i % 97) + ((i / 97) << 16);
  return words;
}();

// Says what has become of the unwritten bytes of a word.
enum class Word : uint8_t { has_none, same, changed };

class Page {
 public:
  Page(const Range& mapping, uintptr_t address)
      : mapping_(mapping), start_(address - ((address - origin_of(mapping)) % kPageBytes)) {}

  Range bytes() const { return mapping_.within({start_, start_ + kPageBytes}); }
  const std::byte* pattern_at(uintptr_t address) const { return &std::as_bytes(std::span(kPattern))[address - start_]; }
  bool holds_pattern(std::span<const std::byte> run) const {
    return std::memcmp(run.data(), pattern_at(range_of(run).begin), run.size()) == 0;
  }

  void mark_host_writes() const {
    const std::vector<std::span<std::byte>> runs = unwritten_runs(bytes_of(bytes()));
    if (std::ranges::all_of(runs, [&](std::span<const std::byte> run) { return holds_pattern(run); })) return;
    if (runs.front().size() == kPageBytes && !has_word_of_pattern()) {
      mark_written(runs.front());
      return;
    }
    std::array<Word, kWordsInPage> words{};
    for (const std::span<std::byte> run : runs) compare(range_of(run), words);
    const bool trusts_matches =
        mapping_.size() <= kLargestWithoutCoincidence || std::ranges::count(words, Word::same) > 1;
    Ranges written;
    for (size_t i = 0; i < kWordsInPage; ++i) {
      if (words[i] == Word::has_none) continue;
      Range part = word_at(i);
      if (words[i] == Word::same && trusts_matches && !repeats_neighbour(words, i)) {
        // The host's data may end within this word, in bytes that happen to match. Its last byte is enough to find a
        // read of the whole word.
        const bool follows_data = i != 0 && words[i - 1] == Word::changed;
        part.end = follows_data ? part.end - 1 : part.begin;
      }
      extend(written, part);
    }
    for (const Range& range : written) mark_written(bytes_of(range));
  }

 private:
  static uintptr_t origin_of(const Range& mapping) { return mapping.begin / kWordBytes * kWordBytes; }

  Range word_at(size_t index) const {
    return mapping_.within({start_ + (index * kWordBytes), start_ + ((index + 1) * kWordBytes)});
  }

  // This is the quick test for a whole page, which is how large uploads arrive.
  bool has_word_of_pattern() const {
    uint32_t matches = 0;
    for (size_t i = 0; i < kWordsInPage; ++i) {
      uint32_t word = 0;
      std::memcpy(&word, std::bit_cast<const std::byte*>(start_ + (i * kWordBytes)), kWordBytes);
      matches += word == kPattern[i] ? 1 : 0;
    }
    return matches != 0;
  }

  void compare(const Range& run, std::span<Word> words) const {
    for (size_t i = (run.begin - start_) / kWordBytes; start_ + (i * kWordBytes) < run.end; ++i) {
      const bool is_same = words[i] != Word::changed && holds_pattern(bytes_of(word_at(i).within(run)));
      words[i] = is_same ? Word::same : Word::changed;
    }
  }

  // Returns whether the host wrote this word's value to a word beside it, and so presumably to this one too.
  bool repeats_neighbour(std::span<const Word> words, size_t index) const {
    return std::ranges::any_of(std::array{index - 1, index + 1}, [&](size_t other) {
      return other < kWordsInPage && words[other] == Word::changed &&
             std::ranges::equal(bytes_of(word_at(index)), bytes_of(word_at(other)));
    });
  }

  Range mapping_;
  uintptr_t start_;
};

void for_each_page(const Range& mapping, const Range& range, const std::invocable<const Page&> auto& action) {
  for (Range rest = range; !rest.is_empty();) {
    const std::span<const std::byte> unwritten = from_first_unwritten(bytes_of(rest));
    if (unwritten.empty()) return;
    const Page page(mapping, range_of(unwritten).begin);
    action(page);
    rest.begin = page.bytes().end;
  }
}

}  // namespace

void fill_with_host_pattern(const Range& mapping, const Range& range) {
  for_each_page(mapping, range, [&](const Page& page) {
    for (const std::span<std::byte> run : unwritten_runs(bytes_of(page.bytes().within(range))))
      std::memcpy(run.data(), page.pattern_at(range_of(run).begin), run.size());
  });
}

void mark_host_writes(const Range& mapping, const Range& range) {
  for_each_page(mapping, range, [](const Page& page) { page.mark_host_writes(); });
}

}  // namespace lanewise::hazards
