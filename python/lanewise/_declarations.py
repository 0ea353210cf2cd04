"""What a shader declares, as src/python/describe.cpp writes it."""

from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Binding:
    """A buffer, an image or a sampler. Types have the command's names, such as "f32"."""

    number: str  # This has the form SET.BINDING. Several declarations may share a number.
    names: list[str]
    kind: Literal["buffer", "image", "sampler"]
    is_uniform: bool
    is_written: bool
    fixed_size: int  # This leaves out an unsized array at the end.
    element: str  # This is empty if the scalars have several types.
    scalars: list[tuple[int, str]]  # These are the offsets and types in one record, if the layout is known.
    stride: int

    def __str__(self) -> str:
        return f"{self.kind} '{self.names[0] if self.names else self.number}'"


class Declarations:
    """Finds a shader's inputs by name."""

    def __init__(self, description: dict[str, Any]) -> None:
        self.bindings = [Binding(**binding) for binding in description["bindings"]]
        self.push_constants: list[str] = description["push_constants"]
        self.uniforms: list[str] = description["uniforms"]

    def bindings_named(self, key: object) -> list[Binding]:
        if isinstance(key, str):
            return [it for it in self.bindings if key in it.names]
        number = ".".join(map(str, key if isinstance(key, tuple) else (0, key)))
        return [it for it in self.bindings if it.number == number]

    def option_for_value(self, key: object) -> str | None:
        """Returns the command's option that sets the push constant or the uniform of this name, if there is one.

        If both have exactly this name, the uniform wins. A push constant that is left out is an error, while a uniform
        would silently be 0.
        """
        if not isinstance(key, str):
            return None
        if key in self.push_constants and key not in self.uniforms:
            return "--push"
        array = key.rpartition("[")[0] if key.endswith("]") else key
        return "--uniform" if any(f".{member}".endswith(f".{array}") for member in self.uniforms) else None

    def names(self) -> list[str]:
        of_bindings = [it.names[0] if it.names else f"({it.number.replace('.', ', ')})" for it in self.bindings]
        return list(dict.fromkeys(of_bindings + self.push_constants + self.uniforms))
