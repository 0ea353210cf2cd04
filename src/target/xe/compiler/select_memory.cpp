// Selects loads, stores and atomics, and the addresses and sizes of resources.

#include <algorithm>

#include "abi/arguments.h"
#include "support/error.h"
#include "target/xe/compiler/addresses.h"
#include "target/xe/compiler/memory.h"

namespace lanewise::xe {
namespace {

using enum DataType;

// Gives the scheduler's view of one kind of memory: its bits in machine::Effects, and its latency in cycles.
struct MemoryTraits {
  uint8_t effect;
  uint16_t latency;
};

// The table is indexed by Memory.
constexpr std::array<MemoryTraits, 4> kMemories = {{
    {kGlobalMemory, 200},
    {kSharedMemory, 50},
    {kGlobalMemory, 200},
    {kScratchMemory, 200},
}};

Send send_for(const Access& access, bool is_invariant, Chip chip) {
  const bool has_result = access.kind == Access::Kind::load || access.returns;
  const auto [effect, latency] = kMemories.at(static_cast<size_t>(access.memory));
  Send send{message_for(access, chip)};
  send.effects.reads = has_result && !is_invariant ? effect : 0;
  send.effects.writes = access.kind != Access::Kind::load || access.is_coherent ? effect : 0;
  send.effects.latency = has_result ? latency : 0;
  return send;
}

// Loads with one lane, and returns a view of each value. Each has a register of its own, unless they came as a block.
std::vector<View> load_for_one_lane(Selection& s, Access access, View address, bool is_invariant) {
  access.lanes = 1;
  access.is_block = is_xe_hpg(s.out.chip()) && access.bytes == 4 && access.is_aligned;
  const uint32_t step = access.is_block ? 1 : kDwordsInRegister;
  const View loaded = s.selected.array(ud, access.count * step);
  s.out.send(send_for(access, is_invariant, s.out.chip()), loaded, address);
  std::vector<View> values;
  for (uint32_t i = 0; i < access.count; ++i) values.push_back(loaded.from(i * step, 0));
  return values;
}

// Returns how many of the thread's lanes one message serves.
uint32_t lanes_in_message(const Selection& s, const Access& access) {
  return std::min(s.out.width(), most_lanes(access, s.out.chip()));
}

// Emits the message for the lanes from `first_lane` on. If there are several results or values of data, they are
// vectors that the allocator will make neighbours.
void send_for_lanes(Selection& s, Access access, bool is_invariant, uint32_t first_lane, View addresses,
                    std::span<const View> results, std::span<const View> data) {
  access.lanes = static_cast<uint8_t>(lanes_in_message(s, access));
  Send send = send_for(access, is_invariant, s.out.chip());
  for (size_t i = 1; i < results.size(); ++i) send.more_results.push_back(results[i].temp);
  for (size_t i = 1; i < data.size(); ++i) send.more_data.push_back(data[i].temp);
  const View result = results.empty() ? View{} : results[0].from(first_lane);
  const View second = data.empty() ? View{} : data[0].from(first_lane);
  s.out.send(std::move(send), result, addresses.from(first_lane), second).run_for_lanes(first_lane, access.lanes);
}

class Transfer {
 public:
  Transfer(Selection& s, const Operation& operation)
      : s_(s), out_(s.out), operation_(operation), type_(s.function.access_type(operation)), addresses_(s, operation) {
    access_ = {.memory = addresses_.memory(),
               .surface = addresses_.surface(),
               .bytes = static_cast<uint8_t>(byte_size(type_)),
               .is_aligned = has(operation.op, Property::atomic) || addresses_.is_aligned(),
               .is_coherent = operation.attributes.is_volatile || has(operation.op, Property::atomic)};
  }

  void select() {
    const Op op = operation_.op;
    const uint32_t count = Function::access_count(operation_);
    access_.count = static_cast<uint8_t>(access_.bytes == 4 && access_.is_aligned ? count : 1);
    if (access_.bytes == 8 || (op != Op::load && op != Op::store && op != Op::atomic_load && op != Op::atomic_store)) {
      read_modify_write();
      return;
    }
    for (uint32_t first = 0; first < count; first += access_.count)
      operation_.results.empty() ? store(first) : load(first);
  }

