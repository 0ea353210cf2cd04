#!/usr/bin/python3
"""Compares the instruction counts and compile times of Lanewise's GPU targets with those of Mesa's ACO and brw.

It needs no GPU. docs/amd.md and docs/intel.md have its commands and its results.
"""

import argparse
import json
import re
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from common import BENCH, DEFAULT_LANEWISE, Failure, on_every_core, print_headings, print_row, require_peer, run


class Family(NamedTuple):
    """Describes one maker's GPUs, and how to read what Mesa's compiler for them reports."""

    compiler: str
    manifest: str
    chips: dict[str, str]  # from Lanewise's name to Mesa's, which for Intel is a PCI id
    subgroup_sizes: list[int]
    count_instructions: Callable[[str, dict[str, int]], int]  # from the assembly and the statistics
    spill_statistics: list[str]
    # These instructions compute nothing, and the compilers use them very differently, so one count leaves them out.
    filler_name: str
    filler: re.Pattern[str]


AMD = Family(
    compiler="ACO",
    manifest="radeon_icd.json",
    chips={"gfx1010": "navi10", "gfx1030": "navi21", "gfx1100": "navi31"},
    subgroup_sizes=[32, 64],
    count_instructions=lambda assembly, statistics: statistics["Instructions"],
    spill_statistics=["Spilled SGPRs", "Spilled VGPRs"],
    filler_name="hints",
    filler=re.compile(r"^\s*s_(clause|delay_alu|inst_prefetch|set_inst_prefetch_distance)\b", re.MULTILINE),
)
INTEL = Family(
    compiler="brw",
    manifest="intel_icd.json",
    chips={"tgl": "0x9a49", "dg2": "0x56a0"},
    subgroup_sizes=[8, 16, 32],
    # brw's own count leaves out `sync.nop`. In its assembly, every instruction ends with a semicolon.
    count_instructions=lambda assembly, statistics: assembly.count(";\n"),
    spill_statistics=["Spill Count"],
    filler_name="`sync`",
    filler=re.compile(r"^(\(\S+\))?\s*sync[. ]", re.MULTILINE),
)
FAMILIES = {"amd": AMD, "intel": INTEL}
NO_CACHES = {"MESA_SHADER_CACHE_DISABLE": "true", "RADV_DEBUG": "nocache", "VK_ENABLE_PIPELINE_CACHE": "false"}


class Code(NamedTuple):
    """Describes what one compiler made of one shader."""

    instructions: int
    fillers: int
    spills: bool
    milliseconds: float


class Pair(NamedTuple):
    shader: str
    ours: Code
    mesas: Code

    def ratio(self) -> float:
        return self.ours.instructions / self.mesas.instructions

    def ratio_without_fillers(self) -> float:
        return (self.ours.instructions - self.ours.fillers) / (self.mesas.instructions - self.mesas.fillers)


@dataclass
class Compilers:
    """Runs Lanewise and Mesa for one family of GPUs."""

    lanewise: Path
    mesa: Path  # the folder that holds its lib and share
    family: Family
    runs: int
    seconds: float

    def with_lanewise(self, module: Path, chip: str, size: int) -> Code:
        command = [self.lanewise, "compile", "--target", chip, "--subgroup-size", size]
        assembly = run(*command, module, seconds=self.seconds).stdout
        # As with Mesa, the first compilation in a process is not timed.
        modules = [module] * (1 + self.runs)
        lines = run(*command, "--stats", *modules, variables={"LANEWISE_THREADS": "1"}, seconds=self.seconds).stdout
        first, *timed = map(json.loads, lines.splitlines())
        return Code(
            instructions=first["instructions"],
            fillers=len(self.family.filler.findall(assembly)),
            spills=first["spills"] > 0,
            milliseconds=min(statistics["compile_ms"] for statistics in timed),
        )

    def with_mesa(self, module: Path, chip: str, size: int) -> Code:
        mesa_name = self.family.chips[chip]
        variables = NO_CACHES | {"LD_LIBRARY_PATH": str(self.mesa / "lib/x86_64-linux-gnu")}
        options = ["--subgroup-size", size, "--runs", self.runs]
        if self.family is AMD:
            variables["RADV_FORCE_FAMILY"] = mesa_name
        else:
            options += ["--intel-device", mesa_name]
        command = [self.mesa_client(), self.manifest(), module, *options]
        report = json.loads(run(*command, variables=variables, seconds=self.seconds).stdout)
        assembly, statistics = report["assembly"], report["statistics"]
        return Code(
            instructions=self.family.count_instructions(assembly, statistics),
            fillers=len(self.family.filler.findall(assembly)),
            spills=any(statistics[name] > 0 for name in self.family.spill_statistics),
            milliseconds=report["compile_ms"],
        )

    def mesa_client(self) -> Path:
        return self.lanewise.with_name("lanewise_bench_mesa")

    def manifest(self) -> Path:
        return self.mesa / "share/vulkan/icd.d" / self.family.manifest

    def compare(self, module: Path, chip: str, size: int) -> Pair | str:
        """Returns both compilers' code, or else a line that says why the shader is left out."""
        try:
            return Pair(module.stem, self.with_lanewise(module, chip, size), self.with_mesa(module, chip, size))
        except Failure as failure:
            return f"`{module.stem}`: " + str(failure).replace(f"{module}: ", "")


