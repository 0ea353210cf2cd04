"""Tests `disasm` on Latte programs."""

import json
import textwrap

from harness import CommandTest
from latte_assembler import assemble

EXPORT = "\nEXP_DONE PIX0, R0.xyzw"
TEST = "\n  PRED_SETGT __.x, R0.x, R0.y MASK"
MOVE = "\n  MOV R0.x, R1.y"
FETCHES = """
    ALU BLOCK(2) MODE(1) LINE(1)
      MOV R1.x, KC3.y | RECIP_IEEE __.y, C7[AR.x].z
      MULADD R1.y, PV.x, -PS, 0.25 CLAMP
    TEX
      SAMPLE_LB R2.xy1_, R1.xy0x, t3, s1 XOFFSET(-1)
      VTX_FETCH R3.xyzw, R0.x, b129
    EXP_DONE PIX0, R2.xyzw BURST(1)"""


class Listings(CommandTest):
    def listing(self, text, options):
        (self.folder / "p.bin").write_bytes(assemble(text))
        return self.call(f"disasm p.bin {options}")

    def expect_steps(self, text, expected):
        steps = [line for line in self.listing(text + EXPORT, "--linear").splitlines() if not line.startswith(";")]
        self.assertEqual(steps, [*textwrap.dedent(expected).strip().splitlines(), "EXP_DONE: PIX0, R0.xyzw"])

    def test_a_plain_clause(self):
        self.expect_steps("ALU" + MOVE, "0    x: MOV            R0.x, R1.y")

    def test_push_before_and_pop_after(self):
        self.expect_steps(
            f"ALU_PUSH_BEFORE{TEST}\nJUMP POPS(1) ADDR(3)\nALU_POP_AFTER{MOVE}",
            """
            PUSH
              0    x: PRED_SETGT     ____, R0.x, R0.y UPDATE_EXEC_MASK
              1    x: MOV            R0.x, R1.y
            POP""",
        )

    def test_else_after_does_not_push_and_pop2_after_pops_twice(self):
        self.expect_steps(
            f"PUSH\nALU_PUSH_BEFORE{TEST}\nALU_ELSE_AFTER{MOVE}\nALU_POP2_AFTER{MOVE}",
            """
            PUSH
              PUSH
                0    x: PRED_SETGT     ____, R0.x, R0.y UPDATE_EXEC_MASK
                1    x: MOV            R0.x, R1.y
              ELSE
                2    x: MOV            R0.x, R1.y
              POP
            POP""",
        )

    def test_break_and_continue(self):
        self.expect_steps(
            f"LOOP_START_DX10 ADDR(4)\nALU_BREAK{TEST}\nALU_CONTINUE{TEST}\nLOOP_END ADDR(1)",
            """
            LOOP_START_DX10
              0    x: PRED_SETGT     ____, R0.x, R0.y UPDATE_EXEC_MASK
              BREAK
              1    x: PRED_SETGT     ____, R0.x, R0.y UPDATE_EXEC_MASK
              CONTINUE
            LOOP_END""",
        )

    def test_a_reduction_is_one_instruction_with_every_result(self):
        for name in ("DOT4", "DOT4_IEEE", "CUBE", "MAX4"):
            second = "" if name == "MAX4" else ", R2.{0}"
            slots = [f"{name} {'__' if it == 'y' else 'R0'}.{it}, R1.{it}{second.format(it)}" for it in "xyzw"]
            self.expect_steps(
                "ALU\n  " + " | ".join([*slots, "MOV R3.x, R3.y"]),
                f"""
                0    v: {name:14} (R0.x, ____, R0.z, R0.w), (R1.x, R1.y, R1.z, R1.w){second and ", (R2.x, R2.y, R2.z, R2.w)"}
                     t: MOV            R3.x, R3.y""",
            )

    def test_a_slot_cannot_be_used_twice(self):
        for group, cause in (
            ("DOT4 R0.x, R0.x, R0.x | DOT4 R1.x, R0.x, R0.x", "byte 24: DOT4 uses slot x"),
            ("MOV R0.y, R0.x | MAX4 R1.y, R0.x", "byte 24: MAX4 uses slot y"),
            ("SIN R0.x, R0.x | COS R0.y, R0.x", "byte 24: COS uses slot t"),
            ("CUBE R0.x, R0.x, R0.x", "byte 16: CUBE must fill slots x, y, z and w"),
        ):
            (self.folder / "p.bin").write_bytes(assemble(f"ALU\n  {group}{EXPORT}"))
            self.refused("disasm p.bin --linear", cause)

    def test_clauses(self):
        self.assertEqual(
            self.listing(FETCHES, "--target latte"),
            textwrap.dedent("""\
            00 ALU: ADDR(4) CNT(4) KCACHE0(CB2:16-31)
                  0    x: MOV            R1.x, KC0[3].y
                       t: RECIP_IEEE     ____, C7[AR.x].z
                  1    y: MULADD         R1.y, PV0.x, -PS0, (0x3E800000, 0.25) CLAMP
            01 TEX: ADDR(8) CNT(2)
                  2    SAMPLE_LB         R2.xy1_, R1.xy0x, t3, s1 XOFFSET(-0.5)
                  3    VTX_FETCH         R3.xyzw, R0.x, b129 MINI(1)
            02 EXP_DONE: PIX0, R2.xyzw BURSTCNT(1)
            END_OF_PROGRAM
            """),
        )

    def test_the_summary(self):
        self.assertEqual(
            json.loads(self.listing(FETCHES, "--json --stage fragment")),
            {
                "program": "pixel",
                "gprs_read": {"direct": [0, 1, 2, 3], "indexed": False},
                "gprs_written": {"direct": [1, 2, 3], "indexed": False},
                "uniform_registers": {"direct": [7], "indexed": True},
                "uniform_blocks": {"1": {"direct": [], "indexed": True}, "2": {"direct": [19], "indexed": False}},
                "samplers": [1],
                "textures": [3],
                "buffers": [129],
                "pv": ["PV0.x"],
                "ps": ["PS0"],
            },
        )
        self.assertIn("\n; uniform_registers: 7 indexed\n", self.listing(FETCHES, "--linear"))

    def test_a_geometry_program_is_listed_but_not_translated(self):
        text = "MEM_RING WRITE4, R1.xyzw\nEMIT_VERTEX\nCUT_VERTEX"
        self.assertIn(
            "MEM_RING: WRITE(4), R1.xyzw ELEM_SIZE(3)\nEMIT_VERTEX\nCUT_VERTEX\n",
            self.listing(text, "--linear --stage geometry"),
        )
        self.refused("compile p.bin --stage geometry --target glsl", "only vertex and pixel programs")
