"""Tests `exec`, and the driver as a guest in other programs. vulkaninfo is the client."""

import signal
import subprocess
import unittest

from harness import IS_SANITIZED, LANEWISE, LAVAPIPE, LIBRARY, MANIFEST, CommandTest, loads_a_driver


class Exec(CommandTest):
    @loads_a_driver
    def test_a_vulkan_program_finds_the_driver(self):
        report = self.call("exec --subgroup-size 64 -- vulkaninfo")
        self.assertRegex(report, r"deviceName += Lanewise")
        self.assertRegex(report, r"maxSubgroupSize += 64")
        self.assertRegex(report, r"deviceType += \w+_GPU")
        self.assertRegex(
            self.call("exec -- vulkaninfo --summary", LANEWISE_DEVICE_TYPE="cpu"), r"deviceType += \w+_CPU"
        )

    def test_arguments_status_and_signals_pass_through(self):
        self.assertEqual(self.call("exec -- echo --subgroup-size $HOME --"), "--subgroup-size $HOME --\n")
        for script, status in (("exit 7", 7), ("kill -TERM $$", -signal.SIGTERM)):
            self.assertEqual(self.outcome_of(LANEWISE, "exec", "--", "sh", "-c", script).returncode, status)

    @loads_a_driver
    def test_the_user_is_told_if_the_program_goes_elsewhere(self):
        warning = "made no Vulkan device or OpenCL context on Lanewise"
        elsewhere = self.outcome_of(
            LANEWISE, "exec", "--", "env", f"VK_DRIVER_FILES={LAVAPIPE}", "vulkaninfo", "--summary"
        )
        self.assertEqual(elsewhere.returncode, 0)
        self.assertIn(warning, elsewhere.stderr)
        for program in ("vulkaninfo", "clinfo"):
            self.assertNotIn(warning, self.outcome_of(LANEWISE, "exec", "--", program, TMPDIR=str(self.folder)).stderr)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_mistakes_are_named(self):
        self.refused("exec", "program")
        self.refused("exec -- no-such-program", "no-such-program")
        self.refused("exec --subgroup-size 3 -- true", "--subgroup-size is '3'")

    def test_the_library_exports_only_what_the_loader_needs(self):
        names = subprocess.check_output(
            ["nm", "--dynamic", "--defined-only", "--just-symbols", LIBRARY], text=True
        ).split()
        self.assertIn("vk_icdGetInstanceProcAddr", names)
        self.assertEqual([name for name in names if not name.startswith("vk_icd")], [])

    @unittest.skipIf(IS_SANITIZED, "lavapipe leaks")
    def test_it_shares_a_process_with_lavapipe(self):
        """Each driver brings its own version of LLVM. The benchmark checks the results of both."""
        for first, second in ((LAVAPIPE, MANIFEST), (MANIFEST, LAVAPIPE)):
            subprocess.run(
                [LANEWISE.with_name("lanewise_bench"), "--runs", "1", "--only", "saxpy", f"a={first}", f"b={second}"],
                check=True,
                capture_output=True,
            )
