// Lifts the accesses to vertex data, scratch memory and stream-out. Vertex data is unpacked in the shader, since
// Vulkan's own vertex input has neither all its layouts nor its byte order.

#include <numeric>

#include "frontend/latte/data_formats.h"
#include "frontend/latte/lifter.h"
#include "support/bits.h"
#include "support/error.h"

namespace lanewise::latte {
namespace {

constexpr DataFormat kFourFloats = {.layout = 35, .number = DataFormat::Number::scaled};

// Loads words from any byte offset. A word that holds none of the bytes is not read, as it may lie past the buffer's
// end.
Exprs load_unaligned(Value base, Expr offset, uint32_t bytes) {
  Builder& out = offset.builder();
  const Expr first = offset & -static_cast<double>(kWordBytes);
  const Expr last = (offset + (bytes - 1)) & -static_cast<double>(kWordBytes);
  const Expr shift = (offset & (kWordBytes - 1)) * 8;
  const auto word = [&](uint32_t index) {
    return offset.with(
        out.load(Type::i32, base, (first + (index * kWordBytes)).apply(Op::umin, last), {.read_only = true}));
  };
  Exprs words;
  for (uint32_t i = 0; i < divide_up(bytes, kWordBytes); ++i)
    words.push_back((word(i) >> shift) | ((word(i + 1) << 1U) << (31 - shift)));
  return words;
}

Exprs load_aligned(Value base, Expr offset, uint32_t bytes, Type type) {
  Exprs words;
  const std::vector types(divide_up(bytes, kWordBytes), type);
  for (const Value word :
       offset.builder().append(Op::load, std::array<Value, 2>{base, offset}, types, {.read_only = true}))
    words.push_back(offset.with(word).as(Type::i32));
  return words;
}

void swap_bytes(Exprs& words, DataFormat::Swap swap) {
  using enum DataFormat::Swap;
  for (Expr& word : words) {
    if (swap >= in_16) word = ((word & 0x00ff00ff) << 8U) | ((word >> 8U) & 0x00ff00ff);
    if (swap >= in_32) word = (word << 16U) | (word >> 16U);
  }
  for (size_t i = 0; swap == in_64 && i + 1 < words.size(); i += 2) std::swap(words[i], words[i + 1]);
}

// Converts a float of 10, 11, 16 or 32 bits to an f32. Those of 10 and 11 bits are halves that lack the sign and the
// low bits of the mantissa. A normal half has its exponent rebiased, and a subnormal one is scaled.
Expr widen_float(Expr field, uint32_t bits) {
  if (bits == 32) return field.as(Type::f32);
  const Expr half = bits == 16 ? field : field << (15 - bits);
  const Expr magnitude = half & 0x7fff;
  const Expr normal = ((magnitude << 13U) + (112 << 23)).as(Type::f32);
  const Expr finite = select(magnitude < 0x400, magnitude.convert(Op::s_to_f, Type::f32) * 0x1p-24, normal);
  const Expr all = select(magnitude < 0x7c00, finite.as(Type::i32), (magnitude << 13U) | 0x7f800000);
  return (all | ((half & 0x8000) << 16U)).as(Type::f32);
}

Expr convert_integer(Expr field, uint32_t bits, const DataFormat& format) {
  const Expr number = format.is_signed ? shift_right_signed(field << (32 - bits), 32 - bits) : field;
  if (format.number == DataFormat::Number::integer) return number;
  const Expr real = number.convert(format.is_signed ? Op::s_to_f : Op::u_to_f, Type::f32);
  if (format.number == DataFormat::Number::scaled) return real;
  if (!format.is_signed) return real / static_cast<double>(low_bits(bits));
  if (format.avoids_zero) return ((real * 2) + 1) / static_cast<double>(low_bits(bits));
  return (real / static_cast<double>(std::max<Bits>(low_bits(bits - 1), 1))).apply(Op::fmax, -1);
}

Exprs unpack(const Exprs& words, const DataLayout& layout, const DataFormat& format, Expr one) {
  Exprs values = {one.number(0), one.number(0), one.number(0), one};
  uint32_t first = 0;
  for (size_t i = 0; i < kChannels && layout.bits[i] != 0; first += layout.bits[i++]) {
    const uint32_t bits = layout.bits[i];
    const Expr field = (words[first / 32] >> (first % 32)) & words[0].bits(low_bits(bits));
    values[i] = layout.is_float ? widen_float(field, bits) : convert_integer(field, bits, format);
  }
  return values;
}

// Returns the index of the element that a fetch reads. If a fetch by instance takes its index from channel y or z, the
// index is divided by the first or second of the two divisors that the host sets.
Expr index_of(Lifter& lifter, const Fetch& fetch) {
  const Selector channel = fetch.source_swizzle[0];
  const Expr index = lifter.gather(fetch.source, fetch.source_swizzle, lifter.integer(1))[0];
  if (fetch.rate != Fetch::Rate::instance || (channel != Selector::y && channel != Selector::z)) return index;
  return index / lifter.machine.resources.setting(lifter.out, Setting::divisor, channel == Selector::y ? 0 : 1);
}

Exprs fetch_words(Lifter& lifter, const Fetch& fetch, uint32_t bytes, Type type) {
  Resources& resources = lifter.machine.resources;
  const Expr index = index_of(lifter, fetch);
  if (const std::optional<uint32_t> block = block_of(fetch)) {
    const Expr offset = (fetch.has_stride ? index * kVectorBytes : index) + fetch.start;
    const Value base = resources.whole_block(lifter.out, *block);
    const bool is_aligned = fetch.has_stride && fetch.start % kWordBytes == 0;
    return is_aligned ? load_aligned(base, offset, bytes, type) : load_unaligned(base, offset, bytes);
  }
  const uint32_t number = fetch.resource - kFirstAttributeBuffer;
  if (number >= kBuffersOfEachKind)
    fail("buffer {} is neither a uniform block nor a buffer of attributes", fetch.resource);
  if (!fetch.format) fail("the format of buffer {} is not in the program", fetch.resource);
  const Expr start =
      fetch.has_stride ? index * resources.setting(lifter.out, Setting::attribute_stride, number) : index;
  return load_unaligned(resources.attributes(lifter.out, number), start + fetch.start, bytes);
}

// Describes an array in scratch memory. Its base, its last element and the index are all counted in vectors.
struct ScratchArray {
  uint32_t base;
  uint32_t last;
  std::optional<Expr> index;
};

// Returns an element's base and offset. An index past the array's end names its last element.
std::array<Value, 2> scratch_address(Lifter& lifter, const ScratchArray& array, uint32_t step) {
  Module& module = lifter.machine.shader.module;
  std::optional<uint32_t>& scratch = lifter.machine.scratch;
  if (!scratch) scratch = module.add_variable({.name = "scratch"});
  uint32_t& size = module.variables[*scratch].size;
  size = std::max(size, (array.base + step + (array.index ? array.last : 0) + 1) * kVectorBytes);
  const Expr index = array.index ? array.index->apply(Op::umin, array.last) : lifter.integer(0);
  return {lifter.out.address(*scratch), (index + (array.base + step)) * kVectorBytes};
}

void read_scratch(Lifter& lifter, const ScratchArray& array, Gpr gpr, const Swizzle& swizzle, uint32_t burst) {
  for (uint32_t step = 0; step < burst; ++step, ++gpr.number) {
    const ValueRange loaded =
        lifter.out.append(Op::load, scratch_address(lifter, array, step), std::vector(kChannels, Type::i32), kPrivate);
    lifter.scatter(gpr, swizzle, exprs_of(lifter.out, loaded), lifter.real(1));
  }
}

void write_channels(Lifter& lifter, const Transfer& transfer, uint32_t step, std::array<Value, 2> address,
                    Space space) {
  const Exprs values =
      lifter.gather({transfer.gpr.number + step, transfer.gpr.index}, transfer.swizzle, lifter.real(1));
  for (uint32_t i = 0; i < kChannels; ++i) {
    if (transfer.swizzle[i] != Selector::masked)
      lifter.out.store(address[0], address[1], std::array<Value, 1>{values[i]},
                       {.displacement = i * kWordBytes, .space = space});
  }
}

// Writes a vertex's data to stream-out buffer `number`. The data starts at the vertex's index times the buffer's
// stride.
void write_stream(Lifter& lifter, const Transfer& transfer, uint32_t number) {
  Resources& resources = lifter.machine.resources;
  const Expr start = vertex_index(lifter) * resources.setting(lifter.out, Setting::stream_stride, number);
  for (uint32_t step = 0; step < transfer.burst; ++step) {
    const Expr offset = start + ((transfer.base + (step * transfer.element_words)) * kWordBytes);
    write_channels(lifter, transfer, step, {resources.stream(lifter.out, number), offset}, Space::buffer);
  }
}

}  // namespace

void lift_vertex_fetch(Lifter& lifter, const Fetch& fetch) {
  const DataFormat format = fetch.format.value_or(kFourFloats);
  const DataLayout* layout = find_layout(format.layout);
  if (layout == nullptr) fail("data format {} is not one of vertices", format.layout);
  Gpr result = fetch.result;
  if (fetch.opcode == Opcode::vtx_semantic) {
    if (lifter.machine.is_pixel()) fail("only a vertex program fetches by semantic");
    const std::optional<uint32_t> gpr = gpr_of_semantic(lifter.machine, fetch.semantic);
    if (!gpr) return;
    result = {*gpr};
  }
  const uint32_t bytes = std::accumulate(layout->bits.begin(), layout->bits.end(), 0U) / 8;
  Exprs words = fetch_words(lifter, fetch, bytes, layout->is_float ? Type::f32 : Type::i32);
  if (bytes > 1) swap_bytes(words, bytes == 2 ? std::min(format.swap, DataFormat::Swap::in_16) : format.swap);
  const Expr one =
      format.number == DataFormat::Number::integer && !layout->is_float ? lifter.integer(1) : lifter.real(1);
  lifter.scatter(result, fetch.result_swizzle, unpack(words, *layout, format, one), one);
}

void lift_memory_read(Lifter& lifter, const Fetch& fetch) {
  if (fetch.opcode != Opcode::rd_scratch) fail("{} cannot be translated", name_of(fetch.opcode));
  ScratchArray array{fetch.start, fetch.array_size};
  if (fetch.is_indexed) array.index = lifter.gather(fetch.source, fetch.source_swizzle, lifter.integer(1))[0];
  read_scratch(lifter, array, fetch.result, fetch.result_swizzle, fetch.burst);
}

void lift_memory_transfer(Lifter& lifter, const ControlFlow& it) {
  const Transfer& transfer = it.transfer;
  if (it.opcode <= Opcode::mem_stream3 && !lifter.machine.is_pixel() && !transfer.reads && !transfer.index_gpr) {
    write_stream(lifter, transfer, info(it.opcode).code - info(Opcode::mem_stream0).code);
    return;
  }
  if (it.opcode != Opcode::mem_scratch) fail("this {} cannot be translated", name_of(it.opcode));
  ScratchArray array{transfer.base, transfer.array_size};
  if (transfer.index_gpr) array.index = lifter.read({*transfer.index_gpr}, 0);
  if (transfer.reads) read_scratch(lifter, array, transfer.gpr, transfer.swizzle, transfer.burst);
  for (uint32_t step = 0; step < transfer.burst && !transfer.reads; ++step)
    write_channels(lifter, transfer, step, scratch_address(lifter, array, step), Space::private_);
}

}  // namespace lanewise::latte
