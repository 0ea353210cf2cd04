"""A compiled shader or kernel, which runs on NumPy arrays."""

import ctypes
import json
import warnings
import weakref
from collections.abc import Mapping, Sequence
from typing import Any

from lanewise import _check, _native
from lanewise._arguments import Arguments, BoundArray
from lanewise._arrays import type_name
from lanewise._declarations import Declarations
from lanewise._errors import FindingWarning
from lanewise._findings import Result, findings_in
from lanewise._source import Constants, Extent, FilePath, Source, number_list, option_words, read, size_words


def _describe(bound: BoundArray) -> dict[str, object]:
    array = bound.array
    return {
        "name": bound.descriptor,
        "address": array.ctypes.data,
        "size": array.nbytes,
        "element": type_name(array.dtype),
        "shape": array.shape,
    }


class Shader:
    """A compute shader or an OpenCL kernel, compiled once to run many times. Several threads may run it at once."""

    path: str
    """The name that messages and findings give the shader."""
    workgroup_size: tuple[int, int, int]
    subgroup_size: int

    def __init__(
        self,
        shader: FilePath | Source,
        *,
        subgroup_size: int | None = None,
        sanitize: bool = False,
        target: str | None = None,
        entry_point: str | None = None,
        constants: Constants | None = None,
        defines: Mapping[str, object] | None = None,
        include_dirs: Sequence[FilePath] = (),
        local_size: Extent | None = None,
        local_memory: Mapping[str, int] | None = None,
        opencl_options: str | None = None,
    ) -> None:
        """Reads and compiles a file, whose extension gives its language, or a `Source`.

        subgroup_size and target default to LANEWISE_SUBGROUP_SIZE and LANEWISE_TARGET, or else to 32 and "cpu".
        sanitize makes each run look for races and undefined values, as LANEWISE_SANITIZE=1 also does.
        constants sets specialisation constants, by name or id. defines sets macros; a value of None only defines one.
        local_size, local_memory (the bytes of each `local` argument) and opencl_options are for OpenCL kernels.
        """
        self._input = read(shader)
        self._words = option_words(
            self._input,
            entry_point=entry_point,
            constants=constants,
            defines=defines,
            include_dirs=include_dirs,
            local_size=local_size,
            local_memory=local_memory,
            opencl_options=opencl_options,
        )
        if target is not None:
            self._words.append(f"--target={target}")
        words = _native.c_strings(self._words + size_words(subgroup_size) + (["--sanitize"] if sanitize else []))
        self._program = ctypes.c_void_p()
        (reply,) = _native.call("load", *self._input.c_arguments(), words, ctypes.byref(self._program))
        # A daemon thread may still be running the program as Python exits, so it is not freed then.
        weakref.finalize(self, _native.free_program, self._program).atexit = False
        description = json.loads(reply)
        x, y, z = description["workgroup_size"]
        self.path = self._input.path
        self.workgroup_size = (x, y, z)
        self.subgroup_size = description["subgroup_size"]
        self._declared = Declarations(description["declarations"])

    def __repr__(self) -> str:
        return (
            f"<lanewise.Shader {self.path!r}, workgroups of {self.workgroup_size}, subgroups of {self.subgroup_size}>"
        )

    def __copy__(self) -> "Shader":
        """A shader never changes, and a real copy would outlive the native program that the original frees."""
        return self

    def run(self, groups: Extent, arguments: Mapping[Any, object] | None = None, /, **named: object) -> Result:
        """Runs that many workgroups, on one to three axes, and changes the arrays in place.

        Each argument has the name of a buffer, an image, a sampler, a push constant, a uniform or a kernel's argument.
        The mapping takes keys that are not identifiers, such as "light.colour", a binding's number or (set, binding).
        Findings are returned, and also raise a FindingWarning so that they cannot go unnoticed.
        """
        given = self._match(arguments, named, in_place=True)
        words = _native.c_strings([f"--groups={number_list(groups)}", *given.words])

        def dispatch(stop_flag: object) -> list[bytes]:
            arrays = json.dumps([_describe(bound) for bound in given.arrays]).encode()
            return _native.call("run", self._program, words, arrays, stop_flag)

        printed, *reports = _native.run_stoppably(dispatch)
        findings = findings_in(reports[0]) if reports else ()
        for finding in findings:
            warnings.warn(str(finding), FindingWarning, stacklevel=2)
        return Result(not findings, findings, printed.decode(errors="replace"))

    def check(
        self,
        groups: Extent,
        arguments: Mapping[Any, object] | None = None,
        /,
        *,
        sizes: Sequence[int] | None = None,
        tolerance: float | None = None,
        timeout: float | None = None,
        **named: object,
    ) -> Result:
        """Runs the shader under the sanitizer at every subgroup size, or at `sizes`, and compares the results.

        It takes the arguments of `run`, but works on copies and leaves the arrays as they are. `tolerance` and `timeout`
        mean what they do for `lanewise check`.
        """
        given = self._match(arguments, named, in_place=False)
        options = {"groups": groups, "sizes": sizes, "tolerance": tolerance, "timeout": timeout}
        words = [f"--{name}={number_list(value)}" for name, value in options.items() if value is not None]
        return _check.check(self._input, self._words + words + given.words, given.arrays)

    def _match(self, arguments: Mapping[Any, object] | None, named: dict[str, object], *, in_place: bool) -> Arguments:
        return Arguments(self.path, self._declared, [*(arguments or {}).items(), *named.items()], in_place=in_place)
