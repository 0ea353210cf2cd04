#include "tools/sweep/first_run.h"

#include <cstring>
#include <fstream>

#include "support/bits.h"
#include "support/error.h"
#include "tools/hash.h"

namespace lanewise::sweep {
namespace {

// At most this many saved dispatches from each list of the first run are tried as a match. A test suite may start
// thousands of processes that all make the same dispatch, and each adds a line to the list.
constexpr size_t kMostCandidates = 64;

// Rewrites addresses in the first run's buffers into addresses in this run's. Two stored addresses then compare equal
// if they point to the same place in corresponding buffers.
class AddressTranslator {
 public:
  void add(uint64_t old_start, std::span<const std::byte> bytes) {
    if (bytes.empty()) return;
    std::span<const std::byte>& known = by_old_start_[old_start];
    if (known.size() < bytes.size()) known = bytes;
  }

  // A shader may keep an address as two 32-bit words, so it need not be aligned to 8 bytes.
  void apply(Accesses& accesses) const {
    if (by_old_start_.empty()) return;
    const uint64_t lowest = by_old_start_.begin()->first;
    const uint64_t span = by_old_start_.rbegin()->first + by_old_start_.rbegin()->second.size() - lowest;
    std::byte* values = accesses.values.data();
    for (const ByteRange range : accesses.writes) {
      const uint64_t first = align_up<uint64_t>(range.offset, sizeof(uint32_t)) - range.offset;
      for (uint64_t at = first; at + sizeof(uint64_t) <= range.size; at += sizeof(uint32_t)) {
        uint64_t address = 0;
        std::memcpy(&address, values + at, sizeof(address));
        if (address - lowest > span) continue;
        const auto& [start, bytes] = *std::prev(by_old_start_.upper_bound(address));
        if (address - start > bytes.size()) continue;
        address = start_of(bytes) + (address - start);
        std::memcpy(values + at, &address, sizeof(address));
      }
      values += range.size;
    }
  }

