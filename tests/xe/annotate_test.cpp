// Each listing is what annotate() must make of the same code without its annotations and waiting syncs.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>
#include <utility>

#include "target/xe/isa/encoding.h"
#include "target/xe/isa/message_kinds.h"
#include "target/xe/isa/passes.h"
#include "target/xe/isa/pipes.h"
#include "xe/intel_tools.h"

namespace lanewise::xe {
namespace {

using enum Chip;

bool is_branch(const Instruction& instruction) { return info(instruction.opcode).form == Form::branch; }

Code code_from(std::string_view listing, Chip chip) {
  const std::vector<std::byte> bytes = iga_assemble(listing, chip, {"-Wnone"});
  std::map<int32_t, Instruction> instructions;
  std::map<int32_t, int32_t> blocks = {{0, 0}};
  for (int32_t at = 0; std::cmp_less(at, bytes.size());) {
    auto [instruction, size] = decode(std::span(bytes).subspan(at), chip);
    const int32_t next = at + static_cast<int32_t>(size);
    if (is_branch(instruction)) {
      instruction.jip += at;
      instruction.uip += at;
      blocks.insert({{at, 0}, {next, 0}, {instruction.jip, 0}, {instruction.uip, 0}});
    }
    instruction.reach = {20 * kRegisterBytes, 2 * kRegisterBytes};
    instructions[std::exchange(at, next)] = instruction;
  }
  Code code;
  for (auto& [address, block] : blocks) {
    block = static_cast<int32_t>(code.blocks.size());
    code.blocks.emplace_back();
  }
  for (auto [address, instruction] : instructions) {
    if (is_branch(instruction)) {
      instruction.jip = blocks.at(instruction.jip);
      instruction.uip = blocks.at(instruction.uip);
    }
    code.blocks[std::prev(blocks.upper_bound(address))->second].push_back(instruction);
  }
  return code;
}

std::string text_of(const Code& code, Chip chip) {
  std::string text;
  for (const std::vector<Instruction>& block : code.blocks)
    for (const Instruction& instruction : block) text += format({instruction, 16}, 0, chip) + '\n';
  return text;
}

// Returns the code as the compiler would give it to annotate(): with no waits, but with a request to wait for each
// fence.
Code stripped(const Code& code) {
  Code bare;
  for (const std::vector<Instruction>& block : code.blocks) {
    std::vector<Instruction>& kept = bare.blocks.emplace_back();
    for (Instruction instruction : block) {
      if (instruction.opcode == Opcode::sync && instruction.function <= static_cast<uint8_t>(SyncFunction::allwr))
        continue;
      instruction.annotation = {};
      kept.push_back(instruction);
      if (is_send(instruction) && is_fence(instruction.message))
        kept.push_back({.opcode = Opcode::sync, .sources = {instruction.result}});
    }
  }
  return bare;
}

void expect_annotations(Chip chip, std::string_view listing) {
  const Code expected = code_from(listing, chip);
  Code code = stripped(expected);
  annotate(code, {chip});
  EXPECT_EQ(text_of(code, chip), text_of(expected, chip));
}

// Returns a send that loads eight dwords.
std::string load(int result, int address, std::string_view annotation) {
  return fmt::format("send.ugm (8) r{} r{} null:0 0x0 0x62180500 {{{}}}\n", result, address, annotation);
}
std::string store(int address, int data, std::string_view annotation) {
  return fmt::format("send.ugm (8) null r{} r{}:1 0x0 0x62000504 {{{}}}\n", address, data, annotation);
}

std::string filler(int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += "mov (8) r100:d 0:d\n";
  return text;
}

TEST(XeDistances, TigerLakeHasOneCount) {
  expect_annotations(tgl, R"(
    mov (8) r1:d 1:d
    mov (8) r2:f 1.0:f
    mov (8) r3:d 1:d
    add (8) r4:d r1:d r1:d {@3}
    add (8) r5:d r3:d r1:d {@2}
    add (8) r6:f r2:f r2:f  // older than what was awaited
    mov (8) r6:d 0:d        // a pipe writes in order
    mov (8) r2:d 0:d)");
}

TEST(XeDistances, Dg2CountsEachPipe) {
  expect_annotations(dg2, R"(
    mov (8) r1:d 1:d
    mov (8) r2:f 1.0:f
    mov (8) r3:d 1:d
    mov (8) r4:f r1:d {I@2}
    mov (8) r5:d r2:f {F@2}
    add (8) r6:d r4:d r5:d {A@1}
    mov (8) r4:f 0.0:f {I@1}  // over a source
    mov (8) r4:d 0:d {F@1}    // over a result
    mov (4) r7:df r8:df
    mov (4) r9:f r7:df {L@1}
    mov (4) r10:f r9:f {L@1})");
}

TEST(XeDistances, StopAtSevenAndEndAtTen) {
  expect_annotations(tgl, "mov (8) r1:d 1:d\n" + filler(9) + "mov (8) r2:d r1:d {@7}");
  expect_annotations(tgl, "mov (8) r1:d 1:d\n" + filler(10) + "mov (8) r2:d r1:d");
  expect_annotations(dg2, "mov (8) r1:f 1.0:f\n" + filler(12) + "mov (8) r2:d r1:d {F@1}");
}

TEST(XeFootprints, AreExactToTheByte) {
  expect_annotations(dg2, R"(
    (W) mov (1) r1.0:d 1:d
    (W) mov (1) r1.1:f 1.0:f
    (W) mov (1) r1.2:d r1.3<0;1,0>:d
    (W) mov (1) r1.4:d r1.0<0;1,0>:d {I@2}
    mov (16) r2.0<2>:uw 1:uw
    mov (16) r2.1<2>:hf 1.0:hf
    mov (8) r4:d r3.0<2;1,0>:uw {I@1}
    mov (8) r5:d r3.1<2;1,0>:uw {F@1})");
}

TEST(XeFootprints, AllowForTigerLakesReadSuppression) {
  expect_annotations(tgl, R"(
    (W) mov (1) r1.0:d 1:d
    (W) mov (1) r2.0:d r1.1<0;1,0>:d
    (W) add (1) r3.0:d r1.1<0;1,0>:d r1.2<0;1,0>:d {@2}
    (W) math.inv (1) r4.0:f r5.0<0;1,0>:f {$0}
    (W) mov (1) r6.0:f r4.1<0;1,0>:f {$0.dst})");
}

TEST(XeFootprints, AnIndirectSourceReadsItsReachAndA0) {
  expect_annotations(dg2, R"(
    mov (8) r21:f 1.0:f
    mov (8) r22:f 1.0:f
    (W) mov (8) a0.0:uw 640:uw
    mov (8) r1:d r[a0.0]<1,0>:d {A@1}
    mov (8) r22:f 1.0:f
    mov (8) r20:f 1.0:f {I@1})");
}

TEST(XeFootprints, OnlyAWriterInAnotherPipeWaitsForFlagsAndAccumulators) {
  expect_annotations(dg2, R"(
    cmp (16) (lt)f0.0 null:f r1:f r3:f
    (f0.0) sel (16) r5:d r7:d 0:d
    cmp (16) (lt)f0.1 null:f r1:f r3:f
    cmp (16|M16) (lt)f1.0 null:f r1:f r3:f
    cmp (16) (lt)f0.0 null:f r1:f r3:f {I@1}
    (W) mov (1) f1.1:uw 0:uw {F@2}
    mul (8) acc0:d r10:d r11<2;1,0>:uw
    mach (8) r12:d r10:d r11:d
    mov (8) acc0:f 0.0:f {I@1})");
}

TEST(XeFootprints, TheControlRegisterAndTheEndWaitForEverything) {
  expect_annotations(dg2, load(1, 2, "$0") + R"(
    (W) or (1) cr0.0:ud cr0.0<0;1,0>:ud 0x4c0:uw {A@1}
    (W) sync.allwr ($0) {A@1}
    mov (8) r3:d r1:d
    (W) send.gtwy (8) null r127 null:0 0x0 0x02000010 {EOT,A@1})");
}

TEST(XeTokens, AreAwaitedOnce) {
  expect_annotations(dg2, load(1, 2, "$0") + store(3, 4, "$1") + R"(
    mov (8) r5:d r2:d
    mov (8) r2:d 0:d {$0.src}
    mov (8) r6:d r1:d {$0.dst}
    mov (8) r1:d 0:d
    mov (8) r4:d 0:d {$1.src}
    mov (8) r3:d 0:d)");
}

TEST(XeTokens, ASendTakesTheTokenOfAResultThatItNeeds) {
  expect_annotations(dg2, load(1, 2, "$0") + load(3, 4, "$1") + load(5, 1, "$0") + "mov (8) r2:d 0:d");
}

TEST(XeTokens, ThoseWithResultsToComeAreReusedLast) {
  std::string listing = load(1, 2, "$0");
  for (int token = 1; token < 16; ++token) listing += store(2, 3, fmt::format("${}", token));
  expect_annotations(dg2, listing + load(4, 2, "$1"));
}

TEST(XeFields, ADistanceSharesWithAResultInThePipeOfTheSources) {
  expect_annotations(dg2, load(1, 2, "$0") + R"(
    mov (8) r3:d 0:d
    add (8) r4:d r1:d r3:d {@1,$0.dst}
    mov (8) r5:f r4:d {I@1}
    math.inv (8) r6:f r5:f {@1,$1}
    mov (8) r7:d 0:d
    (W) sync.nop null {I@1}
    math.inv (8) r8:f r7:f {$2}
    mov (8) r9:d 0:d
  )" + load(10, 9, "A@1,$3"));
}

TEST(XeFields, AWaitGoesEarlierToSaveASync) {
  expect_annotations(dg2, load(1, 2, "$0") + load(3, 4, "$1") + R"(
    mov (8) r5:f 0.0:f {$0.dst}
    add (8) r6:d r1:d r3:d {$1.dst}
    mov (8) r7:d 0:d
    mov (8) r8:d 0:d {I@1}
    math.inv (8) r9:f r7:f {$2})");
}

TEST(XeFields, AWaitForAResultDoesNotHoldUpAMessage) {
  expect_annotations(dg2, load(1, 2, "$0") + "mov (8) r9:d 0:d\n" + load(3, 4, "$1") + R"(
    (W) sync.nop null {$1.dst}
    add (8) r6:d r1:d r3:d {$0.dst})");
}

TEST(XeFields, OneSyncHoldsManyTokens) {
  expect_annotations(dg2, load(1, 10, "$0") + load(2, 10, "$1") + load(3, 10, "$2") + load(4, 10, "$3") + R"(
    (W) sync.allwr ($0,$1,$2)
    mad (8) r10:f r1:f r2:f r3:f {$3.src})");
}

TEST(XeFences, AreAwaitedByWhateverFollows) {
  const std::string fence = "(W) send.ugm (1) r1 r0 null:0 0x0 0x0210011f {$0}\n";
  expect_annotations(dg2, fence + "mov (8) r2:d 0:d {$0.dst}");
  expect_annotations(dg2, fence + store(2, 3, "$0"));
  expect_annotations(dg2, fence + "(W) sync.nop null {$0.dst}");
}

TEST(XeFences, OfSharedMemoryWaitForItsLoads) {
  expect_annotations(dg2, load(5, 6, "$0") + R"(
    send.slm (8) r2 r3 null:0 0x0 0x02100500 {$1}
    (W) send.slm (1) r1 r0 null:0 0x0 0x0210011f {$1}
    (W) sync.nop null {$1.dst})");
}

TEST(XeBranches, TheShortestPathGivesTheDistance) {
  expect_annotations(tgl, R"(
    mov (8) r1:d 0:d
    (f0.0) if (8) END END
    mov (8) r2:d 0:d
    mov (8) r3:d 0:d
  END:
    endif (8) NEXT
  NEXT:
    mov (8) r4:d r1:d {@3}
    mov (8) r5:d r3:d {@3})");
}

TEST(XeBranches, DependenciesGoRoundLoops) {
  expect_annotations(dg2, R"(
  LOOP:
    add (8) r1:d r1:d 1:d {I@2}
    (f0.0) while (8) LOOP)");
  expect_annotations(dg2, R"(
  LOOP:
    mov (8) r2:d r3:d {$0.dst}
  )" + load(3, 4, "A@1,$0") + "(f0.0) while (8) LOOP");
}

TEST(XeBranches, AMaskedWaitServesOnlyMaskedInstructionsUnderABranch) {
  expect_annotations(tgl, R"(
    (f0.0) if (8) END END
    (W) math.inv (8) r1:f r2:f {$0}
    mov (8) r3:f r1:f {$0.dst}
    mov (8) r4:f r1:f
    (W) mov (8) r5:f r1:f {$0.dst}
    (W) math.inv (8) r6:f r2:f {$1}
    math.inv (8) r7:f r2:f {$2}
    mov (8) r8:f r6:f {$1.dst}
    mov (8) r9:f r7:f {$2.dst}
  END:
    endif (8) NEXT
  NEXT:
    mov (8) r7:f 0.0:f
    mov (8) r6:f 0.0:f {$1.dst}
    (W) mov (8) r10:f r2:f
    (W) mov (8) r2:f 0.0:f)");
}

std::string with_workarounds(const Gpu& gpu, std::string_view listing) {
  Code code = code_from(listing, gpu.chip);
  apply_workarounds(code, gpu);
  annotate(code, gpu);
  return text_of(code, gpu.chip);
}

void expect_workarounds(const Gpu& gpu, std::string_view listing, std::string_view expected) {
  EXPECT_EQ(with_workarounds(gpu, listing), text_of(code_from(expected, gpu.chip), gpu.chip));
}

TEST(XeWorkarounds, TheFirstInstructionHasAChannelOn) {
  expect_workarounds({dg2, 8}, "mov (8) r1:d 0:d", "mov (8) r1:d 0:d");
  expect_workarounds({dg2, 16}, "mov (8) r1:d 0:d", "(W) mov (8) null:ud 0:ud\nmov (8) r1:d 0:d");
}

TEST(XeWorkarounds, TigerLakeClearsAUsedAccumulator) {
  expect_workarounds({tgl, 8}, R"(
    mov (8) acc0:d 1:d
    (W) send.ts (8) null r127 null 0x0 0x02000010 {EOT})",
                     R"(
    mov (8) acc0:d 1:d
    (W) mov (16) acc0:f 0.0:f
    (W) send.ts (8) null r127 null 0x0 0x02000010 {EOT,@1})");
}

TEST(XeWorkarounds, Dg2EndsWithAFenceAfterAnAtomicThatReturnsNothing) {
  const std::string end = "\n(W) send.gtwy (8) null r127 null:0 0x0 0x02000010 {EOT,A@1}";
  const std::string copy = "(W) mov (8) r127:ud r0:ud";
  const std::string atomic = "send.ugm (8) null r2 null:0 0x0 0x62000508 {$0}\n";
  expect_workarounds({dg2, 8}, atomic + copy + end,
                     atomic + "(W) send.ugm (1) r1 r0 null:0 0x0 0x0210651f {$1}\n" + copy + " {$1.dst}" + end);
  expect_workarounds({dg2, 8}, store(2, 3, "$0") + copy + end, store(2, 3, "$0") + copy + end);
}

TEST(XeCycles, FollowTheWaits) {
  const auto cycles = [](const std::string& listing) { return estimate_cycles(code_from(listing, dg2), {dg2}); };
  EXPECT_EQ(cycles("mov (16) r1:d 0:d\nmov (8) r3:d 0:d"), 3);
  EXPECT_EQ(cycles("mov (8) r1:d 0:d\nmov (8) r3:d r1:d {I@1}"), 11);
  EXPECT_EQ(cycles("mov (8) r1:d 0:d\nmov (8) r3:f r2:f {F@1}"), 2);
  EXPECT_EQ(cycles(load(1, 2, "$0") + "mov (8) r2:d 0:d {$0.src}"), 10);
  EXPECT_EQ(cycles(load(1, 2, "$0") + "(W) sync.allwr ($0)"), 210);
}

}  // namespace
}  // namespace lanewise::xe
