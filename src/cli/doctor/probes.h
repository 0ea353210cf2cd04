// Asks the loaders of Vulkan and OpenCL what they offer, as any program would.
#pragma once

#include <string>
#include <vector>

namespace lanewise::cli {

// Holds what one API's loader offers in the current environment.
struct Offer {
  // Describes one device.
  struct Device {
    std::string name;
    std::string details;
  };

  std::string loader;  // This is the path of the loader's library.
  std::vector<Device> devices;
  std::vector<std::string> layers;  // These are the layers that are active without the program asking for them.
};

// These fail if there is no loader. They load every driver that it knows, which cannot be undone.
Offer probe_vulkan();
Offer probe_opencl();

}  // namespace lanewise::cli
