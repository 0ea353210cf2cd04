"""`activate` either makes Lanewise the driver, or says why it cannot."""

import os
from pathlib import Path

import pytest

LAVAPIPE = f"/usr/share/vulkan/icd.d/lvp_icd.{os.uname().machine}.json"
MAKE_AN_INSTANCE = """
import ctypes
info = (ctypes.c_uint64 * 8)(1)  # This is a VkInstanceCreateInfo with nothing but its type.
assert ctypes.CDLL("libvulkan.so.1").vkCreateInstance(info, None, ctypes.byref(ctypes.c_void_p())) == 0
"""


@pytest.fixture
def script(python):
    def run(text, **options):
        start = f"import lanewise, os, subprocess, sys; sys.path.append({str(Path(__file__).parent)!r})\n"
        return python("-c", start + text, **options)

    return run


def test_serves_this_process_and_its_children(script):
    output = script("""
import opencl_client
lanewise.activate(subgroup_size=8, sanitize=True)
print("size", opencl_client.run("size"), os.environ["WGPU_ALLOW_UNDERLYING_NONCOMPLIANT_ADAPTER"])
lanewise.activate(subgroup_size=8)
lanewise.activate()
opencl_client.run("race")
subprocess.run(["vulkaninfo", "--summary"])
""")
    assert "size 8 1" in output and "error: data race" in output
    assert "= Lanewise (" in output and "llvmpipe" not in output


def test_a_later_call_wins_until_a_driver_is_in_use(script):
    output = script(
        f"""
lanewise.activate(subgroup_size=8)
lanewise.activate(subgroup_size=16)
print("size", os.environ["LANEWISE_SUBGROUP_SIZE"])
{MAKE_AN_INSTANCE}
lanewise.activate(subgroup_size=64)
""",
        status=1,
    )
    assert "size 16" in output and "its driver is already in use with other settings" in output


def test_is_too_late_after_another_vulkan_driver(script):
    output = script(MAKE_AN_INSTANCE + "lanewise.activate()", status=1, VK_DRIVER_FILES=LAVAPIPE)
    assert "lanewise.Error: it is too late" in output and "libvulkan_lvp" in output


def test_is_too_late_after_opencl_found_nothing(script, folder):
    output = script(
        """
import ctypes
ctypes.CDLL("libOpenCL.so.1").clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint32()))
lanewise.activate()
""",
        status=1,
        OCL_ICD_VENDORS=str(folder),
    )
    assert "has already found its platforms (none)" in output


def test_a_bad_value_changes_nothing(script):
    output = script("""
before = dict(os.environ)
try:
    lanewise.activate(subgroup_size=33)
except lanewise.Error as error:
    print(error, dict(os.environ) == before)
""")
    assert "'33'; it must be 4, 8, 16, 32, 64 or 128 True" in output
