#include "tools/profiler/profile.h"

#include "ir/expression.h"
#include "ir/rewriter.h"
#include "passes/pipeline.h"
#include "support/error.h"

namespace lanewise::profiler {
namespace {

// A Profiler::Point that counts a line's executions, and not a memory access, keeps its two totals at these indices.
constexpr uint32_t kExecutions = 0;
constexpr uint32_t kActiveLanes = 1;

Expr is_uniform(Expr value) { return equal(value, value.apply(Op::broadcast_first)).apply(Op::vote_all); }

}  // namespace

// Rewrites the shader to update a counter at the start of each source line's code and at each memory access.
class Profiler::Counting final : public Rewriter {
 public:
  Counting(const Module& module, std::vector<Point>& points)
      : Rewriter(module.entry()), module_(module), points_(points) {}

 protected:
  void visit(const Instruction& it) override {
    const Instruction& previous = source()[it.position - 1];
    const bool goes_on = !has(previous.op, Property::construct | Property::terminator) &&
                         previous.location.line == it.location.line && previous.location.file == it.location.file;
    // A jump inherits the line of whatever came before it, so it does not count as an execution of that line.
    if (it.location.line != 0 && !goes_on && !has(it.op, Property::terminator)) {
      points_.push_back({module_.files[it.location.file], it.location.line});
      count(number(kExecutions), leader());
      count(number(kActiveLanes), number(1));
    }
    const Space space = it.attributes.space;
    if (it.location.line != 0 && has(it.op, Property::access) && space != Space::private_ &&
        source().producer(it.base(), Op::push_constants) == nullptr)
      classify(it);
    copy(it);
  }

 private:
  Expr number(uint32_t value) { return {out(), out().i32(value)}; }
  Expr leader() { return {out(), out().emit(Op::elect)}; }

  void count(Expr counter, Expr amount) {
    const auto resource = static_cast<uint32_t>(module_.interface.resources.size() - 1);
    const Expr offset = (counter + static_cast<double>((points_.size() - 1) * kPatternNames.size())) * sizeof(uint64_t);
    const std::array<Value, 3> operands = {out().emit(Op::buffer, {number(0)}, {.index = resource}), offset,
                                           amount.convert(Op::zext, Type::i64)};
    out().append(Op::atomic_update, operands, std::array{Type::i64});
  }

  std::string name_of(Value base) const {
    if (const std::optional<uint32_t> variable = source().variable(base)) return module_.variables[*variable].name;
    const Instruction* buffer = source().producer(base, Op::buffer);
    return buffer != nullptr ? module_.interface.resources[buffer->attributes.index].name : "";
  }

  void classify(const Instruction& access) {
    const std::string name = name_of(access.base());
    const char* verb = has(access.op, Property::atomic) ? "atomic" : (access.op == Op::load ? "read" : "write");
    points_.push_back({module_.files[access.location.file], access.location.line,
                       fmt::format("{} {}", verb, name.empty() ? "memory" : name)});
    const Expr address =
        Expr(out(), map(access.base())).as(Type::i64).resize_unsigned(Type::i32) + Expr(out(), map(access.offset()));
    const Expr start = address - (Expr(out(), out().emit(Op::lane_id)) * source().access_bytes(access));
    const auto pattern = [&](Pattern it) { return number(static_cast<uint32_t>(it)); };
    count(select(is_uniform(address), pattern(Pattern::uniform),
                 select(is_uniform(start), pattern(Pattern::contiguous), pattern(Pattern::scattered))),
          leader());
  }

  const Module& module_;
  std::vector<Point>& points_;
};

Profiler::Profiler(Module& module, uint32_t subgroup_size)
    : lanes_(std::min(subgroup_size, module.interface.invocations())) {
  run_passes(module, {kInlining, pass::resolve_pointers}, {subgroup_size});
  module.interface.resources.push_back({"profile", UINT32_MAX});
  module.functions.back() = Counting(module, points_).run();
  if (points_.empty()) fail("{}: a profile needs lines; compile the shader with debug information (-g)", module.name);
  counts_.resize(points_.size());
  descriptor_ = {reinterpret_cast<std::byte*>(counts_.data()), static_cast<uint32_t>(std::span(counts_).size_bytes())};
}

// A line may have several pieces of code, such as a loop's start and its test. The line gets the counts of the piece
// that ran most often.
SourceProfile Profiler::lines() const {
  SourceProfile lines;
  for (size_t i = 0; i < points_.size(); ++i) {
    const auto& [file, number, access] = points_[i];
    LineProfile& line = lines[file][number];
    if (!access.empty()) {
      std::ranges::transform(line.accesses[access], counts_[i], line.accesses[access].begin(), std::plus());
    } else if (counts_[i][kExecutions] > line.executions) {
      line.executions = counts_[i][kExecutions];
      line.active_share = static_cast<double>(counts_[i][kActiveLanes]) / static_cast<double>(line.executions * lanes_);
    }
  }
  return lines;
}

}  // namespace lanewise::profiler
