// Hashes everything that a dispatch read. The hash is the same in another process even if the buffers have other
// addresses there.
#pragma once

#include "tools/sweep/footprint.h"

namespace lanewise::sweep {

// Identifies all that a dispatch read by one hash, so that two runs can tell whether they had the same inputs.
struct Inputs {
  std::string hash;
  // These are the regions that the caller gave, followed by the addressable buffers in the order in which their
  // addresses were found among the inputs. The last are those whose addresses the shader put together itself.
  std::vector<size_t> regions;
};

// This callback returns the byte ranges to hash in a region. `region` is its index in Regions, and `place` is its
// position in Inputs::regions. If the callback returns null, inputs_of() gives up and returns nothing.
using ReadsOf = std::function<const ByteRanges*(size_t place, size_t region)>;

// `reached` is Footprint::reached_by_address. The regions must hold what they did before the dispatch.
std::optional<Inputs> inputs_of(const Regions& regions, std::vector<size_t> given, std::span<const size_t> reached,
                                const ReadsOf& reads_of);

}  // namespace lanewise::sweep
