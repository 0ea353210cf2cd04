#include "tools/hazards/vulkan_checker.h"

#include <fmt/format.h>
#include <vulkan/vulkan_core.h>

#include "support/error.h"
#include "tools/coverage.h"
#include "tools/hazards/boxes.h"
#include "tools/hazards/command_accesses.h"
#include "tools/hazards/vertex_bounds.h"
#include "tools/sanitizer/draw_scope.h"
#include "tools/sweep/origin.h"

namespace lanewise::hazards {
namespace {

// The presentation engine counts as a queue of its own, which reads an image as a copy would.
constexpr uint32_t kPresentationQueue = UINT32_MAX;

std::string_view input_read_by(const Usage& usage) {
  if (usage.stages == stage::kIndirect) return "an indirect argument";
  return usage.stages == stage::kIndexInput ? "an index" : "a vertex attribute";
}

}  // namespace

// Runs and checks one command, with a call operator for each kind. Each operator starts and ends with the lock held.
class VulkanChecker::CommandCheck {
 public:
  CommandCheck(VulkanChecker& checker, uint32_t queue, const Execute& execute)
      : checker_(checker), order_(checker.order_), queue_(queue), execute_(execute) {
    order_.advance();
  }

  void operator()(const DispatchCommand& dispatch) {
    name(dispatch.indirect_count != nullptr ? "vkCmdDispatchIndirect" : "vkCmdDispatch");
    Accesses accesses;
    if (dispatch.indirect_count != nullptr)
      accesses.push_back(
          checked(indirect_read_of({range_of({dispatch.indirect_count, sizeof(dispatch.workgroup_count)})})));
    touch_memory(
        [&] { checker_.run_shaders(execute_, [&](const auto& it) { add_dispatch(it, dispatch, accesses); }); });
    add(std::move(accesses));
  }

  void operator()(const DrawCommand& draw) {
    name(draw.state->index_bytes != 0 ? "vkCmdDrawIndexed" : "vkCmdDraw");
    run_draws(*draw.state, std::span(&draw, 1), {});
  }

  void operator()(const IndirectDrawCommand& command) {
    name(command.state->index_bytes != 0 ? "vkCmdDrawIndexedIndirect" : "vkCmdDrawIndirect");
    Accesses accesses;
    if (command.count != nullptr)
      accesses.push_back(checked(indirect_read_of({range_of({command.count, sizeof(uint32_t)})})));
    ByteBox used = command.ranges;
    used.extent[1] = command.draw_count();
    accesses.push_back(checked(indirect_read_of(rows_of(used))));
    std::vector<DrawCommand> draws;
    for (uint32_t index = 0; index < used.extent[1]; ++index) draws.push_back(command.draw(index));
    run_draws(*command.state, draws, std::move(accesses));
  }

  void operator()(const TransferCallCommand& call) {
    name(call.name);
    position_.transfer = name_;
  }

  void operator()(const CopyCommand& copy) {
    name_ = position_.transfer;
    touch_memory(execute_);
    checker_.contents.copy(copy);
    add(accesses_of(copy));
  }

  void operator()(const FillCommand& fill) { overwrite(position_.transfer, accesses_of(fill)); }
  void operator()(const DecodeCommand& decode) { overwrite(position_.transfer, accesses_of(decode)); }

  void operator()(const CopyQueriesCommand& copy) {
    name("vkCmdCopyQueryPoolResults");
    overwrite(name_, accesses_of(copy));
  }

  void operator()(const ClearAttachmentCommand& clear) {
    name("vkCmdClearAttachments");
    overwrite(name_, accesses_of(clear, subpass()));
  }

  void operator()(const BlitCommand& blit) {
    name(blit.resolves ? "vkCmdResolveImage" : "vkCmdBlitImage");
    touch_memory(execute_);
    for (const Blitter::Request& region : blit.regions) checker_.contents.blit(region);
    add(accesses_of(blit));
  }

  void operator()(const BarrierCommand& barrier) {
    name("vkCmdPipelineBarrier");
    unlocked(execute_);
    add(order_.barrier(queue_, barrier));
  }

  void operator()(const SetEventCommand& set) {
    order_.set_event(queue_, set);
    unlocked(execute_);
  }

  void operator()(const WaitEventCommand& wait) {
    name("vkCmdWaitEvents");
    unlocked(execute_);
    add(order_.wait_for_events(queue_, wait));
  }

  void operator()(const WriteQueryCommand& write) {
    order_.mark_progress(queue_, {write.queries.data()});
    unlocked(execute_);
  }

  void operator()(const BeginRenderPassCommand& pass) {
    name(pass.is_dynamic ? "vkCmdBeginRendering" : "vkCmdBeginRenderPass");
    touch_memory(execute_);
    const bool resumes = std::exchange(position_.pass, &pass) != nullptr;
    position_.subpass = 0;
    if (!resumes) begin_subpass();
  }

