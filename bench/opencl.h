// Times kernels on OpenCL drivers. Each measurement has a process of its own, because the loader and the drivers read
// their variables once in a process, and because two drivers may need different versions of one library.
#pragma once

#include "timing.h"
#include "workloads.h"

namespace lanewise::bench {

// Runs opencl/NAME.cl, whose arguments are the workload's buffers and then its push constants.
Measurement measure_opencl(const Driver& driver, const Workload& workload, unsigned runs);
// Returns the median time from enqueueing an empty kernel to the return of clFinish.
double launch_milliseconds(const Driver& driver, unsigned launches);

}  // namespace lanewise::bench
