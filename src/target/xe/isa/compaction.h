// The 8-byte form of an instruction, in which most fields are indices into the hardware's tables of common values.
#pragma once

#include "target/xe/isa/fields.h"

namespace lanewise::xe {

std::optional<uint64_t> compact(fields::Bits bits, Form form, Chip chip);
// Restores the 16-byte form. A table index that has no entry is an InputError.
fields::Bits expand(uint64_t compacted, Form form, Chip chip);

}  // namespace lanewise::xe
