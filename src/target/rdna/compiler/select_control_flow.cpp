// Turns the IR's nested regions into blocks with two control-flow graphs: the logical one has the paths that a lane
// takes, and the linear one has the paths that the wave takes (see machine/README.md).
//
// A uniform construct becomes plain branches. In a divergent one, a jump only parks the active lanes, which means that
// they wait while the wave goes on at the next place where other lanes wait: the else arm, or the end of the innermost
// divergent construct. So EXEC is never empty while a block runs, and scalar loads and uniform loops need no test for
// an empty EXEC.

#include <deque>

#include "target/rdna/compiler/selection.h"

namespace lanewise::rdna {
namespace {

// The lane masks of the divergent constructs that are open, outermost first. Wherever the wave's paths merge, a mask
// that differs between them gets a phi.
using Masks = std::vector<Virtual>;

// Holds a jump whose target block is yet to be made, with the lane masks and values that it carries there.
struct Edge {
  BlockIndex from;
  Masks masks;
  std::vector<Words> values;
};

// Holds the state of an `if`, a loop or a block whose contents are being selected.
struct Frame {
  const Operation& construct;
  bool is_divergent = false;
  // This is the index in Masks of a divergent construct's own masks. The first has the lanes that will reach the
  // construct's end, and one follows for each boolean result.
  size_t first_mask = 0;
  // If this is set, the mask of the lanes that reach the construct's end is already final, so a break to an outer
  // construct need not remove its lanes from it.
  bool knows_survivors = false;
  std::vector<Edge> jumps;   // the edges that go to its end
  std::vector<Edge> parked;  // the wave's edges to the next place in this construct where lanes wait
};

// Turns the IR's structured control flow into blocks, branches and changes to EXEC.
class ControlFlowSelector {
 public:
  explicit ControlFlowSelector(Selection& selection)
      : s_(selection), out_(selection.out), function_(selection.function) {}

  void run() {
    continue_in_new_block();
    // The function is treated as a divergent construct. Nothing runs after its end, so it keeps no mask of the lanes
    // that have returned.
    Frame& root = frames_.emplace_back(Frame{function_.root(), true, 0, true});
    visit(function_.root().body());
    const BlockIndex end = out_.add_block();
    for (const Edge& edge : root.parked) link(Bank::scalar, edge.from, end);
  }

 private:
  // These functions make blocks and edges.

  void link(Bank bank, BlockIndex from, BlockIndex to) { out_.program().link(bank, from, to); }

  void begin_block(BlockIndex linear_predecessor, std::optional<BlockIndex> logical_predecessor) {
    const BlockIndex block = out_.add_block();
    link(Bank::scalar, linear_predecessor, block);
    if (logical_predecessor) link(Bank::vector, *logical_predecessor, block);
    out_.move_to(block);
  }
  void continue_in_new_block() { begin_block(out_.block(), out_.block()); }

  void set_branch(Opcode opcode) { out_.program().blocks[out_.block()].branch = static_cast<uint16_t>(opcode); }

  void park(Frame& frame) { frame.parked.push_back({out_.block(), masks_}); }

  Frame& innermost_divergent() {
    return *std::ranges::find(frames_.rbegin(), frames_.rend(), true, &Frame::is_divergent);
  }

  // Continues in a new block, which the wave skips if EXEC is empty by going to the next place where lanes wait. The
  // skipping path gets an empty block of its own, because the machine IR allows no critical edges.
  void skip_if_no_lanes(std::optional<BlockIndex> logical_predecessor) {
    const BlockIndex test = out_.block();
    set_branch(Opcode::s_cbranch_execnz);
    begin_block(test, std::nullopt);
    park(innermost_divergent());
    begin_block(test, logical_predecessor);
  }

  void merge_masks(std::span<const Edge> edges, size_t count) {
    masks_.resize(count);
    std::vector<Virtual> sources(edges.size());
    for (size_t i = 0; i < count; ++i) {
      std::ranges::transform(edges, sources.begin(), [&](const Edge& edge) { return edge.masks[i]; });
      masks_[i] = sources[0];
      if (std::ranges::all_of(sources, [&](const Virtual& source) { return source.has_value_of(masks_[i]); })) continue;
      masks_[i] = out_.mask_temp();
      out_.program().add_phi(out_.block(), masks_[i], sources);
    }
  }

