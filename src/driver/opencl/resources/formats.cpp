// Translates OpenCL's image formats into texel formats, by way of the names that Vulkan gives them.

#include <fmt/format.h>

#include <map>

#include "driver/opencl/resources/images.h"

namespace lanewise::opencl {
namespace {

struct ChannelType {
  unsigned bits;
  std::string_view encoding;
};

const std::map<cl_channel_type, ChannelType> kTypes = {
    {CL_SNORM_INT8, {8, "SNORM"}},     {CL_SNORM_INT16, {16, "SNORM"}}, {CL_UNORM_INT8, {8, "UNORM"}},
    {CL_UNORM_INT16, {16, "UNORM"}},   {CL_SIGNED_INT8, {8, "SINT"}},   {CL_SIGNED_INT16, {16, "SINT"}},
    {CL_SIGNED_INT32, {32, "SINT"}},   {CL_UNSIGNED_INT8, {8, "UINT"}}, {CL_UNSIGNED_INT16, {16, "UINT"}},
    {CL_UNSIGNED_INT32, {32, "UINT"}}, {CL_HALF_FLOAT, {16, "SFLOAT"}}, {CL_FLOAT, {32, "SFLOAT"}},
};
const std::map<cl_channel_order, std::string_view> kOrders = {{CL_R, "R"}, {CL_RG, "RG"}, {CL_RGBA, "RGBA"}};
const std::map<cl_channel_order, std::string_view> kOrdersOfBytes = {
    {CL_BGRA, "BGRA"}, {CL_ARGB, "ARGB"}, {CL_ABGR, "ABGR"}};

using Formats = std::map<std::pair<cl_channel_order, cl_channel_type>, std::string>;

Formats list_formats() {
  Formats formats = {
      {{CL_RGB, CL_UNORM_SHORT_565}, "R5G6B5_UNORM_PACK16"},
      {{CL_sRGBA, CL_UNORM_INT8}, "R8G8B8A8_SRGB"},
      {{CL_sBGRA, CL_UNORM_INT8}, "B8G8R8A8_SRGB"},
  };
  for (const auto& [type, channel] : kTypes) {
    const auto add = [&](cl_channel_order order, std::string_view letters) {
      std::string& name = formats[{order, type}];
      for (const char letter : letters) name += fmt::format("{}{}", letter, channel.bits);
      name += fmt::format("_{}", channel.encoding);
    };
    for (const auto& [order, letters] : kOrders) add(order, letters);
    if (!channel.encoding.ends_with("INT")) add(CL_A, "A");
    if (channel.bits != 8) continue;
    for (const auto& [order, letters] : kOrdersOfBytes) add(order, letters);
  }
  return formats;
}

const Formats& formats() {
  static const Formats kFormats = list_formats();
  return kFormats;
}

}  // namespace

std::optional<TexelFormat> texel_format_of(const cl_image_format& format) {
  const auto [order, type] = format;
  require(order >= CL_R && order <= CL_ABGR && type >= CL_SNORM_INT8 && type <= CL_UNORM_INT_101010_2,
          CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  const bool is_packed = type >= CL_UNORM_SHORT_565 && type <= CL_UNORM_INT_101010;
  require(is_packed == (order == CL_RGB || order == CL_RGBx), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  const auto found = formats().find({order, type});
  require(found != formats().end() || !kOrdersOfBytes.contains(order), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  return found != formats().end() ? TexelFormat::named(found->second) : std::nullopt;
}

std::vector<cl_image_format> supported_formats() {
  std::vector<cl_image_format> list;
  for (const auto& [format, name] : formats()) list.push_back({format.first, format.second});
  return list;
}

}  // namespace lanewise::opencl
