"""Tests the benchmark's scripts as far as that needs none of the programs that they compare Lanewise with."""

import json
import re
import struct
import sys
from pathlib import Path

from harness import LANEWISE, CommandTest
from latte_assembler import container, pixel_blocks, vertex_blocks

BENCH = Path(__file__).resolve().parents[2] / "bench"
FLOAT, VEC2, VEC4, SAMPLER_2D = 4, 9, 11, 1

BINARY = container(
    vertex_blocks(
        """
        CALL_FS
        EXP_DONE POS0, R1.xyzw
        EXP_DONE PARAM0, R2.xy00""",
        semantics=[0],
        attributes=[("Position", VEC4, 1, 0), ("TexCoord", VEC2, 1, 1)],
    )
    + pixel_blocks(
        """
        TEX
          SAMPLE R0.xyzw, R0.xy00, t0, s0
        ALU BLOCK(1) MODE(1)
          MUL R0.x, R0.x, KC0.x
        EXP_DONE PIX0, R0.xyzw""",
        blocks=[("Push", 1, 16)],
        samplers=[("Source", SAMPLER_2D, 0)],
        uniforms=[("params.gain", FLOAT, 1, 0, 0)],
    )
)
SOURCE = """#version 450
#include "settings.h"
#pragma stage vertex
layout(location = 0) in vec4 Position;
layout(location = 1) in vec2 TexCoord;
layout(location = 0) out vec2 place;
void main() { gl_Position = Position; place = TexCoord; }
#pragma stage fragment
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 colour;
layout(binding = 2) uniform sampler2D Source;
void main() { colour = texture(Source, place); colour.r *= params.gain; }
"""
SETTINGS = """layout(push_constant) uniform Push { float gain; } params;
#pragma parameter gain "The gain of red" 0.5 0.0 1.0 0.1
"""


class BenchmarkTest(CommandTest):
    def script(self, name, *words, status=0):
        done = self.outcome_of(sys.executable, "-B", BENCH / name, *words)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def evaluate(self, program):
        """Runs Python that may import the benchmark's modules, and gives its output."""
        return self.tool(sys.executable, "-B", "-c", program, PYTHONPATH=str(BENCH))


class LatteCorpus(BenchmarkTest):
    def check(self, source, binary=BINARY, status=0):
        self.write("corpus/settings.h", SETTINGS)
        self.write("corpus/red.slang", source)
        (self.folder / "corpus/red.gsh").write_bytes(binary)
        return self.script("latte_corpus.py", "corpus", "--lanewise", LANEWISE, status=status)

    def test_a_binary_that_matches_its_source_passes(self):
        self.assertEqual(self.check(SOURCE.replace("\n", "\r\n")).count("| 1 of 1 |"), 2)

    def test_another_picture_is_reported(self):
        report = self.check(SOURCE.replace("params.gain", "params.gain * 0.5"), status=1)
        self.assertRegex(report, r"`red` \| the binary differs in \d+ pixels; the GLSL differs")

    def test_a_damaged_file_is_reported(self):
        self.assertRegex(self.check(SOURCE, BINARY[:100], status=1), r"(?s)\| 0 of 1 \|.*`red` \| lanewise: red\.gsh")

    def test_an_empty_folder_is_refused(self):
        self.assertIn("has no .gsh files", self.script("latte_corpus.py", ".", status=1))

    def test_functions_that_main_never_reaches_are_not_counted(self):
        glsl = "struct S { int a; }; int f() { a; b; } int g(int x) { c; } void main() { if (g(1)) { d; } e; }"
        self.assertEqual(self.evaluate(f"from latte_corpus import *; print(reachable_statements({glsl!r}))"), "3\n")


class Llama(BenchmarkTest):
    def test_the_tensors_of_a_model_fill_its_file(self):
        self.script("llama_model.py", "small.gguf", "--layers", "2", "--width", "64")
        contents = (self.folder / "small.gguf").read_bytes()
        self.assertEqual(struct.unpack_from("<4sIQ", contents), (b"GGUF", 3, 3 + 2 * 9))
        last = b"blk.1.ffn_down.weight"
        end_of_header = contents.index(last) + len(last) + struct.calcsize("<IQQIQ")
        *description, offset = struct.unpack_from("<IQQIQ", contents, contents.index(last) + len(last))
        self.assertEqual(description, [2, 192, 64, 1])
        self.assertEqual(len(contents), end_of_header + -end_of_header % 32 + offset + 192 * 64 * 2)

    def test_constants_get_typical_values(self):
        self.write(
            "a.comp",
            """#version 450
            layout(local_size_x_id = 0) in;
            layout(constant_id = 0) const uint block = 32;
            layout(constant_id = 1) const uint rows = 1;
            layout(binding = 0) buffer R { uint r[]; };
            void main() { r[0] = gl_WorkGroupSize.x; r[1] = block; r[2] = rows; }""",
        )
        self.tool("glslangValidator", "-V", "a.comp", "-o", "a.spv")
        self.evaluate(
            "from llama_shaders import *; module = Path('a.spv');"
            "module.write_bytes(with_constants(module.read_bytes(), typical_constants('mul_mat_vec_f32')))"
        )
        self.assertEqual(self.call("run a.spv -b r=zeros:3 -o r"), "r: 32 32 2\n")


class CodeSize(BenchmarkTest):
    def test_our_count_is_that_of_the_listing_with_its_fillers(self):
        shader = BENCH / "kernels/scan.comp"
        for family, chip, instruction, filler in (
            ("AMD", "gfx1100", r"\t[a-z]", "s_delay_alu"),
            ("INTEL", "dg2", r"[( ].* [a-z]", " sync."),
        ):
            code = self.evaluate(
                f"from code_size import *; compilers = Compilers(Path({str(LANEWISE)!r}), Path(), {family}, 1, 60);"
                f"print(json.dumps(compilers.with_lanewise(Path({str(shader)!r}), {chip!r}, 32)))"
            )
            listing = self.tool(LANEWISE, "compile", shader, "--target", chip).partition(".size")[0]
            expected = [len(re.findall(f"(?m)^{instruction}", listing)), listing.count(filler)]
            self.assertEqual(json.loads(code)[:2], expected, chip)
            self.assertGreater(expected[1], 0, chip)


class MissingPeers(BenchmarkTest):
    def test_each_harness_says_how_to_get_its_peer(self):
        self.write("driver.json", "{}")
        self.assertIn("get-peers mesa", self.script("code_size.py", "amd", ".", status=1))
        self.assertIn("get-peers llama", self.script("llama_speed.py", ".", "any=driver.json", status=1))
        self.assertIn("get-peers llama", self.script("llama_shaders.py", ".", "out", status=1))
        done = self.outcome_of(LANEWISE.with_name("lanewise_bench"), "pocl=pocl.icd")
        self.assertEqual(done.returncode, 2)
        self.assertIn("get-peers", done.stderr)
