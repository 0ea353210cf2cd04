// Runs a program that breaks each of the simulator's rules, with and without its fix.

#include <gtest/gtest.h>

#include "xe/intel_tools.h"
#include "xe/simulated.h"

namespace lanewise::xe {
namespace {

// Replaces each `[[broken||fixed]]` in the assembly with one of its two alternatives.
std::string choose(std::string assembly, bool is_fixed) {
  for (size_t start = 0; (start = assembly.find("[[")) != std::string::npos;) {
    const size_t middle = assembly.find("||", start);
    const size_t end = assembly.find("]]", middle);
    assembly.replace(
        start, end + 2 - start,
        is_fixed ? assembly.substr(middle + 2, end - middle - 2) : assembly.substr(start + 2, middle - start - 2));
  }
  return assembly;
}

void expect_no_fault(const Snippet& snippet) {
  if (const std::optional<Fault> fault = snippet.fault()) ADD_FAILURE() << snippet.assembly << "\n" << fault->what();
}

void expect_rule(std::string_view cause, Snippet snippet) {
  const std::string both = snippet.assembly;
  SCOPED_TRACE(both);
  snippet.assembly = choose(both, false);
  const std::optional<Fault> fault = snippet.fault();
  EXPECT_PRED_FORMAT2(testing::IsSubstring, std::string(cause), fault ? fault->what() : "no fault");
  snippet.assembly = choose(both, true);
  expect_no_fault(snippet);
}

void on_tgl(std::string_view cause, const std::string& assembly) { expect_rule(cause, {assembly, Chip::tgl}); }
void on_dg2(std::string_view cause, const std::string& assembly) { expect_rule(cause, {assembly, Chip::dg2}); }
void on_both(std::string_view cause, const std::string& assembly) {
  on_tgl(cause, assembly);
  on_dg2(cause, assembly);
}

// Leaves each channel's local id times 4 in r2 and r3.
const std::string kAddresses = "shl (16) r2.0<1>:ud r1.0<16;16,1>:uw 2:uw\n(W) sync.nop null {ALL}\n";
const std::string kLoad = kAddresses + "send.dc1 (16) r4 r2 null 0 0x04205E00 {$1}\n";

TEST(SimulatorFaults, NameThePlaceAndTheCause) {
  const std::optional<Fault> fault = Snippet{"mov (8) r2.0<1>:d 1:d\nmov (8) r3.0<1>:d r2.0<8;8,1>:d"}.fault();
  EXPECT_EQ(fault ? std::stoul(fault->what(), nullptr, 16) : 0, 16);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "r2.0<8;8,1>:d: it reads r2, which the instruction at 0x0 may still write",
                      fault ? fault->what() : "");
}

TEST(SimulatorFaults, Regions) {
  on_both("more than two registers", "mov (16) r2.0<[[2||1]]>:d r6.0<8;8,1>:d");
  on_tgl("more than two registers", "mov (16) r2.0<1>:d r6.[[4||0]]<4;4,1>:d");
  on_tgl("past the last register", "mov (16) r12[[7||4]].0<1>:d 0:d");
  on_tgl("execution type fills", "(W) mov (32) r2.0<2>:b r6.0<0;1,0>:[[d||w]]");
  on_tgl("wider than the execution size", "mov (4) r2.0<1>:d r6.0<[[8;8||4;4]],1>:d");
  on_tgl("a width of 1", "mov (8) r2.0<1>:d r6.0<1;1,[[1||0]]>:d");
  on_tgl("single row's vertical stride", "mov (4) r2.0<1>:d r6.0<[[8||4]];4,1>:d");
  on_tgl("single channel needs", "mov (1) r2.0<1>:d r6.0<[[1||0]];1,0>:d");
  on_tgl("strides of 0", "mov (8) r2.0<1>:d r6.0<0;[[4||1]],0>:d");
  on_tgl("only the vertical stride", "mov (8) r2.0<1>:d r6.4<[[8;8||4;4]],1>:d");
  on_tgl("first half overwrites", "add (16) r2.0<1>:d r6.0<8;8,1>:d r[[2||3]].0<0;1,0>:d");
  on_tgl("a multiple of the execution size", "(W) mov (8|M[[4||8]]) r2.0<1>:d 0:d");
  on_tgl("a thread of 16", "mov (16|M[[16||0]]) r2.0<1>:d 0:d");
  on_tgl("end of the flag register", "(W) cmp (32) (eq)f0.[[1||0]] null<1>:w r2.0<16;16,1>:w 0:w");
}

TEST(SimulatorFaults, Narrowing) {
  on_both("must be spaced", "mov (8) r2.0<[[1||2]]>:w r6.0<8;8,1>:d");
  on_tgl("must be aligned", "mov (8) r2.[[1||0]]<2>:w r6.0<8;8,1>:d");
  on_tgl("packed bytes", "[[not||mov]] (8) r2.0<1>:ub r6.0<8;8,1>:ub");
  on_tgl("one result to each dword", "mov (8) r2.0<[[1||2]]>:hf r6.0<8;8,1>:w");
  on_tgl("aligned oword", "mov (8) r2.[[4||8]]<1>:hf r6.0<8;8,1>:f");
  on_tgl("at most 8 channels", "add ([[16||8]]) r2.0<1>:f r6.0<8;8,1>:f r8.0<8;8,1>:hf");
  on_tgl("aligned to 16 bytes", "mov (8) r2.[[4||8]]<1>:uw 0x76543210:uv");
  on_tgl("spaced as its elements", "mov (8) r2.0<1>:[[ud||uw]] 0x76543210:uv");
}

TEST(SimulatorFaults, TypesAndModifiers) {
  on_dg2("no 64-bit types", "mov (4) r2.0<1>:[[uq||ud]] r6.0<4;4,1>:[[uq||ud]]");
  on_dg2("no 64-bit types", "mov (1) r2.0<1>:f r6.0<0;1,0>:[[df||f]]");
  on_tgl("first source may be a byte", "add (8) r2.0<1>:w r6.0<8;8,1>:w r7.0<8;8,1>:[[b||w]]");
  on_tgl("mix integers and floats", "add (8) r2.0<1>:f r6.0<8;8,1>:f r7.0<8;8,1>:[[d||f]]");
  on_tgl("cannot take floats", "and (8) r2.0<1>:[[f||d]] r6.0<8;8,1>:[[f||d]] r7.0<8;8,1>:[[f||d]]");
  on_tgl("cannot convert", "mul (8) r2.0<1>:[[f||d]] r6.0<8;8,1>:d 3:w");
  on_tgl("must be dwords", "fbl (8) r2.0<1>:ud r6.0<8;8,1>:[[uw||ud]]");
  on_both("multiply two dwords", "mul (8) r2.0<1>:d r6.0<8;8,1>:d r7.0<8;8,1>:[[d||w]]");
  on_tgl("multiply two dwords", "mad (8) r2.0<1>:d r5.0<8;1>:d r6.0<8;1>:d r7.0<1>:[[d||w]]");
  on_tgl("dword must come before", "mul (8) r2.0<1>:d r6.0<8;8,1>:[[w||d]] r7.0<8;8,1>:[[d||w]]");
  on_tgl("takes no modifier", "mul (8) r2.0<1>:d r6.0<8;8,1>:d [[-||]]r7.0<8;8,1>:w");
  on_tgl("cannot saturate", "mul (8) [[(sat)||]]r2.0<1>:d r6.0<8;8,1>:d 3:w");
  on_tgl("accumulator's integers", "mul (8) r2.0<1>:d [[acc0||r6]].0<8;8,1>:d 3:w");
  on_tgl("room for 8 dwords", "addc ([[16||8]]) r2.0<1>:ud r6.0<8;8,1>:ud 3:ud {AccWrEn}");
  on_tgl("predicate or a condition", "[[||(f0.0)]] sel (8) r2.0<1>:d r6.0<8;8,1>:d 3:d");
  on_tgl("one size", "csel (8) (eq)f0.0 r2.0<1>:d r5.0<8;1>:d r6.0<8;1>:d r7.0<1>:[[w||d]]");
  on_tgl("rotates ud", "rol (8) r2.0<1>:[[d||ud]] r6.0<8;8,1>:ud 3:ud");
  on_dg2("ud or uw", "bfn.0x96 (8) r2.0<1>:ud r5.0<1;0>:ud r6.0<1;0>:ud r7.0<1>:[[d||ud]]");
  on_tgl("division has at most 8", "math.iqot ([[16||8]]) r2.0<1>:ud r6.0<8;8,1>:ud r8.0<8;8,1>:ud {$0}");
  on_tgl("evenly", "math.inv (8) r2.[[2||4]]<1>:f r6.0<8;8,1>:f {$0}");
}

TEST(SimulatorFaults, FloatPipeOfDg2) {
  const std::string_view cause = "the result's stride and offset";
  on_dg2(cause, "add (8) r2.0<1>:f r6.0<[[2||1]];1,0>:f 1.0:f");
  on_dg2(cause, "mov (4) r2.4<1>:f r6.[[0||4]]<1;1,0>:f");
  on_dg2(cause, "mov (8) r2.0<1>:f r6.0<[[1||2]];1,0>:hf");
  on_dg2(cause, "mad (4) r2.0<1>:f r5.0<1;0>:f r6.0<1;0>:f r7.[[4||0]]<1>:f");
  on_dg2("only `mov` may mix", "add (8) r2.0<1>:f r6.0<1;1,0>:f r8.0<[[2;1,0>:hf||1;1,0>:f]]");
  on_dg2("no special register", "(W) mov (1) r2.0<1>:[[f||ud]] f0.0<0;1,0>:ud");
  on_dg2("scalar source", "math.inv (8) r2.0<1>:hf r6.0<[[0||1]];1,0>:hf {$0}");
  on_dg2("an address for each row",
         "(W) mov (16) a0.0<1>:uw 64:uw\nmov (8) r4.0<1>:[[f||ud]] r[a0.0]<1,0>:[[f||ud]] {A@1}");
}

TEST(SimulatorFaults, IndirectAddresses) {
  const std::string move = "\nmov (8) r4.0<1>:ud r[a0.0]<1,0>:ud {ALL}";
  on_both("outside the registers", "(W) mov (16) a0.0<1>:uw [[4096||4092]]:uw" + move);
  on_tgl("not aligned", "(W) mov (16) a0.0<1>:uw [[66||68]]:uw" + move);
  expect_rule("channel 5's address", {.assembly = "[[||(W)]] mov (16) a0.0<1>:uw 64:uw" + move, .invocations = 5});
  on_tgl("reads a0", "(W) mov (16) a0.0<1>:uw 64:uw\nmov (8) r4.0<1>:ud r[a0.0]<1,0>:ud [[||{@1}]]");
  on_tgl("reads r4", "(W) mov (1) a0.0<1>:uw [[128||192]]:uw\n" + kLoad + "(W) mov (1) r8.0<1>:ud r[a0.0]<0;1,0>:ud");
}

TEST(SimulatorFaults, Distances) {
  const std::string write = "mov (8) r2.0<1>:d 1:d\n";
  const std::string other = "mov (8) r3.0<1>:d 1:d\n";
  const std::string read = "mov (8) r4.0<1>:d r2.0<8;8,1>:d ";
  on_tgl("a distance of 2", write + other + read + "{@[[3||2]]}");
  on_tgl("reads r2", write + other + read + "[[||{@1}]]");
  on_tgl("reads r2", write + "nop\n(W) sync.nop null\n" + read + "{@[[2||1]]}");
  std::string nine;
  for (int i = 0; i < 9; ++i) nine += other;
  on_tgl("reads r2", write + nine + "[[||" + other + "]]" + read);
  on_dg2("reads r2", "mov (8) r2.0<1>:f 1.0:f\n" + nine + nine + read + "[[||{F@1}]]");
  on_tgl("reads r2", "(W) mov (1) r2.1<1>:uw 1:uw\n(W) mov (8) r4.0<1>:uw r2.[[1||0]]<2;1,0>:uw");
  on_tgl("reads r2", "again:\n" + read + "[[||{@2}]]\ncmp (16) (eq)f0.0 null<1>:d r2.0<0;1,0>:ud 0xdeadbeef:ud\n" +
                         write + "(f0.0) while (16) again");
  on_tgl("reads cr0",
         "(W) or (1) cr0.0<1>:ud cr0.0<0;1,0>:ud 0x4c0:uw\nadd (8) r2.0<1>:f r4.0<8;8,1>:f 1.0:f [[||{@1}]]");
  on_tgl("writes cr0",
         "add (8) r2.0<1>:f r4.0<8;8,1>:f 1.0:f\n(W) or (1) cr0.0<1>:ud cr0.0<0;1,0>:ud 0x4c0:uw [[||{@1}]]");
}

TEST(SimulatorFaults, PipesOfDg2) {
  const std::string floating = "add (8) r2.0<1>:f r3.0<1;1,0>:f 1.0:f\n";
  on_dg2("reads r2", floating + "mov (8) r4.0<1>:d r2.0<1;1,0>:d {[[I||F]]@1}");
  on_dg2("reads r2", floating + "mov (8) r4.0<1>:d r2.0<1;1,0>:[[d||f]] {@1,$0.dst}");
  on_dg2("writes r2", floating + "mov (8) r2.0<1>:[[d 0:d||f 0.0:f]]");
  on_dg2("writes r3", floating + "mov (8) r3.0<1>:d 0:d [[||{A@1}]]");
  on_dg2("writes a flag", "(f0.0) " + floating + "cmp (8) (eq)f0.[[0||1]] null<1>:d r4.0<1;1,0>:d 0:d");
  on_dg2("writes acc0", "mov (8) r2.0<1>:f acc0.0<1;1,0>:f\nmul (8) acc0.0<1>:d r4.0<1;1,0>:d 3:w [[||{F@1}]]");
  expect_no_fault({"cmp (8) (eq)f0.0 null<1>:f r4.0<1;1,0>:f 0.0:f\n(f0.0) mov (8) r2.0<1>:d 0:d", Chip::dg2});
}

TEST(SimulatorFaults, Tokens) {
  on_both("needs $1.dst", kLoad + "mov (8) r8.0<1>:d r5.0<8;8,1>:d {$1.[[src||dst]]}");
  on_tgl("needs $1.dst", kLoad + "(W) mov (1) r5.7<1>:d 0:d {$[[2||1]].dst}");
  on_tgl("needs $1.src", kLoad + "mov (8) r3.0<1>:d 0:d [[||{$1.src}]]");
  on_tgl("needs $1.dst", kLoad + "(W) sync.[[allrd||allwr]] null\nmov (8) r8.0<1>:d r5.0<8;8,1>:d");
  on_tgl("needs $1.dst", kLoad + "(W) sync.allwr ($0,$[[2||1]])\nmov (8) r8.0<1>:d r5.0<8;8,1>:d");
  on_tgl("needs $1.dst", kLoad + "send.dc1 (16) null r2 r4 0x80 0x04025E00 {$[[2||1]]}");
  on_both("needs $3.dst", "math.inv (8) r2.0<1>:f r4.0<8;8,1>:f {$3}\nmov (8) r8.0<1>:f r2.0<8;8,1>:f [[||{$3.dst}]]");
  on_tgl("writes r4", "mov (8) r8.0<1>:f r4.0<8;8,1>:f\nmath.inv (8) r4.0<1>:f r2.0<8;8,1>:f {[[||@1,]]$3}");
  on_tgl("needs a token", "math.inv (8) r2.0<1>:f r4.0<8;8,1>:f [[||{$3}]]");
}

TEST(SimulatorFaults, WaitsThatAreDroppedWithTheirInstructions) {
  const std::string skipped = "(W) mov (1) f0.0<1>:uw 0:uw\n(f0.0) if (16) end end\n";
  const std::string read = "(W) mov (1) r9.0<1>:f r2.0<0;1,0>:f\nend:\nendif (16) next\nnext:\n";
  for (const std::string produce :
       {"(W) math.inv (1) r2.0<1>:f r4.0<0;1,0>:f {$0}\n[[||(W)]] mov (8) r8.0<1>:f r2.0<0;1,0>:f {$0.dst}\n",
        "(W) mov (1) r2.0<1>:f 1.0:f\n[[||(W)]] mov (8) r8.0<1>:f r2.0<0;1,0>:f {@1}\n"}) {
    std::string assembly = skipped;
    assembly.append(produce).append(read);
    expect_rule("reads r2", {.assembly = assembly, .partner = Partner::diverges});
    expect_no_fault({choose(assembly, false)});
  }
}

TEST(SimulatorFaults, ControlFlow) {
  const std::string split = "cmp (16) (lt)f0.0 null<1>:uw r1.0<16;16,1>:uw 4:uw\n";
  on_both("jumps over channels 0xf", split + R"(
    (f0.0) goto (16) first first
    goto (16) [[second||first]] second
    nop
    first: join (16) second
    second: join (16) next
    next:)");
  on_tgl("ends while channels wait", split + "(f0.0) if (16) end end\n[[END||nop]]\nend: endif (16) next\nnext:");
  on_tgl("must be at `join`", "goto (16) there there\nthere: [[nop||join (16) next]]\nnext:");
  on_tgl("must be at `while`", "again: break (16) end [[next||end]]\nend: while (16) again\nnext:");
  on_tgl("outside the branch", split + "(f0.0) if ([[8||16]]) end end\nend: endif (16) next\nnext:");
  on_tgl("is illegal", "[[illegal||nop]]");
}

TEST(SimulatorFaults, Messages) {
  on_both("takes 2 registers, not 1", kAddresses + "send.dc1 (16) r4 r2 null 0 0x0[[2||4]]205E00 {$1}");
  on_tgl("returns 2 registers, not 1", kAddresses + "send.dc1 (16) r4 r2 null 0 0x04[[1||2]]05E00 {$1}");
  on_tgl("has 8 lanes", kAddresses + "send.dc1 ([[16||8]]) r4 r2 null 0 0x02106E00 {$1}");
  on_tgl("cannot skip", kAddresses + "send.dc1 (16) null r2 r4 0x80 0x04025[[D||E]]00 {$1}");
  on_both("overlap", kAddresses + "send.dc1 (16) null r2 r[[3||4]] 0x80 0x04025E00 {$1}");
  on_tgl("past r127", kAddresses + "send.dc1 (16) r12[[7||4]] r2 null 0 0x04205E00 {$1}");
  on_tgl("no surface 2", kAddresses + "send.dc1 (16) r4 r2 null 0 0x04205E0[[2||0]] {$1}");
  on_tgl("cannot add floats", kAddresses + "send.dc1 (8) null r2 r4 0x40 0x0206D[[4||2]]00 {$1}");
  on_dg2("takes 2+2 registers, not 2+1", kAddresses + "send.slm (16) null r2 r4:[[1||2]] 0 0x04000504 {$1}");
  on_dg2("transposed message has one lane", kAddresses + "(W) send.slm ([[8||1]]) r4 r2 null:0 0 0x0210C500 {$1}");
  on_dg2("no such 64-bit atomic", kAddresses + "send.slm (8) null r2 r4:[[2||1]] 0 0x02000[[7||5]]0C {$1}");
  on_dg2("cached in L1", kAddresses + "send.ugm (8) null r2 r4:1 0 0x620[[8||4]]050C {$1}");

  const std::string copy = "(W) mov (16) r111.0<1>:ud r0.0<0;8,1>:ud\n";
  on_tgl("r112 or above", copy + "(W) send.ts (8) null r11[[1||2]] null 0 0x02000010 {EOT,@1}");
  on_tgl("copy of the thread's header", copy + "(W) send.ts (8) null r11[[3||2]] null 0 0x02000010 {EOT,@1}");
  on_tgl("cannot end", copy + "(W) send.[[gtwy||ts]] (8) null r112 null 0 0x02000010 {EOT,@1}");
}

TEST(SimulatorFaults, Addresses) {
  const auto at = [](const std::string& address) {
    return "(W) mov (16) r2.0<1>:ud " + address + ":ud\n(W) sync.nop null {ALL}\n";
  };
  on_tgl("not a multiple of 4", at("[[2||4]]") + "send.dc1 (16) r4 r2 null 0 0x04205E00 {$1}");
  on_dg2("not a multiple of 4", at("[[2||4]]") + "send.ugm (8) r4 r2 null:0 0 0x62201500 {$1}");
  on_both("256 bytes of shared memory", at("[[256||252]]") + "(W) send.dc1 (16) null r2 r4 0x80 0x04025EFE {$1}");
  on_dg2("256 bytes of shared memory", at("256") + "[[||(W)]] send.slm (8) r4 r2 null:0 0 0x02100500 {$1}");
  on_tgl("not an address of global memory",
         at("0") + "(W) mov (1) f0.0<1>:uw [[1||0]]:uw\n(f0.0) send.dc1 (8) r4 r2 null 0 0x04146EFF {$1}");

  const std::string base = "(W) and (8) r8.0<1>:ud r0.5<0;1,0>:ud 0xfffffc00:ud\n";
  on_tgl(
      "outside the thread's scratch",
      base + "add (8) r2.0<1>:ud r8.0<8;8,1>:ud [[1024||1020]]:uw {@1}\nsend.dc1 (8) r4 r2 null 0 0x02106EFF {@1,$1}");
  const std::string load = "(W) send.ugm (1) r4 r2 null:0 a0.2 0x42108500 {ExBSO,A@1,$1}";
  on_dg2("1024 bytes of scratch", base + at("[[1024||1020]]") + "(W) shr (1) a0.2<1>:ud r8.0<0;1,0>:ud 4:uw\n" + load);
  on_dg2("scratch surface", base + at("0") + "(W) shr (1) a0.2<1>:ud r8.0<0;1,0>:ud [[6||4]]:uw\n" + load);
}

TEST(SimulatorFaults, Barriers) {
  on_both("has not signalled", "[[(W) sync.bar null||BARRIER]]");
  on_tgl("dword 2",
         "(W) and (8) r2.0<1>:ud r0.2<0;1,0>:ud 0x[[ff||7f]]000000:ud\n"
         "(W) send.gtwy (1) null r2 null 0 0x02000004 {@1,$0}\n(W) sync.bar null");
  for (const Chip chip : kAllChips) {
    expect_rule("waits for ever", {"cmp (16) (lt)f0.0 null<1>:uw r1.0<16;16,1>:uw [[16||32]]:uw\n"
                                   "(f0.0) if (16) end end\nBARRIER\nend: endif (16) next\nnext:",
                                   chip, 32});
  }
}

TEST(SimulatorFaults, FencesBeforeBarriers) {
  // Each thread stores to its own half of the memory. After the barrier it loads from its addresses XORed with `flip`.
  const auto exchange = [](const std::string& surface, const std::string& fence, const std::string& flip) {
    return kAddresses + "xor (16) r6.0<1>:ud r2.0<8;8,1>:ud " + flip + ":uw\nsend.dc1 (16) null r2 r4 0x80 0x04025E" +
           surface + " {$1}\n" + fence + "\nBARRIER\nsend.dc1 (16) r8 r6 null 0 0x04205E" + surface + " {ALL,$3}";
  };
  const std::string_view cause = "no finished fence";
  const std::string wait = " {$2}\n(W) sync.nop null {$2.dst}";
  const std::string fence = "(W) send.dc0 (1) r20 r0 null 0 0x0219E0";
  expect_rule(cause, {exchange("FE", "[[||" + fence + "FE" + wait + "]]", "64"), Chip::tgl, 32});
  expect_rule(cause, {exchange("FE", fence + "FE[[ {$2}||" + wait + "]]", "64"), Chip::tgl, 32});
  expect_rule(cause, {exchange("00", fence + "[[FE||00]]" + wait, "64"), Chip::tgl, 32});
  expect_rule(cause,
              {exchange("FE", "(W) send.[[ugm||slm]] (1) r20 r0 null:0 0 0x0210011F" + wait, "64"), Chip::dg2, 32});
  expect_rule(cause, {exchange("FE", "", "[[64||4]]"), Chip::dg2, 32});
}

TEST(SimulatorFaults, LibertiesOfIgc) {
  for (const std::string& assembly :
       {std::string("mov (8) r2.0<1>:d 1:d\n(W) jmpi there\nnop\nthere: mov (8) r4.0<1>:d r2.0<8;8,1>:d"),
        kLoad + "(W) send.dc1 (8) r3 r2 null 0 0x02106E00 {$2}", std::string("mov (8) r2.0<4>:b r6.0<8;8,1>:w")}) {
    EXPECT_TRUE(Snippet{assembly}.fault().has_value()) << assembly;
    expect_no_fault({.assembly = assembly, .rules = Rules::igc});
  }
}

}  // namespace
}  // namespace lanewise::xe
