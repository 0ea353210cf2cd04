"""Tests outputs that exist already, a full disk, and signals. A limit on file size stands in for the full disk."""

import os
import resource
import signal
import stat
import subprocess
import unittest

from harness import LANEWISE, CommandTest

SHADER = "#version 450\nlayout(binding = 0) buffer B { uint r[]; };\nvoid main() { r[0] = 7u; }"
COMMAND = "run s.comp -b r=zeros:1000 -o r=out.raw"
SEVEN = "run s.comp -b r=zeros:1 -o r="


class DiskTrouble(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("s.comp", SHADER)
        self.write("out.raw", "precious")
        self.output = self.folder / "out.raw"

    def assert_nothing_changed(self):
        contents = {path.name: path.read_text() for path in self.folder.iterdir()}
        self.assertEqual(contents, {"s.comp": SHADER, "out.raw": "precious"})

    def with_room_for_100_bytes(self, words, on_excess):
        def limit():
            signal.signal(signal.SIGXFSZ, on_excess)
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

        command = [LANEWISE, *words.split()]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, preexec_fn=limit)

    def test_a_full_disk_keeps_the_old_file(self):
        done = self.with_room_for_100_bytes(COMMAND, signal.SIG_IGN)
        self.assertEqual(done.returncode, 2)
        self.assertIn("out.raw: cannot write", done.stderr)
        self.assert_nothing_changed()

    def test_a_signal_in_the_middle_of_a_write_leaves_nothing(self):
        self.assertEqual(self.with_room_for_100_bytes(COMMAND, signal.SIG_DFL).returncode, -signal.SIGXFSZ)
        self.assert_nothing_changed()

    def test_an_interrupt_leaves_a_whole_file_and_no_other(self):
        words = 10_000_000
        run = subprocess.Popen([LANEWISE, *COMMAND.replace("1000", str(words)).split()], cwd=self.folder)
        while len(os.listdir(self.folder)) == 2 and run.poll() is None:
            pass
        run.terminate()
        run.wait()
        self.assertCountEqual(os.listdir(self.folder), ["s.comp", "out.raw"])
        self.assertEqual(self.output.stat().st_size, 4 * words)

    def test_a_full_device_is_named_and_no_file_changes(self):
        self.refused(COMMAND + " -o r=/dev/full", "/dev/full", "No space left")
        self.assert_nothing_changed()

    def test_an_output_keeps_its_mode_and_owner(self):
        owner = (1, 1) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
        os.chown(self.output, *owner)
        for mode in (0o600, 0o666, 0o750):
            self.output.chmod(mode)
            self.call(SEVEN + "out.raw")
            status = self.output.stat()
            self.assertEqual((stat.S_IMODE(status.st_mode), status.st_uid, status.st_gid), (mode, *owner))

    def test_links_lead_to_the_output(self):
        (self.folder / "hard").hardlink_to(self.output)
        (self.folder / "soft").symlink_to("out.raw")
        (self.folder / "dangling").symlink_to("new.raw")
        self.call(SEVEN + "soft -o r=dangling")
        for name in ("out.raw", "hard", "new.raw"):
            self.assertEqual((self.folder / name).read_bytes(), b"\7\0\0\0")
        self.assertTrue((self.folder / "soft").is_symlink() and (self.folder / "dangling").is_symlink())
        self.refused(SEVEN + "soft -o r=./out.raw", "two outputs")

    def test_the_standard_output_is_not_replaced(self):
        with self.output.open("ab") as log:
            subprocess.run([LANEWISE, *(SEVEN + "/dev/stdout").split()], cwd=self.folder, stdout=log, check=True)
        self.assertEqual(self.output.read_bytes(), b"precious\7\0\0\0")

    @unittest.skipIf(os.geteuid() == 0, "root may write any file")
    def test_a_read_only_file_is_refused(self):
        self.output.chmod(0o444)
        self.refused(COMMAND, "out.raw", "Permission denied")
        self.assert_nothing_changed()
