"""Tests what Latte programs compute. The expected values follow from the instruction set's definitions."""

import struct
import textwrap
from math import inf, nan

import numpy as np
from latte_assembler import assemble
from shading import ACROSS, ShadingTest

FLOAT_MAX = float(np.finfo(np.float32).max)


def column(*values):
    return [[value] for value in values]


class LatteTest(ShadingTest):
    def shade(self, text, expected, options="", **how):
        """An export of R0 is added to the program, unless it has a final export of its own."""
        text = textwrap.dedent(text)
        (self.folder / "p.bin").write_bytes(assemble(text if "EXP_DONE" in text else text + "\nEXP_DONE PIX0, R0.xyzw"))
        self.expect("p.bin", expected, options, **how)

    def compute(self, groups, expected, options="", **how):
        self.shade("ALU\n" + "".join(f"  {group}\n" for group in groups).rstrip(), expected, options, **how)


class Arithmetic(LatteTest):
    def test_a_group_reads_before_it_writes(self):
        self.compute(["MOV R0.x, R0.y | MOV R0.y, R0.x"], [2, 1, 3, 4], "-a param0=1,2,3,4")

    def test_results_are_forwarded_by_slot_even_if_not_written(self):
        self.compute(
            ["ADD __.y, R0.x, 1.0 | ADD __.y, R0.x, 2.0", "MOV R0.x, PV.y | MOV R0.y, PS"], [6, 7], "-a param0=5,0,0,0"
        )

    def test_modifiers_come_in_order(self):
        self.compute(
            ["MOV*2 R0.x, 0.75 CLAMP | MOV/2 R0.y, -abs:R0.y | ADD*4 R0.z, -R0.z, 1.0 | CNDE_INT R0.w, 0, -R0.w, R0.w"],
            [1, -1, -8, -4],
            "-a param0=0,-2,3,4",
        )

    def test_zero_times_anything(self):
        self.compute(
            ["MUL R0.x, C0.x, C0.y | MUL_IEEE R0.y, C0.x, C0.y | MUL R0.z, C0.z, C0.w | MULADD R0.w, C0.y, C0.x, C0.w"],
            [0, nan, -6, 3],
            "-u c=0,inf,-2,3",
        )
        self.assertEqual(
            self.call("run p.bin --stage fragment --size 1x1 -u c=0,inf,-2,3 --plain-multiply -o color0").count("nan"),
            3,
        )

    def test_reductions(self):
        def over(name, second=True):
            return " | ".join(f"{name} __.{it}, C0.{it}" + f", C1.{it}" * second for it in "xyzw")

        groups = [
            over("DOT4"),
            "MOV R0.x, PV.x",
            over("DOT4_IEEE"),
            "MOV R0.y, PV.x",
            over("MAX4", False),
            "MOV R0.z, PV.x",
        ]
        self.compute(groups, [26, nan, 7], "-u c=0,2,7,-1,inf,3,4,8")
        self.compute([over("DOT4").replace("__", "R0")], [70] * 4, "-u c=1,2,3,4,5,6,7,8")

    def test_cube_takes_each_input_from_its_own_slot(self):
        # The direction is R0.x, R0.w and PS. The results are t, s, twice the major axis, and the face.
        groups = [
            "SQRT_IEEE __.x, R0.y",
            "CUBE R0.x, PS, R0.w | CUBE R0.y, PS, R0.x | CUBE R0.z, R0.x, PS | CUBE R0.w, R0.w, PS",
        ]
        for (x, y, z), expected in {
            (5, 2, 3): [-2, -3, 10, 0],
            (-5, 2, 3): [-2, 3, -10, 1],
            (1, 5, 3): [3, 1, 10, 2],
            (1, -5, 3): [-3, 1, -10, 3],
            (1, 2, 3): [-2, 1, 6, 4],
        }.items():
            self.compute(groups, expected, f"-a param0={x},{z * z},0,{y}", targets=["interp"])

    def test_transcendentals(self):
        self.compute(
            ["SIN R0.x, C0.x", "COS R0.y, C0.y", "EXP_IEEE R0.z, C0.z", "LOG_IEEE R0.w, C0.w"],
            [1, -1, 8, 5],
            "-u c=0.25,0.5,3,32",
            tolerance=1e-3,
        )
        self.compute(
            ["RECIP_CLAMPED R0.x, C0.x", "RECIP_FF R0.y, C0.x", "LOG_CLAMPED R0.z, C0.x", "RECIP_IEEE R0.w, C0.x"],
            [FLOAT_MAX, 0, -FLOAT_MAX, inf],
        )

    def test_comparisons_give_floats_or_masks(self):
        self.compute(
            [
                "SETGT R0.x, C0.x, C0.y | SETGT_DX10 R0.y, C0.x, C0.y | CNDGE R0.z, C0.y, 5.0, 6.0 | SETGT_UINT R0.w, C0.x, C0.y",
                "INT_TO_FLT R0.y, R0.y",
                "INT_TO_FLT R0.w, R0.w",
            ],
            [1, -1, 6, 0],
            "-u c=1,-2,0,0",
        )

    def test_only_the_dx10_forms_prefer_a_number(self):
        # GLSL leaves the handling of NaN to the driver, so only the translation to SPIR-V is checked.
        self.compute(
            ["MAX R0.x, C0.x, C0.y | MAX_DX10 R0.y, C0.x, C0.y | MIN R0.z, C0.y, C0.x | MIN_DX10 R0.w, C0.x, C0.y"],
            [nan, 1, 1, 1],
            "-u c=1,nan,0,0",
            translations=1,
        )

    def test_relative_operands(self):
        self.compute(
            [
                "MUL R0.x, R0.x, 4.0 | MOV R1.y, 1.0",
                "MOVA_FLOOR __.x, R0.x | MOV R2.y, 2.0",
                "MOV R3.y, 3.0",
                "MOV R4.y, 4.0",
                "MOV R0.y, R1[AR.x].y | MOV R0.z, C1[AR.x].x",
                "MOV R1[AR.x].y, 9.0",
                "MOV R0.x, R3.y",
            ],
            [[3, 1, 10], [3, 2, 20], [9, 3, 30], [3, 4, 40]],
            "-u c[1]=10,0,0,0,20,0,0,0,30,0,0,0,40,0,0,0",
        )

    def test_constant_caches(self):
        self.shade(
            "ALU BLOCK(3) MODE(2) LINE(1)\n  MOV R0.x, KC1.y | MOV R0.y, KC17.w",
            [2, 8],
            "-u cb3[17]=1,2,3,4 -u cb3[33]=5,6,7,8",
        )


