#include "target/xe/compiler/inputs.h"

#include <algorithm>
#include <bit>

#include "support/error.h"
#include "target/xe/compiler/memory.h"

namespace lanewise::xe {
namespace {

// Push constants that do not fit in this many words of the payload are loaded where they are needed.
constexpr size_t kWordsForPushConstants = 64;
constexpr size_t kMostWords = 256;

using Word = PayloadWord::Kind;

}  // namespace

Inputs::Inputs(Emitter& out, Selected& selected, Binary& binary)
    : out_(out), selected_(selected), binary_(binary), local_index_(selected.array(DataType::uw, out.width())) {
  binary.has_barrier = false;
  binary.payload.clear();
  binary.surfaces.clear();
}

size_t Inputs::place_of(std::initializer_list<PayloadWord> words) {
  const auto [known, is_new] = places_.try_emplace(*words.begin(), words_.size());
  if (!is_new) return known->second;
  if (words_.size() + words.size() > kMostWords)
    fail("it takes the address or the size of too many buffers; they must fit in {} bytes", 4 * kMostWords);
  for (const PayloadWord& word : words) {
    binary_.payload.push_back(word);
    words_.push_back(selected_.scalar(DataType::ud));
  }
  return known->second;
}

std::optional<View> Inputs::push_constant(uint32_t byte) {
  const PayloadWord word = {Word::push_constant, byte};
  if (words_.size() >= kWordsForPushConstants && !places_.contains(word)) return std::nullopt;
  return words_[place_of({word})];
}

std::optional<uint8_t> Inputs::surface(HostBuffer buffer) {
  // Resources may not take the last two entries of the binding table, which are kept for the constants and the push
  // constants.
  const bool is_full = buffer.kind == HostBuffer::Kind::resource && surfaces_.size() + 2 >= kSurfaceCount;
  if (is_full && !surfaces_.contains(buffer)) return std::nullopt;
  const auto [known, is_new] = surfaces_.try_emplace(buffer, surfaces_.size());
  if (is_new) binary_.surfaces.push_back(buffer);
  return known->second;
}

View Inputs::workgroup_count(uint32_t axis) {
  return words_[place_of({{Word::workgroup_count, 0}, {Word::workgroup_count, 1}, {Word::workgroup_count, 2}}) + axis];
}

Words Inputs::address_of(HostBuffer buffer) {
  const size_t place = place_of({{Word::address_low, 0, buffer}, {Word::address_high, 0, buffer}});
  return {words_[place], words_[place + 1]};
}

View Inputs::size_of(HostBuffer buffer) { return words_[place_of({{Word::size, 0, buffer}})]; }

View Inputs::private_base(uint32_t bytes_for_each_lane) {
  if (private_base_) return *private_base_;
  private_base_ = out_.at_start([&] {
    const View lane = out_.compute(Opcode::and_, DataType::ud, {local_index_, View::immediate(out_.width() - 1)});
    const View offset = out_.compute(Opcode::mul, DataType::ud, {lane, View::immediate(bytes_for_each_lane)});
    if (!is_xe_lp(out_.chip())) return offset;
    const View start =
        out_.compute(Opcode::and_, DataType::ud, {View::header(5), View::immediate(kScratchPointerMask)});
    return out_.compute(Opcode::add, DataType::ud, {offset, start});
  });
  return *private_base_;
}

View Inputs::barrier_payload() {
  if (barrier_payload_) return *barrier_payload_;
  binary_.has_barrier = true;
  barrier_payload_ = out_.at_start([&] {
    const View payload = selected_.array(DataType::ud, kDwordsInRegister);
    out_.emit_unmasked(kDwordsInRegister, Opcode::mov, payload, {View::immediate(0)});
    if (is_xe_lp(out_.chip())) {
      out_.emit(Opcode::and_, payload.from(2, 0), {View::header(2), View::immediate(0x7f000000)});
    } else {
      // The number of threads is given as both the number of producers and the number of consumers.
      View counts = payload.from(2, 0).as(DataType::ub, 2);
      counts.stride = 1;
      out_.emit_unmasked(2, Opcode::mov, counts, {View::header(2).as(DataType::ub, 3)});
    }
    return payload;
  });
  return *barrier_payload_;
}

void Inputs::load_payload() {
  constexpr uint32_t kAddressMask = ~0x3fU;
  const View start = selected_.array(DataType::ud, 1).from(0, 0);
  out_.emit(Opcode::and_, start, {View::header(0), View::immediate(kAddressMask)});
  for (size_t first = 0; first < words_.size(); first += machine::kLargestTuple) {
    const size_t wanted = std::min<size_t>(words_.size() - first, machine::kLargestTuple);
    const size_t count = std::max<size_t>(std::bit_ceil(wanted), kDwordsInRegister);
    const Access access{.memory = Memory::payload, .lanes = 1, .count = static_cast<uint8_t>(count), .is_block = true};
    Send send{message_for(access, out_.chip())};
    for (size_t i = 1; i < count; ++i)
      send.more_results.push_back((i < wanted ? words_[first + i] : selected_.scalar(DataType::ud)).temp);
    View address = start;
    if (first != 0) {
      address = selected_.array(DataType::ud, 1).from(0, 0);
      out_.emit(Opcode::add, address, {start, View::immediate(4 * first)});
    }
    out_.send(std::move(send), words_[first], address);
  }
}

void Inputs::finish() {
  std::vector<machine::Operand> given;
  uint32_t next = kDwordsInRegister;
  const auto give = [&](View view) {
    given.push_back(selected_.program.operand(view.temp).placed(machine::Operand::Placement::fixed, next));
    next += given.back().size;
  };
  give(local_index_);
  if (is_xe_lp(out_.chip())) {
    std::ranges::for_each(words_, give);
  } else if (!words_.empty()) {
    std::vector<Draft>& drafts = selected_.blocks[0].drafts;
    const auto others = static_cast<ptrdiff_t>(drafts.size());
    out_.move_to(0);
    load_payload();
    std::ranges::rotate(drafts, drafts.begin() + others);
  }
  selected_.program.add_start(given);
}

}  // namespace lanewise::xe
