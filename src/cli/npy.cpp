// NumPy's file format, versions 1 to 3.

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <regex>

#include "cli/array.h"
#include "support/bits.h"
#include "support/error.h"

namespace lanewise::cli {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kLengthOffset = kMagic.size() + 2;
constexpr size_t kDataAlignment = 64;
constexpr size_t kLongestHeader = 4096;  // only arrays of records have longer ones

std::string code_of(ScalarType type) {
  return fmt::format("{}{}", is_float(type.type) ? 'f' : (type.is_signed ? 'i' : 'u'), byte_size(type.type));
}

std::string field(const std::string& header, std::string_view key, std::string_view pattern) {
  std::smatch match;
  if (!std::regex_search(header, match, std::regex(fmt::format(R"(['"]{}['"]\s*:\s*{})", key, pattern)))) {
    fail("its header has no '{}' that is supported", key);
  }
  return match[1];
}

ScalarType type_coded(std::string_view code) {
  for (const ScalarType type : kElementTypes) {
    if (code_of(type) == code) return type;
  }
  fail("its type '{}' is not an integer or float of 8 to 64 bits", code);
}

Array parse(std::string contents) {
  if (!contents.starts_with(kMagic) || contents.size() < kLengthOffset + 4) fail("it is not a .npy file");
  const size_t length_size = contents[kMagic.size()] == 1 ? 2 : 4;
  size_t length = 0;
  std::memcpy(&length, &contents[kLengthOffset], length_size);
  const size_t data_offset = kLengthOffset + length_size + length;
  if (length > kLongestHeader || data_offset > contents.size()) fail("its header is truncated or too long");
  const std::string header = contents.substr(kLengthOffset + length_size, length);
  const std::string description = field(header, "descr", R"(['"]([<>|=]\w+)['"])");
  const ScalarType element = type_coded(std::string_view(description).substr(1));
  const size_t size = byte_size(element.type);

  Array array{std::move(contents.erase(0, data_offset)), element};
  std::string extents = field(header, "shape", R"(\(([\d, ]*)\))");
  std::erase(extents, ' ');
  uint64_t bytes = size;
  for (const std::string_view extent : split(extents, ',')) {
    if (extent.empty()) continue;
    array.shape.push_back(parse_value({Type::i64}, extent));
    if (__builtin_mul_overflow(bytes, array.shape.back(), &bytes)) fail("its shape is too large");
  }
  if (bytes != array.bytes.size()) fail("it has {} bytes of data, and its shape needs {}", array.bytes.size(), bytes);
  if (field(header, "fortran_order", "(True|False)") == "True") {
    fail("it is in Fortran order; save numpy.ascontiguousarray() of it");
  }
  for (size_t at = 0; at < bytes && description[0] == '>'; at += size)
    std::reverse(&array.bytes[at], &array.bytes[at + size]);
  return array;
}

}  // namespace

Array from_npy(std::string contents, const std::string& name) {
  try {
    return parse(std::move(contents));
  } catch (const InputError& error) {
    fail("{}: {}", name, error.what());
  }
}

std::string to_npy(const Array& array) {
  const ScalarType element = element_of(array);
  const std::vector<uint64_t> flat = {array.bytes.size() / byte_size(element.type)};
  std::string header = fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({},), }}", code_of(element),
                                   fmt::join(array.shape.empty() ? flat : array.shape, ", "));
  const size_t start = kLengthOffset + 2;
  header.resize(align_up(start + header.size() + 1, kDataAlignment) - start, ' ');
  header.back() = '\n';
  const std::string version_and_length = {1, 0, static_cast<char>(header.size()),
                                          static_cast<char>(header.size() >> 8)};
  return std::string(kMagic) + version_and_length + header + array.bytes;
}

}  // namespace lanewise::cli
