#include "engine/kernel.h"

#include <algorithm>
#include <mutex>

#include "engine/messages.h"
#include "engine/shares.h"
#include "engine/thread_pool.h"
#include "support/bits.h"
#include "support/error.h"
#include "support/pages.h"

namespace lanewise {
namespace {

constexpr uint64_t kLargestShare = 1024;
// A kernel that needs more bytes of stack than this never runs on the application's thread, whose stack may be small.
constexpr uint64_t kHostStackBudget = 32 << 10;

// Formats the messages that a running kernel prints, and passes them to the dispatch's sink.
class Printer {
 public:
  Printer(const Interface& interface, Sink* sink)
      : interface_(interface), sink_(sink), was_reported_(interface.messages.size()) {}

  static void print(const Arguments& arguments, uint32_t message, const Bits* operands) noexcept {
    static_cast<Printer*>(arguments.print_context)->print(message, operands);
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void print(uint32_t index, const Bits* operands) noexcept {
    const Message& message = interface_.messages[index];
    const bool is_finding = message.kind == Message::Kind::finding;
    if (sink_ == nullptr || (is_finding && was_reported_[index].exchange(true))) return;
    const std::scoped_lock lock(mutex_);
    try {
      const std::string text = format_message(message, {operands, message.operands.size()});
      is_finding ? sink_->report(text) : sink_->print(text);
    } catch (...) {
      failure_ = std::current_exception();  // an exception cannot unwind through generated code
    }
  }

  const Interface& interface_;
  Sink* sink_;
  std::vector<std::atomic<bool>> was_reported_;
  std::mutex mutex_;
  std::exception_ptr failure_;
};

std::byte* scratch_of_this_thread(uint64_t size) {
  thread_local Pages scratch;
  if (scratch.size() <= size) scratch = Pages(size + 1);
  return scratch.data();
}

uint64_t total_of(const Dispatch& dispatch) {
  const auto [x, y, z] = dispatch.workgroup_count;
  for (size_t axis = 0; axis < 3; ++axis) {
    if (uint64_t{dispatch.first_workgroup[axis]} + dispatch.workgroup_count[axis] > kMaxWorkgroupsPerAxis) {
      fail("{}x{}x{} workgroups exceed the limit of {} on an axis", x, y, z, kMaxWorkgroupsPerAxis);
    }
  }
  if (z != 0 && uint64_t{x} * y > uint64_t{INT64_MAX} / z) fail("{}x{}x{} workgroups are 2^63 or more", x, y, z);
  return uint64_t{x} * y * z;
}

}  // namespace

bool Kernel::needs_workers_stack() const { return needs_.stack_size > kHostStackBudget; }

void Kernel::run_range(const Dispatch& dispatch, const Arguments& arguments, uint64_t begin, uint64_t end) const {
  std::byte* scratch = scratch_of_this_thread(needs_.scratch_size);
  const auto [width, height, depth] = dispatch.workgroup_count;
  const auto [first_x, first_y, first_z] = dispatch.first_workgroup;
  while (begin < end) {
    const auto x = static_cast<uint32_t>(begin % width);
    const auto length = static_cast<uint32_t>(std::min<uint64_t>(width - x, end - begin));
    const uint64_t row = begin / width;
    run_row(arguments, scratch,
            {first_x + x, first_x + x + length, first_y + static_cast<uint32_t>(row % height),
             first_z + static_cast<uint32_t>(row / height)});
    begin += length;
  }
}

void Kernel::run(const Dispatch& dispatch) const {
  const uint64_t total = total_of(dispatch);
  if (total == 0) return;
  if (dispatch.resources.size() != interface_.resources.size() || dispatch.push_constants.size() > kMaxArgumentBytes) {
    fail("the dispatch's resources or push constants do not suit the kernel");
  }
  Printer printer(interface_, dispatch.sink);
  Arguments arguments{dispatch.resources.data(), Printer::print, &printer, dispatch.workgroup_count};
  std::ranges::copy(dispatch.push_constants, arguments.push_constants.begin());

  const auto threads =
      static_cast<uint32_t>(std::min<uint64_t>(dispatch.threads != 0 ? dispatch.threads : processor_count(), total));
  // Merged workgroups are handed out together, unless that would leave a thread with nothing.
  const uint64_t unit = total >= needs_.merged_workgroups * threads ? needs_.merged_workgroups : 1;
  Shares shares = needs_.polls ? Shares(total, 1, 1) : Shares(divide_up(total, unit), threads, kLargestShare);
  const auto work = [&] {
    while (dispatch.cancelled == nullptr || !*dispatch.cancelled) {
      const std::optional<Shares::Share> share = shares.take();
      if (!share) return;
      run_range(dispatch, arguments, share->begin * unit, std::min(share->end * unit, total));
    }
  };
  if (needs_.stack_size > kWorkerStackSize / 2)
    fail("the shader needs {} bytes of stack, which is too much", needs_.stack_size);
  share_work({work, threads, !needs_workers_stack() || has_workers_stack()});
  printer.rethrow();
}

}  // namespace lanewise
