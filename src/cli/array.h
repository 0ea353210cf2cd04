// A buffer's contents, as the command line reads, makes and writes them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ir/reflection.h"

namespace lanewise::cli {

struct Array {
  std::string bytes;
  std::optional<ScalarType> element;
  std::vector<uint64_t> shape;  // empty if flat
};

inline constexpr auto kElementTypes = std::to_array<ScalarType>({
    {Type::i8},
    {Type::i8, true},
    {Type::i16},
    {Type::i16, true},
    {Type::i32},
    {Type::i32, true},
    {Type::i64},
    {Type::i64, true},
    {Type::f16},
    {Type::f32},
    {Type::f64},
});

// `u8` to `i64`, `f16` to `f64`, and `bool`.
std::string name_of(ScalarType type);
// Fails if the text is not a number that the type can hold.
Bits parse_value(ScalarType type, std::string_view text);
// The same, but with `true` and `false`: GLSL declares a bool in a block as a uint.
Bits parse_member_value(ScalarType type, std::string_view text);

std::vector<std::string_view> split(std::string_view text, char separator);

// A generator, a .npy file or a raw file. `expected` is the type that the shader declares.
Array make_array(const std::string& source, std::optional<ScalarType> expected);

// These take an array of no known type as u32, or as u8 if its size calls for that.
std::string to_npy(const Array& array);
std::string to_text(const Array& array, char separator);
// As the path's extension asks. No path means the terminal.
std::string serialize(const Array& array, const std::string& name, const std::string& path);
ScalarType element_of(const Array& array);

Array from_npy(std::string contents, const std::string& name);

// Rows of texels, each four u8 or u16.
Array from_png(std::string_view contents);
std::string to_png(Array array);

}  // namespace lanewise::cli
