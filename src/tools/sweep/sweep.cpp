#include "tools/sweep/sweep.h"

#include <cstring>
#include <fstream>

#include "runtime/allocations.h"
#include "support/bits.h"
#include "support/error.h"
#include "tools/hash.h"
#include "tools/sweep/difference.h"
#include "tools/sweep/inputs.h"
#include "tools/sweep/origin.h"
#include "tools/sweep/record.h"

namespace lanewise::sanitizer {
namespace {

using Verdict = DispatchOutcome::Verdict;

// At most this many saved dispatches from each list of the first run are tried as a match. A test suite may start
// thousands of processes that all make the same dispatch, and each adds a line to the list.
constexpr size_t kMostCandidates = 64;
constexpr const char* kOtherCall = "the program chose another shader, other constants or another size";
constexpr const char* kHiddenAddress = "it reaches a buffer whose address is not among its inputs as 64 bits";

// Holds what the first run saved about a dispatch, and for each saved part the index of the matching region in this
// run.
struct Match {
  Record record;
  std::vector<size_t> regions;
  bool is_same_call = true;
};

// Translates addresses in the first run's buffers into addresses in this run's.
class AddressTranslator {
 public:
  AddressTranslator(const Match& match, const Regions& regions) {
    for (size_t place = 0; place < match.regions.size(); ++place) {
      const Record::Part::Location& location = match.record.parts[place].location;
      const std::span<const std::byte> bytes = regions[match.regions[place]].bytes;
      std::span<const std::byte>& known = by_old_start_[location.address];
      if (known.size() < bytes.size()) known = bytes;
    }
  }

  // Rewrites the first run's addresses in `expected` to this run's, wherever `actual` holds the translated address. Two
  // stored addresses then compare equal if they point to the same place in corresponding buffers.
  void apply(std::span<std::byte> expected, std::span<const std::byte> actual, ByteRange range) const {
    if (is_equal(expected, actual, range)) return;
    constexpr uint64_t kStep = sizeof(uint32_t);
    for (uint64_t at = align_up(range.offset, kStep); at + sizeof(uint64_t) <= range.offset + range.size; at += kStep) {
      uint64_t address = 0;
      std::memcpy(&address, &expected[at], sizeof(address));
      address = moved(address);
      if (std::memcmp(&address, &actual[at], sizeof(address)) == 0)
        std::memcpy(&expected[at], &address, sizeof(address));
    }
  }

 private:
  uint64_t moved(uint64_t address) const {
    const auto next = by_old_start_.upper_bound(address);
    if (next == by_old_start_.begin()) return address;
    const auto& [start, bytes] = *std::prev(next);
    return address - start <= bytes.size() ? start_of(bytes) + (address - start) : address;
  }

  std::map<uint64_t, std::span<const std::byte>> by_old_start_;
};

// Saves one dispatch in the first run, or compares it in a later run. It locks the table of allocations, so the program
// cannot free memory while a Sweeper exists.
class Sweeper {
 public:
  Sweeper(const SweptDispatch& dispatch, const Options& options)
      : dispatch_(dispatch),
        regions_(dispatch.regions),
        footprint_(dispatch.footprint),
        options_(options),
        own_(own_inputs()) {}

  DispatchOutcome record() const {
    if (reaches_hidden_address()) return {Verdict::not_compared, kHiddenAddress};
    if (!std::filesystem::exists(own_record_path())) {
      Record record{dispatch_.subgroup_size};
      for (const size_t region : own_.regions) record.parts.push_back(part_for(region));
      record.write(own_record_path());
    }
    for (const Occurrence& occurrence : {dispatch_.of_call, dispatch_.of_bindings}) {
      std::ofstream list(list_path(occurrence), std::ios::app);
      if (!(list << dispatch_.of_call.hash << ' ' << own_.hash << '\n' << std::flush))
        fail("cannot write its results in {}; TMPDIR chooses the folder", options_.journal.parent_path().string());
    }
    return {Verdict::recorded};
  }

  DispatchOutcome compare() const {
    const std::optional<Match> match = find_match();
    if (!match) return {Verdict::not_compared, cause_of_no_match()};
    if (match->record.subgroup_size == dispatch_.subgroup_size)
      return {Verdict::not_compared, fmt::format("it had subgroups of {} both times", dispatch_.subgroup_size)};
    DispatchOutcome comparison = compare_with(*match);
    // A program may choose another shader or workgroup count at another subgroup size. Equal results are then still
    // reported as the same, but different ones are reported as not compared, since the program may intend them.
    if (!match->is_same_call && comparison.verdict != Verdict::same)
      return {Verdict::not_compared, cause_of_no_match()};
    return comparison;
  }

 private:
  std::filesystem::path record_path(const std::string& call, const std::string& inputs) const {
    return options_.journal.parent_path() / hash_of(call + inputs);
  }
  std::filesystem::path own_record_path() const { return record_path(dispatch_.of_call.hash, own_.hash); }
  // Returns the path of the file that lists the first run's dispatches with this Occurrence. Each process adds a line
  // with two hashes, which record_path() turns into the path of the saved dispatch.
  std::filesystem::path list_path(const Occurrence& occurrence) const {
    return options_.journal.parent_path() / fmt::format("{}-{}", occurrence.hash, occurrence.number);
  }

  Inputs own_inputs() const {
    std::vector<size_t> named;
    for (size_t region = 0; !regions_.is_addressable(region); ++region) {
      if (footprint_.is_named(region)) named.push_back(region);
    }
    const auto own_reads = [&](size_t, size_t region) { return std::optional(footprint_.reads_of(region)); };
    return inputs_of(regions_, footprint_, std::move(named), own_reads).value_or(Inputs());
  }

