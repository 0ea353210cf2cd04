#include "cli/data/array_files.h"

#include <cmath>
#include <random>
#include <set>

#include "support/error_place.h"
#include "support/files.h"

namespace lanewise::cli {
namespace {

constexpr std::string_view kRawPrefix = "raw:";

// Recognises the known formats that are not supported. Their bytes are not simply their numbers, so reading or writing
// them raw would be a silent mistake.
bool is_other_format(const std::string& extension) {
  static const std::set<std::string_view> kExtensions = {
      ".7z",   ".arrow",       ".bmp",   ".bz2", ".dds",    ".exr",  ".feather", ".fits", ".flac", ".gguf",
      ".gif",  ".glb",         ".gltf",  ".gz",  ".h5",     ".hdf5", ".hdr",     ".htm",  ".html", ".jpeg",
      ".jpg",  ".json",        ".jsonl", ".ktx", ".ktx2",   ".mat",  ".mp3",     ".nc",   ".obj",  ".ods",
      ".onnx", ".parquet",     ".pfm",   ".pgm", ".pickle", ".pkl",  ".ply",     ".png",  ".ppm",  ".pt",
      ".pth",  ".safetensors", ".stl",   ".tar", ".tga",    ".tif",  ".tiff",    ".toml", ".wav",  ".webp",
      ".xls",  ".xlsx",        ".xml",   ".xz",  ".yaml",   ".yml",  ".zip",     ".zst"};
  return kExtensions.contains(extension);
}

bool is_table(const std::string& extension) { return extension == ".csv" || extension == ".tsv"; }

bool looks_like_text_of_numbers(std::string_view contents) {
  contents = without_byte_order_mark(contents);
  return contents.find_first_not_of("0123456789+-.eE,; \t\r\n") == std::string_view::npos &&
         contents.find_first_of("0123456789") < contents.find_last_of(", \t\n") &&
         contents.find_first_of(", \t\n") != std::string_view::npos;
}

ScalarType parse_type(std::string_view name) {
  for (const ScalarType type : kElementTypes) {
    if (name_of(type) == lower_case(trim(name))) return type;
  }
  fail("'{}' is not a type: use u8 to u64, i8 to i64, or f16 to f64", name);
}

// Returns random bits for an integer type, or a random float in [0, 1). It does not use the standard distributions,
// whose output differs between C++ libraries, because a seed must give the same numbers everywhere.
Bits random_value(std::mt19937_64& generator, Type type) {
  if (!is_float(type)) return generator();
  const int digits = type == Type::f16 ? 11 : (type == Type::f32 ? 24 : 53);
  return from_double(type, std::ldexp(static_cast<double>(generator() >> (64 - digits)), -digits));
}

// Makes an array from a source of the form KIND:COUNT[:TYPE[:SEED]], or values:A,B,...[:TYPE].
Array generate(std::span<const std::string_view> fields, BindingInfo declared) {
  const std::string_view kind = fields[0];
  if (fields.size() > (kind == "random" ? 4 : 3)) fail("'{}' has too many fields", kind);
  if (fields.size() > 2 && !fields[2].empty()) declared = {.element = parse_type(fields[2])};
  if (kind == "values") return from_values(split_values(fields[1]), {}, declared);
  if (!declared.element) fail("its members have no one type; name one, as in {}:{}:u32", kind, fields[1]);
  const Type type = declared.element->type;
  const uint64_t count = parse_value({Type::i64}, fields[1]);
  Array array{.element = declared.element};
  const ScalarAccessor scalars(record_of(array));
  array.bytes = scalars.room_for(count);
  std::mt19937_64 generator(fields.size() > 3 ? parse_value({Type::i64}, fields[3]) : 0);
  if (kind == "random") {
    for (uint64_t i = 0; i < count; ++i) scalars.set(array.bytes, i, random_value(generator, type));
  } else if (kind == "iota") {
    for (uint64_t i = 0; i < count; ++i) {
      scalars.set(array.bytes, i, is_float(type) ? from_double(type, static_cast<double>(i)) : i);
    }
  }
  return array;
}

// Splits FILE.npz:ARRAY into its two parts, unless a file exists with that whole name.
std::pair<std::string, std::optional<std::string>> file_and_member_of(const std::string& source) {
  constexpr std::string_view kJoint = ".npz:";
  const size_t joint = lower_case(source).rfind(kJoint);
  std::error_code ignored;
  if (joint == std::string::npos || std::filesystem::exists(source, ignored)) return {source, std::nullopt};
  return {source.substr(0, joint + kJoint.size() - 1), source.substr(joint + kJoint.size())};
}

Array from_numpy(std::string contents, const std::optional<std::string>& member, std::span<const std::string> names) {
  if (!is_npz(contents)) return from_npy(std::move(contents));
  return from_npy(npy_in_npz(contents, member ? std::span(&*member, 1) : names, member.has_value()));
}

uint64_t row_length_of(const Array& array) {
  if (array.record) return array.record->scalars.size();
  return array.shape.size() > 1 ? std::max<uint64_t>(array.shape.back(), 1) : 1;
}

}  // namespace

std::optional<Array> read_numpy(const std::string& source, std::span<const std::string> names) {
  const auto location = file_and_member_of(source);
  const std::string& file = location.first;
  if (extension_of(file) != ".npy" && extension_of(file) != ".npz") return std::nullopt;
  std::string contents = read_file(file);
  return with_place(file, [&] { return from_numpy(std::move(contents), location.second, names); });
}

Array make_array(const std::string& source, const BindingInfo& declared) {
  const std::vector<std::string_view> fields = split(source, ':');
  for (const std::string_view generator : {"zeros", "iota", "random", "values"}) {
    if (fields.size() > 1 && fields[0] == generator) return generate(fields, declared);
  }
  if (source.starts_with(kRawPrefix)) return {read_file(source.substr(kRawPrefix.size())), declared.element};
  if (std::optional<Array> array = read_numpy(source, declared.names)) {
    return with_place(source, [&] { return converted_for_shader(std::move(*array), declared); });
  }
  const std::string extension = extension_of(source);
  if (is_table(extension) || extension == ".txt")
    return from_text(read_text(source), source, is_table(extension), declared);
  if (is_other_format(extension)) {
    fail("{0}: a buffer cannot be read from a {1} file; save it as .npy or .csv, or for its bytes give raw:{0}", source,
         extension);
  }
  std::string contents = read_file(source);
  if (is_npy(contents) || is_npz(contents)) {
    return with_place(source, [&] {
      return converted_for_shader(from_numpy(std::move(contents), std::nullopt, declared.names), declared);
    });
  }
  if (extension != ".bin" && extension != ".raw" && looks_like_text_of_numbers(contents)) {
    fail("{0}: this looks like numbers as text; name it .txt or .csv, or for its bytes give raw:{0}", source);
  }
  return {std::move(contents), declared.element};
}

std::string serialize(const Array& array, const std::string& name, const std::string& path) {
  if (path.empty()) return fmt::format("{}: {}", name, to_text(array, ' '));
  const std::string extension = extension_of(path);
  if (extension == ".npy") return to_npy(array);
  if (extension == ".npz") return npz_of(name.empty() ? "arr_0" : name, to_npy(array));
  if (extension == ".txt") return to_text(array, '\n');
  if (is_table(extension)) return to_text(array, extension == ".csv" ? ',' : '\t', row_length_of(array));
  if (is_other_format(extension)) {
    fail("{}: a {} file cannot be written; use .npy, .npz, .csv, .tsv, .txt, or .bin for raw bytes", path, extension);
  }
  return array.bytes;
}

}  // namespace lanewise::cli
