#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>

#include "abi/trace.h"
#include "ir/evaluate.h"
#include "target/interp/subgroup.h"

namespace lanewise::interp {
namespace {

// Returns the value that an atomic operation leaves in memory.
Bits updated(const Instruction& atomic, Type type, Bits old, Bits first, Bits last) {
  if (atomic.op == Op::atomic_update) return evaluate(atomic.attributes.combiner, type, type, {old, last});
  return atomic.op == Op::atomic_swap_if && old != first ? old : last;
}

template <class Word>
Bits perform(const Instruction& atomic, Type type, std::byte* address, Bits first, Bits last) {
  const std::atomic_ref<Word> memory(*reinterpret_cast<Word*>(address));
  Word old = memory.load();
  if (atomic.op == Op::atomic_load) return old;
  while (!memory.compare_exchange_weak(old, static_cast<Word>(updated(atomic, type, old, first, last)))) {
  }
  return old;
}

}  // namespace

Bits Subgroup::address_of(uint32_t variable, uint32_t lane) {
  const Space space = workgroup_.module.variables[variable].space;
  const std::byte* start = space == Space::constant ? workgroup_.constants : workgroup_.shared;
  if (space == Space::private_) start = private_memory_.data() + (lane * private_pitch());
  return std::bit_cast<Bits>(start) + workgroup_.layout.offset(variable);
}

Space Subgroup::space_at(Bits address) const {
  if (address - std::bit_cast<Bits>(private_memory_.data()) < private_memory_.size()) return Space::private_;
  const bool is_shared = address - std::bit_cast<Bits>(workgroup_.shared) < workgroup_.layout.size(Space::shared);
  return is_shared ? Space::shared : Space::buffer;
}

void Subgroup::execute(const Instruction& instruction) {
  has_polled_ |= has(instruction.op, Property::atomic) || instruction.attributes.is_volatile;
  if (instruction.op == Op::fence) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    return;
  }
  for (const uint32_t lane : active_) {
    if (has(instruction.op, Property::access)) {
      access(instruction, lane);
    } else if (instruction.op == Op::print) {
      std::vector<Bits> operands;
      for (const Value operand : instruction.operands) operands.push_back(at(operand, lane));
      workgroup_.arguments.print(workgroup_.arguments, instruction.attributes.index, operands.data());
    } else if (instruction.op == Op::trace) {
      trace(instruction, lane);
    } else {
      at(instruction.result(), lane) = in_lane(instruction, lane);
    }
  }
}

void Subgroup::trace(const Instruction& instruction, uint32_t lane) {
  const Arguments& arguments = workgroup_.arguments;
  TraceBuffer& buffer = *arguments.trace;
  uint32_t size = sizeof(TraceRecord);
  for (const Value value : instruction.data()) {
    const uint32_t bytes = byte_size(function().type(value));
    std::memcpy(&buffer.bytes[buffer.used + std::exchange(size, size + bytes)], &at(value, lane), bytes);
  }
  size = align_up<uint32_t>(size, alignof(TraceRecord));
  const TraceRecord record{
      .shape = {instruction.attributes.index, static_cast<uint16_t>(size), 1, TraceRecord::Form::strided},
      .active = 1,
      .base = at(instruction.base(), lane) + sign_extend(at(instruction.offset(), lane), 32),
      .first_invocation = (id_ * workgroup_.subgroup_size) + lane};
  std::memcpy(&buffer.bytes[buffer.used], &record, sizeof(record));
  buffer.used += size;
  if (lane == active_.back() && buffer.used > TraceBuffer::kLimit)
    arguments.print(arguments, TraceBuffer::kIsFull, nullptr);
}

Bits Subgroup::in_lane(const Instruction& instruction, uint32_t lane) {
  if (has(instruction.op, Property::convergent)) return across_lanes(instruction, lane);
  if (!has(instruction.op, Property::arithmetic)) return query(instruction, lane);
  std::array<Bits, 3> operands{};
  for (size_t i = 0; i < instruction.operands.size(); ++i) operands[i] = at(instruction.operands[i], lane);
  return evaluate(instruction.op, function().type(instruction.result()), function().type(instruction.operands[0]),
                  operands);
}

