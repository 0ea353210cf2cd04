// Reads and writes PNG files. Their numbers are taken as they are, whatever gamma or colour profile they name.

#include <png.h>

#include <cstring>

#include "abi/image_state.h"
#include "cli/data/array_files.h"
#include "support/error.h"

namespace lanewise::cli {
namespace {

constexpr size_t kChannels = 4;

// Owns libpng's state for reading or writing one file, and turns its errors into exceptions.
class Codec {
 public:
  enum class Direction : uint8_t { read, write };

  explicit Codec(Direction direction)
      : png((direction == Direction::read ? png_create_read_struct : png_create_write_struct)(
            PNG_LIBPNG_VER_STRING, nullptr, [](png_struct*, const char* cause) { fail("{}", cause); },
            [](png_struct*, const char*) {})),
        info(png_create_info_struct(png)),
        direction_(direction) {
    if (info == nullptr) throw std::bad_alloc();
  }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  ~Codec() {
    direction_ == Direction::read ? png_destroy_read_struct(&png, &info, nullptr)
                                  : png_destroy_write_struct(&png, &info);
  }

  png_struct* png;
  png_info* info;

 private:
  Direction direction_;
};

std::vector<png_byte*> rows_of(Array& array) {
  std::vector<png_byte*> rows(array.shape[0]);
  for (size_t y = 0; y < rows.size(); ++y) {
    rows[y] = reinterpret_cast<png_byte*>(&array.bytes[y * (array.bytes.size() / rows.size())]);
  }
  return rows;
}

}  // namespace

Array from_png(std::string_view contents) {
  const Codec codec(Codec::Direction::read);
  png_set_read_fn(codec.png, &contents, [](png_struct* png, png_byte* out, size_t size) {
    auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
    if (size > rest.size()) fail("the PNG file is truncated");
    std::memcpy(out, rest.data(), size);
    rest.remove_prefix(size);
  });
  png_read_info(codec.png, codec.info);
  const uint64_t width = png_get_image_width(codec.png, codec.info);
  const uint64_t height = png_get_image_height(codec.png, codec.info);
  if (std::max(width, height) > kMaxImageExtent) fail("{}x{} exceeds the limit of {}", width, height, kMaxImageExtent);
  png_set_expand(codec.png);
  png_set_gray_to_rgb(codec.png);
  png_set_add_alpha(codec.png, UINT16_MAX, PNG_FILLER_AFTER);
  png_set_swap(codec.png);
  png_set_interlace_handling(codec.png);
  png_read_update_info(codec.png, codec.info);
  Array array{std::string(png_get_rowbytes(codec.png, codec.info) * height, '\0'),
              ScalarType{integer_type(png_get_bit_depth(codec.png, codec.info))},
              {height, width, kChannels}};
  png_read_image(codec.png, rows_of(array).data());
  return array;
}

std::string to_png(Array array) {
  const Codec codec(Codec::Direction::write);
  std::string file;
  const auto append = [](png_struct* png, png_byte* bytes, size_t size) {
    static_cast<std::string*>(png_get_io_ptr(png))->append(bytes, bytes + size);
  };
  png_set_write_fn(codec.png, &file, append, [](png_struct*) {});
  png_set_IHDR(codec.png, codec.info, array.shape[1], array.shape[0],
               static_cast<int>(bit_width(element_of(array).type)), PNG_COLOR_TYPE_RGBA, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  std::vector<png_byte*> rows = rows_of(array);
  png_set_rows(codec.png, codec.info, rows.data());
  png_write_png(codec.png, codec.info, PNG_TRANSFORM_SWAP_ENDIAN, nullptr);
  return file;
}

}  // namespace lanewise::cli
