// Simulates `send` instructions, and the `sync` that waits for a barrier.

#include "target/xe/simulator/semantics.h"
#include "target/xe/simulator/transfer.h"

namespace lanewise::xe::sim {
namespace {

constexpr uint32_t kFirstEndOfThreadRegister = 112;

bool has_lengths_in_a0(const Message& message) {
  return message.has_descriptor_in_a0 || (message.extended_in_a0 && !message.a0_is_surface_offset);
}

Message resolve(const Thread& thread, Message message) {
  if (message.has_descriptor_in_a0) message.descriptor = thread.read<uint32_t>(kAddress);
  if (message.extended_in_a0) {
    message.extended = thread.read<uint32_t>(kAddress + 4 * *message.extended_in_a0);
    if (!message.a0_is_surface_offset) message.second_length = field(message.extended, 6, 5);
  }
  return message;
}

void add_payloads(const Instruction& instruction, const Message& message, Effects& effects) {
  const auto add = [&](const Operand& operand, uint32_t rows, std::string_view name, Footprint& footprint) {
    if (rows == 0) return;
    require(operand.file == File::general, "its {} is null, but has a length", name);
    require(operand.byte + rows * kRegisterBytes <= kGeneralBytes, "its {} runs past r127", name);
    require(!message.ends_thread || operand.byte >= kFirstEndOfThreadRegister * kRegisterBytes,
            "a thread must end from r{} or above", kFirstEndOfThreadRegister);
    footprint.add(operand.byte, rows * kRegisterBytes);
  };
  const auto& [first, second, unused] = instruction.sources;
  add(first, message.first_length(), "first payload", effects.reads);
  add(second, message.second_length, "second payload", effects.reads);
  add(instruction.result, message.result_length(), "result", effects.writes);
  require(message.second_length == 0 || first.byte + message.first_length() * kRegisterBytes <= second.byte ||
              second.byte + message.second_length * kRegisterBytes <= first.byte,
          "its payloads overlap");
}

void signal_barrier(Thread& thread, const Step& step) {
  // A thread with no channel on, which is here only to follow its simulated partner, ignores the barrier. On the chip,
  // all the threads of a workgroup would skip that barrier together.
  if (thread.is_dragged()) return;
  const auto given = thread.read<uint32_t>(step.source(0).byte + 8);
  const uint32_t count = thread.shared.thread_count;
  const uint32_t expected = is_xe_lp(thread.program.gpu.chip) ? kBarrierId << 24 : count << 24 | count << 16;
  require(given == expected, "dword 2 of the barrier's message is {:#x}, not {:#x}", given, expected);
  require(thread.signal == nullptr, "the thread has not waited for its last barrier");
  thread.signal = &step;
  for (Visibility& visibility : thread.shared.visibilities) visibility.arrive(thread.index);
}

void await_barrier(Thread& thread, const Step&) {
  if (thread.is_dragged()) return;
  require(thread.signal != nullptr, "the thread has not signalled the barrier");
  thread.state = Thread::State::at_barrier;
}

void end_thread(Thread& thread, const Step& step) {
  require(!thread.has_waiting_channels(), "the thread ends while channels wait");
  require(thread.signal == nullptr, "the thread has not waited for its last barrier");
  const bool needs_header = is_xe_lp(thread.program.gpu.chip);
  require(!needs_header || thread.read<uint32_t>(step.source(0).byte + 20) == (kScratchBase | kThreadId),
          "its payload is not a copy of the thread's header");
  thread.state = Thread::State::ended;
}

void fence(Thread& thread, const Step& step, const Request& request) {
  if (!request.returns) return;
  if (Visibility* visibility = thread.shared.visibility_of(request.space))
    visibility->start_fence(thread.index, step.instruction.annotation.token);
  for (uint32_t byte = 0; byte < kRegisterBytes; byte += 4) thread.write(step.instruction.result.byte + byte, kJunk);
}

void deliver(Thread& thread, const Step& step, const Message& message, const Request& request) {
  if (thread.enabled(step) == 0) return;
  switch (request.kind) {
    case Request::Kind::barrier: return signal_barrier(thread, step);
    case Request::Kind::end_of_thread: return end_thread(thread, step);
    case Request::Kind::fence: return fence(thread, step, request);
    default: transfer(thread, step, message, request);
  }
}

void send(Thread& thread, const Step& step) {
  const Message message = resolve(thread, step.instruction.message);
  if (!step.has_more_effects) return deliver(thread, step, message, step.request);
  deliver(thread, step, message, decode_request(message, step.channels(), thread.program.gpu.chip));
}

}  // namespace

void prepare_send(Step& step, Chip chip) {
  const Message& message = step.instruction.message;
  step.execute = send;
  if (message.has_descriptor_in_a0) step.effects.reads.add(kAddress, 4);
  if (message.extended_in_a0) step.effects.reads.add(kAddress + 4 * *message.extended_in_a0, 4);
  step.has_more_effects = has_lengths_in_a0(message);
  if (step.has_more_effects) return;
  step.request = decode_request(message, step.channels(), chip);
  add_payloads(step.instruction, message, step.effects);
}

void add_payload_effects(const Thread& thread, const Step& step, Effects& effects) {
  add_payloads(step.instruction, resolve(thread, step.instruction.message), effects);
}

void prepare_sync(Step& step) {
  const auto function = static_cast<SyncFunction>(step.instruction.function);
  require(function != SyncFunction::host, "the simulator does not model it");
  step.execute = function == SyncFunction::bar ? await_barrier : [](Thread&, const Step&) {};
}

}  // namespace lanewise::xe::sim
