"""Takes a copy of a module, at whatever stage it is, to where it can be lowered: buffers only, and those freed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from payload_ir.analysis.buffers import AliasAnalysis, Origin, buffers_among, freed_by
from payload_ir.dialects import bufferization, builtin, func, memref
from payload_ir.dialects.builtin import Module
from payload_ir.execution.equivalence.runners import lowered_functions_in
from payload_ir.execution.equivalence.settings import Function
from payload_ir.execution.machine.faults import ExecutionError
from payload_ir.execution.machine.running import find_function
from payload_ir.ir.attributes import FALSE, StringAttr, SymbolRefAttr
from payload_ir.ir.cloning import clone
from payload_ir.ir.graph import Block, Operation, Region
from payload_ir.ir.reachability import reachable_from
from payload_ir.ir.terms import Attribute
from payload_ir.native.runtime.symbols import is_offered
from payload_ir.native.runtime.utilities import only_reads_buffers
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.functions import attribute_dictionaries
from payload_ir.schema.symbols import Symbols
from payload_ir.transforms.allocation.hoisting import hoist_buffers_from_loops
from payload_ir.transforms.bufferization.functions import ACCESS, LAYOUT, WRITABLE, tensor_positions
from payload_ir.transforms.bufferization.one_shot import one_shot_bufferize
from payload_ir.transforms.bufferization.options import Options
from payload_ir.transforms.bufferization.tensors import tensors
from payload_ir.transforms.canonicalization.driver import canonicalize
from payload_ir.transforms.cleanup.cse import eliminate_common_subexpressions
from payload_ir.transforms.conversion.elementwise_to_linalg import convert_elementwise_to_linalg
from payload_ir.transforms.deallocation.driver import deallocate
from payload_ir.transforms.destinations.empty_elimination import eliminate_empty_tensors

_BUFFERIZATION = Options(
    bufferize_function_boundaries=True,
    function_boundary_type_conversion="identity-layout-map",
    allow_return_allocs_from_loops=True,
)


def find_definition(root: Operation, name: str) -> Function:
    """The function of that name, at any stage. `_mlir_ciface_f` finds the `f` that it wraps."""
    lowered = lowered_functions_in(root)
    name = name.removeprefix("@")
    return lowered.get(name.removeprefix("_mlir_ciface_")) or lowered.get(name) or find_function(root, name)


def extract(roots: Sequence[Operation]) -> Module:
    """A new module with copies of these members of one module, and of all that they refer to."""
    symbols, table = Symbols(), roots[0].parent
    assert table is not None

    def referred_to(member: Operation) -> Iterator[Operation]:
        names = (name for op in member.walk() for name in op.attributes.values() if isinstance(name, SymbolRefAttr))
        return filter(None, (symbols.members(table).get(name.root) for name in names))

    needed = reachable_from(roots, referred_to)
    members = [clone(op) for op in table.regions[0].entry.ops if op in needed]
    return Module(body=Region(Block(ops=members)), location=table.location)


def avoid_runtime_names(rewriter: Rewriter, module: Module) -> None:
    """Renames what the module defines under a name that lowered code may call, such as an `@erf` of `math.erf`."""
    defined = (op for op in module.contents.ops if isinstance(op, func.Func | memref.Global) and not op.is_declaration)
    for definition in [op for op in defined if is_offered(op.sym_name)]:
        name = Symbols().fresh_name(module, f"{definition.sym_name}.own")
        old, new = SymbolRefAttr(definition.sym_name), SymbolRefAttr(name)
        for user in module.walk():
            for key in [key for key, value in user.attributes.items() if value is old]:
                rewriter.set_attribute(user, key, new)
        rewriter.update(definition, sym_name=name)


def bring_to_buffers(rewriter: Rewriter, module: Module, entries: Sequence[Operation], *, free: bool = True) -> None:
    """Bufferizes so that the tensor arguments of the `entries` are never written, and frees the buffers.

    Without `free`, a function that was on memrefs already is left as it is.
    """
    functions = module.walk(func.Func)
    on_tensors = [function for function in functions if _has_tensors(function)]
    if on_tensors:
        for entry in entries:
            if isinstance(entry, func.Func):
                _annotate_tensor_arguments(rewriter, entry, WRITABLE, FALSE)  # so those that it writes are copied
        for function in functions:
            if function.is_declaration and only_reads_buffers(function.sym_name):
                _annotate_tensor_arguments(rewriter, function, ACCESS, StringAttr("read"))
        _bufferize(rewriter, module)
    unmanaged = [each for each in functions if each in on_tensors or (free and not _manages_memory(each))]
    for function in unmanaged:
        hoist_buffers_from_loops(rewriter, function)
    deallocate(rewriter, unmanaged)  # where it refuses, the function leaks, as it would under MLIR


def _bufferize(rewriter: Rewriter, module: Module) -> None:
    convert_elementwise_to_linalg.function(rewriter, module)
    can_analyze = all(op.restrict for op in module.walk(bufferization.ToTensor))  # not after a partial bufferization
    if can_analyze:
        eliminate_empty_tensors(rewriter, module)
    one_shot_bufferize(rewriter, module, _BUFFERIZATION._replace(copy_before_write=not can_analyze))
    canonicalize(rewriter, module)
    if eliminate_common_subexpressions(rewriter, module):  # which shows that a tile is copied onto itself
        canonicalize(rewriter, module)


def _has_tensors(function: func.Func) -> bool:
    if tensor_positions([*function.function_type.inputs, *function.function_type.results]):
        return True
    ops = function.walk()
    return any(op.dialect == "ml_program" for op in ops) or any(tensors(op.results) for op in ops)


def _annotate_tensor_arguments(rewriter: Rewriter, function: func.Func, key: str, value: Attribute) -> None:
    """Sets an attribute of each, and drops its stated layout, so that all get the identity layout."""
    attributes = [function.argument_attributes(position) for position in range(len(function.function_type.inputs))]
    for position in tensor_positions(function.function_type.inputs):
        attributes[position].pop(LAYOUT, None)
        attributes[position][key] = value
    rewriter.update(function, arg_attrs=attribute_dictionaries(attributes))


def _manages_memory(function: func.Func) -> bool:
    """Whether it frees buffers itself, or handles them in ways that no analysis follows."""
    by_address = memref.ExtractAlignedPointerAsIndex | builtin.UnrealizedConversionCast
    return any(isinstance(op, by_address) or freed_by(op) for op in function.walk())


def refuse_returned_stack_buffers(function: func.Func) -> None:
    if not function.walk(memref.Alloca) or not any(buffers_among(op.operands) for op in function.returns):
        return
    aliasing = AliasAnalysis(function)
    for op in function.returns:
        if any(Origin.STACK in aliasing.origins(buffer) for buffer in buffers_among(op.operands)):
            raise ExecutionError("this may return a stack buffer, which is gone once the call ends", op.location)
