// Before: calls are inlined, so most accesses name their buffer or variable.
// After: if the target asks for checks, an access outside its buffer or variable is skipped, and such a read gives 0.
// The target may also ask for it to be reported as a finding.

#include "analysis/objects.h"
#include "ir/expression.h"
#include "passes/guard.h"
#include "passes/passes.h"
#include "support/error.h"

namespace lanewise {
namespace {

class BoundsChecker final : public Guarder {
 public:
  BoundsChecker(const Function& source, Module& module, const Target& target)
      : Guarder(source), module_(module), target_(target), starts_(source), escaping_(escaping_variables(source)) {
    // An address also escapes if a constant's initial contents hold it.
    for (const Variable& variable : module.variables) {
      for (const Variable::Reference& reference : variable.references) escaping_.insert(reference.variable);
    }
  }

 protected:
  void visit(const Instruction& instruction) override {
    if (instruction.op == Op::buffer || instruction.op == Op::buffer_size) {
      bind(instruction.result(), ask_descriptor(instruction.op, instruction));
    } else if (has(instruction.op, Property::access) && !instruction.attributes.is_trusted) {
      visit_access(instruction);
    } else {
      copy(instruction);
    }
  }

 private:
  // Holds the size in bytes that an access is checked against, and the name of that memory for messages.
  struct Extent {
    std::string name;
    Value size;
  };

  // Holds what a finding says after "a read of 4 bytes", with the operands of its conversions.
  struct Complaint {
    std::string format;
    std::vector<Value> operands;
  };

  bool is_kernel() const { return module_.interface.stage == Stage::kernel; }

  void visit_access(const Instruction& access) {
    const Instruction* advance = advance_of_base(source(), access);
    const Value origin = advance != nullptr ? advance->operands[0] : access.base();
    const auto comes_from = [&](Op op) { return source().producer(origin, op) != nullptr; };
    // Three kinds of access need no check. image_texel has tested its own bounds. A Vulkan device address, which is
    // cast from an integer, has no bounds unless the target knows every buffer. A kernel's push constants are read only
    // by code that Lanewise generates.
    const bool is_device_address = !is_kernel() && comes_from(Op::bitcast);
    const bool is_exempt = comes_from(Op::image_texel) || (is_kernel() && comes_from(Op::push_constants));
    const bool is_traced = is_kernel() ? starts_.contains(origin) : !is_device_address;
    const bool checks_untraced = is_device_address ? target_.checks_device_addresses : target_.checks_untraced_pointers;
    if (is_exempt || (!is_traced && !checks_untraced)) {
      copy(access);
    } else if (is_traced) {
      check_offset(access, origin);
    } else {
      check_address(access);
    }
  }

  // Calls `consider` with the address and size of each buffer or variable that a pointer chosen at run time may point
  // into. For an OpenCL kernel this ignores `space`, because a kernel may cast a pointer to another space.
  void for_each_candidate(Space space, const std::invocable<Expr, Expr> auto& consider) {
    const auto offer = [&](Value start, Value size) { consider(Expr(out(), start).as(Type::i64), Expr(out(), size)); };
    for (const uint32_t index : escaping_) {
      const Variable& variable = module_.variables[index];
      if (is_kernel() || variable.space == space) offer(out().address(index), out().i32(variable.size));
    }
    for (uint32_t index = 0; index < module_.interface.resources.size(); ++index) {
      const Resource& resource = module_.interface.resources[index];
      if (resource.kind != Resource::Kind::buffer || (!is_kernel() && space != Space::buffer)) continue;
      for (uint32_t element = 0; element < resource.count; ++element) {
        const auto ask = [&](Op op) { return out().emit(op, {out().i32(element)}, {.index = index}); };
        const Value start = ask(Op::buffer);
        offer(start, ask(Op::buffer_size));
      }
    }
  }

  // Emits code that finds the size of the buffer or variable that starts at `base`, for a pointer that is chosen at run
  // time. The size is 0 if none starts there.
  Value size_at(Value base, Space space) {
    const Expr address = Expr(out(), map(base)).as(Type::i64);
    Expr size(out(), out().i32(0));
    for_each_candidate(
        space, [&](Expr start, Expr bytes) { size = size.apply(Op::umax, select(equal(address, start), bytes, 0)); });
    return size;
  }

