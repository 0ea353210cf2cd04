#include "target/rdna/simulator/semantics.h"

namespace lanewise::rdna::sim {

const Semantics& semantics_of(Opcode opcode) {
  static const std::unique_ptr<SemanticsTable> kTable = [] {
    auto table = std::make_unique<SemanticsTable>();
    for (const auto add : {add_scalar_alu, add_control, add_integers, add_floats, add_conversions, add_division,
                           add_comparisons, add_packed, add_cross_lane, add_memory})
      add(*table);
    return table;
  }();
  return (*kTable)[opcode];
}

}  // namespace lanewise::rdna::sim
