#include "target/xe/compiler/memory.h"

#include <algorithm>

namespace lanewise::xe {
namespace {

constexpr std::array kAtomics = std::to_array<std::pair<Op, Atomic>>({
    {Op::iadd, Atomic::add},
    {Op::isub, Atomic::sub},
    {Op::iand, Atomic::and_},
    {Op::ior, Atomic::or_},
    {Op::ixor, Atomic::xor_},
    {Op::smin, Atomic::smin},
    {Op::smax, Atomic::smax},
    {Op::umin, Atomic::umin},
    {Op::umax, Atomic::umax},
    {Op::fadd, Atomic::fadd},
    {Op::fmin, Atomic::fmin},
    {Op::fmax, Atomic::fmax},
    {Op::atomic_load, Atomic::or_},
    {Op::atomic_store, Atomic::swap},
    {Op::atomic_swap, Atomic::swap},
    {Op::atomic_swap_if, Atomic::swap_if},
});

}  // namespace

std::optional<Atomic> atomic_for(Op op, Type type, Memory memory, Chip chip) {
  const auto* found = std::ranges::find(kAtomics, op, &std::pair<Op, Atomic>::first);
  if (found == kAtomics.end() || byte_size(type) < 4) return std::nullopt;
  return has_atomic(found->second, byte_size(type), memory, chip) ? std::optional(found->second) : std::nullopt;
}

}  // namespace lanewise::xe
