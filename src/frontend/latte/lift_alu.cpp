// Lifts one group of ALU instructions, by doing all their reads and then all their writes.

#include "frontend/latte/arithmetic.h"
#include "frontend/latte/lifter.h"

namespace lanewise::latte {
namespace {

using Effect = Outcome::Effect;

// Translates one ALU group to IR. It evaluates all the operations before it writes any result.
class GroupLifter {
 public:
  GroupLifter(Lifter& lifter, const Step& step) : lifter_(lifter), step_(step) {}

  void run() {
    for (const std::span<const Alu> operation : step_.operations) evaluate(operation);
    lifter_.previous = {};
    for (const Pending& pending : pending_) commit(pending);
  }

 private:
  // Holds the result of an operation until the rest of its group has read its sources.
  struct Pending {
    const Alu& alu;
    Outcome outcome;
    Lifter::Place place;
    std::optional<Expr> runs;  // if it is predicated, whether it runs
  };

  Expr read_uniform(const Source& source) {
    const bool is_in_block = source.file == Source::File::window;
    const Window window = is_in_block ? step_.origin->windows[source.window] : Window{};
    const std::optional<uint32_t> block = is_in_block ? std::optional(window.block) : std::nullopt;
    std::optional<Expr> index = lifter_.place_of({0, source.index}).index;
    // A window that follows the loop's index is moved by that index, rounded down to a whole line of Window::kLine
    // vectors.
    if (window.mode == Window::Mode::by_loop_index && source.index != Index::loop)
      index = index.value_or(lifter_.integer(0)) + (lifter_.index(Index::loop) & -static_cast<double>(Window::kLine));
    Resources& resources = lifter_.machine.resources;
    if (index) return resources.uniform_vector(block, window.first + source.number, *index)[source.channel];
    return resources.uniform(lifter_.out, block, window.first + source.number, source.channel);
  }

  Expr read_plain(const Source& source) {
    switch (source.file) {
      case Source::File::gpr: return lifter_.read(lifter_.place_of({source.number, source.index}), source.channel);
      case Source::File::window:
      case Source::File::uniform: return read_uniform(source);
      case Source::File::previous_vector: return previous(source.channel);
      case Source::File::previous_scalar: return previous(kTranscendentalSlot);
      default: return lifter_.integer(source.number);
    }
  }

  Expr previous(uint32_t slot) const { return lifter_.previous[slot].value_or(lifter_.integer(0)); }

  // Reads an instruction's sources and applies their modifiers. Registers have no type, so negation and absolute value
  // act on the bits as a float, even for an integer instruction.
  Sources sources_of(const Alu& alu) {
    Sources sources{{}, lifter_.real(0), lifter_.machine.has_plain_products};
    for (const Source& source : alu.sources()) {
      Expr value = read_plain(source);
      if (source.is_absolute) value = abs(value.as(Type::f32));
      sources.bits.push_back(source.is_negated ? -value.as(Type::f32) : value);
    }
    return sources;
  }

  void evaluate(std::span<const Alu> slots) {
    const Opcode opcode = slots[0].opcode;
    lifter_.out.set_location({.offset = slots[0].offset});
    lifter_.machine.has_cube |= opcode == Opcode::cube;
    std::vector<Sources> sources;
    for (const Alu& alu : slots) sources.push_back(sources_of(alu));
    if (slots.size() == 1) {
      add(slots[0], compute(opcode, sources[0]));
      return;
    }
    const Exprs results = reduce(opcode, sources);
    for (size_t i = 0; i < slots.size(); ++i) add(slots[i], results[i]);
  }

  void add(const Alu& alu, Outcome outcome) {
    constexpr std::array kScales = {1.0, 2.0, 4.0, 0.5};
    Expr& value = outcome.value;
    if (alu.scale != Alu::Scale::none) value = value.as(Type::f32) * kScales[static_cast<size_t>(alu.scale)];
    if (alu.clamps) value = clamp(value.as(Type::f32), 0, 1);
    std::optional<Expr> runs;
    if (alu.predicate != Alu::Predicate::none) {
      const Expr predicate = lifter_.read(Special::predicate);
      runs = alu.predicate == Alu::Predicate::is_true ? differs(predicate, 0) : equal(predicate, 0);
    }
    pending_.push_back({alu, outcome, lifter_.place_of(alu.result), runs});
  }

  void commit(const Pending& pending) {
    const auto& [alu, outcome, place, runs] = pending;
    const auto or_keep = [&](Expr value, const auto& old) {
      return pending.runs ? select(*pending.runs, value.as(Type::i32), old()) : value;
    };
    lifter_.previous[alu.slot] = outcome.value;
    if (alu.writes && alu.opcode != Opcode::nop_)
      lifter_.write(place, alu.channel,
                    or_keep(outcome.value, [&] { return lifter_.read(pending.place, pending.alu.channel); }));
    const auto update = [&](Special special, uint32_t channel, Expr value) {
      lifter_.write(special, channel, or_keep(value, [&] { return lifter_.read(special, channel); }));
    };
    if (outcome.effect == Effect::sets_address)
      update(Special::address, alu.opcode == Opcode::mova_gpr_int ? 0 : alu.slot, outcome.value);
    if (!outcome.boolean) return;
    const Expr boolean = *outcome.boolean;
    if (outcome.effect == Effect::kills) {
      lifter_.kill(runs ? *runs & boolean : boolean);
      return;
    }
    if (alu.updates_predicate) update(Special::predicate, 0, select(boolean, 1, lifter_.integer(0)));
    if (alu.updates_mask || !lifter_.test) lifter_.test = runs ? ~*runs | boolean : boolean;
  }

  Lifter& lifter_;
  const Step& step_;
  std::vector<Pending> pending_;
};

}  // namespace

void lift_group(Lifter& lifter, const Step& step) {
  if (step.number == step.origin->groups.front().number) {
    lifter.previous = {};
    lifter.test.reset();
  }
  GroupLifter(lifter, step).run();
}

}  // namespace lanewise::latte