  void operator()(const EndSubpassCommand&) {
    const Subpass& ended = subpass();
    const BeginRenderPassCommand& pass = *position_.pass;
    const bool is_last = position_.subpass + 1 == pass.subpasses.size();
    name(pass.is_dynamic ? "vkCmdEndRendering" : is_last ? "vkCmdEndRenderPass" : "vkCmdNextSubpass");
    touch_memory(execute_);
    if (pass.suspends) return;
    for (const Subpass::Resolve& each : ended.resolves) resolve(each, ended);
    apply(ended.stores, Role::store);
    order_.advance();
    if (is_last) {
      add(order_.end_render_pass(queue_, *std::exchange(position_.pass, nullptr)));
    } else {
      ++position_.subpass;
      begin_subpass();
    }
  }

  // The other commands touch no buffer or image, and order nothing.
  void operator()(const auto&) { unlocked(execute_); }

  // A later step of a command may write what an earlier one discarded, as a clear does after a transition. So the
  // pattern is restored only at the end.
  void finish() {
    for (const Range& range : checker_.contents.finish_command()) checker_.history.accept_changes(range);
    if (has_started_) --checker_.running_commands_;
    if (checker_.history.has_sampled()) {
      sanitizer::note_unchecked(checker_.options, "host writes of under 4 KiB to memory in use",
                                "a command touched over 1 MiB of it", 0);
    }
  }

 private:
  const Subpass& subpass() const {
    if (position_.pass == nullptr) fail("a command that needs a render pass is outside one");
    return position_.pass->subpasses.at(position_.subpass);
  }

  void name(std::string_view call) {
    name_ = std::make_shared<const CommandName>(
        call, fmt::format("command {} of submission {} to queue {}{}", ++position_.commands, position_.submission,
                          queue_, sanitizer::current_origin().label_text()));
    checker_.note_command();
  }

  void unlocked(const Execute& action) {
    lock_.unlock();
    action();
    lock_.lock();
  }

  void touch_memory(const Execute& action) {
    has_started_ = true;
    ++checker_.running_commands_;
    unlocked(action);
  }

  void record(Accesses accesses, std::span<const Dependency> of_transition) {
    const VulkanOrder::Judge judge(order_, queue_, of_transition);
    checker_.report(checker_.history.add(std::move(accesses), judge), has_started_ ? 1 : 0,
                    [&](const Hazard& hazard) { return judge.advice_on(hazard); });
  }

  void add(Accesses accesses) {
    if (accesses.empty()) return;
    for (AccessedBytes& each : accesses) {
      each.access.command = name_;
      order_.stamp(queue_, each.access);
    }
    record(std::move(accesses), {});
  }

  void add(const Transitions& transitions) {
    for (const Transition& transition : transitions) {
      Access access{.usage = {.write_flag = VK_ACCESS_2_MEMORY_WRITE_BIT}, .role = Role::transition, .command = name_};
      order_.stamp(queue_, transition, access);
      if (transition.discards_contents) checker_.contents.discard(transition.bytes);
      record({{std::move(access), transition.bytes}}, transition.dependencies);
    }
  }

  void overwrite(std::shared_ptr<const CommandName> command, Accesses accesses) {
    name_ = std::move(command);
    touch_memory(execute_);
    for (const AccessedBytes& each : accesses) Contents::write(each.bytes);
    add(std::move(accesses));
  }

  // Reports it if a fixed function reads unwritten bytes, which would steer the command. They are then set to 0,
  // because the pattern of mapped memory would make for billions of vertices or workgroups.
  AccessedBytes checked(AccessedBytes read) {
    const std::optional<uintptr_t> address = checker_.contents.first_unwritten(read.bytes);
    if (!address) return read;
    const std::string_view input = input_read_by(read.access.usage);
    const std::string text =
        fmt::format("this reads {} from {}, which nothing wrote", input, checker_.names.describe(*address));
    checker_.reporter.report({.bug = sanitizer::Bug::uninitialised,
                              .error = sanitizer::at_command(std::string(name_->call), text, name_->description),
                              .origin = std::string(input)});
    for (const Range& range : read.bytes) {
      if (checker_.contents.zero_unwritten(range)) checker_.history.accept_changes(range);
    }
    return read;
  }

  void run_draws(const DrawState& state, std::span<const DrawCommand> draws, Accesses accesses) {
    for (const DrawCommand& draw : draws) {
      if (draw.range.instance_count == 0) continue;
      accesses.push_back(checked(index_read_of(draw.elements())));
      if (const auto finding = find_overrun(draw, *name_, checker_.vertex_robustness_))
        checker_.reporter.report(*finding);
    }
    Accesses of_stages;
    const Subpass& current = subpass();
    touch_memory([&] {
      const sanitizer::DrawScope scope;
      checker_.run_shaders(execute_, [&](const auto& touches) { add_stage(touches, state, current, of_stages); });
    });
    for (AccessedBytes& each : of_stages) {
      const bool is_fetch = each.access.usage.stages == stage::kAttributeInput;
      accesses.push_back(is_fetch ? checked(std::move(each)) : std::move(each));
    }
    add(std::move(accesses));
  }

