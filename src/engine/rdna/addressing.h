// How each memory format finds its addresses.
#pragma once

#include "engine/rdna/wave.h"

namespace lanewise::rdna::sim {

void execute_smem(Wave& wave, const Step& step);
void execute_ds(Wave& wave, const Step& step);
void execute_mubuf(Wave& wave, const Step& step);
void execute_flat(Wave& wave, const Step& step);
void execute_global(Wave& wave, const Step& step);
void execute_scratch(Wave& wave, const Step& step);

}  // namespace lanewise::rdna::sim
