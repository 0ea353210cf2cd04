"""Makes Lanewise the Vulkan and OpenCL driver of this process and of its children."""

import ctypes
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from lanewise import _loaded, _native
from lanewise._errors import Error

# A variable's value is None if it is not set.
Variables = Mapping[str, str | None]


@dataclass
class _State:
    settings: Variables | None = None  # These were in force after the last activation.
    pinned: dict[str, str] = field(default_factory=dict)  # These were chosen by the pytest plugin, and must stay.


state = _State()


def set_variables(variables: Variables) -> Variables:
    """Changes the environment, and returns what would change it back."""
    before = {name: os.environ.get(name) for name in variables}
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
    return before


def _settings() -> Variables:
    return {name: value for name, value in os.environ.items() if name.startswith("LANEWISE_")}


def _driver_variables() -> Variables:
    entries = (os.fsdecode(entry).partition("=") for entry in _native.call("driver_environment"))
    return {name: value if equals else None for name, equals, value in entries}


def _obstacle(earlier_settings: Variables) -> str | None:
    if _loaded.has_own_driver() and _settings() != earlier_settings:
        return "its driver is already in use with other settings"
    return _loaded.vulkan_obstacle() or _loaded.opencl_obstacle()


@dataclass(frozen=True)
class DriverSettings:
    """What a driver that started now would make of the LANEWISE_* variables."""

    subgroup_size: int
    is_strict: bool


def driver_settings() -> DriverSettings:
    """Raises an Error if a variable has a bad value."""
    return DriverSettings(**json.loads(_native.call("settings")[0]))


def activate_with(settings: Mapping[str, str]) -> Variables:
    """Sets these LANEWISE_* variables and the loaders' own, and returns their earlier values.

    If that cannot take effect, it changes none of them and raises an Error.
    """
    for name, value in settings.items():
        if state.pinned.get(name, value) != value:
            raise Error(f"Lanewise cannot be activated with {name}={value}: pytest has set it to {state.pinned[name]}")
    earlier_settings = state.settings or _settings()
    before = set_variables({**_driver_variables(), **settings})
    try:
        driver_settings()
        if obstacle := _obstacle(earlier_settings):
            raise Error(
                f"it is too late to activate Lanewise: {obstacle}. Call activate() earlier, or in a new process"
            )
    except BaseException:
        set_variables(before)
        raise
    # A later request for a loader by its name gets the copy that is loaded already.
    for loader in _native.call("supplied_loaders"):
        ctypes.CDLL(os.fsdecode(loader))
    state.settings = _settings()
    return before


def activate(*, subgroup_size: int | None = None, sanitize: bool | None = None, target: str | None = None) -> None:
    """Makes Lanewise the only Vulkan and OpenCL driver of this process and its children, as `lanewise exec` does.

    Call it before anything looks for a device. If that has happened already, it raises an Error. An argument that is
    left out keeps the value of its LANEWISE_* variable.
    """
    settings = {
        "LANEWISE_SUBGROUP_SIZE": subgroup_size,
        "LANEWISE_SANITIZE": None if sanitize is None else int(sanitize),
        "LANEWISE_TARGET": target,
    }
    activate_with({name: str(value) for name, value in settings.items() if value is not None})