class ControlFlow(LatteTest):
    def test_if_and_else_in_a_false_if(self):
        self.shade(
            """
            ALU_PUSH_BEFORE
              MOV R0.y, R0.x | MOV R0.x, 7.0
              PRED_SETGT __.x, R0.y, 0.5 MASK
            JUMP POPS(1) ADDR(5)
            ALU_PUSH_BEFORE
              PRED_SETGT __.x, R0.y, 0.75 MASK
            ALU_ELSE_AFTER
              MOV R0.x, 1.0
            ALU_POP2_AFTER
              MOV R0.x, 2.0""",
            column(7, 7, 2, 1),
        )

    def test_an_else_after_two_tests(self):
        self.shade(
            """
            ALU_PUSH_BEFORE
              PRED_SETGT __.x, R0.x, 0.25 MASK
            ALU
              PRED_SETGT __.x, 0.75, R0.x MASK
            ALU
              MOV R0.x, 1.0
            ELSE
            ALU
              MOV R0.x, 2.0
            POP POPS(1)""",
            column(2, 1, 1, 2),
        )

    def test_the_predicate_is_not_the_mask(self):
        self.compute(
            [
                "PRED_SETGT __.x, R0.x, 0.5 PRED",
                "MOV R0.x, 1.0 PRED_SEL(3)",
                "MOV R0.x, 2.0 PRED_SEL(2)",
                "MOV R0.y, 3.0",
            ],
            [[2, 3], [2, 3], [1, 3], [1, 3]],
        )

    def test_continue(self):
        self.shade(
            """
            ALU
              MOV R0.x, 0.0 | MOV R0.y, -1.0
            LOOP_START_DX10 ADDR(6)
            ALU_BREAK
              ADD R0.y, R0.y, 1.0
              PRED_SETGT __.x, 4.0, R0.y MASK
            ALU_CONTINUE
              PRED_SETNE __.x, R0.y, 1.0 MASK
            ALU
              ADD R0.x, R0.x, R0.y
            LOOP_END ADDR(2)""",
            [5],
        )

    def test_a_pop_does_not_revive_a_lane_that_left(self):
        for jump, trips in (("LOOP_BREAK", [1, 2, 3, 4]), ("LOOP_CONTINUE", [9] * 4)):
            self.shade(
                f"""
                ALU
                  MOV R0.y, R0.x | MOV R0.x, 0.0 | MOV R0.z, 0.0 | MOV R0.w, 0.0
                LOOP_START_NO_AL CONST(2) ADDR(7)
                ALU_PUSH_BEFORE
                  ADD R0.z, R0.z, 0.25 | ADD R0.w, R0.w, 1.0
                  PRED_SETGT __.x, R0.z, R0.y MASK
                {jump} ADDR(6)
                POP POPS(1)
                ALU
                  ADD R0.x, R0.x, 1.0
                LOOP_END ADDR(2)
                EXP_DONE PIX0, R0.xw00""",
                list(enumerate(trips)),
                "-u loop2=9",
            )

    def test_a_counted_loop_has_a_start_and_a_step(self):
        self.shade(
            """
            ALU
              MOV R0.x, 0.0
            LOOP_START CONST(1) ADDR(4)
            ALU
              ADD R0.x, R0.x, C0[AL].x
            LOOP_END ADDR(2)""",
            [111],
            f"-u loop1={3 | 5 << 12 | 0xFE << 24} -u c[1]=1,0,0,0 -u c[3]=10,0,0,0 -u c[5]=100,0,0,0",
        )

    def test_calls(self):
        self.shade(
            """
            CALL ADDR(4)
            CALL ADDR(4) CND(2) CONST(3)
            CALL ADDR(4) CND(3) CONST(3)
            EXP_DONE PIX0, R0.xyzw END
            ALU
              ADD R0.x, R0.x, R0.x
            RETURN""",
            column(*4 * ACROSS),
            "-u bool3=1",
        )

    def test_a_killed_pixel_still_helps_its_quad(self):
        self.shade(
            """
            ALU
              KILLGT __.x, 0.25, R0.x
            TEX
              GET_GRADIENTS_H R0.x1__, R0.xyzw, t0, s0""",
            [[0, 0], [0.25, 1], [0.25, 1], [0.25, 1]],
        )


