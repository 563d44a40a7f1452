"""LLVM code for the primitives in `simd`. LLVM narrows the vectors to what the processor has."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from pcfgc.kernels.simd import FAINT, LANES, RUN, SET_BITS_FIRST, SINGLE_LANES
from pcfgc.kernels.views import View, address_of

_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
_FLAGS = ir.VectorType(ir.IntType(8), 32)
_INDEX, _INTEGER = ir.IntType(32), ir.IntType(64)


class VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, lanes: Any) -> None:
        super().__init__(name)
        self.lanes = lanes


_VECTOR = VectorType("pcfgc_lanes", _DOUBLES)
_SINGLES = VectorType("pcfgc_singles", ir.VectorType(ir.FloatType(), SINGLE_LANES))
_SHORTS = VectorType("pcfgc_shorts", ir.VectorType(ir.IntType(16), SINGLE_LANES))
_VECTOR_OF = {types.float64: _VECTOR, types.float32: _SINGLES, types.int16: _SHORTS}
register_model(VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.lanes))


def _typed(result: Any, parameters: tuple[Any, ...], emit: Callable[..., Any]) -> Any:
    """An intrinsic's signature and generator. `emit` gets arrays as pointers to their data."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = [
            address_of(builder, value) if isinstance(kind, View) else value
            for kind, value in zip(signature.args, arguments, strict=True)
        ]
        emitted = emit(builder, *values)
        return context.get_dummy_value() if result is types.void else emitted

    return result(*parameters), generate


def _address(builder: Any, data: Any, slot: Any, kind: Any) -> Any:
    return builder.gep(builder.bitcast(data, kind.as_pointer()), [slot])


def _call(builder: Any, name: str, *vectors: Any) -> Any:
    lanes = vectors[0].type
    kind = ir.FunctionType(lanes, [lanes] * len(vectors))
    name = f"llvm.{name}.v{lanes.count}{lanes.element.intrinsic_name}"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), vectors)


def _bits(builder: Any, truths: Any) -> Any:
    return builder.zext(builder.bitcast(truths, ir.IntType(truths.type.count)), _INTEGER)


def _max(builder: Any, a: Any, b: Any) -> Any:
    if a.type == _SHORTS.lanes:
        return _call(builder, "smax", a, b)
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _add_shorts(builder: Any, a: Any, b: Any) -> Any:
    least = _call(builder, "smin", a, _SHORTS.lanes([FAINT] * SINGLE_LANES))
    return _max(builder, _call(builder, "sadd.sat", a, b), least)


def _log_add(builder: Any, a: Any, b: Any) -> Any:
    high, low = _max(builder, a, b), builder.select(builder.fcmp_ordered(">", a, b), b, a)
    ratio = _call(builder, "exp", builder.fsub(low, high))
    total = builder.fadd(high, _call(builder, "log", builder.fadd(_DOUBLES([1.0] * LANES), ratio)))
    is_zero = builder.fcmp_ordered("==", low, _DOUBLES([float("-inf")] * LANES))
    return builder.select(is_zero, high, total)


def _splat(builder: Any, value: Any, lanes: int = LANES) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, lanes)(ir.Undefined), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, lanes)(None))


def _keep(builder: Any, a: Any, lanes: Any, other: Any) -> Any:
    bits = builder.trunc(lanes, ir.IntType(a.type.count))
    truths = builder.bitcast(bits, ir.VectorType(ir.IntType(1), a.type.count))
    return builder.select(truths, a, other)


def _sum(builder: Any, vector: Any) -> Any:
    for distance in (4, 2, 1):
        partners = ir.VectorType(_INDEX, LANES)([lane ^ distance for lane in range(LANES)])
        vector = builder.fadd(vector, builder.shuffle_vector(vector, vector, partners))
    return builder.extract_element(vector, _INDEX(0))


def _lanewise(emit: Callable[..., Any], result: Any = None) -> Any:
    return intrinsic(lambda _, a, b: _typed(result or a, (a, a), emit))


def _load(_: Any, array: Any, slot: Any) -> Any:
    def emit(builder: Any, data: Any, slot: Any) -> Any:
        return builder.load(_address(builder, data, slot, vector.lanes), align=4)

    return _typed(vector := _VECTOR_OF[array.dtype], (array, types.int64), emit)


