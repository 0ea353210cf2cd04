"""Runs shaders in each language, with each kind of argument."""

import concurrent.futures
import copy

import numpy as np
import pytest
from shaders import DOUBLE, RACE, glsl

import lanewise
from lanewise import Shader, Source

SCALE = "kernel void scale(global float* data, float by) { data[get_global_id(0)] *= by; }"
HLSL = "RWStructuredBuffer<float> data; [numthreads(4, 1, 1)] void main(uint i : SV_DispatchThreadID) { data[i] *= 2; }"


def floats(count=8):
    return np.arange(count, dtype=np.float32)


@pytest.mark.parametrize("key", ["data", "Block", (1, 2)])
def test_binds_by_name_or_number_and_runs_again(key):
    shader, data = Shader(DOUBLE), floats()
    assert shader.run(2, {key: data}) and copy.copy(shader).run((2, 1, 1), {key: data})
    assert data.tolist() == [4 * i for i in range(8)]
    assert (shader.workgroup_size, shader.subgroup_size) == ((4, 1, 1), 32)


@pytest.mark.parametrize("language", ["hlsl", "slang", "spirv", "spirv-text"])
def test_reads_each_language(language):
    code = HLSL
    if language.startswith("spirv"):
        code = lanewise.compile(DOUBLE, "spirv", form="raw" if language == "spirv" else "asm").code
    data = floats()
    Shader(Source(code, language)).run(2, data=data)
    assert data.tolist() == [2 * i for i in range(8)]


@pytest.mark.parametrize("target", ["interp", "gfx1100", "tgl"])
def test_runs_on_each_kind_of_target(target):
    data = floats()
    shader = Shader(
        glsl("layout(binding = 0) buffer B { float data[]; };", "for (int k = 0; k < 300; ++k) data[i] += k;"),
        target=target,
    )
    shader.run(2, data=data)
    assert data.tolist() == [i + sum(range(300)) for i in range(8)]


def test_reads_files_as_people_save_them(folder, monkeypatch):
    (folder / "headers").mkdir()
    (folder / "headers/step.h").write_text("#define STEP (BASE + 1)\n")
    text = '\ufeff#include "step.h"\r\nkernel void k(global int* x) { x[get_global_id(0)] = STEP; }\r\n'
    (folder / "K.CL").write_bytes(text.encode())
    shader = Shader("K.CL", include_dirs=["headers"], defines={"BASE": 6}, local_size=2)
    monkeypatch.chdir("/")
    x = np.zeros(2, np.int32)
    assert shader.run(1, x=x) and shader.check(1, x=x, sizes=[4])
    assert x.tolist() == [7, 7]


def test_gives_values_their_declared_types():
    source = glsl(
        "layout(constant_id = 3) const float A = 0; layout(constant_id = 4) const int B = 0; layout(constant_id = 5) const bool C = false;"
        "layout(push_constant) uniform P { int offset; vec3 colour; bool flag; mat2 turn; };"
        "struct Light { float power; }; layout(binding = 1) uniform U { Light light; float weights[3]; float unset; };"
        "layout(binding = 2) uniform Alone { vec2 alone; }; layout(binding = 0) buffer O { float result[]; };",
        "float all[] = {A, B, float(C), offset, colour.z, float(flag), turn[0][1], light.power, weights[2], unset, alone.y};"
        "for (int k = 0; k < 11; ++k) result[k] = all[k];",
        size=1,
    )
    shader = Shader(source, constants={"A": 1, 4: -2, "C": True})
    result = np.ones(11, np.float32)
    values = {
        "offset": np.int64(-3),
        "colour": np.array([0, 0, 0.25]),
        "flag": True,
        "turn": [[1, 2], [3, 4]],
        "alone": np.ones(2),
    }
    shader.run(1, {"light.power": float("inf")}, result=result, weights=(5, 6, 7), **values)
    assert result.tolist() == [1, -2, 1, -3, 0.25, 1, 2, np.inf, 7, 0, 1]


def test_passes_a_kernels_arguments():
    source = """typedef struct { char tag; float weight; } Pair;
        kernel void other() {}
        kernel void k(global ulong* out, ulong big, short2 small, Pair pair, local int* tile) {
          tile[get_local_id(0)] = get_local_id(0);
          barrier(CLK_LOCAL_MEM_FENCE);
          if (get_global_id(0) + get_global_id(1) != 0) return;
          out[0] = big; out[1] = -small.y; out[2] = pair.tag * pair.weight; out[3] = tile[3];
          out[4] = get_global_size(1); out[5] = get_work_dim();
          printf("%d\\n", pair.tag);
        }"""
    shader = Shader(Source(source, "opencl"), entry_point="k", local_size=(4, 1), local_memory={"tile": 16})
    out = np.zeros(6, np.uint64)
    result = shader.run((1, 5), out=out, big=2**64 - 1, small=(1, -9), pair=(4, 2.5))
    assert (out.tolist(), result.printed) == ([2**64 - 1, 9, 10, 3, 5, 2], "4\n")


