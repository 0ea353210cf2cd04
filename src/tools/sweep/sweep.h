// The sweep compares each dispatch between subgroup sizes and under other schedules. README.md says how.
#pragma once

#include "engine/engine.h"
#include "runtime/sanitizer_options.h"

namespace lanewise::sweep {

// Returns an engine whose kernels replay each dispatch with code from `plain`, before they let a kernel of `sanitizing`
// run it for real.
std::shared_ptr<const Engine> wrap(std::shared_ptr<const Engine> sanitizing, std::shared_ptr<const Engine> plain,
                                   const sanitizer::Options& options);

}  // namespace lanewise::sweep