class _WholeStore(ir.StoreInstr):  # type: ignore[misc]
    """Volatile, or LLVM 22 masks out the lanes that keep their value: many times slower on AMD."""

    def descr(self, buffer: list[str]) -> None:
        super().descr(buffer)
        buffer[-1] = buffer[-1].replace("store", "store volatile", 1)


def _store(_: Any, array: Any, slot: Any, vector: Any) -> Any:
    def emit(builder: Any, data: Any, slot: Any, vector: Any) -> None:
        address = _address(builder, data, slot, vector.type)
        builder.store(vector, address, align=4).__class__ = _WholeStore

    return _typed(types.void, (array, types.int64, _VECTOR_OF[array.dtype]), emit)


def _prefetch(_: Any, array: Any, slot: Any) -> Any:
    def emit(builder: Any, data: Any, slot: Any) -> None:
        address = _address(builder, data, slot, _VECTOR_OF[array.dtype].lanes)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INDEX, _INDEX, _INDEX])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        how = _INDEX(0), _INDEX(2), _INDEX(1)  # to read, into L2, as data
        builder.call(function, [builder.bitcast(address, cgutils.voidptr_t), *how])

    return _writer(emit, array, slot)


def _flag_bits(builder: Any, data: Any, word: Any) -> Any:
    flags = builder.load(_address(builder, data, word, _FLAGS), align=1)
    return _bits(builder, builder.icmp_unsigned("!=", flags, _FLAGS(None)))


def _write_indices(builder: Any, target: Any, place: Any, first: Any, steps: Any) -> None:
    total = builder.add(steps, _splat(builder, builder.trunc(first, _INDEX), steps.type.count))
    address = builder.bitcast(builder.gep(target, [place]), steps.type.as_pointer())
    builder.store(total, address, align=4)


def _write_set_bits(builder: Any, target: Any, place: Any, byte: Any, first: Any) -> None:
    rows = cgutils.make_bytearray(bytes(chain(*SET_BITS_FIRST)))
    table = cgutils.global_constant(builder, builder.module.get_unique_name("set_bits"), rows)
    row = builder.load(_address(builder, table, byte, ir.VectorType(ir.IntType(8), 8)), align=1)
    _write_indices(builder, target, place, first, builder.zext(row, ir.VectorType(_INDEX, 8)))


def _writer(emit: Callable[..., Any], array: Any, *numbers: Any) -> Any:
    return _typed(types.void, (array, *[types.int64] * len(numbers)), emit)


def _on_bits(emit: Callable[..., Any]) -> Any:
    return intrinsic(lambda _, bits: _typed(types.int64, (types.int64,), emit))


def _splatter(number: Any) -> Any:
    vector = _VECTOR_OF[number]
    emit = partial(_splat, lanes=vector.lanes.count)
    return intrinsic(lambda _, value: _typed(vector, (number,), emit))


load, store, prefetch = intrinsic(_load), intrinsic(_store), intrinsic(_prefetch)
splat, splat_singles, splat_shorts = map(_splatter, (types.float64, types.float32, types.int16))
to_single = intrinsic(lambda _, value: _typed(types.float32, (types.float32,), lambda _, x: x))
lanes_add = add_singles = _lanewise(lambda builder, a, b: builder.fadd(a, b))
add_shorts = _lanewise(_add_shorts)
lanes_multiply = _lanewise(lambda builder, a, b: builder.fmul(a, b))
lanes_max = _lanewise(_max)
lanes_log_add = _lanewise(_log_add)
lanes_above = _lanewise(
    lambda builder, a, b: _bits(builder, builder.fcmp_ordered(">", a, b)), types.int64
)
lanes_keep = intrinsic(lambda _, a, lanes, b: _typed(a, (a, types.int64, a), _keep))
lanes_sum = intrinsic(lambda _, a: _typed(types.float64, (a,), _sum))
flag_bits = intrinsic(lambda _, flags, word: _typed(types.int64, (flags, types.int64), _flag_bits))
_write_run = partial(_write_indices, steps=ir.VectorType(_INDEX, RUN)([*range(RUN)]))
write_run = intrinsic(lambda _, to, at, first: _writer(_write_run, to, at, first))
write_set_bits = intrinsic(lambda _, to, at, byte, low: _writer(_write_set_bits, to, at, byte, low))
count_bits = _on_bits(lambda builder, bits: builder.ctpop(bits))
lowest_bit = _on_bits(lambda builder, bits: builder.cttz(bits, ir.IntType(1)(0)))
