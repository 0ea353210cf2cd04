#include "runtime/driver_environment.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>

#include "support/error.h"
#include "support/files.h"
#include "support/own_files.h"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

std::string value_of(const char* variable) {
  const char* text = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): there is no other way to read it
  return text != nullptr ? text : "";
}

fs::path driver_file(std::string_view name) {
  fs::path path = private_folder() / name;
  if (!fs::exists(path)) fail("{}: this part of Lanewise's drivers is missing", path.string());
  return path;
}

// An .icd file holds the driver's absolute path. An installation that can be moved, or has been, has no such file that
// is right, so one is kept for it in the temporary folder.
fs::path folder_with_icd_file() {
  constexpr std::string_view kName = "lanewise.icd";
  const std::string line = driver_file("liblanewise_opencl.so").string() + '\n';
  if (fs::exists(private_folder() / kName) && read_file(private_folder() / kName) == line) return private_folder();
  std::error_code error;
  const fs::path temporary = fs::absolute(fs::temp_directory_path(error), error);
  if (error) fail("cannot write in the temporary folder: {}; TMPDIR chooses it", error.message());
  fs::path folder = temporary / fmt::format("lanewise-{}-{:x}", geteuid(), std::hash<std::string>()(line));
  create_private_folders(folder);
  // The loader runs the code that any file in this folder names, so no other user may be able to put one there.
  if (!is_own_folder(folder) || (fs::status(folder).permissions() & kWritableByOthers) != fs::perms::none)
    fail("{}: this is not your private folder; remove it, or choose another place with TMPDIR", folder.string());
  write_private_file({folder / kName, line});
  return folder;
}

// A loader of ours that this process has loaded already is not the machine's, since a child would not find it.
bool machine_has(const char* loader, const fs::path& ours) {
  void* found = dlopen(loader, RTLD_LAZY);
  if (found == nullptr) return false;
  void* own = dlopen(ours.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (own != nullptr) dlclose(own);
  dlclose(found);
  return found != own;
}

// The loaders' folders come last, so that any loader that the user has chosen still wins.
std::string library_path_with(std::span<const fs::path> loaders) {
  std::string folders = value_of("LD_LIBRARY_PATH");
  for (const fs::path& loader : loaders) {
    const std::string folder = loader.parent_path();
    if (folder.find(';') != std::string::npos) fail("{}: LD_LIBRARY_PATH cannot take a path with ';' in it", folder);
    if (folders.find(folder) == std::string::npos) folders += (folders.empty() ? "" : ":") + folder;
  }
  return folders;
}

}  // namespace

// Each loader has a folder to itself, so that supplying one does not hide the machine's copy of the other.
std::vector<fs::path> supplied_loaders() {
  std::vector<fs::path> loaders;
  for (const auto& [api, loader] : {std::pair("vulkan", kVulkanLoader), std::pair("opencl", kOpenClLoader)}) {
    const fs::path ours = private_folder() / "loaders" / api / loader;
    if (fs::exists(ours) && !machine_has(loader, ours)) loaders.push_back(ours);
  }
  return loaders;
}

std::vector<EnvironmentChange> driver_environment() {
  const fs::path manifest = driver_file("lanewise_icd.json");
  if (manifest.native().find(':') != std::string::npos)
    fail("{}: the Vulkan loader cannot take a path with ':' in it", manifest.string());
  std::vector<EnvironmentChange> changes = {
      {"VK_DRIVER_FILES", manifest},
      {"VK_ICD_FILENAMES", manifest},  // Loaders before 1.3.207 read this one.
      {"VK_LOADER_DRIVERS_SELECT", std::nullopt},
      {"VK_LOADER_DRIVERS_DISABLE", std::nullopt},
      // Every OpenCL loader accepts a folder in this variable, but not every one accepts a file.
      {"OCL_ICD_VENDORS", folder_with_icd_file() / ""},
      {"OCL_ICD_FILENAMES", std::nullopt},
  };
  if (value_of("LANEWISE_DEVICE_TYPE").empty()) changes.push_back({"LANEWISE_DEVICE_TYPE", "gpu"});
  // wgpu otherwise hides a driver that claims no conformance.
  constexpr const char* kWgpuFlag = "WGPU_ALLOW_UNDERLYING_NONCOMPLIANT_ADAPTER";
  if (value_of(kWgpuFlag).empty()) changes.push_back({kWgpuFlag, "1"});
  const std::vector<fs::path> loaders = supplied_loaders();
  if (!loaders.empty()) changes.push_back({"LD_LIBRARY_PATH", library_path_with(loaders)});
  return changes;
}

}  // namespace lanewise
