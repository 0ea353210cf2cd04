"""Encodes Latte programs and their containers, for tests.

A line at the margin is control flow, and the indented lines below it are its clause. `|` separates a group's slots.
Only the opcodes' numbers come from Lanewise; test_latte_llvm.py checks those against LLVM.
"""

import re
import struct
import textwrap
from pathlib import Path

TABLE = (Path(__file__).parents[2] / "src/frontend/latte/opcodes.def").read_text()
OPCODES = {
    (name.upper().rstrip("_"), family): (int(code, 16), int(sources))
    for name, family, code, sources in re.findall(r"OPCODE\((\w+), +(\w+), +(0x\w+), (\d)", TABLE)
}
INDICES = {"AR.x": 0, "AR.y": 1, "AR.z": 2, "AR.w": 3, "AL": 4}


def bits(number):
    return struct.unpack("<I", struct.pack("<f", number))[0]


def swizzle(text):
    return sum("xyzw01?_".index(letter) << 3 * i for i, letter in enumerate(text))


class Line:
    """Parses a line of the form NAME OPERAND, OPERAND FLAG PROPERTY(NUMBER)."""

    def __init__(self, text):
        self.name, *words = text.replace(",", " ").split()
        self.operands = [word for word in words if not re.fullmatch(r"[A-Z_]{3,}(\(.*\))?|K\w+\(.*\)", word)]
        self.properties = {
            key: int(value or 1) for key, value in re.findall(r"\b([A-Z_]{3,})\b(?:\((-?\d+)\))?", " ".join(words))
        }

    def __getitem__(self, key):
        return self.properties.get(key, 0)

    def register(self, index):
        number, letters = re.fullmatch(r"(?:R|SEM)(\d+)\.(\w+)", self.operands[index]).groups()
        return int(number), swizzle(letters)

    def number(self, index):
        return int(self.operands[index][1:])


def source(text, literals):
    """Returns a source operand's 13 bits, whether it takes the absolute value, and its index mode."""
    if re.fullmatch(r"-?([\d.]+|inf|nan)", text):
        literals.append(int(text) & 0xFFFFFFFF if re.fullmatch(r"-?\d+", text) else bits(float(text)))
        return 253 | (len(literals) - 1) << 10, 0, 0
    sign, absolute, file, number, index, channel = re.fullmatch(
        r"(-?)(abs:)?(R|C|KC|PV|PS)(\d*)(?:\[(.*)\])?(?:\.(.))?", text
    ).groups()
    select = {"R": 0, "KC": 128, "PV": 254, "PS": 255, "C": 256}[file] + int(number or 0)
    return (
        select | bool(index) << 9 | "xyzw".index(channel or "x") << 10 | bool(sign) << 12,
        bool(absolute),
        INDICES.get(index, 0),
    )


def alu_group(text):
    words, literals = [], []
    for line in map(Line, text.split("|")):
        name, scale = re.fullmatch(r"(\w+)(.*)", line.name).groups()
        gpr, index, channel = re.fullmatch(r"(?:R(\d+)|__)(?:\[(.*)\])?\.(.)", line.operands[0]).groups()
        (a, b, c), absolutes, modes = zip(
            *([source(it, literals) for it in line.operands[1:]] + [(0, 0, 0)] * 3)[:3], strict=False
        )
        low = a | b << 13 | max(*modes, INDICES.get(index, 0)) << 26 | line["PRED_SEL"] << 29
        high = int(gpr or 0) << 21 | bool(index) << 28 | "xyzw".index(channel) << 29 | line["CLAMP"] << 31
        if (name, "alu3") in OPCODES:
            high |= c | OPCODES[name, "alu3"][0] << 13
        else:
            high |= absolutes[0] | absolutes[1] << 1 | line["MASK"] << 2 | line["PRED"] << 3 | (gpr is not None) << 4
            high |= ["", "*2", "*4", "/2"].index(scale) << 5 | OPCODES[name, "alu2"][0] << 7
        words += [low, high]
    words[-2] |= 1 << 31
    assert len(literals) <= 4, text
    return words + literals + [0] * (len(literals) % 2)