 private:
  uint32_t lanes() const { return lanes_in_message(s_, access_); }
  void send(uint32_t first_lane, View addresses, std::span<const View> results, std::span<const View> data) {
    send_for_lanes(s_, access_, operation_.is_invariant_load(), first_lane, addresses, results, data);
  }

  void define(Value value, View word) {
    if (type_ == Type::i1) {
      s_.define(value, emit_comparison(s_, Condition::ne, word.as(ub), View::immediate(0)));
    } else {
      s_.define(value, word.as(data_type(type_)));
    }
  }

  void load(uint32_t first) {
    const uint32_t byte = first * access_.bytes;
    std::vector<View> values;
    if (addresses_.is_uniform() && !access_.is_coherent) {
      values = load_for_one_lane(s_, access_, addresses_.for_one_lane(byte), operation_.is_invariant_load());
    } else {
      const View addresses = addresses_.for_all_lanes(byte);
      for (uint32_t i = 0; i < access_.count; ++i) values.push_back(s_.selected.vector(ud));
      for (uint32_t lane = 0; lane < out_.width(); lane += lanes()) send(lane, addresses, values, {});
    }
    for (uint32_t i = 0; i < access_.count; ++i) define(operation_.results[first + i], values[i]);
  }

  View in_vector(Value value) {
    return out_.whole(type_ == Type::i1 ? number_of_boolean(s_, s_[value]) : s_[value], Bank::vector, access_.bytes);
  }

  void store(uint32_t first) {
    access_.kind = Access::Kind::store;
    std::vector<View> data;
    for (const Value value : operation_.data().subspan(first, access_.count)) data.push_back(in_vector(value));
    const View addresses = addresses_.for_all_lanes(first * access_.bytes);
    for (uint32_t lane = 0; lane < out_.width(); lane += lanes()) send(lane, addresses, {}, data);
  }

  // Copies an atomic's operands into an array for one message. The returned view has a stride of 0, so that `send`
  // reads the array from its start whatever the first lane.
  View gather(std::span<const Words> operands, uint32_t first_lane) {
    const View array =
        s_.selected.array(unsigned_type(access_.bytes), static_cast<uint32_t>(operands.size()) * lanes());
    for (uint32_t i = 0; i < operands.size(); ++i) {
      for (uint32_t part = 0; part < access_.bytes / 4U; ++part) {
        const View word = out_.widened(part == 0 ? operands[i].low : operands[i].high, 4).as(ud);
        out_.emit(Opcode::mov, array.from(i * lanes()).as(ud, part), {word.from(first_lane)})
            .run_for_lanes(first_lane, lanes());
      }
    }
    return array.from(0, 0);
  }

  // Chooses the hardware's atomic operation, and returns its operands. No plain 64-bit access is atomic, so an atomic
  // load becomes an `or` with 0, and an atomic store becomes a swap.
  std::vector<Words> choose_atomic() {
    std::vector<Words> operands;
    for (const Value value : operation_.data()) operands.push_back(s_.words(value));
    const Op op = operation_.op == Op::atomic_update ? operation_.attributes.combiner : operation_.op;
    if (op == Op::atomic_load) operands = {{View::immediate(0), View::immediate(0)}};
    const std::optional<Atomic> atomic = atomic_for(op, type_, access_.memory, out_.chip());
    if (!atomic)
      fail("{}: the chip has no {} of {} in this memory", s_.module.describe(operation_.location),
           name_of(operation_.op), name_of(type_));
    access_.atomic = *atomic;
    if (*atomic != Atomic::add || access_.bytes != 4 || !operands[0].low.is(1)) return operands;
    access_.atomic = Atomic::increment;
    return {};
  }

  void read_modify_write() {
    access_.kind = Access::Kind::atomic;
    access_.returns = !operation_.results.empty() && !s_.uses.of(operation_.result()).empty();
    const std::vector<Words> operands = choose_atomic();
    const bool is_wide = access_.bytes == 8;
    const bool fits_vectors = !is_wide && operands.size() <= 1;
    std::vector<View> data;
    if (fits_vectors && !operands.empty()) data = {out_.whole(operands[0].low, Bank::vector)};
    const View addresses = addresses_.for_all_lanes(0);
    std::vector<View> results;
    if (access_.returns) results = {is_wide ? s_.selected.array(uq, out_.width()) : s_.selected.vector(ud)};

    std::vector<View> arrays;
    for (uint32_t lane = 0; lane < out_.width() && !fits_vectors; lane += lanes())
      arrays.push_back(gather(operands, lane));
    for (uint32_t lane = 0; lane < out_.width(); lane += lanes())
      send(lane, addresses, results, fits_vectors ? std::span(data) : std::span(arrays).subspan(lane / lanes(), 1));
    if (!access_.returns) return;
    is_wide ? s_.define(operation_.result(), unpack(s_, results[0])) : define(operation_.result(), results[0]);
  }

