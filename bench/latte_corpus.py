#!/usr/bin/python3
"""Translates every Wii U shader in a folder, and checks the translations. docs/latte.md has the results.

spirv-val must accept the SPIR-V of each program, and glslang its GLSL. If NAME.gsh has its source beside it as
NAME.slang, in RetroArch's format, then the binary and the translated GLSL must also draw the source's picture.
"""

import argparse
import re
import sys
import tempfile
import zlib
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import numpy.typing as npt
from common import DEFAULT_LANEWISE, Failure, on_every_core, print_headings, print_row, run
from retroarch import read_source

STAGES = {"vert": "vertex", "frag": "fragment"}
TEXTURE_SIZE = (16, 12)
PICTURE_SIZE = (48, 36)
TOLERANCE = 2 / 255

Picture = npt.NDArray[np.float32]


@dataclass
class Outcome:
    """Records how far one file got through the checks."""

    name: str
    is_translated: bool = False
    is_compared: bool = False
    growth: float = 0  # the statements of the translated fragment shader, over those of its source
    problems: list[str] = field(default_factory=list)


def reachable_statements(glsl: str) -> int:
    """Counts the semicolons in `main` and in the functions that it can call, in preprocessed GLSL."""
    bodies: dict[str, str] = {}
    depth = start = 0
    name = None
    # A function's heading ends with its opening brace. Other braces are matched only to find where its body ends.
    for match in re.finditer(r"(?:(\w+)\s*\([^(){};]*\)\s*)?\{|\}", glsl):
        if depth == 0:
            name, start = match[1], match.end()
        depth += -1 if match[0] == "}" else 1
        if depth == 0 and name:
            bodies[name] = bodies.get(name, "") + glsl[start : match.start()]
    count, pending = 0, ["main"]
    while pending:
        body = bodies.pop(pending.pop(), "")
        count += body.count(";")
        pending += re.findall(r"(\w+)\s*\(", body)
    return count


def uniform_value(name: str, parameters: dict[str, str]) -> str | None:
    """Gives a uniform the value that RetroArch would, going by its name."""
    if name in parameters:
        return parameters[name]
    if re.search(r"Size\d*$", name):
        width, height = PICTURE_SIZE if name in ("OutputSize", "FinalViewportSize") else TEXTURE_SIZE
        return f"{width},{height},{1 / width},{1 / height}"
    return {"MVP": "mat4(1)", "FrameCount": "5"}.get(name)


