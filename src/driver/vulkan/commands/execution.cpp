#include "driver/vulkan/commands/execution.h"

#include "tools/command_watcher.h"
#include "tools/hazards/vulkan_checker.h"

namespace lanewise::vulkan {
namespace {

// Has a call operator for each kind of command. Most of the work is done by the runtime and by the queue's renderer.
class Executor {
 public:
  explicit Executor(Queue& queue) : queue_(queue), device_(queue.device), renderer_(queue.renderer) {}

  void operator()(const DispatchCommand& dispatch) const {
    run_command(dispatch, device_.physical.settings.threads, &device_.is_lost);
  }
  void operator()(const CopyCommand& copy) const { run_command(copy); }
  void operator()(const FillCommand& fill) const { run_command(fill); }

  template <class Drawing>
    requires requires(Renderer renderer, Drawing command) { renderer.run(command); }
  void operator()(const Drawing& command) const {
    renderer_.run(command);
  }

  void operator()(const DecodeCommand& decode) const {
    for (const auto& [format, blocks, texels] : decode.copies)
      image::decode_blocks(*format, blocks, texels, decode.box);
  }

  // A barrier only has to flush the renderer's pending draws and clears. Every other command has finished before the
  // next one starts.
  void operator()(const BarrierCommand&) const { renderer_.flush(); }

  void operator()(const SetEventCommand& set) const {
    device_.update([&] { *set.event = set.value; });
  }

  void operator()(const WaitEventCommand& wait) const {
    queue_.block_until(
        [&] { return std::ranges::all_of(wait.events, [](const std::atomic<bool>* event) { return event->load(); }); });
  }

  void operator()(const ResetQueriesCommand& reset) const {
    device_.update([&] { std::ranges::fill(reset.queries, std::nullopt); });
  }

  void operator()(const WriteQueryCommand& write) const {
    renderer_.flush();
    const bool is_timestamp = write.source == WriteQueryCommand::Source::timestamp;
    const uint64_t result = is_timestamp ? device_timestamp() : renderer_.end_occlusion();
    device_.update([&] {
      std::ranges::fill(write.queries | std::views::take(renderer_.view_count()), 0);
      write.queries.front() = result;
    });
  }

  void operator()(const CopyQueriesCommand& copy) const {
    if (copy.waits) queue_.block_until([&] { return are_available(copy.queries); });
    const std::scoped_lock lock(device_.mutex);
    copy_results(copy);
  }

  // These are only for tools.
  void operator()(const TransferCallCommand&) const {}
  void operator()(const BeginLabelCommand&) const {}
  void operator()(const EndLabelCommand&) const {}

 private:
  Queue& queue_;
  Device& device_;
  Renderer& renderer_;
};

}  // namespace

void execute(std::span<const Command> commands, Queue& queue) {
  CommandWatcher* watcher = command_watcher_for(queue.device.physical.settings);
  hazards::VulkanChecker* checker = queue.device.hazards.get();
  for (const Command& command : commands) {
    if (watcher != nullptr) watcher->will_run(command);
    if (checker == nullptr) {
      std::visit(Executor(queue), command);
      continue;
    }
    // Each draw is carried out at once, so that what its kernels touch is known to be its own.
    checker->run(queue.family(), command, [&] {
      std::visit(Executor(queue), command);
      queue.renderer.flush();
    });
  }
}

}  // namespace lanewise::vulkan
