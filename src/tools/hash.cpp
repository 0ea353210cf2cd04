#include "tools/hash.h"

#include <fmt/format.h>
#include <xxhash.h>

namespace lanewise::sanitizer {
namespace {

std::string text_of(XXH128_hash_t hash) { return fmt::format("{:016x}{:016x}", hash.high64, hash.low64); }

}  // namespace

std::string hash_of(std::span<const std::byte> bytes) { return text_of(XXH3_128bits(bytes.data(), bytes.size())); }
std::string hash_of(std::string_view text) { return hash_of(std::as_bytes(std::span(text))); }

Hasher::Hasher() : state_(XXH3_createState(), XXH3_freeState) {
  if (!state_) throw std::bad_alloc();
  XXH3_128bits_reset(state_.get());
}

void Hasher::add(std::span<const std::byte> bytes) { XXH3_128bits_update(state_.get(), bytes.data(), bytes.size()); }

std::string Hasher::finish() const { return text_of(XXH3_128bits_digest(state_.get())); }

}  // namespace lanewise::sanitizer
