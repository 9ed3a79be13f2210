"""The one way in which a function becomes a compiled kernel."""

import inspect
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile on first use, keep the machine code on disk, and run without the GIL.

    A kernel cannot allocate: its caller passes every buffer. That frees the inner loops of
    reference counting, and compiles several times faster.
    """
    _name_after_callees(function)
    options = {"nogil": True, "cache": True, "error_model": "numpy", "_nrt": False}
    return cast(Function, numba.njit(**options)(function))


def inner_kernel(function: Function) -> Function:
    """A part of a kernel: only other kernels call it, and it is compiled into them."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(error_model="numpy", _nrt=False, **options)(function))


def _name_after_callees(function: Any) -> None:
    """numba only notices changes to a kernel's own file, so its callees' files go in its name."""
    for name in function.__code__.co_names:
        callee = getattr(function.__globals__.get(name), "py_func", function)
        if callee.__module__ != function.__module__:
            function.__qualname__ += f"_{zlib.crc32(Path(inspect.getfile(callee)).read_bytes()):x}"
