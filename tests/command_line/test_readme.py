"""Tests that the transcript in the README is what the command prints."""

import re
import subprocess
import unittest

from harness import EXAMPLES, LANEWISE


class Readme(unittest.TestCase):
    def test_the_transcript_is_true(self):
        readme = (EXAMPLES.parent / "README.md").read_text()
        [(words, shown)] = re.findall(r"```console\n\$ lanewise (.*?)\n(.*?)```", readme, re.DOTALL)
        done = subprocess.run(
            [LANEWISE, *words.split()], cwd=EXAMPLES.parent, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        self.assertEqual(done.stdout, shown)