 private:
  std::map<uint64_t, std::span<const std::byte>> by_old_start_;
};

Inputs inputs_of(const Regions& regions, const Footprint& footprint) {
  std::vector<size_t> named;
  for (const auto& [region, accesses] : footprint.regions) {
    if (!regions.is_addressable(region)) named.push_back(region);
  }
  const auto own_reads = [&](size_t, size_t region) { return &footprint.of(region).reads; };
  return inputs_of(regions, std::move(named), footprint.reached_by_address, own_reads).value_or(Inputs());
}

std::vector<size_t> named_in(const Record& record, const Regions& regions) {
  std::vector<size_t> named;
  for (const Record::Part& part : record.parts) {
    if (!regions.is_addressable(part.location.region)) named.push_back(part.location.region);
  }
  return named;
}

}  // namespace

FirstRun::FirstRun(std::filesystem::path folder, DispatchNumbers numbers, const Regions& regions, const Footprint& own)
    : folder_(std::move(folder)),
      numbers_(std::move(numbers)),
      regions_(regions),
      own_(own),
      inputs_(inputs_of(regions, own)) {}

std::filesystem::path FirstRun::record_path(const std::string& call, const std::string& inputs) const {
  return folder_ / sanitizer::hash_of(call + inputs);
}

// Each process of the first run adds a line to this file for its dispatch that has the Occurrence.
std::filesystem::path FirstRun::list_path(const Occurrence& occurrence) const {
  return folder_ / fmt::format("{}-{}", occurrence.hash, occurrence.number);
}

std::vector<FirstRun::Entry> FirstRun::list_of(const Occurrence& occurrence) const {
  std::ifstream file(list_path(occurrence));
  std::vector<Entry> list;
  for (Entry entry; list.size() < kMostCandidates && file >> entry.call >> entry.inputs >> entry.subgroup_size;)
    list.push_back(entry);
  return list;
}

void FirstRun::save(uint32_t subgroup_size) const {
  const std::string& call = numbers_.of_call.hash;
  if (!std::filesystem::exists(record_path(call, inputs_.hash))) {
    Record record{subgroup_size, own_.atomics};
    for (const size_t region : inputs_.regions) {
      const std::span<const std::byte> bytes = regions_[region].bytes;
      record.parts.push_back({{region, start_of(bytes), bytes.size()}, own_.of(region)});
    }
    record.write(record_path(call, inputs_.hash));
  }
  for (const Occurrence& occurrence : {numbers_.of_call, numbers_.of_bindings}) {
    std::ofstream list(list_path(occurrence), std::ios::app);
    if (!(list << call << ' ' << inputs_.hash << ' ' << subgroup_size << '\n' << std::flush))
      fail("cannot write its results in {}; TMPDIR chooses the folder", folder_.string());
  }
}

Counterpart FirstRun::translate(Record record, std::span<const size_t> regions, const std::string& call) const {
  AddressTranslator addresses;
  for (size_t place = 0; place < regions.size(); ++place) {
    const Record::Part::Location& location = record.parts[place].location;
    const std::span<const std::byte> bytes = regions_[regions[place]].bytes;
    if (location.size == bytes.size()) addresses.add(location.address, bytes);
  }
  Counterpart counterpart{record.subgroup_size, call == numbers_.of_call.hash, {.atomics = record.atomics}};
  for (size_t place = 0; place < regions.size(); ++place)
    addresses.apply(counterpart.footprint.regions[regions[place]] = std::move(record.parts[place].accesses));
  return counterpart;
}

// This hashes this run's memory at the places that the saved dispatch read. So it finds a match even when a bug makes
// the shader read other places at this subgroup size.
std::optional<Counterpart> FirstRun::try_inputs(const Entry& entry) const {
  Record record = Record::read(record_path(entry.call, entry.inputs));
  const auto recorded_reads = [&](size_t place, size_t region) {
    const bool fits = place < record.parts.size() && record.parts[place].location.size == regions_[region].bytes.size();
    return fits ? &record.parts[place].accesses.reads : nullptr;
  };
  const std::optional<Inputs> inputs =
      inputs_of(regions_, named_in(record, regions_), own_.reached_by_address, recorded_reads);
  if (!inputs || inputs->hash != entry.inputs) return std::nullopt;
  return translate(std::move(record), inputs->regions, entry.call);
}

std::optional<Counterpart> FirstRun::find_by_inputs() const {
  const std::string& call = numbers_.of_call.hash;
  if (const std::filesystem::path path = record_path(call, inputs_.hash); std::filesystem::exists(path))
    return translate(Record::read(path), inputs_.regions, call);
  for (const Occurrence& occurrence : {numbers_.of_call, numbers_.of_bindings}) {
    for (const Entry& entry : list_of(occurrence)) {
      if (std::optional<Counterpart> found = try_inputs(entry)) return found;
    }
  }
  return std::nullopt;
}

// Buffers that are reached by address are paired in the order in which the two dispatches came upon them.
std::optional<Counterpart> FirstRun::find_by_number() const {
  std::vector<Entry> list = list_of(numbers_.of_call);
  if (list.empty()) list = list_of(numbers_.of_bindings);
  if (list.size() != 1) return std::nullopt;
  Record record = Record::read(record_path(list[0].call, list[0].inputs));
  std::vector<size_t> regions = named_in(record, regions_);
  std::ranges::copy_if(inputs_.regions, std::back_inserter(regions),
                       [&](size_t region) { return regions_.is_addressable(region); });
  regions.resize(std::min(regions.size(), record.parts.size()));
  for (size_t place = 0; place < record.parts.size(); ++place) {
    const Record::Part& part = record.parts[place];
    const bool fits = place < regions.size() && part.location.size == regions_[regions[place]].bytes.size();
    if (!fits && !part.accesses.writes.empty()) return std::nullopt;
  }
  return translate(std::move(record), regions, list[0].call);
}

std::optional<uint32_t> FirstRun::size_of_same_call() const {
  const std::vector<Entry> list = list_of({numbers_.of_call.hash, 0});
  return list.empty() ? std::nullopt : std::optional(list[0].subgroup_size);
}

}  // namespace lanewise::sweep
