"""Tests `run` and `compile` with vertex and fragment shaders in GLSL."""

import numpy as np
from harness import LANEWISE
from shading import ACROSS, ShadingTest

FRAGMENT = """#version 450
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D picture;
void main() {{
  {}
}}
"""
VERTEX = """#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in ivec2 numbers;
layout(binding = 0) uniform Camera { mat4 view; float scales[2]; } camera;
layout(location = 0) out vec2 uv;
layout(location = 1) flat out int chosen;
void main() {
  gl_Position = camera.view * position;
  uv = position.xy * camera.scales[1];
  chosen = numbers[gl_VertexIndex % 2] + gl_InstanceIndex;
}
"""


class Stages(ShadingTest):
    def shade(self, body, expected, options=""):
        self.write("s.frag", FRAGMENT.format(body))
        self.expect("s.frag", expected, options, output="colour")

    def test_inputs_are_taken_at_the_centres_of_pixels(self):
        expected = [[[(x + 0.5) / 19, (y + 0.5) / 9, x + 0.5, y + 0.5] for x in range(19)] for y in range(9)]
        self.shade("colour = vec4(uv, gl_FragCoord.xy);", expected, "--size 19x9")

    def test_derivatives_reach_past_the_edge(self):
        self.shade(
            "float p = gl_FragCoord.x * gl_FragCoord.y; colour = vec4(dFdxFine(p), dFdyFine(p), dFdxCoarse(p), fwidth(uv.x));",
            [[[y + 0.5, x + 0.5, y // 2 * 2 + 0.5, 1 / 3] for x in range(3)] for y in range(3)],
            "--size 3x3",
        )

    def test_discard_and_demote(self):
        self.shade("colour = vec4(1); if (uv.x < 0.25) discard;", [[0], [1], [1], [1]])
        self.shade(
            "if (uv.x < 0.25) demote; colour = vec4(1, dFdx(float(helperInvocationEXT())), 0, 0);",
            [[0, 0], [1, -1], [1, 0], [1, 0]],
        )

    def test_the_level_follows_the_derivatives(self):
        self.save("fine", np.full((4, 4), 10))
        self.save("coarse", np.full((2, 2), 20))
        images = "--size 4x4 -i picture=fine.npy -i picture:1=coarse.npy -s picture=trilinear"
        self.shade(
            """colour = vec4(texture(picture, uv).x, texture(picture, 2 * uv).x, texture(picture, uv, 0.5).x,
                                    textureGrad(picture, uv, vec2(0.5, 0), vec2(0)).x);""",
            [10, 20, 15, 20],
            images,
        )

    def test_a_vertex_shader(self):
        self.write("s.vert", VERTEX)
        view = "-u view=" + ",".join(map(str, range(16)))
        self.expect(
            "s.vert", [1, 2, 3, 4] @ np.arange(16).reshape(4, 4), f"-a position=1,2,3,4 {view}", "vertex", "gl_Position"
        )
        self.expect("s.vert", [[[10], [-20]], [[11], [-19]]], "-g 2,2 -a numbers=10,-20", "vertex", "chosen")
        self.write("s.frag", FRAGMENT.format("colour = vec4(uv, 0, 0);"))
        self.call("run s.frag --vertex s.vert --size 4x1 -u scales[1]=3 -o out.npy")
        np.testing.assert_allclose(np.load(self.folder / "out.npy")[0, :, 0], (2 * ACROSS - 1) * 3)

    def test_a_lowered_stage_is_ir_that_names_its_origin(self):
        self.write("s.frag", FRAGMENT.format("colour = vec4(dFdx(uv), 0, 0);"))
        lowered = self.outcome_of(LANEWISE, "run", "s.frag", "--size", "2x2", "--dump-after", "inline_calls").stderr
        self.write("lowered.lw", lowered)
        self.assertIn("stage compute 64 1 1 from fragment", self.call("compile lowered.lw --target ir"))

    def test_thousands_of_branches_in_a_row_become_glsl_or_are_refused(self):
        def branches(count):
            body = "".join(f"if (r[{i}] > 0) r[{i + 1}] = 1;" for i in range(count))
            self.write(
                "s.comp", f"#version 450\nlayout(binding = 0) buffer B {{ int r[]; }};\nvoid main() {{ {body} }}"
            )
            return "compile s.comp --target glsl"

        self.assertEqual(self.call(branches(3000)).count("if ("), 3000)
        self.refused(branches(10_001), "s.comp", "limit of 10000")

    def test_refusals(self):
        self.write("s.vert", VERTEX)
        self.write("s.frag", FRAGMENT.format("colour = vec4(uv, 0, 0);"))
        self.write("k.cl", "kernel void k(global int* x) { x[0] = 1; }")
        self.refused("run s.frag --size 0x4 -o out.png", "--size", "0x4")
        self.refused("run s.frag -a st=1,2 -o out.png", "'st'", "no input")
        self.refused("run s.vert -u veiw=1", "'veiw'", "camera.view")
        self.refused("run s.vert -u view=1,2", "16 values")
        self.refused("compile s.frag --target dg2", "ir, spirv or glsl")
        self.refused("compile k.cl --target spirv", "OpenCL kernel")
