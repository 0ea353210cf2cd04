#include "target/rdna/isa/disassemble.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "support/error.h"
#include "target/machine/object/elf.h"
#include "target/rdna/isa/encoding.h"
#include "target/rdna/isa/metadata.h"
#include "target/rdna/isa/occupancy.h"

namespace lanewise::rdna {

namespace {

// Builds the text of a disassembly.
class Listing {
 public:
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Args>(args)...);
    text_ += '\n';
  }

  // Lists the words up to the first s_code_end, and returns how many it listed.
  size_t instructions(std::span<const uint32_t> words, const Gpu& gpu, uint64_t file_offset) {
    std::vector<bool> starts(words.size() + 1);
    std::map<size_t, uint32_t> labels;
    size_t end = 0;
    while (end < words.size()) {
      const Decoded decoded = decode_at(words, end, gpu, file_offset);
      if (decoded.instruction.opcode == Opcode::s_code_end) break;
      starts[end] = true;
      end += decoded.size;
      if (has(decoded.instruction.opcode, Trait::branches)) labels[end + decoded.instruction.modifiers.immediate];
    }
    starts[end] = true;
    std::erase_if(labels, [&](const auto& label) { return label.first > end || !starts[label.first]; });
    for (auto& [position, number] : labels) number = next_label_++;

    for (size_t position = 0;;) {
      if (const auto label = labels.find(position); label != labels.end()) line(".L{}:", label->second);
      if (position == end) return end;
      const Decoded decoded = decode_at(words, position, gpu, file_offset);
      const Instruction& instruction = decoded.instruction;
      position += decoded.size;
      const bool branches = has(instruction.opcode, Trait::branches);
      if (const auto label = branches ? labels.find(position + instruction.modifiers.immediate) : labels.end();
          label != labels.end())
        line("\t{} .L{}", name_of(instruction.opcode, gpu.chip), label->second);
      else
        line("\t{}", format(decoded, gpu));
    }
  }

  void data(std::span<const uint32_t> words) {
    constexpr size_t kWordsInLine = 8;
    while (!words.empty()) {
      size_t count = std::ranges::find_if(words, [&](uint32_t word) { return word != words[0]; }) - words.begin();
      if (count >= kWordsInLine) {
        line("\t.fill {}, 4, {:#010x}", count, words[0]);
      } else {
        count = std::min(words.size(), kWordsInLine);
        line("\t.long {:#010x}", fmt::join(words.first(count), ", "));
      }
      words = words.subspan(count);
    }
  }

  void code(std::span<const uint32_t> words, const Gpu& gpu, uint64_t file_offset) {
    data(words.subspan(instructions(words, gpu, file_offset)));
  }

  std::string take() { return std::move(text_); }

 private:
  static Decoded decode_at(std::span<const uint32_t> words, size_t position, const Gpu& gpu, uint64_t file_offset) {
    const std::optional<Decoded> decoded = decode(words.subspan(position), gpu);
    if (!decoded)
      fail("byte {}: {:#010x} does not start a whole compute instruction of {} in wave{}",
           file_offset + position * sizeof(uint32_t), words[position], name_of(gpu.chip), gpu.wave_size);
    return *decoded;
  }

  std::string text_;
  uint32_t next_label_ = 0;
};

