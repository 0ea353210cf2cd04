#pragma once

#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ir/instruction.h"
#include "support/arena.h"

namespace lanewise {

// Holds what a function records about each value: its type and where it comes from.
struct ValueInfo {
  enum class Kind : uint8_t { constant, address, result, parameter };
  Type type = Type::i32;
  Kind kind = Kind::constant;
  Position definition = kNowhere;  // constants and addresses have none, and are in scope everywhere
  Bits bits = 0;                   // a constant's value, or the index of an address's variable
};

// A Builder writes a function once, in program order, and nothing changes it afterwards: a pass builds a new one.
// So an analysis can never be stale. The first instruction is the `function` construct, which holds the rest.
class Function {
 public:
  // Iterates over the instructions directly in a region, skipping those nested in them.
  class Children {
   public:
    class Iterator {
     public:
      using value_type = Instruction;
      using difference_type = std::ptrdiff_t;
      Iterator() = default;
      Iterator(const Function* function, Position position) : function_(function), position_(position) {}
      const Instruction& operator*() const { return (*function_)[position_]; }
      Iterator& operator++() { return *this = {function_, (**this).end}; }
      Iterator operator++(int) { return std::exchange(*this, {function_, (**this).end}); }
      bool operator==(const Iterator&) const = default;

     private:
      const Function* function_ = nullptr;
      Position position_ = 0;
    };

    Children(const Function& function, Region region) : function_(&function), region_(region) {}
    Iterator begin() const { return {function_, region_.begin}; }
    Iterator end() const { return {function_, region_.end}; }

   private:
    const Function* function_;
    Region region_;
  };

  const std::string& name() const { return name_; }
  uint32_t size() const { return static_cast<uint32_t>(instructions_.size()); }
  const Instruction& operator[](Position position) const { return instructions_[position]; }
  const Instruction& root() const { return instructions_.front(); }

  // Iterating over a function visits every instruction, at any depth.
  auto begin() const { return instructions_.begin(); }
  auto end() const { return instructions_.end(); }
  auto all_in(Region region) const { return std::ranges::subrange(begin() + region.begin, begin() + region.end); }
  Children children(Region region) const { return {*this, region}; }
  const Instruction& terminator(Region region) const { return instructions_[region.end - 1]; }

  // Returns the region of `construct` that holds this position.
  static Region region_around(const Instruction& construct, Position position) {
    return position < construct.else_begin ? construct.body() : construct.else_body();
  }
  // Lists the breaks whose target is `construct`, in program order. Those that go on to an outer construct are left
  // out.
  std::vector<const Instruction*> breaks_to(const Instruction& construct) const;
  bool is_in_scope(Value value, Position user) const;
  bool is_in_loop(const Instruction& instruction) const;

  size_t value_count() const { return values_.size(); }
  const ValueInfo& info(Value value) const { return values_[index_of(value)]; }
  Type type(Value value) const { return info(value).type; }
  template <class Values>
  std::vector<Type> types(const Values& values) const {
    std::vector<Type> types;
    types.reserve(values.size());
    for (const Value value : values) types.push_back(type(value));
    return types;
  }
  std::optional<Bits> constant(Value value) const;
  // If the value is the address of a variable, returns that variable's index.
  std::optional<uint32_t> variable(Value value) const;
  // Returns the instruction that computes `value` if it is an `op`, and otherwise null.
  const Instruction* producer(Value value, Op op) const;
  // These give the type of the values that a memory access moves, their number, and their total size.
  Type access_type(const Instruction& access) const;
  static uint32_t access_count(const Instruction& access);
  uint32_t access_bytes(const Instruction& access) const {
    return access_count(access) * byte_size(access_type(access));
  }

 private:
  friend class Builder;

  std::string name_;
  std::deque<Instruction, ArenaAllocator<Instruction>> instructions_;  // references stay valid while it grows
  std::vector<ValueInfo> values_;
  Arena operands_;
};

// Holds one T for each value of a function.
template <class T>
class ValueMap {
 public:
  explicit ValueMap(const Function& function, const T& initial = T{}) : items_(function.value_count(), initial) {}
  decltype(auto) operator[](Value value) { return items_[index_of(value)]; }
  decltype(auto) operator[](Value value) const { return items_[index_of(value)]; }

 private:
  std::vector<T> items_;
};

}  // namespace lanewise
