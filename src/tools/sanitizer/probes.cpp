#include "tools/sanitizer/probes.h"

#include <fmt/format.h>

#include "analysis/objects.h"
#include "support/bits.h"
#include "tools/finding.h"

namespace lanewise::sanitizer {
namespace {

constexpr uint32_t kCacheLine = 64;

}  // namespace

Probes::Probes(Module& instrumented, Rewriter& rewriter, Builder& builder, const InstrumentOptions& what,
               const FlattenResult& flattened)
    : module(instrumented),
      source(instrumented.entry()),
      out(builder),
      request(what),
      flattening(flattened),
      rewriter_(rewriter) {
  if (flattening.helper_message) helper_flag_ = add_local();
  Interface& interface = module.interface;
  const auto add_resource = [&](uint32_t count) {
    const auto index = static_cast<uint32_t>(interface.resources.size());
    interface.resources.push_back({"sanitizer", UINT32_MAX, index, count});
    return index;
  };
  plan.thread_resource = add_resource(1);
  plan.clock_resource = add_resource(1);
  for (size_t resource = 0; resource < request.granules.size(); ++resource) {
    plan.first_planes.push_back(static_cast<uint32_t>(interface.resources.size()));
    for (uint32_t plane = 0; plane < kPlanes && request.granules[resource] != 0; ++plane)
      add_resource(interface.resources[resource].count);
  }
  plan.event_message = static_cast<uint32_t>(interface.messages.size());
  interface.messages.push_back({Message::Kind::output, "event", std::vector(kEventWords, Type::i32)});
}

std::string Probes::name_of(Value base) const {
  if (const std::optional<uint32_t> variable = source.variable(base)) {
    const std::string& name = module.variables[*variable].name;
    return name.empty() ? "a variable" : fmt::format("'{}'", name);
  }
  const Instruction* descriptor = source.producer(base, Op::buffer);
  return descriptor != nullptr ? label_of(module.interface.resources[descriptor->attributes.index]) : "memory";
}

uint32_t Probes::add_site(Site site) {
  site.location = out.location();
  plan.sites.push_back(std::move(site));
  return static_cast<uint32_t>(plan.sites.size() - 1);
}

void Probes::when(Expr condition, const std::function<void()>& action) const {
  if (out.function().constant(condition) == 0) return;
  out.begin_if(condition);
  action();
  out.emit_yield();
  out.end();
}

void Probes::emit_event(uint32_t site, std::vector<Value> operands, std::optional<Expr> is_defined) const {
  Expr first = is_defined ? select(*is_defined, number(site | kDefinedFlag), number(site)) : number(site);
  if (helper_flag_) first = first | get(*helper_flag_);
  operands.insert(operands.begin(), {first, query(Op::local_index)});
  operands.resize(kEventWords, out.i32(0));
  out.append(Op::print, operands, {}, {.index = plan.event_message});
}

ValueRange Probes::find_texel(std::span<const Value> texel) const {
  return out.append(Op::image_texel, rewriter_.map_all(texel), std::array{Type::ptr, Type::i32, Type::i1});
}

void Probes::set_helper(Expr is_helper) const {
  if (helper_flag_) set(*helper_flag_, select(is_helper, number(kHelperFlag), 0));
}

void Probes::unless_helper(const std::function<void()>& action) const {
  helper_flag_ ? when(equal(get(*helper_flag_), 0), action) : action();
}

uint32_t Probes::reserve(uint32_t bytes) {
  const uint32_t start = align_up(std::max(plan.thread_bytes, plan.kept_bytes), kCacheLine);
  plan.thread_bytes = start + bytes;
  return start;
}

Expr Probes::load(Value base, Expr offset, uint32_t displacement, Type type) const {
  return {out, out.load(type, base, offset, {.displacement = displacement})};
}

void Probes::store(Value base, Expr offset, uint32_t displacement, Value value) const {
  out.store(base, offset, {&value, 1}, {.displacement = displacement});
}

Expr Probes::get(uint32_t local) const { return {out, out.load(Type::i32, out.address(local), out.i32(0), kPrivate)}; }

void Probes::set(uint32_t local, Value value) const {
  out.store(out.address(local), out.i32(0), {&value, 1}, kPrivate);
}

std::vector<uint32_t> granules_of_variables(const Module& module) {
  const Function& function = module.entry();
  std::vector<uint32_t> granules(module.variables.size());
  for (const Instruction& it : function) {
    const std::optional<uint32_t> variable = accessed_variable(function, it);
    if (!variable) continue;
    uint32_t& granule = granules[*variable];
    granule = std::min(granule != 0 ? granule : kCellBytes, byte_size(function.access_type(it)));
  }
  return granules;
}

Expr cell_at(Expr offset, uint32_t granule) { return offset << trailing_zeros(kCellBytes / granule); }

}  // namespace lanewise::sanitizer
