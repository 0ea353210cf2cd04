// Hashes everything that a dispatch read. The hash is the same in another process even if the buffers have other
// addresses there.
#pragma once

#include "tools/sweep/footprint.h"

namespace lanewise::sanitizer {

// Identifies all that a dispatch read by one hash, so that two runs can tell whether they had the same inputs.
struct Inputs {
  std::string hash;
  // These are the regions that the caller gave, followed by the addressable buffers in the order in which their
  // addresses were found among the inputs.
  std::vector<size_t> regions;
};

// This callback returns the byte ranges to hash in a region. `region` is its index in Regions, and `place` is its
// position in Inputs::regions. If the callback returns std::nullopt, inputs_of() gives up and returns std::nullopt too.
using ReadsOf = std::function<std::optional<ByteRanges>(size_t place, size_t region)>;

std::optional<Inputs> inputs_of(const Regions& regions, Footprint& footprint, std::vector<size_t> given,
                                const ReadsOf& reads_of);

}  // namespace lanewise::sanitizer
