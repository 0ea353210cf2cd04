// Before: allocated machine SSA.
// After: instructions on real registers, in blocks that say where they go next.

#include <algorithm>

#include "target/machine/parallel_copy.h"
#include "target/xe/compiler/memory.h"
#include "target/xe/compiler/passes.h"

namespace lanewise::xe {
namespace {

using enum DataType;
using Kind = machine::Instruction::Kind;

constexpr Control kOnce = {.is_unmasked = true};
constexpr Control unmasked(uint32_t size) { return {.size = static_cast<uint8_t>(size), .is_unmasked = true}; }

View general(uint32_t byte, DataType type = ud, uint8_t stride = 1) {
  return View::fixed(File::general, byte, type, stride);
}

// Returns the <vertical; width, horizontal> region with which an instruction reads this source. The hardware does not
// let a row of the region cross from one register into the next.
Strides strides_of(const View& source, uint32_t channels) {
  constexpr uint32_t kMostHorizontal = 4;
  constexpr uint32_t kMostWidth = 16;
  if (source.is_uniform() || channels == 1) return {};
  const uint32_t width = std::min({channels, kMostWidth, kRegisterBytes / source.byte_stride()});
  const bool has_rows = source.stride <= kMostHorizontal && width > 1 &&
                        source.offset % (width * source.byte_stride()) < source.byte_stride();
  if (!has_rows) return {.vertical = source.stride};
  return {static_cast<uint8_t>(width * source.stride), static_cast<uint8_t>(width), source.stride};
}

// Converts a view to an operand. Its temporary, if it had one, must already have been replaced by a real register.
Operand operand_of(const View& view) {
  return {.bits = view.is_immediate() ? view.bits : 0,
          .byte = view.offset,
          .file = view.file,
          .type = view.type,
          .is_negated = view.is_negated,
          .is_absolute = view.is_absolute};
}

Operand source_of(const View& view, uint32_t channels) {
  Operand operand = operand_of(view);
  if (view.file == File::indirect) {
    operand.byte = static_cast<uint16_t>(2 * view.bits);
    operand.displacement = static_cast<int16_t>(view.offset);
    operand.has_address_for_each_row = !view.is_uniform();
  } else if (!view.is_immediate() && !view.is_null()) {
    operand.strides = strides_of(view, channels);
  }
  return operand;
}

// Turns allocated bundles, moves and spills into Xe instructions.
class Lowering {
 public:
  Lowering(const Selected& selected, const Frame& frame, Binary& binary)
      : selected_(selected), frame_(frame), binary_(binary), lanes_(std::min(selected.gpu.width, kLanesSideBySide)) {}

  std::vector<LoweredBlock> run() {
    const auto writes_a0 = [](std::span<const Draft> drafts) {
      return std::ranges::any_of(drafts, [](const Draft& draft) { return draft.result.file == File::address; });
    };
    const bool shares_a0 = std::ranges::any_of(selected_.bundles, writes_a0);
    for (BlockIndex index = 0; index < selected_.blocks.size(); ++index) {
      blocks_.push_back({.jump = jump_of(index)});
      if (shares_a0) has_scratch_in_a0_ = false;
      if (index == 0 && binary_.scratch_bytes != 0 && is_xe_hpg(selected_.gpu.chip)) point_at_scratch();
      if (index == 0 && frame_.lane_offsets) set_lane_offsets(*frame_.lane_offsets);
      for (const machine::Instruction& instruction : selected_.program.blocks[index].instructions) visit(instruction);
    }
    end_thread();
    return std::move(blocks_);
  }

 private:
  std::optional<Jump> jump_of(BlockIndex index) const {
    const std::vector<BlockIndex>& successors = selected_.program.blocks[index].edges.vector.successors;
    if (successors.size() == 2) return Jump{successors[1], selected_.blocks[index].exit};
    return successors.empty() ? std::nullopt : std::optional(Jump{successors[0]});
  }

  // Appends the draft as an Xe instruction. Its temporaries must already have been replaced by real registers.
  Instruction& emit(const Draft& draft) {
    Instruction instruction{.opcode = draft.opcode,
                            .function = draft.function,
                            .control = draft.control,
                            .result = operand_of(draft.result)};
    // A result that is narrower than the execution type needs that type's stride, even if it has only one channel.
    const uint32_t spacing = std::max(size_of(draft.execution_type()) / draft.result.size(), 1U);
    instruction.result.strides.horizontal =
        static_cast<uint8_t>(draft.control.size == 1 ? spacing : draft.result.stride);
    for (size_t i = 0; i < draft.sources.size(); ++i)
      instruction.sources[i] = source_of(draft.sources[i], draft.control.size);
    if (draft.result.file == File::address) has_scratch_in_a0_ = false;
    return blocks_.back().instructions.emplace_back(instruction);
  }

  void emit(Opcode opcode, const Control& control, View result, View a, View b = {}) {
    emit({.opcode = opcode, .control = control, .result = result, .sources = {a, b}});
  }

  void send(const Message& message, const Control& control, View result, View first, View second = {}) {
    if (message.extended_in_a0 && !has_scratch_in_a0_) point_at_scratch();
    const auto payload = [](const View& view) { return Operand{.byte = view.offset, .file = view.file}; };
    blocks_.back().instructions.push_back({.opcode = Opcode::send,
                                           .control = control,
                                           .result = payload(result),
                                           .sources = {payload(first), payload(second)},
                                           .message = message});
  }

  // These functions lower bundles and copies to real registers.

  uint32_t byte_of(Bank bank, uint32_t reg, uint32_t offset) const {
    if (bank == Bank::scalar) return (4 * reg) + offset;
    const uint32_t size = 4 * lanes_;
    return (offset < size ? frame_.vectors : frame_.second_halves) + (reg * size) + (offset % size);
  }

