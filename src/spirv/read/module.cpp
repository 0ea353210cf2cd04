// Reads a module's declarations from top to bottom. Function bodies wait until an entry point needs them.

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <algorithm>

#include "spirv/common/hints.h"
#include "spirv/read/hints/hints.h"
#include "spirv/read/tables.h"

namespace lanewise::spirv {
namespace {

using enum spv::Op;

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
      GroupNonUniformPartitionedNV, GroupUniformArithmeticKHR,
      SubgroupBallotKHR, SubgroupVoteKHR, QuadControlKHR,
      DotProduct, DotProductInputAll, DotProductInput4x8Bit, DotProductInput4x8BitPacked,
      SignedZeroInfNanPreserve, RoundingModeRTE, DenormPreserve, ReplicatedCompositesEXT,
      VariablePointers, VariablePointersStorageBuffer, PhysicalStorageBufferAddresses, RuntimeDescriptorArray,
      Sampled1D, Image1D, SampledBuffer, ImageBuffer, SampledCubeArray, ImageCubeArray, ImageMSArray, ImageQuery,
      ImageGatherExtended, StorageImageMultisample, StorageImageExtendedFormats, StorageImageReadWithoutFormat,
      StorageImageWriteWithoutFormat, SampledImageArrayDynamicIndexing, StorageImageArrayDynamicIndexing,
      UniformTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayDynamicIndexing,
      SampledImageArrayNonUniformIndexing, StorageImageArrayNonUniformIndexing,
      UniformTexelBufferArrayNonUniformIndexing, StorageTexelBufferArrayNonUniformIndexing, Int64ImageEXT,
      ClipDistance, CullDistance, DerivativeControl, DemoteToHelperInvocation, SampleRateShading,
      InterpolationFunction, DrawParameters, MultiView, InputAttachment, InputAttachmentArrayDynamicIndexing,
      InputAttachmentArrayNonUniformIndexing,
      Kernel, Addresses, Linkage, Vector16, Float16Buffer, GenericPointer, Groups, SubgroupDispatch, ImageBasic,
      ImageReadWrite, LiteralSampler,
  };
  // clang-format on
  return std::ranges::find(kSupported, capability) != kSupported.end();
}

InstructionSet instruction_set(const std::string& name) {
  if (name == "GLSL.std.450") return InstructionSet::glsl;
  if (name == "OpenCL.std") return InstructionSet::opencl;
  if (name == "NonSemantic.DebugPrintf") return InstructionSet::debug_printf;
  if (name.starts_with("NonSemantic.Shader.DebugInfo.")) return InstructionSet::debug_info;
  if (name == kHintSet) return InstructionSet::hints;
  if (name.starts_with("NonSemantic.") || name == "OpenCL.DebugInfo.100" || name == "SPIRV.debug")
    return InstructionSet::ignored;
  fail("the instruction set '{}' is not supported", name);
}

// An optimiser may strip OpSource, and naga writes it only with debug information, so the module's header counts too.
Language language_of(const Binary& binary) {
  using Source = spv::SourceLanguage;
  constexpr size_t kGeneratorWord = 2;
  constexpr uint32_t kNaga = 28;
  // These are the numbers that Khronos has registered for DXC, Tint, naga and Slang.
  static const std::map<uint32_t, Language> kByGenerator = {
      {14, Language::hlsl}, {23, Language::wgsl}, {kNaga, Language::wgsl}, {40, Language::hlsl}};
  const auto source = std::ranges::find(binary.instructions(), OpSource, &Words::op);
  const Source declared =
      source != binary.instructions().end() && source->size() != 0 ? source->as<Source>(0) : Source::Unknown;
  if (declared == Source::HLSL || declared == Source::Slang) return Language::hlsl;
  if (declared == Source::WGSL) return Language::wgsl;
  // The number belongs in the high half of its word, but naga writes it in the low half.
  const uint32_t generator = binary.words()[kGeneratorWord];
  const auto found = kByGenerator.find(generator == kNaga ? generator : generator >> 16);
  return declared == Source::Unknown && found != kByGenerator.end() ? found->second : Language::glsl;
}

// Walks a SPIR-V module's top-level instructions, and records what they declare in the Context.
class Reader {
 public:
  Reader(const Binary& binary, Context& context) : all_(binary.instructions()), rest_(all_), context_(context) {}

