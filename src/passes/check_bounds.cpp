// Before: calls are inlined, so most accesses name their buffer or variable.
// After: if the target asks for checks, an access outside its buffer or variable is skipped, and such a read gives 0.
// The target may also ask for it to be reported as a finding.

#include "ir/expression.h"
#include "ir/rewriter.h"
#include "passes/passes.h"
#include "support/error.h"

namespace lanewise {
namespace {

std::string escape_for_printf(std::string_view text) {
  std::string escaped;
  for (const char character : text) escaped.append(character == '%' ? 2 : 1, character);
  return escaped;
}

class BoundsChecker final : public Rewriter {
 public:
  BoundsChecker(const Function& source, Module& module, const Target& target)
      : Rewriter(source), module_(module), reports_(target.bounds_checks == BoundsChecks::reported) {}

 protected:
  void visit(const Instruction& instruction) override {
    if (instruction.op == Op::buffer || instruction.op == Op::buffer_size) {
      bind(instruction.result(), ask_descriptor(instruction.op, instruction));
    } else if (has(instruction.op, Property::access) && !instruction.attributes.is_trusted &&
               has_bounds(object_of(instruction))) {
      guard(instruction);
    } else {
      copy(instruction);
    }
  }

 private:
  struct Extent {
    std::string name;
    Value size;
  };

  // A kernel's pointer is its object's start, advanced by a 64-bit distance.
  Value object_of(const Instruction& access) const {
    const Instruction* advance = source().producer(access.base(), Op::advance);
    return advance != nullptr ? advance->operands[0] : access.base();
  }

  // A physical address has no bounds, and a texel has been checked already. A kernel's pointer of unknown origin may
  // point into the middle of anything.
  bool has_bounds(Value base) const {
    if (module_.interface.stage == Stage::kernel)
      return source().variable(base) || source().producer(base, Op::buffer) != nullptr;
    return source().producer(base, Op::bitcast) == nullptr && source().producer(base, Op::image_texel) == nullptr;
  }

  // A pointer that was chosen at run time has the size of whatever starts at its base.
  Value size_at(Value base, Space space) {
    const Expr address = Expr(out(), map(base)).as(Type::i64);
    Expr size(out(), out().i32(0));
    const auto consider = [&](Value start, Value bytes) {
      size = size.apply(Op::umax, select(equal(address, address.with(start).as(Type::i64)), size.with(bytes), 0));
    };
    for (uint32_t i = 0; i < module_.variables.size(); ++i) {
      if (module_.variables[i].space == space) consider(out().address(i), out().i32(module_.variables[i].size));
    }
    for (uint32_t i = 0; i < module_.interface.resources.size() && space == Space::buffer; ++i) {
      for (uint32_t element = 0; element < module_.interface.resources[i].count; ++element) {
        const auto ask = [&](Op op) { return out().emit(op, {out().i32(element)}, {.index = i}); };
        const Value start = ask(Op::buffer);
        consider(start, ask(Op::buffer_size));
      }
    }
    return size;
  }

  // An element past the end of an array of buffers is an empty buffer.
  Value ask_descriptor(Op op, const Instruction& like) {
    const uint32_t count = module_.interface.resources[like.attributes.index].count;
    const Expr element(out(), map(like.operands[0]));
    const Value answer = out().emit(op, {element.apply(Op::umin, count - 1)}, like.attributes);
    return op == Op::buffer ? answer : select(element < count, element.with(answer), 0);
  }

  Extent extent_of(Value base, Space space) {
    if (const std::optional<uint32_t> index = source().variable(base)) {
      const Variable& variable = module_.variables[*index];
      return {variable.name.empty() ? "an array" : fmt::format("'{}'", variable.name), out().i32(variable.size)};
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

  void guard(const Instruction& access) {
    const Extent extent = extent_of(object_of(access), access.attributes.space);
    std::vector<Value> operands = map_all(access.operands);
    Expr start = Expr(out(), operands[1]) + access.attributes.displacement;
    if (const Instruction* advance = source().producer(access.base(), Op::advance)) {
      const Expr distance(out(), map(advance->operands[1]));
      start = distance + start.resize_signed(Type::i64);
      // Later passes look for the object in the base, and within its bounds the low word is the whole distance.
      operands[0] = map(object_of(access));
      operands[1] = distance.resize_unsigned(Type::i32) + distance.with(operands[1]);
    }
    const uint32_t overhang = source().access_bytes(access) - 1;
    const Expr end = start.with(extent.size).apply(Op::umax, overhang) - overhang;
    const Expr fits = start < end.resize_unsigned(start.type());
    const std::vector<Type> types = source().types(access.results);
    const auto emit_access = [&] {
      bind_all(access.results, out().append(access.op, operands, types, access.attributes));
    };
    if (out().function().constant(fits) == 1) {
      emit_access();
      return;
    }
    out().begin_if(fits, types);
    emit_access();
    out().emit_yield(map_all(access.results));
    out().begin_else();
    if (reports_) report(access, extent, start);
    std::vector<Value> zeros;
    zeros.reserve(types.size());
    for (const Type type : types) zeros.push_back(out().constant(type, 0));
    out().emit_yield(zeros);
    bind_all(access.results, out().end());
  }

  void report(const Instruction& access, const Extent& extent, Value start) {
    std::vector<Message>& messages = module_.interface.messages;
    const Type type = out().type(start);
    const std::string format = fmt::format(
        "{}: {} of {} bytes at byte {} is outside {}, which has %u bytes",
        escape_for_printf(module_.describe(access.location)), has(access.op, Property::writes) ? "a write" : "a read",
        source().access_bytes(access), type == Type::i64 ? "%ld" : "%u", escape_for_printf(extent.name));
    out().append(Op::print, std::array{start, extent.size}, {}, {.index = static_cast<uint32_t>(messages.size())});
    messages.push_back({Message::Kind::finding, format, {type, Type::i32}});
  }

  Module& module_;
  bool reports_;
};

}  // namespace

void check_bounds(Module& module, const Target& target) {
  if (target.bounds_checks != BoundsChecks::none) rewrite_functions<BoundsChecker>(module, module, target);
}

}  // namespace lanewise