  // Calls `action` for each part of a register that one message can move, with the part's control and its byte offset.
  void for_each_half(Bank bank, const auto& action) const {
    if (bank == Bank::scalar) action(kOnce, 0U);
    for (uint32_t lane = 0; bank == Bank::vector && lane < selected_.gpu.width; lane += lanes_)
      action(Control{static_cast<uint8_t>(lanes_), static_cast<uint8_t>(lane)}, 4 * lane);
  }

  void lower_bundle(const machine::Instruction& bundle) {
    for (Draft draft : selected_.bundles[bundle.detail]) {
      Extent reach;
      const auto resolve = [&](View& view) {
        if (view.temp == kNoTemp) return;
        const size_t place = std::exchange(view.temp, kNoTemp);
        const machine::Operand& temp =
            place < bundle.results.size() ? bundle.results[place] : bundle.sources[place - bundle.results.size()];
        const auto byte =
            static_cast<uint16_t>(byte_of(temp.bank, temp.reg, view.file == File::indirect ? 0 : view.offset));
        if (view.file == File::indirect) {
          reach = {byte, static_cast<uint16_t>(selected_.bytes_of(temp.temp()))};
        } else if (view.is_immediate()) {
          view = View::immediate(byte, view.type);
        } else {
          view.offset = byte;
        }
      };
      resolve(draft.result);
      std::ranges::for_each(draft.sources, resolve);
      if (draft.is(Opcode::send)) {
        send(selected_.sends[draft.send].message, draft.control, draft.result, draft.sources[0], draft.sources[1]);
      } else if (draft.kind == Draft::Kind::native) {
        emit(draft).reach = reach;
      }
    }
  }

  void lower_copies(const machine::Instruction& move) {
    const Bank bank = move.result().bank;
    for (const machine::CopyStep& step : machine::sequence(move)) {
      for_each_half(bank, [&](const Control& control, uint32_t offset) {
        const View to = general(byte_of(bank, step.to, offset));
        const View from = general(byte_of(bank, step.from, offset));
        if (step.kind != machine::CopyStep::Kind::swap) {
          emit(Opcode::mov, control, to,
               step.kind == machine::CopyStep::Kind::move ? from : View::immediate(step.bits));
          return;
        }
        for (const View result : {to, from, to}) emit(Opcode::xor_, control, result, to, from);
      });
    }
  }

  // These functions spill to scratch space, with messages that have an address for each lane. A block message would
  // need less code, but would overwrite the slots of inactive lanes.

  void point_at_scratch() {
    const View surface = View::fixed(File::address, 8);
    emit(Opcode::and_, kOnce, surface, View::header(5), View::immediate(kScratchPointerMask));
    emit(Opcode::shr, kOnce, surface, surface, View::immediate(4));
    has_scratch_in_a0_ = true;
  }

  void set_lane_offsets(uint32_t place) {
    const View lanes = general(frame_.spill_addresses, uw);
    emit(Opcode::mov, unmasked(8), lanes, View{.bits = 0x76543210, .file = File::immediate, .type = uv});
    if (lanes_ > 8) emit(Opcode::add, unmasked(8), lanes.from(8), lanes, View::immediate(8, uw));
    emit(Opcode::shl, unmasked(lanes_), general(place), lanes, View::immediate(2));
    if (!is_xe_lp(selected_.gpu.chip)) return;
    const View start = general(frame_.spill_addresses, ud, 0);
    emit(Opcode::and_, kOnce, start, View::header(5), View::immediate(kScratchPointerMask));
    emit(Opcode::add, unmasked(lanes_), general(place), general(place), start);
  }

  void transfer_slot(Access::Kind kind, const machine::Operand& vector, uint32_t slot) {
    const Message message = message_for(
        {.kind = kind, .memory = Memory::scratch, .lanes = static_cast<uint8_t>(lanes_)}, selected_.gpu.chip);
    for_each_half(Bank::vector, [&](const Control& control, uint32_t offset) {
      const View data = general(byte_of(Bank::vector, vector.reg, offset));
      const View addresses = kind == Access::Kind::load ? data : general(frame_.spill_addresses);
      const View start = View::immediate(frame_.first_slot + (slot * selected_.gpu.width * 4) + offset);
      emit(Opcode::add, control, addresses, general(frame_.lane_offsets.value_or(0)), start);
      kind == Access::Kind::load ? send(message, control, data, addresses)
                                 : send(message, control, {}, addresses, data);
    });
  }

  void visit(const machine::Instruction& instruction) {
    switch (instruction.kind) {
      case Kind::native: lower_bundle(instruction); break;
      case Kind::copy:
      case Kind::move: lower_copies(instruction); break;
      case Kind::spill: transfer_slot(Access::Kind::store, instruction.sources[0], instruction.detail); break;
      case Kind::reload:
        transfer_slot(Access::Kind::load, instruction.result(), instruction.detail);
        ++binary_.fills;
        break;
      default: break;
    }
  }

  void end_thread() {
    const View payload = general((kRegisterCount - 1) * kRegisterBytes);
    emit(Opcode::mov, unmasked(8), payload, general(0));
    send(end_of_thread_message(selected_.gpu.chip), unmasked(8), {}, payload);
  }

  const Selected& selected_;
  const Frame& frame_;
  Binary& binary_;
  uint32_t lanes_;  // how many lanes of a vector lie side by side
  std::vector<LoweredBlock> blocks_;
  bool has_scratch_in_a0_ = false;
};

}  // namespace

std::vector<LoweredBlock> lower(const Selected& selected, const Frame& frame, Binary& binary) {
  return Lowering(selected, frame, binary).run();
}

}  // namespace lanewise::xe
