#include "target/rdna/simulator/waits.h"

#include <algorithm>

namespace lanewise::rdna::sim {
namespace {

// Tells whether two loads are sure to finish in program order, which holds if both use vector memory or both use LDS. A
// FLAT load may use either, so it never qualifies.
bool finish_in_order(const Step& first, const Step& second) {
  const auto is_only_vmem = [](const Step& step) { return is_vmem(step.format) && step.format != Format::flat; };
  return (is_only_vmem(first) && is_only_vmem(second)) || (first.format == Format::ds && second.format == Format::ds);
}

void finish_all_but(uint64_t& finished, uint64_t issued, uint64_t count) {
  if (issued > count) finished = std::max(finished, issued - count);
}

}  // namespace

std::optional<WaitCounts> wait_counts(const Step& step, const Gpu& gpu) {
  const auto bits = static_cast<uint32_t>(step.modifiers().immediate);
  switch (step.opcode()) {
    case Opcode::s_waitcnt:
      if (gpu.is_gfx11()) return WaitCounts{.vm = field(bits, 10, 6), .lgkm = field(bits, 4, 6)};
      return WaitCounts{.vm = field(bits, 0, 4) | field(bits, 14, 2) << 4, .lgkm = field(bits, 8, 6)};
    case Opcode::s_waitcnt_vmcnt: return WaitCounts{.vm = field(bits, 0, 6)};
    case Opcode::s_waitcnt_vscnt: return WaitCounts{.vs = field(bits, 0, 6)};
    case Opcode::s_waitcnt_lgkmcnt: return WaitCounts{.lgkm = field(bits, 0, 6)};
    default: return std::nullopt;
  }
}

Waits::Waits(const Gpu& gpu, uint32_t private_vgprs) : gpu_(gpu), without_lanes_(~RegisterSet()) {
  // GFX10 lets the other lanes of a register be used while a load is pending.
  if (!gpu.is_gfx11()) without_lanes_ = ~kAllVgprs | kAllVgprs << private_vgprs;
}

void Waits::check_loads(const Step& step, uint64_t lanes) const {
  for (const Load& load : loads_) {
    RegisterSet blocked = load.step->writes;
    if ((load.lanes & lanes) == 0) blocked &= without_lanes_;
    const bool is_read = overlap(step.reads, blocked);
    if (!is_read && (!overlap(step.writes, blocked) || finish_in_order(*load.step, step))) continue;
    object("{} is {} before the {} wait for the load at {:#x}",
           name_of_first(blocked & (is_read ? step.reads : step.writes)), is_read ? "read" : "overwritten",
           load.ticket.vm > finished_.vm ? "vmcnt" : "lgkmcnt", load.step->address);
  }
}

void Waits::count(const Step& step, uint64_t lanes) {
  if (!is_salu(step.format) && step.format != Format::sopp) {
    issue(step, lanes);
  } else if (const std::optional<WaitCounts> counts = wait_counts(step, gpu_)) {
    wait(*counts);
  }
}

void Waits::issue(const Step& step, uint64_t lanes) {
  const bool returns = !step.result().is_off();
  latest_ = {};
  if (step.format == Format::smem) latest_.scalar = ++issued_.scalar;
  if (step.format == Format::ds || step.format == Format::flat) latest_.lds = ++issued_.lds;
  if (is_vmem(step.format) && returns) latest_.vm = ++issued_.vm;
  if (is_vmem(step.format) && !returns && has(step.opcode(), Trait::stores)) latest_.vs = ++issued_.vs;
  if (step.writes.any()) loads_.push_back({&step, latest_, lanes});
  wait({});
}

void Waits::wait(const WaitCounts& counts) {
  finish_all_but(finished_.vm, issued_.vm, counts.vm);
  finish_all_but(finished_.vs, issued_.vs, counts.vs);
  // LDS shares lgkmcnt with scalar loads. Assume the worst, that everything still outstanding is an LDS access.
  finish_all_but(finished_.lds, issued_.lds, counts.lgkm);
  if (counts.lgkm == 0) finished_.scalar = issued_.scalar;

  std::erase_if(loads_, [&](const Load& load) { return has_finished(load.ticket); });
  pending_.reset();
  for (const Load& load : loads_) pending_ |= load.step->writes;
}

}  // namespace lanewise::rdna::sim
