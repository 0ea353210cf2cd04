// Before: drafts, which are selected instructions (see selected.h). Several may write parts of one temporary, or pass a
// value through a0 or the accumulator.
// After: machine SSA. Each instruction is a bundle of drafts that stay together.
//
// The allocator never moves a scalar to another register, so a later bundle may overwrite it in place. Such a bundle
// lists the scalar as a source, and keeps its order with the scalar's other users.

#include <algorithm>

#include "target/xe/compiler/passes.h"

namespace lanewise::xe {
namespace {

bool is_carrier(const View& view) { return view.file == File::address || view.file == File::accumulator; }

bool reads_carrier(const Draft& draft) {
  return draft.is(Opcode::mach) || std::ranges::any_of(draft.sources, [](const View& source) {
           return is_carrier(source) || source.file == File::indirect;
         });
}

// Returns a bit for each lane of a vector that the view touches in this draft.
uint64_t lanes_of(const View& view, const Draft& draft) {
  if (view.file != File::general) return ~uint64_t{0};
  return low_bits(view.is_uniform() ? 1 : draft.control.size * view.byte_stride() / 4) << (view.offset / 4);
}

// Groups a block's drafts into bundles, each of which the register allocator sees as one instruction.
class Bundler {
 public:
  explicit Bundler(Selected& selected)
      : selected_(selected), program_(selected.program), temps_(program_.temp_count()) {}

  void run(BlockIndex block) {
    const std::span<Draft> drafts = selected_.blocks[block].drafts;
    find_ends(drafts);
    std::vector<machine::Instruction>& instructions = program_.blocks[block].instructions;
    instructions.reserve(drafts.size());
    for (size_t begin = 0, end = 0; begin < drafts.size(); begin = end) {
      end = begin + 1;
      for (size_t i = begin; i < end; ++i) end = std::max(end, ends_[i]);
      instructions.push_back(make(drafts.subspan(begin, end - begin)));
    }
  }

 private:
  // Holds what the bundler knows about the writes to one temporary.
  struct TempState {
    size_t end = 0;  // just past the last draft that writes it
    bool is_defined = false;
    bool is_rewritten = false;
  };

  // Finds, for each draft, how far its bundle must extend.
  void find_ends(std::span<const Draft> drafts) {
    ends_.assign(drafts.size(), 0);
    size_t carried_until = 0;
    for (size_t i = drafts.size(); i-- > 0;) {
      const View& result = drafts[i].result;
      if (result.is_vector) ends_[i] = temps_[result.temp].end = std::max(temps_[result.temp].end, i + 1);
      if (result.temp != kNoTemp && i + 1 < drafts.size() && drafts[i + 1].result.temp == result.temp)
        ends_[i] = std::max(ends_[i], i + 2);
      if (is_carrier(result)) ends_[i] = std::exchange(carried_until, 0);
      if (reads_carrier(drafts[i]) && carried_until == 0) carried_until = i + 1;
    }
  }

  static std::optional<size_t> place_in(std::span<const machine::Operand> operands, Temp temp) {
    const auto found = std::ranges::find(operands, temp, &machine::Operand::temp);
    return found != operands.end() ? std::optional(static_cast<size_t>(found - operands.begin())) : std::nullopt;
  }

  void add_tuple(std::vector<machine::Operand>& operands, Temp first, std::span<const Temp> rest) {
    operands.push_back(program_.operand(first));
    for (const Temp member : rest) operands.emplace_back(program_.operand(member)).is_joined = true;
  }

  const Send* send_of(const Draft& draft) const {
    return draft.is(Opcode::send) ? &selected_.sends[draft.send] : nullptr;
  }
  // A send's data gets an operand of its own among the sources, even if the same temporary is also the address.
  bool is_vector_data(const Draft& draft, size_t index) const {
    return index == 1 && send_of(draft) != nullptr && draft.sources[1].is_vector;
  }

