#include "target/cpu/engine.h"

#include <fmt/ranges.h>

#include <cstring>

#include "engine/code_cache.h"
#include "ir/text.h"
#include "target/cpu/backend.h"

namespace lanewise::cpu {
namespace {

constexpr auto kOutputForms = std::to_array<OutputForm>({{"asm", ".s"}, {"llvm", ".ll"}, {"elf", ".o"}});

class CpuKernel final : public Kernel {
 public:
  CpuKernel(Interface interface, const Program& program)
      : Kernel(std::move(interface),
               {program.scratch_size, program.stack_size, program.polls != 0, program.merged_workgroups}),
        loaded_(program.code),
        statistics_{{"instructions", "Machine instructions", program.instructions},
                    {"spills", "Stores of registers to the stack", program.spills},
                    {"width", "Invocations that run in lock step", program.width}} {}

  std::span<const Statistic> statistics() const override { return statistics_; }

 protected:
  void run_row(const Arguments& arguments, std::byte* scratch, const Row& row) const override {
    refetch_instructions();
    loaded_.entry()(&arguments, scratch, row.x_begin, row.x_end, row.y, row.z);
  }

 private:
  LoadedProgram loaded_;
  std::vector<Statistic> statistics_;
};

std::string serialize(const Program& program) {
  const Properties& properties = program;
  return std::string(reinterpret_cast<const char*>(&properties), sizeof(properties)) + program.code;
}

std::optional<Program> find_program(CodeCache& cache, const CacheKey& key) {
  const std::optional<std::string> bytes = cache.find(key);
  if (!bytes || bytes->size() < sizeof(Properties)) return std::nullopt;
  Properties properties;
  std::memcpy(&properties, bytes->data(), sizeof(properties));
  return Program{properties, bytes->substr(sizeof(properties))};
}

// The caches hold neither the findings that reported checks add to the interface, nor which passes were skipped.
bool can_be_cached(const CompileRequest& request) {
  return request.target.bounds_checks != BoundsChecks::reported && request.passes.skip.empty();
}

class CpuEngine final : public Engine {
 public:
  explicit CpuEngine(Isa isa)
      : Engine({.name = "cpu",
                .description = std::string(isa.level().name),
                .native_lanes = isa.level().native_lanes,
                .has_calls = true,
                .output_forms = kOutputForms}),
        isa_(isa) {}

  std::unique_ptr<Kernel> make_kernel(Module module, const CompileRequest& request) const override {
    DiskCache disk(request.cache_folder);
    std::vector<CodeCache*> caches = {request.cache, request.cache_folder.empty() ? nullptr : &disk};
    std::erase(caches, nullptr);
    if (!can_be_cached(request)) caches.clear();
    const CacheKey key = caches.empty() ? CacheKey{} : key_of(module, request);
    std::optional<Program> program;
    size_t misses = 0;
    for (CodeCache* cache : caches) {
      program = find_program(*cache, key);
      if (program) break;
      ++misses;
    }
    if (!program) program = cpu::compile(module, request.target, isa_, Output::object, request.passes);
    for (CodeCache* cache : std::span(caches).first(misses)) cache->store(key, serialize(*program));
    return std::make_unique<CpuKernel>(std::move(module.interface), *program);
  }

  bool is_cached(const Module& module, const CompileRequest& request) const override {
    return request.cache != nullptr && can_be_cached(request) && request.cache->find(key_of(module, request));
  }

  CompiledCode compile(Module& module, const CompileRequest& request, std::string_view form) const override {
    const Output text = form == "llvm" ? Output::llvm : Output::assembly;
    Program program = cpu::compile(module, request.target, isa_, form == "elf" ? Output::object : text, request.passes);
    return {{{"instructions", program.instructions}, {"spills", program.spills}},
            [code = std::move(program.code)] { return code; }};
  }

 private:
  CacheKey key_of(const Module& module, const CompileRequest& request) const {
    const Target& target = request.target;
    return cache_key(fmt::format("{} {} {} {} {} {}\n{}", isa_.bits(), request.passes.stress_lanes,
                                 target.subgroup_size, static_cast<int>(target.bounds_checks), target.known_states,
                                 target.merged_invocations, print_module(module)));
  }

  Isa isa_;
};

}  // namespace

std::shared_ptr<const Engine> make_engine(Isa isa) { return std::make_shared<CpuEngine>(isa); }

}  // namespace lanewise::cpu
