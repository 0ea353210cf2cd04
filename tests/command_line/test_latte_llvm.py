"""Tests that programs which LLVM compiles for the RV770 give the results of their source."""

import numpy as np
from shading import ACROSS, ShadingTest

FRAME = """
define amdgpu_ps void @main(<4 x float> inreg %r0) {{
entry:
  %x = extractelement <4 x float> %r0, i32 0
  %scaled = fmul float %x, 8.0
  %n = fptosi float %scaled to i32
  {}
  %colour = insertelement <4 x float> zeroinitializer, float %out, i32 0
  call void @llvm.r600.store.swizzle(<4 x float> %colour, i32 0, i32 0)
  ret void
}}
"""
X = ACROSS.astype(np.float64)
N = np.array([1, 3, 5, 7])


class FromLlvm(ShadingTest):
    def check(self, body, expected, options="", **how):
        self.write("p.ll", FRAME.format(body))
        self.tool("llc-22", "-march=r600", "-mcpu=rv770", "-filetype=obj", "p.ll", "-o", "p.o")
        self.tool("llvm-objcopy-22", "-O", "binary", "--only-section=.text", "p.o", "p.bin")
        with self.subTest(body):
            self.expect("p.bin", np.reshape(expected, (-1, 1)), options, **how)

    def test_floats(self):
        functions = {
            "sin": np.sin,
            "cos": np.cos,
            "exp2": np.exp2,
            "floor": np.floor,
            "ceil": np.ceil,
            "trunc": np.trunc,
            "rint": np.rint,
            "fabs": np.abs,
            "log2": np.log2,
            "sqrt": np.sqrt,
        }
        for name, function in functions.items():
            scale = 4.0 if name in ("log2", "sqrt") else -4.0
            self.check(
                f"%a = fmul float %x, {scale}\n%out = call float @llvm.{name}.f32(float %a)",
                function(X * scale),
                targets=["interp"],
            )
        self.check(
            """%a = fdiv float 3.0, %x
                      %b = call float @llvm.minnum.f32(float %a, float 7.0)
                      %c = call float @llvm.maxnum.f32(float %b, float 4.0)
                      %d = fmul float %c, %x
                      %out = fsub float %d, %scaled""",
            np.clip(3 / X, 4, 7) * X - N,
        )

    def test_integers(self):
        a = N * -1000003
        unsigned = a % 2**32
        results = {
            "add": a + N,
            "sub": a - N,
            "mul": a * N,
            "and": a & N,
            "or": a | N,
            "xor": a ^ N,
            "shl": a << N,
            "ashr": a >> N,
            "lshr": unsigned >> N,
            "udiv": unsigned // N,
            "urem": unsigned % N,
            "sdiv": -(-a // N),
            "srem": -(-a % N),
        }
        for name, result in results.items():
            self.check(
                f"%a = mul i32 %n, -1000003\n%b = {name} i32 %a, %n\n%c = and i32 %b, 65535\n%out = uitofp i32 %c to float",
                result & 65535,
                targets=["interp"],
                tolerance=0,
            )

    def test_comparisons(self):
        a = N - 5
        for test, holds in {
            "icmp slt i32 %a, 1": a < 1,
            "icmp ult i32 %a, 3": a >= 0,
            "icmp eq i32 %a, 0": a == 0,
            "fcmp oge float %x, 0.375": X >= 0.375,
            "fcmp une float %x, 0.375": X != 0.375,
        }.items():
            self.check(
                f"%a = sub i32 %n, 5\n%c = {test}\n%out = select i1 %c, float %x, float 9.0",
                np.where(holds, X, 9),
                targets=["interp"],
            )

    def test_nested_loops_with_branches(self):
        def source(n):
            total = 0
            for i in range(n):
                j = i + 1
                while j != 1:
                    j, total = 3 * j + 1 if j % 2 else j // 2, total + 1
            return total

        self.check(
            """br label %outer
            outer:
              %i = phi i32 [0, %entry], [%next, %after]
              %total = phi i32 [0, %entry], [%count, %after]
              %next = add i32 %i, 1
              br label %inner
            inner:
              %j = phi i32 [%next, %outer], [%stepped, %joined]
              %count = phi i32 [%total, %outer], [%more, %joined]
              %done = icmp eq i32 %j, 1
              br i1 %done, label %after, label %step
            step:
              %odd = trunc i32 %j to i1
              br i1 %odd, label %up, label %down
            up:
              %thrice = mul i32 %j, 3
              %larger = add i32 %thrice, 1
              br label %joined
            down:
              %half = lshr i32 %j, 1
              br label %joined
            joined:
              %stepped = phi i32 [%larger, %up], [%half, %down]
              %more = add i32 %count, 1
              br label %inner
            after:
              %again = icmp slt i32 %next, %n
              br i1 %again, label %outer, label %end
            end:
              %out = sitofp i32 %count to float""",
            [source(n) for n in N],
        )

    def test_constants_and_a_dot_product(self):
        self.check(
            """%first = load <4 x float>, ptr addrspace(8) null
                      %place = getelementptr <4 x float>, ptr addrspace(8) null, i32 %n
                      %chosen = load <4 x float>, ptr addrspace(8) %place
                      %out = call float @llvm.r600.dot4(<4 x float> %first, <4 x float> %chosen)""",
            np.arange(32).reshape(8, 4)[N] @ np.arange(4),
            "-u cb0=" + ",".join(map(str, range(32))),
        )

    def test_a_texture_and_a_kill(self):
        self.save("row", [[10, 20, 30, 40]])
        self.check(
            """%texel = call <4 x float> @llvm.r600.tex(<4 x float> %r0, i32 2, i32 0, i32 0, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1)
                      %sign = fsub float %x, 0.25
                      call void @llvm.r600.kill(float %sign)
                      %out = extractelement <4 x float> %texel, i32 0""",
            [0, 30, 40, 40],
            "-i t1=row.npy",
        )
