#include "spirv/read/binary.h"

#include <cstring>
#include <string_view>
#include <unordered_map>

#include "spirv/read/reader.h"
#include "support/error.h"

namespace lanewise::spirv {
namespace {

constexpr uint32_t kOldestVersion = 0x10000;
constexpr uint32_t kNewestVersion = 0x10600;

constexpr size_t kMaxWordCount = 0xffff;

// Recovers the true length of an instruction that builds a very long array. An instruction's word count has 16 bits,
// and compilers let it wrap around, but the array's type still tells how many operands there are.
class LongArrays {
 public:
  void note(const Words& words) {
    if (words.op == spv::Op::OpConstant && words.size() == 3) constants_[words[1]] = words[2];
    if (words.op == spv::Op::OpTypeArray && words.size() == 3 && constants_[words[2]] > kMaxWordCount - kLeadingWords) {
      word_counts_[words[0]] = constants_[words[2]] + kLeadingWords;
    }
  }

  size_t word_count(spv::Op op, Id type, size_t stated) const {
    if (op != spv::Op::OpConstantComposite && op != spv::Op::OpCompositeConstruct) return stated;
    const auto found = word_counts_.find(type);
    return found != word_counts_.end() && (found->second & kMaxWordCount) == stated ? found->second : stated;
  }

 private:
  static constexpr size_t kLeadingWords = 3;
  std::unordered_map<Id, size_t> constants_;
  std::unordered_map<Id, size_t> word_counts_;
};

}  // namespace

bool has_magic_number(std::span<const std::byte> bytes) {
  uint32_t first = 0;
  if (bytes.size() >= sizeof(first)) std::memcpy(&first, bytes.data(), sizeof(first));
  return first == spv::MagicNumber || __builtin_bswap32(first) == spv::MagicNumber;
}

std::span<const uint32_t> Words::from(size_t index, size_t at_least) const {
  if (index + at_least > size()) fail("it has too few operands");
  return operands.subspan(index);
}

std::string Words::text(size_t index) const {
  const std::span<const uint32_t> rest = from(index, 1);
  const std::string_view characters(reinterpret_cast<const char*>(rest.data()), rest.size_bytes());
  const size_t length = characters.find('\0');
  // glslang 12 may overwrite the terminator of a file name that is not ASCII. The rest of such a module is sound.
  if (length == std::string_view::npos && op != spv::Op::OpString) fail("its string does not end");
  return std::string(characters.substr(0, length));
}

Binary::Binary(std::span<const std::byte> bytes) {
  if (bytes.empty()) fail("the module is empty");
  if (!has_magic_number(bytes)) fail("byte 0: this is not SPIR-V: the magic number is missing");
  if (bytes.size() > kMaxModuleBytes) fail("the module exceeds the limit of {} bytes", kMaxModuleBytes);
  if (bytes.size() % 4 != 0 || bytes.size() < kHeaderWords * 4) {
    fail("byte {}: the module is truncated: it ends within {}", bytes.size(),
         bytes.size() < kHeaderWords * 4 ? "the header" : "a word");
  }
  words_.resize(bytes.size() / 4);
  std::memcpy(words_.data(), bytes.data(), bytes.size());
  if (words_[0] != spv::MagicNumber) {
    for (uint32_t& word : words_) word = __builtin_bswap32(word);
  }
  if (words_[1] < kOldestVersion || words_[1] > kNewestVersion) {
    fail("byte 4: SPIR-V {}.{} is not supported; 1.0 to 1.6 are", words_[1] >> 16, (words_[1] >> 8) & 0xff);
  }
  LongArrays long_arrays;
  for (size_t at = kHeaderWords; at < words_.size();) {
    size_t count = words_[at] >> spv::WordCountShift;
    const auto op = static_cast<spv::Op>(words_[at] & spv::OpCodeMask);
    if (words_.size() - at > kMaxWordCount) count = long_arrays.word_count(op, words_[at + 1], count);
    if (count == 0) fail("byte {}: an instruction has a length of 0", at * 4);
    if (count > words_.size() - at) fail("byte {}: the module is truncated: it ends within {}", at * 4, name_of(op));
    instructions_.push_back({op, std::span(words_).subspan(at + 1, count - 1), static_cast<uint32_t>(at * 4)});
    if (words_.size() - at > kMaxWordCount) long_arrays.note(instructions_.back());
    at += count;
  }
}

}  // namespace lanewise::spirv
