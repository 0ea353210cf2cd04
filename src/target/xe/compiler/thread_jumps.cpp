// Before: every edge of the control flow has a block for the moves of its phis, though most such blocks are empty.
// After: no jump leads to another jump or to the next block. A conditional jump over an unconditional one has become a
// single jump with the opposite condition.

#include "target/xe/compiler/passes.h"

namespace lanewise::xe {
namespace {

// Finds, for each block, the first block at which a lane that enters it has something to do.
std::vector<BlockIndex> find_destinations(std::span<const LoweredBlock> blocks) {
  std::vector<BlockIndex> destinations(blocks.size());
  for (auto index = static_cast<BlockIndex>(blocks.size()); index-- > 0;) {
    const std::optional<Jump>& jump = blocks[index].jump;
    const bool only_goes_on = blocks[index].instructions.empty() && jump && !jump->condition && jump->target > index;
    destinations[index] = only_goes_on ? destinations[jump->target] : index;
  }
  return destinations;
}

// Redirects jumps past the blocks that do nothing, and drops those blocks.
class Threader {
 public:
  explicit Threader(std::vector<LoweredBlock>& given)
      : given_(given), destinations_(find_destinations(given)), arrivals_(given.size()), places_(given.size()) {}

  std::vector<LoweredBlock> run() {
    for (BlockIndex index = 0; index < given_.size(); ++index) {
      std::optional<Jump>& jump = given_[index].jump;
      if (jump) jump->target = destinations_[jump->target];
      if (jump && jump->target <= index) ++arrivals_[jump->target];
    }
    for (BlockIndex index = 0; index < given_.size(); ++index) {
      const auto last_jump = kept_.empty() ? std::nullopt : kept_.back().jump;
      const bool falls_in = !last_jump || last_jump->condition;
      if (destinations_[index] == index) drop_jumps_to(index);
      if (destinations_[index] == index || falls_in) keep(index);
    }
    for (LoweredBlock& block : kept_) {
      if (block.jump) block.jump->target = places_[block.jump->target];
    }
    return std::move(kept_);
  }

 private:
  void keep(BlockIndex index) {
    places_[index] = static_cast<BlockIndex>(kept_.size());
    is_entered_.push_back(arrivals_[index] != 0);
    const LoweredBlock& block = kept_.emplace_back(std::move(given_[index]));
    if (block.jump) ++arrivals_[block.jump->target];
  }

  // Removes the jumps that become needless when `next` is the next block to be kept.
  void drop_jumps_to(BlockIndex next) {
    while (!kept_.empty()) {
      LoweredBlock& last = kept_.back();
      const bool is_bare = last.instructions.empty() && !is_entered_.back() && kept_.size() > 1;
      std::optional<Jump>& earlier = is_bare ? kept_[kept_.size() - 2].jump : last.jump;
      if (last.jump && last.jump->target == next) {
        last.jump.reset();
        --arrivals_[next];
      }
      if (is_bare && last.jump && !last.jump->condition && earlier && earlier->condition && earlier->target == next) {
        earlier = Jump{last.jump->target, !*earlier->condition};
        last.jump.reset();
        --arrivals_[next];
      }
      if (!is_bare || last.jump) return;
      kept_.pop_back();
      is_entered_.pop_back();
    }
  }

  std::vector<LoweredBlock>& given_;
  std::vector<BlockIndex> destinations_;
  std::vector<uint32_t> arrivals_;  // how many jumps lead to each input block
  std::vector<BlockIndex> places_;  // each input block's index in `kept_`
  std::vector<LoweredBlock> kept_;
  std::vector<bool> is_entered_;  // whether any jump leads to each kept block
};

}  // namespace

std::vector<LoweredBlock> thread_jumps(std::vector<LoweredBlock> blocks) { return Threader(blocks).run(); }

}  // namespace lanewise::xe
