// Saves a dispatch in the first run of a sweep, and finds it again in a later one. README.md explains how.
#pragma once

#include "tools/sweep/inputs.h"
#include "tools/sweep/record.h"

namespace lanewise::sweep {

// Identifies a dispatch as the nth of those in its process that have something in common.
struct Occurrence {
  std::string hash;  // This is the hash of what they have in common.
  uint64_t number = 0;
};

struct DispatchNumbers {
  // This numbers the dispatch among those that make the same call. A call is a module with its constants and its
  // workgroup counts, whatever the subgroup size.
  Occurrence of_call;
  // This numbers the dispatch among those whose shaders declare the same bindings.
  Occurrence of_bindings;
};

// Holds the results of a dispatch of the first run, with its regions and addresses changed to this run's.
struct Counterpart {
  uint32_t subgroup_size = 0;
  bool is_same_call = true;
  Footprint footprint;
};

// Deals with the first run's files for one dispatch. The regions must hold what they did before that dispatch.
class FirstRun {
 public:
  FirstRun(std::filesystem::path folder, DispatchNumbers numbers, const Regions& regions, const Footprint& own);

  void save(uint32_t subgroup_size) const;

  std::optional<Counterpart> find_by_inputs() const;
  // Returns the dispatch that had the same number, whatever its inputs were, provided that there is only one.
  std::optional<Counterpart> find_by_number() const;
  // Returns the subgroup size with which the first run made the same call, or nothing if it never made it.
  std::optional<uint32_t> size_of_same_call() const;

 private:
  // Holds one line of a list.
  struct Entry {
    std::string call;
    std::string inputs;
    uint32_t subgroup_size = 0;
  };

  std::filesystem::path record_path(const std::string& call, const std::string& inputs) const;
  std::filesystem::path list_path(const Occurrence& occurrence) const;
  std::vector<Entry> list_of(const Occurrence& occurrence) const;
  std::optional<Counterpart> try_inputs(const Entry& entry) const;
  // `regions` has this run's region for each of the record's parts.
  Counterpart translate(Record record, std::span<const size_t> regions, const std::string& call) const;

  std::filesystem::path folder_;
  DispatchNumbers numbers_;
  const Regions& regions_;
  const Footprint& own_;
  Inputs inputs_;
};

}  // namespace lanewise::sweep
