#include "sanitizer/sweep.h"

#include <fmt/ranges.h>
#include <xxhash.h>

#include <cmath>
#include <cstring>

#include "format/state.h"
#include "support/error.h"
#include "support/files.h"

namespace lanewise::sanitizer {
namespace {

using Verdict = Comparison::Verdict;

constexpr uint64_t kMostRecordedBytes = uint64_t{4} << 30;  // by one process

const ImageState& image_of(const Descriptor& descriptor) {
  return *reinterpret_cast<const ImageState*>(descriptor.address);
}

std::span<std::byte> bytes_of(const Resource& resource, const Descriptor& descriptor) {
  if (resource.kind != Resource::Kind::image || descriptor.address == nullptr)
    return {descriptor.address, descriptor.size};
  const ImageState& image = image_of(descriptor);
  size_t end = 0;
  for (const ImageState::Level& level : std::span(image.levels).first(image.level_count)) {
    if (level.width == 0 || level.height == 0 || level.slices == 0) continue;
    end = std::max(end, level.offset + (size_t{level.slices - 1} * level.slice_pitch) +
                            (size_t{level.height - 1} * level.row_pitch) +
                            (size_t{level.width} * image.samples * image.format.bytes));
  }
  return {image.memory, end};
}

Type element_of(const Resource& resource, const Descriptor& descriptor, const Writes& writes) {
  if (resource.kind == Resource::Kind::buffer || descriptor.address == nullptr)
    return writes.type && writes.type != Type::i1 && writes.type != Type::ptr ? *writes.type
                                                                              : integer_type(8 * writes.smallest);
  const Channel& channel = image_of(descriptor).format.channels[0];
  if (channel.encoding != Encoding::sfloat) return Type::i8;
  return channel.bits == 16 ? Type::f16 : Type::f32;
}

Bits element_at(std::span<const std::byte> bytes, size_t index, Type type) {
  Bits bits = 0;
  std::memcpy(&bits, &bytes[index * byte_size(type)], byte_size(type));
  return bits;
}

double mean_magnitude(std::span<const std::byte> bytes, Type type) {
  const size_t count = bytes.size() / byte_size(type);
  double sum = 0;
  for (size_t i = 0; i < count; ++i) {
    const double value = to_double(type, element_at(bytes, i, type));
    sum += std::isfinite(value) ? std::abs(value) : 0;
  }
  return sum / static_cast<double>(count);
}

std::string hash_of(const std::string& text) { return sanitizer::hash_of(std::as_bytes(std::span(text))); }

}  // namespace

std::string hash_of(std::span<const std::byte> bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

SweptDispatch::SweptDispatch(const Module& module, const std::string& code, std::span<const Writes> writes,
                             const Dispatch& dispatch, const Options& options)
    : options_(options) {
  static uint64_t dispatches = 0;
  name_ = fmt::format("dispatch {} of {}", ++dispatches, module.files.empty() ? module.name : module.files[0]);
  std::string key = fmt::format("{} {} {} {}", code, sanitizer::hash_of(dispatch.push_constants),
                                dispatch.workgroup_count, dispatch.first_workgroup);
  call_ = options.journal.parent_path() / hash_of(key);
  for (size_t index = 0; index < dispatch.resources.size(); ++index) {
    const Resource& resource = module.interface.resources[index];
    for (const Descriptor& descriptor : std::span(dispatch.resources[index], resource.count)) {
      const std::span<std::byte> bytes = bytes_of(resource, descriptor);
      key += sanitizer::hash_of(bytes);
      if (writes[index].smallest == 0) continue;
      outputs_.push_back({label_of(resource), bytes, element_of(resource, descriptor, writes[index])});
    }
  }
  results_ = options.journal.parent_path() / (hash_of(key) + ".results");
}

Comparison SweptDispatch::record() const {
  static uint64_t recorded = 0;
  std::string all;
  for (const Output& output : outputs_)
    all.append(reinterpret_cast<const char*>(output.bytes.data()), output.bytes.size());
  const bool has_room = recorded + all.size() <= kMostRecordedBytes && all.size() <= kMaxFileBytes;
  if (!has_room) all.clear();
  recorded += all.size();
  write_files(std::array{OutputFile{call_, ""}, OutputFile{results_, std::move(all)}});
  return {Verdict::recorded};
}

Comparison SweptDispatch::explain_absence() const {
  const char* cause = std::filesystem::exists(call_)
                          ? "its inputs differ"
                          : "the program chose another shader, other constants or another size";
  return {Verdict::not_compared, fmt::format("{}: {}", name_, cause)};
}

// A sum near zero carries the errors of its larger terms, so the buffer's usual magnitude is a floor.
std::optional<std::string> SweptDispatch::difference(const Output& output, std::span<const std::byte> before) const {
  const Type type = output.type;
  if (std::ranges::equal(output.bytes, before)) return std::nullopt;
  const double usual = is_float(type) ? mean_magnitude(before, type) : 0;
  for (size_t i = 0; i < before.size() / byte_size(type); ++i) {
    const Bits now = element_at(output.bytes, i, type);
    const Bits then = element_at(before, i, type);
    if (now == then) continue;
    if (!is_float(type)) return fmt::format("element {} of {} is {}, not {}", i, output.name, now, then);
    const double a = to_double(type, now);
    const double b = to_double(type, then);
    const bool is_close =
        std::isfinite(b) && std::abs(a - b) <= options_.tolerance.value_or(0) * std::max(std::abs(b), usual);
    if (!is_close && (!std::isnan(a) || !std::isnan(b)))
      return fmt::format("element {} of {} is {:.9g}, not {:.9g}", i, output.name, a, b);
  }
  return std::nullopt;
}

Comparison SweptDispatch::finish() const {
  if (!options_.tolerance) return record();
  if (!std::filesystem::exists(results_)) return explain_absence();
  if (outputs_.empty()) return {Verdict::not_compared, name_ + ": it writes through no descriptor"};
  const std::string all = read_file(results_);
  std::span<const std::byte> rest = std::as_bytes(std::span(all));
  for (const Output& output : outputs_) {
    if (rest.size() < output.bytes.size())
      return {Verdict::not_compared, name_ + ": its results were too large to keep"};
    const std::span<const std::byte> before = rest.first(output.bytes.size());
    if (const std::optional<std::string> text = difference(output, before))
      return {Verdict::different, fmt::format("{}: {}", name_, *text)};
    std::ranges::copy(before, output.bytes.begin());
    rest = rest.subspan(before.size());
  }
  return {Verdict::same};
}

}  // namespace lanewise::sanitizer
