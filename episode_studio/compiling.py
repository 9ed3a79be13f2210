"""The one way in which a function becomes a compiled kernel."""

import gc
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.types.misc import unliteral

from episode_studio import lean_compiler

Function = TypeVar("Function", bound=Callable[..., object])

_jit = partial(
    numba.njit,
    pipeline_class=lean_compiler.LeanCompiler,
    error_model="numpy",
    no_rewrites=True,
    no_cfunc_wrapper=True,
    _nrt=False,
)


def kernel(function: Function) -> Function:
    """Compile on first use, keep the machine code on disk, and run without the GIL.

    A kernel cannot allocate: its caller passes every buffer. That frees the inner loops of
    reference counting, and compiles several times faster.
    """
    # numba notices changes to a kernel's own file only, not to what it takes from its neighbours.
    function.__qualname__ += f"_{_digest(function.__module__):08x}"
    compiled = _for_plain_types(_jit(nogil=True)(function))
    compiled.compile = partial(_compile, compiled.compile)
    with suppress(RuntimeError):  # no folder is writable, so each start has to compile
        compiled._cache = _DispensableCache(function)
    return cast(Function, compiled)


def inner_kernel(function: Function) -> Function:
    """A part of a kernel: only other kernels call it, and it is compiled into them."""
    compiled = _jit(no_cpython_wrapper=True, forceinline=True)(function)
    return cast(Function, _for_plain_types(compiled))


def _for_plain_types(compiled: Any) -> Any:
    """numba would compile once more for each constant, such as a first 0, and each width of int."""
    for_types = compiled.get_call_template
    compiled.get_call_template = lambda types, named: for_types([*map(_widened, types)], named)
    return compiled


def _widened(argument: Any) -> Any:
    plain = unliteral(argument)
    return numba.int64 if plain == numba.int32 else plain


def _compile(compile_for: Callable[[Any], Any], signature: Any) -> Any:
    """Compiling makes so many objects that looking for garbage would add a fifth to its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        return compile_for(signature)
    finally:
        if was_enabled:
            gc.enable()


# Python keeps its frames in small chunks, and maps and frees one at each call that crosses their
# edge, which the deep compiler may do 100,000 times. A large frame gets a chunk with room for all.
_compile.__code__ = _compile.__code__.replace(co_stacksize=40_000)


class _DispensableCache(FunctionCache):  # type: ignore[misc]
    """A cache that is damaged, full or read-only only costs the time to compile."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # numba's own method first sets up the whole compiler, which takes a third of a second.
            # Stored code needs none of it, as long as it does not allocate.
            return self._load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # saving reads the index first, which may still be damaged
            super().save_overload(signature, compiled)


@cache
def _digest(module_name: str) -> int:
    """Of a module's source, and of the constants, kernels and named tuples that it imports."""
    names = vars(sys.modules[module_name])
    files = names["__file__"], __file__, lean_compiler.__file__
    parts: list[object] = [Path(each).read_bytes() for each in files]
    for value in list(names.values()):
        if isinstance(value, int | float):
            parts.append(value)
        elif (home := _home_of_compilable(value)) != module_name and home.startswith(__package__):
            parts.append(_digest(home))
    return zlib.crc32(repr(parts).encode())


def _home_of_compilable(value: object) -> str:
    """The module of a value whose code or layout can end up inside a kernel, or else ""."""
    if isinstance(value, ModuleType):
        return value.__name__
    is_named_tuple = isinstance(value, type) and issubclass(value, tuple)
    return value.__module__ if is_named_tuple or type(value).__module__.startswith("numba") else ""


@cache
def kernel_digest() -> str:
    """A digest of every source file that defines a kernel."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    return f"{zlib.crc32(b''.join(each for each in sources if b'kernel' in each)):08x}"
