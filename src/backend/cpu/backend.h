// The CPU back end; README.md in this folder explains it.
#pragma once

#include <memory>

#include "backend/cpu/isa.h"
#include "ir/arguments.h"
#include "passes/pipeline.h"

namespace lanewise::cpu {

// Runs workgroups `x_begin` to `x_end` (at least one) of a row. `scratch` is the calling thread's own.
using EntryPoint = void (*)(const Arguments* arguments, std::byte* scratch, uint32_t x_begin, uint32_t x_end,
                            uint32_t y, uint32_t z);
inline constexpr const char* kEntryName = "lanewise_kernel";
inline constexpr uint32_t kScratchAlignment = 64;

enum class Output : uint8_t { object, assembly, llvm };

struct Options {
  Isa isa = Isa::sse42;
  Output output = Output::object;
};

struct Program {
  std::string code;
  uint64_t scratch_size = 0;
  uint64_t stack_size = 0;
  uint32_t width = 0;  // of a gang
  uint32_t instructions = 0;
  uint32_t spills = 0;
  bool polls = false;  // it may wait for another workgroup
};

// Takes a module as a front end leaves it.
Program compile(Module& module, const Target& target, const Options& options, const PassOptions& pass_options = {});

// An object in executable memory, for as long as this lives.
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
