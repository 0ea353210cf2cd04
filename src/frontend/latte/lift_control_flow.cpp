// Turns the hardware's stack of lane masks into the IR's `if`s and loops. A test switches lanes off until the next ELSE
// or POP, so what lies between is the body of an `if`:
//
//   PUSH; test c; A; ELSE; B; POP   ->   if c { A } else { B }
//
// Where a push has several tests before its ELSE, or several ELSEs, a variable says which lanes reached the ELSE.

#include <algorithm>

#include "frontend/latte/lifter.h"
#include "ir/limits.h"
#include "support/error.h"

namespace lanewise::latte {
namespace {

using Kind = Step::Kind;

// Finds the pushes that have an ELSE, by their index in `steps`. Each maps to true if it has a single ELSE with a
// single test before it, so that it can become a plain `if` and `else`.
std::map<size_t, bool> find_plain_elses(std::span<const Step> steps) {
  // Counts the tests since a push or a loop that has not yet ended.
  struct Open {
    size_t place;  // that step's index
    uint32_t tests = 0;
  };
  std::map<size_t, bool> is_plain;
  std::vector<Open> open = {{}};
  for (size_t place = 0; place < steps.size(); ++place) {
    const Kind kind = steps[place].kind;
    if (kind == Kind::push || kind == Kind::loop) open.push_back({place});
    if (kind == Kind::pop || kind == Kind::end_loop) open.pop_back();
    if (kind == Kind::test || steps[place].masks) ++open.back().tests;
    if (kind == Kind::else_)
      is_plain[open.back().place] = !is_plain.contains(open.back().place) && open.back().tests == 1;
  }
  return is_plain;
}

bool takes_derivatives(const Step& step) { return step.fetch != nullptr && takes_derivatives(step.fetch->opcode); }

// Remembers which IR function each Latte subroutine became.
class Routines {
 public:
  explicit Routines(Machine& machine) : machine_(machine) {}

  // Lifts a routine on first use, and returns its index among the module's functions.
  uint32_t function_for(const Unpacked& program, uint32_t start);

 private:
  Machine& machine_;
  std::map<std::pair<const Unpacked*, uint32_t>, std::optional<uint32_t>> functions_;
  uint32_t depth_ = 0;
};

class RoutineLifter {
 public:
  RoutineLifter(Routines& routines, Lifter& lifter, const Unpacked& program, uint32_t start)
      : routines_(routines),
        lifter_(lifter),
        out_(lifter.out),
        program_(program),
        steps_(program.linear.routines.at(start)),
        plain_elses_(find_plain_elses(steps_)) {}

  void run() {
    for (size_t place = 0; place < steps_.size(); ++place) {
      const Step& step = steps_[place];
      out_.set_location({.offset = step.fetch != nullptr ? step.fetch->offset : step.origin->offset});
      lifter_.needs_helpers = place < end_of_derivatives_;
      try {
        lift(step, place);
      } catch (const InputError& error) {
        if (std::string_view(error.what()).starts_with("byte ")) throw;
        fail("byte {}{}: {}", out_.location().offset,
             &program_ == lifter_.machine.fetcher ? " of its fetch shader" : "", error.what());
      }
    }
    close_ifs();
  }

 private:
  // Holds the state of a push or a loop that has begun and not yet ended.
  struct Frame {
    uint32_t open_ifs = 0;            // the IR `if`s that its tests have opened
    std::optional<uint32_t> reached;  // a variable that says which lanes came to the ELSE
    // The remaining fields are set only for a loop.
    const Instruction* loop = nullptr;
    const Instruction* body = nullptr;
    std::optional<Expr> outer_index;
  };

  // Returns the index of the first step after which no derivative can be taken. A pixel that is killed before that step
  // must go on running as a helper for its neighbours.
  size_t find_end_of_derivatives() const {
    const auto has_any = [](const auto& routine) {
      return std::ranges::any_of(routine.second, [](const Step& it) { return takes_derivatives(it); });
    };
    if (program_.linear.routines.size() > 1)
      return std::ranges::any_of(program_.linear.routines, has_any) ? steps_.size() : 0;
    size_t end = 0;
    bool is_in_loop = false;
    for (size_t place = 0, loops = 0; place < steps_.size(); ++place) {
      loops += steps_[place].kind == Kind::loop ? 1 : 0;
      if (is_in_loop || takes_derivatives(steps_[place])) end = place;
      loops -= steps_[place].kind == Kind::end_loop ? 1 : 0;
      is_in_loop = end == place && loops != 0;
    }
    return end;
  }