  // Returns whether the dispatch touched a buffer whose address was not found among its inputs. There is then no way to
  // tell which buffer of another run corresponds to it.
  bool reaches_hidden_address() const {
    std::vector<bool> is_listed(regions_.size());
    for (const size_t region : own_.regions) is_listed[region] = true;
    for (size_t region = 0; region < regions_.size(); ++region) {
      if (footprint_.has_touched(region) && !is_listed[region]) return true;
    }
    return false;
  }

  Record::Part part_for(size_t region) const {
    const std::span<const std::byte> bytes = regions_[region].bytes;
    Record::Part part{
        {region, start_of(bytes), bytes.size()}, footprint_.reads_of(region), footprint_.writes_of(region)};
    for (const ByteRange range : part.writes) {
      const std::span<const std::byte> marks = range.in(footprint_.write_marks(region));
      part.marks.insert(part.marks.end(), marks.begin(), marks.end());
      part.values.insert(part.values.end(), range.in(bytes).begin(), range.in(bytes).end());
    }
    return part;
  }

  // Returns a match with the saved dispatch if this run's memory held the same values at the places that the saved
  // dispatch read. This finds a match even when a bug makes the shader read other places at this subgroup size.
  std::optional<Match> try_candidate(const std::string& call, const std::string& hash) const {
    Record record = Record::read(record_path(call, hash));
    std::vector<size_t> named;
    for (const Record::Part& part : record.parts) {
      if (!regions_.is_addressable(part.location.region)) named.push_back(part.location.region);
    }
    const auto recorded_reads = [&](size_t place, size_t region) -> std::optional<ByteRanges> {
      if (place >= record.parts.size()) return std::nullopt;
      const Record::Part& part = record.parts[place];
      const bool needs_memory = !part.reads.empty() || !part.writes.empty();
      if (part.location.size != regions_[region].bytes.size() || (needs_memory && !still_exists(region)))
        return std::nullopt;
      return part.reads;
    };
    std::optional<Inputs> inputs = inputs_of(regions_, footprint_, std::move(named), recorded_reads);
    if (!inputs || inputs->hash != hash) return std::nullopt;
    return Match{std::move(record), std::move(inputs->regions), call == dispatch_.of_call.hash};
  }

  // Tests whether the region's memory is safe to read. A descriptor that the dispatch did not use may point to memory
  // that has been freed.
  bool still_exists(size_t region) const {
    return !current_origin().is_from_driver || region == regions_.of_push_constants() ||
           footprint_.has_touched(region) || allocations_.find(regions_[region].bytes) != nullptr;
  }

  std::optional<Match> find_match() const {
    if (std::filesystem::exists(own_record_path())) return Match{Record::read(own_record_path()), own_.regions};
    for (const Occurrence& occurrence : {dispatch_.of_call, dispatch_.of_bindings}) {
      std::ifstream list(list_path(occurrence));
      std::string call;
      std::string hash;
      for (size_t tried = 0; tried < kMostCandidates && list >> call >> hash; ++tried) {
        if (std::optional<Match> match = try_candidate(call, hash)) return match;
      }
    }
    return std::nullopt;
  }

  const char* cause_of_no_match() const {
    if (reaches_hidden_address()) return kHiddenAddress;
    return std::filesystem::exists(list_path({dispatch_.of_call.hash, 0})) ? "its inputs differ" : kOtherCall;
  }

  DispatchOutcome compare_with(const Match& match) const {
    for (size_t place = 0; place < match.regions.size(); ++place)
      expect(match.record.parts[place], match.regions[place]);
    const AddressTranslator relocation(match, regions_);
    bool has_results = false;
    for (size_t region = 0; region < regions_.size(); ++region) {
      const ByteRanges written = footprint_.writes_of(region);
      if (written.empty()) continue;
      has_results = true;
      if (std::optional<std::string> text = check_region(region, written, relocation))
        return {Verdict::different, *text};
    }
    if (!has_results && dispatch_.has_printed) return {Verdict::not_compared, "it only prints its results"};
    return {Verdict::same};
  }

  // Builds what the region should hold, which is its earlier contents with the first run's writes on top.
  void expect(const Record::Part& part, size_t region) const {
    size_t taken = 0;
    for (const ByteRange range : part.writes) {
      std::memcpy(&footprint_.write_marks(region)[range.offset], &part.marks[taken], range.size);
      std::memcpy(&footprint_.copy_of_before(region)[range.offset], &part.values[taken], range.size);
      taken += range.size;
    }
  }

  // Describes the first difference in the region. If there is none, the region takes the first run's exact values.
  std::optional<std::string> check_region(size_t region, const ByteRanges& written,
                                          const AddressTranslator& relocation) const {
    const std::span<std::byte> actual = regions_[region].bytes;
    const std::span<std::byte> expected = footprint_.copy_of_before(region);
    for (const ByteRange range : written) relocation.apply(expected, actual, range);
    const Results results{regions_[region], expected, footprint_.write_marks(region), written};
    if (std::optional<std::string> text = first_difference(results, options_.tolerance)) return text;
    for (const ByteRange range : written) {
      if (!is_equal(expected, actual, range)) std::ranges::copy(range.in(expected), range.in(actual).begin());
    }
    return std::nullopt;
  }

  const SweptDispatch& dispatch_;
  const Regions& regions_;
  Footprint& footprint_;
  const Options& options_;
  LockedAllocations allocations_;
  Inputs own_;
};

}  // namespace

DispatchOutcome sweep(const SweptDispatch& dispatch, const Options& options) {
  dispatch.footprint.complete_marks();
  const Sweeper sweeper(dispatch, options);
  return options.sweep == Sweep::first ? sweeper.record() : sweeper.compare();
}

}  // namespace lanewise::sanitizer