def summary(pairs: list[Pair]) -> list[object]:
    worst = max(pairs, key=Pair.ratio)
    return [
        len(pairs),
        f"{geometric_mean(map(Pair.ratio, pairs)):.2f}",
        f"{geometric_mean(map(Pair.ratio_without_fillers, pairs)):.2f}",
        f"{worst.ratio():.2f}, `{worst.shader}`",
        f"{sum(pair.ours.spills for pair in pairs)} / {sum(pair.mesas.spills for pair in pairs)}",
        f"{geometric_mean(pair.ours.milliseconds for pair in pairs):.2f} / "
        f"{geometric_mean(pair.mesas.milliseconds for pair in pairs):.2f}",
        sum(pair.ours.milliseconds > pair.mesas.milliseconds for pair in pairs),
    ]


def print_comparison(compilers: Compilers, modules: list[Path], chips: list[str]) -> None:
    family = compilers.family
    both = f"Lanewise / {family.compiler}"
    counts = ["Instructions", f"Without {family.filler_name}", "Worst"]
    print_headings(["Chip, size", "Shaders", *counts, f"Spilling, {both}", f"Compile ms, {both}", "Slower on"])
    left_out: dict[str, list[str]] = {}
    for chip in chips:
        for size in family.subgroup_sizes:
            outcomes = on_every_core(partial(compilers.compare, chip=chip, size=size), modules)
            pairs = [outcome for outcome in outcomes if isinstance(outcome, Pair)]
            for reason in (outcome for outcome in outcomes if isinstance(outcome, str)):
                left_out.setdefault(reason, []).append(f"{chip} at {size}")
            if not pairs:
                sys.exit(f"no shader could be compared; the first was {outcomes[0]}")
            print_row([f"{chip}, {size}", *summary(pairs)])
    if left_out:
        print()
        print_headings(["Left out", "Where"], text_columns=2)
        for reason, places in left_out.items():
            print_row(
                [reason, "everywhere" if len(places) == len(chips) * len(family.subgroup_sizes) else ", ".join(places)]
            )


def compile_kernels(folder: Path) -> list[Path]:
    def compile_kernel(source: Path) -> Path:
        module = folder / f"{source.stem}.spv"
        run("glslangValidator", "--quiet", "-V", "--target-env", "vulkan1.2", source, "-o", module)
        return module

    return on_every_core(compile_kernel, sorted(BENCH.glob("kernels/*.comp")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=FAMILIES)
    parser.add_argument("peers", type=Path, help="the folder that bench/get-peers prints")
    parser.add_argument("--shaders", type=Path, help="a folder of .spv files; default: the benchmark's kernels")
    parser.add_argument("--chips", type=lambda text: text.split(","), help="default: all of the family's")
    parser.add_argument("--runs", type=int, default=5, help="how many times to compile each; the best time counts")
    parser.add_argument("--time-limit", type=float, default=60, help="in seconds, for all the runs of one shader")
    parser.add_argument("--lanewise", type=Path, default=DEFAULT_LANEWISE)
    options = parser.parse_args()

    family = FAMILIES[options.family]
    known_chips = list(family.chips)
    if not set(options.chips or []) <= set(known_chips):
        parser.error(f"--chips takes some of {','.join(known_chips)}")
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    compilers = Compilers(options.lanewise, options.peers / "mesa/usr", family, options.runs, options.time_limit)
    require_peer(compilers.manifest(), "mesa")
    if not compilers.mesa_client().exists():
        sys.exit(f"{compilers.mesa_client()} is missing; `scripts/build lanewise_bench_mesa` builds it")
    with tempfile.TemporaryDirectory() as scratch:
        modules = sorted(options.shaders.resolve().glob("*.spv")) if options.shaders else compile_kernels(Path(scratch))
        if not modules:
            sys.exit(f"{options.shaders} has no .spv files")
        print_comparison(compilers, modules, options.chips or known_chips)


if __name__ == "__main__":
    main()
