"""What a memoryview is to an uncompiled kernel, a `View` is to a compiled one.

Numba's own arrays have seven fields, each of which is passed to every helper and copied at every
subscript. A view is just an address and a shape, which halves the time to compile a kernel.
"""

# mypy: allow-untyped-decorators

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.cpython import slicing
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_INTEGER = ir.IntType(64)
_ADDRESS, _LENGTH = range(2)


class View(types.IterableType):  # type: ignore[misc]
    def __init__(self, dtype: Any, ndim: int, wraps: bool) -> None:
        super().__init__(f"pcfgc_view({dtype}, {ndim}, {wraps})")
        self.dtype, self.ndim = dtype, ndim
        self.wraps = wraps
        """Whether a negative index counts from the end."""

    @property
    def iterator_type(self) -> Any:
        return types.Array(self.dtype, self.ndim, "C").iterator_type


@register_model(View)
def _model(manager: Any, kind: View) -> Any:
    address = manager.lookup(kind.dtype).get_data_type().as_pointer()
    fields = ir.LiteralStructType([address, *[_INTEGER] * kind.ndim])
    return models.PrimitiveModel(manager, kind, fields)


def _viewed(kind: Any, wraps: bool) -> Any:
    if isinstance(kind, types.Array) and kind.layout == "C":
        return View(kind.dtype, kind.ndim, wraps)
    if isinstance(kind, types.BaseTuple):
        fields = [_viewed(field, wraps) for field in kind]
        return types.BaseTuple.from_types(fields, getattr(kind, "instance_class", None))
    return kind


def _as_views(arguments: Any, wraps: bool) -> Any:
    """The same nested tuples, with a view for each contiguous array."""

    def convert(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, types.BaseTuple):
            values = [builder.extract_value(value, place) for place in range(len(kind))]
            fields = [convert(context, builder, *pair) for pair in zip(kind, values, strict=True)]
        elif isinstance(_viewed(kind, wraps), View):
            array = context.data_model_manager[kind]
            shape = array.get(builder, value, "shape")
            fields = [array.get(builder, value, "data")]
            fields += [builder.extract_value(shape, axis) for axis in range(kind.ndim)]
        else:
            return value
        return context.make_tuple(builder, _viewed(kind, wraps), fields)

    return _viewed(arguments, wraps)(arguments), lambda c, b, _, given: convert(
        c, b, arguments, *given
    )


as_views = intrinsic(lambda _, arguments: _as_views(arguments, wraps=True))
as_unwrapped_views = intrinsic(lambda _, arguments: _as_views(arguments, wraps=False))


def address_of(builder: Any, view: Any) -> Any:
    return builder.extract_value(view, _ADDRESS)


def _is_element(view: Any, index: Any) -> bool:
    indices = index if isinstance(index, types.BaseTuple) else [index]
    is_whole = all(isinstance(each, types.Integer | types.Boolean) for each in indices)
    return isinstance(view, View) and is_whole and len(indices) == view.ndim


def _element(context: Any, builder: Any, signature: Any, view: Any, index: Any) -> Any:
    """Its address."""
    kind = signature.args[1]
    is_tuple, place = isinstance(kind, types.BaseTuple), None
    for axis, own in enumerate(kind if is_tuple else [kind]):
        step = builder.extract_value(index, axis) if is_tuple else index
        step = context.cast(builder, step, own, types.int64)
        size = builder.extract_value(view, _LENGTH + axis)
        if signature.args[0].wraps:
            is_negative = builder.icmp_signed("<", step, _INTEGER(0))
            step = builder.select(is_negative, builder.add(step, size), step)
        place = builder.add(builder.mul(place, size), step) if axis else step
    return builder.gep(address_of(builder, view), [place])


def _read_as(dtype: Any) -> Any:
    """All whole numbers are alike, so that no mix of signed and unsigned can give a float."""
    return types.int64 if isinstance(dtype, types.Integer) else dtype


@type_callable(operator.getitem)
def _type_get(_: Any) -> Any:
    def result(view: Any, index: Any) -> Any:
        if isinstance(view, View) and view.ndim == 1 and index == types.slice2_type:
            return view
        return _read_as(view.dtype) if _is_element(view, index) else None

    return result


@lower_builtin(operator.getitem, View, types.SliceType)
def _slice(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    view, bounds = arguments[0], context.make_helper(builder, signature.args[1], arguments[1])
    slicing.fix_slice(builder, bounds, builder.extract_value(view, _LENGTH))
    fields = (
        builder.gep(address_of(builder, view), [bounds.start]),
        slicing.get_slice_length(builder, bounds),
    )
    return context.make_tuple(builder, signature.return_type, fields)


@lower_builtin("getiter", View)
def _iterate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """As over an array of Numba's own."""
    kind = signature.return_type.array_type
    array, view = context.make_array(kind)(context, builder), arguments[0]
    array.data = address_of(builder, view)
    array.shape = builder.insert_value(array.shape, builder.extract_value(view, _LENGTH), 0)
    array.strides = array.strides.type([kind.dtype.bitwidth // 8])
    iterate = context.get_function("getiter", signature.return_type(kind))
    return iterate(builder, [array._getvalue()])


@lower_builtin(operator.getitem, View, types.Integer)
@lower_builtin(operator.getitem, View, types.Boolean)
@lower_builtin(operator.getitem, View, types.BaseTuple)
def _get(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = _element(context, builder, signature, *arguments)
    dtype = signature.args[0].dtype
    value = context.unpack_value(builder, dtype, address)
    return context.cast(builder, value, dtype, signature.return_type)


@type_callable(operator.setitem)
def _type_set(_: Any) -> Any:
    return lambda view, index, value: types.none if _is_element(view, index) else None


@lower_builtin(operator.setitem, View, types.Any, types.Any)
def _set(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    view, _, given = signature.args
    address = _element(context, builder, signature, *arguments[:2])
    value = context.cast(builder, arguments[2], given, view.dtype)
    context.pack_value(builder, view.dtype, value, address)
    return context.get_dummy_value()


@type_callable(len)
def _type_length(_: Any) -> Any:
    return lambda view: types.int64 if isinstance(view, View) else None


@lower_builtin(len, View)
def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.extract_value(arguments[0], _LENGTH)
