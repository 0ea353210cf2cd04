#include "target/cpu/machine_code.h"

#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <map>
#include <mutex>

#include "support/error.h"
#include "target/cpu/llvm_faults.h"

namespace lanewise::cpu {
namespace {

constexpr const char* kTriple = kIsArm ? "aarch64-unknown-linux-gnu" : "x86_64-unknown-linux-gnu";

// Keeps the llvm::TargetMachines that no thread is using, since only one thread at a time may use each. They are reused
// because a machine builds its tables on first use, which takes longer than compiling a small shader.
class IdleMachines {
 public:
  IdleMachines() {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
  }

  std::unique_ptr<llvm::TargetMachine> take(Isa isa) {
    const std::scoped_lock lock(mutex_);
    auto& idle = by_isa_[isa.bits()];
    return idle.empty() ? create(isa) : idle.pop_back_val();
  }

  void put_back(Isa isa, std::unique_ptr<llvm::TargetMachine> machine) {
    const std::scoped_lock lock(mutex_);
    by_isa_[isa.bits()].push_back(std::move(machine));
  }

 private:
  static std::unique_ptr<llvm::TargetMachine> create(Isa isa) {
    const llvm::Triple triple(kTriple);
    std::string problem;
    const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, problem);
    if (target == nullptr) internal_error("LLVM has no target for {}: {}", kTriple, problem);
    return std::unique_ptr<llvm::TargetMachine>(
        target->createTargetMachine(triple, isa.level().llvm_processor, isa.llvm_features(), {}, llvm::Reloc::PIC_,
                                    llvm::CodeModel::Small, llvm::CodeGenOptLevel::Default));
  }

  std::mutex mutex_;
  std::map<uint32_t, llvm::SmallVector<std::unique_ptr<llvm::TargetMachine>, 1>> by_isa_;
};

// The list is never destroyed, because a host may compile on one thread while it exits on another.
IdleMachines& idle_machines() {
  static auto* const machines = new IdleMachines;
  return *machines;
}

// Skips three LLVM passes that cost quadratic time in large code. The first is slow itself, and the other two make
// constants live through the whole function.
class WithoutSlowPasses final : public llvm::OptPassGate {
 public:
  static constexpr unsigned kFromInstructions = 20000;

  bool isEnabled() const override { return true; }
  bool shouldRunPass(llvm::StringRef name, llvm::StringRef /*function*/) const override {
    return !llvm::is_contained({"codegenprepare", "early-machinelicm", "machine-cse"}, name);
  }
};

// Shows each function's machine code to an action, which may change instructions but not the blocks.
class MachinePass final : public llvm::MachineFunctionPass {
 public:
  using Action = std::function<void(llvm::MachineFunction&)>;

  explicit MachinePass(Action action) : MachineFunctionPass(id), action_(std::move(action)) {}

  void getAnalysisUsage(llvm::AnalysisUsage& usage) const override {
    usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  bool runOnMachineFunction(llvm::MachineFunction& function) override {
    action_(function);
    return true;
  }

 private:
  static inline char id = 0;  // LLVM identifies a pass by its address
  Action action_;
};

void add_statistics(Program& program, const llvm::MachineFunction& function) {
  const llvm::TargetInstrInfo* instructions = function.getSubtarget().getInstrInfo();
  program.stack_size += function.getFrameInfo().getStackSize();
  for (const llvm::MachineBasicBlock& block : function) {
    for (const llvm::MachineInstr& instruction : block) {
      program.instructions += instruction.isMetaInstruction() ? 0 : 1;
      program.spills += instruction.getSpillSize(instructions) ? 1 : 0;
    }
  }
}

}  // namespace

CodeGenerator::CodeGenerator(llvm::Module& code, Isa isa)
    : code_(code), isa_(isa), machine_(idle_machines().take(isa)) {
  code.setTargetTriple(machine_->getTargetTriple());
  code.setDataLayout(machine_->createDataLayout());
}

CodeGenerator::~CodeGenerator() { idle_machines().put_back(isa_, std::move(machine_)); }

void CodeGenerator::run(Output output, Program& program) {
  llvm::SmallString<0> text;
  llvm::raw_svector_ostream stream(text);
  if (output == Output::llvm) {
    code_.print(stream, nullptr);
  } else {
    static WithoutSlowPasses gate;
    if (code_.getInstructionCount() >= WithoutSlowPasses::kFromInstructions) code_.getContext().setOptPassGate(gate);
    llvm::legacy::PassManager passes;
    auto* machine_code = new llvm::MachineModuleInfoWrapperPass(machine_.get());
    llvm::TargetPassConfig* configuration = machine_->createPassConfig(passes);
    configuration->setDisableVerify(true);
    passes.add(configuration);
    passes.add(machine_code);
    configuration->addISelPasses();
    passes.add(new MachinePass([&](llvm::MachineFunction& function) { mend_faults(function, isa_); }));
    configuration->addMachinePasses();
    configuration->setInitialized();
    passes.add(new MachinePass([&](const llvm::MachineFunction& function) { add_statistics(program, function); }));
    const auto kind =
        output == Output::object ? llvm::CodeGenFileType::ObjectFile : llvm::CodeGenFileType::AssemblyFile;
    if (machine_->addAsmPrinter(passes, stream, nullptr, kind, machine_code->getMMI().getContext())) {
      internal_error("LLVM cannot emit code for {}", kTriple);
    }
    passes.run(code_);
  }
  program.code = text.str();
}

}  // namespace lanewise::cpu
