"""Where a shader's code comes from, and the options with which it is read."""

import ctypes
import operator
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, SupportsIndex, TypeAlias

from lanewise._errors import Error

_EXTENSIONS = {
    "glsl": ".glsl",
    "hlsl": ".hlsl",
    "slang": ".slang",
    "opencl": ".cl",
    "spirv": ".spv",
    "spirv-text": ".spvasm",
}

FilePath: TypeAlias = str | os.PathLike[str]
Extent: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Constants: TypeAlias = Mapping[str, float] | Mapping[int, float] | Mapping[str | int, float]


@dataclass(frozen=True)
class Source:
    """A shader that is in memory. It looks for included files in the current folder."""

    code: str | bytes
    language: Literal["glsl", "hlsl", "slang", "opencl", "spirv", "spirv-text"] = "glsl"

    def __post_init__(self) -> None:
        if self.language not in _EXTENSIONS:
            raise Error(f"language is {self.language!r}; it must be one of: {', '.join(_EXTENSIONS)}")


@dataclass(frozen=True)
class Input:
    """Holds a shader's bytes, and the path that gives its language and names it in messages."""

    path: str
    contents: bytes
    is_file: bool

    def c_arguments(self) -> tuple[object, ...]:
        return os.fsencode(self.path), self.contents, ctypes.c_size_t(len(self.contents))


def read(shader: FilePath | Source) -> Input:
    """Paths are made absolute here and in option_words, since the current folder may change before a shader's last use."""
    if isinstance(shader, Source):
        code = shader.code.encode() if isinstance(shader.code, str) else bytes(shader.code)
        return Input(f"<source>{_EXTENSIONS[shader.language]}", code, is_file=False)
    if isinstance(shader, bytes) or ("{" in str(shader) and not os.path.exists(shader)):
        raise Error("the shader must be a path; give code as lanewise.Source(code, language)")
    try:
        return Input(str(Path(shader).absolute()), Path(shader).read_bytes(), is_file=True)
    except OSError as error:
        raise Error(f"{shader}: cannot read: {error.strerror}") from None


def _numbers_in(value: object) -> list[str]:
    """Writes each number in a scalar, an array or nested sequences, exactly, as the command's options take it."""
    if hasattr(value, "tolist") and type(plain := value.tolist()) is not type(value):
        return _numbers_in(plain)
    if isinstance(value, int):
        return [str(int(value))]
    if isinstance(value, float):
        return [repr(value)]
    if isinstance(value, complex):
        return _numbers_in((value.real, value.imag))
    if isinstance(value, list | tuple | range):
        return [number for item in value for number in _numbers_in(item)]
    raise Error(f"{value!r} is not a number, nor a sequence or an array of numbers")


def number_list(value: object) -> str:
    return ",".join(_numbers_in(value))


def option_words(
    shader: Input,
    *,
    entry_point: str | None,
    constants: Constants | None,
    defines: Mapping[str, object] | None,
    include_dirs: Sequence[FilePath],
    local_size: Extent | None,
    local_memory: Mapping[str, int] | None,
    opencl_options: str | None,
) -> list[str]:
    """Returns the options that running and compiling share, as the command takes them."""
    if isinstance(include_dirs, str):
        raise Error("include_dirs must be a list of folders")
    words = [f"-I{Path(folder).absolute()}" for folder in ([] if shader.is_file else ["."]) + list(include_dirs)]
    for name, value in (defines or {}).items():
        words.append(f"-D{name}" if value is None else f"-D{name}={int(value) if isinstance(value, bool) else value}")
    words += [f"--spec={key}={number_list(number)}" for key, number in (constants or {}).items()]
    words += [f"--local={name}={operator.index(size)}" for name, size in (local_memory or {}).items()]
    if entry_point:
        words.append(f"--entry={entry_point}")
    if local_size is not None:
        words.append(f"--local-size={number_list(local_size)}")
    if opencl_options:
        words.append(f"--cl-options={opencl_options}")
    return words


def size_words(subgroup_size: int | None) -> list[str]:
    return [] if subgroup_size is None else [f"--subgroup-size={subgroup_size}"]
