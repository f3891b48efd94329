"""`jit`, and the kernels that it makes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from ctypes import CFUNCTYPE, c_char, c_char_p, c_int32, c_void_p
from typing import Any

from payload_ir.dialects import llvm
from payload_ir.dialects.builtin import Module
from payload_ir.execution.machine.cells import Array
from payload_ir.ir.graph import Operation
from payload_ir.ir.runtime import bulk_work
from payload_ir.ir.types import AnyMemRefType
from payload_ir.native.backend import Library, object_code, refuse_scalable_vectors, require_llvm
from payload_ir.native.calling.descriptors import aligned_bytes
from payload_ir.native.calling.entry import ENTRY, entry_text
from payload_ir.native.calling.lowered import LoweredSignatures
from payload_ir.native.calling.pointers import PointerFlow
from payload_ir.native.calling.signatures import Signature, signature_of
from payload_ir.native.lowering import Lowered, lower_function
from payload_ir.native.runtime.allocation import ROLES, Allocator, allocator_callbacks, replacement_name, system_free
from payload_ir.native.runtime.failures import FAIL_DECLARATION, AssertionFailed, intercept_aborts
from payload_ir.native.runtime.symbols import address_of, check_symbols, definitions_for, function_address
from payload_ir.native.threads.launching import launch_on_threads
from payload_ir.native.translation.modules import is_external, pinned_globals, translate
from payload_ir.native.translation.weights import Weights
from payload_ir.rewriting.rewriter import Rewriter

_ENTRY = CFUNCTYPE(None, c_char_p, c_void_p)
_GUARD = CFUNCTYPE(c_int32, c_void_p, c_char_p, c_void_p)


def jit(
    module: Operation,
    name: str,
    *,
    threads: int | None = None,
    allocator: Allocator | None = None,
    free_buffers: bool = True,
) -> Kernel:
    """Compiles a function for this CPU. The module, which may be at any stage from tensors down, is not changed.

    The outermost parallel loops run on `threads` threads, by default one for each CPU of this process.
    With `free_buffers`, a function on memrefs that frees none of its buffers is made to free them.
    Raises DiagnosticError for what can't be compiled.
    """
    require_llvm()
    with bulk_work():
        return Kernel(lower_function(module, name, threads, free_buffers), allocator)


class Kernel:
    """A compiled function. Its code and its globals go with it. Several threads may call it at once."""

    def __init__(
        self,
        lowered: Lowered,
        allocator: Allocator | None = None,
        symbols: Mapping[str, int] | None = None,
        generate: Callable[..., bytes] = object_code,
    ) -> None:
        """It uses up the module. `symbols` holds addresses for what that leaves undefined.

        `generate` makes object code of LLVM IR.
        """
        module, function, rewriter = lowered.module, lowered.function, Rewriter()
        self.name = lowered.name
        self._signature_for = _signatures(lowered)
        self._faults = intercept_aborts(rewriter, module)
        addresses = dict(symbols or {})
        check_symbols(module, addresses)
        glue = launch_on_threads(rewriter, module, lowered.parallel_loops, lowered.threads)
        text, weights = translate(module, exported=(), renamed=_allocation_names(module, allocator))
        refuse_scalable_vectors(module, text)
        text += glue + FAIL_DECLARATION + pinned_globals(module) + entry_text(function)
        code = generate(text, *definitions_for(module))

        self._free = allocator.free if allocator else system_free
        self._callbacks = allocator_callbacks(allocator) if allocator else {}
        self._weights = {each.name: _placed(each) for each in weights}
        addresses |= {name: function_address(callback) for name, callback in self._callbacks.items()}
        addresses |= {name: array.ctypes.data for name, array in self._weights.items()}
        self._library = Library(code, [ENTRY], lambda name: addresses.get(name) or address_of(name))
        self._enter = _entrance(self._library.addresses[ENTRY], may_fail=bool(self._faults))

    def __call__(self, *arguments: Any) -> Any:
        """Gives None, one result or a tuple. Other threads run meanwhile.

        Raises ArgumentError for unfit arguments, and AssertionFailed.
        """
        signature = self._signature_for(arguments)
        held: list[Any] = []
        frame = signature.pack(arguments, held)
        results = (c_char * signature.results_size)() if signature.results_size else None
        if failure := self._enter(frame, results):
            raise AssertionFailed.of([self._faults[failure - 1].as_diagnostic()])
        return None if results is None else signature.unpack(results.raw, frame, arguments, self, self._free)

    def __repr__(self) -> str:
        return f"<kernel @{self.name}>"


def _signatures(lowered: Lowered) -> Callable[[Sequence[Any]], Signature]:
    if lowered.interface is None:
        return LoweredSignatures(lowered.function, PointerFlow(lowered.module))
    type = lowered.interface.type
    has_memrefs = any(isinstance(each, AnyMemRefType) for each in (*type.inputs, *type.results))
    signature = signature_of(lowered.function, lowered.interface, PointerFlow(lowered.module) if has_memrefs else None)
    return lambda _: signature


def _allocation_names(module: Module, allocator: Allocator | None) -> dict[str, str]:
    declared = (op.sym_name for op in module.walk(llvm.Func) if is_external(op) and op.sym_name in ROLES)
    return {name: replacement_name(ROLES[name]) if allocator else ROLES[name] for name in declared}


def _placed(weights: Weights) -> Array:
    array = aligned_bytes(weights.data.size, weights.alignment)
    array[:] = weights.data
    return array


def _entrance(address: int, may_fail: bool) -> Callable[[bytes, Any], int | None]:
    """Calls the entry point without the GIL, and gives the number of the failure, if any."""
    if not may_fail:
        return _ENTRY(address)
    guard = _GUARD(address_of("runtime.guard"))
    return lambda arguments, results: int(guard(address, arguments, results))
