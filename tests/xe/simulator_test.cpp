// Tests the parts of the simulator that ocloc's code does not exercise. The expected values follow from Intel's
// manuals.

#include <gtest/gtest.h>

#include "support/error.h"
#include "xe/simulated.h"

namespace lanewise::xe {
namespace {

using Words = std::vector<uint32_t>;

// Runs the lines with a full wait after each, and compares only as many words as `expected` has.
void expect_words(std::initializer_list<std::string> lines, const Words& expected, Snippet snippet = {}) {
  for (const std::string& line : lines) snippet.assembly += line + "\n(W) sync.allwr null\n(W) sync.nop null {ALL}\n";
  Words words = snippet.run();
  words.resize(expected.size());
  EXPECT_EQ(words, expected) << snippet.assembly;
}

// The line reads r2.0, r2.1 and r2.2, and writes r10.0.
void expect_scalar(const std::string& line, std::array<uint32_t, 3> inputs, uint32_t expected, uint32_t cr0 = 0) {
  const auto set = [](std::string_view place, uint32_t value) {
    return fmt::format("(W) mov (1) {}<1>:ud {:#x}:ud", place, value);
  };
  expect_words({set("r2.0", inputs[0]), set("r2.1", inputs[1]), set("r2.2", inputs[2]), set("r10.0", 0),
                set("cr0.0", cr0), "(W) " + line},
               {expected});
}

TEST(Simulator, ComputesIntegersExactlyBeforeNarrowing) {
  expect_scalar("add (1) (sat)r10.0<1>:ud r2.0<0;1,0>:ud -r2.1<0;1,0>:ud", {3, 5}, 0);
  expect_scalar("add (1) (sat)r10.0<1>:d r2.0<0;1,0>:ud r2.1<0;1,0>:d", {0x90000000, 0xffffffff}, 0x7fffffff);
  expect_scalar("mov (1) (sat)r10.0<1>:d (abs)r2.0<0;1,0>:d", {0x80000000}, 0x7fffffff);
  expect_scalar("avg (1) r10.0<1>:ud r2.0<0;1,0>:ud r2.1<0;1,0>:ud", {0xffffffff, 0xfffffffc}, 0xfffffffe);
  expect_scalar("cmp (1) (lt)f0.0 r10.0<1>:d r2.0<0;1,0>:d r2.1<0;1,0>:ud", {0xffffffff, 0xffffffff}, 0xffffffff);
  expect_scalar("shl (1) r10.0<1>:uw r2.0<0;1,0>:uw 17:uw", {1}, 0);
  expect_scalar("and (1) r10.0<1>:ud ~r2.0<0;1,0>:uw r2.1<0;1,0>:ud", {0x00ff, 0x12345678}, 0x12345600);
  expect_scalar("dp4a (1) r10.0<1>:d r2.0<0;0>:d r2.1<0;0>:d r2.2<0>:ud", {1000, 0x000002ff, 0x000003ff},
                1000 - 255 + 6);
}

TEST(Simulator, WorksOnBits) {
  expect_scalar("bfe (1) r10.0<1>:d r2.0<0;0>:d r2.1<0;0>:d r2.2<0>:d", {4, 8, 0xa00}, 0xfffffffa);
  expect_scalar("bfe (1) r10.0<1>:ud r2.0<0;0>:ud r2.1<0;0>:ud r2.2<0>:ud", {8, 28, 0xa0000000}, 0xa);
  expect_scalar("bfi1 (1) r10.0<1>:ud r2.0<0;1,0>:ud r2.1<0;1,0>:ud", {4, 8}, 0xf00);
  expect_scalar("bfi2 (1) r10.0<1>:ud r2.0<0;0>:ud r2.1<0;0>:ud r2.2<0>:ud", {0xf00, 0x35, 0x1234}, 0x1534);
  expect_scalar("fbh (1) r10.0<1>:ud r2.0<0;1,0>:d", {0xfff00000}, 12);
  expect_scalar("fbl (1) r10.0<1>:ud r2.0<0;1,0>:ud", {0}, 0xffffffff);
  expect_scalar("ror (1) r10.0<1>:uw r2.0<0;1,0>:uw 4:uw", {0x1234}, 0x4123);
}

TEST(Simulator, FollowsTheFloatModes) {
  const std::string twice = "mul (1) r10.0<1>:f r2.0<0;1,0>:f 2.0:f";
  expect_scalar(twice, {0x80000001}, 0x80000000);
  expect_scalar(twice, {0x80000001}, 0x80000002, 0x80);
  expect_scalar("mov (1) r10.0<1>:f r2.0<0;1,0>:f", {1}, 1);
  expect_scalar("add (1) r10.0<1>:hf r2.0<0;1,0>:hf r2.0<0;1,0>:hf", {1}, 0, 0x80);
  expect_scalar("add (1) r10.0<1>:hf r2.0<0;1,0>:hf r2.0<0;1,0>:hf", {1}, 2, 0x400);
  expect_scalar("add (1) r10.0<1>:f r2.0<0;1,0>:f 1.0:f", {0x0d000000}, 0x3f800001, 0x10);
  expect_scalar("mov (1) (sat)r10.0<1>:f r2.0<0;1,0>:f", {0x7fc00000}, 0);
  expect_scalar("mov (1) r10.0<1>:w r2.0<0;1,0>:f", {0x4f000000}, 0x7fff);
  expect_scalar("sel (1) (ge)f0.0 r10.0<1>:f r2.0<0;1,0>:f r2.1<0;1,0>:f", {0xbf800000, 0x7fc00000}, 0xbf800000);
}

TEST(Simulator, AlignsAnImpliedAccumulatorWithTheResult) {
  expect_words(
      {"(W) mov (1) r2.0<1>:ud 0xfedcba98:ud", "(W) mul (1) acc0.1<1>:ud r2.0<0;1,0>:ud r2.0<0;1,0>:uw",
       "(W) mach (1) r10.1<1>:ud r2.0<0;1,0>:ud r2.0<0;1,0>:ud {AccWrEn}", "(W) mov (1) r10.0<1>:ud acc0.1<0;1,0>:ud"},
      {static_cast<uint32_t>(0xfedcba98ULL * 0xfedcba98), 0xfedcba98ULL * 0xfedcba98 >> 32});
}

TEST(Simulator, CombinesFlagsForPredicates) {
  const auto expect_channels = [](const std::string& predicate, uint32_t channels) {
    expect_words({"(W) mov (1) f0.0<1>:ud 0x0f31:ud", "(W) mov (1) f1.0<1>:ud 0x8101:ud", "mov (16) r2.0<1>:w 0:w",
                  "(" + predicate + ") mov (16) r2.0<1>:w 1:w", "mov (16) (ne)f0.0 null<1>:w r2.0<16;16,1>:w",
                  "(W) mov (1) r10.0<1>:ud f0.0<0;1,0>:uw"},
                 {channels});
  };
  expect_channels("f0.0.any2h", 0x0f33);
  expect_channels("f0.0.all2h", 0x0f30);
  expect_channels("~f0.0.all4h", 0xf0ff);
  expect_channels("f0.0.any16h", 0xffff);
  expect_channels("f0.0.anyv", 0x8f31);
  expect_channels("f0.0.allv", 0x0101);
}

// Channel i goes round i + 1 times, and counts the odd trips. Channel 5 halts at once. r11.0 counts the thread's trips.
constexpr const char* kLoop = R"(
  mov (8) r10.0<1>:d 0:d
  mov (8) r2.0<1>:d -1:d
  (W) mov (1) r11.0<1>:d 0:d
  cmp (16) (eq)f1.0 null<1>:w r1.0<16;16,1>:w 5:w
  (f1.0) halt (16) end end
again:
  (W) add (1) r11.0<1>:d r11.0<0;1,0>:d 1:d {@1}
  add (8) r2.0<1>:d r2.0<8;8,1>:d 1:d
  cmp (8) (gt)f0.0 null<1>:d r2.0<8;8,1>:d r1.0<8;8,1>:w {@1}
  (f0.0) break (16) last last
  and (8) (eq)f0.0 null<1>:d r2.0<8;8,1>:d 1:d
  (f0.0) cont (16) last last
  add (8) r10.0<1>:d r10.0<8;8,1>:d 1:d
last:
  while (16) again
end:
  halt (16) next next
next:)";

TEST(Simulator, GivesEachChannelItsOwnPath) { expect_words({kLoop}, {0, 1, 1, 2, 2, 0, 3, 4, 9}, {.invocations = 8}); }

TEST(Simulator, FollowsAPartnerThatDiverges) {
  const Snippet dragged = {.invocations = 8, .partner = Partner::diverges};
  expect_words({kLoop}, {0, 1, 1, 2, 2, 0, 3, 4, 10}, dragged);
  const std::string skipped = R"(
    (W) mov (2) r10.0<1>:d 0:d
    (W) mov (1) f0.0<1>:uw 0:uw
    (f0.0) if (16) end end
    (W) mov (1) r10.0<1>:d 1:d
    mov (1) r10.1<1>:d 1:d
    end: endif (16) next
    next:)";
  expect_words({skipped}, {0, 0});
  expect_words({skipped}, {1, 0}, dragged);
}

