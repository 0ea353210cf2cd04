#include "sanitizer/sanitizer.h"

#include <condition_variable>
#include <cstring>
#include <deque>
#include <set>
#include <thread>

#include "ir/text.h"
#include "sanitizer/instrument.h"
#include "sanitizer/sweep.h"
#include "sanitizer/witness.h"
#include "support/error.h"
#include "support/pages.h"

namespace lanewise::sanitizer {
namespace {

// Dispatches take turns, so they can share all this.
struct Process {
  std::mutex mutex;
  ShadowMemory shadow;
  std::set<std::string> reported;
};

Process& this_process() {
  static auto* const kProcess = new Process;  // a queue may still be running as the program exits
  return *kProcess;
}

// Ticks while a dispatch runs. Loops watch it; if none gives up, it ends the dispatch between workgroups.
class Clock {
 public:
  explicit Clock(double limit) {
    if (limit == 0) return;
    thread_ = std::jthread([this, limit](const std::stop_token& stop) {
      std::mutex mutex;
      std::unique_lock lock(mutex);
      const std::chrono::duration<double> tick(limit / kTicksInLimit);
      while (!std::condition_variable_any().wait_for(lock, stop, tick, [&] { return stop.stop_requested(); })) ++ticks_;
    });
  }

  bool has_run_out() const { return ticks_ >= kTicksInLimit; }
  Descriptor descriptor() { return descriptor_of(ticks_); }

 private:
  std::atomic<uint32_t> ticks_ = 0;
  std::jthread thread_;
};

struct Variant {
  Plan plan;
  std::unique_ptr<Kernel> kernel;
};

// One dispatch of a variant. It gives each workgroup its stamp and fresh cells, and hears its events.
class Watched final : public Kernel {
 public:
  Watched(const Interface& interface, const Variant& variant, const Dispatch& dispatch, const ShadowLayout& layout,
          uint32_t first_stamp, Clock& clock, Witness& witness)
      : Kernel(interface, needs_of(*variant.kernel)),
        variant_(variant),
        dispatch_(dispatch),
        first_stamp_(first_stamp),
        clock_(clock),
        witness_(witness),
        resources_(dispatch.resources.begin(), dispatch.resources.end()) {
    resources_.insert(resources_.end(), {nullptr, added_.emplace_back(1, clock.descriptor()).data()});
    for (size_t resource = 0; resource < dispatch.resources.size(); ++resource) {
      for (size_t plane = 0; plane < kPlanes && layout.granules()[resource] != 0; ++plane) {
        std::vector<Descriptor>& descriptors = added_.emplace_back();
        for (const uint64_t start : layout.starts(resource))
          descriptors.push_back({this_process().shadow.plane(plane) + start});
        resources_.push_back(descriptors.data());
      }
    }
  }

  bool was_cut_short() const { return was_cut_short_; }

 protected:
  void run_row(const Arguments& given, std::byte* scratch, const Row& row) const override {
    const Plan& plan = variant_.plan;
    thread_local Pages memory;
    if (memory.size() < plan.thread_bytes) memory = Pages(plan.thread_bytes);
    std::memset(memory.data(), 0, plan.kept_bytes);
    const Descriptor own = {memory.data(), plan.thread_bytes};
    std::vector<const Descriptor*> resources = resources_;
    resources[plan.thread_resource] = &own;
    Listener listener{*this, given};
    Arguments arguments = given;
    arguments.resources = resources.data();
    arguments.print = hear;
    arguments.print_context = &listener;
    for (uint32_t x = row.x_begin; x < row.x_end; ++x) {
      if (clock_.has_run_out()) {
        was_cut_short_ = true;
        return;
      }
      listener.workgroup = {{x, row.y, row.z}, stamp_of(x, row), memory.data(), resources};
      const Stamps stamps = {listener.workgroup.stamp, first_stamp_};
      std::memcpy(memory.data(), &stamps, sizeof(stamps));
      std::memset(memory.data() + plan.kept_bytes, 0, plan.thread_bytes - plan.kept_bytes);
      run_row_of(*variant_.kernel, arguments, scratch, {x, x + 1, row.y, row.z});
    }
  }

 private:
  struct Listener {
    const Watched& watched;
    const Arguments& given;
    Workgroup workgroup;
  };

  static void hear(const Arguments& arguments, uint32_t message, const Bits* operands) noexcept {
    auto& [watched, given, workgroup] = *static_cast<Listener*>(arguments.print_context);
    if (message != watched.variant_.plan.event_message) {
      given.print(given, message, operands);
      return;
    }
    const auto word = [&](size_t index) { return static_cast<uint32_t>(operands[index]); };
    watched.witness_.note({word(0), word(1), {word(2), word(3), word(4)}}, workgroup);
  }

  uint32_t stamp_of(uint32_t x, const Row& row) const {
    const auto [width, height, depth] = dispatch_.workgroup_count;
    const auto [first_x, first_y, first_z] = dispatch_.first_workgroup;
    return first_stamp_ + ((((row.z - first_z) * height) + row.y - first_y) * width) + x - first_x;
  }

