// Generates the manual page and the Bash completion script from the definitions of the options.
#pragma once

#include <string>

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's
class App;
}

namespace lanewise::cli {

std::string manual_page(const CLI::App& app);
std::string bash_completion(const CLI::App& app);

}  // namespace lanewise::cli
