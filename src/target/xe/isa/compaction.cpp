#include "target/xe/isa/compaction.h"

#include <algorithm>
#include <span>

#include "support/error.h"

namespace lanewise::xe {
namespace {

using namespace fields;

// Lists the combinations of some instruction bits that a compacted instruction can name by an index.
struct Table {
  Field index;
  Bits mask = 0;  // the instruction's bits that an entry stands for
  std::array<Bits, 32> entries{};
  size_t size = 0;
};

// Each entry is given as the bits under the mask, packed side by side.
constexpr Table table(Field index, Bits mask, std::initializer_list<uint32_t> entries) {
  Table made{index, mask};
  for (uint32_t entry : entries) {
    for (Bits rest = mask; rest != 0; rest &= rest - 1, entry >>= 1) {
      if ((entry & 1) != 0) made.entries[made.size] |= rest & -rest;
    }
    ++made.size;
  }
  return made;
}

constexpr Bits mask_of(std::initializer_list<Field> all) {
  Bits mask = 0;
  for (const Field& field : all) mask |= field.mask();
  return mask;
}

constexpr Bits region_bits(const OperandFields& source) {
  return source.vertical.of(~uint64_t{0}) |
         mask_of({source.width, source.horizontal, source.is_absolute, source.is_negated, source.is_indirect});
}
constexpr Bits file_bits(const OperandFields& operand) { return mask_of({operand.is_general, operand.is_immediate}); }

constexpr Bits kControlBits = mask_of({kSize, kFirstChannel, kFlag, kPredicate, kInverted, kUnmasked, kAtomic,
                                       kWritesAccumulator, kSaturates, kCondition});
constexpr Bits kTypeBits =
    file_bits(kResult) | file_bits(kSources[0]) | file_bits(kSources[1]) |
    mask_of({kResult.is_indirect, kResult.horizontal, kResult.type, kSources[0].type, kSources[1].type});
constexpr Bits kOffsetBits = mask_of({kResult.offset, kSources[0].offset, kSources[1].offset});
constexpr Bits kTernaryControlBits =
    kControlBits | mask_of({kTernaryIsFloat, kTernaryResult.is_general, kTernaryResult.horizontal, kTernaryResult.type,
                            kTernarySources[0].type, kTernarySources[1].type, kTernarySources[2].type});
constexpr Bits kTernaryRegionBits = region_bits(kTernarySources[0]) | region_bits(kTernarySources[1]) |
                                    region_bits(kTernarySources[2]) | file_bits(kTernarySources[0]) |
                                    file_bits(kTernarySources[1]) | file_bits(kTernarySources[2]);

constexpr Table kControls =
    table({24, 5}, kControlBits,
          {0x4,     0x3,     0x2000,  0x2004,  0x2003,  0x80004, 0x24,    0xa0004, 0x0,    0x10004, 0x13,
           0x60004, 0x20004, 0x22004, 0x40004, 0x104,   0xa0003, 0x184,   0x2001,  0x144,  0x1c4,   0x82004,
           0x23,    0x33,    0xa2004, 0x80003, 0x22000, 0x10003, 0xa0084, 0x20003, 0x8003, 0x2024});
constexpr Table kTypes =
    table({30, 5}, kTypeBits,
          {0xd6954, 0x6954,  0x2b54,  0x56d54, 0xd4954, 0xd2954, 0x54d54, 0x800,  0xd0954, 0x2eccc, 0xb68cc,
           0x52d54, 0x96844, 0x50d54, 0x36ccc, 0x16c44, 0x7154,  0x2cccc, 0x822,  0x2844,  0x26c2a, 0xec22,
           0x97044, 0x694c,  0x8c8cc, 0x6854,  0x2ec4c, 0x2822,  0x6834,  0x6814, 0x68d4,  0x2954});
constexpr Table kOffsets =
    table({35, 5}, kOffsetBits, {0x0,   0x4000, 0x1000, 0x3000, 0x80,  0x2000, 0x5000, 0x8,  0x100, 0x6000, 0x7000,
                                 0x200, 0x4,    0x300,  0x280,  0x180, 0x380,  0x1c,   0x10, 0xc,   0x18,   0x14,
                                 0x2,   0x140,  0x40,   0x84,   0x5c,  0x42,   0x18c,  0x20, 0x60,  0x6300});
constexpr Table kTglFirstRegions =
    table({48, 4}, region_bits(kSources[0]),
          {0x464, 0x0, 0x466, 0x465, 0x2, 0x200, 0x240, 0x340, 0x224, 0x300, 0x226, 0x344, 0x467, 0x100, 0x1, 0xf10});
constexpr Table kDg2FirstRegions =
    table({48, 4}, region_bits(kSources[0]),
          {0x100, 0x0, 0x102, 0x101, 0x2, 0x200, 0x240, 0x340, 0x300, 0x103, 0x1, 0xf10, 0x460, 0x140, 0x448, 0x202});
constexpr Table kTglSecondRegions =
    table({52, 4}, region_bits(kSources[1]),
          {0x119, 0x0, 0x919, 0x800, 0x519, 0x8d0, 0x80, 0x89, 0x889, 0xd0, 0xd1, 0xc0, 0xd19, 0x400, 0xc00, 0x8d1});
constexpr Table kDg2SecondRegions =
    table({52, 4}, region_bits(kSources[1]),
          {0x40, 0x0, 0x840, 0x800, 0x440, 0x8d0, 0x80, 0xd0, 0xc0, 0xc40, 0x400, 0xc00, 0x118, 0x880, 0x809, 0x844});
constexpr Table kTglTernaryControls =
    table({24, 5}, kTernaryControlBits,
          {0x4a540004, 0x4a540003, 0x48540003, 0x4a542003, 0x48542003, 0x48540013, 0x4a540013, 0x48542013,
           0x4a542013, 0x4a542004, 0x48540004, 0x4a550004, 0x4a540024, 0x48542004, 0x4a542000, 0x4a550003,
           0x48542033, 0x48542023, 0x4a542033, 0x4a542023, 0x48540023, 0x48540033, 0x4a540023, 0x4a540033,
           0x48550004, 0x4a552004, 0x4a542024, 0x4a442000, 0x48540024, 0x4a550024, 0x4a542002, 0x48550003});
// The entries that are left out are for matrix instructions.
constexpr Table kDg2TernaryControls =
    table({24, 5}, kTernaryControlBits,
          {0x4a540004, 0x4a540003, 0x48540003, 0x4a542003, 0x48542003, 0x48540013, 0x4a540013, 0x48542013,
           0x4a542013, 0x4a542004, 0x48540004, 0x4a550004, 0x4a540024, 0x48542004, 0x4a542000, 0x4a550003,
           0x48542023, 0x48542033, 0x4a542023, 0x4a542033, 0x48540033, 0x48540023});
constexpr Table kTglTernaryRegions =
    table({30, 5}, kTernaryRegionBits,
          {0x12c300, 0x12c242, 0x16c343, 0x12c343, 0x160143, 0x16c34b, 0x14c343, 0x10c300, 0x16c300, 0x16cb43, 0x16e343,
           0x160100, 0x10c343, 0x12e300, 0x12e343, 0x12c34b, 0x120143, 0x12c308, 0x120100, 0x16e300, 0x12cb00, 0x14c300,
           0x12cb43, 0x16cb4b, 0x14c34b, 0x16e34b, 0x162143, 0x160943, 0x16c308, 0x16cb00, 0x120943, 0x14cb43});
constexpr Table kDg2TernaryRegions =
    table({30, 5}, kTernaryRegionBits,
          {0x120300, 0x120201, 0x160301, 0x120301, 0x160101, 0x160309, 0x140301, 0x160300, 0x100300, 0x160b01, 0x162301,
           0x160100, 0x100301, 0x122300, 0x122301, 0x120309, 0x120101, 0x120308, 0x120100, 0x162300, 0x120b00, 0x140300,
           0x120b01, 0x160b09, 0x122100, 0x120900, 0x122900, 0x121100, 0x121900, 0x120500, 0x121500, 0x122500});
constexpr Table kTernaryOffsets =
    table({35, 5}, kOffsetBits | kTernarySources[2].offset.mask(),
          {0x0,     0x20000, 0x180,   0xa0000, 0x80380, 0x60000, 0x40000, 0x2000,  0x1000,  0xc0000, 0x80000,
           0xe0000, 0x6000,  0x80,    0x4000,  0x3000,  0x5000,  0x7000,  0x100,   0x200,   0x300,   0x280,
           0x380,   0xc0380, 0x20100, 0x20180, 0x40180, 0x80300, 0x80280, 0x60080, 0xa0380, 0x40080});

// Pairs a field of the full encoding with the field that holds it unchanged in the compacted one.
struct Copy {
  Field full;
  Field compacted;
};

// Says how one form of instruction is compacted: which fields are copied and which are looked up in tables.
struct Layout {
  std::span<const Copy> copies;
  std::span<const Table* const> tables;
};

constexpr std::array<Copy, 7> kCopies = {{
    {kOpcode, kOpcode},
    {kBreakpoint, {7, 1}},
    {kAnnotation, kAnnotation},
    {kResult.number, {16, 8}},
    {kSources[0].number, {40, 8}},
    {kSources[1].number, {56, 8}},
    {kTernarySources[2].number, {48, 8}},
}};
constexpr std::array<std::array<const Table*, 5>, 2> kBasicTables = {{
    {&kTypes, &kControls, &kOffsets, &kTglFirstRegions, &kTglSecondRegions},
    {&kTypes, &kControls, &kOffsets, &kDg2FirstRegions, &kDg2SecondRegions},
}};
constexpr std::array<std::array<const Table*, 3>, 2> kTernaryTables = {{
    {&kTglTernaryControls, &kTglTernaryRegions, &kTernaryOffsets},
    {&kDg2TernaryControls, &kDg2TernaryRegions, &kTernaryOffsets},
}};
// A compacted immediate takes the place of the second source's register and region.
constexpr Field kShortImmediate{52, 12};

Layout layout_of(Form form, bool has_immediate, Chip chip) {
  const auto row = static_cast<size_t>(info(chip).generation);
  if (form == Form::ternary) return {kCopies, kTernaryTables[row]};
  return {std::span(kCopies).first(has_immediate ? 5 : 6), std::span(kBasicTables[row]).first(has_immediate ? 4 : 5)};
}

std::optional<DataType> immediate_type(Bits bits, Form form) {
  if (form == Form::ternary) return std::nullopt;
  for (const OperandFields& source : kSources) {
    if (source.is_immediate.is_set(bits)) return type_numbered(source.type.in(bits), true);
  }
  return std::nullopt;
}

// Cuts an immediate down to the 12 bits of the compacted form: the top bits of a float, or the bottom bits of an
// integer.
uint32_t shorten(uint32_t immediate, DataType type) {
  return (is_float(type) ? immediate >> 20 : immediate) & low_bits(kShortImmediate.width);
}

uint32_t lengthen(uint64_t compacted, DataType type) {
  uint32_t value = kShortImmediate.in(compacted);
  if (type == DataType::w || type == DataType::d) value = static_cast<uint32_t>(kShortImmediate.signed_in(compacted));
  if (is_float(type)) value <<= 8 * size_of(type) - kShortImmediate.width;
  return immediate_size(type) == 2 ? (value & 0xffff) * 0x10001 : value;
}

}  // namespace

std::optional<uint64_t> compact(Bits bits, Form form, Chip chip) {
  Bits compacted = kCompacted.of(1);
  const std::optional<DataType> type = immediate_type(bits, form);
  if (type) {
    compacted |= kShortImmediate.of(shorten(kImmediate.in(bits), *type));
    if (lengthen(static_cast<uint64_t>(compacted), *type) != kImmediate.in(bits)) return std::nullopt;
    bits &= ~kImmediate.mask();
  }
  const Layout layout = layout_of(form, type.has_value(), chip);
  for (const Table* table : layout.tables) {
    const auto entries = std::span(table->entries).first(table->size);
    const auto found = std::ranges::find(entries, bits & table->mask);
    if (found == entries.end()) return std::nullopt;
    compacted |= table->index.of(static_cast<uint64_t>(found - entries.begin()));
    bits &= ~table->mask;
  }
  for (const Copy& copy : layout.copies) {
    compacted |= copy.compacted.of(copy.full.in(bits));
    bits &= ~copy.full.mask();
  }
  if (bits != 0) return std::nullopt;
  return static_cast<uint64_t>(compacted);
}

Bits expand(uint64_t compacted, Form form, Chip chip) {
  const std::optional<DataType> type = immediate_type(kTypes.entries[kTypes.index.in(compacted)], form);
  const Layout layout = layout_of(form, type.has_value(), chip);
  Bits bits = 0;
  for (const Table* table : layout.tables) {
    const uint32_t index = table->index.in(compacted);
    if (index >= table->size) fail("the compaction index {} is not one of this instruction's", index);
    bits |= table->entries[index];
  }
  for (const Copy& copy : layout.copies) bits |= copy.full.of(copy.compacted.in(compacted));
  return type ? (bits & ~kImmediate.mask()) | kImmediate.of(lengthen(compacted, *type)) : bits;
}

}  // namespace lanewise::xe
