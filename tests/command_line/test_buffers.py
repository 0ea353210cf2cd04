"""Tests `run` with buffers, and `compile`. NumPy checks the .npy files."""

import json
import platform

import numpy as np
from harness import EXAMPLES, CommandTest

OLDEST_CPU, MULTIPLY = {"x86_64": ("sse4.2", "mulps"), "aarch64": ("neon", "fmul")}[platform.machine()]

SCALE = """#version 450
layout(local_size_x = 4) in;
layout(constant_id = 3) const int bias = 0;
layout(push_constant) uniform Push { float factor; };
layout(set = 1, binding = 2) buffer Data { float x[]; } data;
void main() { data.x[gl_GlobalInvocationID.x] = data.x[gl_GlobalInvocationID.x] * factor + bias; }
"""


class Buffers(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("scale.comp", SCALE)

    def test_the_example_is_right_at_32_and_wrong_at_64(self):
        self.write("sum.comp", (EXAMPLES / "sum.comp").read_text())
        run = "run sum.comp -b numbers=iota:256 -b total=zeros:1 -o total --subgroup-size "
        self.assertEqual(self.call(run + "32"), "total: 32640\n")
        self.assertNotEqual(self.call(run + "64"), "total: 32640\n")

    def test_every_way_to_name_things(self):
        for name in ("data", "Data", "x", "1.2"):
            for constants in ("-p factor=2 -c bias=-1", "-p 0=2 -c 3=-1"):
                self.assertEqual(self.call(f"run scale.comp -b {name}=iota:4 {constants} -o x"), "x: -1 1 3 5\n")

    def test_every_engine(self):
        run = "run scale.comp -b x=values:1,2,3,4.5 -p factor=2 -o x"
        for output in (
            self.call(run + " --target interp"),
            self.call(run, LANEWISE_CPU=OLDEST_CPU, LANEWISE_THREADS="3"),
        ):
            self.assertEqual(output, "x: 2 4 6 9\n")

    def test_files_in_and_out(self):
        values = np.arange(8, dtype=np.float32).reshape(2, 4)
        np.save(self.folder / "little.npy", values)
        np.save(self.folder / "big.npy", values.astype(">f4"))
        values.tofile(self.folder / "raw.bin")
        for source in ("little.npy", "big.npy", "raw.bin"):
            self.call(f"run scale.comp -g 2 -b x={source} -p factor=3 -o x=out.NPY -o x=out.txt -o x=out.bin")
            np.testing.assert_array_equal(
                np.load(self.folder / "out.NPY"), 3 * (values.ravel() if source == "raw.bin" else values)
            )
            np.testing.assert_array_equal(np.loadtxt(self.folder / "out.txt"), 3 * values.ravel())
            np.testing.assert_array_equal(np.fromfile(self.folder / "out.bin", np.float32), 3 * values.ravel())

    def test_random_values_follow_their_seed(self):
        first, again, other = (
            self.call(f"run scale.comp -b x=random:64::{seed} -p factor=1 -o x") for seed in (1, 1, 2)
        )
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)
        self.assertTrue(all(0 <= float(word) < 1 for word in first.split()[1:]))

    def test_includes_definitions_crlf_and_byte_order_marks(self):
        self.write("headers/value.h", "\ufeff#define VALUE (BASE + \\\r\n FLAG)\r\n")
        self.write(
            "A.COMP",
            '\ufeff#version 450\r\n#include "value.h"\r\nlayout(binding = 0) buffer B { int x; };\r\n'
            "void main() { x = VALUE; }\r\n",
        )
        self.assertEqual(self.call("run A.COMP -I headers -DBASE=40 -D FLAG -b 0=zeros:1 -o x"), "x: 41\n")

    def test_wrong_buffers_are_named(self):
        run = "run scale.comp -p factor=1 -o x=out.npy "
        np.save(self.folder / "shorts.npy", np.zeros(16, np.int16))
        (self.folder / "cut.npy").write_bytes((self.folder / "shorts.npy").read_bytes()[:-1])
        self.refused(run, "'data' (set 1, binding 2) is missing")
        self.refused(run + "-b y=zeros:4", "no buffer 'y'", "data (1.2)")
        self.refused(run + "-b x=shorts.npy", "shorts.npy", "holds i16", "declares f32")
        self.refused(run + "-b x=cut.npy", "cut.npy", "31 bytes")
        self.refused(run + "-b x=absent.bin", "absent.bin", "cannot read")
        self.refused(run + "-b x=zeros:99999999999", "limit")
        self.refused(run + "-b x=zeros:4 -b 1.2=zeros:4", "twice")
        self.refused(run + "-b x=zeros:7 -g 2", "scale.comp:6", "byte 28", "'data'", "28 bytes", status=1)
        self.write("fixed.comp", "#version 450\nlayout(binding = 0) buffer B { int x[9]; }; void main() { x[0] = 1; }")
        self.refused("run fixed.comp -b x=zeros:8", "buffer 'x'", "32 bytes", "at least 36")

    def test_wrong_options_are_named(self):
        run = "run scale.comp -b x=zeros:4 -o x=out.npy "
        self.refused(run, "'factor' is missing")
        self.refused(run + "-p factor=much", "'factor'", "'much'")
        run += "-p factor=1 "
        self.refused(run + "-c bias=3000000000", "bias", "i32")
        self.refused(run + "-c other=1", "'other'")
        self.refused(run + "--subgroup-size 48", "--subgroup-size is '48'")
        self.refused(run + "-g 1,-1", "--groups")
        self.refused(run + "-o x=absent/out.txt", "absent/out.txt")
        self.refused(run + "--target spirv", "--target is 'spirv'", "cpu")
        self.refused(run + "--frobnicate", "--frobnicate")
        self.refused(run, "LANEWISE_CPU is 'z80'", LANEWISE_CPU="z80")

    def test_compile(self):
        self.assertIn("fmul", self.call("compile scale.comp --target ir"))
        self.assertIn(MULTIPLY, self.call("compile scale.comp --target cpu", LANEWISE_CPU=OLDEST_CPU))
        statistics = json.loads(self.call("compile scale.comp --target cpu --emit elf --stats -o scale.o"))
        self.assertEqual(statistics["spills"], 0)
        self.assertGreater(min(statistics["instructions"], statistics["compile_ms"]), 0)
        self.assertEqual((self.folder / "scale.o").read_bytes()[:4], b"\x7fELF")

    def test_one_bad_input_leaves_no_output(self):
        self.write("bad.comp", "#version 450\nvoid main() {\n  oops;\n}")
        self.refused("compile scale.comp bad.comp --target cpu -o .", "bad.comp:3", "oops")
