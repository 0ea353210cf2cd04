"""Tests an installation by using it from outside the checkout."""

import re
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

    def test_the_command_finds_its_compilers(self):
        prefix = self.install()
        self.write("sum.hlsl", SUM_IN_HLSL)
        for source, library in (("sum.hlsl", "libslang-compiler"), (EXAMPLES / "sum.comp", "libglslang")):
            words = ["run", source, "-b", "numbers=iota:256", "-b", "total=zeros:1", "-o", "total"]
            done = self.outcome_of(prefix / "bin/lanewise", *words, LD_DEBUG="libs")
            self.assertEqual(done.stdout, "total: 32640\n")
            self.assertIn(f"calling init: {prefix}/bin/../lib/lanewise/{library}", done.stderr)
            self.assertNotRegex(done.stderr, "calling init: .*/(khronos|slangpy)-")

    def test_a_program_gets_no_compiler_or_window_system_by_loading_lanewise(self):
        for name in ("lanewise", "liblanewise.so", "liblanewise_vulkan.so", "liblanewise_opencl.so"):
            self.assertNotRegex(self.tool("ldd", LANEWISE.with_name(name)), "glslang|SPIRV|LLVM|clang|xcb|X11")

    def test_another_llvm_can_neither_replace_ours_nor_be_replaced(self):
        [core] = LANEWISE.parent.glob("liblanewise_core*.so")
        symbols = self.tool("nm", "--dynamic", "--just-symbols", core).split()
        self.assertEqual([it for it in symbols if re.search("llvm|clang", it, re.I) and "lanewise" not in it], [])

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

    def test_a_project_adds_tests_at_several_sizes(self):
        self.write(
            "CMakeLists.txt",
            f"""cmake_minimum_required(VERSION 3.25)
            project(user NONE)
            find_package(Lanewise REQUIRED)
            enable_testing()
            lanewise_add_test(NAME size COMMAND sh -c [[clinfo && test "$0|$1" = "|a;b"]] "" "a;b")
            lanewise_add_test(NAME total SIZES 8 32 SANITIZE WORKING_DIRECTORY "{EXAMPLES}"
                              COMMAND Lanewise::command run total.comp -b numbers=iota:256 -b total=zeros:1)
            lanewise_add_test(NAME unused SIZES 4 COMMAND true)""",
        )
        self.tool("cmake", "-GNinja", "-S.", "-Bbuild", f"-DCMAKE_PREFIX_PATH={self.install()}")
        verdicts = re.findall(r"#\d+: (\S+) \.+ *\**(\w+)", self.outcome_of("ctest", "--test-dir", "build").stdout)
        passed = {"size.32": "Passed", "size.64": "Passed", "total.32": "Passed"}
        self.assertEqual(dict(verdicts), passed | {"total.8": "Failed", "unused.4": "Failed"})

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
