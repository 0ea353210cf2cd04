// Reads the sanitizer's variables, for a caller that turns the sanitizer on whatever LANEWISE_SANITIZE says.
#pragma once

#include "runtime/sanitizer_options.h"

namespace lanewise {

sanitizer::Options sanitizer_options();

}  // namespace lanewise
