#include "compiler/harness.h"

#include <sys/mman.h>
#include <unistd.h>

#include <deque>
#include <random>
#include <spirv-tools/optimizer.hpp>

#include "analysis/requirements.h"
#include "ir/text.h"
#include "runtime/registry.h"
#include "support/bits.h"
#include "support/text.h"
#include "target/cpu/engine.h"

namespace lanewise::test {
namespace {

class GuardedBuffer {
 public:
  explicit GuardedBuffer(const Bytes& contents)
      : usable_(align_up(contents.size(), kPage)),
        start_(static_cast<std::byte*>(
            mmap(nullptr, usable_ + (2 * kPage), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))),
        descriptor_{start_ + kPage + usable_ - contents.size(), static_cast<uint32_t>(contents.size())} {
    mprotect(start_ + kPage, usable_, PROT_READ | PROT_WRITE);
    std::ranges::copy(contents, descriptor_.address);
  }
  GuardedBuffer(const GuardedBuffer&) = delete;
  GuardedBuffer& operator=(const GuardedBuffer&) = delete;
  ~GuardedBuffer() { munmap(start_, usable_ + (2 * kPage)); }

  const Descriptor& descriptor() const { return descriptor_; }

 private:
  static inline const size_t kPage = getpagesize();
  size_t usable_;
  std::byte* start_;
  Descriptor descriptor_;
};

class Recorder final : public Sink {
 public:
  void print(std::string_view text) override { outcome.printed.emplace_back(text); }
  void report(std::string_view finding) override { outcome.findings.emplace_back(finding); }
  Outcome outcome;
};

std::optional<uint32_t> number_in(const char* variable) {
  const char* text = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe)
  return parse_number<uint32_t>(text != nullptr ? text : "");
}

}  // namespace

Machine machine_named(std::string_view target) { return {std::string(target), {parse_engine(target, "the target")}}; }

Machine with_few_registers(Machine machine) {
  machine.name += ", stressed";
  machine.settings.stress_registers = true;
  return machine;
}

Machine interpreter() { return machine_named("interp"); }

std::vector<Machine> compilers() {
  std::vector<Machine> all;
  const cpu::Isa host = cpu::Isa::of_host();
  for (const cpu::Level& level : cpu::kLevels) {
    if (!host.includes(level.isa)) continue;
    // The highest level runs with all of the host's features, as it does for users.
    all.push_back({std::string(level.name), {cpu::make_engine(&level == &host.level() ? host : level.isa)}});
  }
  return all;
}

std::vector<Machine> gpus(uint32_t subgroup_size) {
  std::vector<Machine> all;
  for (const auto& engine : make_engines()) {
    if (engine->info().is_simulated) all.push_back({std::string(engine->info().name), {engine}});
  }
  for (const char* chip : {"gfx1030", "dg2"}) all.push_back(with_few_registers(machine_named(chip)));
  std::erase_if(all, [&](const Machine& gpu) {
    return subgroup_size < gpu.settings.min_subgroup_size() || subgroup_size > gpu.settings.max_subgroup_size();
  });
  return all;
}

std::vector<Machine> machines(uint32_t subgroup_size) {
  std::vector<Machine> all = compilers();
  // A bug with garbage in inactive lanes shows on any instruction set. So only one is stressed, unless
  // LANEWISE_STRESS_LANES asks for all.
  for (Machine machine :
       std::vector(Settings::from_environment().stress_lanes ? all.begin() : all.end() - 1, all.end())) {
    machine.name += ", with garbage";
    machine.settings.stress_lanes = true;
    all.push_back(machine);
  }
  if (number_in("LANEWISE_TEST_GPUS").value_or(1) != 0) std::ranges::copy(gpus(subgroup_size), std::back_inserter(all));
  all.push_back(interpreter());
  return all;
}

std::vector<Machine> machines_for(const Module& module, uint32_t subgroup_size) {
  std::vector<Machine> all = machines(subgroup_size);
  std::erase_if(all, [&](const Machine& machine) {
    return unmet_requirement(module, machine.settings.capabilities()).has_value();
  });
  return all;
}

Outcome run(const Module& module, const Machine& machine, const Launch& launch) {
  // The module is copied by printing and parsing it, so every test checks the text form too.
  const std::unique_ptr<Kernel> kernel = make_kernel(parse_module(print_module(module), module.name), machine.settings,
                                                     {{launch.subgroup_size, launch.checks}, {.validate = true}});
  std::deque<GuardedBuffer> buffers;
  std::vector<Descriptor> descriptors;
  for (const Bytes& contents : launch.buffers) descriptors.push_back(buffers.emplace_back(contents).descriptor());
  std::vector<const Descriptor*> resources;
  for (const Resource& resource : module.interface.resources) resources.push_back(&descriptors.at(resource.binding));
  Recorder recorder;
  kernel->run({resources, launch.push_constants, launch.workgroups, {}, &recorder});
  for (const auto [address, size] : descriptors) recorder.outcome.buffers.emplace_back(address, address + size);
  return recorder.outcome;
}

