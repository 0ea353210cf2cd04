// Reads a module from top to bottom, then translates the chosen entry point.

#include "frontend/spirv/reader.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "frontend/spirv/functions.h"
#include "ir/validate.h"
#include "passes/passes.h"

namespace lanewise::spirv {
namespace {

using enum spv::Op;

constexpr uint32_t kDebugSource = 35;

bool is_supported(spv::Capability capability) {
  using enum spv::Capability;
  // clang-format off
  constexpr std::array kSupported = {
      Shader, Matrix, Float16, Float64, Int8, Int16, Int64, DeviceGroup, ExpectAssumeKHR,
      StorageBuffer16BitAccess, UniformAndStorageBuffer16BitAccess, StoragePushConstant16,
      StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess, StoragePushConstant8,
      UniformBufferArrayDynamicIndexing, StorageBufferArrayDynamicIndexing, ShaderNonUniform,
      UniformBufferArrayNonUniformIndexing, StorageBufferArrayNonUniformIndexing,
      Int64Atomics, AtomicFloat32AddEXT, AtomicFloat64AddEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT,
      VulkanMemoryModel, VulkanMemoryModelDeviceScope,
      GroupNonUniform, GroupNonUniformVote, GroupNonUniformArithmetic, GroupNonUniformBallot, GroupNonUniformShuffle,
      GroupNonUniformShuffleRelative, GroupNonUniformClustered, GroupNonUniformQuad, GroupNonUniformRotateKHR,
      SubgroupBallotKHR, SubgroupVoteKHR, kCapabilityQuadControl,
      DotProduct, DotProductInputAll, DotProductInput4x8Bit, DotProductInput4x8BitPacked,
      SignedZeroInfNanPreserve, RoundingModeRTE, DenormPreserve, kCapabilityReplicatedComposites,
      VariablePointers, VariablePointersStorageBuffer, PhysicalStorageBufferAddresses, RuntimeDescriptorArray,
      Sampled1D, Image1D, SampledBuffer, ImageBuffer, SampledCubeArray, ImageCubeArray, ImageMSArray, ImageQuery,
      ImageGatherExtended, StorageImageMultisample, StorageImageExtendedFormats, StorageImageReadWithoutFormat,
      StorageImageWriteWithoutFormat, SampledImageArrayDynamicIndexing, StorageImageArrayDynamicIndexing,
      UniformTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayDynamicIndexing,
      SampledImageArrayNonUniformIndexing, StorageImageArrayNonUniformIndexing,
      UniformTexelBufferArrayNonUniformIndexing, StorageTexelBufferArrayNonUniformIndexing, Int64ImageEXT,
  };
  // clang-format on
  return std::ranges::find(kSupported, capability) != kSupported.end();
}

InstructionSet instruction_set(const std::string& name) {
  if (name == "GLSL.std.450") return InstructionSet::glsl;
  if (name == "NonSemantic.DebugPrintf") return InstructionSet::debug_printf;
  if (name == "NonSemantic.Shader.DebugInfo.100") return InstructionSet::debug_info;
  if (name.starts_with("NonSemantic.") || name == "OpenCL.DebugInfo.100") return InstructionSet::ignored;
  fail("the instruction set '{}' is not supported", name);
}

class Reader {
 public:
  Reader(const Binary& binary, Context& context) : rest_(binary.instructions()), context_(context) {}

  void run() {
    while (!rest_.empty()) {
      const Words& words = rest_.front();
      context_.current = &words;
      rest_ = rest_.subspan(1);
      read(words);
    }
    context_.current = nullptr;
    const Words& entry_point = choose_entry_point();
    context_.current = &entry_point;
    if (const auto model = entry_point.as<spv::ExecutionModel>(0); model != spv::ExecutionModel::GLCompute) {
      fail("'{}' is a {} shader; only compute shaders are supported", entry_point.text(2), name_of(model));
    }
    if (context_.find<FunctionBody>(entry_point[1]) == nullptr) {
      fail("its function, id {}, is missing; the module may be truncated", entry_point[1]);
    }
    for (const Words* mode : modes_) {
      context_.current = mode;
      if ((*mode)[0] == entry_point[1]) apply_mode(*mode);
    }
    context_.current = &entry_point;
    set_workgroup_size();
    translate_entry_point(context_, entry_point[1]);
  }

 private:
  void read(const Words& words) {
    if (context_.annotations.read(words)) return;
    if (read_declaration(context_, words)) {
      note_workgroup_size(words);
      return;
    }
    switch (words.op) {
      case OpCapability:
        if (const auto capability = words.as<spv::Capability>(0); !is_supported(capability)) {
          fail("the capability {} is not supported", name_of(capability));
        }
        break;
      case OpEntryPoint: entry_points_.emplace_back(words.text(2), &words); break;
      case OpExecutionMode:
      case OpExecutionModeId: modes_.push_back(&words); break;
      case OpString: context_.declare(words[0], words.text(1)); break;
      case OpExtInstImport: context_.declare(words[0], instruction_set(words.text(1))); break;
      case OpExtInst: read_debug_source(words); break;
      case OpFunction:
        read_function(words);
        break;
        // These are judged by the capabilities and instructions that come with them.
      case OpMemoryModel:
      case OpExtension:
      case OpSource:
      case OpSourceContinued:
      case OpSourceExtension:
      case OpModuleProcessed:
      case OpLine:
      case OpNoLine:
      case OpNop: break;
      default:
        if (words.op != kOpExtInstWithForwardRefs) fail("this instruction is not supported here");
    }
  }

