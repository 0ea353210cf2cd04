// The table of allocations.

#include "runtime/allocations.h"

#include <gtest/gtest.h>

#include "runtime/unwritten.h"

namespace lanewise {
namespace {

using Found = std::vector<const Allocation*>;

class Allocations : public testing::Test {
 protected:
  std::span<std::byte> bytes(size_t offset, size_t size) { return std::span(memory_).subspan(offset, size); }
  const Allocation* find(size_t offset, size_t size) { return LockedAllocations().find(bytes(offset, size)); }

 private:
  std::array<std::byte, 64> memory_{};
};

TEST_F(Allocations, AreNotHiddenByOneInsideThem) {
  Allocation outer(this);
  Allocation inner(this);
  outer.enter(bytes(0, 32));
  inner.enter(bytes(8, 4));
  EXPECT_EQ(find(8, 4), &inner);
  EXPECT_EQ(find(8, 8), &outer);
  EXPECT_EQ(find(16, 4), &outer);
}

TEST_F(Allocations, AreFoundOnlyIfTheyHoldEveryByte) {
  Allocation first(this);
  Allocation second(nullptr);
  first.enter(bytes(8, 16));
  second.enter(bytes(24, 8));
  EXPECT_EQ(find(8, 16), &first);
  EXPECT_EQ(find(23, 1), &first);
  EXPECT_EQ(find(24, 8), &second);
  EXPECT_EQ(find(7, 2), nullptr);
  EXPECT_EQ(find(23, 2), nullptr);
  EXPECT_EQ(find(32, 1), nullptr);
  EXPECT_EQ(LockedAllocations().find({}), nullptr);
}

TEST_F(Allocations, TakeTheirAddressableBuffersWithThem) {
  Allocation neighbour(nullptr);
  Allocation in_neighbour(nullptr);
  Allocation early(nullptr);
  Allocation late(nullptr);
  neighbour.enter(bytes(32, 32));
  in_neighbour.enter_as_addressable(bytes(32, 8));
  {
    Allocation memory(nullptr);
    memory.enter(bytes(0, 32));
    late.enter_as_addressable(bytes(24, 8));
    early.enter_as_addressable(bytes(0, 8));
    early.enter_as_addressable(bytes(0, 8));
    {
      Allocation alias(nullptr);
      alias.enter_as_addressable(bytes(0, 32));
    }
    EXPECT_EQ(LockedAllocations().addressable_buffers(), (Found{&early, &late, &in_neighbour}));
    EXPECT_EQ(find(0, 8), &memory);
  }
  EXPECT_EQ(LockedAllocations().addressable_buffers(), Found{&in_neighbour});
  EXPECT_EQ(find(0, 8), nullptr);
}

TEST_F(Allocations, KnowTheirUnwrittenBytes) {
  using Runs = std::vector<std::pair<uint64_t, size_t>>;
  const auto unwritten = [&] {
    Runs runs;
    for (const std::span<std::byte> run : unwritten_runs(bytes(0, 64)))
      runs.emplace_back(start_of(run) - start_of(bytes(0, 0)), run.size());
    return runs;
  };
  {
    Allocation memory(nullptr);
    memory.enter(bytes(0, 64));
    EXPECT_EQ(unwritten(), Runs{});
    mark_unwritten(bytes(3, 20));
    mark_written(bytes(8, 2));
    EXPECT_EQ(unwritten(), (Runs{{3, 5}, {10, 13}}));
    copy_unwritten(bytes(0, 12), bytes(9, 12));
    EXPECT_EQ(unwritten(), (Runs{{3, 5}, {12, 5}, {19, 4}}));
    EXPECT_TRUE(is_all_unwritten(bytes(3, 5)));
    EXPECT_FALSE(is_all_unwritten(bytes(3, 6)));
  }
  EXPECT_FALSE(has_unwritten(bytes(0, 64)));
}

}  // namespace
}  // namespace lanewise
