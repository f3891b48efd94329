"""The symbols that a program may use without defining them, and their addresses."""

from __future__ import annotations

import ctypes
import os
import threading
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import Any

from payload_ir.dialects import llvm
from payload_ir.dialects.builtin import Module
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import i64
from payload_ir.native.backend import Library, keep_for_ever, object_code
from payload_ir.native.runtime.allocation import ROLES
from payload_ir.native.runtime.utilities import utility
from payload_ir.native.translation.modules import is_external
from payload_ir.schema.symbols import symbol_name

_FROM_SUPPORT = (
    *("runtime.reset", "runtime.guard", "runtime.fail", "runtime.parallel_for"),
    *("printf", "__truncsfbf2", "__truncdfbf2", "__truncdfhf2"),
)
_FROM_LIBC = ("memcpy", "memmove", "memset", "memcmp", "strlen")
_MEMREF_COPY = llvm.FunctionType(llvm.VOID, (i64, llvm.PTR, llvm.PTR))
_LIBM, _LIBGCC = "libm.so.6", "libgcc_s.so.1"

_support_lock = threading.Lock()
os.register_at_fork(
    before=_support_lock.acquire, after_in_parent=_support_lock.release, after_in_child=_support_lock.release
)


def definitions_for(module: Module) -> list[str]:
    """The LLVM IR of the runtime functions that are compiled along with the module: `memrefCopy`."""
    return [
        _read("memref_copy.ll").replace("@memrefCopy", f"@{op.sym_name}")
        for op in module.walk(llvm.Func)
        if _is_memref_copy(op)
    ]


def _is_memref_copy(op: Operation) -> bool:
    is_declared = isinstance(op, llvm.Func) and op.is_declaration and op.function_type is _MEMREF_COPY
    return is_declared and symbol_name(op) in ("memrefCopy", "_mlir_ciface_memrefCopy")


def check_symbols(module: Module, provided: Collection[str]) -> None:
    """Refuses a use of what neither the module nor the runtime defines, even where it would never be reached."""
    external = (op for op in module.contents.ops if isinstance(op, llvm.Func | llvm.Global) and is_external(op))
    unknown = {op.sym_name for op in external if not (_is_memref_copy(op) or is_offered(op.sym_name))} - {*provided}
    for op in module.walk() if unknown else ():
        if (name := _symbol_used_by(op)) in unknown:
            raise DiagnosticError(f"@{name} has no definition, and the runtime has no such symbol", op.location).advise(
                "compiled code can call libm, and the functions of mlir-runner that print and tell the time"
            )


def _symbol_used_by(op: Operation) -> str | None:
    return op.callee if isinstance(op, llvm.Call) else op.global_name if isinstance(op, llvm.AddressOf) else None


def is_offered(name: str) -> bool:
    if name in (*ROLES, *_FROM_SUPPORT, *_FROM_LIBC) or utility(name):
        return True
    return _address_in(_LIBM, name) not in (None, _address_in("libc.so.6", name))  # a search goes on into libc


def address_of(name: str) -> int:
    """The address of a symbol that `check_symbols` lets pass, or that the code generator calls."""
    if name in _FROM_SUPPORT:
        with _support_lock:
            return _support().addresses[name]
    if function := utility(name):
        return function_address(function)
    if address := _address_in(None, name) or _address_in(_LIBM, name) or _address_in(_LIBGCC, name):
        return address
    raise DiagnosticError(f"the compiled code needs '{name}', which no library of this system has")


def function_address(function: Any) -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0


@cache
def _address_in(library: str | None, name: str) -> int | None:
    """A library of None stands for the process itself."""
    with suppress(OSError, AttributeError, ValueError):
        return function_address(ctypes.CDLL(library)[name])
    return None


@cache
def _support() -> Library:
    library = Library(object_code(_read("support.ll")), _FROM_SUPPORT, address_of)
    reset = ctypes.CFUNCTYPE(None)(library.addresses["runtime.reset"])
    reset()
    os.register_at_fork(after_in_child=reset)
    return keep_for_ever(library)  # its workers wait in this code until the process ends


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text()