  void read_debug_source(const Words& words) {
    if (context_.get<InstructionSet>(words[2]) == InstructionSet::debug_info && words[3] == kDebugSource) {
      context_.declare(words.result(), context_.get<std::string>(words[4]));
    }
  }

  void read_function(const Words& words) {
    const auto end = std::ranges::find(rest_, OpFunctionEnd, &Words::op);
    if (end == rest_.end()) fail("the module is truncated: this function does not end");
    const SpvType& type = context_.type(words[3]);
    if (type.kind != SpvType::Kind::function) fail("id {} is not a function type", words[3]);
    context_.declare(words.result(), FunctionBody{&type, {rest_.begin(), end}});
    rest_ = {end + 1, rest_.end()};
  }

  const Words& choose_entry_point() const {
    const std::string& wanted = context_.options.entry_point;
    std::vector<std::string> names;
    const Words* chosen = nullptr;
    for (const auto& [name, words] : entry_points_) {
      names.push_back(name);
      const bool is_compute = words->as<spv::ExecutionModel>(0) == spv::ExecutionModel::GLCompute;
      const bool matches = wanted.empty() ? entry_points_.size() == 1 : name == wanted;
      if (matches && (chosen == nullptr || is_compute)) chosen = words;
    }
    if (chosen != nullptr) return *chosen;
    if (names.empty()) fail("the module has no entry point; it may be truncated");
    if (wanted.empty()) fail("choose one of the entry points: {}", fmt::join(names, ", "));
    fail("there is no entry point '{}'; the module has: {}", wanted, fmt::join(names, ", "));
  }

  void apply_mode(const Words& words) {
    using enum spv::ExecutionMode;
    // What these ask for always holds.
    constexpr std::array kGranted = {SignedZeroInfNanPreserve, RoundingModeRTE, SubgroupUniformControlFlowKHR,
                                     kMaximallyReconverges};
    const auto mode = words.as<spv::ExecutionMode>(1);
    if (mode == LocalSize) {
      declared_size_ = {words[2], words[3], words[4]};
    } else if (mode == LocalSizeId) {
      declared_size_ = {context_.number(words[2]), context_.number(words[3]), context_.number(words[4])};
    } else if (mode == DenormPreserve) {
      if (words[2] == 32) fail("subnormals of 32 bits are not kept by exp and log");
    } else if (std::ranges::find(kGranted, mode) == kGranted.end()) {
      fail("the execution mode {} is not supported", name_of(mode));
    }
  }

  void note_workgroup_size(const Words& words) {
    if (words.op != OpConstantComposite && words.op != OpSpecConstantComposite) return;
    const std::optional<uint32_t> built_in = context_.annotations.find({words.result()}, spv::Decoration::BuiltIn);
    if (built_in != static_cast<uint32_t>(spv::BuiltIn::WorkgroupSize)) return;
    overriding_size_ = {context_.number(words[2]), context_.number(words[3]), context_.number(words[4])};
  }

  void set_workgroup_size() {
    const std::optional<Size> size = overriding_size_ ? overriding_size_ : declared_size_;
    if (!size) fail("it has no workgroup size");
    context_.shader.module.interface.workgroup_size = *size;
  }

  using Size = std::array<uint32_t, 3>;

  std::span<const Words> rest_;
  Context& context_;
  std::vector<std::pair<std::string, const Words*>> entry_points_;
  std::vector<const Words*> modes_;
  std::optional<Size> declared_size_;
  std::optional<Size> overriding_size_;
};

Shader translate(std::span<const std::byte> bytes, const ReadOptions& options) {
  const Binary binary(bytes);
  Context context(options);
  try {
    Reader(binary, context).run();
  } catch (const InputError& error) {
    if (context.current == nullptr) throw;
    const std::string name = name_of(context.current->op);
    fail("byte {}: {}{}: {}", context.current->offset, name.starts_with("Op") ? "" : "opcode ", name, error.what());
  }
  repair_scopes(context.shader.module, {});
  return std::move(context.shader);
}

}  // namespace

Shader read(std::span<const std::byte> bytes, const ReadOptions& options) {
  Shader shader;
  try {
    shader = translate(bytes, options);
  } catch (const InputError& error) {
    fail("{}: {}", options.name, error.what());
  }
  shader.module.name = options.name;
  // Operands of the wrong type have made instructions of the wrong type.
  if (const std::optional<Violation> violation = validate(shader.module)) {
    fail("{}: {}", shader.module.describe(violation->location), violation->cause);
  }
  return shader;
}

}  // namespace lanewise::spirv
