// Defines the mark that a replay leaves for each byte that the shader writes.
#pragma once

#include <cstddef>

#include "ir/type.h"

namespace lanewise::sweep {

// Says how the results of a store may rightly differ between two runs.
enum class StoreKind : uint8_t {
  exact,
  // An atomic's result decides where the value goes, so the same values may come in another order.
  appended,
  // An atomic's result decides what is stored, or whether anything is.
  by_ticket,
  // The value depends on which invocation is first, as the sum of float atomics or the last of several exchanges does.
  by_timing,
  // Each subgroup has a place of its own, as for partial sums.
  per_subgroup,
};

// A mark's low bits hold the type of the stored value. The others hold the store's kind or, if that is `exact`, a
// number for the store, which wraps around but tells most stores apart. A byte that was not written has the mark 0.
namespace mark {
inline constexpr unsigned kTypeBits = 3;
inline constexpr uint32_t kStoreNumbers = (256 >> kTypeBits) - static_cast<uint32_t>(StoreKind::per_subgroup);
static_assert(Type::i8 == Type{1} && Type::f64 < Type{1 << kTypeBits}, "a mark is never 0");

constexpr std::byte of(Type type, StoreKind kind, uint32_t store) {
  const uint32_t tag =
      kind == StoreKind::exact ? store % kStoreNumbers : kStoreNumbers - 1 + static_cast<uint32_t>(kind);
  return static_cast<std::byte>(static_cast<uint32_t>(type) | (tag << kTypeBits));
}
constexpr Type type_in(std::byte mark) { return static_cast<Type>(mark & std::byte{(1 << kTypeBits) - 1}); }
constexpr StoreKind kind_in(std::byte mark) {
  const auto tag = static_cast<uint32_t>(mark >> kTypeBits);
  return tag < kStoreNumbers ? StoreKind::exact : static_cast<StoreKind>(tag + 1 - kStoreNumbers);
}
}  // namespace mark

}  // namespace lanewise::sweep
