// Formats a shader's source with its profile beside each line.
#pragma once

#include "tools/profiler/profile.h"

namespace lanewise::cli {

std::string profile_as_text(const profiler::SourceProfile& lines, const Sources& sources);
// The page is self-contained, so it needs no other file.
std::string profile_as_html(const profiler::SourceProfile& lines, const Sources& sources);

}  // namespace lanewise::cli
