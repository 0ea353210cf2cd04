// These are the few transformations that are applied to LLVM IR. Lanewise's own passes have already optimised the code,
// while its values were still scalars.
#pragma once

#include <cstdint>

namespace llvm {
class Function;
class Value;
}  // namespace llvm

namespace lanewise::cpu {

void promote_allocas(llvm::Function& function);
// Removes dead instructions, including dead cycles of phis. It leaves the blocks as they are, and never removes `kept`.
void remove_dead_code(llvm::Function& function, llvm::Value* kept);
// Gives each value that leaves a loop a phi at the exit.
void close_loops(llvm::Function& function);
// Repairs each use that its value no longer dominates, as happens when the code is cut at barriers. The value is stored
// in a slot of the memory at `frame`, and loaded again at the use. The slots start at `offset`, and the offset of their
// end is returned.
uint64_t keep_in_frame(llvm::Function& function, llvm::Value* frame, uint64_t offset);
// Merges chains of blocks, removes repeated and dead instructions, and moves each computation down towards its uses, so
// that a fast path does not compute what only a slow path needs.
void tidy(llvm::Function& function);
// Splits very long blocks, because LLVM's time to select and schedule a block's instructions grows with the square of
// their number.
void cut_long_blocks(llvm::Function& function, uint32_t register_bytes);

}  // namespace lanewise::cpu
