// Each test gives regioning some drafts, and checks the legal instructions that it makes of them.
#include "target/xe/compiler/regioning.h"

#include <gtest/gtest.h>

#include "support/error.h"
#include "target/xe/compiler/emitter.h"

namespace lanewise::xe {
namespace {

using enum DataType;

class Regions : public testing::Test {
 protected:
  Regions() { out.add_block(); }

  std::string legalized_for(Chip chip) { return legalized_by(rules_of(chip)); }

  std::string legalized_by(const RegionRules& rules) const {
    Selected copy{selected.gpu, {}, selected.blocks};
    for (Temp temp = 0; temp < selected.program.temp_count(); ++temp)
      copy.program.add_temp(selected.program.class_of(temp));
    legalize_regions(copy, rules);
    std::string text = "\n";
    for (const Draft& draft : copy.blocks[0].drafts) text += print(draft) + '\n';
    return text;
  }

  View wide() { return selected.array(uq, selected.gpu.width); }
  void shuffle(View result, View value, View lane) {
    out.emit(Opcode::mov, result, {value, lane}).kind = Draft::Kind::shuffle;
  }

  Selected selected{{Chip::dg2, 8}};
  Emitter out{selected};
};

TEST_F(Regions, TheCopiesOfASplitMoveKeepItsPredicate) {
  const View result = wide();
  Flag{2, true}.predicate(out.emit(Opcode::mov, result, {wide()}).control);
  EXPECT_EQ(legalized_for(Chip::tgl), R"(
(~f1.0) mov (8|M0) s2<2>:ud s1<2>:ud
(~f1.0) mov (8|M0) s2+4<2>:ud s1+4<2>:ud
(~f1.0) mov (8|M0) s0<2>:ud s2<2>:ud
(~f1.0) mov (8|M0) s0+4<2>:ud s2+4<2>:ud
)");
}

TEST_F(Regions, ASplitSelectUsesItsPredicateUp) {
  const View result = wide();
  Flag{1}.predicate(out.emit(Opcode::sel, result, {wide(), View::immediate(0x500000007, uq)}).control);
  EXPECT_EQ(legalized_for(Chip::tgl), R"(
(f0.1) sel (8|M0) s2<2>:ud s1<2>:ud 0x7:ud
(f0.1) sel (8|M0) s2+4<2>:ud s1+4<2>:ud 0x5:ud
mov (8|M0) s0<2>:ud s2<2>:ud
mov (8|M0) s0+4<2>:ud s2+4<2>:ud
)");
}

TEST_F(Regions, AWideShuffleOntoItsSourceReadsBothWordsBeforeItWritesEither) {
  const View value = wide();
  shuffle(value, value, selected.vector(ud));
  EXPECT_EQ(legalized_for(Chip::dg2), R"(
(W) shl (8|M0) s3<1>:uw v1<2>:uw 0x3:uw
(W) and (8|M0) s3<1>:uw s3<1>:uw 0x38:uw
(W) add (8|M0) a<1>:uw s3<1>:uw &s0<0>:uw
mov (8|M0) s2<2>:ud *s0<1>:ud
(W) shl (8|M0) s4<1>:uw v1<2>:uw 0x3:uw
(W) and (8|M0) s4<1>:uw s4<1>:uw 0x38:uw
(W) add (8|M0) a<1>:uw s4<1>:uw &s0+4<0>:uw
mov (8|M0) s2+4<2>:ud *s0<1>:ud
mov (8|M0) s0<2>:ud s2<2>:ud
mov (8|M0) s0+4<2>:ud s2+4<2>:ud
)");
}

TEST_F(Regions, AShuffleOntoItsSourceGoesThroughATemporary) {
  const View value = selected.vector(ud);
  shuffle(value, value, selected.vector(ud));
  EXPECT_EQ(legalized_for(Chip::dg2), R"(
(W) shl (8|M0) s3<1>:uw v1<2>:uw 0x2:uw
(W) and (8|M0) s3<1>:uw s3<1>:uw 0x1c:uw
(W) add (8|M0) a<1>:uw s3<1>:uw &v0<0>:uw
mov (8|M0) v2<1>:ud *v0<1>:ud
mov (8|M0) v0<1>:ud v2<1>:ud
)");
}

TEST_F(Regions, AWideBroadcastIsSplitIntoScalars) {
  const View result = selected.scalar(uq);
  out.emit(Opcode::mov, result, {wide().from(5, 0)});
  EXPECT_EQ(legalized_for(Chip::dg2), R"(
(W) mov (1|M0) s2<0>:ud s1+40<0>:ud
(W) mov (1|M0) s2+4<0>:ud s1+44<0>:ud
(W) mov (1|M0) s0<0>:ud s2<0>:ud
(W) mov (1|M0) s0+4<0>:ud s2+4<0>:ud
)");
}

TEST_F(Regions, OnlyDg2ShufflesFloatsAsIntegers) {
  const View result = selected.vector(f);
  const View value = selected.vector(f);
  shuffle(result, value, selected.vector(ud));
  EXPECT_TRUE(legalized_for(Chip::tgl).ends_with("mov (8|M0) v0<1>:f *v1<1>:f\n"));
  EXPECT_TRUE(legalized_for(Chip::dg2).ends_with("mov (8|M0) v0<1>:ud *v1<1>:ud\n"));
}

TEST_F(Regions, AChipWithWideTypesNeedsNoSplit) {
  const View result = wide();
  out.emit(Opcode::mov, result, {wide()});
}

TEST_F(Regions, WhatSaturatesOrWritesAFlagIsNeverSplit) {
  const View result = wide();
  out.emit(Opcode::mov, result, {wide()}).control.saturates = true;
  EXPECT_THROW(legalized_for(Chip::tgl), InternalError);
  out.last().control.saturates = false;
  out.last().control.condition = Condition::ne;
  EXPECT_THROW(legalized_for(Chip::tgl), InternalError);
}

TEST_F(Regions, NoOperandSpansMoreThanTwoRegisters) {
  selected.gpu.width = 32;
  const View result = selected.vector(f);
  Flag{0}.predicate(out.emit(Opcode::add, result, {selected.vector(f), View::immediate(0x3f800000, f)}).control);
  EXPECT_EQ(legalized_for(Chip::tgl), R"(
(f0.0) add (16|M0) v0<1>:f v1<1>:f 0x3f800000:f
(f0.0) add (16|M16) v0+64<1>:f v1+64<1>:f 0x3f800000:f
)");
}

TEST_F(Regions, AProductOfDwordsTakesTwoMultiplications) {
  const View result = selected.vector(d);
  const View factor = selected.vector(d);
  out.emit(Opcode::mul, result, {factor, selected.vector(d)});
  EXPECT_EQ(legalized_for(Chip::tgl), R"(
mul (8|M0) v3<1>:d v1<1>:d v2+2<2>:uw
mul (8|M0) v0<1>:d v1<1>:d v2<2>:uw
add (8|M0) v0+2<2>:uw v0+2<2>:uw v3<2>:uw
)");
}

TEST_F(Regions, AHighProductStartsItsRegisterAsTheAccumulatorDoes) {
  const View result = selected.scalar(ud);
  out.emit(Opcode::mul, result, {selected.scalar(ud), View::immediate(0x30005)}).kind = Draft::Kind::high_product;
  EXPECT_EQ(legalized_for(Chip::tgl), R"(
(W) mul (1|M0) acc<0>:ud s1<0>:ud 0x5:uw
(W) mach (1|M0) s2<0>:ud s1<0>:ud 0x30005:ud
(W) mov (1|M0) s0<0>:ud s2<0>:ud
)");
}

TEST_F(Regions, ANarrowedResultIsSpacedLikeItsExecutionType) {
  const View packed = selected.array(uw, 8);
  out.emit(Opcode::mov, packed, {selected.vector(f)});
  EXPECT_EQ(legalized_for(Chip::tgl), R"(
mov (8|M0) v2<2>:uw v1<1>:f
mov (8|M0) s0<1>:uw v2<2>:uw
)");
}

TEST_F(Regions, OnlyDg2NeedsAFloatSourceInItsResultsPlace) {
  const View result = selected.vector(f);
  const View first = selected.vector(f);
  out.emit(Opcode::add, result, {first, selected.array(f, 8, 2).negated()});
  EXPECT_EQ(legalized_for(Chip::tgl), "\nadd (8|M0) v0<1>:f v1<1>:f -s2<2>:f\n");
  EXPECT_EQ(legalized_for(Chip::dg2), R"(
mov (8|M0) v3<1>:ud s2<2>:ud
add (8|M0) v0<1>:f v1<1>:f -v3<1>:f
)");
}

TEST_F(Regions, AnImmediateComesLast) {
  const View nowhere = View::fixed(File::null, 0, d, 1);
  out.emit(Opcode::cmp, nowhere, {View::immediate(3, d), selected.vector(d)}).control.condition = Condition::lt;
  EXPECT_EQ(legalized_for(Chip::tgl), "\ncmp.gt.f0.0 (8|M0) null<1>:d v0<1>:d 0x3:d\n");
}

TEST_F(Regions, AModifierThatTheOpcodeLacksGetsAMove) {
  const View result = selected.vector(ud);
  out.emit(Opcode::cbit, result, {selected.vector(d).negated()});
  EXPECT_EQ(legalized_for(Chip::tgl), "\nmov (8|M0) v2<1>:d -v1<1>:d\ncbit (8|M0) v0<1>:ud v2<1>:d\n");
}

}  // namespace
}  // namespace lanewise::xe
