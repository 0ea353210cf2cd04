"""Tests drawing from other programs: a pair of Latte shaders compared with lavapipe, and vkcube in a window."""

import os
import struct
import subprocess
import time
import unittest

import numpy as np
from harness import IS_SANITIZED, LANEWISE, LAVAPIPE, MANIFEST
from latte_assembler import assemble
from shading import ShadingTest


def transform(row):
    return " | ".join(f"DOT4 {'R4' if it == 'xyzw'[row] else '__'}.{it}, R1.{it}, C{row}.{it}" for it in "xyzw")


VERTEX = (
    "CALL_FS\nALU\n"
    + "".join(f"  {transform(row)}\n" for row in range(4))
    + """\
EXP_DONE POS0, R4.xyzw
EXP_DONE PARAM0, R2.xyzw BURST(1)"""
)
PIXEL = """\
TEX
  SAMPLE R1.xyzw, R1.xy00, t0, s0
ALU
  MUL R0.x, R0.x, R1.x | MUL R0.y, R0.y, R1.y | MUL R0.z, R0.z, R1.z
EXP_DONE PIX0, R0.xyzw"""


@unittest.skipIf(IS_SANITIZED, "lavapipe leaks, and vkcube is not instrumented")
class Drawing(ShadingTest):
    def test_a_latte_pair_draws_as_on_lavapipe(self):
        modules = []
        for stage, program in (("vertex", VERTEX), ("fragment", PIXEL)):
            (self.folder / "p.bin").write_bytes(assemble(program))
            modules.append(self.translate("p.bin", stage)[0])
        pictures = []
        for driver in (MANIFEST, LAVAPIPE):
            self.tool(LANEWISE.parent / "tests/draw_pair", driver, *modules, "out.raw")
            pictures.append(np.fromfile(self.folder / "out.raw", np.uint8).reshape(-1, 4).astype(int))
        self.assertGreater(len(np.unique(pictures[0], axis=0)), 500)
        np.testing.assert_allclose(*pictures, atol=2)

    def screen(self):
        """Returns the screen's pixels, which Xvfb keeps in a file in xwd's format."""
        dump = (self.folder / "Xvfb_screen0").read_bytes()
        fields = struct.unpack_from(">20I", dump)
        return np.frombuffer(dump, np.uint8, offset=fields[0] + 12 * fields[19]).reshape(-1, 4)[:, :3].astype(int)

    def start(self, *words, **options):
        process = self.enterContext(
            subprocess.Popen(words, cwd=self.folder, stdout=subprocess.PIPE, text=True, **options)
        )
        self.addCleanup(process.terminate)
        return process

    def test_vkcube_shows_its_logo(self):
        server = self.start("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "640x640x24", "-fbdir", ".")
        environment = os.environ | {"DISPLAY": ":" + server.stdout.readline().strip()}
        cube = self.start(LANEWISE, "exec", "--", "vkcube", "--validate", env=environment, stderr=subprocess.STDOUT)
        while cube.poll() is None and not self.screen().any():
            time.sleep(0.05)
        self.assertIsNone(cube.poll())
        time.sleep(0.2)
        blue, green, red = self.screen().T
        self.assertGreater(np.sum((red == 51) & (green == 51) & (blue == 51)), 100_000, "the background")
        self.assertGreater(np.sum((blue > red + 20) & (green > red + 20)), 5_000, "the teal of the logo")
        cube.terminate()
        self.assertNotIn("VUID", cube.stdout.read())
