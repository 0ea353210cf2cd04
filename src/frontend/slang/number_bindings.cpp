// Gives each resource a binding of its own. In HLSL, t0, u0, b0 and s0 are four registers, but Slang makes all of them
// binding 0. Within a set, numbers are given in four rounds, each in the order of declaration:
//
//  1. A resource with [[vk::binding]] has that number. Two may share one, as they may in GLSL.
//  2. A resource with a register has the register's number, unless a resource that is in use has it already.
//  3. A resource with neither takes the lowest number that no declaration names. A .slang file keeps Slang's choice.
//  4. A resource whose register's number was taken gets the lowest such number too.

#include <algorithm>

#include "frontend/slang/module.h"

namespace lanewise::slang {
namespace {

using Slot = std::pair<uint32_t, uint32_t>;  // These are a set and a binding.

// Says how a resource asks for its number. The values are in the order of the four rounds above.
enum class Claim : uint8_t { binding, register_, none, displaced };

// Describes a shader resource that needs a binding, and the slot that it has so far.
struct Resource {
  size_t position = 0;  // This orders resources as the source declares them.
  Slot slot;
  std::string name;
  Claim claim = Claim::none;

  auto operator<=>(const Resource&) const = default;
};

// Returns the index of the shader parameter that a SPIR-V variable comes from. A variable for part of a parameter is
// named PARAMETER.PART, and Slang gathers the plain global variables into one block, `globalParams`.
size_t position_of(const std::string& variable, const Json& parameters) {
  const auto is_its = [&](const Json& parameter) {
    return variable == "globalParams" ? parameter.value("/binding/kind"_json_pointer, "") == "uniform"
                                      : parameter.value("name", "") == variable.substr(0, variable.find('.'));
  };
  return std::find_if(parameters.begin(), parameters.end(), is_its) - parameters.begin();
}

Claim claim_of(const std::string& name, const Placements& placements, Language language) {
  if (placements.bindings.contains(name)) return Claim::binding;
  return placements.registers.contains(name) || language == Language::slang ? Claim::register_ : Claim::none;
}

// Returns the slots that the source's declarations name. They are reserved even if the entry point does not use those
// resources.
std::set<Slot> named_slots(const Json& parameters, const Placements& placements, Language language) {
  std::set<Slot> slots;
  for (const Json& parameter : parameters) {
    const Json binding = parameter.value("binding", Json::object());
    if (binding.value("kind", "") == "descriptorTableSlot" &&
        claim_of(parameter.value("name", ""), placements, language) != Claim::none) {
      slots.emplace(binding.value("space", 0U), binding.value("index", 0U));
    }
  }
  return slots;
}

}  // namespace

void number_bindings(const SpirvModule& module, const Json& parameters, const Placements& placements,
                     Language language) {
  // One resource may have several variables. A ByteAddressBuffer has one for each type that is read from it.
  std::map<Resource, std::vector<uint32_t*>> resources;
  for (const spirv::Words& it : module.instructions()) {
    uint32_t* binding =
        it.op == spv::Op::OpVariable ? module.decoration(spv::Decoration::Binding, {it.result()}) : nullptr;
    if (binding == nullptr) continue;
    const uint32_t* set = module.decoration(spv::Decoration::DescriptorSet, {it.result()});
    const std::string name = module.name({it.result()});
    // An append buffer's register belongs to its elements, so its counter is numbered like a resource without a
    // register.
    const Claim claim = language == Language::hlsl && name.ends_with(".counter")
                            ? Claim::none
                            : claim_of(name.substr(0, name.find('.')), placements, language);
    resources[{position_of(name, parameters), {set != nullptr ? *set : 0, *binding}, name, claim}].push_back(binding);
  }

  std::set<Slot> taken;
  std::set<const Resource*> displaced;
  for (const Claim claim : {Claim::binding, Claim::register_}) {
    for (const auto& [resource, numbers] : resources) {
      const bool is_taken = resource.claim == claim && !taken.insert(resource.slot).second;
      if (is_taken && claim == Claim::register_) displaced.insert(&resource);
    }
  }
  taken.merge(named_slots(parameters, placements, language));
  for (const Claim claim : {Claim::none, Claim::displaced}) {
    for (const auto& [resource, numbers] : resources) {
      if ((displaced.contains(&resource) ? Claim::displaced : resource.claim) != claim) continue;
      Slot slot = {resource.slot.first, 0};
      while (!taken.insert(slot).second) ++slot.second;
      for (uint32_t* number : numbers) *number = slot.second;
    }
  }
}

}  // namespace lanewise::slang
