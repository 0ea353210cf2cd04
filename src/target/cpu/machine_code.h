#pragma once

#include "target/cpu/backend.h"

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace lanewise::cpu {

// Compiles LLVM IR to machine code for the host's architecture.
class CodeGenerator {
 public:
  // This sets the module's target, so it must be constructed before any code is added.
  CodeGenerator(llvm::Module& code, Isa isa);
  CodeGenerator(const CodeGenerator&) = delete;
  CodeGenerator& operator=(const CodeGenerator&) = delete;
  ~CodeGenerator();

  // Sets the program's code and statistics.
  void run(Output output, Program& program);

 private:
  llvm::Module& code_;
  Isa isa_;
  std::unique_ptr<llvm::TargetMachine> machine_;
};

}  // namespace lanewise::cpu
