#include "target/rdna/simulator/addressing.h"

#include "target/rdna/simulator/buffer.h"

namespace lanewise::rdna::sim {
namespace {

uint32_t bytes_of(const Step& step) { return step.semantics->memory.bytes; }

uint32_t word_of(Wave& wave, const Operand& operand, uint32_t lane, uint32_t word = 0) {
  return operand.is_off() ? 0 : wave.lane(operand.reg() + word, lane);
}

uint64_t pointer_of(Wave& wave, const Operand& operand, uint32_t lane) {
  return word_of(wave, operand, lane) | uint64_t{word_of(wave, operand, lane, 1)} << 32;
}

// Computes the address of every active lane up front, because a load's result may overwrite its address registers.
template <class Locate>
Places locate_lanes(const Wave& wave, Locate locate) {
  Places places;
  for_each_lane(wave.exec(), [&](uint32_t lane) { places[lane] = locate(lane); });
  return places;
}

template <class Locate>
void access(Wave& wave, const Step& step, uint32_t data_index, Locate locate) {
  const Register data = (has(step.opcode(), Trait::stores) ? step.source(data_index) : step.result()).reg();
  transfer(wave, step, locate_lanes(wave, locate), data, data + bytes_of(step) / 4);
}

void require_own_scratch(const Wave& wave) {
  if (wave.scratch.empty()) object("the kernel's descriptor gives it no scratch");
  if (wave.flat_scratch != reinterpret_cast<uintptr_t>(wave.scratch.data()))
    object("FLAT_SCRATCH does not point to this wave's scratch");
}

}  // namespace

void execute_smem(Wave& wave, const Step& step) {
  const uint64_t offset = wave.read(step.source(1)) + step.modifiers().immediate;
  // The low two bits of the address are ignored.
  const Place place = info(step.opcode()).sources[0] == DataType::b128
                          ? Buffer(wave, step.source(0).reg()).locate_scalar(offset & ~uint64_t{3}, bytes_of(step))
                          : in_host((wave.read(step.source(0), 2) + offset) & ~uint64_t{3}, bytes_of(step));
  load_scalars(wave, step, place);
}

void execute_ds(Wave& wave, const Step& step) {
  const uint32_t bytes = bytes_of(step);
  const auto places_at = [&](uint32_t offset) {
    return locate_lanes(wave, [&](uint32_t lane) {
      const uint32_t address = word_of(wave, step.source(0), lane) + offset;
      if ((address & (std::bit_ceil(bytes) - 1)) != 0)
        object("LDS address {:#x} is not aligned to {} bytes", address, std::bit_ceil(bytes));
      return in_lds(wave, address, bytes);
    });
  };
  const MemoryOperation& operation = step.semantics->memory;
  const bool stores = has(step.opcode(), Trait::stores);
  const Register first = (stores ? step.source(1) : step.result()).reg();
  const Register second = stores ? step.source(2).reg() : first + bytes / 4;
  const uint32_t offsets = field(step.modifiers().immediate, 0, 16);
  if (operation.compares()) return transfer(wave, step, places_at(offsets), second, first);
  if (operation.pair_stride == 0) return transfer(wave, step, places_at(offsets), first);

  const Places first_places = places_at(field(offsets, 0, 8) * operation.pair_stride);
  const Places second_places = places_at(field(offsets, 8, 8) * operation.pair_stride);
  // The second access is done first, so that if a paired store's offsets are equal, memory ends up with its first
  // value.
  transfer(wave, step, second_places, second);
  transfer(wave, step, first_places, first);
}

void execute_mubuf(Wave& wave, const Step& step) {
  const Buffer buffer(wave, step.source(1).reg());
  const auto scalar_offset = static_cast<uint32_t>(wave.read(step.source(2)));
  const BufferAddress form = step.modifiers().buffer_address;
  access(wave, step, 3, [&](uint32_t lane) {
    const uint32_t index = form == BufferAddress::offset ? 0 : word_of(wave, step.source(0), lane);
    const uint64_t offset =
        form == BufferAddress::index ? 0 : word_of(wave, step.source(0), lane, form == BufferAddress::offset ? 0 : 1);
    return buffer.locate(lane, index, offset + step.modifiers().immediate, scalar_offset, bytes_of(step));
  });
}

void execute_flat(Wave& wave, const Step& step) {
  const uint32_t bytes = bytes_of(step);
  const bool needs_alignment = wave.gpu().is_gfx10_1() && wave.program.descriptor.spans_two_cus && bytes > 4;
  access(wave, step, 2, [&](uint32_t lane) {
    // The pointer alone, without the immediate offset, decides whether the access goes to LDS, scratch or global
    // memory.
    const uint64_t pointer = pointer_of(wave, step.source(0), lane);
    const uint64_t aperture = pointer & ~low_bits(32);
    const uint64_t address = pointer + step.modifiers().immediate;
    if (aperture == kSharedAperture) {
      if (needs_alignment && address % std::bit_ceil(bytes) != 0)
        object("LdsMisalignedBug: a wide FLAT access to LDS is not aligned to its size");
      return in_lds(wave, field(address, 0, 32), bytes);
    }
    if (aperture != kPrivateAperture) return in_host(address, bytes);
    require_own_scratch(wave);
    return in_scratch(wave, lane, address - aperture, bytes);
  });
}

void execute_global(Wave& wave, const Step& step) {
  const bool has_base = !step.source(1).is_off();
  const uint64_t base = wave.read(step.source(1), 2) + step.modifiers().immediate;
  access(wave, step, 2, [&](uint32_t lane) {
    const uint64_t offset = has_base ? word_of(wave, step.source(0), lane) : pointer_of(wave, step.source(0), lane);
    return in_host(base + offset, bytes_of(step));
  });
}

void execute_scratch(Wave& wave, const Step& step) {
  require_own_scratch(wave);
  const int32_t immediate = step.modifiers().immediate;
  const bool has_vgpr = !step.source(0).is_off();
  if (!wave.gpu().is_gfx11() && has_vgpr && immediate < 0 && immediate % 4 != 0)
    object("NegativeUnalignedScratchOffsetBug: a negative offset must be a multiple of 4");
  const uint64_t base = wave.read(step.source(1)) + immediate;
  access(wave, step, 2, [&](uint32_t lane) {
    const uint32_t offset = word_of(wave, step.source(0), lane);
    if (!step.source(1).is_off() && base % 4 + offset % 4 >= 4)
      object("FlatScratchSVSSwizzleBug: the low two bits of the vector and scalar offsets carry");
    return in_scratch(wave, lane, base + offset, bytes_of(step));
  });
}

}  // namespace lanewise::rdna::sim
