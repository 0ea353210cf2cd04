"""Compiles a shader for any target without running it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from lanewise import _native
from lanewise._errors import Error
from lanewise._source import Constants, Extent, FilePath, Source, option_words, read, size_words

Stage = Literal["compute", "vertex", "fragment"]


@dataclass(frozen=True)
class Compiled:
    """A target's code for a shader, with figures such as "instructions", "spills" and "compile_ms"."""

    code: bytes = field(repr=False)
    statistics: dict[str, float]

    @property
    def text(self) -> str:
        """The code as a string, for the forms "asm" and "llvm"."""
        return self.code.decode()


def compile(
    shader: FilePath | Source,
    target: str,
    *,
    form: Literal["asm", "raw", "elf", "llvm"] = "asm",
    stage: Stage | None = None,
    subgroup_size: int | None = None,
    entry_point: str | None = None,
    constants: Constants | None = None,
    defines: Mapping[str, object] | None = None,
    include_dirs: Sequence[FilePath] = (),
    local_size: Extent | None = None,
    local_memory: Mapping[str, int] | None = None,
    opencl_options: str | None = None,
) -> Compiled:
    """Does what `lanewise compile` does. `target` is "ir", "spirv", "glsl", "cpu" or a GPU such as "gfx1100".

    The other options mean what they do for `Shader`.
    """
    if stage is not None and stage not in get_args(Stage):
        raise Error(f"stage is {stage!r}; it must be one of: {', '.join(get_args(Stage))}")
    given = read(shader)
    words = option_words(
        given,
        entry_point=entry_point,
        constants=constants,
        defines=defines,
        include_dirs=include_dirs,
        local_size=local_size,
        local_memory=local_memory,
        opencl_options=opencl_options,
    )
    words += [f"--target={target}", f"--emit={form}", f"--stage={stage or ''}", *size_words(subgroup_size)]
    code, statistics = _native.call("compile", *given.c_arguments(), _native.c_strings(words))
    return Compiled(code, json.loads(statistics))
