"""An array is used in place if its memory is what the shader declares, and is otherwise refused untouched."""

import numpy as np
import pytest
from shaders import DOUBLE, glsl

from lanewise import Error, Shader, Source

PARTICLE = np.dtype({"names": ["at", "id"], "formats": [("f4", 2), "u4"], "itemsize": 16})


@pytest.fixture(scope="module")
def double():
    return Shader(DOUBLE)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.ones(8, np.float32)[::2], "not contiguous"),
        (np.ones(4, np.float32)[::-1], "not contiguous"),
        (np.broadcast_to(np.float32(1), 4), "not contiguous"),
        (np.ones((2, 2), np.float32).T, "Fortran's order"),
        (np.frombuffer(np.ones(4, np.float32).tobytes(), np.float32), "read-only"),
        (np.ones(4, ">f4"), "bytes are swapped"),
        (np.ones(4, [("x", ">f4")]), "bytes are swapped"),
        (np.ones(17, np.uint8)[1:].view(np.float32), "not a multiple of 4"),
        (np.ones(4), "holds float64, but the shader declares float32"),
        (np.ones(4, np.int32), "holds int32"),
        (np.ones(16, np.uint8), "holds uint8"),
        (np.ones(16, bool), "holds bool"),
        (np.ones(4, object), "holds object"),
        (np.ones(4, {"names": ["x"], "formats": ["f4"], "itemsize": 8}), "have gaps"),
    ],
)
def test_refuses(double, array, message):
    before = array.copy()
    with pytest.raises(Error, match=f"argument 'data': .*{message}"):
        double.run(1, data=array)
    assert np.array_equal(array, before)


@pytest.mark.parametrize(
    "array",
    [np.ones((2, 2), np.float32), np.full(2, 1 + 1j, np.complex64), np.ones(2, "f4,f4"), np.ones(9, np.float32)[5:]],
)
def test_accepts(double, array):
    assert double.run(1, data=array)
    assert array.view(np.float32).ravel().tolist() == [2] * 4


def test_writes_through_to_a_mapped_file(double):
    np.ones(4, np.float32).tofile("data")
    double.run(1, data=np.memmap("data", np.float32))
    assert np.fromfile("data", np.float32).tolist() == [2] * 4


def test_a_read_only_array_may_be_read():
    source = """void put(global int* to, int x) { for (int k = 0; k < 2; ++k) *to++ = x; }
        kernel void k(global int* a, global int* b, global int* c) { put(b, *a); atomic_inc(c); }"""
    shader = Shader(Source(source, "opencl"), local_size=1)
    fixed, b, c = np.frombuffer(np.full(2, 5, np.int32).tobytes(), np.int32), np.zeros(2, np.int32), np.zeros(1, "u4")
    shader.run(1, a=fixed, b=b, c=c)
    assert (b.tolist(), c.tolist()) == ([5, 5], [1])
    for name in "bc":
        with pytest.raises(Error, match=f"'{name}': it is read-only"):
            shader.run(1, {"a": fixed, "b": b, "c": c, name: fixed})


def test_a_pointer_that_is_chosen_at_run_time_may_write_either_array():
    source = "kernel void k(global int* a, global int* b, int n) { *(n ? a : b) = 1; }"
    with pytest.raises(Error, match="read-only"):
        Shader(Source(source, "opencl")).run(1, a=np.zeros(1, np.int32), b=np.frombuffer(bytes(4), np.int32), n=0)


def test_padded_vectors_need_their_padding():
    shader = Shader(glsl("layout(binding = 0) buffer B { vec3 points[]; };", "points[i].z = i;"))
    for shape in [(4, 3), (8, 3), 24]:
        with pytest.raises(Error, match="last axis must have a length of 4"):
            shader.run(1, points=np.zeros(shape, np.float32))
    points = np.zeros((4, 4), np.float32)
    shader.run(1, points=points)
    assert points[:, 2].tolist() == [0, 1, 2, 3]


def test_records_need_the_structs_layout():
    shader = Shader(
        glsl("struct P { vec2 at; uint id; }; layout(binding = 0) buffer B { P all[]; };", "all[i].id += i;")
    )
    for dtype in ["2f4,u4", "2f4,f4,u4", "f4"]:
        with pytest.raises(Error, match="16 bytes, with float32 at 0, float32 at 4, uint32 at 8"):
            shader.run(1, all=np.zeros(16, dtype))
    particles = np.zeros(4, PARTICLE)
    shader.run(1, all=particles)
    shader.run(1, all=particles.view(np.uint8))
    assert particles["id"].tolist() == [0, 2, 4, 6]


def test_a_block_with_a_header_refuses_numpys_default_records():
    declarations = "struct P { float at; uint id; }; layout(binding = 0) buffer B { uint count; P all[]; };"
    shader = Shader(glsl(declarations, "all[i].id = 7;"))
    for dtype, message in [("i8,(4,2)f8", "64 bits"), ("u1,(4,2)u4,3u1", "not aligned")]:
        with pytest.raises(Error, match=message):
            shader.run(1, all=np.zeros(1, dtype))
    block = np.zeros((), [("count", "u4"), ("all", [("at", "f4"), ("id", "u4")], 4)])
    shader.run(1, all=block)
    assert block["all"]["id"].tolist() == [7] * 4


def test_a_block_needs_its_fixed_size():
    shader = Shader(glsl("layout(binding = 0) buffer B { uint count; uint limit; uint items[]; };", "count = 1;"))
    with pytest.raises(Error, match="it has 4 bytes, and the shader needs at least 8"):
        shader.run(1, items=np.zeros(1, np.uint32))
