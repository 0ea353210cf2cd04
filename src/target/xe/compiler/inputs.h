#pragma once

#include <map>

#include "target/xe/compiler/emitter.h"
#include "target/xe/isa/binary.h"

namespace lanewise::xe {

// The values that a thread gets from whoever launches it, and those that it derives from them once. The payload and the
// binding table list only what selection asks for, in the order that it asks.
class Inputs {
 public:
  Inputs(Emitter& out, Selected& selected, Binary& binary);

  // These return nothing if the payload or the binding table is full.
  std::optional<View> push_constant(uint32_t byte);
  std::optional<uint8_t> surface(HostBuffer buffer);

  View workgroup_count(uint32_t axis);
  Words address_of(HostBuffer buffer);
  View size_of(HostBuffer buffer);
  View local_index() const { return local_index_; }
  // Where a lane's private memory starts in its thread's scratch space.
  View private_base(uint32_t bytes_for_each_lane);
  View barrier_payload();

  // Adds the instructions that define the inputs, once selection has asked for all that it needs.
  void finish();

 private:
  // Adds these words to the payload side by side, and returns the index of the first. Only the first word is looked
  // up: if an earlier call began with it, nothing is added.
  size_t place_of(std::initializer_list<PayloadWord> words);
  void load_payload();

  Emitter& out_;
  Selected& selected_;
  Binary& binary_;
  View local_index_;
  std::vector<View> words_;
  std::map<PayloadWord, size_t> places_;
  std::map<HostBuffer, uint8_t> surfaces_;
  std::optional<View> private_base_;
  std::optional<View> barrier_payload_;
};

}  // namespace lanewise::xe
