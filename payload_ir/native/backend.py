"""All that goes through llvmlite: optimizing for this CPU, making machine code, and loading it."""

from __future__ import annotations

import ctypes
import os
import struct
import sys
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import count
from typing import Any, TypeVar

from payload_ir.dialects.llvm.intr import VScale
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.graph import Operation
from payload_ir.ir.types import VectorType

_Thing = TypeVar("_Thing")

_OLDEST_LLVM = 22
_ELF_SYMBOL = struct.Struct("<IBBHQQ")

_library_numbers = count()
_lock = threading.RLock()
"""A target machine serves one module at a time, and a fork must not catch LLVM halfway."""
os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


class NotInstalled(DiagnosticError):
    """The extra `native` is missing."""


def require_llvm() -> Any:
    """Gives llvmlite's binding, or raises the error that says what to install."""
    if sys.platform != "linux":
        raise DiagnosticError("compiling works only on Linux")
    try:
        from llvmlite import binding
    except ImportError:
        binding = None
    if binding is None or binding.llvm_version_info[0] < _OLDEST_LLVM:
        raise NotInstalled('compiling needs llvmlite 0.50 or later: pip install "transform-opt[native]"')
    return binding


@cache
def _target_machine() -> Any:
    llvm = require_llvm()
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    llvm.initialize_native_asmparser()
    host = {"cpu": llvm.get_host_cpu_name(), "features": llvm.get_host_cpu_features().flatten()}
    return llvm.Target.from_default_triple().create_target_machine(**host, opt=3, reloc="pic", codemodel="small")


def refuse_scalable_vectors(module: Operation, text: str) -> None:
    """On a CPU without scalable vectors, LLVM would end the process. `text` is the module's LLVM IR."""
    if "vscale" not in text or any(require_llvm().get_host_cpu_features().get(name) for name in ("sve", "v")):
        return
    for op in module.walk():
        vectors = (value.type for value in (*op.results, *op.operands) if isinstance(value.type, VectorType))
        if isinstance(op, VScale) or any(any(type.scalable) for type in vectors):
            raise DiagnosticError("this CPU has no scalable vectors", op.location)


@cache
def _linker() -> Any:
    linker = require_llvm().create_lljit_compiler(_target_machine(), use_jit_link=True, suppress_errors=True)
    return keep_for_ever(linker)  # each library needs it to be unloaded


def keep_for_ever(thing: _Thing) -> _Thing:
    """Keeps an object alive even while Python shuts down, when it frees what is left in any order."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(thing))
    return thing


@cache
def _lower_matrix_intrinsics() -> None:
    """No code generator knows them, and LLVM's pipeline lowers them only under an option of the whole process."""
    require_llvm().set_option("transform-opt", "-enable-matrix")


@contextmanager
def _optimized(texts: Sequence[str]) -> Iterator[Any]:
    """The texts as one module, in a context of its own, which takes all of their types and constants with it."""
    llvm = require_llvm()
    with _lock, llvm.create_context() as context:
        machine = _target_machine()
        if "@llvm.matrix." in texts[0]:
            _lower_matrix_intrinsics()
        header = f'target datalayout = "{machine.target_data}"\ntarget triple = "{machine.triple}"\n'
        with _rejections():
            module = llvm.parse_assembly(header + texts[0], context)
        with module:
            with _rejections():
                for text in texts[1:]:
                    module.link_in(llvm.parse_assembly(header + text, context))
                module.verify()
            with (
                llvm.create_pipeline_tuning_options(speed_level=3) as options,
                llvm.create_pass_builder(machine, options) as builder,
            ):
                (passes := builder.getModulePassManager()).run(module, builder)
                llvm.NewPassManager._dispose(passes)  # which `close` does not reach, so that all passes would leak
                passes.detach()
            yield module


@contextmanager
def _rejections() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        reason = " ".join(str(error).removeprefix("LLVM IR parsing error").split())
        raise DiagnosticError(f"LLVM rejects the code: {reason}") from None


def optimized_ir(*texts: str) -> str:
    with _optimized(texts) as module:
        return str(module)


def assembly(*texts: str) -> str:
    with _optimized(texts) as module:
        return str(_target_machine().emit_assembly(module))


def object_code(*texts: str) -> bytes:
    with _optimized(texts) as module:
        return bytes(_target_machine().emit_object(module))


class Library:
    """Machine code in memory, which is unloaded with this object. It shares no symbols with any other."""

    def __init__(self, code: bytes, exports: Collection[str], resolve: Callable[[str], int]) -> None:
        """`resolve` gives the address of each symbol that the code needs."""
        llvm = require_llvm()
        builder = llvm.JITLibraryBuilder().add_object_img(code)
        for name in _undefined_symbols(code):
            builder.import_symbol(name, resolve(name))
        for name in exports:
            builder.export_symbol(name)
        with _lock, _rejections():
            self._tracker = builder.link(_linker(), f"library{next(_library_numbers)}")
        self.addresses: dict[str, int] = {name: self._tracker[name] for name in exports}


def _undefined_symbols(code: bytes) -> list[str]:
    """Code generation adds calls that the IR does not show, such as those of `memcpy` and `__divti3`."""
    with _lock, require_llvm().ObjectFileRef.from_data(code) as file:
        wanted = (b".symtab", b".strtab")
        tables = {section.name(): section.data() for section in file.sections() if section.name() in wanted}
    symbols, strings = map(tables.__getitem__, wanted)
    starts = (start for start, _, _, section, _, _ in _ELF_SYMBOL.iter_unpack(symbols) if start and not section)
    names = (strings[start : strings.index(0, start)].decode() for start in starts)
    return [name for name in names if name != "_GLOBAL_OFFSET_TABLE_"]