  void note_source(const Draft& draft, size_t index) {
    const View& source = draft.sources[index];
    if (source.file == File::flag) effects_.reads |= kFlags;
    if (source.temp == kNoTemp || place_in(results_, source.temp)) return;
    if (temps_[source.temp].is_rewritten) effects_.reads |= kRewrittenScalars;
    if (source.is_vector) {
      const uint64_t lanes = lanes_of(source, draft);
      const bool crosses_lanes = draft.result.is_vector && lanes != lanes_of(draft.result, draft);
      effects_.clobbers_early |= crosses_lanes || (lanes & written_lanes_) != 0;
    } else {
      effects_.clobbers_early |= has_written_scalar_ || (!draft.result.is_vector && !draft.result.is_uniform() &&
                                                         draft.result.temp != kNoTemp);
    }
    if (!is_vector_data(draft, index)) {
      if (!place_in(sources_, source.temp)) sources_.push_back(program_.operand(source.temp));
    } else if (!data_) {
      data_ = sources_.size();
      add_tuple(sources_, source.temp, send_of(draft)->more_data);
      effects_.has_distinct_sources = true;
    }
  }

  void note_result(const Draft& draft) {
    const View& result = draft.result;
    if (result.file == File::flag) effects_.writes |= kFlags;
    effects_.is_pinned |= result.file == File::control;
    if (result.temp == kNoTemp) return;
    if (result.is_vector) written_lanes_ |= lanes_of(result, draft);
    has_written_scalar_ |= !result.is_vector;
    if (place_in(results_, result.temp)) return;
    if (!std::exchange(temps_[result.temp].is_defined, true)) {
      add_tuple(results_, result.temp,
                send_of(draft) != nullptr ? send_of(draft)->more_results : std::span<const Temp>());
      return;
    }
    temps_[result.temp].is_rewritten = true;
    effects_.writes |= kRewrittenScalars;
    if (!place_in(sources_, result.temp)) sources_.push_back(program_.operand(result.temp));
  }

  void note_effects(const Draft& draft) {
    if (draft.reads_flag()) effects_.reads |= kFlags;
    if (draft.writes_flag()) effects_.writes |= kFlags;
    if (draft.kind == Draft::Kind::order || draft.is(Opcode::sync)) effects_.writes |= kAllMemory;
    if (const Send* send = send_of(draft)) {
      effects_.reads |= send->effects.reads;
      effects_.writes |= send->effects.writes;
      effects_.latency = send->effects.latency;
    }
  }

  // The machine passes rename operands, so a view's temporary is replaced by its index among the bundle's operands.
  void refer_to_place(View& view, bool is_data) const {
    if (view.temp == kNoTemp) return;
    const std::optional<size_t> among_results = place_in(results_, view.temp);
    const std::optional<size_t> among_sources = is_data ? data_ : place_in(sources_, view.temp);
    view.temp = static_cast<Temp>(among_results.value_or(results_.size() + among_sources.value_or(0)));
  }

  machine::Instruction make(std::span<Draft> drafts) {
    if (drafts[0].kind == Draft::Kind::constant)
      return program_.make_copy(program_.operand(drafts[0].result.temp),
                                machine::Operand::constant(drafts[0].sources[0].bits));
    results_.clear();
    sources_.clear();
    effects_ = {};
    data_.reset();
    written_lanes_ = 0;
    has_written_scalar_ = false;
    for (const Draft& draft : drafts) {
      for (size_t i = 0; i < draft.sources.size(); ++i) note_source(draft, i);
      note_result(draft);
      note_effects(draft);
    }
    for (Draft& draft : drafts) {
      refer_to_place(draft.result, false);
      for (size_t i = 0; i < draft.sources.size(); ++i) refer_to_place(draft.sources[i], is_vector_data(draft, i));
    }
    machine::Instruction instruction = program_.make(machine::Instruction::Kind::native, results_, sources_);
    instruction.effects = effects_;
    instruction.detail = static_cast<uint32_t>(selected_.bundles.size());
    selected_.bundles.emplace_back(drafts);
    return instruction;
  }

  Selected& selected_;
  machine::Program& program_;
  std::vector<TempState> temps_;
  std::vector<size_t> ends_;

  // These describe the bundle that is being made.
  std::vector<machine::Operand> results_;
  std::vector<machine::Operand> sources_;
  machine::Effects effects_;
  std::optional<size_t> data_;
  uint64_t written_lanes_ = 0;
  bool has_written_scalar_ = false;
};

}  // namespace

void bundle(Selected& selected) {
  Bundler bundler(selected);
  for (BlockIndex block = 0; block < selected.blocks.size(); ++block) bundler.run(block);
}

}  // namespace lanewise::xe
