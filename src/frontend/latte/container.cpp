#include "frontend/latte/container.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "support/bits.h"
#include "support/error.h"
#include "support/files.h"

namespace lanewise::latte {
namespace {

constexpr uint32_t kSmallestHeader = 32;  // of the file, and of each block
constexpr uint32_t kMajorVersion = 7;
constexpr uint32_t kEndBlock = 1;
constexpr uint32_t kMaxNameBytes = 1024;
constexpr uint32_t kMaxTableEntries = 16384;

// Reads a part of the file, whose numbers are big-endian.
class Bytes {
 public:
  Bytes(std::string_view bytes, uint32_t offset, std::string_view name) : bytes_(bytes), offset_(offset), name_(name) {}

  std::string_view all() const { return bytes_; }
  uint32_t offset(uint64_t at = 0) const { return offset_ + static_cast<uint32_t>(at); }

  Bytes part(uint64_t at, uint64_t size, std::string_view name) const {
    if (at > bytes_.size() || size > bytes_.size() - at) {
      fail("byte {}: {} needs {} bytes, but {} ends at byte {}", offset_ + at, name, size, name_,
           offset(bytes_.size()));
    }
    return {bytes_.substr(at, size), offset(at), name};
  }

  uint32_t word(uint64_t index) const {
    uint32_t word = 0;
    for (const char byte : part(4 * index, 4, "a field").bytes_) word = (word << 8) | static_cast<uint8_t>(byte);
    return word;
  }

 private:
  std::string_view bytes_;
  uint32_t offset_;
  std::string_view name_;
};

// Says which blocks of a container hold one kind of program, and how that kind's header is laid out.
struct StageLayout {
  ProgramKind kind;
  uint32_t header_block;
  uint32_t program_block;
  uint32_t register_words;
  uint32_t first_table;  // the word of the header where its tables are listed, or 0 if the layout is not known
};

constexpr auto kStageLayouts = std::to_array<StageLayout>({
    {ProgramKind::vertex, 3, 5, 52, 55},
    {ProgramKind::pixel, 6, 7, 41, 44},
    {ProgramKind::geometry, 8, 9, 19, 24},
    {ProgramKind::copy, 8, 10, 0, 0},
    {ProgramKind::compute, 14, 15, 0, 0},
});

class HeaderReader {
 public:
  HeaderReader(const Bytes& payload, const StageLayout& stage)
      : payload_(payload), stage_(stage), next_table_(stage.first_table) {}

  Header read() {
    Header header;
    for (uint32_t i = 0; i < stage_.register_words; ++i) header.registers.push_back(payload_.word(i));
    for (const Bytes& it : table(3)) header.blocks.push_back({name(it), it.word(1), it.word(2)});
    for (const Bytes& it : table(5))
      header.uniforms.push_back({name(it), it.word(1), it.word(2), it.word(3), binding(it, header.blocks)});
    for (const Bytes& it : table(5)) {
      for (uint32_t i = 0; i < 4; ++i) header.initial_values[it.word(4) + i] = it.word(i);
    }
    for (const Bytes& it : table(2)) header.loop_constants[it.word(0)] = it.word(1);
    for (const Bytes& it : table(3)) header.samplers.push_back({name(it), it.word(1), it.word(2)});
    if (stage_.kind != ProgramKind::vertex) return header;
    for (const Bytes& it : table(4)) header.attributes.push_back({name(it), it.word(1), it.word(2), it.word(3)});
    return header;
  }

 private:
  // Reads word `index` of `holder` as a pointer, and returns its offset in the shader's header. The top 12 bits of a
  // pointer are a tag, and are dropped.
  uint32_t target(const Bytes& holder, uint32_t index) const {
    const auto offset = static_cast<uint32_t>(holder.word(index) & low_bits(20));
    if (offset >= payload_.all().size())
      fail("byte {}: it points past the end of the shader's header", holder.offset(4ULL * index));
    return offset;
  }

  std::vector<Bytes> table(uint64_t entry_words) {
    const uint32_t at = std::exchange(next_table_, next_table_ + 2);
    const uint32_t count = payload_.word(at);
    if (count > kMaxTableEntries)
      fail("byte {}: a table has {} entries; the limit is {}", payload_.offset(4ULL * at), count, kMaxTableEntries);
    std::vector<Bytes> entries;
    for (uint32_t i = 0; i < count; ++i)
      entries.push_back(payload_.part(target(payload_, at + 1) + (4 * entry_words * i), 4 * entry_words, "an entry"));
    return entries;
  }

