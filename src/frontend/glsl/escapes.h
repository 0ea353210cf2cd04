// glslang 12 extends the sign of each character that it packs into a SPIR-V string, so a byte above 127 destroys its
// neighbours. It is therefore given only ASCII, with such bytes escaped, and the strings are restored afterwards.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace lanewise {

std::string escape_non_ascii(std::string_view text);
std::string unescape(std::string_view text);
std::vector<uint32_t> unescape_strings(std::span<const uint32_t> module);

}  // namespace lanewise
