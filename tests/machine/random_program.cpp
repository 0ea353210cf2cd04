#include <random>

#include "machine/programs.h"

namespace lanewise::machine {
namespace {

class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {}

  Program run() {
    for (const RegisterClass register_class : kClasses) scope_.push_back(out_.define(register_class));
    for (int i = 0; i < 3; ++i) statements(kDepth);
    for (const Operand& value : scope_) {
      if (below(2) == 0) out_.emit({}, {value});
    }
    return std::move(out_.program);
  }

 private:
  static constexpr uint32_t kDepth = 3;
  static constexpr std::array<RegisterClass, 3> kClasses = {{{Bank::scalar, 1}, {Bank::scalar, 2}, {Bank::vector, 1}}};

  uint32_t below(size_t bound) { return static_cast<uint32_t>(random_() % bound); }
  RegisterClass any_class() { return kClasses[below(kClasses.size())]; }
  RegisterClass any_word() { return {kBanks[below(2)], 1}; }
  Operand any_constant() { return Operand::constant(random_() * uint64_t{0x100000003}); }

  // Picks a value of the wanted class, favouring the recent ones.
  Operand pick(RegisterClass wanted, const Operands& scope) {
    for (;;) {
      const Operand& value = scope[scope.size() - 1 - below(1 + below(scope.size()))];
      if (value.bank == wanted.bank && value.size == wanted.size) return value;
    }
  }
  Operand phi_source(RegisterClass wanted, const Operands& scope) {
    return below(8) == 0 ? any_constant() : pick(wanted, scope);
  }

  Operands tuple(const std::invocable<RegisterClass> auto& member) {
    const RegisterClass word = any_word();
    Operands members(word.bank == Bank::scalar ? 2 << below(2) : 2 + below(3));
    for (size_t i = 0; i < members.size(); ++i) {
      members[i] = member(word);
      members[i].is_joined = i != 0;
    }
    return members;
  }

  // As with loads and stores, a tuple is either read or written.
  void instruction() {
    const uint32_t shape = below(6);
    Operands sources = shape == 0 ? tuple([&](RegisterClass word) { return pick(word, scope_); }) : Operands();
    for (uint32_t count = below(shape < 2 ? 2 : 3); count > 0; --count) sources.push_back(pick(any_class(), scope_));
    const Operands results = shape == 1 ? tuple([&](RegisterClass word) { return out_.program.add_temp(word); })
                                        : Operands{out_.program.add_temp(any_class())};
    out_.emit(results, sources).effects.clobbers_early = below(6) == 0;
    for (const Operand& result : results) scope_.push_back(out_.program.operand(result.temp()));
  }

  // Generates one arm of a branch, and returns the values that are in scope at its end.
  Operands arm(uint32_t depth) {
    const Operands outer = scope_;
    statements(depth - 1);
    return std::exchange(scope_, outer);
  }

  void add_phis(Bank bank, const Operands& first, const Operands& second) {
    for (uint32_t count = below(6); count > 0; --count) {
      const RegisterClass wanted = any_class();
      if (wanted.bank != bank) continue;
      const Operand from_first = phi_source(wanted, first);
      scope_.push_back(out_.phi(wanted, from_first, phi_source(wanted, second)));
    }
  }

  void uniform_branch(uint32_t depth) {
    const BlockIndex head = out_.current();
    out_.add_block({head});
    const Operands first = arm(depth);
    const BlockIndex first_end = out_.current();
    out_.add_block({head});
    const Operands second = arm(depth);
    out_.add_block({first_end, out_.current()});
    for (const Bank bank : kBanks) add_phis(bank, first, second);
  }

  // A lane takes one arm. The wave takes both, and may skip either.
  void divergent_branch(uint32_t depth) {
    const BlockIndex head = out_.current();
    out_.add_block({head});
    const Operands first = arm(depth);
    const BlockIndex first_end = out_.current();
    const BlockIndex first_skip = out_.add_block({head}, {});
    const BlockIndex between = out_.add_block({first_end, first_skip}, {});
    add_phis(Bank::scalar, first, Operands(scope_));
    out_.add_block({between}, {head});
    const Operands second = arm(depth);
    const BlockIndex second_end = out_.current();
    const BlockIndex second_skip = out_.add_block({between}, {});
    out_.add_block({second_end, second_skip}, {first_end, second_end});
    add_phis(Bank::scalar, second, Operands(scope_));
    add_phis(Bank::vector, first, second);
  }

  void loop(uint32_t depth) {
    const BlockIndex header = out_.add_block({out_.current()});
    Operands phis(below(7));
    for (Operand& phi : phis) {
      const RegisterClass wanted = any_class();
      phi = out_.phi(wanted, phi_source(wanted, scope_));
    }
    scope_.insert(scope_.end(), phis.begin(), phis.end());
    statements(depth - 1);
    // Sometimes the carried value is another of the phis, which creates swaps.
    for (const Operand& phi : phis)
      out_.carry(header, phi, phi_source({phi.bank, phi.size}, below(3) == 0 ? phis : scope_));
    out_.close_loop(header);
  }

  void statements(uint32_t depth) {
    for (uint32_t count = below(7); count > 0; --count) {
      const RegisterClass wanted = any_class();
      switch (below(12) + (depth == 0 ? 3 : 0)) {
        case 0: uniform_branch(depth); break;
        case 1: divergent_branch(depth); break;
        case 2: loop(depth); break;
        case 3: scope_.push_back(out_.copy(wanted, any_constant())); break;
        case 4: scope_.push_back(out_.copy(wanted, pick(wanted, scope_))); break;
        default: instruction();
      }
    }
  }

  std::mt19937 random_;
  Builder out_;
  Operands scope_;
};

}  // namespace

Program random_program(uint32_t seed) { return Generator(seed).run(); }

}  // namespace lanewise::machine
