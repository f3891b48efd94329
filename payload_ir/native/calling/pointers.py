"""Where addresses flow in a lowered module: which arguments may be written, and what a pointer points to."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from payload_ir.dialects import llvm
from payload_ir.dialects.builtin import Module
from payload_ir.dialects.llvm import intr, vp
from payload_ir.ir.caching import cached_property
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.reachability import explore, reachable_from
from payload_ir.ir.terms import Type
from payload_ir.ir.types import ComplexType, FloatType, VectorType, element_type, i64
from payload_ir.native.runtime.utilities import only_reads_buffers
from payload_ir.schema import Branch
from payload_ir.schema.symbols import Symbols

_READ_ONLY_CALLEES = ("printf", "free", "strlen", "memcmp")
_WRITTEN_ARGUMENT = {"memrefCopy": 2, "memcpy": 0, "memmove": 0, "memset": 0}

Node = tuple[Value | llvm.Global, int | None]
"""A value, or one member of the struct in which several results are returned. A descriptor counts as one pointer."""


def descriptor_rank(type: Type) -> int | None:
    """The rank of the memref that lowers to this type."""
    members = type.members if isinstance(type, llvm.StructType) else ()
    if len(members) not in (3, 5) or members[2] is not i64:
        return None
    if not all(isinstance(member, llvm.PointerType) for member in members[:2]):
        return None
    if len(members) == 3:
        return 0
    return members[3].length if isinstance(members[3], llvm.ArrayType) and members[3] is members[4] else None


UNRANKED = llvm.StructType((i64, llvm.PTR))


@cache
def is_tuple(type: Type) -> bool:
    return isinstance(type, llvm.StructType) and descriptor_rank(type) is None and type is not UNRANKED


@cache
def _holds_pointers(type: Type) -> bool:
    if isinstance(type, llvm.StructType):
        return any(map(_holds_pointers, type.members))
    if isinstance(type, llvm.ArrayType | VectorType):
        return _holds_pointers(type.element)
    return isinstance(type, llvm.PointerType)


def _nodes(value: Value) -> list[Node]:
    type = value.type
    if isinstance(type, llvm.StructType) and is_tuple(type):
        return [(value, position) for position in range(len(type.members))]
    return [(value, None)]


class PointerFlow:
    """A graph of where each pointer may come from.

    It merges all calls of a function, and treats memory as one with the addresses that are stored in it.
    """

    def __init__(self, module: Module) -> None:
        self._symbols = Symbols()
        self._sources: dict[Node, list[Node]] = defaultdict(list)
        self._accesses: dict[Node, list[Type]] = defaultdict(list)
        self._writes: list[Value] = []
        self._sizes: list[tuple[Value, Value]] = []
        for op in module.walk():
            self._visit(op)

    def may_write(self, pointer: Value) -> bool:
        return (pointer, None) in self._written

    def may_be_constant(self, node: Node) -> bool:
        return any(isinstance(source, llvm.Global) and source.constant for source, _ in self._upstream([node]))

    def relatives(self, node: Node) -> Iterator[Node]:
        """The nodes that flow to or from this one, directly or not. The nearest come first."""
        return explore([node], lambda each: self._neighbours.get(each, ()))

    def elements(self, node: Node) -> list[Type]:
        """The types in steps of which the pointer, or a relative, is advanced or accessed."""
        types = (_as_element(type) for relative in self.relatives(node) for type in self._accesses.get(relative, ()))
        return list(dict.fromkeys(filter(None, types)))

    def _upstream(self, nodes: Iterable[Node]) -> dict[Node, None]:
        return reachable_from(nodes, lambda node: self._sources.get(node, ()))

    @cached_property
    def _written(self) -> dict[Node, None]:
        return self._upstream(node for value in self._writes for node in _nodes(value))

    @cached_property
    def _neighbours(self) -> dict[Node, list[Node]]:
        links = [(node, source) for node, sources in self._sources.items() for source in sources]
        links += [((pointer, None), (size, None)) for pointer, size in self._sizes]
        neighbours = defaultdict(list)
        for one, other in links:
            neighbours[one].append(other)
            neighbours[other].append(one)
        return neighbours

    def _flow(self, source: Value, target: Value) -> None:
        if not isinstance(source.producer, llvm.Special | llvm.Constant):  # one of these may start many descriptors
            sources, targets = _nodes(source), _nodes(target)
            for at, node in enumerate(targets):
                self._sources[node] += sources[at : at + 1] if len(sources) == len(targets) else sources

    def _pass(self, sources: Iterable[Value], targets: Iterable[Value]) -> None:
        for source, target in zip(sources, targets, strict=False):
            if _holds_pointers(source.type):
                self._flow(source, target)

    def _visit(self, op: Operation) -> None:
        match op:
            case llvm.InsertValue() if is_tuple(op.result.type):
                self._pass([op.container], [op.result])
                self._sources[op.result, op.position[0]] += _nodes(op.value) if _holds_pointers(op.value.type) else ()
            case llvm.ExtractValue() if is_tuple(op.container.type):
                for node in _nodes(op.result) if _holds_pointers(op.result.type) else ():
                    self._sources[node].append((op.container, op.position[0]))
            case llvm.AddressOf() if isinstance(found := self._symbols.resolve(op, op.global_name), llvm.Global):
                self._sources[op.result, None].append((found, None))
                self._accesses[found, None].append(found.type)
            case llvm.PtrToInt() | llvm.IntToPtr() | llvm.Add() | llvm.Sub() | llvm.And():
                self._flow(op.operands[0], op.results[0])
            case llvm.Call():
                self._visit_call(op)
            case Branch():
                for at, successor in enumerate(op.successors):
                    self._pass(op.passed(at), successor.arguments)
            case llvm.Store() if _holds_pointers(op.value.type):
                self._flow(op.value, _base_of(op.address))
            case (
                llvm.Store()
                | llvm.AtomicRMW()
                | llvm.CmpXchg()
                | intr.MaskedWrite()
                | intr.CompressStore()
                | vp.Store()
            ):
                self._writes.append(op.address)
                self._note_access(op.address, op.value.type)
            case intr.Copy() if _moves_descriptor(op):
                self._flow(op.source, op.target)
            case intr.Copy():
                self._writes.append(op.target)
                self._sizes += [(op.target, op.source), (op.target, op.length)]
            case intr.Memset():
                self._writes.append(op.target)
            case _:
                if isinstance(op, llvm.GetElementPtr):
                    self._accesses[op.result, None].append(op.element)
                elif isinstance(op, llvm.Load):
                    self._note_access(op.address, op.result.type)
                for result in op.results:
                    if _holds_pointers(result.type):
                        self._pass(op.operands, [result] * len(op.operands))

    def _note_access(self, address: Value, type: Type) -> None:
        if not isinstance(address.producer, llvm.GetElementPtr):
            self._accesses[address, None].append(element_type(type))

    def _visit_call(self, op: llvm.Call) -> None:
        callee = self._symbols.resolve(op, op.callee) if op.callee else None
        name = (op.callee or "").removeprefix("_mlir_ciface_")
        if isinstance(callee, llvm.Func) and not callee.is_declaration:
            self._pass(op.passed, callee.body.entry.arguments)
            for block in callee.body.blocks:
                if isinstance(block.last, llvm.Return):
                    self._pass(block.last.operands, op.results)
        elif name in _WRITTEN_ARGUMENT:
            self._writes += op.passed[_WRITTEN_ARGUMENT[name] :][:1]
        elif name.endswith("alloc") and op.result and op.passed:
            self._sizes.append((op.result, op.passed[-1]))
        elif name not in _READ_ONLY_CALLEES and not only_reads_buffers(name):
            self._writes += (value for value in op.passed if _holds_pointers(value.type))


def _moves_descriptor(op: intr.Copy) -> bool:
    """Whether it copies the descriptor of an unranked result, to the heap or from there to the caller's stack."""
    neighbours = filter(None, [*op.target.users, op.source.producer])
    return any(
        isinstance(each, llvm.InsertValue | llvm.ExtractValue) and each.container.type is UNRANKED
        for each in neighbours
    )


def _base_of(address: Value) -> Value:
    while isinstance(address.producer, llvm.GetElementPtr):
        address = address.producer.base
    return address


def _as_element(type: Type) -> Type | None:
    """Of an array, its innermost element. None for the parts of a descriptor."""
    while isinstance(type, llvm.ArrayType):
        type = type.element
    return as_complex(type) or (None if isinstance(type, llvm.LLVMType) else type)


def as_complex(type: Type) -> ComplexType | None:
    """The complex type that lowers to this one."""
    match type:
        case llvm.StructType((FloatType() as real, imaginary)) if real is imaginary:
            return ComplexType(real)
    return None
