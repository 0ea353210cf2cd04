#include "engine/cpu/cpu_kernel.h"

namespace lanewise {
namespace {

class CpuKernel final : public Kernel {
 public:
  CpuKernel(Interface interface, const cpu::Program& program)
      : Kernel(std::move(interface), {program.scratch_size, program.stack_size, program.polls}),
        loaded_(program.code) {}

 protected:
  void run_row(const Arguments& arguments, std::byte* scratch, const Row& row) const override {
    loaded_.entry()(&arguments, scratch, row.x_begin, row.x_end, row.y, row.z);
  }

 private:
  cpu::LoadedProgram loaded_;
};

}  // namespace

std::unique_ptr<Kernel> make_cpu_kernel(Module module, const Target& target, cpu::Isa isa, const PassOptions& options) {
  const cpu::Program program = cpu::compile(module, target, {.isa = isa}, options);
  return std::make_unique<CpuKernel>(std::move(module.interface), program);
}

}  // namespace lanewise
