#include "target/rdna/isa/timing.h"

#include "target/rdna/isa/accesses.h"
#include "target/rdna/isa/passes.h"

namespace lanewise::rdna {

namespace {

// Returns the timing for 32 lanes.
Timing vector_timing(Opcode opcode) {
  const OpcodeInfo& row = info(opcode);
  const auto has_type = [&](DataType type) { return row.results[0] == type || row.sources[0] == type; };
  if (has_type(DataType::f64)) return {16, 22};
  if (has(opcode, Trait::transcendental)) return {4, 10};
  switch (opcode) {
    case Opcode::v_mul_lo_u32:
    case Opcode::v_mul_hi_u32:
    case Opcode::v_mul_hi_i32:
    case Opcode::v_mad_u64_u32:
    case Opcode::v_mad_i64_i32: return {4, 8};
    default: return has_type(DataType::b64) ? Timing{2, 6} : Timing{1, 5};
  }
}

}  // namespace

Timing timing_of(Opcode opcode, const Gpu& gpu) {
  const Format format = info(opcode).format;
  if (is_salu(format)) return {1, 2};
  if (format == Format::smem) return {1, 20};
  Timing timing = {1, format == Format::ds ? 20U : 320U};
  if (is_valu(format)) timing = vector_timing(opcode);
  // A wave64 runs as two halves of 32 lanes, one after the other, so it takes twice as long to issue.
  return gpu.is_wave64() ? Timing{2 * timing.issue, timing.latency + timing.issue} : timing;
}

uint32_t estimate_cycles(const Code& code, const Gpu& gpu) {
  std::array<uint32_t, kRegisterNumbers> ready{};
  uint32_t now = 0;
  uint32_t loads_done = 0;
  uint32_t lgkm_done = 0;
  uint32_t stores_done = 0;
  for (const std::vector<Instruction>& block : code.blocks) {
    for (const Instruction& instruction : block) {
      if (const std::optional<WaitCounts> counts = counts_of(instruction, gpu))
        now = std::max({now, counts->vm == 0 ? loads_done : 0, counts->lgkm == 0 ? lgkm_done : 0,
                        counts->vs == 0 ? stores_done : 0});
      const Accesses accesses(instruction, gpu);
      for (const RegisterRange range : accesses.reads)
        now = std::max(now, *std::max_element(ready.begin() + range.first, ready.begin() + range.end));

      const Timing timing = timing_of(instruction.opcode, gpu);
      const uint32_t done = now + timing.latency;
      for (const RegisterRange range : accesses.writes)
        std::fill(ready.begin() + range.first, ready.begin() + range.end, done);
      const Format format = info(instruction.opcode).format;
      if (format == Format::smem || format == Format::ds) lgkm_done = done;
      if (is_vmem(format)) (instruction.results[0].is_off() ? stores_done : loads_done) = done;
      now += timing.issue;
    }
  }
  return now;
}

}  // namespace lanewise::rdna