  const Variant& variant_;
  const Dispatch& dispatch_;
  uint32_t first_stamp_;
  const Clock& clock_;
  Witness& witness_;
  std::vector<const Descriptor*> resources_;
  std::deque<std::vector<Descriptor>> added_;
  mutable std::atomic<bool> was_cut_short_ = false;
};

uint32_t workgroups_in(const Dispatch& dispatch) {
  const auto [x, y, z] = dispatch.workgroup_count;
  if (static_cast<double>(x) * y * z > INT32_MAX)
    fail("the sanitizer takes at most {} workgroups in a dispatch", INT32_MAX);
  return x * y * z;
}

// Which buffers need cells depends on which of them overlap, so its code is made at a dispatch.
class Sanitized final : public Kernel {
 public:
  Sanitized(Module module, Target target, const PassOptions& passes, Options options, Circumstances circumstances,
            Compile compile)
      : Kernel(module.interface, {}),
        module_(std::move(module)),
        target_(std::move(target)),
        options_(std::move(options)),
        circumstances_(std::move(circumstances)),
        compile_(std::move(compile)) {
    if (!options_.suppressions.empty()) suppressions_ = Suppressions(options_.suppressions);
    if (is_compared()) {
      const std::string text = print_module(module_);
      code_hash_ = hash_of(std::as_bytes(std::span(text)));
    }
    first_marker_ = flatten(module_, target_, passes);
    writes_ = circumstances_.graphics_stage ? std::vector<Writes>(interface().resources.size()) : writes_of(module_);
  }

  void run(const Dispatch& dispatch) const override {
    const std::scoped_lock lock(this_process().mutex);
    const ShadowLayout layout(interface(), writes_, dispatch.resources);
    const Variant& variant = variant_for(layout.granules());
    std::optional<SweptDispatch> swept;
    if (is_compared()) swept.emplace(module_, code_hash_, writes_, dispatch, options_);
    const uint32_t first_stamp = this_process().shadow.prepare(layout.plane_bytes(), workgroups_in(dispatch));
    Witness witness({module_, circumstances_.sources, variant.plan, dispatch, target_.subgroup_size, first_stamp,
                     options_.time_limit, circumstances_.graphics_stage});
    Clock clock(options_.time_limit);
    const Watched watched(interface(), variant, dispatch, layout, first_stamp, clock, witness);
    watched.run(dispatch);
    for (const Finding& finding : witness.findings(watched.was_cut_short())) report(finding, dispatch.sink);
    if (swept && !clock.has_run_out()) append(options_.journal, swept->finish());
  }

 protected:
  void run_row(const Arguments&, std::byte*, const Row&) const override { internal_error("only a variant has code"); }

 private:
  bool is_compared() const { return options_.is_swept && !circumstances_.graphics_stage; }

  const Variant& variant_for(const std::vector<uint32_t>& granules) const {
    if (const auto known = variants_.find(granules); known != variants_.end()) return known->second;
    Module module = module_.clone();
    const Request request{.subgroup_size = target_.subgroup_size,
                          .has_robust_buffers = target_.bounds_checks == BoundsChecks::silent,
                          .has_robust_images = circumstances_.has_robust_images,
                          .is_padded = circumstances_.is_padded,
                          .has_time_limit = options_.time_limit != 0,
                          .granules = granules};
    Plan plan = instrument(module, first_marker_, request);
    std::unique_ptr<Kernel> kernel =
        compile_(std::move(module), {target_.subgroup_size, BoundsChecks::none, target_.known_states});
    return variants_[granules] = {std::move(plan), std::move(kernel)};
  }

  void report(const Finding& finding, Sink* sink) const {
    if (suppressions_.cover(finding)) return;
    if (!options_.journal.empty()) append(options_.journal, finding);
    const bool is_new = this_process().reported.insert(finding.identity()).second;
    if (is_new && sink != nullptr && !options_.is_swept) sink->diagnose(finding.text());
  }

  Module module_;
  Target target_;
  Options options_;
  Circumstances circumstances_;
  Compile compile_;
  Suppressions suppressions_;
  std::string code_hash_;
  uint32_t first_marker_ = 0;
  std::vector<Writes> writes_;
  mutable std::map<std::vector<uint32_t>, Variant> variants_;
};

}  // namespace

std::string name_of_module(std::span<const std::byte> spirv) { return "shader-" + hash_of(spirv).substr(0, 8); }

std::unique_ptr<Kernel> make_sanitized_kernel(Module module, const Target& target, const PassOptions& passes,
                                              const Options& options, Circumstances circumstances, Compile compile) {
  return std::make_unique<Sanitized>(std::move(module), target, passes, options, std::move(circumstances),
                                     std::move(compile));
}

}  // namespace lanewise::sanitizer
