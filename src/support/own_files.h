// Says where Lanewise's own files are, and which build they are. No path is compiled in, so an installation can be
// moved.
#pragma once

#include <filesystem>
#include <string_view>

namespace lanewise {

// Returns the folder of the core library, which also holds the drivers, clang's helper and headers, and libclc. It is
// `lib/lanewise` in an installation.
const std::filesystem::path& private_folder();

// Returns bytes that differ between any two builds of the core library, and are the same in every copy of one build.
std::string_view build_id();

}  // namespace lanewise
