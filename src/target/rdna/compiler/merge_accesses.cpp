// Before: SSA, in which plain loads and stores move a dword each.
// After: accesses that differ only in their immediates are one wider instruction, if the hardware has one. It takes the
// place of the first load, or of the last store.

#include <algorithm>
#include <bit>
#include <map>

#include "target/rdna/compiler/memory_opcodes.h"
#include "target/rdna/compiler/passes.h"

namespace lanewise::rdna {
namespace {

using Node = machine::Instruction;

// Accesses are merged across at most this many instructions, since more would hold registers for too long.
constexpr size_t kFurthest = 96;
constexpr uint32_t kLargestPairedOffset = 255;

// Identifies one access of a group that may be merged, by its index in the block and its immediate byte offset.
struct Member {
  size_t position;
  uint32_t offset;
};

// Collects accesses that differ only in their immediate offsets, and that can be moved together because no conflicting
// access lies between them.
struct Group {
  const Node* first;
  std::vector<Member> members;
};

bool is_store(const Node& access) { return access.results.empty(); }

std::span<Virtual> address_of(const Node& access) {
  return access.sources.first(access.sources.size() - (is_store(access) ? 1 : 0));
}

class Merger {
 public:
  Merger(Selected& selected, machine::Block& block)
      : selected_(selected), nodes_(block.instructions), is_merged_away_(nodes_.size()) {}

  void run() {
    for (size_t position = 0; position < nodes_.size(); ++position) visit(position);
    for (Group& group : open_) merge(group);
    const std::vector<Node> given = std::exchange(nodes_, {});
    nodes_.reserve(given.size());
    auto added = added_.begin();
    for (size_t position = 0; position < given.size(); ++position) {
      for (; added != added_.end() && added->first == position; ++added) nodes_.push_back(added->second);
      if (!is_merged_away_[position]) nodes_.push_back(given[position]);
    }
  }

 private:
  static bool belongs(const Node& node, const Group& group) {
    return node.opcode == group.first->opcode && node.effects.reads == group.first->effects.reads &&
           std::ranges::equal(address_of(node), address_of(*group.first), &Virtual::has_value_of);
  }

  void visit(size_t position) {
    const Node& node = nodes_[position];
    const Detail& detail = selected_.detail_of(node);
    const bool can_merge = detail.can_merge;
    if (!can_merge && node.effects.reads == 0 && node.effects.writes == 0) return;
    const Member member{position, static_cast<uint32_t>(detail.modifiers.immediate)};
    bool has_joined = false;
    std::erase_if(open_, [&](Group& group) {
      const auto overlaps = [&](const Member& other) {
        return other.offset < member.offset + 4 && member.offset < other.offset + 4;
      };
      const bool is_near =
          position - group.members.back().position <= kFurthest && group.members.size() < 2 * kFurthest;
      if (can_merge && is_near && belongs(node, group) && std::ranges::none_of(group.members, overlaps)) {
        group.members.push_back(member);
        has_joined = true;
        return false;
      }
      const machine::Effects& own = group.first->effects;
      const bool conflicts =
          (node.effects.writes & (own.reads | own.writes)) != 0 || (node.effects.reads & own.writes) != 0;
      const bool ends = conflicts || !is_near || (can_merge && belongs(node, group));
      if (ends) merge(group);
      return ends;
    });
    if (can_merge && !has_joined) open_.push_back({&node, {member}});
  }

  // Refers to accesses at consecutive offsets that one wider access can replace.
  struct Run {
    std::span<const Member> members;
    uint32_t dwords;
  };

  static bool are_close(std::span<const Member> members) {
    const auto [first, last] = std::ranges::minmax(members, {}, &Member::position);
    return last.position - first.position <= kFurthest;
  }

