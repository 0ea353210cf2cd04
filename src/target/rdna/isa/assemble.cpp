// Turns Code into words. Everything but the branches is encoded first, in pieces that each end with at most one branch,
// and the pieces are then given their addresses.
//
// A branch reaches 32K words either way. One that must go further is relayed by islands, which are groups of s_branch
// instructions inserted at intervals in the code. That needs no registers and leaves SCC alone.

#include <cstring>
#include <map>
#include <numeric>

#include "support/bits.h"
#include "support/error.h"
#include "target/rdna/isa/encoding.h"
#include "target/rdna/isa/passes.h"

namespace lanewise::rdna {

namespace {

// These are the longest distance that a branch may cover without being relayed, and the distance between islands. Both
// are in words, and do not count the branches, islands and padding that are added later, so they are well below 32K.
constexpr uint32_t kDirectReach = 16 * 1024;
constexpr uint32_t kIslandSpacing = 12 * 1024;

constexpr uint32_t kConstantAlignment = 256 / sizeof(uint32_t);
constexpr uint32_t kBuggyOffset = 0x3f;

// Holds a run of encoded words and the branch that may end it, whose offset is not yet known.
struct Piece {
  uint32_t begin = 0;  // in the encoded words
  uint32_t end = 0;
  std::optional<Opcode> branch;
  uint32_t target = 0;   // the index of the piece that the branch goes to
  bool has_nop = false;  // a nop follows, to avoid a branch offset that the hardware gets wrong
  uint32_t address = 0;

  uint32_t size() const { return end - begin + (branch ? 1 : 0) + (has_nop ? 1 : 0); }
};

// Holds branches that are inserted between two pieces to relay jumps that are too long for one branch.
struct Island {
  uint32_t next_piece;
  std::map<uint32_t, uint32_t> hops;  // for each final target, the piece that passes branches on to it
};

class Assembler {
 public:
  Assembler(const Code& code, const Gpu& gpu) : gpu_(gpu) {
    std::vector<uint32_t> piece_of_block;
    for (const std::vector<Instruction>& block : code.blocks) {
      piece_of_block.push_back(start_piece());
      for (const Instruction& instruction : block) add(instruction);
    }
    for (Piece& piece : pieces_)
      if (piece.branch) piece.target = piece_of_block.at(piece.target);
    order_.resize(pieces_.size());
    std::iota(order_.begin(), order_.end(), 0);
    if (!islands_.empty()) route_far_branches();
    if (gpu.is_gfx10_1()) avoid_buggy_offsets();
  }

  void write(Binary& binary) {
    const std::vector<std::byte>& constants = binary.constants;
    uint32_t size = 0;
    for (const uint32_t piece : order_) {
      pieces_[piece].address = size;
      size += pieces_[piece].size();
    }
    // The instruction cache prefetches up to three lines ahead, so the code is followed by three lines of padding.
    const uint32_t line = gpu_.is_gfx11() ? 32 : 16;
    const uint32_t padded = align_up(align_up(size, line) + 3 * line, constants.empty() ? line : kConstantAlignment);
    for (const auto& [getpc, literal] : references_)
      encoded_[literal.word] += (padded - (address_of(getpc) + 1)) * sizeof(uint32_t);

    std::vector<uint32_t>& words = binary.words;
    words.clear();
    words.reserve(padded + divide_up(constants.size(), sizeof(uint32_t)));
    for (const uint32_t piece : order_) write(pieces_[piece], words);
    binary.instruction_words = size;
    encode({Opcode::s_code_end}, gpu_, words);
    words.resize(padded, words.back());
    words.resize(padded + divide_up(constants.size(), sizeof(uint32_t)));
    if (!constants.empty()) std::memcpy(&words[padded], constants.data(), constants.size());
  }

 private:
  // Identifies one word of the code in a way that stays valid while pieces move.
  struct Place {
    uint32_t piece = 0;
    uint32_t word = 0;  // in the encoded words
  };
  // Pairs an s_getpc_b64 with the literal that is added to its result to address the constants. The distance from the
  // s_getpc_b64 to the constants is added to that literal once it is known.
  struct Reference {
    Place getpc;
    Place literal;
  };

  uint32_t position() const { return static_cast<uint32_t>(encoded_.size()); }
  Place last_word() const { return {static_cast<uint32_t>(pieces_.size() - 1), position() - 1}; }
  uint32_t address_of(Place place) const {
    return pieces_[place.piece].address + place.word - pieces_[place.piece].begin;
  }

  uint32_t start_piece() {
    pieces_.push_back({.begin = position(), .end = position()});
    return static_cast<uint32_t>(pieces_.size() - 1);
  }

  uint32_t add_jump(uint32_t target) {
    const uint32_t piece = start_piece();
    pieces_[piece].branch = Opcode::s_branch;
    pieces_[piece].target = target;
    return piece;
  }

