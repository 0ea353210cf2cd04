#include "tools/hazards/names.h"

#include <fmt/ranges.h>

namespace lanewise::hazards {
namespace {

// Aliases of the same memory are all named, up to this many.
constexpr size_t kMostNamed = 3;

std::string texel_at(std::span<const ImageState> planes, size_t offset) {
  for (const ImageState& plane : planes) {
    for (uint32_t index = 0; index < plane.level_count; ++index) {
      const ImageState::Level& level = plane.levels[index];
      if (offset < level.offset || offset - level.offset >= size_t{level.slice_pitch} * level.slices) continue;
      const size_t in_slice = (offset - level.offset) % level.slice_pitch;
      const size_t x = in_slice % level.row_pitch / (size_t{plane.format.bytes} * plane.samples);
      std::string text = fmt::format("texel ({}, {})", x, in_slice / level.row_pitch);
      if (level.slices > 1) text += fmt::format(" of slice {}", (offset - level.offset) / level.slice_pitch);
      if (plane.level_count > 1) text += fmt::format(" of level {}", index);
      return text;
    }
  }
  return fmt::format("byte {}", offset);
}

}  // namespace

void Names::place(const void* object, const Range& bytes, std::vector<ImageState> planes) {
  Object& entry = objects_[object];
  entry.number = ++(planes.empty() ? buffer_count_ : image_count_);
  entry.bytes = bytes;
  entry.planes = std::move(planes);
}

std::string Names::Object::describe(uintptr_t address) const {
  return fmt::format("{} of {} {}", texel_at(planes, address - bytes.begin), planes.empty() ? "buffer" : "image",
                     name.empty() ? fmt::to_string(number) : fmt::format("'{}'", name));
}

std::string Names::describe(uintptr_t address) const {
  std::vector<const Object*> holders;
  for (const auto& [key, object] : objects_) {
    if (object.bytes.begin <= address && address < object.bytes.end) holders.push_back(&object);
  }
  if (holders.empty()) return "the host's memory";
  std::ranges::sort(holders, {},
                    [](const Object* it) { return std::tuple(it->bytes.size(), it->planes.size(), it->number); });
  holders.resize(std::min(holders.size(), kMostNamed));
  std::vector<std::string> texts;
  for (const Object* holder : holders) texts.push_back(holder->describe(address));
  return fmt::to_string(fmt::join(texts, ", which is also "));
}

}  // namespace lanewise::hazards
