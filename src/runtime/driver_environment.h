// Says what a process needs so that the loaders of Vulkan and OpenCL find Lanewise, and no other driver.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace lanewise {

// These are the names by which programs ask for the loaders.
inline constexpr const char* kVulkanLoader = "libvulkan.so.1";
inline constexpr const char* kOpenClLoader = "libOpenCL.so.1";

// Describes a change to one environment variable.
struct EnvironmentChange {
  std::string name;
  std::optional<std::string> value;  // Without a value, the variable is to be unset.
};

// Returns the changes to make to this process's environment. It fails if a driver is missing.
std::vector<EnvironmentChange> driver_environment();

// Returns the paths of the loaders that the machine lacks and this installation has. The changes above let a child
// process find them, but this process must load them by these paths.
std::vector<std::filesystem::path> supplied_loaders();

}  // namespace lanewise