  void add(const Instruction& instruction) {
    if (position() >= (islands_.size() + 1) * kIslandSpacing) islands_.push_back({start_piece()});
    if (pieces_.back().branch) start_piece();
    if (has(instruction.opcode, Trait::branches)) {
      pieces_.back().branch = instruction.opcode;
      pieces_.back().target = instruction.modifiers.immediate;
      return;
    }
    if (instruction.modifiers.addresses_constants)
      add_reference(instruction);
    else
      encode(instruction, gpu_, encoded_);
    if (instruction.opcode == Opcode::s_getpc_b64) getpc_ = last_word();
    pieces_.back().end = position();
  }

  void add_reference(Instruction instruction) {
    if (!getpc_ || instruction.opcode != Opcode::s_add_u32 || !instruction.sources[1].is_constant())
      internal_error("the constants are addressed by s_getpc_b64, and then s_add_u32 of a constant");
    instruction.modifiers.force_literal = 0b10;
    encode(instruction, gpu_, encoded_);
    references_.push_back({*getpc_, last_word()});
  }

  // Returns the piece that a branch at `from` should jump to in order to reach `target`.
  uint32_t route(uint32_t from, uint32_t target) {
    const uint32_t to = pieces_[target].begin;
    if (std::max(from, to) - std::min(from, to) <= kDirectReach) return target;
    // The branch is relayed by an s_branch in each island between it and its target. These are made starting from the
    // target's end, so that each one's destination already exists.
    const int step = from < to ? -1 : 1;
    const auto position_of = [&](int island) { return pieces_[islands_[island].next_piece].begin; };
    const auto is_between = [&](uint32_t place) { return place > std::min(from, to) && place < std::max(from, to); };
    const auto count = static_cast<int>(islands_.size());
    uint32_t next = target;
    for (int island = step < 0 ? count - 1 : 0; island >= 0 && island < count; island += step) {
      if (!is_between(position_of(island))) continue;
      const auto [hop, is_new] = islands_[island].hops.try_emplace(target);
      if (is_new) hop->second = add_jump(next);
      next = hop->second;
    }
    return next;
  }

  void route_far_branches() {
    const auto count = static_cast<uint32_t>(pieces_.size());
    for (uint32_t piece = 0; piece < count; ++piece) {
      if (!pieces_[piece].branch) continue;
      const uint32_t first_hop = route(pieces_[piece].end, pieces_[piece].target);
      pieces_[piece].target = first_hop;
    }
    order_.clear();
    auto island = islands_.begin();
    for (uint32_t piece = 0; piece < count; ++piece) {
      if (island != islands_.end() && island->next_piece == piece) place(*island++);
      order_.push_back(piece);
    }
  }

  void place(const Island& island) {
    if (island.hops.empty()) return;
    order_.push_back(add_jump(island.next_piece));
    if (gpu_.is_gfx10_1()) {  // this wait keeps the jump over the island from causing LdsBranchVmemWARHazard
      encode(wait_for({.vs = 0}, gpu_), gpu_, encoded_);
      pieces_.back().end = position();
    }
    for (const auto& [target, hop] : island.hops) order_.push_back(hop);
  }

  // GFX10.1 gets a branch wrong if its offset is 0x3f (Offset3fBug), so an s_nop is put after each such branch. A
  // forward offset depends only on the code that follows the branch, so one backward sweep finds them all.
  void avoid_buggy_offsets() {
    std::vector<std::optional<uint32_t>> to_end(pieces_.size());
    uint32_t following = 0;
    for (size_t rank = order_.size(); rank-- > 0;) {
      Piece& piece = pieces_[order_[rank]];
      piece.has_nop = piece.branch && to_end[piece.target] == following - kBuggyOffset;
      following += piece.size();
      to_end[order_[rank]] = following;
    }
  }

  void write(const Piece& piece, std::vector<uint32_t>& words) const {
    words.insert(words.end(), encoded_.begin() + piece.begin, encoded_.begin() + piece.end);
    if (!piece.branch) return;
    const auto offset = static_cast<int32_t>(pieces_[piece.target].address - (words.size() + 1));
    if (offset < INT16_MIN || offset > INT16_MAX)
      fail("the kernel has too many far branches for {}", name_of(gpu_.chip));
    encode({.opcode = *piece.branch, .modifiers = {.immediate = offset}}, gpu_, words);
    if (piece.has_nop) encode({Opcode::s_nop}, gpu_, words);
  }

  Gpu gpu_;
  std::vector<uint32_t> encoded_;
  std::vector<Piece> pieces_;
  std::vector<uint32_t> order_;
  std::vector<Island> islands_;
  std::optional<Place> getpc_;  // the latest s_getpc_b64
  std::vector<Reference> references_;
};

}  // namespace

void assemble(const Code& code, Binary& binary) { Assembler(code, binary.gpu).write(binary); }

}  // namespace lanewise::rdna
