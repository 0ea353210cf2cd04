// The offset of an access may be negative where its sum with the displacement is not. Most of the hardware's address
// sums do not wrap, so part of the displacement must be added to the register first. That part is the access's anchor.
#pragma once

#include <vector>

#include "analysis/ranges.h"

namespace lanewise::rdna {

// Returns each access's anchor, indexed by its position in the function. Offset + anchor is not negative. Neighbouring
// accesses get the same anchor so that they can share that sum: if one access is within bounds, its displacement serves
// as the anchor of any other access with the same offset by the same lanes.
std::vector<uint32_t> find_anchors(const Function& function, const Ranges& ranges);

}  // namespace lanewise::rdna
