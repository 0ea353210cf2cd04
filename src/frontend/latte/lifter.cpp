#include "frontend/latte/lifter.h"

#include <fmt/format.h>

#include <algorithm>

namespace lanewise::latte {
namespace {

uint32_t count_reachable_gprs(const Header* header, const Summary& summary) {
  // An indexed write can reach registers that no instruction names, so without a header to give their number, all the
  // GPRs count as reachable.
  const uint32_t declared =
      header != nullptr ? header->registers[0] & 0xff : (summary.gprs_written.is_indexed ? kGprCount : 0);
  uint32_t count = declared;
  for (const Summary::Vectors* vectors : {&summary.gprs_read, &summary.gprs_written}) {
    if (declared == 0 && !vectors->direct.empty()) count = std::max(count, *vectors->direct.rbegin() + 1);
  }
  return std::min(count, kGprCount);
}

bool shares_samplers(const Summary& summary) {
  return std::ranges::any_of(summary.samplings, [](const auto& pair) { return pair.first != pair.second; });
}

}  // namespace

Machine::Machine(const Binary& binary, const Unpacked& main_program, const Unpacked* fetch_shader,
                 const Options& options)
    : header(binary.header ? &*binary.header : nullptr),
      main(main_program),
      fetcher(fetch_shader),
      has_plain_products(options.plain_products),
      resources(shader, header, shares_samplers(main.summary)),
      reachable_gprs(count_reachable_gprs(header, main.summary)) {
  shader.module.interface.stage = binary.kind == ProgramKind::pixel ? Stage::fragment : Stage::vertex;
}

uint32_t Machine::add_vector(std::string name) {
  return shader.module.add_variable({.name = std::move(name), .size = kVectorBytes});
}

Expr Lifter::load(uint32_t variable, uint32_t channel) const {
  return {out, out.load(Type::i32, out.address(variable), out.i32(kWordBytes * channel), kPrivate)};
}

void Lifter::store(uint32_t variable, uint32_t channel, Expr value) const {
  out.store(out.address(variable), out.i32(kWordBytes * channel), std::array<Value, 1>{value.as(Type::i32)}, kPrivate);
}

uint32_t Lifter::variable_of(uint32_t gpr) {
  const auto [entry, is_new] = machine.gprs.try_emplace(gpr);
  if (is_new) entry->second = machine.add_vector(fmt::format("R{}", gpr));
  return entry->second;
}

uint32_t Lifter::variable_of(Special special) {
  const auto [entry, is_new] = machine.specials.try_emplace(special);
  if (is_new) entry->second = machine.add_vector("special");
  return entry->second;
}

Expr Lifter::read(Special special, uint32_t channel) { return load(variable_of(special), channel); }

void Lifter::write(Special special, uint32_t channel, Expr value) { store(variable_of(special), channel, value); }

Expr Lifter::index(Index index) {
  return index == Index::loop ? read(Special::loop_index) : read(Special::address, static_cast<uint32_t>(index));
}

Lifter::Place Lifter::place_of(const Gpr& gpr) {
  return {gpr.number, gpr.index != Index::none ? std::optional(index(gpr.index)) : std::nullopt};
}

// The program does not give an array's bounds, so an indexed read selects among all the reachable registers. Selects
// let the registers become SSA values, and later passes remove those that the index's range rules out.
Expr Lifter::read(const Place& place, uint32_t channel) {
  Expr value = load(variable_of(place.number), channel);
  for (uint32_t gpr = 0; place.index && gpr < machine.reachable_gprs; ++gpr) {
    if (gpr != place.number)
      value = select(equal(*place.index, integer(gpr - place.number)), load(variable_of(gpr), channel), value);
  }
  return value;
}

void Lifter::write(const Place& place, uint32_t channel, Expr value) {
  if (!place.index) store(variable_of(place.number), channel, value);
  for (uint32_t gpr = 0; place.index && gpr < machine.reachable_gprs; ++gpr) {
    const Expr is_chosen = equal(*place.index, integer(gpr - place.number));
    store(variable_of(gpr), channel, select(is_chosen, value.as(Type::i32), load(variable_of(gpr), channel)));
  }
}

Exprs Lifter::gather(const Gpr& gpr, const Swizzle& swizzle, Expr one) {
  const Place place = place_of(gpr);
  Exprs values;
  for (const Selector selector : swizzle) {
    const Expr constant = selector == Selector::one ? one.as(Type::i32) : integer(0);
    values.push_back(selector <= Selector::w ? read(place, static_cast<uint32_t>(selector)) : constant);
  }
  return values;
}

void Lifter::scatter(const Gpr& gpr, const Swizzle& swizzle, std::span<const Expr> values, Expr one) {
  const Place place = place_of(gpr);
  for (uint32_t channel = 0; channel < kChannels; ++channel) {
    const auto selector = static_cast<size_t>(swizzle[channel]);
    const Expr constant = swizzle[channel] == Selector::one ? one : integer(0);
    if (swizzle[channel] != Selector::masked)
      write(place, channel, selector < values.size() ? values[selector] : constant);
  }
}

// Emits `action` inside an `if`. The `if` is emitted even for a constant condition, so that more code can follow when
// the action ends in a break.
void Lifter::when(Expr condition, const std::function<void()>& action) {
  out.begin_if(condition);
  action();
  out.emit_yield();
  out.end();
}

void Lifter::kill(Expr condition) {
  if (!machine.is_pixel()) return;
  when(condition, [&] {
    out.append(Op::demote, {}, {});
    if (!needs_helpers) out.emit_unreachable();
  });
}

}  // namespace lanewise::latte
