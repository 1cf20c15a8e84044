"""Processor operations that numba has no words for. They check no bounds."""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

LANES = 8
intrinsic: Any = extending.intrinsic  # its stubs do not know that callers leave out the first parameter


def _address(context: Any, builder: Any, kind: Any, array: Any, *indices: Any) -> Any:
    return cgutils.get_item_pointer(context, builder, kind, context.make_array(kind)(context, builder, array), indices)


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]` into the cache."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_address(context, builder, array, *arguments), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # for reading, to keep, data

    return types.void(array, types.intp), generate


@intrinsic
def sum_rows(_: Any, matrix: Any, rows: Any, count: Any, column: Any, out: Any, row: Any) -> Any:
    """`out[row, columns] = matrix[rows[:count], columns].sum(axis=0)` for LANES float32 columns, in one register."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        source, chosen, size, start, target, place = arguments
        vector = ir.VectorType(ir.FloatType(), LANES)
        total = cgutils.alloca_once_value(builder, vector(None))
        with cgutils.for_range(builder, size) as loop:
            index = builder.zext(builder.load(_address(context, builder, rows, chosen, loop.index)), size.type)
            cells = builder.bitcast(_address(context, builder, matrix, source, index, start), vector.as_pointer())
            builder.store(builder.fadd(builder.load(total), builder.load(cells, align=4)), total)
        cells = builder.bitcast(_address(context, builder, out, target, place, start), vector.as_pointer())
        builder.store(builder.load(total), cells, align=4)

    return types.void(matrix, rows, types.intp, types.intp, out, types.intp), generate


@intrinsic
def adagrad_step(_: Any, state: Any, row: Any, slopes: Any, decay: Any, rate: Any) -> Any:
    """For a float32 row of LANES / 2 weights and then their sums of squared slopes, each half in one register:

    squares += slopes²;  weights = (weights · √squares − rate · slopes) / (√squares + rate · decay)
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        matrix, index, slope_array, decay_value, rate_value = arguments
        half = LANES // 2
        vector = ir.VectorType(ir.FloatType(), half)
        sqrt = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(vector, [vector]), f"llvm.sqrt.v{half}f32"
        )

        def cells(kind: Any, array: Any, *indices: Any) -> Any:
            return builder.bitcast(_address(context, builder, kind, array, *indices), vector.as_pointer())

        def repeated(value: Any) -> Any:
            first = builder.insert_element(vector(None), value, cgutils.int32_t(0))
            return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, half)(None))

        weights, squares = (cells(state, matrix, index, cgutils.intp_t(start)) for start in (0, half))
        slope = builder.load(cells(slopes, slope_array, cgutils.intp_t(0)), align=4)
        summed = builder.fadd(builder.load(squares, align=4), builder.fmul(slope, slope))
        root = builder.call(sqrt, [summed])
        moved = builder.fsub(
            builder.fmul(builder.load(weights, align=4), root), builder.fmul(repeated(rate_value), slope)
        )
        divisor = builder.fadd(root, repeated(builder.fmul(rate_value, decay_value)))
        builder.store(summed, squares, align=4)
        builder.store(builder.fdiv(moved, divisor), weights, align=4)

    return types.void(state, types.intp, slopes, types.float32, types.float32), generate
