#pragma once

#include "target/cpu/isa.h"

namespace llvm {
class MachineFunction;
}  // namespace llvm

namespace lanewise::cpu {

// Mends what LLVM 22 gets wrong with AVX-512 and on AArch64. It must run straight after instruction selection. It
// leaves right code right, so it does no harm with a later LLVM.
void mend_faults(llvm::MachineFunction& function, Isa isa);

}  // namespace lanewise::cpu
