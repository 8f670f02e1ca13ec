"""NamedTuples of arrays, which kernels hand on by address.

numba's own tuples travel as one argument for every number in them, and a learner has hundreds.
Here each is laid out once, on the way in from Python, and never written to again.
"""

import hashlib
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    unbox,
)

Outline = tuple[Any, ...]


class StateType(types.Type):
    def __init__(self, instance_class: Any, fields: tuple[Any, ...]) -> None:
        self.instance_class = instance_class
        self.fields = dict(zip(instance_class._fields, fields, strict=True))
        digest = hashlib.sha256(f"{instance_class}{fields}".encode()).hexdigest()
        super().__init__(f"{instance_class.__name__}_{digest[:12]}")


def outline(value: Any) -> Outline:
    """All that decides a value's type. `numba.typeof` takes as long as a thousand rounds."""
    if isinstance(value, np.ndarray):
        return np.ndarray, value.dtype, value.ndim, value.flags.c_contiguous
    if isinstance(value, tuple):
        return type(value), *map(outline, value)
    return (type(value),)


def type_of(outline: Outline) -> Any:
    kind, *parts = outline
    if kind is np.ndarray:
        dtype, axes, is_contiguous = parts
        return types.Array(numba.from_dtype(dtype), axes, "C" if is_contiguous else "A")
    return StateType(kind, tuple(map(type_of, parts))) if parts else numba.typeof(kind())


@register_model(StateType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, state: StateType) -> None:
        layout = [manager.lookup(field).get_value_type() for field in state.fields.values()]
        super().__init__(manager, state, ir.LiteralStructType(layout).as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = StateType

    def generic_resolve(self, state: StateType, name: str) -> Any:
        return state.fields.get(name)


@lower_getattr_generic(StateType)
def _read(context: Any, builder: Any, state: StateType, address: Any, name: str) -> Any:
    value = builder.load(cgutils.gep_inbounds(builder, address, 0, list(state.fields).index(name)))
    # Or else LLVM would read it again after each store to an array, and vectorise nothing.
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


@unbox(StateType)
def _lay_out(state: StateType, given: Any, boxes: Any) -> NativeValue:
    builder = boxes.builder
    address = cgutils.alloca_once(builder, boxes.context.get_value_type(state).pointee)
    for index, field in enumerate(state.fields.values()):
        item = boxes.pyapi.tuple_getitem(given, index)
        slot = cgutils.gep_inbounds(builder, address, 0, index)
        if isinstance(field, types.Array):
            boxes.pyapi.numba_array_adaptor(item, builder.bitcast(slot, cgutils.voidptr_t))
        else:
            builder.store(boxes.unbox(field, item).value, slot)
    return NativeValue(address)
