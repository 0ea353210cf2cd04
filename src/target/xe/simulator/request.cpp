#include "target/xe/simulator/request.h"

#include "target/xe/simulator/registers.h"

namespace lanewise::xe::sim {

void require_known_message(bool is_known, Chip chip) {
  require(is_known, "the simulator knows no such message on {}", name_of(chip));
}

Request decode_request(const Message& message, uint32_t channels, Chip chip) {
  const Unit unit = message.unit;
  if (message.ends_thread) {
    require(unit == (is_xe_lp(chip) ? Unit::ts : Unit::gtwy) && field(message.descriptor, 0, 3) == 0,
            "this message cannot end a compute thread on {}", name_of(chip));
  } else if (unit == Unit::dc0 || unit == Unit::dc1) {
    return decode_hdc(message, channels, chip);
  } else if (is_xe_hpg(chip) && (unit == Unit::slm || unit == Unit::ugm)) {
    return decode_lsc(message, channels, chip);
  } else {
    require_known_message(unit == Unit::gtwy && field(message.descriptor, 0, 3) == 4, chip);
  }
  require(message.first_length() == 1 && message.second_length == 0 && message.result_length() == 0,
          "the message takes one register and returns none");
  return {.kind = message.ends_thread ? Request::Kind::end_of_thread : Request::Kind::barrier};
}

}  // namespace lanewise::xe::sim
