// Feeds any input to one of the readers of files, which must either read it soundly or refuse it with an InputError.
#pragma once

#include <string_view>

namespace lanewise::fuzz {

// `reader` is spirv, latte, ir, npy or machine. It returns whether the input was accepted.
bool try_to_read(std::string_view reader, std::string_view input);

}  // namespace lanewise::fuzz
