#include "runtime/seeds.h"

#include <set>

#include "support/error.h"
#include "support/text.h"

namespace lanewise {

std::vector<uint32_t> parse_schedules(std::string_view text, std::string_view origin) {
  constexpr size_t kMostSeeds = 1000;
  if (lower_case(trim(text)) == "none") return {};
  if (text.empty()) fail("{} is empty", origin);
  std::set<uint32_t> seeds;
  for (const std::string_view field : split(text, ',')) {
    const size_t dash = field.find('-');
    const uint64_t first = parse_number<uint32_t>(trim(field.substr(0, dash))).value_or(0);
    const uint64_t last =
        dash == std::string_view::npos ? first : parse_number<uint32_t>(trim(field.substr(dash + 1))).value_or(0);
    if (first == 0 || last < first)
      fail("{} is '{}'; it must be none, or seeds from 1 up, such as 2,5-8", origin, text);
    for (uint64_t seed = first; seed <= last; ++seed) {
      seeds.insert(static_cast<uint32_t>(seed));
      if (seeds.size() > kMostSeeds) fail("{} has more than the limit of {} seeds", origin, kMostSeeds);
    }
  }
  return {seeds.begin(), seeds.end()};
}

}  // namespace lanewise
