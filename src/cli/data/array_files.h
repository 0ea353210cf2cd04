// Reads and writes arrays in the formats that the command line supports. Each format has a source file of its own.
#pragma once

#include "cli/data/array.h"

namespace lanewise::cli {

// Makes a buffer's contents from a generator such as `iota:8` or from a file, converted to what the shader declares.
Array make_array(const std::string& source, const BindingInfo& declared);
// Returns nothing if the source is not a .npy file, a .npz file or `FILE.npz:ARRAY`. `names` chooses among the arrays
// of a .npz file.
std::optional<Array> read_numpy(const std::string& source, std::span<const std::string> names);
// Returns the array in the format that the path's extension asks for. An empty path gives text for the terminal.
std::string serialize(const Array& array, const std::string& name, const std::string& path);

bool is_npy(std::string_view contents);
Array from_npy(std::string contents);
std::string to_npy(const Array& array);

bool is_npz(std::string_view contents);
// Extracts the .npy member that has the first of these names. If none matches and `needs_name` is false, an archive
// with only one array gives that one.
std::string npy_in_npz(std::string_view contents, std::span<const std::string> names, bool needs_name);
std::string npz_of(const std::string& name, std::string_view npy);

// Parses rows of numbers, which must all have the same length if `is_table` is set. Errors name `file` and the line.
Array from_text(std::string_view text, const std::string& file, bool is_table, const BindingInfo& declared);
std::string to_text(const Array& array, char separator, uint64_t row_length = UINT64_MAX);

// These two decode and encode a PNG file. The array's shape is (height, width, 4), and its type is u8 or u16.
Array from_png(std::string_view contents);
std::string to_png(Array array);

}  // namespace lanewise::cli
