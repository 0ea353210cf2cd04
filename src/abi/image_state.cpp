#include "abi/image_state.h"

#include <algorithm>
#include <regex>

namespace lanewise {

std::optional<TexelFormat> TexelFormat::named(std::string_view name) {
  static const std::regex kName(
      R"(((?:[RGBADSEX]\d+_?)+)(UNORM|SNORM|UINT|SINT|SFLOAT|UFLOAT|SRGB)(_PACK(?:8|16|32))?)");
  static const std::regex kField(R"(([A-Z])(\d+))");
  constexpr auto kEncodings =
      std::to_array<std::string_view>({"", "", "UNORM", "SNORM", "UINT", "SINT", "SFLOAT", "UFLOAT", "SRGB"});
  if (name == "R64_UINT" || name == "R64_SINT") name = "R32G32_UINT";
  std::cmatch parts;
  if (!std::regex_match(name.begin(), name.end(), parts, kName)) return std::nullopt;
  auto encoding = static_cast<Encoding>(std::ranges::find(kEncodings, parts.str(2)) - kEncodings.begin());
  if (name.starts_with('E')) encoding = Encoding::shared_exponent;

  std::vector<std::cmatch> fields(std::cregex_iterator(parts[1].first, parts[1].second, kField), {});
  // A packed format names its most significant bits first.
  if (parts[3].matched) std::ranges::reverse(fields);
  TexelFormat format;
  format.channels[3].encoding = Encoding::one;
  uint32_t position = 0;
  for (const std::cmatch& field : fields) {
    const auto bits = static_cast<uint8_t>(std::stoi(field[2]));
    const char letter = *field[1].first;
    const size_t component = letter == 'D' || letter == 'S' ? 0 : std::string_view("RGBA").find(letter);
    // A channel wider than 32 bits is not supported. Nor are unused bits (X), except in the X8_D24 depth format.
    if (bits > 32 || (letter == 'X' && !name.starts_with("X8_D"))) return std::nullopt;
    if (component < format.channels.size()) {
      format.channels[component] = {encoding == Encoding::srgb && letter == 'A' ? Encoding::unorm : encoding,
                                    static_cast<uint8_t>(position), bits, static_cast<uint8_t>(component)};
    }
    position += bits;
  }
  format.bytes = position / 8;
  const bool has_size = std::ranges::find(kTexelSizes, format.bytes, &TexelSize::bytes) != kTexelSizes.end();
  return has_size ? std::optional(format) : std::nullopt;
}

}  // namespace lanewise
