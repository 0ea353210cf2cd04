#include "tools/sanitizer/probes.h"

#include <fmt/format.h>

#include "analysis/objects.h"
#include "support/lines.h"
#include "tools/finding.h"

namespace lanewise::sanitizer {

Probes::Probes(Module& instrumented, Rewriter& rewriter, Builder& builder, const InstrumentRequest& what,
               InstrumentedLayout& layout)
    : module(instrumented),
      source(instrumented.entry()),
      out(builder),
      request(what),
      flattening(what.flattening),
      plan(layout),
      rewriter_(rewriter) {}

Expr Probes::address_of(const Instruction& access) const {
  const Expr base = map(access.base()).as(Type::i64);
  return base + offset_of(access).resize_signed(Type::i64);
}

std::string Probes::name_of(Value base) const {
  if (const std::optional<uint32_t> variable = source.variable(base)) {
    const std::string& name = module.variables[*variable].name;
    const std::string_view space = kSpaceNames[static_cast<size_t>(module.variables[*variable].space)];
    return name.empty() ? fmt::format("a {} variable", space) : fmt::format("'{}'", name);
  }
  const Instruction* descriptor = source.producer(base, Op::buffer);
  return descriptor != nullptr ? label_of(module.interface.resources[descriptor->attributes.index]) : "memory";
}

void Probes::when(Expr condition, const std::function<void()>& action) const {
  if (out.function().constant(condition) == 0) return;
  out.begin_if(condition);
  action();
  out.emit_yield();
  out.end();
}

Expr Probes::choose(Expr condition, Type type, const std::function<Expr()>& yes,
                    const std::function<Expr()>& no) const {
  out.begin_if(condition, std::array{type});
  out.emit_yield(std::array<Value, 1>{yes()});
  out.begin_else();
  out.emit_yield(std::array<Value, 1>{no()});
  return {out, out.end()[0]};
}

ValueRange Probes::find_texel(std::span<const Value> texel) const {
  return out.append(Op::image_texel, rewriter_.map_all(texel), std::array{Type::ptr, Type::i32, Type::i1});
}

uint32_t Probes::add_site(Site site) {
  site.location = out.location();
  plan.sites.push_back(std::move(site));
  return static_cast<uint32_t>(plan.sites.size() - 1);
}

void Probes::emit_event(uint32_t site, std::vector<Value> operands, std::optional<Expr> is_defined) const {
  Expr flags = number(static_cast<uint32_t>(operands.size()));
  if (is_defined) flags = select(*is_defined, flags | Event::kDefinedFlag, flags);
  if (plan.helper_flag) flags = flags | get(*plan.helper_flag);
  operands.insert(operands.begin(), {out.constant(Type::ptr, 0), flags});
  trace(Role::event, site, std::move(operands));
}

void Probes::trace(Role role, size_t index, std::vector<Value> operands) const {
  if (operands.empty()) operands = {out.constant(Type::ptr, 0), number(0)};
  out.append(Op::trace, operands, {},
             {.index = static_cast<uint32_t>(index << kRoleBits) | static_cast<uint32_t>(role)});
}

void Probes::set_helper(Expr is_helper) const {
  if (plan.helper_flag) set(*plan.helper_flag, select(is_helper, number(Event::kHelperFlag), 0));
}

void Probes::unless_helper(const std::function<void()>& action) const {
  plan.helper_flag ? when(equal(get(*plan.helper_flag), 0), action) : action();
}

uint32_t Probes::reserve(uint32_t bytes) {
  const uint32_t start = align_up<uint32_t>(plan.thread_bytes, kLineBytes);
  plan.thread_bytes = start + bytes;
  return start;
}

Expr Probes::load(Value base, Expr offset, uint32_t displacement, Type type) const {
  return {out, out.load(type, base, offset, {.displacement = displacement, .is_trusted = true})};
}

void Probes::store(Value base, Expr offset, uint32_t displacement, Value value) const {
  out.store(base, offset, {&value, 1}, {.displacement = displacement, .is_trusted = true});
}

Expr Probes::get(uint32_t local) const { return {out, out.load(Type::i32, out.address(local), out.i32(0), kPrivate)}; }

void Probes::set(uint32_t local, Value value) const {
  out.store(out.address(local), out.i32(0), {&value, 1}, kPrivate);
}

bool reads_memory(const Instruction& it) {
  return has(it.op, Property::access | Property::image) && has(it.op, Property::reads) && !it.attributes.is_trusted &&
         it.op != Op::image_level;
}

const Instruction* descriptor_used_by(const Function& function, const Instruction& it) {
  const Instruction* texel = function.producer(it.operands[0], Op::image_texel);
  return function.producer((texel != nullptr ? *texel : it).operands[0], Op::buffer);
}

bool has_unknown_base(const Function& function, const Instruction& access) {
  const Instruction* advance = advance_of_base(function, access);
  const auto comes_from = [&](Op op) { return function.producer(access.base(), op) != nullptr; };
  const bool is_argument =
      comes_from(Op::push_constants) ||
      (advance != nullptr && function.producer(advance->operands[0], Op::push_constants) != nullptr);
  return !function.variable(access.base()) && !comes_from(Op::buffer) && !comes_from(Op::image_texel) && !is_argument;
}

}  // namespace lanewise::sanitizer
