#!/usr/bin/python3
"""Times llama.cpp on its own CPU back end and on Vulkan drivers, and checks that all give the same perplexity.

The model is that of llama_model.py, quantised to Q4_K_M. docs/performance.md has the command and the results.
"""

import argparse
import json
import math
import os
import re
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from common import BENCH, Failure, print_headings, print_row, require_peer, run
from llama_model import Shape, gguf_file

TEXT = BENCH.parent / "LICENSE"
PROMPT_TOKENS = 128
GENERATED_TOKENS = 32
# The back ends round differently, and the CPU's quantises its activations too.
PERPLEXITY_TOLERANCE = 0.005


class Backend(NamedTuple):
    name: str
    variables: dict[str, str]
    options: list[str]


# With no driver in its sight, llama.cpp cannot hand any work to Vulkan.
CPU = Backend("llama.cpp's CPU back end", {"VK_DRIVER_FILES": os.devnull}, ["-ngl", "0"])


def vulkan_backend(text: str) -> Backend:
    match = re.fullmatch(r"([^=]+)=(.+?)(?:@(\d+))?", text)
    if not match:
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME=MANIFEST[@SIZE]")
    name, manifest, size = match.groups()
    if not Path(manifest).is_file():
        raise argparse.ArgumentTypeError(f"{manifest} is missing; bench/get-peers installs the peers")
    variables = {
        "VK_DRIVER_FILES": str(Path(manifest).resolve()),
        # llama.cpp skips a device that says it is a CPU, unless it is named.
        "GGML_VK_VISIBLE_DEVICES": "0",
        # Lanewise has no cooperative matrices, so this gives every driver the same shaders.
        "GGML_VK_DISABLE_COOPMAT": "1",
    }
    if size:
        variables["LANEWISE_SUBGROUP_SIZE"] = size
    # Naming the device makes llama.cpp fail if the driver does not load, where it would otherwise use the CPU.
    return Backend(name, variables, ["-ngl", "99", "-dev", "Vulkan0"])


class Llama(NamedTuple):
    programs: Path
    model: Path

    def output_of(self, program: str, backend: Backend, *options: object) -> tuple[str, str]:
        common = ["-m", self.model, "-t", len(os.sched_getaffinity(0)), *backend.options]
        done = run(self.programs / program, *common, *options, variables=backend.variables)
        return done.stdout, done.stderr

    def perplexity(self, backend: Backend) -> float:
        sizes = ["-c", PROMPT_TOKENS, "-b", PROMPT_TOKENS, "--chunks", 2]
        _, log = self.output_of("llama-perplexity", backend, "-f", TEXT, *sizes)
        match = re.search(r"Final estimate: PPL = (\S+)", log)
        return float(match[1]) if match else math.nan

    def tokens_per_second(self, backend: Backend, runs: int) -> list[float]:
        """Returns the best speeds of reading a prompt and of generating text."""
        options = ["-p", PROMPT_TOKENS, "-n", GENERATED_TOKENS, "-r", runs, "-o", "json"]
        report, _ = self.output_of("llama-bench", backend, *options)
        return [max(test["samples_ts"]) for test in json.loads(report)]


def compare(llama: Llama, drivers: list[Backend], runs: int) -> list[str]:
    """Prints the table, and returns the names of the drivers whose results are wrong."""
    print_headings(["Back end", "Prompt, tokens/s", "Generation, tokens/s", "Perplexity"])
    perplexities = {}
    for backend in [CPU, *drivers]:
        perplexity = perplexities[backend.name] = llama.perplexity(backend)
        speeds = llama.tokens_per_second(backend, runs)
        print_row([backend.name, *(f"{speed:.0f}" for speed in speeds), f"{perplexity:.1f}"])
    expected = perplexities[CPU.name]
    return [name for name, it in perplexities.items() if not math.isclose(it, expected, rel_tol=PERPLEXITY_TOLERANCE)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, help="the folder that bench/get-peers prints")
    parser.add_argument("drivers", nargs="+", type=vulkan_backend, metavar="NAME=MANIFEST[@SIZE]")
    parser.add_argument("--runs", type=int, default=5, help="how many times to run each test; the best speed counts")
    options = parser.parse_args()

    programs = require_peer(options.peers / "llama/bin", "llama")
    with tempfile.TemporaryDirectory() as scratch:
        halves, quantised = Path(scratch, "f16.gguf"), Path(scratch, "q4_k_m.gguf")
        halves.write_bytes(gguf_file(Shape()))
        try:
            run(programs / "llama-quantize", halves, quantised, "Q4_K_M", variables=CPU.variables)
            wrong = compare(Llama(programs, quantised), options.drivers, options.runs)
        except Failure as failure:
            sys.exit(str(failure))
    if wrong:
        sys.exit(f"the perplexity is wrong on {', '.join(wrong)}")


if __name__ == "__main__":
    main()
