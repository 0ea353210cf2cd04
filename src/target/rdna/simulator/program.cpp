// Decodes every word from the entry on. Constants after the code decode to nonsense, which is harmless: an invalid step
// only records its problem, to be reported if a wave gets there.

#include "target/rdna/simulator/program.h"

#include "target/rdna/isa/encoding.h"

namespace lanewise::rdna::sim {
namespace {

// The code is followed by this much padding, because a wide scalar load may read past the last constant.
constexpr size_t kPaddingWords = 16;

}  // namespace

Program::Program(std::span<const uint32_t> code, const Gpu& target, Simulator::DescriptorBytes bytes,
                 uint32_t entry_address)
    : gpu(target), descriptor(bytes, target), entry(entry_address), words_(code.begin(), code.end()) {
  if (entry % 4 != 0 || entry / 4 >= code.size()) fail("the kernel's entry, {:#x}, is not a word of its code", entry);
  words_.resize(code.size() + kPaddingWords);
  for (uint32_t address = entry; address / 4 < code.size(); address += steps_.back().size) {
    steps_.push_back(make_step(code.subspan(address / 4), gpu, descriptor.all_vgprs()));
    steps_.back().address = address;
    has_barrier |= steps_.back().opcode() == Opcode::s_barrier;
  }
  starts_.resize(code.size());
  for (const Step& step : steps_) starts_[step.address / 4] = &step;
}

Fault Program::fault(const Step& step, std::string_view cause) const {
  const auto words = std::span(words_).subspan(step.address / 4, step.size / 4);
  const std::optional<Decoded> decoded = decode(words, gpu);
  const std::string text = decoded ? format(*decoded, gpu) : fmt::format(".long {:#010x}", words[0]);
  return {step.address, text, cause};
}

}  // namespace lanewise::rdna::sim