  void run() {
    while (!rest_.empty()) {
      const Words& words = rest_.front();
      context_.current = &words;
      rest_ = rest_.subspan(1);
      read(words);
    }
    context_.current = nullptr;
    export_definitions();
    if (!context_.is_kernel) context_.tables = find_tables(context_, all_);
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
        if (const auto capability = context_.capabilities.emplace_back(words.as<spv::Capability>(0));
            !is_supported(capability)) {
          fail("the capability {} is not supported", name_of(capability));
        }
        break;
      case OpEntryPoint: context_.entry_points.push_back(&words); break;
      case OpExecutionMode:
      case OpExecutionModeId: context_.modes.push_back(&words); break;
      case OpString: note_arguments(context_.declare(words[0], words.text(1))); break;
      case OpMemoryModel:
        read_addressing_model(words.as<spv::AddressingModel>(0));
        context_.has_vulkan_memory_model = words.as<spv::MemoryModel>(1) == spv::MemoryModel::Vulkan;
        break;
      case OpExtInstImport: context_.declare(words[0], instruction_set(words.text(1))); break;
      case OpExtInst: read_debug_source(words); break;
      case OpFunction: read_function(words); break;
      // The instructions below are ignored. That is safe for OpExtension, because an unsupported extension is refused
      // at the capability or instruction that it adds.
      case OpExtension:
      case OpSource:
      case OpSourceContinued:
      case OpSourceExtension:
      case OpModuleProcessed:
      case OpLine:
      case OpNoLine:
      case OpExtInstWithForwardRefsKHR:
      case OpNop: break;
      default: fail("this instruction is not supported here");
    }
  }

  void read_debug_source(const Words& words) {
    if (context_.get<InstructionSet>(words[2]) == InstructionSet::debug_info &&
        words[3] == NonSemanticShaderDebugInfo100DebugSource) {
      context_.declare(words.result(), context_.get<std::string>(words[4]));
    }
  }

  void read_function(const Words& words) {
    const auto end = std::ranges::find(rest_, OpFunctionEnd, &Words::op);
    if (end == rest_.end()) fail("the module is truncated: this function does not end");
    const SpvType& type = context_.type(words[3]);
    if (type.kind != SpvType::Kind::function) fail("id {} is not a function type", words[3]);
    context_.declare(words.result(), FunctionBody{&type, {rest_.begin(), end}});
    for (const Words& inner : std::span(rest_.begin(), end)) {
      const bool is_volatile =
          inner.op == OpFunctionParameter && traits_of(context_.annotations, {inner.result()}).is_volatile;
      if (is_volatile && !context_.is_kernel) context_.volatiles.add(context_.type(inner.result_type()), true);
    }
    rest_ = {end + 1, rest_.end()};
  }

  void read_addressing_model(spv::AddressingModel model) {
    if (model == spv::AddressingModel::Physical32) fail("addresses of 32 bits are not supported; compile for spirv64");
    context_.is_kernel = model == spv::AddressingModel::Physical64;
  }

  // Records a string in Context::argument_notes if it describes a kernel's arguments, as
  // `kernel_arg_type.NAME.float*,int,` does.
  void note_arguments(const std::string& text) {
    const size_t end = text.find('.', text.find('.') + 1);
    if (!text.starts_with("kernel_arg_type") || end == std::string::npos) return;
    context_.argument_notes[text.substr(0, end)] = text.substr(end + 1);
  }

  void export_definitions() {
    for (const auto& [id, linkage] : context_.annotations.linkages()) {
      if (linkage.type == spv::LinkageType::Import) continue;
      const bool is_new = context_.workspace.exports.try_emplace(linkage.name, &context_, id).second;
      if (!is_new && linkage.type == spv::LinkageType::Export) fail("'{}' is defined twice", linkage.name);
    }
  }

  void note_workgroup_size(const Words& words) {
    if (words.op != OpConstantComposite && words.op != OpSpecConstantComposite) return;
    const std::optional<uint32_t> built_in = context_.annotations.find({words.result()}, spv::Decoration::BuiltIn);
    if (built_in != static_cast<uint32_t>(spv::BuiltIn::WorkgroupSize)) return;
    context_.size_built_in = {context_.number(words[2]), context_.number(words[3]), context_.number(words[4])};
  }

  std::span<const Words> all_;
  std::span<const Words> rest_;
  Context& context_;
};

}  // namespace

void read_module(const Binary& binary, Context& context) {
  Reader(binary, context).run();
  if (!context.options.is_for_sanitizer) return;
  context.language = context.is_kernel ? Language::opencl : language_of(binary);
  context.non_uniform = find_non_uniform(context, binary.instructions());
}

}  // namespace lanewise::spirv