  // Finds the widest access that starts with the first of these members.
  Run widest_run(std::span<const Member> members, Path path) const {
    const Node& node = nodes_[members[0].position];
    const Detail& detail = selected_.detail_of(node);
    const uint32_t start = members[0].offset;
    for (const uint32_t dwords : {16U, 8U, 4U, 3U, 2U}) {
      if (!load_opcode(path, 4 * dwords)) continue;
      const auto end = std::ranges::find_if(
          members, [&](const Member& it) { return it.offset >= start + (4 * dwords) || (it.offset - start) % 4 != 0; });
      const std::span<const Member> inside(members.begin(), end);
      const uint32_t spanned = ((inside.back().offset - start) / 4) + 1;
      // A load may also fetch dwords that nothing needs, but a store must have no gaps.
      const bool fits = is_store(node) ? inside.size() == dwords
                                       : 2 * inside.size() >= dwords &&
                                             (detail.can_read_beyond ? 2 * spanned > dwords : spanned == dwords);
      const uint32_t alignment = path == Path::lds ? std::bit_ceil(4 * dwords) : 1;
      if (fits && (detail.address_alignment | start) % alignment == 0 && are_close(inside)) return {inside, dwords};
    }
    return {members.first(1), 1};
  }

  Virtual data_of(const Member& member) const {
    const Node& node = nodes_[member.position];
    return is_store(node) ? node.sources.back() : node.result();
  }

  void append_data(const Run& run, std::vector<Virtual>& data) {
    const Member* member = run.members.data();
    for (uint32_t i = 0; i < run.dwords; ++i) {
      const bool is_wanted =
          member != std::to_address(run.members.end()) && member->offset == run.members[0].offset + (4 * i);
      data.push_back(is_wanted ? data_of(*member++) : selected_.program.add_temp({data.back().bank, 1}));
      data.back().is_joined = i > 0;
    }
  }

  void rewrite(std::initializer_list<Run> runs, Opcode opcode, uint32_t immediate) {
    Node merged = nodes_[runs.begin()->members[0].position];
    std::vector<Virtual> data;
    size_t position = runs.begin()->members[0].position;
    for (const Run& run : runs) {
      append_data(run, data);
      for (const Member& member : run.members) {
        is_merged_away_[member.position] = true;
        position = is_store(merged) ? std::max(position, member.position) : std::min(position, member.position);
      }
    }
    if (is_store(merged)) {
      data.insert(data.begin(), address_of(merged).begin(), address_of(merged).end());
      merged.sources = selected_.program.make(merged.kind, {}, data).sources;
    } else {
      for (size_t i = 1; i < data.size(); ++i) data[i].is_joined = true;
      merged.results = selected_.program.make(merged.kind, data, {}).results;
    }
    merged.opcode = static_cast<uint16_t>(opcode);
    merged.detail = selected_.add({.modifiers = {.immediate = static_cast<int32_t>(immediate)}});
    nodes_[position] = merged;
    is_merged_away_[position] = false;
  }

  bool share_address(const Run& a, const Run& b) const {
    return nodes_[a.members[0].position].sources[0].has_value_of(nodes_[b.members[0].position].sources[0]);
  }

  // Tries to replace two LDS accesses, of one or two dwords each, by one ds_read2 or ds_write2, which takes two
  // independent offsets. Returns whether it did.
  bool pair(const Run& a, const Run& b) {
    using enum Opcode;
    // The index into this table adds 4 for a store, 2 for 64-bit values, and 1 if the offsets are in units of 64
    // elements.
    constexpr std::array kOpcodes = {ds_read2_b32,  ds_read2st64_b32,  ds_read2_b64,  ds_read2st64_b64,
                                     ds_write2_b32, ds_write2st64_b32, ds_write2_b64, ds_write2st64_b64};
    if (a.dwords != b.dwords || a.dwords > 2 || !are_close(std::array{a.members[0], b.members[0]}) ||
        !share_address(a, b))
      return false;
    for (const uint32_t is_coarse : {0U, 1U}) {
      const uint32_t unit = 4 * a.dwords * (is_coarse != 0 ? 64 : 1);
      const uint32_t first = a.members[0].offset;
      const uint32_t second = b.members[0].offset;
      if ((first | second) % unit != 0 || second / unit > kLargestPairedOffset) continue;
      const size_t index = (is_store(nodes_[a.members[0].position]) ? 4 : 0) + (2 * (a.dwords - 1)) + is_coarse;
      rewrite({a, b}, kOpcodes[index], (first / unit) | ((second / unit) << 8));
      return true;
    }
    return false;
  }

