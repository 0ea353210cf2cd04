// Links objects into this process with ORC.

#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>

#include <atomic>
#include <cmath>

#include "support/error.h"
#include "target/cpu/backend.h"

namespace lanewise::cpu {
namespace {

namespace orc = llvm::orc;

void check(llvm::Error error) {
  if (error) internal_error("machine code cannot be loaded: {}", llvm::toString(std::move(error)));
}

template <class T>
T checked(llvm::Expected<T> expected) {
  check(expected.takeError());
  return std::move(*expected);
}

float widen_half(_Float16 half) { return static_cast<float>(half); }
_Float16 narrow_to_half(float single) { return static_cast<_Float16>(single); }
float fuse_singles(float a, float b, float c) { return std::fma(a, b, c); }
double fuse_doubles(double a, double b, double c) { return std::fma(a, b, c); }

// Holds the LLVM JIT session that links every compiled kernel into this process.
struct Linker {
  orc::ExecutionSession session{checked(orc::SelfExecutorProcessControl::Create())};
  orc::ObjectLinkingLayer layer{session};
  orc::JITDylib& runtime = session.createBareJITDylib("runtime");
  std::atomic<uint64_t> libraries = 0;

  // Defines the only functions that generated code links to, which do what SSE4.2 has no instruction for.
  // AArch64 needs none, since LLVM inlines its atomics unless it is told otherwise.
  Linker() {
    orc::SymbolMap symbols;
    const auto add = [&](const char* name, auto* function) {
      symbols[session.intern(name)] = {orc::ExecutorAddr::fromPtr(function), llvm::JITSymbolFlags::Exported};
    };
    add("__extendhfsf2", widen_half);
    add("__truncsfhf2", narrow_to_half);
    add("fmaf", fuse_singles);
    add("fma", fuse_doubles);
    check(runtime.define(orc::absoluteSymbols(std::move(symbols))));
  }
};

// The linker is never destroyed, because kernels may outlive the host's static objects.
Linker& linker() {
  static auto* const instance = new Linker;
  return *instance;
}

}  // namespace

// Owns the linked code and the symbols of one loaded program.
class LoadedProgram::Library {
 public:
  Library() : linker_(linker()), symbols_(linker_.session.createBareJITDylib(std::to_string(linker_.libraries++))) {
    symbols_.addToLinkOrder(linker_.runtime);
  }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() { llvm::consumeError(linker_.session.removeJITDylib(symbols_)); }

  EntryPoint load(std::string_view object) {
    check(linker_.layer.add(symbols_, llvm::MemoryBuffer::getMemBufferCopy(object)));
    return checked(linker_.session.lookup({&symbols_}, kEntryName)).toPtr<EntryPoint>();
  }

 private:
  Linker& linker_;
  orc::JITDylib& symbols_;
};

LoadedProgram::LoadedProgram(std::string_view object)
    : library_(std::make_unique<Library>()), entry_(library_->load(object)) {}

LoadedProgram::~LoadedProgram() = default;

}  // namespace lanewise::cpu
