"""Two things that kernels need and numba does not offer."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

# How many entries ahead a loop asks for the memory that it is going to need.
LOOK_AHEAD = 12

_intrinsic: Callable[[Any], Callable[..., Any]] = intrinsic


@_intrinsic
def entries_at(_typing_context: Any, address: Any) -> Any:
    """The int64 array at an address. numba would compile a tuple of arrays anew for each length."""
    pointer = types.CPointer(types.int64)

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(pointer))

    return pointer(address), generate


@_intrinsic
def prefetch(_typing_context: Any, array: Any, index: Any) -> Any:
    """Start loading array[index] into the cache. An index out of range does no harm."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        start = arguments[0]
        if isinstance(array, types.Array):
            start = context.make_array(array)(context, builder, start).data
        address = builder.bitcast(builder.gep(start, [arguments[1]]), cgutils.voidptr_t)
        for_reading, keep_close, as_data = map(cgutils.int32_t, (0, 3, 1))
        signature = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        builder.call(function, [address, for_reading, keep_close, as_data])

    return types.void(array, index), generate
