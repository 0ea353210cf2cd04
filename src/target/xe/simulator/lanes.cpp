#include "target/xe/simulator/lanes.h"

#include <algorithm>
#include <cstring>

namespace lanewise::xe::sim {
namespace {

template <class T>
T read(const std::byte* bytes) {
  T value{};
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T, class Lane, class Widen>
void load(const std::byte* first, const Region& region, Lanes<Lane>& values, Widen widen) {
  const uint32_t channels = region.channels;
  if (region.shape == Region::Shape::scalar) {
    std::fill_n(values.begin(), channels, widen(read<T>(first)));
  } else if (region.shape == Region::Shape::packed) {
    for (size_t i = 0; i < channels; ++i) values[i] = widen(read<T>(first + i * sizeof(T)));
  } else {
    for (size_t i = 0; i < channels; ++i) values[i] = widen(read<T>(first + region.offsets[i]));
  }
}

template <class T>
void store(std::byte* first, const Region& region, const Lanes<int64_t>& values, uint32_t enabled) {
  const auto write = [&](size_t i, size_t offset) {
    const auto value = static_cast<T>(values[i]);
    std::memcpy(first + offset, &value, sizeof value);
  };
  const uint32_t channels = region.channels;
  if (region.shape == Region::Shape::packed && enabled == low_bits(channels)) {
    for (size_t i = 0; i < channels; ++i) write(i, i * sizeof(T));
  } else {
    for_each_lane(enabled, [&](uint32_t i) { write(i, region.offsets[i]); });
  }
}

constexpr uint32_t flush_single(uint32_t bits) { return (bits & 0x7f800000) == 0 ? bits & 0x80000000 : bits; }
constexpr uint32_t flush_half(uint32_t bits) { return (bits & 0x7c00) == 0 ? bits & 0x8000 : bits; }

std::pair<int64_t, int64_t> range_of(DataType type) {
  const auto largest = static_cast<int64_t>(low_bits(8 * size_of(type)));
  return is_signed_integer(type) ? std::pair(~(largest / 2), largest / 2) : std::pair(int64_t{0}, largest);
}

}  // namespace

void load_integers(const std::byte* first, const Region& region, Lanes<int64_t>& values) {
  const auto widen = [](int64_t value) { return value; };
  switch (region.type) {
    case DataType::ub: return load<uint8_t>(first, region, values, widen);
    case DataType::b: return load<int8_t>(first, region, values, widen);
    case DataType::hf:
    case DataType::uw: return load<uint16_t>(first, region, values, widen);
    case DataType::w: return load<int16_t>(first, region, values, widen);
    case DataType::d: return load<int32_t>(first, region, values, widen);
    default: return load<uint32_t>(first, region, values, widen);
  }
}

void load_floats(const std::byte* first, const Region& region, FloatMode mode, Lanes<double>& values) {
  const bool keeps = mode.keeps_subnormals(region.type);
  if (region.type == DataType::hf)
    return load<uint16_t>(first, region, values,
                          [&](uint32_t bits) { return from_half(keeps ? bits : flush_half(bits)); });
  if (keeps) return load<float>(first, region, values, [](double value) { return value; });
  load<uint32_t>(first, region, values,
                 [](uint32_t bits) -> double { return std::bit_cast<float>(flush_single(bits)); });
}

void store_integers(std::byte* first, const Region& region, const Lanes<int64_t>& values, uint32_t enabled) {
  const uint32_t size = size_of(region.type);
  (size == 4 ? store<uint32_t> : size == 2 ? store<uint16_t> : store<uint8_t>)(first, region, values, enabled);
}

void convert(Lanes<int64_t>& values, const Region& result, bool saturates, FloatMode mode) {
  if (is_float(result.type)) {
    Lanes<double> floats;
    for (uint32_t i = 0; i < result.channels; ++i) floats[i] = static_cast<double>(values[i]);
    convert(floats, result, saturates, mode, values);
  } else if (saturates) {
    const auto [lowest, highest] = range_of(result.type);
    for (uint32_t i = 0; i < result.channels; ++i) values[i] = std::clamp(values[i], lowest, highest);
  }
}

void convert(const Lanes<double>& values, const Region& result, bool saturates, FloatMode mode, Lanes<int64_t>& bits) {
  const auto for_each = [&](auto narrow) {
    const uint32_t channels = result.channels;
    for (uint32_t i = 0; i < channels; ++i) bits[i] = narrow(values[i]);
  };
  const auto limited = [&](double value) { return !saturates ? value : value > 0 ? std::min(value, 1.0) : 0; };
  const bool keeps = mode.keeps_subnormals(result.type);
  if (result.type == DataType::f && keeps && !saturates) {
    for_each([](double value) { return std::bit_cast<uint32_t>(static_cast<float>(value)); });
  } else if (result.type == DataType::f) {
    for_each([&](double value) {
      const auto single = std::bit_cast<uint32_t>(static_cast<float>(limited(value)));
      return keeps ? single : flush_single(single);
    });
  } else if (result.type == DataType::hf) {
    for_each([&](double value) {
      const uint32_t half = to_half(limited(value), mode.rounding());
      return keeps ? half : flush_half(half);
    });
  } else {
    // A conversion to an integer rounds towards zero and saturates, whatever the modes say.
    const std::pair<double, double> range = range_of(result.type);
    for_each([&](double value) {
      return std::isnan(value) ? 0 : static_cast<int64_t>(std::clamp(value, range.first, range.second));
    });
  }
}

int64_t integer_value(int64_t bits, DataType type) {
  const uint32_t count = 8 * size_of(type);
  return is_signed_integer(type) ? signed_field(bits, 0, count) : field(static_cast<uint64_t>(bits), 0, count);
}

double float_value(int64_t bits, DataType type) {
  const auto low = static_cast<uint32_t>(bits);
  return type == DataType::hf ? from_half(low) : std::bit_cast<float>(low);
}

}  // namespace lanewise::xe::sim
