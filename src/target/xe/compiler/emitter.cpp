#include "target/xe/compiler/emitter.h"

#include <algorithm>

namespace lanewise::xe {

BlockIndex Emitter::add_block() {
  const auto index = static_cast<BlockIndex>(selected_.blocks.size());
  selected_.blocks.emplace_back();
  selected_.program.blocks.emplace_back();
  if (index != 0) selected_.program.link(Bank::scalar, index - 1, index);
  return index;
}

Draft& Emitter::emit(Opcode opcode, View result, Sources sources) {
  Draft& draft = selected_.blocks[block_].drafts.emplace_back();
  draft.opcode = opcode;
  draft.control.size = static_cast<uint8_t>(result.is_uniform() ? 1 : width());
  draft.control.is_unmasked = result.is_uniform();
  draft.result = result;
  std::ranges::copy(sources, draft.sources.begin());
  return draft;
}

Draft& Emitter::emit_unmasked(uint32_t size, Opcode opcode, View result, Sources sources) {
  Draft& draft = emit(opcode, result, sources);
  draft.control.size = static_cast<uint8_t>(size);
  draft.control.is_unmasked = true;
  return draft;
}

Draft& Emitter::send(Send send, View result, View first, View second) {
  Draft& draft = emit_unmasked(1, Opcode::send, result, {first, second});
  draft.send = static_cast<uint32_t>(selected_.sends.size());
  selected_.sends.push_back(std::move(send));
  return draft;
}

View Emitter::compute(Opcode opcode, DataType type, Sources sources) {
  const uint32_t alignment = Draft{.opcode = opcode}.result_alignment();
  const bool is_uniform = std::ranges::all_of(sources, &View::is_uniform);
  return emit(opcode, is_uniform ? selected_.scalar(type, alignment) : selected_.vector(type), sources).result;
}

void Emitter::copy(View result, View source) {
  if (!is_float(source.type)) {
    emit(Opcode::mov, result, {source});
    return;
  }
  const View bits = source.bare().as_unsigned();
  const View sign = View::immediate(source.sign(), bits.type);
  if (source.is_absolute) {
    emit(source.is_negated ? Opcode::or_ : Opcode::and_, result, {bits, source.is_negated ? sign : sign.inverted()});
  } else {
    source.is_negated ? emit(Opcode::xor_, result, {bits, sign}) : emit(Opcode::mov, result, {bits});
  }
}

View Emitter::plain(View view) {
  if (!view.has_modifiers()) return view;
  const View result = selected_.temp(DataType::ud, view.is_uniform());
  copy(result, view);
  return is_float(view.type) ? result.as(view.type) : result;
}

View Emitter::widened(View view, uint32_t size) {
  if (view.size() >= size) return plain(view);
  return view.is_constant() ? View::immediate(static_cast<uint64_t>(view.number()))
                            : compute(Opcode::mov, DataType::d, {view});
}

View Emitter::whole(View view, Bank bank, uint32_t size) {
  const bool is_vector = bank == Bank::vector;
  const bool fills_temp = view.file == File::general && view.temp != kNoTemp && view.is_vector == is_vector &&
                          view.offset == 0 && (is_vector ? !view.is_uniform() : selected_.bytes_of(view.temp) == 4);
  if (fills_temp && !view.has_modifiers() && view.size() >= size) return selected_.view_of(view.temp);
  const View result = selected_.temp(DataType::ud, !is_vector);
  if (is_vector && view.is_constant()) {
    emit(Opcode::mov, result, {View::immediate(static_cast<uint64_t>(view.number()))}).kind = Draft::Kind::constant;
  } else {
    copy(result, view);
  }
  return result;
}

}  // namespace lanewise::xe