def test_sizes_an_open_array_of_buffers_for_each_run():
    shader = Shader(glsl("layout(binding = 0) buffer B { uint x; } all[];", "all[nonuniformEXT(i)].x = i + 1;", size=1))
    for count in (2, 3):
        arrays = [np.zeros(1, np.uint32) for _ in range(count)]
        assert shader.run(count, all=arrays)
        assert np.concatenate(arrays).tolist() == list(range(1, count + 1))


def test_samples_and_writes_images():
    shader = Shader(
        glsl(
            "layout(binding = 0) uniform sampler2D source; layout(binding = 1, rgba8) writeonly uniform image2D result;",
            "imageStore(result, ivec2(i, 0), textureLod(source, vec2(0.5), 0));",
        )
    )
    source, result = np.array([[0.0, 0.4]], np.float32), np.zeros((1, 4, 4), np.uint8)
    source.flags.writeable = False
    arguments = {"source": lanewise.Texture(source, "linear"), "result": result}
    assert shader.check(1, arguments, sizes=[4, 8]) and shader.run(1, arguments)
    assert result.tolist() == [[[51, 0, 0, 255]] * 4]
    with pytest.raises(lanewise.Error, match=r"image 'result'.*declares the format R8G8B8A8_UNORM"):
        shader.run(1, source=source, result=result.astype(np.float32))


def test_runs_on_several_threads_at_once():
    shader, arrays = Shader(Source(SCALE, "opencl"), local_size=4), [floats() for _ in range(16)]
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda by: shader.run(2, data=arrays[by], by=by), range(16)))
    assert np.array_equal(arrays, np.outer(range(16), range(8)))


def test_reports_an_overrun_and_leaves_the_neighbours_alone():
    data = floats()
    with pytest.warns(lanewise.FindingWarning, match=r"<source>.glsl:5: error: out of bounds"):
        result = Shader(DOUBLE).run(2, data=data[:6])
    assert not result and data.tolist() == [0, 2, 4, 6, 8, 10, 6, 7]
    assert {(it.kind, it.file, it.line) for it in result.findings} == {("out-of-bounds", "<source>.glsl", 5)}
    assert "data[i] *= 2" in result.findings[0].source


def test_the_sanitizer_reports_a_finding_in_every_run(folder):
    (folder / "race.comp").write_text(RACE.code)
    shader = Shader("race.comp", sanitize=True)
    for _ in range(2):
        with pytest.warns(lanewise.FindingWarning):
            (finding,) = shader.run(1, data=np.zeros(1, np.uint32)).findings
        assert (finding.kind, finding.file, finding.line) == ("data-race", str(folder / "race.comp"), 5)
        assert "    5 | void main()" in str(finding) and finding.notes[0].line == 5


KERNEL = Source(SCALE, "opencl")


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: Shader("absent.comp"), "absent.comp: cannot read"),
        (lambda: Shader(SCALE), r"lanewise.Source\(code"),
        (lambda: Source("", "wgsl"), "one of: glsl"),
        (lambda: Shader(glsl("", "nonsense;")), "<source>.glsl:5.*nonsense"),
        (lambda: Shader(DOUBLE, subgroup_size=0), "^subgroup_size is '0'"),
        (lambda: Shader(DOUBLE, target="gfx1100", sanitize=True), "runs on cpu and interp"),
        (lambda: Shader(DOUBLE, constants={"N": 1}), "no specialisation constant 'N'"),
        (lambda: Shader(DOUBLE, local_size=4), "local_size, local_memory and opencl_options are only"),
        (lambda: Shader(DOUBLE, defines={"A": "\0"}), "null character"),
        (lambda: Shader(Source("kernel void k(local int* t) {}", "opencl")), "give it in local_memory$"),
        (lambda: Shader(DOUBLE).run(1), r"buffer 'data' \(set 1, binding 2\) is missing$"),
        (lambda: Shader(DOUBLE).run(1, dta=floats()), "'dta': the shader has no such input; it has: data"),
        (lambda: Shader(DOUBLE).run(1, data=[1.0]), "needs a NumPy array, not list"),
        (lambda: Shader(DOUBLE).run(1, data=floats(), Block=floats()), "buffer 'data': it is given twice"),
        (lambda: Shader(DOUBLE).run(-1, data=floats()), "^groups: '-1'"),
        (lambda: Shader(KERNEL).run(1, data=floats(64)), "'by' is missing$"),
        (lambda: Shader(KERNEL).run(1, data=floats(64), by="2"), "'by': '2' is not a number"),
        (lambda: Shader(KERNEL).run(1, data=floats(64), by=(1, 2)), "it has 1 values, not 2"),
    ],
)
def test_refuses_bad_input(action, message):
    with pytest.raises(lanewise.Error, match=message):
        action()
