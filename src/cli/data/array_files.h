// Where a buffer's contents come from and go to. Each format has a file of its own.
#pragma once

#include "cli/data/array.h"

namespace lanewise::cli {

// A generator or a file, as the shader's buffer needs it.
Array make_array(const std::string& source, const BindingInfo& declared);
// Nothing if the source is not a .npy file, a .npz file or `FILE.npz:ARRAY`. The names choose among a .npz file's
// arrays.
std::optional<Array> read_numpy(const std::string& source, std::span<const std::string> names);
// As the path's extension asks. No path means the terminal.
std::string serialize(const Array& array, const std::string& name, const std::string& path);

bool is_npy(std::string_view contents);
Array from_npy(std::string contents);
std::string to_npy(const Array& array);

bool is_npz(std::string_view contents);
// The .npy file that has the first of these names, or else the only one, unless `needs_name`.
std::string npy_in_npz(std::string_view contents, std::span<const std::string> names, bool needs_name);
std::string npz_of(const std::string& name, std::string_view npy);

// Numbers in rows, which must all have the same length if `is_table`. Its messages name the file.
Array from_text(std::string_view text, const std::string& file, bool is_table, const BindingInfo& declared);
std::string to_text(const Array& array, char separator, uint64_t row_length = UINT64_MAX);

// Rows of texels, each four u8 or u16.
Array from_png(std::string_view contents);
std::string to_png(Array array);

}  // namespace lanewise::cli
