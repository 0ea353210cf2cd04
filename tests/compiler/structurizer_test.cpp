// Gives the structuriser graphs directly, with no front end, and compares the path that each lane takes through the
// result with a plain walk of the graph.

#include "ir/cfg/structurizer.h"

#include <random>

#include "compiler/harness.h"
#include "ir/expression.h"
#include "ir/text.h"
#include "ir/validate.h"

namespace lanewise::test {
namespace {

using cfg::Terminator;
using Successors = std::vector<std::vector<uint32_t>>;

constexpr uint32_t kLanes = 16;

// A lane's state is a hash of the blocks that it has visited, and also decides its next branch.
template <class Number>
Number visited(Number state, uint32_t label) {
  return (state * 747796405U) + ((2 * label) + 1);
}

template <class Number>
Number choice(Number state) {
  return state >> 30U;
}

cfg::Graph graph_of(const Successors& successors) {
  cfg::Graph graph(successors.size());
  for (uint32_t label = 0; label < graph.size(); ++label) {
    constexpr std::array kByCount = {Terminator::exit, Terminator::jump, Terminator::branch, Terminator::switch_};
    graph[label] = {.label = label, .terminator = kByCount.at(successors[label].size()), .case_values = {1, 2}};
    for (const uint32_t next : successors[label]) graph[label].successors.push_back(&graph[next]);
  }
  return graph;
}

uint32_t walk(const Successors& successors, uint32_t lane) {
  uint32_t state = visited(lane, 0);
  for (uint32_t label = 0; !successors[label].empty(); state = visited(state, label)) {
    const std::vector<uint32_t>& next = successors[label];
    label = next[choice(state) % next.size()];
  }
  return state;
}

// Keeps each lane's state in its own word of the buffer.
class Tracer final : public cfg::BlockEmitter {
 public:
  Tracer(const Successors& successors, Builder& out) : successors_(successors), out_(out) {}

  void emit_body(uint32_t label) override {
    out_.store(buffer_, lane_ * 4, std::array<Value, 1>{visited(label == 0 ? lane_ : state(), label)}, {});
  }
  Value condition(uint32_t label) override {
    return successors_[label].size() == 2 ? equal(choice(state()) & 1, 0) : choice(state());
  }
  void emit_exit(uint32_t /*label*/) override { out_.emit_break(out_.function().root()); }

 private:
  Expr state() { return {out_, out_.load(Type::i32, buffer_, lane_ * 4, {})}; }

  const Successors& successors_;
  Builder& out_;
  Value buffer_ = out_.emit(Op::buffer, {out_.i32(0)});
  Expr lane_{out_, out_.emit(Op::local_index)};
};

void expect_same_paths(const Successors& successors, const cfg::Graph& graph) {
  Module module{.interface = {.workgroup_size = {kLanes, 1, 1}, .resources = {{}}}};
  Builder out("main", {}, {});
  Tracer tracer(successors, out);
  structurize(graph, tracer, module, out);
  module.functions.push_back(out.finish());
  ASSERT_FALSE(validate(module)) << print_module(module);
  EXPECT_EQ(run(module, interpreter(), {{Bytes(size_t{4} * kLanes)}}).values(),
            tabulate(kLanes, [&](uint32_t lane) { return walk(successors, lane); }))
      << print_module(module);
}

TEST(Structurizer, FollowsDeclaredMergeBlocks) {
  // Block 1 starts a loop, whose switch in block 2 has a case that falls through and a case that leaves the loop.
  const Successors successors = {{1}, {2}, {5, 3, 4}, {4}, {5, 7}, {6}, {1}, {}};
  cfg::Graph graph = graph_of(successors);
  graph[1].merge = &graph[7];
  graph[1].continue_target = &graph[6];
  graph[2].merge = &graph[5];
  follow_declared_structure(graph);
  expect_same_paths(successors, graph);
}

// Many of these graphs are irreducible. Every block can go on to a later one, so each walk ends.
TEST(Structurizer, RecoversTheStructureOfAnyGraph) {
  for (uint32_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Successors successors(2 + (seed % 11));
    const auto from = [&](size_t first) {
      return static_cast<uint32_t>(first + (random() % (successors.size() - first)));
    };
    for (size_t label = 0; label + 1 < successors.size(); ++label) {
      successors[label] = {from(label + 1)};
      for (size_t more = random() % 3; more > 0; --more) successors[label].push_back(from(1));
    }
    cfg::Graph graph = graph_of(successors);
    recover_structure(graph);
    expect_same_paths(successors, graph);
  }
}

}  // namespace
}  // namespace lanewise::test
