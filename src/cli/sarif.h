#pragma once

#include "sanitizer/finding.h"

namespace lanewise::cli {

// SARIF 2.1.0, which code hosts and editors can show.
std::string sarif_of(std::span<const sanitizer::Finding> findings);

}  // namespace lanewise::cli
