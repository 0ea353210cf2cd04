// Selects loads, stores and atomics, and the addresses and sizes of resources. Plain accesses are emitted a dword at a
// time, for merge_accesses to widen.

#include "abi/arguments.h"
#include "support/bits.h"
#include "support/error.h"
#include "target/rdna/compiler/addresses.h"
#include "target/rdna/compiler/convention.h"

namespace lanewise::rdna {
namespace {

using enum Opcode;

// Tells the scheduler about one Path, or family of memory instructions: the kinds of memory that it may touch, as bits
// for machine::Effects, and its latency in cycles.
struct PathTraits {
  uint8_t memory;
  uint16_t latency;
};

// The table is indexed by Path.
constexpr std::array<PathTraits, 7> kPaths = {{
    {0, 30},
    {0, 30},
    {kLds, 40},
    {kGlobalMemory, 320},
    {kGlobalMemory, 320},
    {kAllMemory, 320},
    {kScratch, 320},
}};

const PathTraits& traits_of(Path path) { return kPaths[static_cast<size_t>(path)]; }

// Selects the instructions for one IR load, store or atomic.
class Access {
 public:
  Access(Selection& s, const Operation& access)
      : s_(s), out_(s.out), access_(access), type_(s.function.access_type(access)), address_(address_of(s, access)) {}

  void select() {
    const uint32_t size = byte_size(type_);
    if (access_.op == Op::load || access_.op == Op::atomic_load) {
      for (uint32_t i = 0; i < access_.results.size(); ++i) s_.define(access_.results[i], load(i * size));
    } else if (access_.op == Op::store || access_.op == Op::atomic_store) {
      for (uint32_t i = 0; i < access_.data().size(); ++i) store(i * size, s_[access_.data()[i]]);
    } else {
      read_modify_write();
    }
  }

 private:
  bool is_plain() const { return !access_.attributes.is_volatile && !has(access_.op, Property::atomic); }
  // An atomic or volatile access is not split into dwords, because other waves may observe it.
  uint32_t piece_size() const { return is_plain() ? std::min(byte_size(type_), 4U) : byte_size(type_); }

  void emit(Opcode opcode, const Words& result, uint32_t byte, Emitter::Sources data = {}) {
    std::array<Words, 4> sources = {address_.sources[0], address_.sources[1], address_.sources[2]};
    std::ranges::copy(data, sources.begin() + static_cast<ptrdiff_t>(address_.source_count));
    Detail detail{.modifiers = {.immediate = static_cast<int32_t>(address_.immediate + byte)},
                  .can_merge = is_plain() && piece_size() == 4,
                  .can_read_beyond = address_.path == Path::scalar_buffer,
                  .address_alignment = address_.alignment};
    if (address_.path == Path::flat && byte != 0) {
      sources[0] = emit_sum(out_, Op::iadd, sources[0], {constant(byte), constant(0)});
      detail.modifiers.immediate = 0;
    }
    if (!is_plain() && data.size() == 0 && address_.path != Path::lds) {
      detail.modifiers.glc = true;
      detail.modifiers.dlc = !out_.gpu().is_gfx11();
    }
    std::vector<Virtual> results(result.begin(), result.end());
    for (size_t i = 1; i < results.size(); ++i) results[i].is_joined = true;
    const std::span given = std::span(sources).first(address_.source_count + data.size());
    machine::Effects& effects = out_.append(opcode, results, given, &detail).effects;
    const auto [memory, latency] = traits_of(address_.path);
    effects.reads = result.size() != 0 && !access_.is_invariant_load() ? memory : 0;
    effects.writes = data.size() != 0 || !is_plain() ? memory : 0;
    effects.latency = result.size() != 0 ? latency : 0;
  }

  Words temps() {
    Words words;
    for (uint32_t byte = 0; byte < byte_size(type_); byte += 4)
      words.push_back(out_.temp(is_scalar(address_.path) ? Bank::scalar : Bank::vector));
    return words;
  }

  static Opcode required(std::optional<Opcode> opcode) {
    if (!opcode) internal_error("an access has no instruction");
    return *opcode;
  }

  Words load(uint32_t byte) {
    const Words value = temps();
    const Opcode opcode = required(load_opcode(address_.path, piece_size()));
    if (piece_size() == byte_size(type_)) {
      emit(opcode, value, byte);
    } else {
      for (uint32_t i = 0; i < value.size(); ++i) emit(opcode, value[i], byte + (4 * i));
    }
    return type_ == Type::i1 ? out_.emit(v_cmp_ne_u32, {constant(0), value}) : value;
  }

