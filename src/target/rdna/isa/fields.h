// Where each field lies in an instruction's first two words. The encoder and the decoder both work from this.
#pragma once

#include "target/machine/bit_field.h"
#include "target/rdna/isa/instruction.h"

namespace lanewise::rdna::fields {

using Field = machine::BitField<uint64_t>;

// Describes an encoding format: the top bits of the first word that identify it, where its opcode lies, and how many
// words it takes.
struct Header {
  uint32_t prefix;
  uint8_t prefix_width;
  Field opcode;
  uint8_t words;

  constexpr Field prefix_field() const { return {static_cast<uint8_t>(32 - prefix_width), prefix_width}; }
  constexpr bool matches(uint64_t bits) const { return prefix_field().in(bits) == prefix; }
  constexpr uint64_t of(uint32_t number) const { return prefix_field().of(prefix) | opcode.of(number); }
};

inline constexpr std::array<Header, 16> kHeaders = {{
    {0x17d, 9, {8, 8}, 1},   // sop1
    {0x2, 2, {23, 7}, 1},    // sop2
    {0xb, 4, {23, 5}, 1},    // sopk
    {0x17e, 9, {16, 7}, 1},  // sopc
    {0x17f, 9, {16, 7}, 1},  // sopp
    {0x3d, 6, {18, 8}, 2},   // smem
    {0x3f, 7, {9, 8}, 1},    // vop1
    {0x0, 1, {25, 6}, 1},    // vop2
    {0x3e, 7, {17, 8}, 1},   // vopc
    {0x35, 6, {16, 10}, 2},  // vop3
    {0xcc, 8, {16, 7}, 2},   // vop3p
    {0x36, 6, {18, 8}, 2},   // ds
    {0x38, 6, {18, 8}, 2},   // mubuf
    {0x37, 6, {18, 7}, 2},   // flat
    {0x37, 6, {18, 7}, 2},   // global
    {0x37, 6, {18, 7}, 2},   // scratch
}};
constexpr const Header& header_of(Format format) { return kHeaders[static_cast<size_t>(format)]; }

// Returns what is added to the opcode number of a short vector encoding to give its number in VOP3.
constexpr uint32_t vop3_offset(Format format) {
  if (format == Format::vop1) return 0x180;
  return format == Format::vop2 ? 0x100 : 0;
}

// GFX11 exchanged the numbers of M0 and NULL. The mapping is its own inverse.
inline uint32_t renumber(uint32_t number, const Gpu& gpu) {
  return gpu.is_gfx11() && (number | 1) == number_of(Register::null) ? number ^ 1 : number;
}

// One of these codes in the first source's field means that a DPP or SDWA word follows, which holds the real source.
inline constexpr uint32_t kDpp8Code = 233;
inline constexpr uint32_t kDpp8FetchInactiveCode = 234;
inline constexpr uint32_t kSdwaCode = 249;
inline constexpr uint32_t kDpp16Code = 250;

// In GFX11's short encodings, this bit of a 16-bit operand's VGPR number selects the high half.
inline constexpr uint32_t kHighHalf = 0x80;
inline constexpr uint32_t kResultOpSel = 3;

// Returns the bits of op_sel_hi that the opcode does not use. The encoder always sets them.
inline uint32_t fixed_op_sel_hi(Opcode opcode) {
  if (opcode == Opcode::v_dot4_i32_i8 || opcode == Opcode::v_dot4_u32_u8 || opcode == Opcode::v_dot4_i32_iu8)
    return 0b111;
  return info(opcode).sources[2] == DataType::none ? 0b100 : 0;
}

// Returns the index of the source that a DS field holds. GFX11 exchanged the two data fields of compare-and-store.
inline uint32_t data_share_source(Opcode opcode, uint32_t field, const Gpu& gpu) {
  const bool compares = is_atomic(opcode) && info(opcode).sources[2] != DataType::none;
  return gpu.is_gfx11() && compares && field != 0 ? 3 - field : field;
}

inline constexpr struct {
  std::array<Field, 2> sources{{{0, 8}, {8, 8}}};
  Field result{16, 7}, immediate{0, 16};
} kScalar;

inline constexpr struct {
  Field first{0, 9}, second{9, 8}, result{17, 8};
} kShort;

inline constexpr struct {
  Field result{0, 8}, abs{8, 3}, op_sel{11, 4}, clamp{15, 1}, omod{59, 2}, neg{61, 3};
  Field carry{8, 7};  // in place of abs and op_sel
  std::array<Field, 3> sources{{{32, 9}, {41, 9}, {50, 9}}};
  Field packed_op_sel{11, 3}, op_sel_hi{59, 2}, third_op_sel_hi{14, 1};
} kLong;

// These fields lie in the extra word that DPP adds.
inline constexpr struct {
  Field source{0, 8}, control{8, 9}, fetch_inactive{18, 1}, bound_control{19, 1}, bank_mask{24, 4}, row_mask{28, 4};
  std::array<Field, 2> neg{{{20, 1}, {22, 1}}}, abs{{{21, 1}, {23, 1}}};
  Field lanes_of_8{8, 24};
} kDpp;

// These fields lie in the extra word that SDWA adds.
inline constexpr struct {
  Field source{0, 8}, result_part{8, 3}, unused{11, 2}, clamp{13, 1}, omod{14, 2};
  Field mask{8, 7}, has_mask{15, 1};  // a comparison has these in place of result_part, unused, clamp and omod
  std::array<Field, 2> part{{{16, 3}, {24, 3}}}, sign_extend{{{19, 1}, {27, 1}}}, neg{{{20, 1}, {28, 1}}},
      abs{{{21, 1}, {29, 1}}}, is_scalar{{{23, 1}, {31, 1}}};
} kSdwa;

inline constexpr struct {
  Header header{0x32, 6, {}, 2};
  std::array<Field, 2> opcode{{{22, 4}, {17, 5}}}, first{{{0, 9}, {32, 9}}}, second{{{9, 8}, {41, 8}}};
  Field x_result{56, 8}, y_result{49, 7};  // Y's register number lacks its lowest bit, which is the opposite of X's
} kDual;

inline constexpr struct {
  Field offset{0, 16}, gds{17, 1}, result{56, 8};
  std::array<Field, 3> sources{{{32, 8}, {40, 8}, {48, 8}}};
} kDs;

// Says where an instruction's cache policy bits lie.
struct Cache {
  Field glc, slc, dlc;
};

// Says where the fields of a scalar memory instruction lie.
struct Smem {
  Cache cache;
  Field base{0, 6}, result{6, 7}, offset{32, 21}, scalar_offset{57, 7};
};
inline Smem smem(const Gpu& gpu) {
  if (gpu.is_gfx11()) return {.cache = {.glc = {14, 1}, .dlc = {13, 1}}};
  return {.cache = {.glc = {16, 1}, .dlc = {14, 1}}};
}

// Says where the fields of an untyped buffer instruction lie.
struct Mubuf {
  Cache cache;
  Field offen, idxen, lds, tfe;
  Field offset{0, 12}, address{32, 8}, data{40, 8}, descriptor{48, 5}, scalar_offset{56, 8};
};
inline Mubuf mubuf(const Gpu& gpu) {
  if (gpu.is_gfx11()) return {.cache = {{14, 1}, {12, 1}, {13, 1}}, .offen = {54, 1}, .idxen = {55, 1}, .tfe = {53, 1}};
  return {.cache = {{14, 1}, {54, 1}, {15, 1}}, .offen = {12, 1}, .idxen = {13, 1}, .lds = {16, 1}, .tfe = {55, 1}};
}

// Says where the fields of a flat, global or scratch instruction lie.
struct Flat {
  Cache cache;
  Field offset, segment, lds, scratch_has_address;
  Field address{32, 8}, data{40, 8}, scalar_address{48, 7}, result{56, 8};
};
inline Flat flat(const Gpu& gpu) {
  if (gpu.is_gfx11())
    return {
        .cache = {{14, 1}, {15, 1}, {13, 1}}, .offset = {0, 13}, .segment = {16, 2}, .scratch_has_address = {55, 1}};
  return {.cache = {{16, 1}, {17, 1}, {12, 1}}, .offset = {0, 12}, .segment = {14, 2}, .lds = {13, 1}};
}
inline constexpr std::array<Format, 3> kSegments = {Format::flat, Format::scratch, Format::global};
// On GFX10.3, the scalar address field holds this when a scratch access has no address register of either kind.
inline constexpr uint32_t kNoScratchAddress = 0x7f;

}  // namespace lanewise::rdna::fields
