"""Checks that a shader can work on a NumPy array in place. Nothing is ever copied or converted to make it fit."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lanewise._declarations import Binding
from lanewise._errors import Error

Array: TypeAlias = NDArray[Any]
_Scalar: TypeAlias = tuple[int, str]  # This is an offset and a type.

_NUMPY_NAMES = {"f": "float", "i": "int", "u": "uint"}


def type_name(dtype: np.dtype[Any]) -> str:
    """Returns the command's name for a type, such as "f32"."""
    return f"{dtype.kind}{dtype.itemsize * 8}"


def _numpy_name(name: str) -> str:
    return _NUMPY_NAMES.get(name[0], name[0]) + name[1:]


def _size_of(name: str) -> int:
    return int(name[1:]) // 8


def _unsigned(name: str) -> str:
    """Signed and unsigned integers stand for each other. They have the same bits, and SPIR-V often omits the sign."""
    return name.replace("i", "u")


def _scalars_of(dtype: np.dtype[Any], offset: int = 0) -> Iterator[_Scalar]:
    """Lists the scalars in one item of an array."""
    if dtype.fields is not None:
        for field in dtype.fields.values():
            yield from _scalars_of(field[0], offset + field[1])
    elif dtype.subdtype is not None:
        for index in range(math.prod(dtype.shape)):
            yield from _scalars_of(dtype.base, offset + index * dtype.base.itemsize)
    elif not dtype.isnative:
        raise Error("its bytes are swapped; use array.astype(array.dtype.newbyteorder('='))")
    elif dtype.kind == "c":
        yield from _scalars_of(np.dtype((np.finfo(dtype).dtype, 2)), offset)
    elif dtype.kind in _NUMPY_NAMES and dtype.itemsize <= 8:
        yield offset, type_name(dtype)
    elif dtype.kind != "V":  # A field of plain bytes is padding.
        raise Error(f"it holds {dtype}, which no shader's memory does")


def _layout_of(binding: Binding) -> str:
    members = ", ".join(f"{_numpy_name(name)} at {offset}" for offset, name in binding.scalars[:16])
    return f"{binding.stride} bytes, with {members}{', ...' if len(binding.scalars) > 16 else ''}"


def _has_gaps(scalars: list[_Scalar], stride: int) -> bool:
    return sum(_size_of(name) for _, name in scalars) != stride


def _check_element(scalars: list[_Scalar], element: str) -> None:
    for _, name in scalars:
        if _unsigned(name) != _unsigned(element):
            raise Error(f"it holds {_numpy_name(name)}, but the shader declares {_numpy_name(element)}")


def _check_numbers(array: Array, scalars: list[_Scalar], binding: Binding) -> None:
    """Checks an array whose items are plain numbers."""
    if not binding.element:
        if array.dtype != np.uint8:
            layout = f" of {_layout_of(binding)}" if binding.scalars else ""
            raise Error(f"the shader mixes types, so it needs records{layout}, or bytes as array.view(numpy.uint8)")
        return
    _check_element(scalars, binding.element)
    row_sizes = itertools.accumulate(reversed(array.shape), operator.mul, initial=array.itemsize)
    is_one_record = binding.fixed_size == binding.stride
    if _has_gaps(binding.scalars, binding.stride) and not is_one_record and binding.stride not in row_sizes:
        length = binding.stride // array.itemsize
        raise Error(
            f"its shape is {array.shape}, but the shader pads each element to {binding.stride} bytes, so the last "
            f"axis must have a length of {length}"
        )


def _check_records(array: Array, scalars: list[_Scalar], binding: Binding) -> None:
    """Checks a structured array. It may have extra fields where the shader has gaps."""
    if binding.scalars and (not binding.element or _has_gaps(binding.scalars, binding.stride)):
        given = {(offset, _unsigned(name)) for offset, name in scalars}
        has_stride = array.itemsize == binding.stride or (array.size == 1 and binding.fixed_size == binding.stride)
        if not has_stride or any((offset, _unsigned(name)) not in given for offset, name in binding.scalars):
            raise Error(f"its records are {array.dtype}, but the shader's have {_layout_of(binding)}")
    elif binding.scalars:
        _check_element(scalars, binding.element)
        if _has_gaps(scalars, array.itemsize):
            raise Error("its records have gaps, and the shader's elements have none")
    elif binding.element:
        # The block has members of other types before an unsized array.
        _check_element([it for it in scalars if it[0] >= binding.fixed_size], binding.element)
    # With no layout to compare, this refuses the records that NumPy makes by default, which few shaders read.
    if not binding.scalars and any((offset | array.itemsize) % _size_of(name) for offset, name in scalars):
        raise Error("its fields are not aligned; make its dtype with align=True")
    if not binding.scalars and not binding.element and all(_size_of(name) == 8 for _, name in scalars):
        raise Error("all its fields have 64 bits; if the shader's do too, pass array.view(numpy.uint8)")


def check_array(array: Array, binding: Binding, *, in_place: bool) -> None:
    """Raises an Error unless the array's memory is what the shader declares. A check works on copies, so needs less."""
    scalars = list(_scalars_of(array.dtype))
    if not array.flags.c_contiguous:
        cause = "in Fortran's order" if array.flags.f_contiguous else "not contiguous"
        raise Error(f"it is {cause}; use numpy.ascontiguousarray(array), and read the results from that copy")
    if in_place and binding.is_written and not array.flags.writeable:
        raise Error("it is read-only, and the shader may write to it")
    alignment = max((_size_of(name) for _, name in scalars + binding.scalars), default=1)
    if in_place and array.size != 0 and array.ctypes.data % alignment != 0:
        raise Error(f"its address is not a multiple of {alignment}; use array.copy(), and read the results from that")
    if binding.kind == "image":
        if array.dtype.kind not in _NUMPY_NAMES:
            raise Error(f"it holds {array.dtype}; an image needs plain numbers, with its channels on the last axis")
        return
    if not scalars:
        raise Error(f"it holds {array.dtype}, which has no numbers")
    check = _check_numbers if array.dtype.fields is None else _check_records
    check(array, scalars, binding)
    if array.nbytes < binding.fixed_size:
        raise Error(f"it has {array.nbytes} bytes, and the shader needs at least {binding.fixed_size}")
