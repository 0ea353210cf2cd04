#!/usr/bin/python3
"""Shows how compile time and memory grow from a shader of 5,000 instructions to one of 50,000, on each target.

Usage: large_shaders.py LANEWISE [TARGET...]
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from common import print_headings, print_row

TARGETS = ["cpu", "gfx1010", "gfx1030", "gfx1100", "tgl", "dg2", "spirv", "glsl"]
RUNS = 5
VARIABLES = [f"v{i}" for i in range(16)]
STATEMENTS = [
    "{a} = {a} * {b} + {number};",
    "{a} = min({a}, {b}) - {c};",
    "{a} += {b} < {c} ? {number} : {c};",
    "{a} += inputs[id + {index}u];",
    "{a} -= inputs[floatBitsToUint({b}) & 1023u];",
    "{a} += sqrt(abs({b}));",
]
STORE = "outputs[id + {index}u] = {a};"
BRANCH = "if ({a} > {number}) {{ {first} {second} }} else {{ {third} }}"
LOOP = "for (int i = 0; i < int({a}); ++i) {{ {first} {second} }}"


class Style(NamedTuple):
    name: str
    seventh: list[str]  # the forms that every seventh statement may take
    statements: int  # how many statements make 5,000 instructions in the IR


STYLES = [Style("Straight", [STORE], 2030), Style("With branches", [STORE, BRANCH, LOOP], 1320)]


class Cost(NamedTuple):
    milliseconds: float
    kibibytes: int


def statement(forms: list[str], chance: random.Random) -> str:
    form = chance.choice(forms)
    parts = dict(zip("abc", chance.sample(VARIABLES, 3), strict=False))
    parts |= {part: statement(STATEMENTS, chance) for part in ("first", "second", "third") if part in form}
    return form.format(number=f"{chance.uniform(0, 9):.4f}", index=chance.randrange(1 << 16), **parts)


def shader(style: Style, scale: int) -> str:
    chance = random.Random(scale)
    return "\n".join(
        [
            "#version 450",
            "layout(local_size_x = 64) in;",
            "layout(binding = 0) readonly buffer Inputs { float inputs[]; };",
            "layout(binding = 1) buffer Outputs { float outputs[]; };",
            "void main() {",
            "uint id = gl_GlobalInvocationID.x;",
            *(f"float {name} = inputs[id + {i}u];" for i, name in enumerate(VARIABLES)),
            *(statement(STATEMENTS if i % 7 else style.seventh, chance) for i in range(scale * style.statements)),
            f"outputs[id] = {' + '.join(VARIABLES)};",
            "}",
        ]
    )


def compile_once(lanewise: str, module: Path, target: str) -> Cost:
    command = [lanewise, "compile", str(module), "--target", target, "--stats", "-o", os.devnull]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        statistics = json.load(process.stdout)
        return Cost(statistics["compile_ms"], os.wait4(process.pid, 0)[2].ru_maxrss)


def growth(lanewise: str, modules: list[Path], target: str) -> list[str]:
    runs = [[compile_once(lanewise, module, target) for module in modules] for _ in range(RUNS)]
    small, large = (min(costs) for costs in zip(*runs, strict=False))
    return [
        f"{small.milliseconds:.0f}",
        f"{large.milliseconds / small.milliseconds:.1f}x",
        f"{large.kibibytes / small.kibibytes:.1f}x",
    ]


def make_module(style: Style, scale: int, folder: Path) -> Path:
    module = folder / f"{style.name} {scale}.spv"
    subprocess.run(
        ["glslangValidator", "--quiet", "-V", "--stdin", "-S", "comp", "-o", module],
        input=shader(style, scale).encode(),
        check=True,
    )
    return module


def main() -> None:
    lanewise, *targets = sys.argv[1:]
    print_headings(["Target", *(heading for style in STYLES for heading in (f"{style.name}: ms", "time", "memory"))])
    with tempfile.TemporaryDirectory() as folder:
        pairs = [[make_module(style, scale, Path(folder)) for scale in (1, 10)] for style in STYLES]
        for target in targets or TARGETS:
            print_row([f"`{target}`", *(cell for pair in pairs for cell in growth(lanewise, pair, target))])


if __name__ == "__main__":
    main()