def fetch(text):
    line = Line(text)
    (result, result_swizzle), (gpr, gpr_swizzle) = line.register(0), line.register(1)
    first, second = line.number(2) << 8 | gpr << 16, result | result_swizzle << 9
    if (line.name, "vertex") in OPCODES:
        first |= OPCODES[line.name, "vertex"][0] | line["INSTANCE"] << 5 | gpr_swizzle << 24
        second |= line["FORMAT"] << 22 | line["NUMBER"] << 28 | line["SIGNED"] << 30 if line["FORMAT"] else 1 << 21
        return [first, second, line["OFFSET"] | line["SWAP"] << 16, 0]
    second |= (line["BIAS"] & 127) << 21 | (0 if line["TEXELS"] else 15) << 28
    third = (line["XOFFSET"] & 31) | (line["YOFFSET"] & 31) << 5 | line.number(3) << 15 | gpr_swizzle << 20
    return [first | OPCODES[line.name, "texture"][0], second, third, 0]


def transfer(line):
    gpr, selectors = line.register(1)
    kind, base = re.fullmatch(r"([A-Z]+)(\d+)", line.operands[0]).groups()
    kind_number, first = {"PIX": (0, 0), "POS": (1, 60), "PARAM": (2, 0), "WRITE": (0, 0), "READ": (2, 0)}[kind]
    low = (
        first + int(base)
        | (kind_number | ("INDEX" in line.properties)) << 13
        | gpr << 15
        | line["INDEX"] << 23
        | 3 << 30
    )
    if kind in ("WRITE", "READ"):
        selectors = line["SIZE"] | sum((selectors >> 3 * i & 7 != 7) << 12 + i for i in range(4))
    return low, selectors | line["BURST"] << 17 | OPCODES[line.name, "transfer"][0] << 23


def assemble(text):
    """The last line ends the program, unless it is a RETURN; END ends it sooner."""
    parts = [part.splitlines() for part in re.split(r"\n(?=\S)", textwrap.dedent(text).strip())]
    flow, clauses = [], []
    for number, (head, *body) in enumerate(parts):
        line = Line(head)
        clauses += [0] * (-(2 * len(parts) + len(clauses)) % 4)
        address = len(parts) + len(clauses) // 2
        is_alu = (line.name, "clause") in OPCODES
        words = [word for it in body for word in (alu_group if is_alu else fetch)(it)]
        clauses += words
        if is_alu:
            flow += [
                address | line["BLOCK"] << 22 | line["MODE"] << 30,
                line["LINE"] << 2 | len(words) // 2 - 1 << 18 | OPCODES[line.name, "clause"][0] << 26 | 1 << 31,
            ]
            continue
        if (line.name, "transfer") in OPCODES:
            low, high = transfer(line)
        else:
            count = max(len(body) - 1, 0)
            low = address if body else line["ADDR"]
            high = line["POPS"] | line["CONST"] << 3 | line["CND"] << 8 | count % 8 << 10 | count // 8 << 19
            high |= OPCODES[line.name, "control"][0] << 23
        ends = line["END"] or (number == len(parts) - 1 and line.name != "RETURN")
        flow += [low, high | ends << 21 | 1 << 31]
    return struct.pack(f"<{len(flow + clauses)}I", *flow, *clauses)


def header(register_words, registers, tables):
    """Each table is rows of words, in which a string stands for a pointer to itself."""
    fixed = [registers.get(i, 0) for i in range(register_words + 3)]
    at = 4 * (len(fixed) + 2 * len(tables))
    rows = [word for table in tables for row in table for word in row]
    names, names_at = b"", at + 4 * len(rows)
    for table in tables:
        fixed += [len(table), 0xD0600000 | at if table else 0]
        at += 4 * sum(map(len, table))
    for i, word in enumerate(rows):
        if isinstance(word, str):
            rows[i], names = 0xCA700000 | names_at + len(names), names + word.encode() + b"\0"
    return struct.pack(f">{len(fixed + rows)}I", *fixed, *rows) + names + bytes(40)


def pixel_blocks(text, semantics=(0,), blocks=(), uniforms=(), loops=(), samplers=()):
    registers = {2: len(semantics)} | {5 + i: semantic for i, semantic in enumerate(semantics)}
    return [(6, header(41, registers, [blocks, uniforms, (), loops, samplers])), (7, assemble(text))]


def vertex_blocks(text, semantics, attributes):
    registers = {4: int.from_bytes(bytes(semantics).ljust(4, b"\xff"), "little"), 16: len(attributes)}
    registers |= {17 + i: attribute[3] for i, attribute in enumerate(attributes)}
    return [(3, header(52, registers, [(), (), (), (), (), attributes])), (5, assemble(text))]


def container(blocks):
    file = b"Gfx2" + struct.pack(">7I", 32, 7, 1, 2, 0, 0, 0)
    for kind, payload in [*blocks, (1, b"")]:
        file += b"BLK{" + struct.pack(">7I", 32, 1, 0, kind, len(payload), 0, 0) + payload
    return file
