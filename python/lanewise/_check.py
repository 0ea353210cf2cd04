"""Checks a shader by running `lanewise check` on copies of its arrays, so that both give the same findings."""

import itertools
import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lanewise import _native
from lanewise._arguments import BoundArray
from lanewise._errors import Error, native_error
from lanewise._findings import Result, findings_in
from lanewise._layout import COMMAND
from lanewise._source import Input, read

_BAD_INPUT = 2  # This is one of the command's exit statuses.


def _refuse_overlaps(path: str, arrays: Sequence[BoundArray]) -> None:
    """Copies would not overlap, so a race between two views of the same memory would be missed."""
    for first, second in itertools.combinations(arrays, 2):
        if (first.binding.is_written or second.binding.is_written) and np.may_share_memory(first.array, second.array):
            raise Error(
                f"{path}: {first.binding} and {second.binding} share memory, which check cannot reproduce; "
                "run the shader with sanitize=True at each subgroup size instead"
            )


def _save(bound: BoundArray, path: Path) -> str:
    """Writes the array to a file, and returns the option that binds it."""
    if bound.binding.kind == "image":
        np.save(path, bound.array)
        return f"--image={bound.descriptor}={path}.npy"
    bound.array.tofile(path)
    return f"--buffer={bound.descriptor}=raw:{path}"


def _suppression_words() -> list[str]:
    """The command runs in another folder, where a relative path in the variable would be wrong."""
    path = os.environ.get("LANEWISE_SUPPRESS")
    return [f"--suppress={Path(path).absolute()}"] if path else []


def _run_command(words: Sequence[str], folder: Path) -> tuple[int, str, str]:
    """If Python is interrupted, the command is asked to end and not killed, so that it can stop its own child."""
    with subprocess.Popen(
        [str(COMMAND), *words], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, errors="replace"
    ) as process:
        try:
            output, errors = process.communicate()
        except BaseException:
            process.terminate()
            process.communicate()
            raise
    return process.returncode, output, errors


def check(shader: Input, words: Sequence[str], arrays: Sequence[BoundArray]) -> Result:
    _refuse_overlaps(shader.path, arrays)
    if shader.is_file and read(shader.path) != shader:
        raise Error(f"{shader.path}: it has changed since this Shader was made")
    with tempfile.TemporaryDirectory(prefix="lanewise-") as name:
        folder = Path(name).absolute()
        report = folder / "report.sarif"
        bindings = [_save(bound, folder / f"array-{index}") for index, bound in enumerate(arrays)]
        if not shader.is_file:
            (folder / shader.path).write_bytes(shader.contents)
        options = [f"--report={report}", *_suppression_words(), *words, *bindings]
        status, table, errors = _run_command(["check", shader.path, *options], folder)
        findings = findings_in(report.read_bytes()) if report.exists() else ()
    if status == _BAD_INPUT or (status != 0 and not findings):
        raise native_error(errors.strip().removeprefix("lanewise: ") or f"the check ended with status {status}")
    _native.call("note_check")
    return Result(status == 0, findings, table)
