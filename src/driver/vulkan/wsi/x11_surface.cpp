// Implements surfaces for XCB and Xlib windows. Images are sent through the connection and not through shared memory,
// so the X server may be on another machine.

#include "driver/vulkan/wsi/surface.h"
#include "support/shared_library.h"

// This comes last because it defines macros with common names.
#include <X11/Xlib-xcb.h>

namespace lanewise::vulkan {
namespace {

// Holds the functions of libxcb. It is loaded on first use, so that the driver also runs where X11 is not installed.
struct Xcb {
  SharedLibrary library{"libxcb.so.1", "X11 windows"};
  // NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is the name of a member
#define XCB_FUNCTION(name) decltype(&xcb_##name) name = library.find<decltype(xcb_##name)>("xcb_" #name)
  XCB_FUNCTION(create_gc);
  XCB_FUNCTION(depth_next);
  XCB_FUNCTION(depth_visuals);
  XCB_FUNCTION(flush);
  XCB_FUNCTION(free_gc);
  XCB_FUNCTION(generate_id);
  XCB_FUNCTION(get_geometry);
  XCB_FUNCTION(get_geometry_reply);
  XCB_FUNCTION(get_maximum_request_length);
  XCB_FUNCTION(get_setup);
  XCB_FUNCTION(get_window_attributes);
  XCB_FUNCTION(get_window_attributes_reply);
  XCB_FUNCTION(put_image);
  XCB_FUNCTION(screen_allowed_depths_iterator);
  XCB_FUNCTION(screen_next);
  XCB_FUNCTION(setup_roots_iterator);
#undef XCB_FUNCTION
};

const Xcb& xcb() {
  static const Xcb kXcb;
  return kXcb;
}

xcb_connection_t* connection_of(Display* display) {
  static const SharedLibrary kLibrary("libX11-xcb.so.1", "Xlib windows");
  return kLibrary.find<decltype(XGetXCBConnection)>("XGetXCBConnection")(display);
}

// Takes ownership of a reply, and throws a Failure if the request failed.
template <class Reply>
auto reply_to(Reply* reply) {
  if (reply == nullptr) throw Failure{VK_ERROR_SURFACE_LOST_KHR};
  return std::unique_ptr<Reply, decltype(&std::free)>(reply, std::free);
}

bool has_bgra_bytes(xcb_connection_t* connection, xcb_visualid_t id) {
  const xcb_setup_t* setup = xcb().get_setup(connection);
  if (setup->image_byte_order != XCB_IMAGE_ORDER_LSB_FIRST) return false;
  for (auto screen = xcb().setup_roots_iterator(setup); screen.rem != 0; xcb().screen_next(&screen)) {
    for (auto depth = xcb().screen_allowed_depths_iterator(screen.data); depth.rem != 0; xcb().depth_next(&depth)) {
      for (const xcb_visualtype_t& visual : std::span(xcb().depth_visuals(depth.data), depth.data->visuals_len)) {
        if (visual.visual_id == id) return visual.red_mask == 0xff0000 && visual.blue_mask == 0xff;
      }
    }
  }
  return false;
}

class X11Surface final : public Surface {
 public:
  X11Surface(xcb_connection_t* connection, xcb_window_t window) : connection_(connection), window_(window) {}

  bool is_supported() const override {
    const auto request = xcb().get_window_attributes(connection_, window_);
    return has_bgra_bytes(connection_,
                          reply_to(xcb().get_window_attributes_reply(connection_, request, nullptr))->visual);
  }

  std::optional<VkExtent2D> extent() const override {
    const xcb_get_geometry_reply_t shape = geometry();
    return VkExtent2D{shape.width, shape.height};
  }

  void show(const ImageState& image) const override {
    const ImageState::Level& level = image.levels[0];
    const uint8_t depth = geometry().depth;
    const size_t request_bytes = size_t{xcb().get_maximum_request_length(connection_)} * sizeof(uint32_t);
    const size_t rows_that_fit = (request_bytes - (2 * sizeof(xcb_put_image_request_t))) / level.row_pitch;
    const xcb_gcontext_t context = xcb().generate_id(connection_);
    xcb().create_gc(connection_, context, window_, 0, nullptr);
    for (size_t y = 0; y < level.height; y += rows_that_fit) {
      const size_t rows = std::min(rows_that_fit, level.height - y);
      xcb().put_image(connection_, XCB_IMAGE_FORMAT_Z_PIXMAP, window_, context, level.width, rows, 0,
                      static_cast<int16_t>(y), 0, depth, rows * level.row_pitch,
                      reinterpret_cast<const uint8_t*>(image.memory + (y * level.row_pitch)));
    }
    xcb().free_gc(connection_, context);
    xcb().flush(connection_);
  }

 private:
  xcb_get_geometry_reply_t geometry() const {
    return *reply_to(xcb().get_geometry_reply(connection_, xcb().get_geometry(connection_, window_), nullptr));
  }

  xcb_connection_t* connection_;
  xcb_window_t window_;
};

}  // namespace

VkResult CreateXcbSurfaceKHR(VkInstance, const VkXcbSurfaceCreateInfoKHR* info, const VkAllocationCallbacks*,
                             VkSurfaceKHR* out) {
  return publish_surface(std::make_unique<X11Surface>(info->connection, info->window), out);
}

VkResult CreateXlibSurfaceKHR(VkInstance, const VkXlibSurfaceCreateInfoKHR* info, const VkAllocationCallbacks*,
                              VkSurfaceKHR* out) {
  return publish_surface(std::make_unique<X11Surface>(connection_of(info->dpy), info->window), out);
}

VkBool32 GetPhysicalDeviceXcbPresentationSupportKHR(VkPhysicalDevice, uint32_t, xcb_connection_t* connection,
                                                    xcb_visualid_t visual) {
  return VkBool32{has_bgra_bytes(connection, visual)};
}

VkBool32 GetPhysicalDeviceXlibPresentationSupportKHR(VkPhysicalDevice, uint32_t, Display* display, VisualID visual) {
  return VkBool32{has_bgra_bytes(connection_of(display), visual)};
}

}  // namespace lanewise::vulkan
