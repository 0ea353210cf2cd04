#include "tools/sanitizer/values/causes.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/hint.h"
#include "support/error.h"
#include "tools/sanitizer/dispatch_memory.h"

namespace lanewise::sanitizer {
namespace {

// Says how a finding explains a value with one kind of mark. The text may take the value's width.
struct Wording {
  Mark mark;
  std::string_view text;
  Bug bug = Bug::undefined_arithmetic;
};
constexpr auto kWordings = std::to_array<Wording>({
    {Mark::unwritten_varying, "a read of an input that the vertex shader did not write", Bug::uninitialised},
    {Mark::undef, "this takes a value that nothing wrote, which an optimiser has left as OpUndef", Bug::uninitialised},
    {Mark::wide_shift, "a {0}-bit value is shifted by {0} or more", Bug::wide_shift},
    {Mark::division_by_zero, "a division or a remainder by zero"},
    {Mark::division_overflow, "the most negative {}-bit integer is divided by -1"},
    {Mark::negative_modulo, "an operand of % is negative"},
    {Mark::conversion_range, "a float is converted to a {}-bit integer type that cannot hold it"},
    {Mark::bit_field_range, "a bit field does not lie within the {} bits of its value"},
    {Mark::component_index, "an index is outside its vector", Bug::out_of_bounds},
    {Mark::power, "pow of a negative base, or of 0 with an exponent that is not positive"},
    {Mark::square_root, "the square root of a negative number"},
    {Mark::inverse_square_root, "the inverse square root of a number that is not positive"},
    {Mark::logarithm, "the logarithm of a number that is not positive"},
    {Mark::inverse_sine, "asin or acos of a number that is not between -1 and 1"},
    {Mark::inverse_hyperbolic, "acosh of a number below 1, or atanh of one that is not strictly between -1 and 1"},
    {Mark::angle_of_origin, "atan of 0 and 0"},
    {Mark::clamp_order, "clamp's lower limit is above its upper limit"},
    {Mark::edge_order, "smoothstep's first edge is not below its second"},
});

std::pair<Bug, std::string> explain(const Site& cause, uint32_t subgroup_size) {
  if (cause.kind == &kInactiveLane) {
    return {Bug::inactive_lane,
            fmt::format("this reads a lane that is inactive, or that a subgroup of {} lacks", subgroup_size)};
  }
  if (cause.kind != &kMarked) {
    const char* what = cause.kind == &kUnwrittenDeviceMemory ? "bytes of " : "";
    return {Bug::uninitialised, fmt::format("a read of {}{}, which nothing wrote", what, cause.subject)};
  }
  const auto* wording = std::ranges::find(kWordings, static_cast<Mark>(cause.index), &Wording::mark);
  if (wording == kWordings.end()) internal_error("mark {} has no message", cause.index);
  return {wording->bug, fmt::format(fmt::runtime(wording->text), 8 * cause.bytes)};
}

Finding describe_use(const Describer& describer, const EventGroup& group) {
  const uint32_t made_at = group.event.operands[0];
  const Site& cause = describer.site(made_at);
  const Site& use = describer.site(group.event.site);
  const std::string reach = fmt::format("the value reaches {}, in {}", use.subject, describer.who(group));
  const auto [bug, text] = explain(cause, describer.subgroup_size);
  // The code that takes a stage's outputs is generated, so such a use has no line for a note to point to.
  if (use.location == Location{}) {
    const std::string summary =
        cause.kind == &kUnwrittenValue ? fmt::format("{} is not wholly or not always written", cause.subject) : text;
    return {bug, describer.remark(made_at, fmt::format("{}; {}", summary, reach))};
  }
  if (cause.kind == &kUnwrittenValue || cause.location == Location{})
    return {bug, describer.remark(group.event.site, fmt::format("{}; {}", text, reach))};
  return {bug, describer.remark(made_at, text), {describer.remark(group.event.site, reach)}};
}

// Programs such as ncnn pad each row or plane of a tensor, and then run a function of one element over all of it. That
// looks just like adding to a sum that was never cleared, except that padding comes in short runs.
bool is_more_than_padding(const Event& event, const Site& site, const EventContext& context) {
  constexpr uint64_t kShortestBug = 64;
  const uint64_t address = event.operands[1] | (uint64_t{event.operands[2]} << 32);
  const auto holds_it = [&](std::span<const std::byte> bytes) { return address - start_of(bytes) < bytes.size(); };
  const std::span<const std::span<std::byte>> buffers = context.memory.extents(site.resource);
  const auto buffer = std::ranges::find_if(buffers, holds_it);
  if (buffer == buffers.end()) return false;
  const std::span<const std::byte> near = bytes_between(address - std::min(address - start_of(*buffer), kShortestBug),
                                                        std::min(address + site.bytes + kShortestBug, end_of(*buffer)));
  context.memory.find_host_writes(near);
  // If the element itself is written, the undefined value came from somewhere else.
  return std::ranges::none_of(unwritten_runs(near), [&](std::span<const std::byte> run) {
    return start_of(run) < address + site.bytes && address < end_of(run) && run.size() < kShortestBug;
  });
}

}  // namespace

constinit const SiteKind kUnwrittenRead;
constinit const SiteKind kUnwrittenValue;
constinit const SiteKind kUnwrittenDeviceMemory;
constinit const SiteKind kInactiveLane;
constinit const SiteKind kMarked;
constinit const SiteKind kUndefinedUse{.describe = describe_use, .names_other_site = true};
constinit const SiteKind kUpdateOfUnwritten{
    .describe = describe_use, .names_other_site = true, .answer = is_more_than_padding};

}  // namespace lanewise::sanitizer