void list_descriptor(const Binary& binary, Listing& listing) {
  using Descriptor = KernelDescriptor;
  const Descriptor descriptor = descriptor_of(binary);
  const auto value = [&](std::string_view name, uint32_t number) { listing.line("\t\t.amdhsa_{} {}", name, number); };
  const auto field = [&](std::string_view name, Descriptor::Field which) { value(name, descriptor.get(which)); };

  listing.line("\t.amdhsa_kernel {}", elf::symbol_for(binary.name));
  value("group_segment_fixed_size", descriptor.group_segment_fixed_size);
  value("private_segment_fixed_size", descriptor.private_segment_fixed_size);
  value("kernarg_size", descriptor.kernarg_size);
  value("next_free_vgpr", binary.vgprs);
  value("next_free_sgpr", binary.sgprs);
  field("wavefront_size32", Descriptor::kWave32);
  if (binary.gpu.is_wave64()) field("shared_vgpr_count", Descriptor::kSharedVgprBlocks);
  field("user_sgpr_count", Descriptor::kUserSgprCount);
  field("user_sgpr_kernarg_segment_ptr", Descriptor::kArgumentPointer);
  if (binary.gpu.is_gfx11()) {
    field("enable_private_segment", Descriptor::kPrivateSegment);
  } else {
    field("user_sgpr_flat_scratch_init", Descriptor::kFlatScratchInit);
    field("system_sgpr_private_segment_wavefront_offset", Descriptor::kPrivateSegment);
  }
  for (size_t axis = 0; axis < 3; ++axis)
    field(fmt::format("system_sgpr_workgroup_id_{}", "xyz"[axis]), Descriptor::kWorkgroupId[axis]);
  field("system_sgpr_workgroup_info", Descriptor::kWorkgroupInfo);
  field("system_vgpr_workitem_id", Descriptor::kLocalIdAxes);
  field("float_round_mode_32", Descriptor::kRoundMode32);
  field("float_round_mode_16_64", Descriptor::kRoundMode16And64);
  field("float_denorm_mode_32", Descriptor::kDenormMode32);
  field("float_denorm_mode_16_64", Descriptor::kDenormMode16And64);
  field("dx10_clamp", Descriptor::kDx10Clamp);
  field("ieee_mode", Descriptor::kIeeeMode);
  field("workgroup_processor_mode", Descriptor::kWgpMode);
  field("memory_ordered", Descriptor::kMemoryOrdered);
  field("forward_progress", Descriptor::kForwardProgress);
  listing.line("\t.end_amdhsa_kernel");
}

}  // namespace

std::string disassemble(const Binary& binary) {
  const std::string name = elf::symbol_for(binary.name);
  const std::span<const uint32_t> words = binary.words;
  Listing listing;
  listing.line("; llvm-mc -triple=amdgcn-amd-amdhsa -mcpu={} -mattr=+wavefrontsize{}{}", name_of(binary.gpu.chip),
               binary.gpu.wave_size, info(binary.gpu.chip).has_xnack ? ",-xnack" : "");
  listing.line("\t.amdhsa_code_object_version 5\n\t.text\n\t.p2align 8");
  listing.line("\t.globl {0}\n\t.protected {0}\n\t.type {0},@function\n{0}:", name);
  const size_t end = listing.instructions(words.first(binary.instruction_words), binary.gpu, 0);
  listing.line("\t.size {0}, .-{0}", name);
  listing.data(words.subspan(end));
  listing.line("\n\t.rodata\n\t.p2align 6");
  list_descriptor(binary, listing);
  listing.line("\n\t.amdgpu_metadata\n{}\t.end_amdgpu_metadata", metadata_as_yaml(binary));
  return listing.take();
}

std::string disassemble(std::span<const uint32_t> words, const Gpu& gpu) {
  Listing listing;
  listing.code(words, gpu, 0);
  return listing.take();
}

std::string disassemble(const CodeObject& object, uint32_t wave_size) {
  Listing listing;
  for (const auto& [name, file_offset, words, descriptor] : object.functions) {
    Gpu gpu{object.chip, wave_size};
    if (descriptor) gpu.wave_size = descriptor->wave_size();
    listing.line("; {}, wave{}", name_of(gpu.chip), gpu.wave_size);
    if (descriptor)
      listing.line("; {} VGPRs; bytes: {} of arguments, {} of LDS, {} of scratch for each lane",
                   (descriptor->get(KernelDescriptor::kVgprBlocks) + 1) * vgpr_granule(gpu), descriptor->kernarg_size,
                   descriptor->group_segment_fixed_size, descriptor->private_segment_fixed_size);
    if (!name.empty()) listing.line("{}:", elf::symbol_for(name));
    listing.code(words, gpu, file_offset);
  }
  return listing.take();
}

}  // namespace lanewise::rdna
