#include "driver/opencl/program/binary.h"

#include <cstring>
#include <utility>

namespace lanewise::opencl {
namespace {

constexpr std::array kMagic = {'L', 'a', 'n', 'e', 'w', 'i', 's', 'e'};
constexpr uint32_t kVersion = 1;

// Takes fields from the front of a program binary, and fails with CL_INVALID_BINARY if it is too short.
class Reader {
 public:
  explicit Reader(std::span<const std::byte> bytes) : rest_(bytes) {}

  bool is_at_end() const { return rest_.empty(); }

  std::span<const std::byte> take(size_t size) {
    require(size <= rest_.size(), CL_INVALID_BINARY);
    return std::exchange(rest_, rest_.subspan(size)).first(size);
  }

  template <class T = uint32_t>
  T take() {
    T value{};
    std::memcpy(&value, take(sizeof(T)).data(), sizeof(T));
    return value;
  }

 private:
  std::span<const std::byte> rest_;
};

}  // namespace

std::vector<std::byte> Binary::to_bytes() const {
  std::vector<std::byte> bytes;
  if (type == CL_PROGRAM_BINARY_TYPE_NONE) return bytes;
  const auto put = [&](const auto&... values) {
    (std::ranges::copy(std::as_bytes(std::span(&values, 1)), std::back_inserter(bytes)), ...);
  };
  const auto count = [](const auto& items) { return static_cast<uint32_t>(items.size()); };
  put(kMagic, kVersion, type, count(units));
  for (const Unit& unit : units) {
    put(count(unit.constants));
    for (const auto& [id, bits] : unit.constants) put(id, bits);
    put(count(unit.spirv));
    bytes.insert(bytes.end(), unit.spirv.begin(), unit.spirv.end());
  }
  return bytes;
}

Binary Binary::from_bytes(std::span<const std::byte> bytes) {
  Reader reader(bytes);
  require(reader.take<std::array<char, kMagic.size()>>() == kMagic && reader.take() == kVersion, CL_INVALID_BINARY);
  Binary binary{reader.take()};
  require(binary.type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT || binary.type == CL_PROGRAM_BINARY_TYPE_LIBRARY ||
              binary.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
          CL_INVALID_BINARY);
  for (uint32_t units = reader.take(); units != 0; --units) {
    Unit& unit = binary.units.emplace_back();
    for (uint32_t constants = reader.take(); constants != 0; --constants) {
      const uint32_t id = reader.take();
      unit.constants[id] = reader.take<Bits>();
    }
    const std::span<const std::byte> spirv = reader.take(reader.take());
    unit.spirv.assign(spirv.begin(), spirv.end());
  }
  require(reader.is_at_end(), CL_INVALID_BINARY);
  return binary;
}

}  // namespace lanewise::opencl