@dataclass
class Workspace:
    """Holds the folder of the files that are made from one shader, and runs programs in it."""

    lanewise: Path
    folder: Path

    def run(self, *command: object) -> str:
        return run(*command, folder=self.folder).stdout

    def translate(self, binary: Path) -> list[str]:
        """Returns the GLSL of each stage, and leaves glslang's SPIR-V for it in vert.spv and frag.spv."""
        translations = []
        for extension, stage in STAGES.items():
            command = [self.lanewise, "compile", binary, "--stage", stage, "--target"]
            self.run(*command, "spirv", "-o", "direct.spv")
            self.run("spirv-val", "--target-env", "vulkan1.1", "direct.spv")
            glsl = self.folder / f"translated.{extension}"
            self.run(*command, "glsl", "--plain-multiply", "-o", glsl)
            self.run("glslangValidator", "--quiet", "-V", "--target-env", "vulkan1.1", glsl.name)
            translations.append(glsl.read_text())
        return translations

    def inputs_for(self, glsl: str, parameters: dict[str, str]) -> list[str]:
        """Gives the options that fill the uniforms and textures that this GLSL declares."""
        options = []
        blocks = "".join(re.findall(r"\buniform\s+\w+\s*\{(.*?)\}", glsl, re.DOTALL))
        for name in set(re.findall(r"(\w+)\s*[,;]", blocks)):
            if value := uniform_value(name, parameters):
                options += ["-u", f"{name}={value}"]
        for name in set(re.findall(r"\buniform\s+sampler2D\s+(\w+)", glsl)):
            texels = np.random.RandomState(zlib.crc32(name.encode())).randint(
                0, 256, (*TEXTURE_SIZE[::-1], 4), np.uint8
            )
            np.save(self.folder / f"texture {name}.npy", texels)
            options += ["-i", f"{name}=texture {name}.npy"]
        return options

    def draw(self, *words: object) -> Picture:
        size = "{}x{}".format(*PICTURE_SIZE)
        self.run(self.lanewise, "run", *words, "--target", "interp", "--size", size, "-o", "picture.npy")
        # These are the values that an 8-bit render target would get.
        picture: Picture = np.nan_to_num(np.load(self.folder / "picture.npy")).clip(0, 1)
        return picture

    def compare(self, binary: Path, translations: list[str], outcome: Outcome) -> None:
        source = read_source(binary.with_suffix(".slang"))
        for extension, stage in STAGES.items():
            (self.folder / f"source.{extension}").write_text(source.stages[stage])
        preprocessed = self.run("glslangValidator", "-E", "source.vert", "source.frag")
        expected = self.draw(
            "source.frag", "--vertex", "source.vert", *self.inputs_for(preprocessed, source.parameters)
        )
        inputs = self.inputs_for("".join(translations), source.parameters)
        pictures = {
            "binary": self.draw(binary, *inputs),
            "GLSL": self.draw("frag.spv", "--vertex", "vert.spv", *inputs),
        }
        outcome.is_compared = True
        fragment_source = preprocessed.rpartition("#version")[2]
        outcome.growth = reachable_statements(translations[-1]) / max(reachable_statements(fragment_source), 1)
        for version, picture in pictures.items():
            if wrong := (abs(picture - expected) > TOLERANCE).any(axis=-1).sum():
                outcome.problems.append(f"the {version} differs in {wrong} pixels")


def check(binary: Path, corpus: Path, lanewise: Path) -> Outcome:
    outcome = Outcome(str(binary.relative_to(corpus).with_suffix("")))
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Workspace(lanewise, Path(scratch))
        try:
            translations = workspace.translate(binary)
            outcome.is_translated = True
            if binary.with_suffix(".slang").exists():
                workspace.compare(binary, translations, outcome)
        except (Failure, OSError) as failure:
            outcome.problems.append(str(failure).replace(f"{corpus}/", ""))
    return outcome


def print_report(outcomes: list[Outcome]) -> None:
    compared = [outcome for outcome in outcomes if outcome.is_compared]
    translated = sum(outcome.is_translated for outcome in outcomes)
    print_headings(["Check", "Result"], text_columns=2)
    print_row(
        ["Files whose SPIR-V `spirv-val` accepts, and whose GLSL glslang does", f"{translated} of {len(outcomes)}"]
    )
    if compared:
        alike = sum(not outcome.problems for outcome in compared)
        longest = max(compared, key=lambda outcome: outcome.growth)
        print_row(["Files whose binary and GLSL both draw the source's picture", f"{alike} of {len(compared)}"])
        print_row(
            ["The GLSL's statements over the source's: the median", f"{median(it.growth for it in compared):.2f}"]
        )
        print_row(["The same, at worst", f"{longest.growth:.0f}, for `{longest.name}`"])
    if failed := [outcome for outcome in outcomes if outcome.problems]:
        print()
        print_headings(["File", "Problem"], text_columns=2)
        for outcome in failed:
            print_row([f"`{outcome.name}`", "; ".join(outcome.problems)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with .gsh files at any depth, each with both stages")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="check only every Nth, in order of path")
    parser.add_argument("--lanewise", type=Path, default=DEFAULT_LANEWISE)
    options = parser.parse_args()
    if options.every < 1:
        parser.error("--every must be at least 1")

    corpus = options.corpus.resolve()
    binaries = sorted(path for path in corpus.rglob("*") if path.suffix.lower() == ".gsh")[:: options.every]
    if not binaries:
        sys.exit(f"{options.corpus} has no .gsh files")
    outcomes = on_every_core(partial(check, corpus=corpus, lanewise=options.lanewise.resolve()), binaries)
    print_report(outcomes)
    sys.exit(any(outcome.problems for outcome in outcomes))


if __name__ == "__main__":
    main()
