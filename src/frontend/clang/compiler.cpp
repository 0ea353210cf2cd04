#include "frontend/clang/compiler.h"

#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/LLVMContext.h>

namespace lanewise::clang {
namespace {

// Writes the module just as clang's code generator leaves it. clang's own action for bitcode would link in the whole of
// LLVM's optimiser, although no pass is to run.
class EmitBitcode final : public ::clang::ASTFrontendAction {
 protected:
  std::unique_ptr<::clang::ASTConsumer> CreateASTConsumer(::clang::CompilerInstance& compiler,
                                                          llvm::StringRef file) override {
    context_.setDiscardValueNames(compiler.getCodeGenOpts().DiscardValueNames);
    std::unique_ptr<::clang::CodeGenerator> generator = ::clang::CreateLLVMCodeGen(compiler, file, context_);
    generator_ = generator.get();
    return generator;
  }

  void EndSourceFileAction() override {
    if (getCompilerInstance().getDiagnostics().hasErrorOccurred()) return;
    llvm::WriteBitcodeToFile(*generator_->GetModule(), llvm::outs());
  }

 private:
  llvm::LLVMContext context_;
  ::clang::CodeGenerator* generator_ = nullptr;
};

}  // namespace

bool run_compiler(std::span<const char* const> arguments) {
  ::clang::CompilerInstance compiler;
  ::clang::DiagnosticOptions defaults;
  const auto about_arguments = ::clang::CompilerInstance::createDiagnostics(*llvm::vfs::getRealFileSystem(), defaults);
  if (!::clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), {arguments.data(), arguments.size()},
                                                   *about_arguments)) {
    return false;
  }
  compiler.createVirtualFileSystem();
  compiler.createDiagnostics();
  // The actions are never destroyed, because the process is about to end and freeing a module takes time.
  ::clang::FrontendAction* action = nullptr;
  if (compiler.getFrontendOpts().ProgramAction == ::clang::frontend::PrintPreprocessedInput) {
    action = new ::clang::PrintPreprocessedAction;
  } else {
    action = new EmitBitcode;
  }
  llvm::BuryPointer(action);
  return compiler.ExecuteAction(*action);
}

}  // namespace lanewise::clang
