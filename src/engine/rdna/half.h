#pragma once

#include "engine/rdna/wave.h"

namespace lanewise::rdna::sim {

// Of the low 16 bits. A signalling NaN stays one.
double from_half(uint32_t bits);
uint32_t to_half(double value, Rounding rounding);

}  // namespace lanewise::rdna::sim
