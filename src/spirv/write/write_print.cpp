#include <regex>

#include "spirv/write/families.h"

namespace lanewise::to_spirv {

// The IR has an operand for each component, and a format such as %v3f takes them as one vector.
void write_print(Writer& w, const Instruction& print) {
  constexpr uint32_t kDebugPrintf = 1;
  static const std::regex kConversion("%%|%[-+ #0-9.]*(?:v([2-4]))?l?([a-zA-Z])");
  const std::string& format = w.module.interface.messages[print.attributes.index].format;
  const Id text = w.out.new_id();
  w.out.add(Section::strings, spv::Op::OpString, {text, format});
  Operands operands = {w.instruction_set("NonSemantic.DebugPrintf"), kDebugPrintf, text};
  std::span<const Value> rest = print.operands;
  for (std::sregex_iterator it(format.begin(), format.end(), kConversion), end; it != end && !rest.empty(); ++it) {
    const std::smatch& conversion = *it;
    if (!conversion[2].matched) continue;
    const size_t count = std::min<size_t>(conversion[1].matched ? std::stoul(conversion[1]) : 1, rest.size());
    operands.add(
        w.gather(rest.first(count), conversion[2] == 'd' || conversion[2] == 'i' ? Sign::signed_ : Sign::unsigned_).id);
    rest = rest.subspan(count);
  }
  w.emit_typed(spv::Op::OpExtInst, w.out.type(spv::Op::OpTypeVoid), operands);
}

}  // namespace lanewise::to_spirv
