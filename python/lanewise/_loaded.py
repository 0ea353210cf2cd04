"""Looks at the drivers and loaders that this process has loaded, to tell whether it is too late to choose a driver."""

import ctypes
import os
import sys
from pathlib import Path

_OWN_DRIVERS = ("liblanewise_vulkan.so", "liblanewise_opencl.so")
_CL_PLATFORM_NAME = 0x0902
_MOST_PLATFORMS = 16


def _libraries() -> list[Path]:
    """Lists the files from which code is mapped."""
    lines = os.fsdecode(Path("/proc/self/maps").read_bytes()).split("\n")
    mappings = (line.split(maxsplit=5) for line in lines)
    return sorted({Path(it[5]) for it in mappings if len(it) == 6 and "x" in it[1] and it[5].startswith("/")})


def _handle_of(path: Path) -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL(str(path), mode=os.RTLD_NOLOAD)
    except OSError:  # The file is the program itself, or is not a library.
        return None


def _platform_names(loader: ctypes.CDLL) -> list[str]:
    platforms = (ctypes.c_void_p * _MOST_PLATFORMS)()
    count = ctypes.c_uint32()
    loader.clGetPlatformIDs(_MOST_PLATFORMS, platforms, ctypes.byref(count))
    names = []
    for platform in platforms[: count.value]:
        name = ctypes.create_string_buffer(256)
        loader.clGetPlatformInfo(ctypes.c_void_p(platform), _CL_PLATFORM_NAME, ctypes.c_size_t(len(name)), name, None)
        names.append(name.value.decode(errors="replace"))
    return names


def has_own_driver() -> bool:
    return any(path.name in _OWN_DRIVERS for path in _libraries())


def vulkan_obstacle() -> str | None:
    """Vulkan's loader reads its variables for each instance, so only an instance that exists already is an obstacle."""
    for path in _libraries():
        if path.name not in _OWN_DRIVERS and hasattr(_handle_of(path), "vk_icdGetInstanceProcAddr"):
            return f"this process has already loaded the Vulkan driver {path}"
    # wgpu keeps its first instance. If that found no Vulkan driver, none is loaded, and wgpu goes on with OpenGL.
    wgpu_instance = getattr(sys.modules.get("wgpu.backends.wgpu_native._helpers"), "_the_instance", None)
    if wgpu_instance is not None and not any(path.name == _OWN_DRIVERS[0] for path in _libraries()):
        return "wgpu has already looked for adapters"
    return None


def opencl_obstacle() -> str | None:
    """OpenCL's loaders read their variables once, at their first call, so each is asked what it has.

    The variables must be set by now, since this may be that first call.
    """
    for path in _libraries():
        loader = _handle_of(path) if path.name.startswith("libOpenCL") else None
        if loader is not None and (names := _platform_names(loader)) != ["Lanewise"]:
            return f"the OpenCL loader {path} has already found its platforms ({', '.join(names) or 'none'})"
    return None
