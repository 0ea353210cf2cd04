// Lifts a program's linear form (see linear.h) to the IR. Each register becomes a private variable of four 32-bit
// words, which the common passes later promote to SSA values.
#pragma once

#include "frontend/latte/resources.h"
#include "frontend/latte/summary.h"

namespace lanewise::latte {

// Holds a program in each of the forms that lifting reads.
struct Unpacked {
  explicit Unpacked(const Binary& binary)
      : program(decode(binary)), linear(linearize(program)), summary(summarize(linear)) {}
  Unpacked(const Unpacked&) = delete;
  Unpacked& operator=(const Unpacked&) = delete;

  Program program;
  Linear linear;
  Summary summary;
};

// Names the hardware's state other than the GPRs. Each item is kept in a variable of four words.
enum class Special : uint8_t { address, loop_index, predicate, gradient_x, gradient_y, cube_layer };

// Holds the state that all of a program's routines share.
struct Machine {
  Machine(const Binary& binary, const Unpacked& main_program, const Unpacked* fetch_shader, const Options& options);

  const Header* header;
  const Unpacked& main;
  const Unpacked* fetcher;
  bool has_plain_products;
  Shader shader;
  Resources resources;
  uint32_t reachable_gprs;  // how many GPRs a relative operand can reach

  std::map<uint32_t, uint32_t> gprs;  // the variable of each GPR
  std::map<Special, uint32_t> specials;
  std::map<std::pair<BuiltIn, uint32_t>, uint32_t> exports;  // variables, by built-in and location
  std::optional<uint32_t> scratch;
  bool has_cube = false;  // a CUBE has been seen, and no sample has followed it yet

  bool is_pixel() const { return shader.module.interface.stage == Stage::fragment; }
  uint32_t add_vector(std::string name);
};

// Emits one routine's reads and writes of the machine's state.
class Lifter {
 public:
  Lifter(Machine& shared, Builder& builder) : machine(shared), out(builder) {}

  Expr integer(uint32_t bits) const { return {out, out.i32(bits)}; }
  Expr real(double number) const { return integer(0).as(Type::f32).number(number); }
  Expr load(uint32_t variable, uint32_t channel) const;
  void store(uint32_t variable, uint32_t channel, Expr value) const;

  // A place is a GPR with its index already read, so that a later change to the address register does not move it.
  struct Place {
    uint32_t number;
    std::optional<Expr> index;
  };
  Place place_of(const Gpr& gpr);
  Expr index(Index index);
  Expr read(const Place& place, uint32_t channel);
  void write(const Place& place, uint32_t channel, Expr value);
  Expr read(Special special, uint32_t channel = 0);
  void write(Special special, uint32_t channel, Expr value);

  // Reads a GPR through a swizzle as bits, with 0 in masked channels. `one` is the value for Selector::one, and is an
  // integer or a float according to what the instruction takes.
  Exprs gather(const Gpr& gpr, const Swizzle& swizzle, Expr one);
  void scatter(const Gpr& gpr, const Swizzle& swizzle, std::span<const Expr> values, Expr one);

  void when(Expr condition, const std::function<void()>& action);
  void kill(Expr condition);

  Machine& machine;
  Builder& out;
  bool needs_helpers = false;  // a later instruction takes a derivative

  // `previous` holds the previous ALU group's result in each slot, and `test` holds the condition that a PRED_SET
  // instruction computed. Both are reset at the start of each ALU clause.
  std::array<std::optional<Expr>, kSlotNames.size()> previous;
  std::optional<Expr> test;

 private:
  uint32_t variable_of(uint32_t gpr);
  uint32_t variable_of(Special special);
};

// This is in lift_control_flow.cpp.
// It adds the main routine, and all that it calls, to the module, and returns the main routine's index there.
uint32_t lift_routines(Machine& machine);

// These are in lift_alu.cpp, lift_textures.cpp and lift_buffers.cpp.
void lift_group(Lifter& lifter, const Step& step);
void lift_texture_fetch(Lifter& lifter, const Fetch& fetch);
bool takes_derivatives(Opcode opcode);
void lift_vertex_fetch(Lifter& lifter, const Fetch& fetch);
void lift_memory_read(Lifter& lifter, const Fetch& fetch);
void lift_memory_transfer(Lifter& lifter, const ControlFlow& it);

// These are in lift_ports.cpp.
void load_inputs(Lifter& lifter);
Expr vertex_index(Lifter& lifter);
void load_attributes(Lifter& lifter);  // in place of a fetch shader
std::optional<uint32_t> gpr_of_semantic(const Machine& machine, uint32_t semantic);
void lift_export(Lifter& lifter, const Transfer& transfer);
void pass_outputs(Lifter& lifter);

}  // namespace lanewise::latte
