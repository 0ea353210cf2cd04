"""Shaders that several of the tests use."""

from pathlib import Path

import lanewise

ROOT = Path(__file__).resolve().parents[2]
TOTAL = ROOT / "examples/total.comp"


def glsl(declarations, body, size=4):
    """The declarations are on line 4 and the body is on line 5."""
    return lanewise.Source(
        "#version 450\n#extension GL_EXT_nonuniform_qualifier : require\n"
        f"layout(local_size_x = {size}) in;\n{declarations}\n"
        f"void main() {{ uint i = gl_GlobalInvocationID.x; {body} }}\n"
    )


DOUBLE = glsl("layout(set = 1, binding = 2) buffer Block { float data[]; };", "data[i] *= 2;")
RACE = glsl("layout(binding = 0) buffer Block { uint data[]; };", "data[0] = i;", size=64)
