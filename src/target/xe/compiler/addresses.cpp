#include "target/xe/compiler/addresses.h"

namespace lanewise::xe {
namespace {

using enum DataType;

std::optional<HostBuffer> host_buffer_at(const Selection& s, Value pointer) {
  if (s.function.variable(pointer)) return HostBuffer{HostBuffer::Kind::constants};
  if (s.function.producer(pointer, Op::push_constants) != nullptr) return HostBuffer{HostBuffer::Kind::push_constants};
  const std::optional<uint32_t> buffer = s.single_buffer_at(pointer);
  return buffer ? std::optional(HostBuffer{HostBuffer::Kind::resource, *buffer}) : std::nullopt;
}

// Writes the two words of base + offset. The offset is not negative.
void emit_sum(Selection& s, const Words& sum, const Words& base, View offset) {
  Emitter& out = s.out;
  const View low = out.widened(base.low, 4).as(ud);
  // A comparison gives -1 where there was a carry.
  const View carry = s.selected.temp(d, sum.low.is_uniform());
  out.emit(Opcode::add, sum.low, {low, offset});
  out.emit(Opcode::cmp, carry.as(ud), {sum.low, low}).set_flag(s.flags.take(), Condition::lt);
  out.emit(Opcode::add, sum.high.as(d), {base.high, carry.negated()});
}

}  // namespace

uint32_t private_bytes(const VariableLayout& layout) { return align_up(layout.size(Space::private_), 4U); }

bool can_use_surface(const Selection& s, const Operation& access) {
  return !has(access.op, Property::atomic) ||
         has_atomic(Atomic::swap, s.function.access_bytes(access), Memory::surface, s.out.chip());
}

Words pointer_to(Selection& s, uint32_t variable) {
  const View offset = View::immediate(s.layout.offset(variable));
  const Space space = s.module.variables[variable].space;
  if (space != Space::constant) return {offset, View::immediate(tag_of(space))};
  const Words start = s.inputs.address_of({HostBuffer::Kind::constants});
  if (offset.is(0)) return start;
  const Words sum = {s.selected.scalar(ud), s.selected.scalar(ud)};
  emit_sum(s, sum, start, offset);
  return sum;
}

Addresses::Addresses(Selection& s, const Operation& access)
    : s_(s), access_(access), variable_(s.function.variable(access.base())), displacement_(s.displacement_of(access)) {
  const Space space = s.space_of(access);
  if (space == Space::shared || space == Space::private_) {
    memory_ = space == Space::shared ? Memory::shared : Memory::scratch;
    if (!variable_) start_ = s[access.base()];
    if (space == Space::shared) return;
    const View own = s.inputs.private_base(private_bytes(s.layout));
    start_ = variable_ ? own : s.out.compute(Opcode::add, d, {own, start_});
  } else if (const std::optional<HostBuffer> buffer = host_buffer_at(s, access.base());
             buffer && can_use_surface(s, access)) {
    const std::optional<uint8_t> surface = s.inputs.surface(*buffer);
    memory_ = surface ? Memory::surface : Memory::global;
    surface_ = surface.value_or(0);
  }
}

bool Addresses::is_uniform() const {
  return memory_ != Memory::global && s_.keeps_scalars && start_.is_uniform() && s_[access_.offset()].is_uniform();
}

// Vulkan aligns each value, but an OpenCL kernel may pack them.
bool Addresses::is_aligned() const {
  if (s_.module.interface.stage != Stage::kernel && byte_size(s_.function.access_type(access_)) >= 4 &&
      s_.function.access_type(access_) != Type::i1)
    return true;
  const bool starts_an_object = variable_ || memory_ == Memory::surface;
  return starts_an_object && displacement_ % 4 == 0 && s_.uniformity.pattern(access_.offset()).within(1).alignment >= 2;
}

View Addresses::offset(uint32_t byte) {
  if (start_.is_null()) return emit_offset(s_, access_.offset(), displacement_ + byte);
  const View given = s_[access_.offset()];
  const View constant = View::immediate(displacement_ + byte, d);
  if (!given.is_uniform() && !constant.is(0) && info(Opcode::add3).is_on(s_.out.chip()))
    return s_.out.compute(Opcode::add3, d, {start_, given, constant});
  const View rest = emit_offset(s_, access_.offset(), displacement_ + byte);
  return rest.is(0) ? start_ : s_.out.compute(Opcode::add, d, {start_, rest});
}

View Addresses::global(uint32_t byte) {
  const Words base = s_.words(access_.base());
  const View distance = offset(byte);
  const View addresses = s_.selected.array(uq, s_.out.width());
  const Words words = {addresses.as(ud, 0), addresses.as(ud, 1)};
  if (distance.is(0)) {
    s_.out.emit(Opcode::mov, words.low, {base.low});
    s_.out.emit(Opcode::mov, words.high, {base.high});
    return addresses;
  }
  const bool is_uniform = base.low.is_uniform() && base.high.is_uniform() && distance.is_uniform();
  // Writing every other dword takes twice the instructions, so the words are interleaved only after the sum.
  const Words sum = {s_.selected.temp(ud, is_uniform), s_.selected.temp(ud, is_uniform)};
  emit_sum(s_, sum, base, s_.out.widened(distance, 4).as(d));
  s_.out.emit(Opcode::mov, words.low, {sum.low});
  s_.out.emit(Opcode::mov, words.high, {sum.high});
  return addresses;
}

View Addresses::for_one_lane(uint32_t byte) {
  const View payload = s_.selected.array(d, 1).from(0, 0);
  if (start_.is_null()) return emit_offset(s_, access_.offset(), displacement_ + byte, payload);
  return s_.out.emit(Opcode::mov, payload, {offset(byte)}).result;
}

View Addresses::for_all_lanes(uint32_t byte) {
  return memory_ == Memory::global ? global(byte) : s_.out.whole(offset(byte), Bank::vector);
}

}  // namespace lanewise::xe
