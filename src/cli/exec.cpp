// lanewise exec

#include <unistd.h>

#include <system_error>

#include "cli/commands.h"
#include "support/error.h"

namespace lanewise::cli {

// NOLINTBEGIN(concurrency-mt-unsafe): there is one thread
// The program takes this process's place, so its exit status and signals need no passing on.
void exec(const ExecOptions& options) {
  if (options.command.empty()) fail("exec needs -- and a program after it");
  const std::filesystem::path manifest =
      std::filesystem::canonical("/proc/self/exe").replace_filename("lanewise_icd.json");
  if (!std::filesystem::exists(manifest)) fail("{}: the Vulkan driver's manifest is missing", manifest.string());
  if (manifest.native().find(':') != std::string::npos)
    fail("{}: the Vulkan loader cannot take a path with ':' in it", manifest.string());
  setenv("VK_DRIVER_FILES", manifest.c_str(), 1);
  setenv("VK_ICD_FILENAMES", manifest.c_str(), 1);  // for loaders before 1.3.207
  // Each OpenCL loader takes a folder here, but only one takes a file.
  setenv("OCL_ICD_VENDORS", (manifest.parent_path() / "").c_str(), 1);
  unsetenv("OCL_ICD_FILENAMES");
  setenv("LANEWISE_DEVICE_TYPE", "gpu", 0);
  if (!options.subgroup_size.empty()) {
    parse_subgroup_size(options.subgroup_size, "--subgroup-size");
    setenv("LANEWISE_SUBGROUP_SIZE", options.subgroup_size.c_str(), 1);
  }
  if (!options.target.empty()) {
    parse_engine(options.target, "--target");
    setenv("LANEWISE_TARGET", options.target.c_str(), 1);
  }
  Settings::from_environment();

  std::vector<std::string> words = options.command;
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());
  fail("{}: cannot run: {}", words[0], std::generic_category().message(errno));
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace lanewise::cli
