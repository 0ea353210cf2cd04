"""The console script, which replaces Python with the native command."""

import os
import signal
import sys

from lanewise._layout import COMMAND


def _restore_locale() -> None:
    """In the C locale, Python sets LC_CTYPE as it starts. The kernel still has the environment from before that."""
    with open("/proc/self/environ", "rb") as file:
        original = file.read().split(b"\0")
    os.environ.pop("LC_CTYPE", None)
    for name, _, value in (entry.partition(b"=") for entry in original):
        if name == b"LC_CTYPE":
            os.environb[name] = value


def main() -> None:
    """Never returns. The command, and any program that it runs, starts as if Python had not come before it."""
    _restore_locale()
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execv(COMMAND, [str(COMMAND), *sys.argv[1:]])
    except OSError as error:
        sys.exit(f"lanewise: {COMMAND}: cannot run: {error.strerror}")
