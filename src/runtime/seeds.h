// Reads the list of schedules that `lanewise check` takes and passes on to the drivers.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace lanewise {

// Parses `none`, or seeds and ranges of them such as `2,5-8`. `origin` names the option in the message for a bad text.
std::vector<uint32_t> parse_schedules(std::string_view text, std::string_view origin);

}  // namespace lanewise