Bits Subgroup::query(const Instruction& instruction, uint32_t lane) {
  const Arguments& arguments = workgroup_.arguments;
  const uint32_t index = instruction.attributes.index;
  const uint32_t invocation = (id_ * workgroup_.subgroup_size) + lane;
  const auto [width, height, depth] = workgroup_.module.interface.workgroup_size;
  const auto descriptor = [&] { return arguments.resources[index][at(instruction.operands[0], lane)]; };
  switch (instruction.op) {
    case Op::local_index: return invocation;
    case Op::local_id:
      return std::array{invocation % width, invocation / width % height, invocation / width / height}[index];
    case Op::lane_id: return lane;
    case Op::subgroup_id: return id_;
    case Op::subgroup_size: return workgroup_.subgroup_size;
    case Op::workgroup_id: return workgroup_.id[index];
    case Op::workgroup_count: return arguments.workgroup_count[index];
    case Op::buffer: return std::bit_cast<Bits>(descriptor().address);
    case Op::buffer_size: return descriptor().size;
    case Op::points_into: return Bits{space_at(at(instruction.operands[0], lane)) == static_cast<Space>(index)};
    default: return std::bit_cast<Bits>(arguments.push_constants.data());  // push_constants
  }
}

Bits Subgroup::across_lanes(const Instruction& instruction, uint32_t lane) {
  if (instruction.op == Op::elect) return lane == active_[0] ? 1 : 0;
  const Attributes& attributes = instruction.attributes;
  const uint32_t size = workgroup_.subgroup_size;
  const Type type = function().type(instruction.operands[0]);
  const auto value = [&](Bits source) { return at(instruction.operands[0], source % size); };
  // Combines the values of the active lanes from `begin` up to `end`.
  const auto combined = [&](Op combiner, uint32_t begin, uint32_t end) {
    Bits total = identity_of(combiner, type).value_or(0);
    for (const uint32_t other : active_) {
      if (other >= begin && other < end) total = evaluate(combiner, type, type, {total, value(other)});
    }
    return total;
  };
  switch (instruction.op) {
    case Op::vote_any: return combined(Op::ior, 0, size);
    case Op::vote_all: return combined(Op::iand, 0, size);
    case Op::ballot: {
      Bits word = 0;
      for (const uint32_t other : active_) word |= other / 32 == attributes.index ? value(other) << (other % 32) : 0;
      return word;
    }
    case Op::broadcast_first: return value(active_[0]);
    case Op::shuffle: return value(at(instruction.operands[1], lane));
    case Op::shuffle_xor: return value(at(instruction.operands[1], lane) ^ lane);
    case Op::reduce: return combined(attributes.combiner, 0, size);
    case Op::reduce_cluster: {
      const uint32_t first = lane / attributes.index * attributes.index;
      return combined(attributes.combiner, first, first + attributes.index);
    }
    case Op::inclusive_scan: return combined(attributes.combiner, 0, lane + 1);
    default: return combined(attributes.combiner, 0, lane);  // exclusive_scan
  }
}

void Subgroup::access(const Instruction& instruction, uint32_t lane) {
  const Type type = function().access_type(instruction);
  const size_t size = byte_size(type);
  const uint32_t offset = static_cast<uint32_t>(at(instruction.offset(), lane)) + instruction.attributes.displacement;
  auto* address = std::bit_cast<std::byte*>(at(instruction.base(), lane) + sign_extend(offset, 32));
  if (has(instruction.op, Property::atomic)) {
    const std::span<const Value> data = instruction.data();
    const Bits first = data.empty() ? 0 : at(data.front(), lane);
    const Bits last = data.empty() ? 0 : at(data.back(), lane);
    const Bits old = (size == 4 ? perform<uint32_t> : perform<uint64_t>)(instruction, type, address, first, last);
    for (const Value result : instruction.results) at(result, lane) = old;
    return;
  }
  // As on the CPU target, a volatile store releases and a volatile load acquires, whatever the host's memory order.
  if (instruction.attributes.is_volatile) std::atomic_thread_fence(std::memory_order_release);
  for (const Value stored : instruction.data()) {
    std::memcpy(address, &at(stored, lane), size);
    address += size;
  }
  for (const Value loaded : instruction.results) {
    Bits bits = 0;
    std::memcpy(&bits, address, size);
    at(loaded, lane) = type == Type::i1 ? Bits{bits != 0} : bits;
    address += size;
  }
  if (instruction.attributes.is_volatile) std::atomic_thread_fence(std::memory_order_acquire);
}

}  // namespace lanewise::interp
