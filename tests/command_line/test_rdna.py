"""Tests `compile`, `run` and `exec` for the RDNA chips."""

import contextlib
import json
import os
import pty
import re
import subprocess

from gpu_shaders import CROWDED, PRINT, REVERSE
from harness import LANEWISE, CommandTest, loads_a_driver

CHIPS = ("gfx1010", "gfx1030", "gfx1100")
POINTERS = """constant int one = 1, two = 2;
constant int* constant places[] = {&one, &two};
kernel void follow(global int* x) { x[0] = *places[x[1]]; }
"""
HUGE = """kernel void hoard(global int* x) {
  int all[40000];
  for (int i = 0; i < x[0]; ++i) all[i] = x[i];
  x[0] = all[x[1]];
}
"""
INPUTS = [f"times{factor}.comp" for factor in (3, 5, 7, 9, 11)]


class Rdna(CommandTest):
    def setUp(self):
        super().setUp()
        for name in INPUTS:
            self.write(name, REVERSE.replace("FACTOR", re.search(r"\d+", name)[0]))
        (self.folder / "out").mkdir()

    def read(self, name):
        return (self.folder / name).read_bytes()

    def statistics(self, words, **environment):
        return [json.loads(line) for line in self.call(f"compile --stats {words}", **environment).splitlines()]

    def test_the_three_forms_hold_the_same_code(self):
        for chip in CHIPS:
            for size in (32, 64):
                target = f"--target {chip} --subgroup-size {size}"
                listing = self.call(f"compile times3.comp {target}")
                self.assertIn(f"amdgcn-amd-amdhsa--{chip}", listing)
                self.assertIn(f".wavefront_size: {size}", listing)
                for form in ("asm", "raw", "elf"):
                    self.assertEqual(self.call(f"compile times3.comp {target} --emit {form} -o k.{form}"), "")
                self.assertEqual(self.read("k.asm").decode(), listing)
                self.assertEqual(self.read("k.elf")[:4], b"\x7fELF")
                self.assertIn(self.read("k.raw"), self.read("k.elf"))
                instructions = re.findall(
                    r"(?m)^\s+((?:[sv]|ds|buffer|global)_.*)", self.call(f"disasm k.raw {target}")
                )
                self.assertIn("s_endpgm", instructions)
                for instruction in instructions:
                    self.assertIn(instruction, listing)

    def test_statistics_agree_with_the_listing(self):
        listing = self.call("compile times3.comp --target gfx1030")
        [figures] = self.statistics("times3.comp --target gfx1030")
        self.assertEqual(
            list(figures),
            [
                "input",
                "instructions",
                "spills",
                "spilled_sgprs",
                "spilled_vgprs",
                "sgprs",
                "vgprs",
                "occupancy",
                "lds_bytes",
                "scratch_bytes",
                "code_bytes",
                "estimated_cycles",
                "compile_ms",
            ],
        )
        count = len(re.findall(r"(?m)^\s+(?!s_code_end)(?:[sv]|ds|buffer|global)_", listing))
        self.assertEqual(figures["instructions"], count)
        self.assertTrue(4 * count <= figures["code_bytes"] <= 12 * count)
        self.assertGreater(figures["estimated_cycles"], count)
        self.assertIn(f".vgpr_count: {figures['vgprs']}\n", listing)
        self.assertIn(f".amdhsa_next_free_sgpr {figures['sgprs']}\n", listing)
        self.assertEqual(
            [figures[key] for key in ("input", "spills", "occupancy", "lds_bytes", "scratch_bytes")],
            ["times3.comp", 0, 16, 16, 0],
        )

    def test_the_stress_switch(self):
        self.write("crowded.comp", CROWDED)
        [roomy] = self.statistics("crowded.comp --target gfx1100", LANEWISE_STRESS_REGISTERS="0")
        [stressed] = self.statistics("crowded.comp --target gfx1100", LANEWISE_STRESS_REGISTERS="1")
        self.assertEqual(roomy["spills"], 0)
        self.assertGreater(stressed["spilled_vgprs"], 0)
        self.assertGreater(stressed["scratch_bytes"], 0)
        self.assertLess(stressed["vgprs"], roomy["vgprs"])
        self.refused(
            "compile crowded.comp --target gfx1100",
            "LANEWISE_STRESS_REGISTERS is 'yes'",
            "0, 1",
            LANEWISE_STRESS_REGISTERS="yes",
        )

    def test_several_inputs_give_what_each_gives_alone(self):
        for form, extension in (("asm", "s"), ("raw", "bin"), ("elf", "hsaco")):
            self.call(f"compile {' '.join(INPUTS)} --target gfx1010 --emit {form} -o out", LANEWISE_THREADS="3")
            for name in INPUTS:
                self.call(f"compile {name} --target gfx1010 --emit {form} -o alone")
                self.assertEqual(self.read(f"out/{name}.{extension}"), self.read("alone"))
        self.assertEqual(len({path.read_bytes() for path in (self.folder / "out").iterdir()}), 3 * len(INPUTS))
        self.assertEqual([line["input"] for line in self.statistics(f"{' '.join(INPUTS)} --target gfx1010")], INPUTS)

    def test_the_earliest_bad_input_is_reported_and_nothing_is_written(self):
        self.write("slow_to_fail.cl", POINTERS)
        self.refused(
            "compile times3.comp slow_to_fail.cl missing.comp times5.comp --target gfx1030 -o out",
            "slow_to_fail.cl",
            LANEWISE_THREADS="4",
        )
        self.refused("compile times3.comp times3.comp --target gfx1030 -o out", "two outputs")
        self.refused("compile times3.comp times5.comp --target gfx1030 -o nowhere", "nowhere", "existing folder")
        self.assertEqual(list((self.folder / "out").iterdir()), [])

    def errors_of(self, inputs, stderr):
        return subprocess.run(
            [LANEWISE, "compile", *inputs, "--target", "gfx1030", "-o", "out"],
            cwd=self.folder,
            stderr=stderr,
            check=True,
        ).stderr

    def shown_on_a_terminal(self, inputs):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        with open(terminal, "wb") as stderr:
            self.errors_of(inputs, stderr)
        shown = b""
        with contextlib.suppress(OSError):  # which is how a pseudo-terminal ends
            while more := os.read(screen, 4096):
                shown += more
        return shown.decode()

    def test_progress_shows_only_on_a_terminal_and_for_several_inputs(self):
        shown = self.shown_on_a_terminal(INPUTS)
        self.assertEqual(
            [(len(bar), int(done)) for bar, done in re.findall(r"\r\[(#*) *\] (\d)/5", shown)],
            [(8 * done, done) for done in range(6)],
        )
        self.assertTrue(shown.endswith("\r\x1b[K"), shown)
        self.assertEqual(self.shown_on_a_terminal(INPUTS[:1]), "")
        self.assertEqual(self.errors_of(INPUTS, subprocess.PIPE), b"")

    def test_refusals(self):
        self.write("pointers.cl", POINTERS)
        self.write("huge.cl", HUGE)
        for command in ("compile times3.comp -o k.s", "run times3.comp -b x=iota:4"):
            self.refused(f"{command} --target gfx1030 --subgroup-size 16", "16", "gfx1030", "32 or 64")
        self.refused("exec --target gfx1030 --subgroup-size 16 -- true", "16", "32 or 64")
        self.refused("compile times3.comp --target gfx1030 --emit llvm -o k.ll", "--emit llvm", "gfx1030")
        self.refused("compile times3.comp --target gfx1030 --emit elf", "needs -o")
        self.refused("compile pointers.cl --target gfx1100 -o k.s", "pointers.cl", "holds an address")
        self.refused(
            "compile huge.cl --target gfx1010 --subgroup-size 64 -o k.s", "huge.cl", "160000 bytes of private memory"
        )

    def test_run(self):
        self.assertEqual(self.call("run times3.comp --target gfx1030 -b x=iota:4 -o x"), "x: 9 6 3 0\n")
        self.write("print.comp", PRINT)
        self.assertEqual(self.call("run print.comp --target gfx1030 -b x=iota:4"), "2 and 1.5\n")
        finding = self.call("run times3.comp --target gfx1030 -b x=iota:3 -o x", status=1)
        self.assertIn("times3.comp:8", finding)
        self.assertEqual(finding, self.call("run times3.comp --target interp -b x=iota:3 -o x", status=1))

    @loads_a_driver
    def test_the_devices_offer_only_the_chips_sizes(self):
        report = self.call("exec --target gfx1100 -- vulkaninfo")
        self.assertEqual(set(re.findall(r"(min|max)SubgroupSize += (\d+)", report)), {("min", "32"), ("max", "64")})
        self.assertRegex(self.call("exec --target gfx1100 -- clinfo"), r"(?m)Sub-group sizes \(Intel\) +32, 64$")
