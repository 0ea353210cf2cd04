"""kernel_chain.py FILE KERNEL... runs OpenCL kernels one after another, each as two work-groups of 128.

Every kernel takes the same three buffers of 1,024 words. The first counts up from the number in the variable FIRST, and
the others start as zeros.
"""

import os
import sys
from ctypes import CDLL, byref, c_char_p, c_size_t, c_uint32, c_uint64, c_void_p, sizeof
from pathlib import Path

WORDS = 1024
ALL_DEVICES = c_uint64(0xFFFFFFFF)
COPY_HOST_POINTER = c_uint64(1 << 5)
opencl = CDLL("libOpenCL.so.1")


def call(name, *arguments):
    status = getattr(opencl, f"cl{name}")(*arguments)
    if status != 0:
        sys.exit(f"cl{name} gave {status}")


def create(name, *arguments):
    function = getattr(opencl, f"clCreate{name}")
    function.restype = c_void_p
    return c_void_p(function(*arguments, None))


def main(path, *names):
    platform, device = c_void_p(), c_void_p()
    call("GetPlatformIDs", 1, byref(platform), None)
    call("GetDeviceIDs", platform, ALL_DEVICES, 1, byref(device), None)
    context = create("Context", None, 1, byref(device), None, None)
    queue = create("CommandQueue", context, device, c_uint64(0))
    program = create("ProgramWithSource", context, 1, byref(c_char_p(Path(path).read_bytes())), None)
    call("BuildProgram", program, 0, None, None, None, None)
    first = int(os.environ.get("FIRST", "0"))
    contents = [(c_uint32 * WORDS)(*words) for words in (range(first, first + WORDS), (), ())]
    buffers = [create("Buffer", context, COPY_HOST_POINTER, c_size_t(sizeof(it)), it) for it in contents]
    for name in names:
        kernel = create("Kernel", program, name.encode())
        for index, buffer in enumerate(buffers):
            call("SetKernelArg", kernel, index, c_size_t(sizeof(buffer)), byref(buffer))
        call("EnqueueNDRangeKernel", queue, kernel, 1, None, byref(c_size_t(256)), byref(c_size_t(128)), 0, None, None)
    call("Finish", queue)


if __name__ == "__main__":
    main(*sys.argv[1:])
