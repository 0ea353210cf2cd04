// The reader and the writer of SPIR-V share this table of image formats.
#pragma once

#include <array>
#include <string_view>

namespace lanewise::spirv {

// These are Vulkan's names for the formats, indexed by their numbers in SPIR-V.
// clang-format off
inline constexpr auto kImageFormats = std::to_array<std::string_view>({
    "", "R32G32B32A32_SFLOAT", "R16G16B16A16_SFLOAT", "R32_SFLOAT", "R8G8B8A8_UNORM", "R8G8B8A8_SNORM",
    "R32G32_SFLOAT", "R16G16_SFLOAT", "B10G11R11_UFLOAT_PACK32", "R16_SFLOAT", "R16G16B16A16_UNORM",
    "A2B10G10R10_UNORM_PACK32", "R16G16_UNORM", "R8G8_UNORM", "R16_UNORM", "R8_UNORM", "R16G16B16A16_SNORM",
    "R16G16_SNORM", "R8G8_SNORM", "R16_SNORM", "R8_SNORM", "R32G32B32A32_SINT", "R16G16B16A16_SINT", "R8G8B8A8_SINT",
    "R32_SINT", "R32G32_SINT", "R16G16_SINT", "R8G8_SINT", "R16_SINT", "R8_SINT", "R32G32B32A32_UINT",
    "R16G16B16A16_UINT", "R8G8B8A8_UINT", "R32_UINT", "A2B10G10R10_UINT_PACK32", "R32G32_UINT", "R16G16_UINT",
    "R8G8_UINT", "R16_UINT", "R8_UINT", "R64_UINT", "R64_SINT",
});
// clang-format on

}  // namespace lanewise::spirv