  // Starts the block that the edges in `frame.parked` lead to, where the wave takes up the lanes that are waiting. The
  // block is only in the linear graph, the one that has the wave's paths.
  void resume(Frame& frame, size_t mask_count) {
    out_.move_to(out_.add_block());
    for (const Edge& edge : frame.parked) link(Bank::scalar, edge.from, out_.block());
    merge_masks(std::exchange(frame.parked, {}), mask_count);
  }

  // These functions make temporaries and phis for values.

  Words temps_for(Value value, Bank bank) {
    if (function_.type(value) == Type::i1) return out_.mask_temp();
    Words words;
    for (unsigned bit = 0; bit < bit_width(function_.type(value)); bit += 32) words.push_back(out_.temp(bank));
    return words;
  }

  std::vector<Words> words_of(std::span<const Value> values) {
    std::vector<Words> all;
    for (const Value value : values) all.push_back(s_[value]);
    return all;
  }

  // Adds a phi for each word of `result`. Each source is copied to the result's bank at the end of its edge's block.
  void add_phis(BlockIndex block, const Words& result, std::span<const Edge> edges, size_t index) {
    const BlockIndex current = out_.block();
    for (size_t word = 0; word < result.size(); ++word) {
      std::vector<Virtual> sources;
      for (const Edge& edge : edges) {
        const Virtual source = edge.values[index][word];
        out_.move_to(edge.from);
        sources.push_back(source.is_constant() ? source : out_.in_bank(result[word].bank, source));
      }
      out_.program().add_phi(block, result[word], sources);
    }
    out_.move_to(current);
  }

  void merge_result(const Frame& frame, size_t index) {
    const Value result = frame.construct.results[index];
    const bool is_scalar =
        !frame.is_divergent && s_.uniformity.is_uniform(result) &&
        std::ranges::all_of(frame.jumps, [&](const Edge& jump) { return jump.values[index].is_scalar(); });
    const Words words = temps_for(result, is_scalar ? Bank::scalar : Bank::vector);
    add_phis(out_.block(), words, frame.jumps, index);
    s_.define(result, words);
  }

  // These functions handle jumps.

  void add_active_lanes(Virtual& mask, Value boolean) {
    const std::optional<Bits> known = function_.constant(boolean);
    if (known == 0) return;
    const Virtual lanes = known ? out_.emit(MaskOp::s_mov, {kActiveLanes}) : active_lanes_where(s_, boolean);
    mask = mask.is_constant() ? lanes : out_.emit(MaskOp::s_or, {mask, lanes});
  }

  void visit_break(const Operation& jump) {
    auto target = frames_.rbegin();
    for (; target->construct.position != jump.target; ++target) {
      if (target->is_divergent && !target->knows_survivors)
        masks_[target->first_mask] = out_.emit(MaskOp::s_andn2, {masks_[target->first_mask], kActiveLanes});
    }
    if (!target->is_divergent) {
      target->jumps.push_back({out_.block(), masks_, words_of(jump.operands)});
      return;
    }
    size_t mask = target->first_mask;
    for (const Value operand : jump.operands) {
      if (function_.type(operand) == Type::i1) add_active_lanes(masks_[++mask], operand);
    }
    target->jumps.push_back({out_.block(), {}, words_of(jump.operands)});
    park(innermost_divergent());
  }

  // The remaining functions handle constructs. Those that return bool tell whether any lane can reach the construct's
  // end.

  Frame& open(const Operation& construct, std::optional<Virtual> entering = std::nullopt) {
    Frame& frame = frames_.emplace_back(Frame{construct, s_.uniformity.is_divergent(construct), masks_.size()});
    if (!frame.is_divergent) return frame;
    masks_.push_back(entering ? *entering : out_.emit(MaskOp::s_mov, {kActiveLanes}));
    for (const Value result : construct.results) {
      if (function_.type(result) == Type::i1) masks_.push_back(constant(0));
    }
    return frame;
  }

