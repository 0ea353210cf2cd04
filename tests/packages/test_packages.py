"""Makes the wheel, the archive and the Debian package once, and uses each as someone on another machine would."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import unittest
import zipfile
from pathlib import Path
from unittest import mock

import yaml
from harness import EXAMPLES, IS_SANITIZED, LANEWISE, CommandTest

CHECKOUT = EXAMPLES.parent
SYSTEM = Path(f"/usr/lib/{os.uname().machine}-linux-gnu")
# These are all that PEP 600's list and Ubuntu 22.04 promise, of the libraries that Lanewise could use.
ALWAYS_THERE = re.compile(r"(ld-linux.*|lib(c|m|z|dl|rt|pthread|gcc_s|stdc\+\+))\.so")
SOURCES = {
    "double.comp": """#version 450
        layout(local_size_x = 4) in;
        layout(binding = 0) buffer Data { uint data[]; };
        void main() { data[gl_GlobalInvocationID.x] *= 2; }""",
    "double.hlsl": """RWStructuredBuffer<uint> data;
        [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) { data[i] *= 2; }""",
    # This one needs a header of clang's and a function of libclc's.
    "double.cl": """#include <stdbool.h>
        kernel void twice(global uint* data) { if (get_global_id(0) < 4) data[get_global_id(0)] *= round(tgamma(3.0f)); }""",
}
FROM_PYTHON = """import lanewise, numpy
shader, data = lanewise.Shader("double.comp"), numpy.arange(4, dtype=numpy.uint32)
shader.run(1, data=data)
import ssl
print(data, shader.check(2, data=data).findings[0].kind)
print(open("/proc/self/maps").read())"""
CHECK_TOTAL = f"lanewise run '{EXAMPLES}/total.comp' -b numbers=iota:256 -b total=zeros:1 --sanitize"


def setUpModule():
    if IS_SANITIZED or LANEWISE.parent != CHECKOUT / "build":
        raise unittest.SkipTest("the packages are made from build/")
    global ARCHIVE, WHEEL, DEBIAN
    folder = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory(prefix="dist ")))
    subprocess.run([CHECKOUT / "scripts/package", "--no-build", folder], check=True)
    [ARCHIVE], [WHEEL], [DEBIAN] = (folder.glob(f"lanewise*{end}") for end in (".tar.gz", ".whl", ".deb"))


class PackageTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.enterContext(mock.patch.dict(os.environ, TMPDIR=str(self.folder)))

    def assert_compiles_with_its_own_files(self, command, prefix, may_borrow=ALWAYS_THERE):
        for name, text in SOURCES.items():
            self.write(name, text)
            done = self.outcome_of(command, "run", name, "-b", "data=iota:4", "-o", "data", LD_DEBUG="libs")
            self.assertEqual(done.stdout, "data: 0 2 4 6\n", done.stderr[-2000:])
            # A wheel's command starts as Python, so only what the last program loads counts.
            for library in re.findall("calling init: (.*)", done.stderr.rpartition("ld-linux")[2]):
                self.assertTrue(library.startswith(str(prefix)) or may_borrow.match(Path(library).name), library)


class Contents(unittest.TestCase):
    def test_the_wheel_and_the_archive_hold_the_same_files(self):
        with tarfile.open(ARCHIVE) as archive, zipfile.ZipFile(WHEEL) as wheel:
            in_archive = {member.name for member in archive if not member.isdir()}
            self.assertEqual(in_archive, {name for name in wheel.namelist() if ".dist-info/" not in name})
        self.assertLessEqual(WHEEL.stat().st_size, 100_000_000)

    def test_everything_bundled_has_a_licence(self):
        with zipfile.ZipFile(WHEEL) as wheel:
            licensed = " ".join(re.findall(r"/licenses/([^/\n]+)/", "\n".join(wheel.namelist())))
        for project in ("llvm", "clang", "libclc", "slang", "spirv-tools", "spirv-cross", "vulkan1", "ocl-icd", "ssl"):
            self.assertIn(project, licensed)


class Archive(PackageTest):
    def setUp(self):
        super().setUp()
        shutil.unpack_archive(ARCHIVE, self.folder)
        self.prefix = (self.folder / "lanewise").rename(self.folder / "moved here")
        self.command = self.prefix / "bin/lanewise"

    def test_it_runs_after_being_moved(self):
        self.assert_compiles_with_its_own_files(self.command, self.prefix)
        self.assertRegex(self.tool(self.command, "exec", "--", "vulkaninfo", "--summary"), r"deviceName += Lanewise")
        self.assertEqual(self.tool(self.command, "exec", "--", "clinfo", "--list").count("Device #"), 1)
        self.assertNotIn("loaders", self.tool(self.command, "exec", "--", "env"))
        for path in self.prefix.rglob("*.so*"):
            self.assertNotIn(str(CHECKOUT).encode() + b"/build", path.read_bytes(), path)

    def test_it_keeps_the_icd_file_where_only_the_user_can_write(self):
        words = (self.command, "exec", "--", "printenv", "OCL_ICD_VENDORS")
        folder = Path(self.tool(*words).strip())
        self.assertEqual((folder / "lanewise.icd").read_text(), f"{self.prefix}/lib/lanewise/liblanewise_opencl.so\n")
        folder.chmod(0o777)
        self.assertIn("not your private folder", self.outcome_of(*words).stderr)

    def test_it_supplies_only_the_loader_that_is_missing(self):
        if self.outcome_of("unshare", "--map-root-user", "--mount", "true").returncode != 0:
            self.skipTest("a loader cannot be hidden without namespaces")
        hide = ["unshare", "--map-root-user", "--mount", "sh", "-ec", 'mount --bind /dev/null "$0"; exec "$@"']
        for loader, program in (("libvulkan.so.1", ["vulkaninfo", "--summary"]), ("libOpenCL.so.1", ["clinfo", "-l"])):
            self.assertNotEqual(self.outcome_of(*hide, SYSTEM / loader, *program).returncode, 0)
            self.assertIn("Lanewise", self.tool(*hide, SYSTEM / loader, self.command, "exec", "--", *program))
            report = self.tool(*hide, SYSTEM / loader, self.command, "doctor")
            self.assertEqual(re.findall(r"([^/]+), supplied", report), [loader])

    def test_the_doctor_names_a_missing_part(self):
        (self.prefix / "lib/lanewise/lanewise-clang").unlink()
        done = self.outcome_of(self.command, "doctor")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout, r"OpenCL C +PROBLEM: (.|\n)*lanewise-clang")


class Wheel(PackageTest):
    def test_it_installs_the_command_and_the_library(self):
        self.tool(sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", "v")
        python = self.folder / "v/bin/python"
        self.tool(python, "-m", "pip", "install", "--no-index", "--no-compile", WHEEL)
        self.assert_compiles_with_its_own_files(self.folder / "v/bin/lanewise", self.folder / "v")
        shown, maps = self.tool(python, "-c", FROM_PYTHON).split("\n", 1)
        self.assertEqual(shown, "[0 2 4 6] out-of-bounds")
        # The program's own libraries must be the machine's, although Lanewise, which came first, has copies of some.
        self.assertRegex(maps, f"{SYSTEM}/libcrypto")


class Debian(PackageTest):
    def test_it_needs_no_compiler_and_tells_no_loader(self):
        dependencies = self.tool("dpkg-deb", "--field", DEBIAN, "Depends")
        self.assertIn("libzip4", dependencies)
        self.assertNotRegex(dependencies, "llvm|clang|libclc|xcb")
        self.assertRegex(self.tool("dpkg-deb", "--info", DEBIAN, "shlibs"), r"\Aliblanewise .*\n\Z")
        self.assertNotRegex(self.tool("dpkg-deb", "--contents", DEBIAN), r"icd\.d|OpenCL/vendors|loaders|libcrypto")
        self.tool("dpkg-deb", "--extract", DEBIAN, "root")
        prefix = self.folder / "root/usr"
        declared = re.compile(ALWAYS_THERE.pattern + "|lib(fmt|png16|zip|bz2|crypto)")
        self.assert_compiles_with_its_own_files(prefix / "bin/lanewise", prefix, declared)
        icd = (prefix / "lib/lanewise/lanewise.icd").read_text()
        self.assertEqual(icd, "/usr/lib/lanewise/liblanewise_opencl.so\n")


class Action(PackageTest):
    """Runs the shell steps of action.yml as a runner would."""

    def step(self, number, **inputs):
        action = yaml.safe_load((CHECKOUT / "action.yml").read_text())
        step = action["runs"]["steps"][number]
        values = {name: it.get("default") for name, it in action["inputs"].items()} | inputs
        variables = {name: values[re.fullmatch(r"\${{ inputs\.(\w+) }}", it)[1]] for name, it in step["env"].items()}
        variables |= {f"GITHUB_{name}": self.folder / name for name in ("PATH", "ENV", "OUTPUT")}
        variables |= {"GITHUB_ACTION_PATH": CHECKOUT, "RUNNER_TEMP": self.folder}
        if variables["GITHUB_PATH"].exists():
            variables["PATH"] = f"{variables['GITHUB_PATH'].read_text().strip()}:{os.environ['PATH']}"
        return self.outcome_of("bash", "-eo", "pipefail", "-c", step["run"], **variables)

    def test_it_installs_checks_and_leaves_a_report(self):
        self.assertEqual(self.step(0, package=f"{ARCHIVE.parent}/*.tar.gz").returncode, 0)
        self.assertTrue(Path((self.folder / "ENV").read_text().strip().removeprefix("Lanewise_DIR=")).is_dir())
        done = self.step(1, check=CHECK_TOTAL, sizes="8", report="$(touch injected).sarif")
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertEqual((self.folder / "OUTPUT").read_text(), "has-report=true\n")
        results = json.loads((self.folder / "$(touch injected).sarif").read_text())["runs"][0]["results"]
        self.assertIn("inactive-lane", [result["ruleId"] for result in results])
        self.assertFalse((self.folder / "injected").exists())

    def test_it_refuses_a_package_that_is_not_one_file(self):
        for package, cause in ((f"{ARCHIVE.parent}/*", "matches 3"), ("none.whl", "matches 0"), (DEBIAN, ".tar.gz")):
            done = self.step(0, package=str(package))
            self.assertEqual(done.returncode, 2)
            self.assertIn(cause, done.stderr)
