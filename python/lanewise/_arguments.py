"""Matches the arguments of a run to what the shader declares."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from lanewise._arrays import Array, check_array
from lanewise._declarations import Binding, Declarations
from lanewise._errors import Error
from lanewise._source import number_list


@dataclass(frozen=True, eq=False)
class Texture:
    """The argument for a combined image and sampler. `sampler` has words such as "linear,repeat"."""

    image: Array
    sampler: str


@dataclass(frozen=True, eq=False)
class BoundArray:
    """An array, and the descriptor that it is bound to."""

    descriptor: str  # This has the form SET.BINDING[INDEX].
    binding: Binding
    array: Array


def _is_resource(value: object) -> bool:
    if isinstance(value, list | tuple):
        return len(value) != 0 and all(isinstance(item, np.ndarray | Texture | str) for item in value)
    return isinstance(value, np.ndarray | Texture | str)


class Arguments:
    """Sorts arguments into the arrays to bind, and the command's options for everything else."""

    def __init__(
        self, path: str, declared: Declarations, given: Iterable[tuple[object, object]], *, in_place: bool
    ) -> None:
        self.arrays: list[BoundArray] = []
        self.words: list[str] = []
        self._declared = declared
        self._in_place = in_place
        for key, value in given:
            try:
                self._add(key, value)
            except Error as error:
                raise Error(f"{path}: argument {key!r}: {error}") from None

    def _add(self, key: object, value: object) -> None:
        bindings = self._declared.bindings_named(key)
        option = self._declared.option_for_value(key)
        # A uniform block with one member has that member's name too. It is then set as a value, which is converted.
        if bindings and (option is None or (_is_resource(value) and not bindings[0].is_uniform)):
            self._bind(bindings, value)
        elif option is not None:
            self.words.append(f"{option}={key}={number_list(value)}")
        else:
            raise Error(f"the shader has no such input; it has: {', '.join(self._declared.names()) or 'none'}")

    def _bind(self, bindings: list[Binding], value: object) -> None:
        numbers = sorted({it.number for it in bindings})
        if len(numbers) > 1:
            raise Error(f"it names both {numbers[0]} and {numbers[1]}; use a key of the form (set, binding)")
        items = value if isinstance(value, list | tuple) and _is_resource(value) else [value]
        for index, item in enumerate(items):
            descriptor = f"{numbers[0]}[{index}]"
            if bindings[0].kind == "sampler":
                if not isinstance(item, str):
                    raise Error("a sampler needs words such as 'linear,repeat'")
                self.words.append(f"--sampler={descriptor}={item}")
            elif isinstance(item, Texture):
                self.words.append(f"--sampler={descriptor}={item.sampler}")
                self._bind_array(descriptor, bindings, item.image)
            else:
                self._bind_array(descriptor, bindings, item)

    def _bind_array(self, descriptor: str, bindings: list[Binding], array: object) -> None:
        """A shader may declare one binding with several types, and then any of them will do."""
        if not isinstance(array, np.ndarray):
            raise Error(f"{bindings[0]} needs a NumPy array, not {type(array).__name__}")
        errors = []
        for binding in bindings:
            try:
                check_array(array, binding, in_place=self._in_place)
            except Error as error:
                errors.append(error)
            else:
                self.arrays.append(BoundArray(descriptor, binding, array))
                return
        raise errors[0]
