"""The functions of mlir-runner's libraries that print, tell the time, and compare and sort buffers.

They print to `sys.stdout`, and just as the reference machine does.
"""

from __future__ import annotations

import re
import sys
import time
from collections.abc import Callable, Sequence
from ctypes import CFUNCTYPE, c_char_p, c_double, c_float, c_int, c_int64, c_uint16, c_uint64, c_void_p
from functools import cache, partial
from typing import Any

import numpy as np

from payload_ir.execution.machine.cells import bits_dtype, make_cells
from payload_ir.execution.machine.printing import PUNCTUATION, Printed, memref_data, memref_header
from payload_ir.execution.semantics.runtime import count_differences
from payload_ir.ir.data_layout import descriptor_words
from payload_ir.ir.elements import NumberType
from payload_ir.ir.location import UNKNOWN
from payload_ir.ir.terms import Type
from payload_ir.ir.types import ComplexType, VectorType, bf16, f16, f32, f64, i8, i16, i32, i64, index
from payload_ir.native.calling.descriptors import Descriptor, words_at

_ELEMENTS: dict[str, Type] = {
    "I8": i8,
    "I16": i16,
    "I32": i32,
    "I64": i64,
    "Ind": index,
    "F16": f16,
    "BF16": bf16,
    "F32": f32,
    "F64": f64,
    "C32": ComplexType(f32),
    "C64": ComplexType(f64),
}
_ON_BUFFERS = re.compile(rf"(printMemref|printMemrefShape|verifyMemRef)(?:(\d)d)?({'|'.join(_ELEMENTS)})")
_SORTED: dict[str, Type] = {"stdSortI64": i64, "stdSortF32": f32, "stdSortF64": f64}
_C_INTERFACE = "_mlir_ciface_"


def _write(text: str) -> int:
    sys.stdout.write(text)
    return len(text)


def _write_bytes(text: bytes) -> int:
    return _write(text.decode(errors="replace"))


def _print_bits(type: NumberType, bits: int) -> None:
    _write(str(Printed(type, bits, UNKNOWN)))


def _print_float(number: float) -> None:
    _print_bits(f64, int(np.float64(number).view(np.uint64)))


def _print_flops(rate: float) -> None:
    print(f"{rate / 1e9:f} GFLOPS", file=sys.stderr)


_ON_NUMBERS: dict[str, tuple[Any, Callable[..., object]]] = {
    "printI64": (CFUNCTYPE(None, c_int64), lambda number: _write(str(number))),
    "printU64": (CFUNCTYPE(None, c_uint64), lambda number: _write(str(number))),
    "printF16": (CFUNCTYPE(None, c_uint16), partial(_print_bits, f16)),
    "printBF16": (CFUNCTYPE(None, c_uint16), partial(_print_bits, bf16)),
    "printF32": (CFUNCTYPE(None, c_float), _print_float),
    "printF64": (CFUNCTYPE(None, c_double), _print_float),
    "printString": (CFUNCTYPE(None, c_char_p), _write_bytes),
    "printFlops": (CFUNCTYPE(None, c_double), _print_flops),
    **{name: (CFUNCTYPE(None), lambda text=text: _write(text)) for name, text in PUNCTUATION.items()},
    "puts": (CFUNCTYPE(c_int, c_char_p), lambda text: _write_bytes(text + b"\n")),
    "putchar": (CFUNCTYPE(c_int, c_int), lambda code: _write(chr(code & 0xFF)) and code),
    "rtclock": (CFUNCTYPE(c_double), time.time),
    "nanoTime": (CFUNCTYPE(c_int64), time.time_ns),
}


def only_reads_buffers(name: str) -> bool:
    """Whether the name is that of a function here that writes to no buffer."""
    return utility(name) is not None and name.removeprefix(_C_INTERFACE) not in _SORTED


@cache
def utility(name: str) -> Any | None:
    """The function of that name, if there is one, as a C function that lives as long as the process."""
    bare = name.removeprefix(_C_INTERFACE)
    if bare in _ON_NUMBERS:
        prototype, function = _ON_NUMBERS[bare]
        return prototype(function)
    if bare == "printMemrefVector4x4xf32":
        return _taking_buffers(partial(_print_buffer, VectorType((4, 4), f32), True), 1, 2, bare != name)
    if bare in _SORTED:
        sort = partial(_sort, _SORTED[bare])
        if bare != name:
            return CFUNCTYPE(None, c_int64, c_void_p)(lambda count, at: sort(count, Descriptor.at(at, 1)))
        return CFUNCTYPE(None, *[c_int64] * 6)(lambda count, *words: sort(count, Descriptor.of(words)))
    if not (match := _ON_BUFFERS.fullmatch(bare)):
        return None
    action, rank, element = match[1], None if match[2] is None else int(match[2]), _ELEMENTS[match[3]]
    if action == "verifyMemRef":
        return _taking_buffers(partial(_verify, element), 2, rank, bare != name)
    show = partial(_print_buffer, None if action == "printMemrefShape" else element, rank is not None)
    return _taking_buffers(show, 1, rank, bare != name)


def _taking_buffers(function: Callable[..., int], count: int, rank: int | None, has_c_interface: bool) -> Any:
    """`function` takes `count` descriptors, where C passes the words of each, or their address."""
    width = descriptor_words(rank)

    def descriptor(words: Sequence[int]) -> Descriptor:
        words = words_at(words[0], width) if has_c_interface else words
        return Descriptor.at(words[1], rank=words[0]) if rank is None else Descriptor.of(words)

    step = 1 if has_c_interface else width
    return CFUNCTYPE(c_int64, *[c_int64] * (count * step))(
        lambda *words: function(*(descriptor(words[at : at + step]) for at in range(0, len(words), step)))
    )


def _print_buffer(element: Type | None, is_ranked: bool, descriptor: Descriptor) -> int:
    """Without an element type, it prints only the header."""
    tokens = memref_header(is_ranked, *descriptor[1:])
    if element is not None:
        array = descriptor.view(element)
        number = element.element if isinstance(element, ComplexType | VectorType) else element
        assert isinstance(number, NumberType)
        if isinstance(element, ComplexType):
            array = np.stack([array.real, array.imag], axis=-1)
        tokens += memref_data(make_cells(number, array.view(bits_dtype(number))), number, UNKNOWN)
    return _write(f"{''.join(map(str, tokens))}\n")


def _verify(element: Type, actual: Descriptor, expected: Descriptor) -> int:
    number = element.element if isinstance(element, ComplexType) else element
    return count_differences(actual.view(element), expected.view(element), number)


def _sort(element: Type, count: int, descriptor: Descriptor) -> None:
    descriptor.view(element)[:count].sort()