  void close_uniform(const Frame& frame) {
    if (frame.jumps.size() == 1 && frame.jumps[0].from == out_.program().blocks.size() - 1) {
      out_.move_to(frame.jumps[0].from);
      masks_.assign(frame.jumps[0].masks.begin(),
                    frame.jumps[0].masks.begin() + static_cast<ptrdiff_t>(frame.first_mask));
      for (size_t i = 0; i < frame.construct.results.size(); ++i)
        s_.define(frame.construct.results[i], frame.jumps[0].values[i]);
      return;
    }
    out_.move_to(out_.add_block());
    for (const Edge& jump : frame.jumps) {
      for (const Bank bank : machine::kBanks) link(bank, jump.from, out_.block());
    }
    merge_masks(frame.jumps, frame.first_mask);
    for (size_t i = 0; i < frame.construct.results.size(); ++i) merge_result(frame, i);
  }

  void close_divergent(Frame& frame) {
    resume(frame, frame.first_mask + 1 +
                      static_cast<size_t>(std::ranges::count(function_.types(frame.construct.results), Type::i1)));
    const Masks own(masks_.begin() + static_cast<ptrdiff_t>(frame.first_mask), masks_.end());
    masks_.resize(frame.first_mask);
    out_.set_exec(MaskOp::s_mov, {own[0]});
    if (s_.uniformity.leaks(frame.construct)) {
      skip_if_no_lanes(std::nullopt);
    } else {
      begin_block(out_.block(), std::nullopt);
    }
    for (const Edge& jump : frame.jumps) link(Bank::vector, jump.from, out_.block());
    for (size_t i = 0, mask = 0; i < frame.construct.results.size(); ++i) {
      const Value result = frame.construct.results[i];
      function_.type(result) == Type::i1 ? s_.define(result, own[++mask]) : merge_result(frame, i);
    }
  }

  bool close() {
    Frame frame = std::move(frames_.back());
    frames_.pop_back();
    if (frame.jumps.empty()) {
      std::ranges::move(frame.parked, std::back_inserter(innermost_divergent().parked));
      return false;
    }
    frame.is_divergent ? close_divergent(frame) : close_uniform(frame);
    return true;
  }

  bool visit_block(const Operation& block) {
    open(block);
    visit(block.body());
    return close();
  }

  bool visit_loop(const Operation& loop) {
    const Frame& frame = open(loop);
    std::vector<Edge> edges = {{out_.block(), masks_, words_of(loop.operands)}};
    continue_in_new_block();
    const BlockIndex header = out_.block();
    std::vector<Words> parameters;
    for (size_t i = 0; i < loop.parameters.size(); ++i) {
      const Value parameter = loop.parameters[i];
      const bool is_scalar =
          s_.uniformity.is_uniform(parameter) && !is_float(function_.type(parameter)) && edges[0].values[i].is_scalar();
      s_.define(parameter, parameters.emplace_back(temps_for(parameter, is_scalar ? Bank::scalar : Bank::vector)));
    }
    const bool changes_masks = frame.is_divergent || s_.uniformity.leaks(loop);
    if (changes_masks) std::ranges::generate(masks_, [&] { return out_.mask_temp(); });
    const Masks at_header = masks_;

    if (const Operation* repeat = visit(loop.body())) {
      edges.push_back({out_.block(), masks_, words_of(repeat->operands)});
      for (const Bank bank : machine::kBanks) link(bank, out_.block(), header);
      out_.program().blocks[header].latch = out_.block();
    }
    for (size_t i = 0; i < parameters.size(); ++i) add_phis(header, parameters[i], edges, i);
    for (size_t i = 0; changes_masks && i < at_header.size(); ++i) {
      const std::array sources = {edges.front().masks[i], edges.back().masks[i]};
      out_.program().add_phi(header, at_header[i], std::span(sources).first(edges.size()));
    }
    return close();
  }

  // Holds the arms of an `if` in the order that they run, with the condition for the first. An arm that does nothing
  // but supply the results is put second, because visit_divergent_if() looks for it there to recognise an early exit.
  struct Arms {
    Condition condition;
    Region first;
    Region second;
  };

  Arms arms_of(const Operation& branch) const {
    Arms arms{condition_of(s_, branch.operands[0]), branch.body(), branch.else_body()};
    if (s_.only_yields(branch, arms.first)) {
      std::swap(arms.first, arms.second);
      arms.condition.is_inverted = !arms.condition.is_inverted;
    }
    return arms;
  }