  Expr boolean(bool value) const { return {out_, out_.boolean(value)}; }

  Expr condition_of(const ControlFlow& it) const {
    using enum ControlFlow::Condition;
    if (it.condition <= never) return boolean(it.condition == active);
    const Expr constant = lifter_.machine.resources.setting(out_, Setting::boolean, it.constant);
    return it.condition == constant_is_true ? differs(constant, 0) : equal(constant, 0);
  }

  void lift(const Step& step, size_t place) {
    const ControlFlow& origin = *step.origin;
    switch (step.kind) {
      case Kind::group:
        lift_group(lifter_, step);
        if (step.masks) keep_lanes(passed());
        break;
      case Kind::fetch: lift_fetch(*step.fetch, origin); break;
      case Kind::transfer:
        origin.is_export() ? lift_export(lifter_, origin.transfer) : lift_memory_transfer(lifter_, origin);
        break;
      case Kind::push: push(place); break;
      case Kind::test: keep_lanes(condition_of(origin)); break;
      case Kind::else_: invert(); break;
      case Kind::pop:
        close_ifs();
        frames_.pop_back();
        break;
      case Kind::break_: leave(&Frame::loop, ~passed()); break;
      case Kind::continue_: leave(&Frame::body, ~passed()); break;
      case Kind::loop: begin_loop(origin); break;
      case Kind::end_loop: end_loop(); break;
      case Kind::control: lift_control(origin); break;
    }
  }

  void lift_fetch(const Fetch& fetch, const ControlFlow& clause) {
    const Family family = info(fetch.opcode).family;
    const auto action = family == Family::texture ? lift_texture_fetch
                                                  : (family == Family::vertex ? lift_vertex_fetch : lift_memory_read);
    lifter_.when(condition_of(clause), [&] { action(lifter_, fetch); });
  }

  // Masks.

  Expr passed() const { return lifter_.test.value_or(boolean(true)); }

  void push(size_t place) {
    Frame& frame = frames_.emplace_back();
    const auto found = plain_elses_.find(place);
    if (found == plain_elses_.end() || found->second) return;
    frame.reached = lifter_.machine.add_vector("reached");
    lifter_.store(*frame.reached, 0, lifter_.integer(0));
  }

  // Switches off the lanes that fail `condition`, usually by opening an `if`. Directly inside a loop, with no push in
  // between, nothing could switch them on again before the loop ends, so they break out of the loop instead.
  void keep_lanes(Expr condition) {
    if (frames_.back().loop != nullptr) {
      leave(&Frame::loop, ~condition);
      return;
    }
    out_.begin_if(condition);
    ++frames_.back().open_ifs;
  }

  void close_ifs() {
    for (; frames_.back().open_ifs != 0; --frames_.back().open_ifs) {
      out_.emit_yield();
      out_.end();
    }
  }

  void invert() {
    const std::optional<uint32_t> reached = frames_.back().reached;
    if (!reached) {
      out_.emit_yield();
      out_.begin_else();
      return;
    }
    lifter_.store(*reached, 0, lifter_.integer(1));
    close_ifs();
    const Expr was_off = equal(lifter_.load(*reached, 0), 0);
    lifter_.store(*reached, 0, lifter_.integer(0));
    keep_lanes(was_off);
  }

  // Loops.

  void leave(const Instruction* Frame::* construct, Expr condition) {
    const Frame& loop =
        *std::find_if(frames_.rbegin(), frames_.rend(), [](const Frame& it) { return it.loop != nullptr; });
    lifter_.when(condition, [&] { out_.emit_break(*(loop.*construct)); });
  }

