// Works around the errata that need an extra instruction. The README lists these and the others.

#include <algorithm>
#include <span>

#include "target/xe/isa/message_kinds.h"
#include "target/xe/isa/passes.h"
#include "target/xe/isa/pipes.h"

namespace lanewise::xe {

namespace {

using Block = std::vector<Instruction>;

bool any_instruction(const Code& code, bool (*matches)(const Instruction&)) {
  return std::ranges::any_of(code.blocks, [&](const Block& block) { return std::ranges::any_of(block, matches); });
}

Instruction clear(File file, DataType type, uint8_t size) {
  return {.opcode = Opcode::mov,
          .control = {.size = size, .is_unmasked = true},
          .result = {.file = file, .type = type, .strides = {.horizontal = 1}},
          .sources = {Operand{.file = File::immediate, .type = type}}};
}

Operand general(uint32_t number) {
  return {.byte = static_cast<uint16_t>(number * kRegisterBytes), .file = File::general};
}

// Wa_14015360517: the first instruction must have some channel on.
void start_with_a_channel(Code& code, uint32_t width) {
  const auto first = std::ranges::find_if_not(code.blocks, &Block::empty);
  if (first == code.blocks.end() || first->front().control.is_unmasked || first->front().control.size == width) return;
  code.blocks.front().insert(code.blocks.front().begin(), clear(File::null, DataType::ud, 8));
}

bool writes_accumulator(const Instruction& instruction) {
  return instruction.result.file == File::accumulator || instruction.control.writes_accumulator;
}

// Matches a store that bypasses L1, or an atomic that returns nothing.
bool may_outlive_the_thread(const Instruction& instruction) {
  const Message& message = instruction.message;
  if (!is_send(instruction) || message.unit != Unit::ugm) return false;
  const uint32_t operation = lsc_operation(message);
  const uint32_t caching = (message.descriptor >> 17) & 7;
  if (operation >= 0x04 && operation <= 0x07) return caching == 1 || caching == 2;
  return operation >= 0x08 && operation <= 0x1a && message.result_length() == 0;
}

// Returns a fence and a wait for it, which make earlier writes finish before the thread ends. The fence has tile scope
// and flushes no cache. Its reply may overwrite r1, since only the last message's payload, in r112 or above, is live.
std::array<Instruction, 2> last_fence() {
  const Instruction fence = {.opcode = Opcode::send,
                             .control = {.is_unmasked = true},
                             .result = general(1),
                             .sources = {general(0)},
                             .message = {.unit = Unit::ugm, .descriptor = 0x0210651f}};
  return {fence, {.opcode = Opcode::sync, .control = {.is_unmasked = true}, .sources = {fence.result}}};
}

// Inserts the instructions before each send that ends the thread. If a copy of r0 makes that send's payload, they go
// before the copy, whose annotation can then hold a wait for them.
void insert_at_ends(Code& code, std::span<const Instruction> instructions) {
  for (Block& block : code.blocks) {
    if (block.empty() || !block.back().message.ends_thread) continue;
    auto place = block.end() - 1;
    if (place != block.begin() && place[-1].opcode == Opcode::mov && place[-1].sources[0].file == File::general &&
        place[-1].sources[0].byte == 0)
      --place;
    block.insert(place, instructions.begin(), instructions.end());
  }
}

}  // namespace

void apply_workarounds(Code& code, const Gpu& gpu) {
  start_with_a_channel(code, gpu.width);
  // Wa_14010017096: on Tiger Lake, a thread that has written the accumulator must clear it before it ends.
  if (is_xe_lp(gpu.chip) && any_instruction(code, writes_accumulator))
    insert_at_ends(code, std::array{clear(File::accumulator, DataType::f, 16)});
  // Wa_22013689345: on DG2, a write that may still be in flight needs a fence before the thread ends.
  if (is_xe_hpg(gpu.chip) && any_instruction(code, may_outlive_the_thread)) insert_at_ends(code, last_fence());
}

}  // namespace lanewise::xe
