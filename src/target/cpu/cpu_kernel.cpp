#include "target/cpu/cpu_kernel.h"

namespace lanewise {
namespace {

class CpuKernel final : public Kernel {
 public:
  CpuKernel(Interface interface, const cpu::Program& program)
      : Kernel(std::move(interface), {program.scratch_size, program.stack_size, program.polls}),
        loaded_(program.code),
        statistics_{{"instructions", "Machine instructions", program.instructions},
                    {"spills", "Stores of registers to the stack", program.spills},
                    {"width", "Invocations that run in lock step", program.width}} {}

  std::span<const Statistic> statistics() const override { return statistics_; }

 protected:
  void run_row(const Arguments& arguments, std::byte* scratch, const Row& row) const override {
    loaded_.entry()(&arguments, scratch, row.x_begin, row.x_end, row.y, row.z);
  }

 private:
  cpu::LoadedProgram loaded_;
  std::vector<Statistic> statistics_;
};

}  // namespace

std::unique_ptr<Kernel> make_cpu_kernel(Module module, const Target& target, cpu::Isa isa, const PassOptions& options,
                                        std::span<CodeCache* const> caches) {
  // Compiling adds the findings to the interface, which the caches do not hold.
  if (target.bounds_checks == BoundsChecks::reported) caches = {};
  const CacheKey key = caches.empty() ? CacheKey{} : cache_key(module, target, isa, options.stress_lanes);
  std::optional<cpu::Program> program;
  size_t misses = 0;
  for (CodeCache* cache : caches) {
    program = cache->find(key);
    if (program) break;
    ++misses;
  }
  if (!program) program = cpu::compile(module, target, {.isa = isa}, options);
  for (CodeCache* cache : caches.first(misses)) cache->store(key, *program);
  return std::make_unique<CpuKernel>(std::move(module.interface), *program);
}

}  // namespace lanewise