  // A ds_read2 or ds_write2 has only 8 bits for each offset. If several accesses are close together but their offsets
  // are too large for that, this adds a constant to their address register and subtracts it from their offsets.
  void bring_within_reach(std::span<Run> runs, std::span<Member> members) {
    constexpr size_t kFewestRuns = 4;
    if (runs.size() < kFewestRuns || runs[0].dwords > 2) return;
    const uint32_t start = runs[0].members[0].offset & ~15U;
    const uint32_t reach = 4 * runs[0].dwords * kLargestPairedOffset;
    const uint32_t last = runs[kFewestRuns - 1].members[0].offset;
    const auto is_alike = [&](const Run& run) { return run.dwords == runs[0].dwords && share_address(run, runs[0]); };
    if (runs[1].members[0].offset <= reach || last - start > reach ||
        !std::ranges::all_of(runs.first(kFewestRuns), is_alike))
      return;

    const std::span<Member> rest(members.begin() + (runs[0].members.data() - members.data()), members.end());
    const auto beyond =
        std::ranges::find_if(runs, [&](const Run& run) { return run.members[0].offset - start > reach; });
    const std::span<Member> moved =
        beyond == runs.end() ? rest : rest.first(static_cast<size_t>(beyond->members.data() - rest.data()));
    const Virtual address = selected_.program.add_temp({Bank::vector, 1});
    Node sum = selected_.program.make(Node::Kind::native, {&address, 1},
                                      std::array{Virtual::constant(start), nodes_[moved[0].position].sources[0]});
    sum.opcode = static_cast<uint16_t>(Opcode::v_add_nc_u32);
    added_.emplace(std::ranges::min(moved, {}, &Member::position).position, sum);
    for (Member& member : moved) {
      member.offset -= start;
      nodes_[member.position].sources[0] = address;
      selected_.details[nodes_[member.position].detail].modifiers.immediate = static_cast<int32_t>(member.offset);
    }
  }

  void merge(Group& group) {
    const Path path = path_of(opcode_of(*group.first));
    const auto opcode_for_size = is_store(*group.first) ? store_opcode : load_opcode;
    std::ranges::sort(group.members, {}, &Member::offset);
    std::vector<Run> runs;
    for (std::span<const Member> rest = group.members; !rest.empty(); rest = rest.subspan(runs.back().members.size()))
      runs.push_back(widest_run(rest, path));
    for (size_t i = 0; i < runs.size(); ++i) {
      if (path == Path::lds) bring_within_reach(std::span(runs).subspan(i), group.members);
      if (path == Path::lds && i + 1 < runs.size() && pair(runs[i], runs[i + 1])) {
        ++i;
      } else if (const std::optional<Opcode> opcode = opcode_for_size(path, 4 * runs[i].dwords);
                 opcode && runs[i].dwords > 1) {
        rewrite({runs[i]}, *opcode, runs[i].members[0].offset);
      }
    }
  }

  Selected& selected_;
  std::vector<Node>& nodes_;
  std::vector<bool> is_merged_away_;
  std::vector<Group> open_;
  std::multimap<size_t, Node> added_;  // new instructions, by the position that they go before
};

}  // namespace

void merge_accesses(Selected& selected) {
  for (machine::Block& block : selected.program.blocks) Merger(selected, block).run();
}

}  // namespace lanewise::rdna
