"""Two processor operations that numba has no words for. They check no bounds."""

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
