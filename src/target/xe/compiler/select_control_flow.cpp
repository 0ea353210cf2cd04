// Turns the IR's nested regions into blocks. The logical graph follows the program's control flow, and lay_out.cpp
// later chooses the branches for it.
//
// The hardware runs threads in fused pairs, and a thread skips a block with no active lanes only if its partner does
// too. So a scalar may or may not be written there. The linear graph, which is the control flow that scalars follow,
// therefore runs through every block, and only a loop's parameter can be a scalar phi.

#include <deque>

#include "target/xe/compiler/selection.h"

namespace lanewise::xe {
namespace {

// The sources of a block's phis, on one edge.
struct Edge {
  BlockIndex from;
  std::vector<machine::Operand> sources;
};

// Holds the state of a construct (a block, an `if` or a loop) whose contents are being selected.
struct Frame {
  const Operation& construct;
  std::vector<Edge> jumps;  // the edges that go to the construct's end
};

// Finds the uniform values that will probably be held in vectors all the same: the results of constructs, which are
// always vector phis, and whatever is computed from them.
ValueMap<bool> find_vectors(const Selection& s) {
  ValueMap<bool> is_vector(s.function);
  std::vector<Value> found;
  const auto mark = [&](Value value) {
    if (s.uniformity.is_uniform(value) && !is_vector[value]) found.push_back(value);
    is_vector[value] = true;
  };
  for (const Operation& operation : s.function) {
    if (has(operation.op, Property::construct)) std::ranges::for_each(operation.results, mark);
  }
  while (!found.empty()) {
    const Value value = found.back();
    found.pop_back();
    for (const Position position : s.uses.of(value)) {
      const Operation& user = s.function[position];
      if (user.op == Op::loop || user.op == Op::continue_) {
        const Operation& loop = user.op == Op::loop ? user : s.function[user.parent];
        for (size_t i = 0; i < user.operands.size(); ++i) {
          if (user.operands[i] == value) mark(loop.parameters[i]);
        }
      } else if (!has(user.op, Property::convergent)) {
        std::ranges::for_each(user.results, mark);
      }
    }
  }
  return is_vector;
}

// Turns the IR's structured control flow into blocks, edges and phis.
class ControlFlowSelector {
 public:
  explicit ControlFlowSelector(Selection& selection)
      : s_(selection), out_(selection.out), function_(selection.function), is_vector_(find_vectors(selection)) {}

  void run() {
    open_blocks_.push_back(0);
    frames_.push_back({function_.root()});
    visit(function_.root().body(), 0);
    const BlockIndex end = begin_block();
    for (const Edge& jump : frames_.back().jumps) program().link(Bank::vector, jump.from, end);
    end_region(0);
  }

 private:
  // These functions make blocks.

  machine::Program& program() { return s_.selected.program; }

  BlockIndex begin_block(std::optional<BlockIndex> predecessor = std::nullopt) {
    const BlockIndex block = out_.add_block();
    if (predecessor) program().link(Bank::vector, *predecessor, block);
    s_.selected.blocks[block].outside_loops = before_loops_.value_or(block);
    open_blocks_.push_back(block);
    out_.move_to(block);
    return block;
  }

  // Ends a region. It removes all but the first `outer` blocks from `open_blocks_`, and records in each that the newest
  // block is the last of its region.
  void end_region(size_t outer) {
    for (; open_blocks_.size() > outer; open_blocks_.pop_back())
      s_.selected.blocks[open_blocks_.back()].last_inside = static_cast<BlockIndex>(s_.selected.blocks.size() - 1);
  }

  // These functions pass values through phis.

  size_t word_count(Value value) const { return byte_size(function_.type(value)) == 8 ? 2 : 1; }

  // A boolean is passed as 0 or 1 in a vector, and as a lane mask in a scalar.
  void pass(Edge& edge, Value value, Bank bank) {
    const Type type = function_.type(value);
    const Words words = s_.words(value);
    for (size_t i = 0; i < word_count(value); ++i) {
      View word = i == 0 ? words.low : words.high;
      if (type == Type::i1) {
        word = bank == Bank::vector ? number_of_boolean(s_, word) : s_.flags.mask_of(word);
        if (word.is_negated) word = out_.compute(Opcode::not_, word.type, {word.bare()});
      } else if (bank == Bank::scalar) {
        word = broadcast_first(s_, word);
      }
      edge.sources.push_back(word.is_constant()
                                 ? machine::Operand::constant(static_cast<uint32_t>(word.number()))
                                 : program().operand(out_.whole(word, bank, std::min(byte_size(type), 4U)).temp));
    }
  }

  // Defines the value as new temporaries, one for each of its words, and appends them to `results`. add_phis() later
  // makes the phis that write them.
  void receive(Value value, Bank bank, std::vector<machine::Operand>& results) {
    const Type type = function_.type(value);
    std::array<View, 2> words;
    for (size_t i = 0; i < word_count(value); ++i) {
      results.push_back(program().add_temp({bank}));
      const bool has_own_type = type == Type::f16 || type == Type::f32;
      words[i] = s_.selected.view_of(results.back().temp(), has_own_type ? data_type(type) : DataType::ud);
    }
    s_.define(value, {words[0], words[1]});
  }

