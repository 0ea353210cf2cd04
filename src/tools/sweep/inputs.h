// A hash of all that a dispatch read, which is the same in another process if only the addresses of buffers differ.
#pragma once

#include "tools/sweep/footprint.h"

namespace lanewise::sanitizer {

struct Inputs {
  std::string hash;
  // The given ones, and then each addressable buffer in the order that an address of it was read.
  std::vector<size_t> regions;
};

// Gives the bytes that count of a region, which is at this place in the list. With nothing, the inputs cannot be read.
using ReadsOf = std::function<std::optional<Runs>(size_t place, size_t region)>;

std::optional<Inputs> inputs_of(const Regions& regions, Footprint& footprint, std::vector<size_t> given,
                                const ReadsOf& reads_of);

}  // namespace lanewise::sanitizer
