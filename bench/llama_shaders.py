#!/usr/bin/python3
"""Copies the SPIR-V modules out of llama.cpp's Vulkan library into a folder, as real shaders for code_size.py.

Modules that need cooperative matrices, bfloat16 or float8 are left out, because Lanewise has none of those.
"""

import argparse
import re
from array import array
from collections.abc import Iterator
from pathlib import Path

from common import require_peer, run

UNSUPPORTED_EXTENSIONS = re.compile(rb"SPV_\w+_(cooperative_matrix|bfloat16|float8)")

# llama.cpp sets a shader's specialisation constants when it makes the pipeline, and some defaults are far from what
# it uses. These are typical values, by the start of a shader's name and then by the constant's id.
TYPICAL_CONSTANTS = {
    "matmul": {0: 128, 1: 64, 2: 64},  # 128 invocations work on a tile of 64x64
    "mul_mat_vec": {1: 2},  # a workgroup takes two rows
}

HEADER_WORDS = 5
OP_SPEC_CONSTANT, OP_DECORATE = 50, 71
SPEC_ID = 1


def embedded_modules(library: Path) -> dict[str, bytes]:
    """Each module is an array called NAME_data, in a segment whose addresses equal its offsets in the file."""
    contents = library.read_bytes()
    symbols = run("nm", "--dynamic", "--defined-only", "--print-size", library).stdout
    return {
        name: contents[int(address, 16) : int(address, 16) + int(size, 16)]
        for address, size, name in re.findall(r"^(\w+) (\w+) R (\w+)_data$", symbols, re.MULTILINE)
    }


def instructions(words: "array[int]") -> Iterator[tuple[int, int]]:
    """Yields the opcode of each instruction, and the index of its first operand."""
    at = HEADER_WORDS
    while at < len(words):
        yield words[at] & 0xFFFF, at + 1
        at += words[at] >> 16


def typical_constants(name: str) -> dict[int, int]:
    return next((values for start, values in TYPICAL_CONSTANTS.items() if name.startswith(start)), {})


def with_constants(module: bytes, values: dict[int, int]) -> bytes:
    """Replaces the defaults of specialisation constants.

    A constant that also gives the workgroup's size is declared twice, and glslang makes the size's default 1. So where
    no value is given, the constants that share an id all get the largest of their defaults.
    """
    words = array("I", module)
    constant_ids: dict[int, int] = {}
    places: dict[int, list[int]] = {}
    for opcode, at in instructions(words):
        if opcode == OP_DECORATE and words[at + 1] == SPEC_ID:
            constant_ids[words[at]] = words[at + 2]
        elif opcode == OP_SPEC_CONSTANT and words[at + 1] in constant_ids:
            places.setdefault(constant_ids[words[at + 1]], []).append(at + 2)
    for constant_id, defaults in places.items():
        value = values.get(constant_id, max(words[at] for at in defaults))
        for at in defaults:
            words[at] = value
    return words.tobytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, help="the folder that bench/get-peers prints")
    parser.add_argument("output", type=Path, help="the folder to write to")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="keep only every Nth, in order of name")
    options = parser.parse_args()
    if options.every < 1:
        parser.error("--every must be at least 1")

    modules = embedded_modules(require_peer(options.peers / "llama/lib/libggml-vulkan.so", "llama"))
    usable = sorted(name for name, module in modules.items() if not UNSUPPORTED_EXTENSIONS.search(module))
    chosen = usable[:: options.every]
    options.output.mkdir(parents=True, exist_ok=True)
    for name in chosen:
        (options.output / f"{name}.spv").write_bytes(with_constants(modules[name], typical_constants(name)))
    print(f"The library has {len(modules)} modules, of which {len(usable)} are usable. {len(chosen)} were written.")


if __name__ == "__main__":
    main()
