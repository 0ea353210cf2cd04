#pragma once

namespace llvm {
class Pass;
}  // namespace llvm

namespace lanewise::cpu {

// A pass that mends what LLVM 22 gets wrong with AVX-512. It must run straight after instruction selection, and it
// leaves right code right, so it does no harm with a later LLVM.
llvm::Pass* create_fault_mender();

}  // namespace lanewise::cpu
