"""Ctrl-C stops a dispatch that would never end, and the library can be used afterwards."""

import os
import signal
import threading
import time

import numpy as np
import pytest
from shaders import glsl

from lanewise import Shader, Source

# Each loop counts in data[0], and ends only if data[1] is 0.
DECLARATIONS = "layout(binding = 0) buffer B { uint data[]; }; void spin(uint step) { for (uint k = 0; k < data[1]; k += step) data[0] = k + 1; }"
LOOPS = {
    "divergent": glsl(DECLARATIONS, "if (i % 3 == 0) spin(data[2]);", size=64),
    "with a barrier": glsl(DECLARATIONS, "while (data[1] != 0) { data[0] = 1; barrier(); }", size=64),
    "without stores": glsl(DECLARATIONS, "data[0] = 1; uint k = data[1]; while (k != 0) k |= k << 1; data[2] = k;"),
    "nested": glsl(DECLARATIONS, "uint n = data[1] * 200; " + "for (uint k = 0; k < n; ++k) " * 8 + "data[0] = 1;"),
    "kernel": Source("kernel void k(global uint* data) { while (data[1]) data[0] = 1; }", "opencl"),
}


def interrupt_once(is_running):
    """The other thread can only see the shader start if the dispatch has released the GIL."""

    def watch():
        while not is_running():
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    # A shell makes its background jobs ignore the signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=watch, daemon=True).start()


@pytest.mark.filterwarnings("ignore::lanewise.FindingWarning")
@pytest.mark.parametrize(
    ("loop", "options"),
    [(name, {}) for name in LOOPS]
    + [("divergent", {"sanitize": True}), ("divergent", {"target": "interp"}), ("divergent", {"target": "gfx1100"})],
)
def test_stops_an_endless_loop(loop, options):
    shader, data = Shader(LOOPS[loop], **options), np.array([0, 1, 0], np.uint32)
    with pytest.raises(KeyboardInterrupt):
        interrupt_once(lambda: data[0] != 0)
        shader.run(1000, data=data)
    data[:] = 0
    shader.run(1, data=data)
    assert data[2] == 0


def test_stops_between_workgroups():
    shader, data = (
        Shader(glsl("layout(binding = 0) buffer B { uint count; };", "atomicOr(count, 1);")),
        np.zeros(1, np.uint32),
    )
    with pytest.raises(KeyboardInterrupt):
        interrupt_once(lambda: data[0] != 0)
        shader.run((2**30, 2**30), count=data)


def test_a_check_leaves_no_files(folder, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(folder))
    shader = Shader(LOOPS["kernel"])
    with pytest.raises(KeyboardInterrupt):
        interrupt_once(lambda: any(folder.glob("*/errors")))
        shader.check(1, data=np.array([0, 1, 0], np.uint32))
    assert not any(folder.iterdir())
