// This is the interface of the CPU back end, which README.md in this folder explains.
#pragma once

#include <memory>

#include "abi/arguments.h"
#include "passes/pipeline.h"
#include "target/cpu/isa.h"

namespace lanewise::cpu {

// A compiled kernel's entry point runs the workgroups at (x, y, z) for each x from `x_begin` up to, but not including,
// `x_end`. There must be at least one. `scratch` is working memory that belongs to the calling thread.
using EntryPoint = void (*)(const Arguments* arguments, std::byte* scratch, uint32_t x_begin, uint32_t x_end,
                            uint32_t y, uint32_t z);
inline constexpr const char* kEntryName = "lanewise_kernel";
inline constexpr uint32_t kScratchAlignment = 64;

// Chooses whether the CPU back end produces an object file, assembly text or LLVM IR.
enum class Output : uint8_t { object, assembly, llvm };

// Describes a compiled kernel, apart from its code. The caches store these bytes as they are.
struct Properties {
  uint64_t scratch_size = 0;
  uint64_t stack_size = 0;
  uint32_t width = 0;  // the lanes in a gang
  uint32_t instructions = 0;
  uint32_t spills = 0;
  uint32_t polls = 0;  // 1 if it may wait for another workgroup
  uint64_t merged_workgroups = 1;
};

// Holds a compiled kernel in the requested Output form, with the facts that are needed to run it.
struct Program : Properties {
  std::string code;
};

// The module must be as a front end leaves it. All passes are run here, and change it.
Program compile(Module& module, const Target& target, Isa isa, Output output, const PassOptions& options);

// Keeps a compiled object in executable memory until it is destroyed.
class LoadedProgram {
 public:
  explicit LoadedProgram(std::string_view object);
  LoadedProgram(const LoadedProgram&) = delete;
  LoadedProgram& operator=(const LoadedProgram&) = delete;
  ~LoadedProgram();

  EntryPoint entry() const { return entry_; }

 private:
  class Library;
  std::unique_ptr<Library> library_;
  EntryPoint entry_ = nullptr;
};

}  // namespace lanewise::cpu
