#pragma once

#include <map>

#include "backend/xe/emitter.h"
#include "backend/xe/isa/binary.h"

namespace lanewise::xe {

// What a thread gets from whoever launches it, and what it derives from that once. The payload and the binding table
// list only what is asked for, in that order.
class Inputs {
 public:
  Inputs(Emitter& out, Selected& selected, Binary& binary);

  // Nothing if the payload or the binding table is full.
  std::optional<View> push_constant(uint32_t byte);
  std::optional<uint8_t> surface(HostBuffer buffer);

  View workgroup_count(uint32_t axis);
  std::array<View, 2> address_of(HostBuffer buffer);
  View size_of(HostBuffer buffer);
  View local_index() const { return local_index_; }
  // Where a lane's private memory starts in its thread's scratch space.
  View private_base(uint32_t bytes_for_each_lane);
  View barrier_payload();

  // Adds the instructions that define all of those, now that they are known.
  void finish();

 private:
  // The first of these, which lie side by side.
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