  std::string name(const Bytes& entry) const {
    if (entry.word(0) == 0) return "";
    const std::string_view rest = payload_.all().substr(target(entry, 0), kMaxNameBytes + 1);
    if (rest.find('\0') == std::string_view::npos)
      fail("byte {}: a name does not end within its header, or {} bytes", payload_.offset(target(entry, 0)),
           kMaxNameBytes);
    return std::string(rest.substr(0, rest.find('\0')));
  }

  static std::optional<uint32_t> binding(const Bytes& uniform, const std::vector<Header::Block>& blocks) {
    const uint32_t block = uniform.word(4);
    if (block == UINT32_MAX) return std::nullopt;
    if (block >= blocks.size())
      fail("byte {}: a uniform is in block {}, but there are {}", uniform.offset(16), block, blocks.size());
    return blocks[block].binding;
  }

  const Bytes& payload_;
  const StageLayout& stage_;
  uint32_t next_table_;
};

uint32_t header_size(const Bytes& header) {
  const uint32_t size = header.word(1);
  if (size < kSmallestHeader) fail("byte {}: a header has at least 32 bytes, not {}", header.offset(4), size);
  return size;
}

std::vector<Binary> read_container(const Bytes& file) {
  const Bytes start = file.part(0, kSmallestHeader, "the file's header");
  if (start.word(2) != kMajorVersion) fail("byte 8: the GFD version is {}; only 7 is known", start.word(2));
  std::vector<Binary> programs;
  std::array<std::optional<Header>, kStageLayouts.size()> headers;
  for (uint64_t at = header_size(start);;) {
    const Bytes block = file.part(at, kSmallestHeader, "a block's header");
    if (!block.all().starts_with("BLK{")) fail("byte {}: a block does not start with 'BLK{{'", at);
    const uint32_t type = block.word(4);
    if (type == kEndBlock) return programs;
    const Bytes payload = file.part(at + header_size(block), block.word(5), "the block");
    for (size_t i = 0; i < kStageLayouts.size(); ++i) {
      const StageLayout& stage = kStageLayouts[i];
      if (type == stage.header_block && stage.first_table != 0) headers[i] = HeaderReader(payload, stage).read();
      if (type != stage.program_block) continue;
      if (stage.first_table != 0 && !headers[i]) fail("byte {}: a {} program has no header", at, name_of(stage.kind));
      programs.push_back({stage.kind, payload.all(), payload.offset(), std::exchange(headers[i], {})});
    }
    at = payload.offset(payload.all().size());
  }
}

}  // namespace

bool is_container(std::string_view file) { return file.starts_with("Gfx2"); }

std::vector<Binary> read_programs(std::string_view file, const std::filesystem::path& path) {
  if (file.empty()) fail("byte 0: the file is empty");
  if (!is_container(file) && extension_of(path) == ".gsh") fail("byte 0: a .gsh file starts with 'Gfx2'");
  if (!is_container(file)) return {{.code = file}};
  std::vector<Binary> programs = read_container({file, 0, "the file"});
  if (programs.empty()) fail("byte {}: the file holds no shader", file.size());
  return programs;
}

Binary choose_program(std::vector<Binary> programs, const Options& options) {
  std::vector<std::string_view> kinds;
  for (Binary& program : programs) {
    if (!program.kind) program.kind = options.kind;
    if (!program.kind) fail("a bare program does not say what it is; give --stage");
    if (std::ranges::count(kinds, name_of(*program.kind)) == 0) kinds.push_back(name_of(*program.kind));
  }
  if (!options.kind && kinds.size() > 1) fail("it has {} programs; choose with --stage", fmt::join(kinds, " and "));
  if (options.kind) {
    std::erase_if(programs, [&](const Binary& program) { return program.kind != options.kind; });
    if (programs.empty()) fail("it has no {} program, only {}", name_of(*options.kind), fmt::join(kinds, " and "));
  }
  if (options.index >= programs.size())
    fail("there is no program {}: it has {} of that stage, counted from 0", options.index, programs.size());
  return std::move(programs[options.index]);
}

}  // namespace lanewise::latte
