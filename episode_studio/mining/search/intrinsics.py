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
        firsts, steps = (_repeated(builder, value, BLOCK) for value in arguments[2:])
        values = builder.add(firsts, builder.mul(steps, steps.type(list(range(BLOCK)))))
        builder.store(values, address, align=1)

    return types.void(target, types.intp, target.dtype, target.dtype), generate


@_intrinsic
def block_digest(_typing_context: Any, array: Any, start: Any, length: Any) -> Any:
    """A hash of array[start : start + length], or of as much of it as two blocks hold."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        values = _two_blocks(context, builder, array, *arguments)
        factors = values.type([pow(48271, lane + 2, 2**31 - 1) | 1 for lane in range(2 * BLOCK)])
        total = _reduced(builder, "add", builder.mul(values, factors))
        return builder.zext(total, arguments[1].type)

    return types.int64(array, types.intp, types.intp), generate


@_intrinsic
def blocks_differ(
    _typing_context: Any, one: Any, start: Any, other: Any, place: Any, length: Any
) -> Any:
    """Whether `length` values from these two places differ, looking at two blocks at most."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        ones = _two_blocks(context, builder, one, arguments[0], arguments[1], arguments[4])
        others = _two_blocks(context, builder, other, *arguments[2:])
        return _reduced(builder, "or", builder.icmp_signed("!=", ones, others))

    return types.boolean(one, types.intp, other, types.intp, types.intp), generate


@_intrinsic
def either(_typing_context: Any, _condition: Any, _if_so: Any, _if_not: Any) -> Any:
    """One of two values, without the branch that the compiler might make of an `if`."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        chosen = builder.select(*arguments)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return types.int64(types.boolean, types.int64, types.int64), generate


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


def _block_at(
    context: Any, builder: Any, array_type: Any, value: Any, index: Any, width: int = BLOCK
) -> Any:
    array = context.make_array(array_type)(context, builder, value)
    if context.enable_boundscheck:
        last = builder.add(index, index.type(width - 1))
        cgutils.do_boundscheck(context, builder, last, array.nitems)
    block = ir.VectorType(context.get_data_type(array_type.dtype), width)
    return builder.bitcast(builder.gep(array.data, [index]), block.as_pointer())


def _two_blocks(
    context: Any, builder: Any, array_type: Any, value: Any, index: Any, length: Any
) -> Any:
    """The values from an index on, with 0 for those past the length."""
    values = builder.load(_block_at(context, builder, array_type, value, index, 2 * BLOCK), align=1)
    lengths = _repeated(builder, builder.trunc(length, values.type.element), 2 * BLOCK)
    is_inside = builder.icmp_signed("<", values.type(list(range(2 * BLOCK))), lengths)
    return builder.select(is_inside, values, values.type(None))


def _repeated(builder: Any, value: Any, width: int) -> Any:
    vector = ir.VectorType(value.type, width)(None)
    for lane in range(width):
        vector = builder.insert_element(vector, value, cgutils.int32_t(lane))
    return vector


def _reduced(builder: Any, operation: str, vector: Any) -> Any:
    name = f"llvm.vector.reduce.{operation}.v{vector.type.count}{vector.type.element}"
    signature = ir.FunctionType(vector.type.element, [vector.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), [vector])
