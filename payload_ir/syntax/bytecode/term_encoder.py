"""Numbers attributes, types and locations, and encodes each once: builtin ones in binary, the rest as text."""

from __future__ import annotations

from collections.abc import Iterable

from payload_ir.ir import attributes, elements, types
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.attributes import LocationAttr, StringAttr, SymbolRefAttr
from payload_ir.ir.location import CallSiteLocation, FileLocation, FusedLocation, Location, NamedLocation
from payload_ir.ir.terms import Attribute, Term, Type
from payload_ir.syntax.bytecode.encoding import (
    ATTRIBUTE_CODES,
    SIGNEDNESS,
    TYPE_CODES,
    Emitter,
    Numbering,
    Section,
    zigzag,
)

_Fields = tuple[str, *tuple["int | bytes | list[int]", ...]]
"""The name of a code, and what follows it: numbers, bytes as they are, and lists of numbers after their length."""


class TermEncoder:
    def __init__(self, strings: Numbering[str]) -> None:
        self._strings = strings
        self._numbers: dict[Term, int] = {}
        self._attributes: list[tuple[Emitter, bool]] = []
        self._types: list[tuple[Emitter, bool]] = []
        self.blobs = Numbering[elements.Resource]()

    def __call__(self, term: Term) -> int:
        """Attributes and types are numbered apart."""
        if term not in self._numbers:
            if isinstance(term, Type):
                table, entry = self._types, _entry(term, self._type_fields(term), TYPE_CODES)
            else:
                table, entry = self._attributes, _entry(term, self._attribute_fields(term), ATTRIBUTE_CODES)
            self._numbers[term] = len(table)
            table.append(entry)
        return self._numbers[term]

    def location(self, location: Location) -> int:
        return self(LocationAttr(location))

    def write(self, file: Emitter, builtin: int) -> None:
        """`builtin` is the number of that dialect, under which text may be filed too."""
        sizes, contents = Emitter(), Emitter()
        sizes.numbers(len(self._attributes), len(self._types))
        for table in filter(None, (self._attributes, self._types)):
            sizes.numbers(builtin, len(table))
            for entry, is_binary in table:
                sizes.flagged(len(entry), is_binary)
                contents.extend(entry)
        file.section(Section.TERM_SIZES, sizes)
        file.section(Section.TERMS, contents)

    def _all(self, terms: Iterable[Term]) -> list[int]:
        return [self(term) for term in terms]

    def _name(self, name: str) -> int:
        return self(StringAttr(name))

    def _type_fields(self, type: Type) -> _Fields | None:
        match type:
            case types.IntegerType(width, signedness):
                return "integer", width * 4 + SIGNEDNESS.index(signedness)
            case types.IndexType() | types.NoneType() | types.FloatType() if str(type) in TYPE_CODES:
                return (str(type),)
            case types.FunctionType(inputs, results):
                return "function", self._all(inputs), self._all(results)
            case types.ComplexType(element):
                return "complex", self(element)
            case types.TupleType(members):
                return "tuple", self._all(members)
            case types.UnrankedTensorType(element):
                return "unranked_tensor", self(element)
            case types.UnrankedMemRefType(element, space):
                if space is None:
                    return "unranked_memref", self(element)
                return "unranked_memref_in_space", self(space), self(element)
            case types.RankedType():
                return self._ranked_fields(type, list(map(zigzag, type.shape)), self(type.element))
        return None

    def _ranked_fields(self, type: types.RankedType, shape: list[int], element: int) -> _Fields | None:
        match type:
            case types.TensorType(encoding=None):
                return "tensor", shape, element
            case types.TensorType(encoding=Attribute() as encoding):
                return "encoded_tensor", self(encoding), shape, element
            case types.VectorType(scalable=scalable) if any(scalable):
                return "scalable_vector", len(scalable), bytes(scalable), shape, element
            case types.VectorType():
                return "vector", shape, element
            case types.MemRefType(memory_space=space):
                layout = self(AffineMap.identity(type.rank) if type.layout is None else type.layout)
                if space is None:
                    return "memref", shape, element, layout
                return "memref_in_space", self(space), shape, element, layout
        return None

    def _attribute_fields(self, attribute: Term) -> _Fields | None:
        match attribute:
            case LocationAttr(location):
                return self._location_fields(location)
            case attributes.ArrayAttr(items):
                return "array", self._all(items)
            case attributes.DictionaryAttr(entries):
                pairs = _numbers(number for key, value in entries for number in (self._name(key), self(value)))
                return "dictionary", len(entries), pairs
            case StringAttr(value, type):
                string = self._strings[value]
                return ("string", string) if type is None else ("typed_string", string, self(type))
            case SymbolRefAttr(root, ()):
                return "flat_symbol", self._name(root)
            case SymbolRefAttr(root, nested):
                return "symbol", self._name(root), self._all(map(SymbolRefAttr, nested))
            case attributes.TypeAttr(held):
                return "type", self(held)
            case attributes.UnitAttr():
                return ("unit",)
            case attributes.IntegerAttr(number, integer):
                return "integer", self(integer), _bits(number, integer)
            case attributes.FloatAttr(bits, real):
                return "float", self(real), _bits(bits, real)
            case attributes.DenseArrayAttr(numbers, element):
                data = elements.pack_numbers(numbers, element)
                return "dense_array", self(element), len(numbers), len(data), data
            case elements.DistinctAttr(referenced):
                return "distinct", self(referenced)
            case elements.ElementsAttr():
                return self._elements_fields(attribute, self(attribute.type))
        return None

    def _elements_fields(self, constant: elements.ElementsAttr, type: int) -> _Fields | None:
        match constant:
            case elements.DenseElementsAttr():
                data = constant.stored_data()
                return "dense", type, len(data), data
            case elements.DenseStringsAttr(values=strings):
                return "dense_strings", type, len(strings) == 1, _numbers(self._strings[each] for each in strings)
            case elements.DenseResourceAttr(resource=resource):
                return "dense_resource", type, self.blobs[resource]
            case elements.SparseElementsAttr(indices=indices, values=values):
                return "sparse", type, self(indices), self(values)
        return None

    def _location_fields(self, location: Location) -> _Fields:
        match location:
            case FileLocation(line=line, column=column, end=end):
                if end is None:
                    return "file_position", self._name(location.file), line, column
                return "file_range", self._name(location.file), [line, column, *(end[1:] if end[0] == line else end)]
            case NamedLocation(name, child):
                return "named", self._name(name), self.location(child)
            case CallSiteLocation(callee, caller):
                return "call_site", self.location(callee), self.location(caller)
            case FusedLocation(parts, Attribute() as metadata):
                return "fused_with_metadata", list(map(self.location, parts)), self(metadata)
            case FusedLocation(parts):
                return "fused", list(map(self.location, parts))
        return ("unknown",)


def _numbers(numbers: Iterable[int]) -> bytes:
    encoded = Emitter()
    encoded.numbers(*numbers)
    return bytes(encoded)


def _bits(number: int, type: elements.NumberType) -> int | bytes | list[int]:
    number &= (1 << type.width) - 1
    if type.width <= 8:
        return bytes([number])
    words = [zigzag(number >> shift) for shift in range(0, number.bit_length() or 1, 64)]
    return words[0] if type.width <= 64 else words


def _entry(term: Term, fields: _Fields | None, codes: tuple[str, ...]) -> tuple[Emitter, bool]:
    entry = Emitter()
    if fields is None:
        entry.text(str(term))
        return entry, False
    entry.number(codes.index(fields[0]))
    for field in fields[1:]:
        if isinstance(field, int):
            entry.number(field)
        elif isinstance(field, bytes):
            entry.put(field)
        else:
            entry.items(field)
    return entry, True
