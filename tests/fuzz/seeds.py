"""Writes valid inputs for each reader, which the fuzzers and the mutation tests start from.

Usage: LANEWISE=COMMAND seeds.py FOLDER
"""

import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/command_line"))

from harness import LANEWISE
from latte_assembler import assemble
from test_drawing import PIXEL, VERTEX
from test_latte_files import tinting

SHADERS = [
    ROOT / "examples/shrink.comp",
    *(ROOT / f"bench/kernels/{name}.comp" for name in ("scan", "histogram", "bitonic")),
]
STAGES = [ROOT / f"bench/scenes/{name}" for name in ("triangles.vert", "textures.frag", "shading.frag")]
KERNEL = """kernel void k(global float4* a, local int* b, read_only image2d_t i, int n) {
  for (int j = 0; j < n; ++j) { if (b[j] == 3) break; a[get_global_id(0)] += read_imagef(i, (int2)(j)); }
  barrier(CLK_LOCAL_MEM_FENCE); printf("%d", atomic_add(b, n)); }"""
# The key is the first byte of an input, which tells the reader of raw code which chip it is for.
CHIPS = {0: "gfx1010", 2: "gfx1030", 4: "gfx1100", 6: "tgl", 7: "dg2"}


def main():
    folders = {reader: Path(sys.argv[1], reader) for reader in ("spirv", "latte", "ir", "npy", "machine")}
    for folder in folders.values():
        folder.mkdir(parents=True, exist_ok=True)

    for shader in SHADERS + STAGES:
        subprocess.run(
            [
                "glslangValidator",
                "--quiet",
                "-g",
                "--target-env",
                "vulkan1.1",
                shader,
                "-o",
                folders["spirv"] / shader.name,
            ],
            check=True,
        )
        subprocess.run([LANEWISE, "compile", shader, "--target", "ir", "-o", folders["ir"] / shader.name], check=True)
    subprocess.run(
        ["clang-22", "--target=spirv64", "-O0", "-xcl", "-c", "-", "-o", folders["spirv"] / "kernel"],
        input=KERNEL.encode(),
        check=True,
    )

    for first_byte, chip in CHIPS.items():
        for shader in SHADERS[:2]:
            for form in ("elf", "raw"):
                path = folders["machine"] / f"{shader.stem}.{chip}.{form}"
                subprocess.run([LANEWISE, "compile", shader, "--target", chip, "--emit", form, "-o", path], check=True)
            path.write_bytes(bytes([first_byte]) + path.read_bytes())

    # The length of a Latte input says whether its vertex or its pixel program is read.
    for name, program, parity in (
        ("pixel", assemble(PIXEL), 0),
        ("vertex", assemble(VERTEX), 1),
        ("pair", tinting(), 0),
    ):
        (folders["latte"] / name).write_bytes(program + bytes(8 * ((len(program) // 8 + parity) % 2)))

    for kind in ("<f4", "<f2", ">i8", "u1"):
        np.save(folders["npy"] / f"{np.dtype(kind).name}.npy", np.arange(12).reshape(2, 6).astype(kind))
    records = np.zeros((2, 3), np.dtype([("a", ">f4", 3), ("b", [("c", "?"), ("d", "c8")], 2)], align=True))
    np.save(folders["npy"] / "records.npy", records.T)


if __name__ == "__main__":
    main()
