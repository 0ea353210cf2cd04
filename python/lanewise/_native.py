"""Calls the functions of src/python/entry_points.cpp. ctypes releases the GIL during each call."""

import ctypes
import functools
import itertools
import os
import threading
from collections.abc import Callable, Sequence

from lanewise._errors import Error, native_error
from lanewise._layout import NATIVE_LIBRARY

# A wait is cut into steps of this many seconds, because a signal that another thread takes does not end it.
_WAIT_STEP = 0.05


@functools.cache
def _library() -> ctypes.CDLL:
    """Links are resolved, because the library looks for the others beside the path that it was loaded by."""
    try:
        return ctypes.CDLL(str(NATIVE_LIBRARY.resolve()))
    except OSError as error:
        raise Error(f"Lanewise's native library cannot be loaded: {error}") from None


@functools.cache
def _function(name: str, returns_pointer: bool) -> Callable[..., int | None]:
    function = _library()[f"lanewise_python_{name}"]
    function.restype = ctypes.c_void_p if returns_pointer else None
    return function


def _parts_of(reply: ctypes.c_void_p) -> list[bytes]:
    parts = []
    size = ctypes.c_size_t()
    for index in itertools.count():
        address = _function("part", True)(reply, ctypes.c_size_t(index), ctypes.byref(size))
        if address is None:
            break
        parts.append(ctypes.string_at(address, size.value))
    return parts


def call(name: str, *arguments: object) -> list[bytes]:
    """Calls a function that gives a reply, and returns its results or raises its error."""
    reply = ctypes.c_void_p(_function(name, True)(*arguments))
    try:
        error, *results = _parts_of(reply)
    finally:
        _function("free_reply", False)(reply)
    if error:
        raise native_error(error.decode(errors="replace"))
    return results


def free_program(program: ctypes.c_void_p) -> None:
    _function("free_program", False)(program)


def c_strings(words: Sequence[str]) -> object:
    """Returns an array of C strings that ends with a null pointer."""
    for word in words:
        if "\0" in word:
            raise Error(f"{word!r} has a null character in it")
    return (ctypes.c_char_p * (len(words) + 1))(*map(os.fsencode, words))


def run_stoppably(dispatch: Callable[[object], list[bytes]]) -> list[bytes]:
    """Calls `dispatch` with a pointer to a stop flag, which is set if a signal's handler raises, as Ctrl-C's does.

    Python runs those handlers only in the main thread, and not during a native call, so another thread makes the call.
    That thread refers to `dispatch`, and so keeps its arrays alive, even if a second Ctrl-C ends the wait for it.
    """
    flag = ctypes.byref(ctypes.c_uint32())
    if threading.current_thread() is not threading.main_thread():
        return dispatch(flag)
    # Only bare locks are used, because an exception from a handler can leave a Condition or a Future locked.
    is_running, is_unfinished = threading.Lock(), threading.Lock()
    outcomes: list[list[bytes] | BaseException] = []

    def work() -> None:
        with is_running:
            try:
                outcomes.append(dispatch(flag))
            except BaseException as error:
                outcomes.append(error)
        is_unfinished.release()

    is_unfinished.acquire()
    try:
        threading.Thread(target=work, name="lanewise").start()
        while not is_unfinished.acquire(timeout=_WAIT_STEP):
            pass
    except BaseException:
        _function("stop", False)(flag)
        # If the thread has not got this far yet, it will find the flag set and run no workgroup.
        with is_running:
            raise
    outcome = outcomes.pop()
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome
