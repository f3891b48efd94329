"""Ops that reach memory through affine subscripts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, NamedTuple, Self

from payload_ir.dialects.affine.operands import BoundMap, is_valid_dim, scope_of, verify_identifiers
from payload_ir.dialects.affine.syntax import print_element, read_element
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Attribute, Type
from payload_ir.ir.types import MemRefType, VectorType, element_type, index
from payload_ir.schema import (
    READ,
    WRITE,
    AsyncStart,
    AsyncWait,
    Effect,
    attribute,
    operand,
    result_of,
    variadic_operand,
)
from payload_ir.schema.constraints import INDEX, MEMREF, Constraint
from payload_ir.schema.enums import read_case
from payload_ir.schema.kinds import AFFINE_MAP, BOOLEAN, I32
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader

_VECTOR = Constraint("vector of any type values", lambda type: isinstance(type, VectorType) and type.rank > 0)


def _read_buffer_type(reader: Reader, buffer: Value) -> MemRefType:
    start, type = reader.offset, reader.type()
    if not isinstance(type, MemRefType):
        raise reader.error("invalid kind of type specified: expected a memref", start)
    reader.check_type(buffer, type)
    return type


class Access(CustomSyntax):
    """Names one element of a buffer. Its operands end with the buffer and then the inputs of its map."""

    map: AffineMap = attribute(AFFINE_MAP)

    @property
    def buffer(self) -> Value:
        return self.operands[self.positions_of("memref").start]

    @property
    def subscripts(self) -> BoundMap:
        return BoundMap(self.map, self.operands[self.positions_of("indices").start :])

    def verify(self) -> None:
        if len(self.map.results) != self.buffer.type_as(MemRefType).rank:
            raise self.error("affine map num results must equal memref rank")
        if self.map.num_inputs != len(self.subscripts.operands):
            raise self.error("expects as many subscripts as affine map inputs")
        self._verify_subscripts()

    def _verify_subscripts(self) -> None:
        verify_identifiers(self, self.subscripts)


class _Transfer(Access):
    """Moves an element, or a vector of elements whose type the syntax then states."""

    moves_vector: ClassVar[bool] = False

    @property
    def _moved(self) -> Value:
        return self.results[0] if self.results else self.operands[0]

    @classmethod
    def _read_access(cls, reader: Reader) -> tuple[list[Value], dict[str, Attribute], Type]:
        buffer, subscripts = read_element(reader)
        attributes = reader.attr_dict() | {"map": subscripts.map}
        reader.expect(":")
        moved = _read_buffer_type(reader, buffer).element
        if cls.moves_vector:
            reader.expect(",")
            moved = reader.type()
        return [buffer, *subscripts.operands], attributes, moved

    def print(self, printer: Printer) -> str:
        stored = "" if self.results else f" {printer.value(self._moved)},"
        element = print_element(printer, self.buffer, self.subscripts) + printer.attr_dict(self, ["map"])
        return f"{stored} {element} : {printer.types_of([self.buffer, self._moved][: 1 + self.moves_vector])}"

    def verify(self) -> None:
        element, moved = element_type(self.buffer.type), self._moved.type
        if self.moves_vector and element_type(moved) is not element:
            raise self.error("requires memref and vector types of the same elemental type")
        if not self.moves_vector and moved is not element:
            raise self.error(f"{'result' if self.results else 'value to store'} type must match element type of memref")


class _Read(_Transfer):
    memref: Value = operand(MEMREF, effect=READ)
    indices: Sequence[Value] = variadic_operand(INDEX)

    @classmethod
    def read(cls, reader: Reader) -> Self:
        operands, attributes, moved = cls._read_access(reader)
        return cls.create(operands, [moved], attributes)


class Load(_Read, name="affine.load"):
    result: Value = result_of()


class VectorLoad(_Read, name="affine.vector_load"):
    result: Value = result_of(_VECTOR)

    moves_vector = True


class _Write(_Transfer):
    value: Value = operand()
    memref: Value = operand(MEMREF, effect=WRITE)
    indices: Sequence[Value] = variadic_operand(INDEX)

    @classmethod
    def read(cls, reader: Reader) -> Self:
        value = reader.operand()
        reader.expect(",")
        operands, attributes, moved = cls._read_access(reader)
        return cls.create([reader.check_type(value, moved), *operands], (), attributes)


class Store(_Write, name="affine.store"): ...


class VectorStore(_Write, name="affine.vector_store"):
    value: Value = operand(_VECTOR)

    moves_vector = True


class Prefetch(Access, name="affine.prefetch"):
    memref: Value = operand(MEMREF)
    indices: Sequence[Value] = variadic_operand(INDEX)
    is_write: bool = attribute(BOOLEAN, key="isWrite")
    locality: int = attribute(I32.where("from 0 to 3", lambda hint: 0 <= hint <= 3), key="localityHint")
    is_data_cache: bool = attribute(BOOLEAN, key="isDataCache")

    @classmethod
    def read(cls, reader: Reader) -> Prefetch:
        buffer, subscripts = read_element(reader)
        reader.expect(",")
        is_write = read_case(reader, ("read", "write")) == "write"
        for token in (",", "locality", "<"):
            reader.expect(token)
        locality = reader.integer()
        reader.expect(">")
        reader.expect(",")
        is_data_cache, attributes = read_case(reader, ("data", "instr")) == "data", reader.attr_dict()
        reader.expect(":")
        _read_buffer_type(reader, buffer)
        return cls(
            memref=buffer,
            indices=subscripts.operands,
            map=subscripts.map,
            is_write=is_write,
            locality=locality,
            is_data_cache=is_data_cache,
            attributes=attributes,
        )

    def print(self, printer: Printer) -> str:
        access, cache = "write" if self.is_write else "read", "data" if self.is_data_cache else "instr"
        hints = f"{access}, locality<{self.locality}>, {cache}{printer.attr_dict(self, self.definition.property_keys)}"
        return f" {print_element(printer, self.memref, self.subscripts)}, {hints} : {printer.term(self.memref.type)}"

    def _verify_subscripts(self) -> None:
        if not all(is_valid_dim(subscript, scope_of(self)) for subscript in self.indices):
            raise self.error("index must be a valid dimension or symbol identifier")


class Element(NamedTuple):
    buffer: Value
    subscripts: BoundMap


class _Dma(CustomSyntax):
    """Its operands are, for each role, a buffer and the inputs of the map `<role>_map`, and then some counts."""

    arguments: Sequence[Value] = variadic_operand()

    roles: ClassVar[dict[str, str]]
    count_lengths: ClassVar[tuple[int, ...]]

    @property
    def elements(self) -> list[Element]:
        found, start = [], 0
        for role in self.roles:
            affine_map = self.attributes[f"{role}_map"]
            assert isinstance(affine_map, AffineMap)
            end = start + 1 + affine_map.num_inputs
            found.append(Element(self.operands[start], BoundMap(affine_map, self.operands[start + 1 : end])))
            start = end
        return found

    @property
    def tag_operands(self) -> Sequence[Value]:
        tag, subscripts = self.elements[-1]
        return tag, *subscripts.operands

    @property
    def counts(self) -> Sequence[Value]:
        """The number of elements, and for a strided transfer the stride and the elements per stride."""
        return self.operands[sum(1 + len(subscripts.operands) for _, subscripts in self.elements) :]

    @classmethod
    def read(cls, reader: Reader) -> Self:
        buffers, operands = [], []
        attributes: dict[str, Attribute] = {}
        for role in cls.roles:
            buffer, subscripts = read_element(reader)
            reader.expect(",")
            buffers.append(buffer)
            operands += [buffer, *subscripts.operands]
            attributes[f"{role}_map"] = subscripts.map
        counts = [reader.check_type(count, index) for count in reader.operands()]
        reader.expect(":")
        reader.check_types(buffers, reader.separated(reader.type))
        return cls.create([*operands, *counts], (), attributes)

    def print(self, printer: Printer) -> str:
        elements = ", ".join(print_element(printer, *element) for element in self.elements)
        types = printer.types_of(buffer for buffer, _ in self.elements)
        return f" {elements}, {printer.values(self.counts)} : {types}"

    def verify(self) -> None:
        used = 0
        for role in self.roles:
            if not isinstance(affine_map := self.attributes.get(f"{role}_map"), AffineMap):
                raise self.error(f"requires the affine map '{role}_map'")
            used += 1 + affine_map.num_inputs
        if len(self.operands) - used not in self.count_lengths:
            raise self.error("incorrect number of operands")
        for (role, noun), (buffer, subscripts) in zip(self.roles.items(), self.elements, strict=True):
            if not isinstance(buffer.type, MemRefType):
                raise self.error(f"expected DMA {noun} to be of memref type")
            if not all(is_valid_dim(subscript, scope_of(self)) for subscript in subscripts.operands):
                raise self.error(f"{role} index must be a valid dimension or symbol identifier")


class DmaStart(_Dma, AsyncStart, name="affine.dma_start"):
    roles = {"src": "source", "dst": "destination", "tag": "tag"}  # noqa: RUF012
    count_lengths = (1, 3)

    @property
    def transferred(self) -> Sequence[Value]:
        return [buffer for buffer, _ in self.elements[:2]]

    def effects(self) -> Sequence[Effect]:
        source, destination, tag = (buffer for buffer, _ in self.elements)
        return [Effect(READ, source), Effect(WRITE, destination), Effect(READ | WRITE, tag)]


class DmaWait(_Dma, AsyncWait, name="affine.dma_wait"):
    """Its effects count as unknown, since it completes a write to a buffer that it does not name."""

    roles = {"tag": "tag"}  # noqa: RUF012
    count_lengths = (1,)