  Selection& s_;
  Emitter& out_;
  const Operation& operation_;
  Type type_;
  Addresses addresses_;
  Access access_;
};

// Push constants at known offsets arrive in the thread's payload. Returns false for a load that needs a message.
bool select_push_constants(Selection& s, const Operation& load) {
  const std::optional<Bits> offset = s.function.constant(load.offset());
  if (!offset || s.function.producer(load.base(), Op::push_constants) == nullptr) return false;
  const Type type = s.function.access_type(load);
  const uint32_t size = byte_size(type);
  const uint32_t first = static_cast<uint32_t>(*offset) + load.attributes.displacement;
  if (first % size != 0 || first > kMaxArgumentBytes - s.function.access_bytes(load) || type == Type::i1) return false;
  for (uint32_t i = 0; i < load.results.size(); ++i) {
    if (s.uses.of(load.results[i]).empty()) continue;
    const uint32_t byte = first + (i * size);
    const std::optional<View> word = s.inputs.push_constant(byte / 4 * 4);
    if (!word) return false;
    s.define(load.results[i], word->as(data_type(type), byte % 4 / size));
  }
  return true;
}

// Loads the address and the size of an element of an array of resources.
std::vector<View> load_descriptor(Selection& s, HostBuffer table, View element) {
  static_assert(sizeof(Descriptor) == 16 && offsetof(Descriptor, size) == 8);
  const std::optional<uint8_t> surface = s.inputs.surface(table);
  if (!surface) fail("it uses too many arrays of resources");
  const Access access{.surface = *surface, .count = 3};
  const View address = element.is_uniform() ? s.selected.array(d, 1).from(0, 0) : s.selected.vector(d);
  s.out.emit(Opcode::shl, address, {element, View::immediate(4)});
  if (element.is_uniform()) return load_for_one_lane(s, access, address, true);

  const std::vector<View> words = {s.selected.vector(ud), s.selected.vector(ud), s.selected.vector(ud)};
  for (uint32_t lane = 0; lane < s.out.width(); lane += lanes_in_message(s, access))
    send_for_lanes(s, access, true, lane, address, words, {});
  return words;
}

// Tells whether every use of the buffer goes through the binding table or the payload.
bool needs_no_address(Selection& s, const Operation& operation, HostBuffer buffer) {
  const auto is_base = [&](Position position) {
    const Operation& user = s.function[position];
    return has(user.op, Property::access) && std::ranges::count(user.operands, operation.result()) == 1 &&
           user.base() == operation.result() && can_use_surface(s, user);
  };
  return std::ranges::all_of(s.uses.of(operation.result()), is_base) &&
         (buffer.kind != HostBuffer::Kind::resource || s.inputs.surface(buffer));
}

}  // namespace

Words select_resource(Selection& s, const Operation& operation) {
  const bool is_resource = operation.op != Op::push_constants;
  const HostBuffer buffer = is_resource ? HostBuffer{HostBuffer::Kind::resource, operation.attributes.index}
                                        : HostBuffer{HostBuffer::Kind::push_constants};
  if (is_resource && s.module.interface.resources[buffer.resource].count != 1) {
    const std::vector<View> words = load_descriptor(s, buffer, signed_source(s, operation.operands[0]));
    return operation.op == Op::buffer ? Words{words[0], words[1]} : Words{words[2], {}};
  }
  if (operation.op == Op::buffer_size) return {s.inputs.size_of(buffer), {}};
  if (needs_no_address(s, operation, buffer)) return {};
  return s.inputs.address_of(buffer);
}

void select_access(Selection& s, const Operation& operation) {
  if (operation.op == Op::load && select_push_constants(s, operation)) return;
  release(s, operation);
  Transfer(s, operation).select();
  acquire(s, operation);
}

}  // namespace lanewise::xe
