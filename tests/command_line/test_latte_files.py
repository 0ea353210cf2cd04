"""Tests Latte's container files, whole and damaged, and the GLSL that they are translated to."""

import json
import random
import subprocess

import png
from harness import LANEWISE
from latte_assembler import assemble, container, pixel_blocks, vertex_blocks
from shading import ShadingTest

FLOAT, VEC2, VEC4, SAMPLER_2D = 4, 9, 11, 1
# The stages are linked by semantic id, so here the first export feeds the second input.
VERTEX = vertex_blocks(
    """
    CALL_FS
    ALU
      MOV R3.x, 0.5 | MOV R2.z, 0.0 | MOV R2.w, 0.0
    EXP_DONE POS0, R1.xyzw
    EXP PARAM0, R3.xxxx
    EXP_DONE PARAM1, R2.xyzw""",
    semantics=[7, 2],
    attributes=[("position", VEC4, 1, 0), ("uv", VEC2, 1, 1)],
)
PIXEL_TEXT = """
    TEX
      SAMPLE R0.xyzw, R0.xy00, t2, s2
    LOOP_START_NO_AL CONST(0) ADDR(4)
    ALU BLOCK(1) MODE(1)
      MUL R0.x, R0.x, KC1.x | MUL R0.y, R0.y, KC1.y | MUL R0.z, R0.z, KC1.z
    LOOP_END ADDR(2)
    ALU BLOCK(1) MODE(1)
      ADD R0.w, R1.x, KC0.y
    EXP_DONE PIX0, R0.xyzw"""


def tinting(name="tint"):
    return container(
        VERTEX
        + pixel_blocks(
            PIXEL_TEXT,
            semantics=[2, 7],
            blocks=[("Look", 1, 32)],
            loops=[(0, 2)],
            samplers=[("picture", SAMPLER_2D, 2)],
            uniforms=[("look.extra", FLOAT, 1, 1, 0), (f"look.{name}", VEC4, 1, 4, 0)],
        )
    )


class Containers(ShadingTest):
    def setUp(self):
        super().setUp()
        (self.folder / "tint.GSH").write_bytes(tinting())
        png.from_array([[200, 100, 40, 255, 40, 80, 120, 255]], "RGBA").save(self.folder / "in.png")

    def test_a_pair_shades_a_picture(self):
        vertex, fragment = (self.translate("tint.GSH", stage) for stage in ("vertex", "fragment"))
        for shaders in ("tint.GSH", f"{fragment[0]} --vertex {vertex[0]}", f"{fragment[1]} --vertex {vertex[1]}"):
            self.call(f"run {shaders} -i picture=in.png -u tint=0.5,1,2,0 -u look.extra=0.1 -o out.png")
            rows = png.Reader(bytes=(self.folder / "out.png").read_bytes()).read()[2]
            self.assertEqual([list(row) for row in rows], [[50, 100, 160, 153, 10, 80, 255, 153]], shaders)

    def test_the_glsl_has_the_names_and_the_vectors(self):
        glsl = self.call("compile tint.GSH --stage fragment --target glsl --plain-multiply")
        self.assertRegex(glsl, r"= texture\(picture, param2\.xy\)")
        self.assertRegex(glsl, r"\w+ \*= look\.tint\.xyz;")
        self.assertNotRegex(glsl, "Bits|mul_zero")
        self.assertIn("mul_zero(", self.call("compile tint.GSH --stage fragment --target glsl"))
        self.assertIn("gl_Position = position;", self.call("compile tint.GSH --stage vertex --target glsl"))

    def test_names_stay_text(self):
        for name in ("a;}\n#error", "float", "gl_x", "9", "näme", ""):
            (self.folder / "odd.gsh").write_bytes(tinting(name))
            self.translate("odd.gsh", "fragment")
            self.assertNotIn("\n#error", self.call("disasm odd.gsh"))

    def test_several_programs(self):
        (self.folder / "two.gsh").write_bytes(
            container([block for it in "01" for block in pixel_blocks(f"EXP_DONE PIX0, R0.{it}{it}{it}1")])
        )
        self.assertEqual(self.call("run two.gsh --program 1 --size 1x1 -o color0").split()[1:], ["1"] * 4)
        self.refused("run two.gsh --program 2", "there is no program 2")
        self.assertEqual(
            [json.loads(it)["program"] for it in self.call("disasm tint.GSH --json").splitlines()], ["vertex", "pixel"]
        )
        self.refused("compile tint.GSH --target glsl", "vertex and pixel", "--stage")

    def test_a_truncated_file(self):
        whole = tinting()
        for size in range(0, len(whole), 53):
            (self.folder / "cut.gsh").write_bytes(whole[:size])
            self.refused("compile cut.gsh --stage fragment --target spirv -o cut.spv", "cut.gsh: byte ")

    def test_bad_programs(self):
        export = "\nEXP_DONE PIX0, R0.xyzw"
        unknown = bytearray(assemble("ALU\n  MOV R0.x, R0.y" + export))
        unknown[21] |= 0x7F
        for code, causes in (
            (unknown, ["byte 16: ALU opcode 0xff is unknown"]),
            (assemble("ALU\n  MOV R0.x, R0.y" + export)[:16], ["byte 0: ALU reaches byte 24"]),
            (assemble("NOP\nPOP POPS(1)" + export), ["byte 8", "does not balance"]),
            (assemble("PUSH" + export), ["byte 8", "PUSH at byte 0 is still open"]),
            (assemble("LOOP_BREAK" + export), ["byte 0", "outside any loop"]),
            (assemble("CALL ADDR(0)" + export), ["byte 0", "calls itself"]),
            (assemble("VTX\n  VTX_SEMANTIC SEM1.xyzw, R0.x, b160" + export), ["byte 16", "only a vertex program"]),
            (assemble("PUSH\n" * 600 + "NOP"), ["byte 4104", "limit of 512"]),
        ):
            (self.folder / "bad.bin").write_bytes(code)
            self.refused("compile bad.bin --stage fragment --target glsl -o bad.frag", "bad.bin: ", *causes)

    def test_a_garbled_file_is_refused_or_gives_valid_spirv(self):
        chance, statuses = random.Random(1), set()
        whole = tinting()
        for trial in range(150):
            garbled = bytearray(whole)
            first = chance.choice([0, len(whole) - 32 - len(assemble(PIXEL_TEXT))])
            for _ in range(chance.randint(1, 6)):
                garbled[chance.randrange(first, len(whole) - 32)] ^= 1 << chance.randrange(8)
            (self.folder / "bad.gsh").write_bytes(garbled)
            done = subprocess.run(
                [
                    LANEWISE,
                    *["compile", "bad.gsh", "--stage", "fragment", "--target", "spirv", "--validate", "-o", "bad.spv"],
                ],
                cwd=self.folder,
                capture_output=True,
            )
            self.assertIn(done.returncode, (0, 2), (trial, done.stderr))
            statuses.add(done.returncode)
            if done.returncode == 0:
                self.tool("spirv-val", "--target-env", "vulkan1.1", "bad.spv")
        self.assertEqual(statuses, {0, 2})
