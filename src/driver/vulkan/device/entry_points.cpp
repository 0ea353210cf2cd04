// Gives the loader the address of each command. Each is wrapped in a guard, so that no exception reaches the program.

#include "driver/vulkan/device/device.h"
#include "support/error.h"

namespace lanewise::vulkan {
namespace {

constexpr uint32_t kNewestLoaderInterface = 5;

// Says what kind of object a command takes first, which decides how a program may look the command up.
enum class Level : uint8_t { global, instance, physical_device, device };

template <class Signature>
struct Guard;

template <class Result, class... Parameters>
struct Guard<Result(Parameters...)> {
  static Result failed(VkResult result) {
    if constexpr (std::is_same_v<Result, VkResult>) return result;
    return Result();
  }

  template <Result (*kFunction)(Parameters...)>
  static Result call(Parameters... arguments) noexcept {
    try {
      return kFunction(arguments...);
    } catch (...) {
      const VkResult result = result_of_exception(VK_ERROR_INITIALIZATION_FAILED);
      (note_failure(arguments, result), ...);
      return failed(result);
    }
  }

  static Result unsupported(Parameters... arguments) noexcept {
    log("the program called a Vulkan command that is not supported");
    (note_failure(arguments, VK_ERROR_FEATURE_NOT_PRESENT), ...);
    return failed(VK_ERROR_FEATURE_NOT_PRESENT);
  }

  template <class Argument>
  static void note_failure(Argument argument, VkResult result) {
    if constexpr (std::is_same_v<Argument, VkCommandBuffer>) fail_recording(argument, result);
  }
};

// Describes one Vulkan command that the loader or the program can look up by name.
struct EntryPoint {
  std::string_view name;
  Level level;
  // The address comes from a function, since only the linker knows which commands are defined.
  PFN_vkVoidFunction (*function)();
  std::string_view extension;  // This is empty for a core command.
};

template <auto* kFunction>
PFN_vkVoidFunction guarded() {
  using Guarded = Guard<std::remove_pointer_t<decltype(kFunction)>>;
  return reinterpret_cast<PFN_vkVoidFunction>(kFunction != nullptr ? Guarded::template call<kFunction>
                                                                   : Guarded::unsupported);
}

constexpr auto kEntryPoints = std::to_array<EntryPoint>({
#define CORE(name, function, level) {name, Level::level, guarded<function>},
#define EXTENSION(name, function, level, extension) {name, Level::level, guarded<function>, extension},
#include "vulkan_tables/commands.inc"
#undef CORE
#undef EXTENSION
});

PFN_vkVoidFunction function_if(std::string_view name, const std::predicate<const EntryPoint&> auto& is_wanted) {
  const auto* found =
      std::ranges::find_if(kEntryPoints, [&](const EntryPoint& each) { return each.name == name && is_wanted(each); });
  return found != kEntryPoints.end() ? found->function() : nullptr;
}

// Returns whether the command is available even if the program enables none of the driver's extensions. That holds for
// core commands, and for the device commands of VK_EXT_debug_utils, which is the loader's extension.
bool needs_no_extension(const EntryPoint& command) {
  return command.extension.empty() ||
         (command.extension == VK_EXT_DEBUG_UTILS_EXTENSION_NAME && command.level == Level::device);
}

bool is_available(VkInstance instance, const EntryPoint& command) {
  if (instance == nullptr) return command.level == Level::global;
  return needs_no_extension(command) || is_device_extension(command.extension) ||
         unwrap(instance)->extensions.contains(command.extension);
}

}  // namespace

VkResult result_of_exception(VkResult for_bad_input) noexcept {
  try {
    throw;
  } catch (const Failure& failure) {
    return failure.result;
  } catch (const std::bad_alloc&) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  } catch (const InputError& error) {
    log(error.what());
    return for_bad_input;
  } catch (const std::exception& error) {
    log(error.what());
    return VK_ERROR_UNKNOWN;
  }
}

PFN_vkVoidFunction GetInstanceProcAddr(VkInstance instance, const char* name) {
  return function_if(name, [&](const EntryPoint& command) { return is_available(instance, command); });
}

PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char* name) {
  return function_if(name, [&](const EntryPoint& command) {
    return command.level == Level::device &&
           (needs_no_extension(command) || unwrap(device)->extensions.contains(command.extension));
  });
}

}  // namespace lanewise::vulkan

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name): the loader's names
extern "C" {

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t* version) {
  *version = std::min(*version, lanewise::vulkan::kNewestLoaderInterface);
  return VK_SUCCESS;
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char* name) {
  return lanewise::vulkan::GetInstanceProcAddr(instance, name);
}

PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance instance, const char* name) {
  using namespace lanewise::vulkan;
  return function_if(name, [&](const EntryPoint& command) {
    return command.level == Level::physical_device && is_available(instance, command);
  });
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
