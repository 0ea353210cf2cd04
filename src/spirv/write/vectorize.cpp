// Packs grow in two phases: backwards through the operands of instructions that take a vector, and then forwards
// through the users of those that give one.

#include "spirv/write/vectorize.h"

#include <algorithm>

#include "analysis/joins.h"
#include "ir/sampling.h"
#include "spirv/write/memory.h"

namespace lanewise::to_spirv {
namespace {

constexpr size_t kMostLanes = 4;
constexpr size_t kMostUsers = 32;  // the most users of one value that are tried
constexpr uint32_t kLikeEnough = 4;

bool is_phi(const Function& function, Value value) {
  const Position definition = function.info(value).definition;
  return definition != kNowhere && has(function[definition].op, Property::construct);
}

}  // namespace

Vectors::Vectors(const Shader& shader, Formulas& formulas)
    : shader_(shader),
      function_(shader.module.entry()),
      formulas_(formulas),
      pack_indices_(function_),
      users_(function_),
      visits_(function_.size()) {
  for (const Value value : ValueRange(0, function_.value_count())) {
    pack_indices_[value] = index_of(value);
    packs_.push_back({value});
  }
  find_runs();
  find_live_values();
  for (const Instruction& it : function_) {
    for (const ValueRange values : {it.results, it.parameters}) {
      for (const Value value : values) {
        const Formula* formula = formulas.of(value);
        if (formula != nullptr && is_live_[it.position] && formula->width == 1) {
          for (const Value operand : formula->operands) users_[operand].push_back(value);
        } else if (is_phi(function_, value)) {
          for (const Value incoming : incoming_values(function_, value)) users_[incoming].push_back(value);
        }
      }
    }
  }
  grow_from_consumers();
  grow_from_producers();
}

std::vector<Pack> Vectors::packs_among(ValueRange values) const {
  std::vector<Pack> packs;
  for (const Value value : values) {
    if (pack_of(value)[0] == value) packs.push_back(pack_of(value));
  }
  return packs;
}

bool Vectors::are_alike(Value a, Value b) const {
  const ValueInfo& first = function_.info(a);
  const ValueInfo& second = function_.info(b);
  if (a == b || first.type != second.type || first.type == Type::ptr || first.kind != second.kind) return false;
  if (is_phi(function_, a)) return first.definition == second.definition;
  const Formula* x = formulas_.of(a);
  const Formula* y = formulas_.of(b);
  if (x == nullptr || y == nullptr || x->spelling != y->spelling || x->width != 1 || y->width != 1) return false;
  return run_ends_[first.definition] == run_ends_[second.definition] &&
         function_.type(x->operands[0]) == function_.type(y->operands[0]);
}

bool Vectors::join(const Pack& pack) {
  const bool are_phis = is_phi(function_, pack[0]);
  if (pack.size() < 2 || (!are_phis && would_make_a_cycle(pack))) return false;
  for (const Value value : pack) pack_indices_[value] = static_cast<uint32_t>(packs_.size());
  packs_.push_back(pack);
  if (are_phis) {
    // These values are a construct's results or parameters. The values that each jump passes for them become candidates
    // for another pack.
    const size_t first = wanted_.size();
    for (const Value value : pack) {
      const std::vector<Value> incoming = incoming_values(function_, value);
      wanted_.resize(first + incoming.size());
      for (size_t i = 0; i < incoming.size(); ++i) wanted_[first + i].push_back(incoming[i]);
    }
    return true;
  }
  for (const Value value : std::span(pack).subspan(1)) formulas_.align(value, pack[0]);
  for (size_t i = 0; i < formulas_.of(pack[0])->operands.size(); ++i) {
    Pack& operands = wanted_.emplace_back();
    for (const Value value : pack) operands.push_back(formulas_.of(value)->operands[i]);
  }
  return true;
}

void Vectors::grow_towards_operands(std::span<const Value> wanted) {
  wanted_.emplace_back(wanted.begin(), wanted.end());
  // The search is breadth first, so a value that could join several packs joins the one nearest to where the search
  // began.
  for (size_t next = 0; next < wanted_.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
    const Pack lanes = wanted_[next];
    for (size_t first = 0; first < lanes.size(); ++first) {
      Pack pack = {lanes[first]};
      for (const Value other : std::span(lanes).subspan(first + 1)) {
        const bool is_free = is_alone(pack[0]) && is_alone(other) && std::ranges::count(pack, other) == 0;
        if (is_free && are_alike(pack[0], other) && formulas_.likeness(pack[0], other) >= kLikeEnough)
          pack.push_back(other);
      }
      join(pack);
    }
  }
  wanted_.clear();
}

void Vectors::grow_from_consumers() {
  Pack outputs;
  for (const Instruction& it : std::views::reverse(function_)) {
    const Formula* formula = it.results.size() == 1 ? formulas_.of(it.result()) : nullptr;
    if (!is_live_[it.position]) continue;
    if (it.op == Op::output) {
      outputs.insert(outputs.begin(), it.operands[0]);
      if (PortComponent::from(it.attributes.index).component == 0 || outputs.size() == kMostLanes)
        grow_towards_operands(std::exchange(outputs, {}));
    } else if (it.op == Op::image_store) {
      grow_towards_operands(it.operands.last(kMostLanes));
    } else if (it.op == Op::image_load) {
      grow_towards_operands(it.operands.subspan(1, 3));
    } else if (has(it.op, Property::image) && it.op != Op::image_size && it.op != Op::image_texel) {
      const SampleOperands<Value> operands{it.operands};
      grow_towards_operands(operands.coordinates());
      for (size_t axis = 0; axis < 2 && it.op == Op::image_sample_gradients; ++axis)
        grow_towards_operands(operands.gradient(axis));
    }
    for (size_t i = 0; formula != nullptr && formula->width > 1 && i < formula->operand_count(); ++i)
      grow_towards_operands(formula->operand(i));
  }
}

// Makes new packs from the users of a vector's components. Each user of one component is packed with the most similar
// user of each later component.
void Vectors::grow_towards_users(const Pack& vector) {
  const auto first_users = [&](Value value) {
    return std::span(users_[value]).first(std::min(users_[value].size(), kMostUsers));
  };
  for (size_t lane = 0; lane + 1 < vector.size(); ++lane) {
    for (const Value first : first_users(vector[lane])) {
      Pack pack = {first};
      for (size_t later = lane + 1; later < vector.size() && is_alone(first); ++later) {
        const auto likeness = [&](Value it) {
          return is_alone(it) && std::ranges::count(pack, it) == 0 && are_alike(first, it)
                     ? formulas_.likeness_of_all(first, it)
                     : 0;
        };
        const std::span<const Value> users = first_users(vector[later]);
        const auto best = std::ranges::max_element(users, {}, likeness);
        if (best != users.end() && likeness(*best) != 0) pack.push_back(*best);
      }
      if (join(pack)) grow_towards_operands({});
    }
  }
}

void Vectors::grow_from_producers() {
  std::map<uint64_t, std::map<uint32_t, Value>> given;
  for (const Value value : ValueRange(0, function_.value_count())) {
    const Origin& origin = formulas_.origin(value);
    if (origin.is_direct) given[origin.vector].emplace(origin.component, value);
  }
  size_t next = function_.value_count();
  for (const auto& [vector, components] : given) {
    Pack lanes;
    for (const auto& [component, value] : components) lanes.push_back(value);
    grow_towards_users(lanes);
  }
  for (; next < packs_.size(); ++next) grow_towards_users(Pack(packs_[next]));
}

}  // namespace lanewise::to_spirv
