"""What kernels need and numba does not offer."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

# How many entries ahead a loop asks for the memory that it is going to need.
LOOK_AHEAD = 32
# How many values are written at once. Writing too many is cheaper than a loop whose length the
# processor cannot predict.
BLOCK = 8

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


@_intrinsic
def copy_block(_typing_context: Any, source: Any, start: Any, target: Any, place: Any) -> Any:
    """target[place : place + BLOCK] = source[start : start + BLOCK], as one load and one store."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        values = builder.load(_block_at(context, builder, source, *arguments[:2]), align=1)
        builder.store(values, _block_at(context, builder, target, *arguments[2:]), align=1)

    return types.void(source, types.intp, target, types.intp), generate


@_intrinsic
def fill_block(_typing_context: Any, target: Any, place: Any, first: Any, step: Any) -> Any:
    """target[place : place + BLOCK] = first, first + step and so on, as one store."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        address = _block_at(context, builder, target, *arguments[:2])
        block = ir.VectorType(arguments[2].type, BLOCK)
        firsts = steps = block(None)
        for lane in map(cgutils.int32_t, range(BLOCK)):
            firsts = builder.insert_element(firsts, arguments[2], lane)
            steps = builder.insert_element(steps, arguments[3], lane)
        values = builder.add(firsts, builder.mul(steps, block(list(range(BLOCK)))))
        builder.store(values, address, align=1)

    return types.void(target, types.intp, target.dtype, target.dtype), generate


@_intrinsic
def only_if(_typing_context: Any, _condition: Any, _value: Any) -> Any:
    """The value or else 0, without the branch that the compiler would make of a product."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        chosen = builder.select(*arguments, arguments[1].type(0))
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return types.int64(types.boolean, types.int64), generate


@_intrinsic
def bit_count(_typing_context: Any, _bits: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), generate


@_intrinsic
def bit_length(_typing_context: Any, _bits: Any) -> Any:
    """One more than the place of the highest bit that is set, or 0."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.sub(arguments[0].type(64), builder.ctlz(arguments[0], cgutils.false_bit))

    return types.int64(types.int64), generate


@_intrinsic
def lowest_bit(_typing_context: Any, _bits: Any) -> Any:
    """The place of the lowest bit that is set."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(types.int64), generate


def _block_at(context: Any, builder: Any, array_type: Any, value: Any, index: Any) -> Any:
    array = context.make_array(array_type)(context, builder, value)
    if context.enable_boundscheck:
        last = builder.add(index, index.type(BLOCK - 1))
        cgutils.do_boundscheck(context, builder, last, array.nitems)
    block = ir.VectorType(context.get_data_type(array_type.dtype), BLOCK)
    return builder.bitcast(builder.gep(array.data, [index]), block.as_pointer())
