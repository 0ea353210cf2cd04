"""A small PyOpenCL program, which keeps its device as real ones do."""

import functools

import numpy as np
import pyopencl as cl

SOURCE = """#pragma OPENCL EXTENSION cl_khr_subgroups : enable
kernel void size(global uint* x) { *x = get_max_sub_group_size(); }
kernel void race(global uint* x) { *x = get_global_id(0); }
"""


@functools.cache
def program():
    context = cl.Context(cl.get_platforms()[0].get_devices())
    return cl.CommandQueue(context), cl.Program(context, SOURCE).build("-cl-std=CL3.0", cache_dir=False)


def run(kernel):
    queue, built = program()
    x = np.zeros(1, np.uint32)
    buffer = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=x)
    cl.Kernel(built, kernel)(queue, (128,), (128,), buffer)
    cl.enqueue_copy(queue, x, buffer)
    return int(x[0])
