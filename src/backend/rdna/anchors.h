// The offset of an access may be negative where its sum with the displacement is not. Most of the hardware's address
// sums do not wrap, so part of the displacement must be added to the register first. That part is the access's anchor.
#pragma once

#include <vector>

#include "analysis/ranges.h"

namespace lanewise::rdna {

// By position. Offset + anchor is not negative, and neighbouring accesses get the same anchor so that they share that
// sum: if one access is within bounds, its displacement is enough for any other of the same lanes with that offset.
std::vector<uint32_t> find_anchors(const Function& function, const Ranges& ranges);

}  // namespace lanewise::rdna