class Textures(LatteTest):
    def setUp(self):
        super().setUp()
        self.save("ramp", [[1, 2, 3, 4], [5, 6, 7, 8]])
        self.save("fine", np.full((4, 4), 10))
        self.save("coarse", np.full((2, 2), 20))

    def fetch(self, fetches, source, expected, options="-i t0=ramp.npy", **how):
        moves = " | ".join(f"MOV R1.{channel}, {value}" for channel, value in zip("xyzw", source.split(), strict=False))
        self.shade(f"ALU\n  {moves}\nTEX\n  " + "\n  ".join(fetches), expected, options, **how)

    def test_the_texture_and_the_sampler_are_independent(self):
        self.fetch(["SAMPLE R0.xyzw, R1.xy00, t1, s0"], "0.25 0.25", [1.5], "-i t1=ramp.npy -s s0=linear")

    def test_levels(self):
        chain = "--size 4x4 -i t0=fine.npy -i t0:1=coarse.npy"
        for fetch, w, expected in (
            ("SAMPLE", 1, 10),
            ("SAMPLE_LB", 1, 20),
            ("SAMPLE_LB", 0, 10),
            ("SAMPLE_L", 1, 20),
            ("SAMPLE_LZ", 1, 10),
        ):
            self.fetch([f"{fetch} R0.xyzw, R1.xyzw, t0, s0"], f"R0.x R0.y 0.0 {w}.0", [expected], chain)
        self.fetch(["SAMPLE R0.xyzw, R1.xyzw, t0, s0 BIAS(16)"], "R0.x R0.y", [20], chain)
        self.fetch(
            [
                "SET_GRADIENTS_H R0.____, R1.z000, t0, s0",
                "SET_GRADIENTS_V R0.____, R1.0z00, t0, s0",
                "SAMPLE_G R0.xyzw, R1.xy00, t0, s0",
            ],
            "R0.x R0.y 0.5",
            [20],
            chain,
        )
        self.fetch(
            ["GET_COMP_TEX_LOD R0.xyzw, R1.xy00, t0, s0"],
            "R0.x R0.y",
            [2, 1],
            chain.replace("4x4", "1x1"),
            tolerance=0.01,
        )

    def test_offsets_are_in_half_texels(self):
        self.fetch(
            ["SAMPLE R0.xyzw, R1.xy00, t0, s0 XOFFSET(-3) YOFFSET(2)"],
            "0.625 0.25",
            [5.5],
            "-i t0=ramp.npy -s t0=linear",
        )

    def test_coordinates_in_texels(self):
        self.fetch(["SAMPLE_LZ R0.xyzw, R1.xy00, t0, s0 TEXELS"], "2.5 1.5", [7])
        self.fetch(["LD R0.x10_, R1.xy00, t0, s0"], "2 1", [7, 1, 0, 1])

    def test_four_texels(self):
        self.fetch(["FETCH4 R0.xyzw, R1.xy00, t0, s0"], "0.25 0.5", [2, 5, 6, 1])

    def test_sizes(self):
        self.shade(
            """
            TEX
              GET_TEXTURE_INFO R0.xyw_, R0.0000, t0, s0
            ALU
              INT_TO_FLT R0.x, R0.x
              INT_TO_FLT R0.y, R0.y
              INT_TO_FLT R0.z, R0.z""",
            [4, 2, 1],
            "-i t0=ramp.npy",
        )

    def test_comparison(self):
        self.fetch(
            ["SAMPLE_C R0.xyzw, R1.xy0z, t0, s0"], "R0.x 0.25 2.5", column(0, 0, 1, 1), "-i t0=ramp.npy -s t0=less"
        )

    def test_a_cube(self):
        self.save("faces", np.arange(24).reshape(6, 2, 2, 1))
        text = """
            ALU
              CUBE R1.x, R0.z, R0.y | CUBE R1.y, R0.z, R0.x | CUBE R1.z, R0.x, R0.z | CUBE R1.w, R0.y, R0.z
              RECIP_IEEE __.x, abs:R1.z
              MULADD R1.x, R1.x, PS, 1.5 | MULADD R1.y, R1.y, PS, 1.5
            TEX
              SAMPLE R0.xyzw, R1.yxw0, t0, s0"""
        for direction, texel in {
            "4,1,1": 0,
            "-4,1,1": 5,
            "1,4,1": 11,
            "1,-4,1": 13,
            "1,-1,4": 19,
            "1,1,-4": 20,
        }.items():
            self.shade(text, [texel], f"-i t0=faces.npy -a param0={direction},0", targets=["interp"])


