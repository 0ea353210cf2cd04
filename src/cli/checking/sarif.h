// Formats a report as SARIF 2.1.0, which code hosts and editors can show.
#pragma once

#include "cli/checking/report.h"

namespace lanewise::cli {

std::string sarif_of(const Report& report);

}  // namespace lanewise::cli
