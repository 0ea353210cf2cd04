// Declares Vulkan's commands for XCB and Xlib. It declares their few X11 types itself, because Xlib's own header would
// define macros such as None and Status in every file of the driver.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier, google-runtime-int): X11's names
struct xcb_connection_t;
using xcb_window_t = uint32_t;
using xcb_visualid_t = uint32_t;
using Display = struct _XDisplay;
using Window = unsigned long;
using VisualID = unsigned long;
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier, google-runtime-int)

#include <vulkan/vulkan_xcb.h>
#include <vulkan/vulkan_xlib.h>
