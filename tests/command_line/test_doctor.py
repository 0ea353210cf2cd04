"""Tests `lanewise doctor`."""

from harness import LANEWISE, LAVAPIPE, CommandTest


class Doctor(CommandTest):
    def test_it_says_what_a_program_would_see(self):
        variables = {"LANEWISE_SUBGROUP_SIZE": "8", "VK_DRIVER_FILES": str(LAVAPIPE), "PYOPENCL_CTX": "1"}
        variables |= {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation", "LANEWISE_CACHE": "kept"}
        about, with_exec, without, listed = self.call("doctor", **variables).split("\n\n")
        self.assertIn(f"{self.folder}/kept, holding 0.0 MB", about)
        self.assertEqual(about.count("compiles\n") + about.endswith("compiles"), 3)
        self.assertRegex(with_exec, r"Vulkan +Lanewise .*subgroup size 8\n +loader +/.*libvulkan.so.1\n")
        self.assertRegex(with_exec, r"layers .*VK_LAYER_KHRONOS_validation.*\n +OpenCL +Lanewise")
        self.assertRegex(without, r"Vulkan +llvmpipe")
        self.assertIn("PYOPENCL_CTX=1 makes PyOpenCL", listed)
        self.assertIn(f"VK_DRIVER_FILES={LAVAPIPE} matters only without", listed)

    def test_it_fails_if_a_program_would_not_get_the_device(self):
        done = self.outcome_of(LANEWISE, "doctor", LANEWISE_SUBGROUP_SIZE="33")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout, r"settings +PROBLEM: LANEWISE_SUBGROUP_SIZE is '33'")
        self.assertRegex(done.stdout, r"Vulkan +PROBLEM: a program would not get Lanewise")

    def test_it_says_that_the_cache_cannot_be_written(self):
        self.write("file", "")
        report = self.call("doctor", LANEWISE_CACHE="", XDG_CACHE_HOME=str(self.folder / "file"))
        self.assertIn("file/lanewise cannot be written", report)
