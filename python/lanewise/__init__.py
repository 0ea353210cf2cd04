"""Runs, checks and compiles GPU shaders on NumPy arrays, and makes Lanewise the driver of this process.

Each name is imported when it is first used, so that the command and the pytest plugin load neither NumPy nor the
native library. Type checkers find the names in __init__.pyi.
"""

import importlib

_MODULES = {
    "Compiled": "_compile",
    "Error": "_errors",
    "Finding": "_findings",
    "FindingWarning": "_errors",
    "Note": "_findings",
    "Result": "_findings",
    "Shader": "_shader",
    "Source": "_source",
    "Texture": "_arguments",
    "activate": "_activation",
    "compile": "_compile",
    "prefix": "_layout",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'lanewise' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"lanewise.{_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