std::vector<uint32_t> glsl_to_spirv(const std::string& text) {
  std::string source = "#version 460\n";
  for (const char* name : {"KHR_shader_subgroup_vote",
                           "KHR_shader_subgroup_ballot",
                           "KHR_shader_subgroup_arithmetic",
                           "KHR_shader_subgroup_shuffle",
                           "KHR_shader_subgroup_shuffle_relative",
                           "KHR_shader_subgroup_clustered",
                           "KHR_shader_subgroup_quad",
                           "NV_shader_subgroup_partitioned",
                           "KHR_memory_scope_semantics",
                           "EXT_shader_explicit_arithmetic_types",
                           "EXT_shader_subgroup_extended_types_int8",
                           "EXT_shader_subgroup_extended_types_int16",
                           "EXT_shader_subgroup_extended_types_int64",
                           "EXT_shader_subgroup_extended_types_float16",
                           "EXT_shader_atomic_int64",
                           "EXT_shader_atomic_float",
                           "EXT_scalar_block_layout",
                           "EXT_debug_printf",
                           "EXT_nonuniform_qualifier",
                           "EXT_null_initializer",
                           "EXT_control_flow_attributes"}) {
    source += fmt::format("#extension GL_{} : require\n", name);
  }
  return compile_source(source + "#line 1\n" + text, {.path = "test.comp"});
}

Module from_spirv(std::span<const uint32_t> words, spirv::ReadOptions options) {
  options.name = "test.spv";
  return spirv::read(std::as_bytes(words), options).module;
}

Module from_glsl(const std::string& text, spirv::ReadOptions options) {
  return from_spirv(glsl_to_spirv(text), std::move(options));
}

Module from_opencl_c(const std::string& text, const spirv::KernelShape& shape, const Capabilities& capabilities) {
  const std::string prelude = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#line 1\n";
  return load_shader("test.cl", prelude + text,
                     {.spirv = {.shape = [&](const KernelInfo&) { return shape; }, .capabilities = capabilities}})
      .module;
}

Module from_assembly(const std::string& declarations, const std::string& blocks) {
  std::string text = R"(
    OpCapability Shader
    %glsl = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %index_in %out
    OpExecutionMode %main LocalSize 8 1 1
    OpDecorate %index_in BuiltIn LocalInvocationIndex
    OpDecorate %out Binding 0
    OpDecorate %words ArrayStride 4
    OpDecorate %to_word ArrayStride 4
    OpMemberDecorate %block 0 Offset 0
    %void = OpTypeVoid
    %procedure = OpTypeFunction %void
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %words = OpTypeRuntimeArray %uint
    %block = OpTypeStruct %words
    %to_block = OpTypePointer StorageBuffer %block
    %to_word = OpTypePointer StorageBuffer %uint
    %to_input = OpTypePointer Input %uint
    %out = OpVariable %to_block StorageBuffer
    %index_in = OpVariable %to_input Input
  )";
  for (int number = 0; number <= 10; ++number) text += fmt::format("%c{0} = OpConstant %uint {0}\n", number);
  text += declarations + R"(
    %main = OpFunction %void None %procedure
    %entry = OpLabel
    %i = OpLoad %uint %index_in
    %mine = OpAccessChain %to_word %out %c0 %i
  )" + blocks +
          "\nOpFunctionEnd\n";
  return load_shader("test.spvasm", text, {}).module;
}

std::vector<uint32_t> optimized_by_spirv_tools(std::vector<uint32_t> words) {
  spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_3);
  optimizer.RegisterPerformancePasses();
  EXPECT_TRUE(optimizer.Run(words.data(), words.size(), &words));
  return words;
}

uint32_t seed_count() { return number_in("LANEWISE_TEST_SEEDS").value_or(10); }

Bytes random_words(uint32_t seed, uint32_t count) {
  std::mt19937 random(seed);
  return bytes_of(tabulate(count, [&](uint32_t) { return random(); }));
}

void expect_refusal(const std::function<void()>& action, const std::vector<std::string>& parts) {
  try {
    action();
    ADD_FAILURE() << "accepted, where this was expected: " << parts.back();
  } catch (const InputError& error) {
    for (const std::string& part : parts) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, error.what());
  }
}

}  // namespace lanewise::test
