"""A disk that fills, and a kill in the middle of a write. A limit on a file's size brings about both."""

import resource
import signal
import subprocess

from harness import LANEWISE, CommandTest

SHADER = "#version 450\nlayout(binding = 0) buffer B { uint r[]; };\nvoid main() { r[0] = 7u; }"
COMMAND = "run s.comp -b r=zeros:1000 -o r=out.raw"


class DiskTrouble(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("s.comp", SHADER)
        self.write("out.raw", "precious")

    def with_room_for_100_bytes(self, words, on_excess):
        def limit():
            signal.signal(signal.SIGXFSZ, on_excess)
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

        return subprocess.run(
            [LANEWISE, *words.split()], cwd=self.folder, capture_output=True, text=True, preexec_fn=limit
        )

    def test_a_full_disk_keeps_the_old_file(self):
        done = self.with_room_for_100_bytes(COMMAND, signal.SIG_IGN)
        self.assertEqual(done.returncode, 2)
        self.assertIn("out.raw: cannot write", done.stderr)
        self.assertEqual(
            {path.name: path.read_text() for path in self.folder.iterdir()}, {"s.comp": SHADER, "out.raw": "precious"}
        )

    def test_a_kill_keeps_the_old_file(self):
        self.assertEqual(self.with_room_for_100_bytes(COMMAND, signal.SIG_DFL).returncode, -signal.SIGXFSZ)
        self.assertEqual((self.folder / "out.raw").read_text(), "precious")
