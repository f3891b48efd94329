"""The contents of large globals, which stay bytes. As text they would cost LLVM minutes and gigabytes."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from payload_ir.dialects import llvm
from payload_ir.ir.data_layout import layout_of
from payload_ir.ir.elements import ElementsAttr, element_size
from payload_ir.ir.types import VectorType
from payload_ir.native.translation.terms import as_dense, is_zero, kind_text

_LARGEST_IN_TEXT = 1024
"""In bytes. Loads from a smaller constant are worth folding."""

_CACHE_LINE = 64


class Weights(NamedTuple):
    """What a global holds at the start, laid out as in memory."""

    name: str
    data: NDArray[np.uint8]
    alignment: int
    is_constant: bool
    is_exported: bool
    address_space: int

    @property
    def kind(self) -> str:
        """As LLVM IR says it, before the type."""
        return kind_text(self.address_space, self.is_constant)


def weights_of(op: llvm.Global, is_exported: bool) -> Weights | None:
    """None for a global that is better written out."""
    value = op.value
    if not isinstance(value, ElementsAttr) or op.thread_local:
        return None
    size = value.type.element_count * element_size(value.type.element)
    if size <= _LARGEST_IN_TEXT or is_zero(dense := as_dense(value)):
        return None
    item = op.type
    while isinstance(item, llvm.ArrayType):
        item = item.element
    if isinstance(item, VectorType) and getattr(item.element, "width", 0) % 8:  # its lanes share bytes
        return None
    layout = layout_of(item if isinstance(item, VectorType) else value.type.element)
    assert layout is not None
    data = np.frombuffer(dense.data, np.uint8)
    items = (np.tile(data, value.type.element_count) if dense.is_splat else data).reshape(-1, layout.size_in_bytes)
    if padding := layout.stride - layout.size_in_bytes:
        items = np.pad(items, ((0, 0), (0, padding)))
    alignment = max(op.alignment or 1, layout.alignment, _CACHE_LINE)
    return Weights(op.sym_name, items.ravel(), alignment, op.constant, is_exported, op.address_space)
