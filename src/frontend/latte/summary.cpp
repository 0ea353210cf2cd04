#include "frontend/latte/summary.h"

#include <algorithm>

namespace lanewise::latte {
namespace {

void note(Summary::Vectors& vectors, uint32_t number, Index index) {
  vectors.direct.insert(number);
  vectors.is_indexed |= index != Index::none;
}

bool has_any(const Swizzle& swizzle, Selector last) {
  return std::ranges::any_of(swizzle, [&](Selector it) { return it <= last; });
}

bool uses_sampler(Opcode opcode) {
  return opcode == Opcode::get_comp_tex_lod || (opcode >= Opcode::fetch4 && opcode <= Opcode::sample_c_g_lz);
}

bool uses_texture(Opcode opcode) {
  using enum Opcode;
  return uses_sampler(opcode) || opcode == ld || opcode == get_texture_info || opcode == get_sample_info ||
         opcode == get_lerp;
}

void note_source(Summary& summary, const Step& step, const Source& source) {
  const Window& window = step.origin->windows[source.window];
  // PV and PS are the previous group's results, and the first group of a clause has no previous group to read.
  const bool has_previous = step.number != step.origin->groups.front().number;
  switch (source.file) {
    case Source::File::gpr: note(summary.gprs_read, source.number, source.index); break;
    case Source::File::uniform: note(summary.uniform_registers, source.number, source.index); break;
    case Source::File::window:
      note(summary.uniform_blocks[window.block], window.first + source.number,
           window.mode == Window::Mode::by_loop_index ? Index::loop : source.index);
      break;
    case Source::File::previous_vector:
    case Source::File::previous_scalar:
      if (has_previous)
        summary.forwarded[step.number - 1].set(source.file == Source::File::previous_scalar ? kTranscendentalSlot
                                                                                            : source.channel);
      break;
    default: break;
  }
}

void note_fetch(Summary& summary, const Fetch& fetch) {
  const bool is_of_memory = info(fetch.opcode).family == Family::memory;
  const bool ignores_source = is_of_memory && fetch.opcode < Opcode::local_ds_write && !fetch.is_indexed;
  if (has_any(fetch.source_swizzle, Selector::w) && !ignores_source)
    note(summary.gprs_read, fetch.source.number, fetch.source.index);
  if (has_any(fetch.result_swizzle, Selector::one) && fetch.opcode != Opcode::vtx_semantic) {
    for (uint32_t i = 0; i < fetch.burst; ++i) note(summary.gprs_written, fetch.result.number + i, fetch.result.index);
  }
  if (uses_texture(fetch.opcode)) summary.textures.insert(fetch.resource);
  if (uses_sampler(fetch.opcode)) summary.samplings.emplace(fetch.resource, fetch.sampler);
  if (info(fetch.opcode).family != Family::vertex) return;
  summary.buffers.insert(fetch.resource);
  if (const std::optional<uint32_t> block = block_of(fetch)) summary.uniform_blocks[*block].is_indexed = true;
}

void note_transfer(Summary& summary, const Transfer& transfer) {
  for (uint32_t i = 0; i < transfer.burst && has_any(transfer.swizzle, Selector::w); ++i)
    note(transfer.reads ? summary.gprs_written : summary.gprs_read, transfer.gpr.number + i, transfer.gpr.index);
  if (transfer.index_gpr) note(summary.gprs_read, *transfer.index_gpr, Index::none);
}

void note_group(Summary& summary, const Step& step) {
  for (const std::span<const Alu> operation : step.operations) {
    for (const Alu& alu : operation) {
      for (const Source& source : alu.sources()) note_source(summary, step, source);
      if (alu.writes) note(summary.gprs_written, alu.result.number, alu.result.index);
    }
  }
}

}  // namespace

std::optional<uint32_t> block_of(const Fetch& fetch) {
  const uint32_t block = fetch.resource % kFirstBlockBuffer;
  return block < kBuffersOfEachKind ? std::optional(block) : std::nullopt;
}

Summary summarize(const Linear& linear) {
  Summary summary;
  for (const auto& [start, steps] : linear.routines) {
    for (const Step& step : steps) {
      if (step.kind == Step::Kind::group) note_group(summary, step);
      if (step.kind == Step::Kind::fetch) note_fetch(summary, *step.fetch);
      if (step.kind == Step::Kind::transfer) note_transfer(summary, step.origin->transfer);
    }
  }
  return summary;
}

}  // namespace lanewise::latte
