"""Tests an installation and a package by using them from outside the checkout."""

import shlex
import tempfile
import unittest
from pathlib import Path

from harness import EXAMPLES, IS_SANITIZED, LANEWISE, CommandTest

SUM_IN_HLSL = """StructuredBuffer<uint> numbers : register(t0); RWStructuredBuffer<uint> total : register(u1);
    [numthreads(256, 1, 1)] void main(uint i : SV_GroupIndex) { InterlockedAdd(total[0], numbers[i]); }"""
OTHER_GLSLANG = """extern "C" int ShInitialize() { __builtin_trap(); }
    namespace glslang { bool InitializeProcess() { __builtin_trap(); } }"""
TOTALS = "32 lanes: 32640\n64 lanes: 65280\n"


@unittest.skipIf(IS_SANITIZED, "only a sanitized program can load what it installs")
class Install(CommandTest):
    def install(self):
        self.tool("cmake", "--install", LANEWISE.parent, "--prefix", "some where")
        return self.folder / "some where"

    def assert_compiles_with_its_own_libraries(self, prefix):
        self.write("sum.hlsl", SUM_IN_HLSL)
        for source, library in (("sum.hlsl", "libslang-compiler"), (EXAMPLES / "sum.comp", "libglslang")):
            words = ["run", source, "-b", "numbers=iota:256", "-b", "total=zeros:1", "-o", "total"]
            done = self.outcome_of(prefix / "bin/lanewise", *words, LD_DEBUG="libs")
            self.assertEqual(done.stdout, "total: 32640\n")
            self.assertIn(f"calling init: {prefix}/bin/../lib/lanewise/{library}", done.stderr)
            self.assertNotRegex(done.stderr, "calling init: .*/(khronos|slangpy)-")

    def test_the_command_finds_its_compilers(self):
        self.assert_compiles_with_its_own_libraries(self.install())

    def test_only_the_plugin_links_glslang_and_spirv_tools(self):
        prefix = self.install()
        drivers = (f"lib/lanewise/liblanewise_{api}.so" for api in ("vulkan", "opencl"))
        for name in ("bin/lanewise", "lib/liblanewise.so", *drivers):
            self.assertNotRegex(self.tool("ldd", prefix / name), "glslang|SPIRV")

    def test_the_command_finds_its_drivers(self):
        command = self.install() / "bin/lanewise"
        self.assertRegex(self.tool(command, "exec", "--", "vulkaninfo", "--summary"), r"deviceName += Lanewise")
        self.assertIn("Lanewise", self.tool(command, "exec", "--", "clinfo", "--list"))
        self.assertIn("some where/lib", self.tool(command, "exec", "--", "printenv", "VK_DRIVER_FILES"))

    def test_a_project_finds_the_library(self):
        # This prefix has a plain name, because CMake uses commas to pass a program's search path to the linker.
        prefix = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.tool("cmake", "--install", LANEWISE.parent, "--prefix", prefix)
        self.write(
            "CMakeLists.txt",
            f"""cmake_minimum_required(VERSION 3.25)
            project(user CXX)
            find_package(Lanewise 0.1 REQUIRED)
            add_executable(user "{EXAMPLES}/library.cpp")
            target_link_libraries(user Lanewise::lanewise)""",
        )
        self.tool("cmake", "-GNinja", "-S.", "-Bbuild", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.tool("cmake", "--build", "build")
        self.assertEqual(self.tool("build/user", EXAMPLES / "sum.comp"), TOTALS)
        self.write("sum.hlsl", SUM_IN_HLSL)
        self.assertEqual(self.tool("build/user", "sum.hlsl"), "32 lanes: 32640\n64 lanes: 32640\n")

        flags = self.tool("pkg-config", "--cflags", "--libs", "lanewise", PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig")
        self.tool("clang++-22", "-std=c++20", EXAMPLES / "library.cpp", *shlex.split(flags))
        self.assertEqual(self.tool("./a.out", EXAMPLES / "sum.comp", LD_LIBRARY_PATH=f"{prefix}/lib"), TOTALS)

        # A program may export a glslang of its own, which Lanewise must never call.
        self.write("other.cpp", OTHER_GLSLANG)
        self.tool("clang++-22", "-shared", "-fPIC", "other.cpp", "-o", "other.so")
        self.assertEqual(self.tool("build/user", EXAMPLES / "sum.comp", LD_PRELOAD="./other.so"), TOTALS)

    def test_the_manual_and_the_completion_know_the_options(self):
        share = self.install() / "share"
        self.assertIn(r"\-\-subgroup\-size", (share / "man/man1/lanewise.1").read_text())
        script = 'source "$0"; COMP_WORDS=(lanewise "$@"); COMP_CWORD=$#; _lanewise; echo "${COMPREPLY[*]}"'
        for words, expected in (
            ("ex", "exec"),
            ("run --sub", "--subgroup-size"),
            ("run a.comp --target gfx11", "gfx1100"),
            ("compile --emit e", "elf"),
            ("run a.c", ""),
        ):
            completed = self.tool("bash", "-c", script, share / "bash-completion/completions/lanewise", *words.split())
            self.assertEqual(completed.strip(), expected)

    def test_the_package_has_its_dependencies_and_tells_no_loader(self):
        self.tool("cpack", "--config", LANEWISE.with_name("CPackConfig.cmake"), "-B", self.folder)
        [package] = self.folder.glob("lanewise_*.deb")
        for dependency in ("libllvm22", "clang-22", "libclc-15", "libxcb1"):
            self.assertIn(dependency, self.tool("dpkg-deb", "--field", package, "Depends"))
        self.assertRegex(self.tool("dpkg-deb", "--info", package, "shlibs"), r"\Aliblanewise .*\n\Z")
        self.tool("dpkg-deb", "--extract", package, "root")
        self.assert_compiles_with_its_own_libraries(self.folder / "root/usr")
        self.assertEqual(
            (self.folder / "root/usr/lib/lanewise/lanewise.icd").read_text(),
            "/usr/lib/lanewise/liblanewise_opencl.so\n",
        )
        self.assertNotRegex(self.tool("dpkg-deb", "--contents", package), r"icd\.d|OpenCL/vendors")
