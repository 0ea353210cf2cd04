// Executes memory instructions. Each function computes the addresses of one format, and transfer.h moves the data.
#pragma once

#include "target/rdna/simulator/wave.h"

namespace lanewise::rdna::sim {

void execute_smem(Wave& wave, const Step& step);
void execute_ds(Wave& wave, const Step& step);
void execute_mubuf(Wave& wave, const Step& step);
void execute_flat(Wave& wave, const Step& step);
void execute_global(Wave& wave, const Step& step);
void execute_scratch(Wave& wave, const Step& step);

}  // namespace lanewise::rdna::sim