  bool visit_uniform_if(const Operation& branch, const Arms& arms) {
    open(branch);
    set_scc(s_, arms.condition.value);
    out_.last().effects.is_pinned = true;
    set_branch(arms.condition.is_inverted ? Opcode::s_cbranch_scc1 : Opcode::s_cbranch_scc0);
    const BlockIndex test = out_.block();
    const Masks before = masks_;
    for (const Region arm : {arms.first, arms.second}) {
      masks_ = before;
      begin_block(test, test);
      visit(arm);
    }
    return close();
  }

  // Handles a divergent `if (c) { ...; break; }`, whose first arm never reaches the end of the `if`. The lanes that
  // continue after it are exactly those for which `c` is false, so their mask is computed before the arm runs.
  bool visit_divergent_exit(const Operation& branch, const Arms& arms) {
    const auto [condition, is_inverted] = arms.condition;
    const std::vector<Words> results = words_of(function_.terminator(arms.second).operands);
    const BlockIndex test = out_.block();
    const size_t own = masks_.size();
    masks_.push_back(out_.emit(is_inverted ? MaskOp::s_and : MaskOp::s_andn2, {kActiveLanes, s_[condition]}));
    out_.set_exec(is_inverted ? MaskOp::s_andn2 : MaskOp::s_and, {kActiveLanes, s_[condition]});
    frames_.push_back({branch, true, own, true});
    skip_if_no_lanes(test);
    visit(arms.first);
    resume(frames_.back(), own + 1);
    frames_.pop_back();
    out_.set_exec(MaskOp::s_mov, {masks_.back()});
    masks_.pop_back();
    skip_if_no_lanes(test);
    for (size_t i = 0; i < results.size(); ++i) s_.define(branch.results[i], results[i]);
    return true;
  }

  bool visit_divergent_if(const Operation& branch, const Arms& arms) {
    const std::vector<const Operation*> breaks = function_.breaks_to(branch);
    const auto from_first =
        std::ranges::count_if(breaks, [&](const Operation* it) { return arms.first.contains(it->position); });
    if (from_first == 0 && s_.only_yields(branch, arms.second)) return visit_divergent_exit(branch, arms);

    const auto [condition, is_inverted] = arms.condition;
    const BlockIndex test = out_.block();
    Frame& frame =
        open(branch, out_.emit(is_inverted ? MaskOp::s_andn1_saveexec : MaskOp::s_and_saveexec, {s_[condition]}));
    const size_t mask_count = masks_.size();
    skip_if_no_lanes(test);
    visit(arms.first);

    resume(frame, mask_count);
    // The second arm runs for the lanes that did not take the first. If all the first arm's lanes reach its end
    // together, EXEC still holds them and can be subtracted, so the condition need not stay live through that arm.
    if (from_first == 1 && function_.terminator(arms.first).breaks_to(branch) && !s_.uniformity.leaks(branch)) {
      out_.set_exec(MaskOp::s_andn2, {masks_[frame.first_mask], kActiveLanes});
    } else {
      out_.set_exec(is_inverted ? MaskOp::s_and : MaskOp::s_andn2, {masks_[frame.first_mask], s_[condition]});
    }
    skip_if_no_lanes(test);
    visit(arms.second);
    return close();
  }

  bool visit_construct(const Operation& construct) {
    if (construct.op == Op::block) return visit_block(construct);
    if (construct.op == Op::loop) return visit_loop(construct);
    const Arms arms = arms_of(construct);
    return s_.uniformity.is_uniform(construct.operands[0]) ? visit_uniform_if(construct, arms)
                                                           : visit_divergent_if(construct, arms);
  }

  // Returns the `continue` that ends the region, if control reaches one.
  const Operation* visit(Region region) {
    for (const Operation& operation : function_.children(region)) {
      switch (operation.op) {
        case Op::continue_: return &operation;
        case Op::break_: visit_break(operation); break;
        case Op::unreachable: park(innermost_divergent()); break;
        case Op::block:
        case Op::if_:
        case Op::loop:
          if (!visit_construct(operation)) return nullptr;
          break;
        default: select_operation(s_, operation);
      }
    }
    return nullptr;
  }

  Selection& s_;
  Emitter& out_;
  const Function& function_;
  std::deque<Frame> frames_;
  Masks masks_;
};

}  // namespace

void select_control_flow(Selection& s) { ControlFlowSelector(s).run(); }

}  // namespace lanewise::rdna
