// Parses and formats numbers as people type them, on the command line or in a shader.
#pragma once

#include <string>
#include <vector>

#include "ir/reflection.h"

namespace lanewise::cli {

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

// Returns the command line's name for a type, such as `u8`, `i64`, `f16` or `bool`.
std::string name_of(ScalarType type);

// Parses a scalar such as `1`, `+1.0f`, `0x1u` or `true`. Fails if the text is not a number that the type can hold.
Bits parse_value(ScalarType type, std::string_view text);
std::string format_value(ScalarType type, Bits bits);

// Returns the scalars in a list such as `1,2`, `1 2`, `{1, 2,}`, `[[1, 2], [3, 4]]`, `vec3(1.0)` or `(float2)(1, 2)`.
std::vector<std::string_view> split_values(std::string_view text);

}  // namespace lanewise::cli
