#include "target/xe/isa/disassemble.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"
#include "target/machine/object/elf.h"
#include "target/xe/isa/encoding.h"
#include "target/xe/isa/fields.h"
#include "target/xe/isa/ze_info.h"

namespace lanewise::xe {
namespace {

constexpr size_t kInstructionAlignment = 8;

// The listing of one piece of code.
class Lister {
 public:
  Lister(std::span<const std::byte> code, Chip chip, uint64_t file_offset)
      : code_(code), chip_(chip), file_offset_(file_offset) {
    find_instructions();
    find_labels();
  }

  size_t size() const { return end_; }

  std::string text(size_t first_address) const {
    std::string text;
    for (size_t position = 0;;) {
      const auto address = static_cast<uint32_t>(first_address + position);
      if (has_label_[position / kInstructionAlignment]) text += fmt::format("L{}:\n", address);
      if (position == end_) return text;
      const Decoded decoded = decode_at(position);
      (text += format(decoded, address, chip_)) += '\n';
      position += decoded.size;
    }
  }

 private:
  // Records where a branch is and how many bytes it jumps, so that its target can be checked.
  struct Jump {
    size_t position;
    int32_t distance;
  };

  Decoded decode_at(size_t position) const {
    try {
      return decode(code_.subspan(position), chip_);
    } catch (const InputError& error) {
      fail("byte {}: {}", file_offset_ + position, error.what());
    }
  }

  void find_instructions() {
    size_t used = code_.size();
    while (used > 0 && code_[used - 1] == std::byte{0}) --used;
    starts_.resize(code_.size() / kInstructionAlignment + 1);
    while (end_ < used) {
      const auto [instruction, size] = decode_at(end_);
      if (info(instruction.opcode).form == Form::branch) {
        jumps_.push_back({end_, instruction.jip});
        if (fields::has_uip(instruction.opcode)) jumps_.push_back({end_, instruction.uip});
      }
      starts_[end_ / kInstructionAlignment] = true;
      end_ += size;
    }
    starts_[end_ / kInstructionAlignment] = true;
  }

  void find_labels() {
    has_label_.resize(starts_.size());
    for (const auto& [position, distance] : jumps_) {
      const size_t target = position + static_cast<size_t>(ptrdiff_t{distance});
      if (target > end_ || target % kInstructionAlignment != 0 || !starts_[target / kInstructionAlignment]) {
        fail("byte {}: this branch goes {} bytes, to where no instruction starts", file_offset_ + position, distance);
      }
      has_label_[target / kInstructionAlignment] = true;
    }
  }

  std::span<const std::byte> code_;
  Chip chip_;
  uint64_t file_offset_;
  size_t end_ = 0;
  std::vector<Jump> jumps_;
  std::vector<bool> starts_;
  std::vector<bool> has_label_;
};

std::string heading(Chip chip) {
  return fmt::format("// {}: iga64 -a -p={}\n", name_of(chip), info(chip).iga_platform);
}

}  // namespace

std::string disassemble(const Binary& binary) {
  std::string text = heading(binary.gpu.chip);
  const std::string description = ze_info(binary);
  for (const std::string_view line : split(description, '\n')) {
    if (!line.empty()) text += fmt::format("// {}\n", line);
  }
  return text + disassemble(binary.code, binary.gpu.chip);
}

std::string disassemble(std::span<const std::byte> code, Chip chip) { return Lister(code, chip, 0).text(0); }

std::string disassemble(const Zebin& zebin) {
  std::string text = heading(zebin.chip);
  size_t address = 0;
  for (const auto& [name, file_offset, code] : zebin.kernels) {
    const Lister lister(code, zebin.chip, file_offset);
    text += fmt::format("// {}\n{}", elf::symbol_for(name), lister.text(address));
    // The gap keeps a label at one kernel's end apart from one at the next's start.
    address += lister.size() + kInstructionAlignment;
  }
  return text;
}

}  // namespace lanewise::xe