class Buffers(LatteTest):
    def vertices(self, text, expected, options, output="param0"):
        self.shade(text, expected, options, stage="vertex", output=output)

    def test_a_fetched_integer_stays_an_integer(self):
        self.save("data", [1], np.uint32)
        self.vertices(
            """
            VTX
              VTX_FETCH R1.x001, R0.x, b160 FORMAT(13) NUMBER(1)
            ALU
              ADD_INT R1.x, R1.x, 1
              UINT_TO_FLT R1.x, R1.x
            EXP_DONE PARAM0, R1.xyzw""",
            [2],
            "-b attributes0=data.npy",
        )

    def test_formats(self):
        cases = {
            "FORMAT(26)": (bytes([0, 51, 255, 102]), [0, 0.2, 1, 0.4]),
            "FORMAT(15) SIGNED SWAP(1)": (struct.pack(">2h", -32768, 32767), [-1, 1, 0, 1]),
            "FORMAT(16) NUMBER(2)": (struct.pack("<2e", -1.5, 2**-20), [-1.5, 2**-20, 0, 1]),
            "FORMAT(25) NUMBER(2) SIGNED": (struct.pack("<I", 5 | 1023 << 10 | 1 << 30), [5, -1, 0, 1]),
            "FORMAT(48) NUMBER(2) SWAP(2)": (struct.pack(">3f", 1, 2, 3), [1, 2, 3, 1]),
        }
        for words, (data, expected) in cases.items():
            (self.folder / "data.raw").write_bytes(bytes(2) + data + bytes(2))
            self.vertices(
                f"VTX\n  VTX_FETCH R1.xyzw, R0.x, b161 OFFSET(2) {words}\nEXP_DONE PARAM0, R1.xyzw",
                expected,
                "-b attributes1=data.raw",
            )

    def test_a_fetch_shader(self):
        (self.folder / "fetch.bin").write_bytes(
            assemble("""
            VTX
              VTX_SEMANTIC SEM1.x___, R0.x, b160 FORMAT(14) NUMBER(2)
              VTX_SEMANTIC SEM1._x__, R0.y, b160 FORMAT(14) NUMBER(2) INSTANCE
            RETURN""")
        )
        (self.folder / "p.bin").write_bytes(assemble("CALL_FS\nEXP_DONE PARAM0, R2.xy01"))
        np.float32([10, 0, 20, 0]).tofile(self.folder / "data.raw")
        for shader in ["p.bin --fetch-shader fetch.bin", *self.translate("p.bin --fetch-shader fetch.bin", "vertex")]:
            self.call(
                f"run {shader} --stage vertex -g 2,3 -b attributes0=data.raw -u stride0=8 -u divisor0=2 -o param0=out.npy"
            )
            self.assertEqual(
                np.load(self.folder / "out.npy")[..., :2].tolist(),
                [[[10, 10], [20, 10]], [[10, 10], [20, 10]], [[10, 20], [20, 20]]],
            )

    def test_an_indexed_uniform_block(self):
        self.vertices(
            "TEX\n  VTX_FETCH R1.xyzw, R0.x, b130\nEXP_DONE PARAM0, R1.wzyx",
            [[4, 3, 2, 1], [8, 7, 6, 5]],
            "-g 2 -u cb2=1,2,3,4,5,6,7,8",
        )

    def test_a_burst_of_exports(self):
        self.vertices(
            "CALL_FS\nEXP_DONE PARAM3, R1.yx01 BURST(1)\nEXP_DONE POS0, R2.xyzw",
            [6, 5, 0, 1],
            "-a attribute1=5,6,7,8",
            "param4",
        )

    def test_stream_out(self):
        (self.folder / "p.bin").write_bytes(assemble("CALL_FS\nMEM_STREAM1 WRITE1, R1.xy__\nEXP_DONE POS0, R1.xyzw"))
        for shader in ["p.bin", *self.translate("p.bin", "vertex")]:
            self.call(
                f"run {shader} --stage vertex -g 2 -a attribute0=5,6,7,8 -u stream_stride1=12 -b stream1=zeros:6:u32 -o stream1=out.raw"
            )
            self.assertEqual(np.fromfile(self.folder / "out.raw", np.float32).tolist(), [0, 5, 6, 0, 5, 6])

    def test_scratch(self):
        self.shade(
            """
            ALU
              MUL R1.x, R0.x, 2.0 | MOV R2.y, 5.0
              FLT_TO_INT R1.x, R1.x | MOV R3.y, 6.0
            MEM_SCRATCH WRITE2, R2._y__ BURST(1)
            MEM_SCRATCH READ2, R0._y__ INDEX(1) SIZE(1)
            EXP_DONE PIX0, R0.y000""",
            column(5, 5, 6, 6),
        )
