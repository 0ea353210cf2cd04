"""Holds what the benchmark's Python scripts share: running other programs, and printing Markdown tables."""

import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

BENCH = Path(__file__).resolve().parent
DEFAULT_LANEWISE = BENCH.parent / "build/lanewise"

Item = TypeVar("Item")
Result = TypeVar("Result")


class Failure(Exception):
    """Another program failed. The message says which, and why."""


def run(
    *command: object,
    variables: Mapping[str, str] | None = None,
    folder: Path | None = None,
    seconds: float | None = None,
) -> subprocess.CompletedProcess[str]:
    """Runs a program, which must succeed in the given time, and captures what it prints."""
    words = [str(word) for word in command]
    environment = {**os.environ, **(variables or {})}
    name = Path(words[0]).name
    try:
        done = subprocess.run(
            words, cwd=folder, env=environment, timeout=seconds, capture_output=True, errors="replace"
        )
    except FileNotFoundError:
        sys.exit(f"{shlex.quote(words[0])} is missing; docs/performance.md says what the benchmarks need")
    except subprocess.TimeoutExpired:
        raise Failure(f"{name} took more than {seconds:g} s") from None
    if done.returncode != 0:
        lines = (done.stdout + done.stderr).strip().splitlines() or [f"exit status {done.returncode}"]
        cause = next((line for line in lines if "error" in line.lower()), lines[-1])
        raise Failure(f"{name}: {cause.removeprefix(f'{name}: ')}")
    return done


def require_peer(path: Path, peer: str) -> Path:
    if not path.exists():
        sys.exit(f"{path} is missing; `bench/get-peers {peer}` installs it, and prints the folder of peers")
    return path


def on_every_core(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(work, items))


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(str(cell).replace("|", "\\|") for cell in cells) + " |", flush=True)


def print_headings(headings: Sequence[str], text_columns: int = 1) -> None:
    """Starts a table. Its first columns hold text and are aligned left, and the others are aligned right."""
    print_row(headings)
    print("|---" * text_columns + "|--:" * (len(headings) - text_columns) + "|")
