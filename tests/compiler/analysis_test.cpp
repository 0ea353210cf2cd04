#include "analysis/ranges.h"
#include "analysis/uniformity.h"
#include "compiler/harness.h"
#include "ir/text.h"

namespace lanewise::test {
namespace {

// Wraps a body in a function of 64 invocations that ends by storing %it, the value whose analysis is tested.
class Subject {
 public:
  explicit Subject(const std::string& body)
      : module_(parse_module("stage compute 64 1 1\nresource \"r\" set 0 binding 0 count 1\nfunction \"main\" () {\n"
                             "%p: ptr = buffer #0 0\n%i: i32 = local_index\n%g: i32 = workgroup_id #0\n" +
                                 body + "\nstore.buffer %p, 0, %it\nreturn\n}\n",
                             "test")),
        it_(module_.entry()[module_.entry().size() - 2].data()[0]) {}

  // Describes the value's pattern when 32 lanes run in lock step, in subgroups of 8.
  std::string pattern() const {
    const LanePattern found = Uniformity(module_.entry(), 8, 32).pattern(it_).within(32);
    if (found.span == 1) return "varying";
    return fmt::format("{}stride {} in runs of {}", found.is_certain() ? "" : "likely ", found.stride, found.span);
  }

  std::pair<Bits, Bits> range() const {
    const Range found = Ranges(module_.entry(), module_.interface)[it_];
    return {found.min, found.max};
  }

 private:
  Module module_;
  Value it_;
};

TEST(Strides, FollowArithmetic) {
  EXPECT_EQ(Subject("%it: i32 = imul %g, %g").pattern(), "stride 0 in runs of 32");
  EXPECT_EQ(Subject("%x: i32 = isub %g, %i\n%it: i32 = imul %x, 12").pattern(), "stride -12 in runs of 32");
  EXPECT_EQ(Subject("%it: i32 = iand %i, 15").pattern(), "stride 1 in runs of 16");
  EXPECT_EQ(Subject("%it: i32 = lshr %i, 4").pattern(), "stride 0 in runs of 16");
  EXPECT_EQ(Subject("%it: i32 = reduce.iadd %i").pattern(), "stride 0 in runs of 8");
  EXPECT_EQ(Subject("%it: i32 = imul %i, %g").pattern(), "varying");
}

TEST(Strides, AreGuessedWhereAnIndexMayWrapOrClamp) {
  EXPECT_EQ(Subject("%x: i32 = iadd %i, %g\n%it: i32 = iand %x, 1023").pattern(), "likely stride 1 in runs of 32");
  EXPECT_EQ(Subject("%it: i32 = smin %i, %g").pattern(), "likely stride 1 in runs of 32");
}

TEST(Uniformity, EndsWhereLanesLeaveALoopApart) {
  const auto loop = [](const std::string& limit) {
    return "%it: i32 = loop ^0 (%k: i32 = 0) {\n%done: i1 = ule " + limit +
           ", %k\nif %done {\nbreak ^0 %k\n} else {\nyield\n}\n%next: i32 = iadd %k, 1\ncontinue %next\n}";
  };
  EXPECT_EQ(Subject(loop("%g")).pattern(), "stride 0 in runs of 32");
  EXPECT_EQ(Subject(loop("%i")).pattern(), "varying");
}

TEST(Ranges, BoundWhatCannotWrap) {
  using Bounds = std::pair<Bits, Bits>;
  EXPECT_EQ(Subject("%x: i32 = imul %i, 3\n%it: i32 = iadd %x, 5").range(), Bounds(5, 194));
  EXPECT_EQ(Subject("%it: i32 = urem %g, 10").range(), Bounds(0, 9));
  EXPECT_EQ(Subject("%it: i32 = isub %i, 1").range(), Bounds(0, UINT32_MAX));
}

TEST(Validator, NamesTheBrokenRule) {
  expect_refusal([] { Subject("%it: i32 = fadd %i, %i"); }, {"test", "fadd has (i32 i32)"});
  expect_refusal([] { Subject("%it: i32 = zext %i"); }, {"cannot turn i32 into i32"});
  expect_refusal([] { Subject("block {\n%it: i32 = iadd %i, 1\nyield\n}"); }, {"scope"});
  expect_refusal([] { Subject("%it: i32 = local_id #3"); }, {"index 3"});
  expect_refusal([] { Subject("%it: i32 = frobnicate %i"); }, {"test:7", "frobnicate"});
}

TEST(TextForm, RoundTrips) {
  const Module module = from_glsl(R"(
    layout(binding = 0) buffer B { float x[]; };
    shared uint s;
    float f(inout float a) { precise float b = a * 1e-40 + 0.1; while (b < 3) b *= -2; return b; }
    void main() { atomicMax(s, 3u); barrier(); debugPrintfEXT("\"%f\"\n", f(x[subgroupAdd(s)])); })");
  const std::string text = print_module(module);
  EXPECT_EQ(print_module(parse_module(text, "again")), text);
}

}  // namespace
}  // namespace lanewise::test