  void begin_subpass() {
    add(order_.begin_subpass(queue_, *position_.pass, position_.subpass));
    apply(subpass().loads, Role::load);
  }

  void apply(std::span<const AttachmentOperation> operations, Role role) {
    order_.advance();
    Accesses accesses;
    for (const AttachmentOperation& operation : operations) {
      const Ranges& bytes = accesses.emplace_back(access_of(operation, role, subpass())).bytes;
      if (operation.kind == AttachmentOperation::Kind::clear) Contents::write(bytes);
      if (operation.kind == AttachmentOperation::Kind::discard) checker_.contents.discard(bytes);
    }
    add(std::move(accesses));
  }

  void resolve(const Subpass::Resolve& given, const Subpass& ended) {
    for (const uint32_t layer : ended.layers_or_views(0, ended.layers)) {
      const Blitter::Corners box = corners_of(ended.area, layer);
      checker_.contents.blit({*given.from, *given.to, box, box});
    }
    add(accesses_of(given, ended));
  }

  VulkanChecker& checker_;
  VulkanOrder& order_;
  uint32_t queue_;
  const Execute& execute_;
  std::unique_lock<std::mutex> lock_{checker_.mutex};
  Position& position_ = checker_.positions_[queue_];
  std::shared_ptr<const CommandName> name_;
  bool has_started_ = false;
};

void VulkanChecker::run(uint32_t queue, const Command& command, const Execute& execute) {
  CommandCheck check(*this, queue, execute);
  std::visit(check, command);
  check.finish();
}

// While another command runs, changed bytes may be its work and not the host's.
void VulkanChecker::report(Hazards hazards, uint32_t own_commands, const HazardReporter::Advise& advise) {
  if (running_commands_ > own_commands) std::erase_if(hazards, [](const Hazard& hazard) { return !hazard.later; });
  reporter.report(hazards, advise);
}

void VulkanChecker::map(std::span<std::byte> memory) {
  const std::scoped_lock lock(mutex);
  if (contents.is_mapped(range_of(memory))) return;
  contents.map(range_of(memory));
  history.accept_changes(range_of(memory));
  note_mapping();
}

void VulkanChecker::forget_objects(std::span<const std::byte> objects) {
  const std::scoped_lock lock(mutex);
  order_.forget_objects(range_of(objects));
}

Submission VulkanChecker::submit() {
  const std::scoped_lock lock(mutex);
  return {++submissions_, order_.host()};
}

void VulkanChecker::signal_from_host(const SyncPoint& point) {
  const std::scoped_lock lock(mutex);
  order_.signal_from_host(point);
}

void VulkanChecker::wait_on_host(const SyncPoint& point) {
  const std::scoped_lock lock(mutex);
  order_.wait_on_host(point);
  report(history.settle(order_.host()), 0, {});
}

void VulkanChecker::begin(uint32_t queue, const Submission& submission) {
  const std::scoped_lock lock(mutex);
  positions_[queue].submission = submission.number;
  positions_[queue].commands = 0;
  order_.begin_submission(queue, submission.host);
}

void VulkanChecker::wait(uint32_t queue, const SyncPoint& point, uint64_t stage_flags) {
  const std::scoped_lock lock(mutex);
  order_.wait(queue, point, stage_flags);
}

void VulkanChecker::signal(uint32_t queue, const SyncPoint& point, uint64_t stage_flags) {
  const std::scoped_lock lock(mutex);
  order_.signal(queue, point, stage_flags);
}

void VulkanChecker::present(const Submission& submission, std::span<const SyncPoint> waits, const void* image,
                            std::span<const std::byte> bytes) {
  const std::scoped_lock lock(mutex);
  order_.begin_submission(kPresentationQueue, submission.host);
  for (const SyncPoint& point : waits) order_.wait(kPresentationQueue, point, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT);
  order_.advance();
  Access read{.usage = {stage::kCopy, VK_ACCESS_2_TRANSFER_READ_BIT, 0}, .role = Role::presentation};
  read.command =
      std::make_shared<const CommandName>("vkQueuePresentKHR", fmt::format("submission {}", submission.number));
  order_.stamp(kPresentationQueue, read);
  const VulkanOrder::Judge judge(order_, kPresentationQueue);
  report(history.add({{std::move(read), {range_of(bytes)}}}, judge), 0,
         [&](const Hazard& hazard) { return judge.advice_on(hazard); });
  order_.signal(kPresentationQueue, {image}, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT);
}

void VulkanChecker::acquire(const void* image, const SyncPoint& point) {
  const std::scoped_lock lock(mutex);
  order_.relay({image}, point);
}

}  // namespace lanewise::hazards
