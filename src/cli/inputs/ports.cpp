#include "cli/inputs/ports.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "abi/image_state.h"
#include "cli/data/array_files.h"
#include "passes/passes.h"
#include "passes/standalone.h"
#include "support/bits.h"
#include "support/error.h"
#include "support/text.h"

namespace lanewise::cli {
namespace {

uint32_t word_at(const Array& array, size_t index) {
  uint32_t word = 0;
  std::memcpy(&word, &array.bytes[index * kComponentBytes], kComponentBytes);
  return word;
}

void set_word(Array& array, size_t index, Bits bits) {
  std::memcpy(&array.bytes[index * kComponentBytes], &bits, kComponentBytes);
}

Array zeros_for(const Port& port, std::vector<uint64_t> shape) {
  shape.push_back(port.components);
  uint64_t bytes = kComponentBytes;
  for (const uint64_t extent : shape) {
    if (extent != 0 && bytes > kMaxBufferBytes / extent)
      fail("'{}' would exceed the limit of {} bytes", port.name, kMaxBufferBytes);
    bytes *= extent;
  }
  return {std::string(bytes, '\0'), ScalarType{port.type, port.is_signed}, std::move(shape)};
}

// Returns an input's default value at one of the picture's four corners. A vertex attribute with "pos" in its name gets
// the corner's position, and one with "col" gets white. Any other input gets the corner's texture coordinates.
std::array<double, kPortComponents> value_at_corner(const Port& port, bool is_attribute, uint32_t corner) {
  const std::string name = is_attribute ? lower_case(port.name) : "";
  const double u = corner & 1;
  const double v = corner >> 1;
  if (name.find("pos") != std::string::npos) return {(2 * u) - 1, (2 * v) - 1, 0, 1};
  if (name.find("col") != std::string::npos) return {1, 1, 1, 1};
  return {u, v, 0, 1};
}

}  // namespace

Extent parse_extent(const std::string& text) {
  const std::string lower = lower_case(text);
  const std::vector<std::string_view> fields = split(lower, 'x');
  Extent extent{};
  for (size_t i = 0; i < extent.size() && fields.size() == extent.size(); ++i)
    extent[i] = parse_number<uint32_t>(fields[i]).value_or(0);
  if (std::ranges::min(extent) == 0 || std::ranges::max(extent) > kMaxImageExtent)
    fail("--size is '{}'; it must be WxH, each from 1 to {}", text, kMaxImageExtent);
  return extent;
}

Ports::Ports(Module& module, const Extent& extent) : interface_(module.interface), extent_(extent) {
  const std::vector<uint64_t> shape = interface_.is_rasterized() || extent[1] != 1
                                          ? std::vector<uint64_t>{extent[1], extent[0]}
                                          : std::vector<uint64_t>{extent[0]};
  for (const Port& port : interface_.inputs) buffers_.push_back(zeros_for(port, {input_count()}));
  for (const Port& port : interface_.outputs) buffers_.push_back(zeros_for(port, shape));
  if (interface_.is_rasterized()) buffers_.push_back({{reinterpret_cast<const char*>(extent.data()), sizeof(extent)}});
  lower_ports(module, {});
}

uint32_t Ports::input_count() const { return interface_.is_rasterized() ? kRectangleCorners : extent_[0]; }

Triple Ports::workgroups() const {
  const uint32_t side = workgroup_side(interface_.stage);
  return {divide_up(extent_[0], side), divide_up(extent_[1], side), 1};
}

void Ports::fill_from_corners() {
  for (size_t index = 0; index < interface_.inputs.size(); ++index) {
    const Port& port = interface_.inputs[index];
    for (uint32_t i = 0; i < input_count() * port.components && port.type == Type::f32; ++i) {
      const auto value = value_at_corner(port, !interface_.is_rasterized(), i / port.components % kRectangleCorners);
      set_word(buffers_[index], i, from_double(Type::f32, value[i % port.components]));
    }
  }
}

void Ports::fill_from(const Ports& earlier_stage) {
  const std::vector<Port>& outputs = earlier_stage.interface_.outputs;
  for (size_t index = 0; index < interface_.inputs.size(); ++index) {
    const Port& port = interface_.inputs[index];
    for (uint32_t i = 0; i < kRectangleCorners * port.components; ++i) {
      const uint32_t component = port.first_component + (i % port.components);
      const std::optional<PortComponent> from = find_component(outputs, port.place(), component);
      if (!from) continue;
      const size_t word = (i / port.components * outputs[from->port].components) + from->component;
      set_word(buffers_[index], i, word_at(earlier_stage.output_buffer(from->port), word));
    }
  }
}

bool Ports::fill(const Assignment& assignment) {
  const auto port = std::ranges::find_if(
      interface_.inputs, [&](const Port& it) { return it.name == assignment.name && it.built_in == BuiltIn::none; });
  if (port == interface_.inputs.end()) return false;
  const std::vector<std::string_view> values = split_values(assignment.value);
  const size_t all = size_t{input_count()} * port->components;
  if (values.size() != port->components && values.size() != all)
    fail("it takes {} values, or {} for all the vertices; there are {}", port->components, all, values.size());
  Array& buffer = buffers_[static_cast<size_t>(port - interface_.inputs.begin())];
  for (size_t i = 0; i < all; ++i)
    set_word(buffer, i, parse_value({port->type, port->is_signed}, values[i % values.size()]));
  return true;
}

const Array* Ports::output(std::string_view name) const {
  const auto port = std::ranges::find_if(interface_.outputs, [&](const Port& it) {
    return name.empty() ? interface_.is_rasterized() && it.place() == PortPlace() : it.name == name;
  });
  return port != interface_.outputs.end() ? &output_buffer(port - interface_.outputs.begin()) : nullptr;
}

std::string picture_to_png(const Array& pixels) {
  constexpr double kWhite = 255;
  const uint64_t channels = pixels.shape[2];
  Array picture{{}, ScalarType{Type::i8}, {pixels.shape[0], pixels.shape[1], kPortComponents}};
  for (uint64_t pixel = 0; pixel < pixels.shape[0] * pixels.shape[1]; ++pixel) {
    for (uint64_t i = 0; i < kPortComponents; ++i) {
      const double value =
          i < channels ? to_double(Type::f32, word_at(pixels, (pixel * channels) + i)) : (i == 3 ? 1 : 0);
      picture.bytes += static_cast<char>(std::lround(std::fmin(std::fmax(value, 0), 1) * kWhite));
    }
  }
  return to_png(std::move(picture));
}

}  // namespace lanewise::cli
