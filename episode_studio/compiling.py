"""The one way in which a function becomes a compiled kernel."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile on first use, keep the machine code on disk, and run without the GIL.

    A kernel cannot allocate: its caller passes every buffer. That frees the inner loops of
    reference counting, and compiles several times faster.
    """
    # numba notices changes to a kernel's own file only, not to what it takes from its neighbours.
    function.__qualname__ += "_" + kernel_digest()
    compiled = numba.njit(nogil=True, error_model="numpy", _nrt=False)(function)
    with suppress(RuntimeError):  # no folder is writable, so each start has to compile
        compiled.enable_caching()
    return cast(Function, compiled)


def inner_kernel(function: Function) -> Function:
    """A part of a kernel: only other kernels call it, and it is compiled into them."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(error_model="numpy", _nrt=False, **options)(function))


@cache
def kernel_digest() -> str:
    """A digest of every source file that a kernel can depend on."""
    paths = [Path(__file__), *sorted(Path(__file__).with_name("mining").rglob("*.py"))]
    return f"{zlib.crc32(b''.join(path.read_bytes() for path in paths)):08x}"
