#pragma once

#include "cli/checking/report.h"

namespace lanewise::cli {

// SARIF 2.1.0, which code hosts and editors can show.
std::string sarif_of(const Report& report);

}  // namespace lanewise::cli