  void add_phis(BlockIndex block, std::span<const machine::Operand> results, std::span<const Edge> edges) {
    std::vector<machine::Operand> sources(edges.size());
    for (size_t i = 0; i < results.size(); ++i) {
      std::ranges::transform(edges, sources.begin(), [&](const Edge& edge) { return edge.sources[i]; });
      program().add_phi(block, results[i], sources);
    }
  }

  void jump_to(Position target, std::span<const Value> values) {
    Edge edge{out_.block()};
    for (const Value value : values) pass(edge, value, Bank::vector);
    const auto is_target = [&](const Frame& frame) { return frame.construct.position == target; };
    std::find_if(frames_.rbegin(), frames_.rend(), is_target)->jumps.push_back(std::move(edge));
    has_lost_lanes_ |= target == function_.root().position;
  }

  // The remaining functions handle constructs.

  // Ends the innermost construct with a block that joins the jumps to its end. Returns false if there are no such
  // jumps.

  // Returns whether any lane can reach the construct's end.
  bool close() {
    const Frame frame = std::move(frames_.back());
    frames_.pop_back();
    if (frame.jumps.empty()) return false;
    const BlockIndex block = begin_block();
    for (const Edge& jump : frame.jumps) program().link(Bank::vector, jump.from, block);
    std::vector<machine::Operand> results;
    for (const Value result : frame.construct.results) receive(result, Bank::vector, results);
    add_phis(block, results, frame.jumps);
    return true;
  }

  Bank bank_of_parameter(Value parameter, Value initial) {
    if (!s_.keeps_scalars) return Bank::vector;
    if (function_.type(parameter) == Type::i1) return Bank::scalar;
    const Words first = s_.words(initial);
    const bool starts_scalar = first.low.is_uniform() && first.high.is_uniform();
    return s_.uniformity.is_uniform(parameter) && !is_vector_[parameter] && starts_scalar ? Bank::scalar : Bank::vector;
  }

  void visit_loop(const Operation& loop) {
    std::vector<Bank> banks;
    std::vector<Edge> edges = {{out_.block()}};
    for (size_t i = 0; i < loop.parameters.size(); ++i)
      pass(edges[0], loop.operands[i], banks.emplace_back(bank_of_parameter(loop.parameters[i], loop.operands[i])));

    const std::optional<BlockIndex> outer = std::exchange(before_loops_, before_loops_.value_or(out_.block()));
    const size_t open = open_blocks_.size();
    const BlockIndex header = begin_block(out_.block());
    std::vector<machine::Operand> parameters;
    for (size_t i = 0; i < banks.size(); ++i) receive(loop.parameters[i], banks[i], parameters);
    if (const Operation* repeat = visit(loop.body(), open)) {
      Edge& back = edges.emplace_back(Edge{out_.block()});
      for (size_t i = 0; i < banks.size(); ++i) pass(back, repeat->operands[i], banks[i]);
      for (const Bank bank : machine::kBanks) program().link(bank, out_.block(), header);
      program().blocks[header].latch = out_.block();
    }
    add_phis(header, parameters, edges);
    before_loops_ = outer;
  }

  void visit_if(const Operation& branch) {
    std::array arms = {branch.body(), branch.else_body()};
    Flag takes_second = !flag_of(s_, branch.operands[0]);
    // If the first arm does nothing but give the `if` its results, the arms are swapped. Such an arm often needs no
    // instructions, and when the second arm is empty, no `else` instruction is needed.
    if (s_.only_yields(branch, arms[0])) {
      std::swap(arms[0], arms[1]);
      takes_second = !takes_second;
    }
    const BlockIndex test = out_.block();
    s_.selected.blocks[test].exit = takes_second;
    for (const Region arm : arms) {
      const size_t open = open_blocks_.size();
      begin_block(test);
      visit(arm, open);
    }
  }

  bool visit_construct(const Operation& construct) {
    const bool were_all_active = std::exchange(s_.are_all_lanes_active, false);
    frames_.push_back({construct});
    if (construct.op == Op::block) {
      visit(construct.body(), open_blocks_.size());
    } else {
      construct.op == Op::loop ? visit_loop(construct) : visit_if(construct);
    }
    s_.are_all_lanes_active = were_all_active && !has_lost_lanes_;
    return close();
  }

  // Returns the `continue` that ends the region, if control reaches one. The region's blocks are the open ones after
  // the first `outer`.
  const Operation* visit(Region region, size_t outer) {
    const Operation* repeat = nullptr;
    for (const Operation& operation : function_.children(region)) {
      if (operation.op == Op::continue_) {
        repeat = &operation;
      } else if (operation.op == Op::break_) {
        jump_to(operation.target, operation.operands);
      } else if (operation.op == Op::unreachable) {
        jump_to(function_.root().position, {});
      } else if (!has(operation.op, Property::construct)) {
        select_operation(s_, operation);
      } else if (!visit_construct(operation)) {
        break;
      }
    }
    end_region(outer);
    return repeat;
  }

  Selection& s_;
  Emitter& out_;
  const Function& function_;
  ValueMap<bool> is_vector_;
  std::deque<Frame> frames_;
  std::vector<BlockIndex> open_blocks_;  // the blocks of the regions that are being visited
  std::optional<BlockIndex> before_loops_;
  bool has_lost_lanes_ = false;
};

}  // namespace

void select_control_flow(Selection& s) { ControlFlowSelector(s).run(); }

}  // namespace lanewise::xe
