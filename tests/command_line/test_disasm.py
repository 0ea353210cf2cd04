"""Tests `lanewise disasm`."""

import struct

from harness import CommandTest

KERNELS = """
kernel void count(global float* p, half h, int n) {
  for (int i = __builtin_amdgcn_workitem_id_x(); i < n; i += 64) p[i] = p[i] > 2 ? 1 / p[i] : (half)p[i] * h;
}
kernel void bytes(global uchar4* p) { p[__builtin_amdgcn_workitem_id_x()] *= p[7]; }
"""


class Disasm(CommandTest):
    def text_of(self, name):
        self.tool(*f"llvm-objcopy-22 -O binary --only-section=.text {name} text.bin".split())
        return (self.folder / "text.bin").read_bytes()

    def compile(self, options):
        self.write("k.cl", "#pragma OPENCL EXTENSION cl_khr_fp16 : enable" + KERNELS)
        self.tool(*f"clang-22 -target amdgcn-amd-amdhsa -nogpulib -O2 {options} k.cl -o k.hsaco".split())

    def write_words(self, name, *words):
        (self.folder / name).write_bytes(struct.pack(f"<{len(words)}I", *words))

    def test_clang_code_assembles_again_to_the_same_bytes(self):
        for chip, size, options in [("gfx1010", 32, ""), ("gfx1030", 64, "-mwavefrontsize64 -c"), ("gfx1100", 32, "")]:
            with self.subTest(chip):
                self.compile(f"-mcpu={chip} {options}")
                listing = self.call("disasm k.hsaco")
                for part in f"; {chip}, wave{size}\n", "\ncount:\n", "\nbytes:\n", "s_cbranch_execz .L":
                    self.assertIn(part, listing)
                self.write("k.s", listing)
                self.tool(
                    *f"llvm-mc-22 -triple=amdgcn -mcpu={chip} -mattr=+wavefrontsize{size} -filetype=obj k.s -o k.o".split()
                )
                self.assertEqual(self.text_of("k.o"), self.text_of("k.hsaco"))

    def test_raw_code(self):
        self.write_words("code", 0x7D840300, 0xBF87FFFE, 0xBF810000, 0xBF9F0000, 0xFFFFFFFF)
        self.assertEqual(
            self.call("disasm code --target gfx1030 --subgroup-size 64"),
            ".L0:\n\tv_cmp_eq_u32_e32 vcc, v0, v1\n\ts_cbranch_vccnz .L0\n\ts_endpgm\n\t.long 0xbf9f0000, 0xffffffff\n",
        )
        self.assertIn("vcc_lo", self.call("disasm code --target gfx1030"))
        self.refused("disasm code", "code: byte 0", "--target")

    def test_bad_raw_code(self):
        self.write_words("unknown", 0xBF800000, 0xFFFFFFFF)
        self.refused("disasm unknown --target gfx1100", "unknown: byte 4: 0xffffffff")
        self.write_words("no-literal", 0xBF800000, 0xBF800000, 0x7E0002FF)
        self.refused("disasm no-literal --target gfx1010", "byte 8")
        self.write("ragged", "123456")
        self.refused("disasm ragged --target gfx1010", "byte 4", "middle of a word")
        self.write("empty", "")
        self.refused("disasm empty --target gfx1010", "the file is empty")
        self.refused("disasm missing", "missing")

    def test_bad_code_objects(self):
        self.compile("-mcpu=gfx1030")
        self.refused("disasm k.hsaco --target gfx1100", "for gfx1030, not gfx1100")
        self.refused("disasm k.hsaco --subgroup-size 64", "32, not 64")
        (self.folder / "cut").write_bytes((self.folder / "k.hsaco").read_bytes()[:500])
        self.refused("disasm cut", "cut: byte 40")
        self.refused("disasm /bin/sh", "byte 18", "not for an AMD GPU")
        self.compile("-mcpu=gfx900")
        self.refused("disasm k.hsaco", "byte 48", "other than")
