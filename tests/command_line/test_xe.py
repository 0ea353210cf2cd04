"""Tests `compile`, `run` and `exec` for the Xe chips."""

import json
import re

from gpu_shaders import CROWDED, HEADER, PRINT, REVERSE
from harness import CommandTest, loads_a_driver

CHIPS = ("tgl", "dg2")
WIDE_TYPES = """#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_KHR_shader_subgroup_shuffle : require
"""
SHUFFLE = (
    HEADER
    + WIDE_TYPES
    + """void main() {
  uint i = gl_LocalInvocationIndex;
  x[i] = uint(subgroupShuffle(uint64_t(x[i]) * 0x300000001ul, x[3 - i]) >> 32);
}
"""
)
DOUBLES = HEADER + "void main() {\n  x[0] = uint(double(x[1]) / 3.0lf);\n}\n"


class Xe(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("times3.comp", REVERSE.replace("FACTOR", "3"))

    def test_a_workgroup_has_no_more_threads_than_the_chip_can_start(self):
        self.write("large.comp", "#version 450\nlayout(local_size_x = SIZE) in;\nvoid main() {}\n")
        self.call("compile large.comp -D SIZE=512 --target tgl --subgroup-size 8")
        self.call("compile large.comp -D SIZE=1024 --target dg2 --subgroup-size 8")
        self.refused("compile large.comp -D SIZE=513 --target tgl --subgroup-size 8", "65 subgroups", "is 64")

    def statistics(self, words, **environment):
        return json.loads(self.call(f"compile --stats {words}", **environment))

    @staticmethod
    def instructions_in(listing):
        return [line for line in listing.splitlines() if re.search(r"\(\d+\|M\d+\)|sync\.", line)]

    def test_the_three_forms_hold_the_same_code(self):
        for chip in CHIPS:
            for size in (8, 16, 32):
                target = f"--target {chip} --subgroup-size {size}"
                instructions = self.instructions_in(self.call(f"compile times3.comp {target}"))
                self.assertIn("EOT", instructions[-1])
                for form in ("raw", "elf"):
                    self.call(f"compile times3.comp {target} --emit {form} -o k.{form}")
                self.assertEqual(self.instructions_in(self.call(f"disasm k.raw --target {chip}")), instructions)
                self.assertEqual(self.instructions_in(self.call("disasm k.elf")), instructions)
                figures = self.statistics(f"times3.comp {target}")
                self.assertEqual(
                    [figures[key] for key in ("instructions", "spills", "shared_bytes")], [len(instructions), 0, 16]
                )

    def test_the_stress_switch(self):
        self.write("crowded.comp", CROWDED)
        self.assertEqual(self.statistics("crowded.comp --target dg2 --subgroup-size 8")["spills"], 0)
        stressed = self.statistics("crowded.comp --target dg2 --subgroup-size 8", LANEWISE_STRESS_REGISTERS="1")
        self.assertTrue(all(stressed[key] > 0 for key in ("spills", "fills", "scratch_bytes")), stressed)

    def test_run(self):
        self.write("print.comp", PRINT)
        for chip in CHIPS:
            self.assertEqual(self.call(f"run times3.comp --target {chip} -b x=iota:4 -o x"), "x: 9 6 3 0\n")
            self.assertEqual(self.call(f"run print.comp --target {chip} -b x=iota:4"), "2 and 1.5\n")
            self.assertIn("times3.comp:8", self.call(f"run times3.comp --target {chip} -b x=iota:3", status=1))

    def test_a_wide_shuffle_is_split(self):
        """The simulator refuses 64-bit types, so the right result shows that the instructions were split."""
        self.write("shuffle.comp", SHUFFLE)
        for chip in CHIPS:
            command = f"run shuffle.comp --target {chip} -b x=iota:4 -o x"
            self.assertEqual(self.call(command), "x: 9 6 3 0\n")
            self.refused(command, "split_execution_types", "required", LANEWISE_SKIP="split_execution_types")

    def test_refusals(self):
        self.write("doubles.comp", DOUBLES)
        self.refused("compile doubles.comp --target dg2 -o k.s", "doubles.comp:6", "dg2", "double")
        for command in ("compile times3.comp -o k.s", "run times3.comp -b x=iota:4"):
            self.refused(f"{command} --target tgl --subgroup-size 64", "64", "tgl", "8, 16 or 32")
        self.call("compile times3.comp --target tgl --emit elf -o k.zebin")
        self.refused("disasm k.zebin --target dg2", "k.zebin", "is for tgl")

    @loads_a_driver
    def test_the_devices_offer_only_what_the_chips_have(self):
        report = self.call("exec --target dg2 -- vulkaninfo")
        self.assertEqual(set(re.findall(r"(min|max)SubgroupSize += (\d+)", report)), {("min", "8"), ("max", "32")})
        self.assertEqual(set(re.findall(r"shader(?:Float64|SharedInt64Atomics) += (\w+)", report)), {"false"})
        report = self.call("exec --target tgl -- clinfo")
        self.assertRegex(report, r"(?m)Sub-group sizes \(Intel\) +8, 16, 32$")
        self.assertNotIn("cl_khr_fp64", report)
