#include "rdna/simulated.h"

#include <algorithm>

#include "rdna/llvm_tools.h"

namespace lanewise::rdna {

Snippet::Snippet(std::string text, const Gpu& target)
    : source(std::move(text)),
      gpu(target),
      descriptor(descriptor_of({.gpu = target,
                                .argument_bytes = 8,
                                .uses_workgroup_id = {true, false, false},
                                .vgprs = 16,
                                .shared_vgprs = target.is_wave64() && !target.is_gfx11() ? 8U : 0U,
                                .lds_bytes = 1024,
                                .scratch_bytes = 16})),
      items(target.wave_size) {
  descriptor.set(KernelDescriptor::kUserSgprCount, 4);
  descriptor.set(KernelDescriptor::kWorkgroupInfo, 1);
  descriptor.set(KernelDescriptor::kIeeeMode, 1);
  descriptor.set(KernelDescriptor::kWgpMode, 1);
}

Simulator Snippet::assemble() {
  std::string text =
      "start: s_load_dwordx2 s[0:1], s[0:1]; s_waitcnt lgkmcnt(0); v_lshlrev_b32 v1, 2, v0;" + source + "; s_endpgm;";
  std::ranges::replace(text, ';', '\n');
  const size_t mark = text.find('!');
  if (mark != std::string::npos) text.replace(mark, 1, "marked: ");
  text += mark == std::string::npos ? ".long 0\n" : ".long marked - start\n";

  std::vector<uint32_t> words = llvm_section(llvm_object(text, gpu), ".text");
  marked_address = words.at(words.size() - 1);
  words.pop_back();
  return {words, gpu, std::as_bytes(std::span<const KernelDescriptor, 1>(&descriptor, 1))};
}

uint64_t Snippet::run(const Simulator& simulator, uint32_t workgroup) {
  const std::array arguments = {memory.data()};
  return simulator.run_workgroup(
      {.arguments = std::as_bytes(std::span(arguments)), .id = {workgroup, 0, 0}, .size = {items, 1, 1}});
}

std::optional<Fault> Snippet::fault() {
  try {
    run();
  } catch (const Fault& fault) {
    return fault;
  }
  return std::nullopt;
}

}  // namespace lanewise::rdna
