#include "frontend/latte/gx2_types.h"

namespace lanewise::latte {
namespace {

constexpr ScalarType kFloat = {Type::f32};
constexpr ScalarType kInt = {Type::i32, true};
constexpr ScalarType kUint = {Type::i32};  // also for booleans

// Describes the kind of texture that a GX2 sampler type reads.
struct Geometry {
  SampleMode::Shape shape;
  bool is_array = false;
  bool is_multisampled = false;
};

using enum SampleMode::Shape;

// This is indexed by GX2's number for a sampler type with float texels. Some entries repeat, because rectangle, shadow
// and buffer samplers differ from plain ones only in the instructions that read them.
// clang-format off
constexpr auto kOfFloats = std::to_array<Geometry>({
    {line}, {plane}, {plane}, {volume}, {cube}, {line}, {plane}, {plane}, {cube},
    {line, true}, {plane, true}, {line, true}, {plane, true}, {cube, true}, {cube, true},
    {line}, {plane}, {plane, false, true}, {plane, true, true},
});
// GX2 numbers the integer sampler types after the float ones: first this whole list as signed, and then again as
// unsigned.
constexpr auto kOfIntegers = std::to_array<Geometry>({
    {line}, {plane}, {plane}, {volume}, {cube}, {line, true}, {plane, true}, {cube, true},
    {line}, {plane}, {plane, false, true}, {plane, true, true},
});
// clang-format on

}  // namespace

std::optional<VariableType> variable_type(uint32_t number) {
  constexpr uint32_t kFirstVector = 9;
  constexpr uint32_t kFirstMatrix = 21;
  constexpr uint32_t kSizes = 3;  // 2, 3 and 4
  if (number >= 1 && number <= 4) return VariableType{std::array{kUint, kInt, kUint, kFloat}[number - 1], 1};
  if (number < kFirstVector || number >= kFirstMatrix + (kSizes * kSizes)) return std::nullopt;
  const uint32_t rows = 2 + (number % kSizes);
  if (number >= kFirstMatrix) return VariableType{kFloat, rows, 2 + ((number - kFirstMatrix) / kSizes)};
  return VariableType{std::array{kFloat, kUint, kInt, kUint}[(number - kFirstVector) / kSizes], rows};
}

ImageInfo texture_type(uint32_t number) {
  const bool has_floats = number < kOfFloats.size();
  const size_t among_integers = number - kOfFloats.size();
  if (!has_floats && among_integers >= 2 * kOfIntegers.size()) return texture_type(kPlainTextureType);
  const Geometry geometry = has_floats ? kOfFloats[number] : kOfIntegers[among_integers % kOfIntegers.size()];
  return {.shape = geometry.shape,
          .is_array = geometry.is_array,
          .component = has_floats ? kFloat : (among_integers < kOfIntegers.size() ? kInt : kUint),
          .is_written = false,
          .is_sampled = true,
          .is_multisampled = geometry.is_multisampled};
}

}  // namespace lanewise::latte
