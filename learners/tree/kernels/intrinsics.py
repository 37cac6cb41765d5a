"""The few machine operations that numba does not offer. LLVM has them for every processor."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Of the element that the first two arguments name: a contiguous array, and a position in it."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.Constant(ir.IntType(1), 1))

    return types.int64(types.int64), build


@intrinsic
def take_flags(_: Any, flags: Any, start: Any) -> Any:
    """64 bytes as 64 bits, each set if its byte was not 0. The bytes are cleared."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.VectorType(ir.IntType(8), 64)
        address = builder.bitcast(_address(context, builder, signature, arguments), kind.as_pointer())
        zeros = ir.Constant(kind, None)
        are_set = builder.icmp_unsigned("!=", builder.load(address, align=1), zeros)
        builder.store(zeros, address, align=1)
        return builder.bitcast(are_set, ir.IntType(64))

    return types.int64(flags, types.int64), build


@intrinsic
def prefetch(_: Any, array: Any, position: Any) -> Any:
    """Start fetching an element of a contiguous array into the cache, by its position in memory."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        address = builder.bitcast(_address(context, builder, signature, arguments), pointer)
        hint = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        builder.call(hint, [address, number(0), number(3), number(1)])  # to read, to keep, as data
        return context.get_dummy_value()

    return types.void(array, types.int64), build


@intrinsic
def atomic_read(_: Any, counters: Any, position: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.load_atomic(address, "seq_cst", 8)

    return types.int64(counters, types.int64), build


def _atomic(operation: str) -> Any:
    def change(_: Any, counters: Any, position: Any, value: Any) -> Any:
        """Returns what the counter was before."""

        def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            address = _address(context, builder, signature, arguments)
            return builder.atomic_rmw(operation, address, arguments[2], "seq_cst")

        return types.int64(counters, types.int64, types.int64), build

    return intrinsic(change)


atomic_add = _atomic("add")
atomic_write = _atomic("xchg")
