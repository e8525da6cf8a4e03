"""Vectors of float64 for kernels. LLVM lowers them to whatever instructions the CPU has.

`+`, `-`, `*` and `/` work lane by lane and broadcast a scalar. `<` and `<=` give an integer with one bit per lane.
`lesser` and `greater` compare two operands, scalars too; `least` and `greatest` reduce the lanes of one.
Nothing is fused or reordered, so each lane holds the very bits that NumPy would compute.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Lanes: TypeAlias = Any
Emit: TypeAlias = Callable[..., ir.Value]

_I32, _I64 = ir.IntType(32), ir.IntType(64)


class LanesType(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Lanes{width}")


@register_model(LanesType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        super().__init__(manager, lanes, ir.VectorType(ir.DoubleType(), lanes.width))


def _shuffle(builder: ir.IRBuilder, vector: ir.Value, picks: list[int]) -> ir.Value:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_I32, len(picks)), picks))


def _broadcast(builder: ir.IRBuilder, value: ir.Value, width: int) -> ir.Value:
    if isinstance(value.type, ir.VectorType):
        return value
    single = builder.insert_element(ir.VectorType(value.type, 1)(ir.Undefined), value, _I32(0))
    return _shuffle(builder, single, [0] * width)


def _lanewise(emit: Emit) -> Emit:
    """Lower `emit(builder, a, b)`, broadcasting a scalar that meets lanes."""

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        width = max(getattr(kind, "width", 0) for kind in signature.args)
        return emit(builder, *(_broadcast(builder, arg, width) if width else arg for arg in args))

    return lower


def _operator(symbol: Callable[..., Any], emit: Emit, result: types.Type | None = None) -> None:
    def typer(a: types.Type, b: types.Type) -> types.Type | None:
        lanes = a if isinstance(a, LanesType) else b
        return (result or lanes) if isinstance(lanes, LanesType) and {a, b} <= {lanes, types.float64} else None

    type_callable(symbol)(lambda context: typer)
    for kinds in ((LanesType, LanesType), (LanesType, types.float64), (types.float64, LanesType)):
        lower_builtin(symbol, *kinds)(_lanewise(emit))


def _pick(test: str) -> Emit:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(test, a, b), a, b)


def _bits(test: str) -> Emit:
    def emit(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
        return builder.zext(builder.bitcast(builder.fcmp_ordered(test, a, b), ir.IntType(a.type.count)), _I64)

    return emit


def _choice(emit: Emit) -> Callable[[Lanes, Lanes], Lanes]:
    return _intrinsic(lambda typing, a, b: ((a if isinstance(a, LanesType) else b)(a, b), _lanewise(emit)))


def _reduction(emit: Emit) -> Callable[[Lanes], float]:
    def lower(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        vector = args[0]
        while half := vector.type.count // 2:
            picks = list(range(2 * half))
            vector = emit(builder, _shuffle(builder, vector, picks[:half]), _shuffle(builder, vector, picks[half:]))
        return builder.extract_element(vector, _I32(0))

    return _intrinsic(lambda typing, lanes: (types.float64(lanes), lower))


def _address(context: Any, builder: ir.IRBuilder, signature: Any, args: Any, width: int) -> ir.Value:
    """Where `array[index]` lies, as the address of a vector. The first two arguments are the array and an index."""
    kind, index_kind = signature.args[:2]
    array = context.make_array(kind)(context, builder, args[0])
    index = cgutils.unpack_tuple(builder, args[1]) if kind.ndim > 1 else [args[1]]
    kinds = list(index_kind) if kind.ndim > 1 else [index_kind]
    index = [context.cast(builder, i, k, types.intp) for i, k in zip(index, kinds, strict=True)]
    element = cgutils.get_item_pointer(context, builder, kind, array, index)
    return builder.bitcast(element, ir.VectorType(ir.DoubleType(), width).as_pointer())


def _intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    compiled: Callable[..., Any] = intrinsic(definition)
    return compiled


def loader(width: int) -> Callable[..., Lanes]:
    """Make `load(array, index)`, which reads `width` consecutive values and checks no bounds."""

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        vector = ir.VectorType(ir.DoubleType(), width)
        return builder.load(_address(context, builder, signature, args, width), align=8, typ=vector)

    return _intrinsic(lambda typing, array, index: (LanesType(width)(array, index), lower))


@_intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    def lower(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, lanes.width), align=8)

    return types.void(array, index, lanes), lower


@_intrinsic
def first_lane(typing: Any, bits: Any) -> Any:
    """The position of the lowest set bit."""
    return types.int64(types.int64), lambda context, builder, signature, args: builder.cttz(args[0], ir.IntType(1)(1))


@_intrinsic
def count_lanes(typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


@_intrinsic
def lane(typing: Any, lanes: Any, place: Any) -> Any:
    return types.float64(lanes, types.int64), lambda context, builder, signature, args: builder.extract_element(*args)


@_intrinsic
def absolute(typing: Any, lanes: Any) -> Any:
    def lower(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        bits = builder.bitcast(args[0], ir.VectorType(_I64, lanes.width))
        return builder.bitcast(builder.and_(bits, _broadcast(builder, _I64(2**63 - 1), lanes.width)), args[0].type)

    return lanes(lanes), lower


@_intrinsic
def root(typing: Any, lanes: Any) -> Any:
    def lower(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        kind = ir.FunctionType(args[0].type, [args[0].type])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{lanes.width}f64"), args)

    return lanes(lanes), lower


def _zero_if_positive(builder: ir.IRBuilder, test: ir.Value, value: ir.Value) -> ir.Value:
    return builder.select(builder.fcmp_ordered(">", test, test.type(None)), value.type(None), value)


_operator(operator.add, ir.IRBuilder.fadd)
_operator(operator.sub, ir.IRBuilder.fsub)
_operator(operator.mul, ir.IRBuilder.fmul)
_operator(operator.truediv, ir.IRBuilder.fdiv)
_operator(operator.lt, _bits("<"), types.int64)
_operator(operator.le, _bits("<="), types.int64)
lesser = _choice(_pick("<"))
greater = _choice(_pick(">"))
zero_if_positive = _choice(_zero_if_positive)
least = _reduction(_pick("<"))
greatest = _reduction(_pick(">"))
