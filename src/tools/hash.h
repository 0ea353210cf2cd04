// Computes 128-bit hashes, and returns them as hexadecimal text.
#pragma once

#include <memory>
#include <span>
#include <string>

struct XXH3_state_s;

namespace lanewise::sanitizer {

std::string hash_of(std::span<const std::byte> bytes);
std::string hash_of(std::string_view text);

// Hashes data that arrives in several pieces.
class Hasher {
 public:
  Hasher();

  void add(std::span<const std::byte> bytes);
  std::string finish() const;

 private:
  std::shared_ptr<XXH3_state_s> state_;
};

}  // namespace lanewise::sanitizer
