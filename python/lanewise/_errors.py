"""The package's exception and its warning."""

import re

# The native code words its messages for the command. These are the same things' names in Python.
_PARAMETERS = {
    "--cl-options": "opencl_options",
    "--emit": "form",
    "--entry": "entry_point",
    "--groups": "groups",
    "--local": "local_memory",
    "--local-size": "local_size",
    "--sizes": "sizes",
    "--spec": "constant",
    "--stage": "stage",
    "--subgroup-size": "subgroup_size",
    "--target": "target",
    "--timeout": "timeout",
    "--tolerance": "tolerance",
}


class Error(Exception):
    """A shader, an option or an array is wrong, or Lanewise failed. The message names the place and the cause."""

    __module__ = "lanewise"


class FindingWarning(RuntimeWarning):
    """A run found a bug in the shader, so its results may be wrong."""

    __module__ = "lanewise"


def native_error(message: str) -> Error:
    """Makes an exception of a message from the native code, with Python's parameters in place of options."""
    if "\n" in message:  # This is a compiler's log, which quotes the user's source.
        return Error(message)
    message = re.sub(r"; give it with --local .*", "; give it in local_memory", message)
    message = re.sub(r"; give it with --.*", "", message)
    message = message.replace("the shader declares it otherwise; use --", "the shader declares it as a ")
    return Error(re.sub(r"(?<!\S)--[a-z-]+", lambda option: _PARAMETERS.get(option[0], option[0]), message))