TEST(Simulator, ChecksASurfacesBoundsForEachDword) {
  const std::string addresses = "(W) mov (1) r2.0<1>:ud 252:ud\n(W) mov (16) r4.0<1>:ud 7:ud";
  const std::string gather = "(W) mov (2) r10.0<1>:ud r6.0<8;1,0>:ud";
  expect_words(
      {addresses, "send.dc1 (1) null r2 r4 0x80 0x02026C00 {$0}", "send.dc1 (1) r6 r2 null 0 0x02206C00 {$0}", gather},
      {7, 0});
  expect_words(
      {addresses, "send.ugm (1) null r2 r4:2 0 0x62001504 {$0}", "send.ugm (1) r6 r2 null:0 0 0x62201500 {$0}", gather},
      {7, 0}, {.chip = Chip::dg2});
}

TEST(Simulator, StartsWithJunk) {
  expect_words({"(W) mov (8) r2.0<1>:ud 0:ud", "send.dc1 (1) r4 r2 null 0 0x02106EFE {$0}",
                "send.dc0 (1) r5 r2 null 0 0x02110000 {$0}", "(W) mov (2) r10.1<1>:ud r4.0<8;1,0>:ud"},
               {0xdeadbeef, 0xdeadbeef, 0xdeadbe00});
}

TEST(Simulator, RefusesAWorkgroupThatTheChipCannotLaunch) {
  EXPECT_THROW((Snippet{.invocations = 1025}.run()), InputError);
  EXPECT_NO_THROW((Snippet{.invocations = 1024}.run()));
}

}  // namespace
}  // namespace lanewise::xe