  // Opens the IR loop for a LOOP_START. A counted loop reads a constant that holds, from the lowest bit up, the trip
  // count in 12 bits, the first index in 12 bits and the step in 8 bits.
  void begin_loop(const ControlFlow& start) {
    constexpr uint32_t kCountMask = 0xfff;
    const bool is_counted = start.opcode != Opcode::loop_start_dx10;
    const Expr constant =
        is_counted ? lifter_.machine.resources.setting(out_, Setting::loop, start.constant) : lifter_.integer(0);
    Frame& frame = frames_.emplace_back();
    if (start.opcode == Opcode::loop_start) frame.outer_index = lifter_.read(Special::loop_index);
    // An indexed register access becomes a chain of selects over all the registers. If the program has one, the loop
    // asks to be unrolled, which may make the index a constant.
    const bool has_relative_gprs = program_.summary.gprs_read.is_indexed || program_.summary.gprs_written.is_indexed;
    frame.loop = &out_.begin_loop(std::array{out_.i32(0)}, {},
                                  {.unrolling = has_relative_gprs ? Unrolling::wanted : Unrolling{}});
    const Expr trip(out_, frame.loop->parameters[0]);
    leave(&Frame::loop, is_counted ? (constant & kCountMask).apply(Op::sle, trip) : boolean(false));
    if (frame.outer_index)
      lifter_.write(Special::loop_index, 0,
                    shift_right_signed(constant << 8U, 20) + (trip * shift_right_signed(constant, 24)));
    frame.body = &out_.begin_block();
  }

  void end_loop() {
    const Frame frame = frames_.back();
    frames_.pop_back();
    out_.emit_yield();
    out_.end();
    out_.emit_continue(std::array<Value, 1>{Expr(out_, frame.loop->parameters[0]) + 1});
    out_.end();
    if (frame.outer_index) lifter_.write(Special::loop_index, 0, *frame.outer_index);
  }

  void call(const Unpacked& program, uint32_t start, Expr condition) {
    const uint32_t function = routines_.function_for(program, start);
    lifter_.when(condition, [&] { out_.append(Op::call, {}, {}, {.index = function}); });
  }

  void lift_control(const ControlFlow& it) {
    const Unpacked* fetcher = lifter_.machine.fetcher;
    switch (it.opcode) {
      case Opcode::loop_break: leave(&Frame::loop, condition_of(it)); break;
      case Opcode::loop_continue: leave(&Frame::body, condition_of(it)); break;
      case Opcode::kill: lifter_.kill(condition_of(it)); break;
      case Opcode::call: call(program_, it.address, condition_of(it)); break;
      case Opcode::call_fs: fetcher != nullptr ? call(*fetcher, 0, condition_of(it)) : load_attributes(lifter_); break;
      case Opcode::return_: break;
      case Opcode::jump: fail("a JUMP on a condition other than ACTIVE cannot be translated");
      default: fail("{} belongs in a geometry program", name_of(it.opcode));
    }
  }

  Routines& routines_;
  Lifter& lifter_;
  Builder& out_;
  const Unpacked& program_;
  std::span<const Step> steps_;
  std::map<size_t, bool> plain_elses_;
  size_t end_of_derivatives_ = find_end_of_derivatives();
  std::vector<Frame> frames_{1};
};

uint32_t Routines::function_for(const Unpacked& program, uint32_t start) {
  const auto [entry, is_new] = functions_.try_emplace({&program, start});
  if (const std::optional<uint32_t> index = entry->second) return *index;
  if (!is_new) fail("the routine at address {} calls itself", start);
  if (++depth_ >= kMaxCallDepth) fail("calls nest deeper than the limit of {}", kMaxCallDepth);
  Builder out(fmt::format("routine{}", start), {}, {});
  Lifter lifter(machine_, out);
  RoutineLifter(*this, lifter, program, start).run();
  out.emit_yield();
  --depth_;
  std::vector<Function>& functions = machine_.shader.module.functions;
  functions.push_back(out.finish());
  return entry->second.emplace(static_cast<uint32_t>(functions.size() - 1));
}

}  // namespace

uint32_t lift_routines(Machine& machine) { return Routines(machine).function_for(machine.main, 0); }

}  // namespace lanewise::latte