  void store(uint32_t byte, const Words& given) {
    const Words value = type_ == Type::i1 ? out_.emit(v_cndmask_b32, {constant(0), constant(1), given}) : given;
    const Opcode opcode = required(store_opcode(address_.path, piece_size()));
    if (piece_size() == byte_size(type_)) {
      emit(opcode, {}, byte, {value});
    } else {
      for (uint32_t i = 0; i < value.size(); ++i) emit(opcode, {}, byte + (4 * i), {value[i]});
    }
  }

  void read_modify_write() {
    const Op op = access_.op == Op::atomic_update ? access_.attributes.combiner : access_.op;
    const bool returns = !s_.uses.of(access_.result()).empty();
    const Opcode opcode = required(atomic_opcode(address_.path, op, type_, returns, out_.gpu().chip));
    const Words old = returns ? temps() : Words();
    Words data = s_[access_.data().back()];
    if (op != Op::atomic_swap_if) {
      emit(opcode, old, 0, {data});
    } else if (address_.path == Path::lds) {
      emit(opcode, old, 0, {s_[access_.data().front()], data});
    } else {
      for (const Virtual& expected : s_[access_.data().front()]) data.push_back(expected);
      emit(opcode, old, 0, {data});
    }
    s_.define(access_.result(), old);
  }

  Selection& s_;
  Emitter& out_;
  const Operation& access_;
  Type type_;
  Address address_;
};

// Handles a load of push constants at a constant, aligned offset by reusing the kernel's arguments, which are loaded
// once at its start. Returns false, having emitted nothing, for any other load.
bool select_push_constants(Selection& s, const Operation& load) {
  if (s.function.producer(load.base(), Op::push_constants) == nullptr) return false;
  const uint32_t limit = s.module.interface.stage == Stage::kernel ? kMaxArgumentBytes : kMaxPushConstantBytes;
  const Type type = s.function.access_type(load);
  const std::optional<Bits> offset = s.function.constant(load.offset());
  uint32_t byte = static_cast<uint32_t>(offset.value_or(0)) + load.attributes.displacement;
  if (!offset || byte % std::min(byte_size(type), 4U) != 0 || byte >= limit || type == Type::i1) {
    s.note_argument_use(s.push_constants_offset() + limit);
    return false;
  }
  for (const Value result : load.results) {
    const uint32_t place = s.push_constants_offset() + (byte / 4 * 4);
    Words value = emit_word(s.out, Op::lshr, s.argument(place), constant(uint64_t{8} * (byte % 4)));
    if (byte_size(type) == 8) value.push_back(s.argument(place + 4));
    s.define(result, value);
    byte += byte_size(type);
  }
  return true;
}

// Returns a dword of a resource's descriptor, which is loaded from a table if the resource is an element of an array.
Virtual descriptor_word(Selection& s, const Operation& operation, uint32_t byte) {
  const uint32_t entry = resource_offset(operation.attributes.index);
  if (s.module.interface.resources[operation.attributes.index].count == 1) return s.argument(entry + byte);
  static_assert(sizeof(Descriptor) == 1 << 4);
  const Words table(s.argument(entry), s.argument(entry + 4));
  const Virtual offset = emit_word(s.out, Op::shl, s.word(operation.operands[0]), constant(4));
  const Path path = offset.is_in(Bank::vector) ? Path::global : Path::scalar;
  const Modifiers modifiers{.immediate = static_cast<int32_t>(byte)};
  const Virtual word = path == Path::global ? s.out.emit(global_load_dword, {offset, table}, modifiers)
                                            : s.out.emit(s_load_dword, {table, offset}, modifiers);
  s.out.last().effects.latency = traits_of(path).latency;
  return word;
}

Virtual points_into(Selection& s, Virtual high_word, Space space) {
  if (space != Space::buffer) return s.out.emit(v_cmp_eq_u32, {s.aperture(space), high_word});
  const Virtual is_shared = points_into(s, high_word, Space::shared);
  return s.out.emit(MaskOp::s_xnor, {is_shared, points_into(s, high_word, Space::private_)});
}

}  // namespace

Words select_resource(Selection& s, const Operation& operation) {
  if (operation.op == Op::points_into)
    return points_into(s, s[operation.operands[0]][1], static_cast<Space>(operation.attributes.index));
  if (operation.op == Op::buffer_size) return descriptor_word(s, operation, offsetof(Descriptor, size));
  const Virtual low = descriptor_word(s, operation, 0);
  return {low, descriptor_word(s, operation, 4)};
}

void select_access(Selection& s, const Operation& operation) {
  if (operation.op == Op::load && select_push_constants(s, operation)) return;
  release(s, operation.attributes);
  Access(s, operation).select();
  acquire(s, operation.attributes);
}

}  // namespace lanewise::rdna
