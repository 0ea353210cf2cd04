#include "target/xe/compiler/constant_pool.h"

#include <algorithm>

namespace lanewise::xe {
namespace {

constexpr size_t kMostShared = 32;
constexpr uint32_t kMostHoisted = 48;

}  // namespace

View ConstantPool::in_register(View constant, BlockIndex block) {
  const auto found = std::ranges::find_if(
      entries_, [&](const Entry& it) { return it.bits == constant.bits && block <= it.last_block; });
  if (found != entries_.end()) return selected_.view_of(found->temp, constant.type);

  BlockIndex home = selected_.blocks[block].outside_loops;
  if (std::exchange(preheader_, home) != home) hoisted_ = 0;
  if (home != block && ++hoisted_ > kMostHoisted) home = block;
  const View scalar = selected_.scalar(DataType::ud);
  selected_.blocks[home].drafts.push_back(
      {.control = {.is_unmasked = true}, .result = scalar, .sources = {View::immediate(constant.bits)}});
  if (entries_.size() == kMostShared) entries_.pop_front();
  entries_.push_back({constant.bits, scalar.temp, selected_.blocks[home].last_inside});
  return scalar.as(constant.type);
}

}  // namespace lanewise::xe
