"""Runs the lanewise command as a user does, in a folder with an awkward name."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

LANEWISE = Path(os.environ["LANEWISE"])
LIBRARY = LANEWISE.with_name("liblanewise_vulkan.so")
MANIFEST = LANEWISE.with_name("lanewise_icd.json")
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
LAVAPIPE = Path(f"/usr/share/vulkan/icd.d/lvp_icd.{os.uname().machine}.json")
IS_SANITIZED = b"__asan_init" in LIBRARY.read_bytes()

loads_a_driver = unittest.skipIf(IS_SANITIZED, "only a sanitized program can load a sanitized driver")


class CommandTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="odd, näme %s ")))

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(text.encode())

    def outcome_of(self, *words, **environment):
        return subprocess.run(words, cwd=self.folder, capture_output=True, text=True, env=os.environ | environment)

    def tool(self, *words, **environment):
        """Runs another program, which must succeed, and gives its output."""
        done = self.outcome_of(*words, **environment)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def call(self, words, status=0, **environment):
        done = self.outcome_of(LANEWISE, *words.split(), **environment)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout if status == 0 else done.stderr

    def refused(self, words, *parts, status=2, **environment):
        before = sorted(self.folder.iterdir())
        message = self.call(words, status, **environment)
        self.assertEqual(message.count("\n"), 1, message)
        for part in parts:
            self.assertIn(part, message)
        self.assertEqual(sorted(self.folder.iterdir()), before)