  // Emits a `buffer` or a `buffer_size` that is safe for any array index. An index past the end of the array of buffers
  // gives the last buffer's address with a size of 0, so every access to it fails its check.
  Value ask_descriptor(Op op, const Instruction& like) {
    const uint32_t count = module_.interface.resources[like.attributes.index].count;
    const Expr element(out(), map(like.operands[0]));
    const Value answer = out().emit(op, {element.apply(Op::umin, count - 1)}, like.attributes);
    return op == Op::buffer ? answer : select(element < count, element.with(answer), 0);
  }

  Extent extent_of(Value base, Space space) {
    if (const std::optional<uint32_t> index = source().variable(base)) {
      const Variable& variable = module_.variables[*index];
      return {variable.name.empty() ? fmt::format("a {} array", kSpaceNames[static_cast<size_t>(variable.space)])
                                    : fmt::format("'{}'", variable.name),
              out().i32(variable.size)};
    }
    if (const Instruction* buffer = source().producer(base, Op::buffer)) {
      const Resource& resource = module_.interface.resources[buffer->attributes.index];
      const std::string name = resource.name.empty() ? "a buffer" : fmt::format("buffer '{}'", resource.name);
      return {fmt::format("{} (set {}, binding {})", name, resource.set, resource.binding),
              ask_descriptor(Op::buffer_size, *buffer)};
    }
    if (source().producer(base, Op::push_constants) == nullptr) return {"what it points into", size_at(base, space)};
    return {"the push constants", out().i32(kMaxPushConstantBytes)};
  }

  Expr fits_at(const Instruction& access, Expr start, Expr size) {
    const uint32_t overhang = source().access_bytes(access) - 1;
    return start < (size.apply(Op::umax, overhang) - overhang).resize_unsigned(start.type());
  }

  void check_offset(const Instruction& access, Value object) {
    const Extent extent = extent_of(object, access.attributes.space);
    std::vector<Value> operands = map_all(access.operands);
    Expr start = Expr(out(), operands[1]) + access.attributes.displacement;
    if (const Instruction* advance = advance_of_base(source(), access)) {
      const Expr distance(out(), map(advance->operands[1]));
      start = distance + start.resize_signed(Type::i64);
      // The access gets the object itself as its base, so that later passes can tell which object it reaches. The
      // distance moves into the 32-bit offset, where it fits whenever the check passes.
      operands[0] = map(object);
      operands[1] = distance.resize_unsigned(Type::i32) + distance.with(operands[1]);
    }
    const std::string format = fmt::format("at byte {} is outside {}, which has %u bytes",
                                           start.type() == Type::i64 ? "%ld" : "%u", escape_for_printf(extent.name));
    guard_access(access, operands, fits_at(access, start, start.with(extent.size)), {format, {start, extent.size}});
  }

  void check_address(const Instruction& access) {
    const Expr offset = Expr(out(), map(access.offset())) + access.attributes.displacement;
    const Expr address = offset.with(map(access.base())).as(Type::i64) + offset.resize_signed(Type::i64);
    Expr fits(out(), out().boolean(false));
    for_each_candidate(access.attributes.space,
                       [&](Expr start, Expr size) { fits = fits | fits_at(access, address - start, size); });
    guard_access(access, map_all(access.operands), fits,
                 {"at address 0x%lx is outside every buffer and variable", {address}});
  }

  void guard_access(const Instruction& access, std::span<const Value> operands, Value fits,
                    const Complaint& complaint) {
    const auto emit_access = [&] {
      bind_all(access.results, out().append(access.op, operands, source().types(access.results), access.attributes));
    };
    if (out().function().constant(fits) == 1) {
      emit_access();
      return;
    }
    guard(fits, access, emit_access, [&] {
      if (target_.bounds_checks == BoundsChecks::reported) report(access, complaint);
    });
  }

  void report(const Instruction& access, const Complaint& complaint) {
    std::vector<Message>& messages = module_.interface.messages;
    const std::string format = fmt::format(
        "{}: {} of {} bytes {}", escape_for_printf(module_.describe(access.location)),
        has(access.op, Property::writes) ? "a write" : "a read", source().access_bytes(access), complaint.format);
    out().append(Op::print, complaint.operands, {}, {.index = static_cast<uint32_t>(messages.size())});
    messages.push_back({Message::Kind::finding, format, out().function().types(complaint.operands)});
  }

  Module& module_;
  const Target& target_;
  ObjectStarts starts_;
  std::set<uint32_t> escaping_;
};

}  // namespace

void check_bounds(Module& module, const Target& target) {
  if (target.bounds_checks != BoundsChecks::none) rewrite_functions<BoundsChecker>(module, module, target);
}

}  // namespace lanewise
