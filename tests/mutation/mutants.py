"""Makes the mutants of a program, reads their labels, and writes each as a plan for play_plan."""

import hashlib
import json
import re
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import programs
from plan import Plan

SHADERS = Path(__file__).parent / "shaders"
HOST_LINES = Path(programs.__file__).read_text().splitlines()
LABEL = "mutants:"
HARMLESS, WRONG_RESULT = "same", "result"
# This starts the label of an OpenCL mutant whose fault Oclgrind does not look for.
MODEL_LABELLED = "model"

# These match a barrier, a comparison, and the `- 1` that ends a call of min or clamp.
BARRIER = re.compile(r"\bbarrier\(.*\);")
COMPARISON = re.compile(r"(?<= )[<>]=?(?= )")
LAST_INDEX = re.compile(r"\b(?:min|clamp)\([^;]*?( - 1)\)")
SHIFTED = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}


@dataclass(frozen=True)
class Mutant:
    program: str
    source: str
    # These are the line that was changed, and words that say how. The unchanged program has line 0.
    line: int = 0
    change: str = "unchanged"
    label: str = HARMLESS
    is_in_host: bool = False

    def __str__(self):
        file = "programs.py" if self.is_in_host else shader_of(self.program).name
        return f"{file}:{self.line}: {self.change}"

    @property
    def is_opencl(self):
        return shader_of(self.program).suffix == ".cl"

    @property
    def breaks_a_rule(self):
        return self.label not in (HARMLESS, WRONG_RESULT)

    @property
    def right_lines(self):
        if not self.is_in_host:
            offsets = [0, *map(int, self.label.removeprefix(MODEL_LABELLED).split())]
            return {self.line + offset for offset in offsets}
        access = re.compile(rf"\b({'|'.join(self.label.split())})\b")
        return {number for number, line in enumerate(self.source.splitlines(), 1) if access.search(line.split("//")[0])}

    def write_plan(self, folder, **more):
        plan = plan_of(self.program)
        commands = [it for it in plan.commands if not (self.is_in_host and it.get("line") == self.line)]
        contents = {"memories": plan.memories, "commands": commands, "result": plan.result, **more}
        if self.is_opencl:
            contents["source"] = self.source
        else:
            kernels = {it["kernel"] for it in commands if "kernel" in it}
            contents["modules"] = {kernel: str(compile_glsl(self.source, kernel, folder)) for kernel in kernels}
        (folder / "plan.json").write_text(json.dumps(contents))
        return folder / "plan.json"


@cache
def shader_of(program):
    return next(SHADERS.glob(f"{program}.*"))


@cache
def plan_of(program):
    plan = Plan()
    programs.PROGRAMS[program](plan)
    return plan


def compile_glsl(source, kernel, folder):
    """Blanks the other kernels' sections, so that a change to one of them does not need this one compiled again."""
    others = re.compile(rf"^#ifdef (?!{kernel.upper()}$).*?^#endif$", re.MULTILINE | re.DOTALL)
    text = others.sub(lambda section: "\n" * section[0].count("\n"), source)
    module = folder / f"{hashlib.sha256(text.encode()).hexdigest()}.spv"
    if not module.exists():
        (folder / "shader.comp").write_text(text)
        options = ["--quiet", "-g", "--target-env", "vulkan1.2", f"-D{kernel.upper()}"]
        subprocess.run(["glslangValidator", *options, "shader.comp", "-o", module], cwd=folder, check=True)
    return module


def edits_of(code):
    """Lists the changes to one line, from left to right, each as the span to replace and its replacement."""
    edits = [(match.span(), "") for match in BARRIER.finditer(code)]
    edits += [(match.span(), SHIFTED[match[0]]) for match in COMPARISON.finditer(code)]
    edits += [(match.span(1), "") for match in LAST_INDEX.finditer(code)]
    return sorted(edits)


def labels_of(line, count, place):
    labels = [label.strip() for label in line.partition(LABEL)[2].split(";") if label.strip()]
    if len(labels) != count:
        raise ValueError(f"{place}: the line has {count} mutants, but {len(labels)} labels")
    return labels


def mutants_of(program):
    """Yields the unchanged program, and then each of its mutants."""
    source = shader_of(program).read_text()
    yield Mutant(program, source)
    lines = source.splitlines(keepends=True)
    for number, line in enumerate(lines, 1):
        edits = edits_of(line.split("//")[0])
        for ((start, end), new), label in zip(edits, labels_of(line, len(edits), f"{program}:{number}"), strict=True):
            changed = line[:start] + new + line[end:]
            text = "".join([*lines[: number - 1], changed, *lines[number:]])
            yield Mutant(program, text, number, changed.split("//")[0].strip() or "no barrier", label)
    for number in sorted({it["line"] for it in plan_of(program).commands if it["do"] == "barrier"}):
        (label,) = labels_of(HOST_LINES[number - 1], 1, f"programs.py:{number}")
        yield Mutant(program, source, number, f"no barrier in {program}", label, is_in_host=True)
