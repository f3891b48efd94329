"""Decodes attributes, types and locations on first use, and holds them to the same rules as those of a text."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar, cast

from payload_ir.ir import attributes, elements, types
from payload_ir.ir.attributes import LocationAttr, StringAttr, SymbolRefAttr
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.location import UNKNOWN, CallSiteLocation, Location, NamedLocation, Source, fuse
from payload_ir.ir.terms import Attribute, Term, Type
from payload_ir.syntax import limits
from payload_ir.syntax.bytecode.encoding import ATTRIBUTE_CODES, SIGNEDNESS, TYPE_CODES, Cursor
from payload_ir.syntax.bytecode.tables import Tables, TermEntry
from payload_ir.syntax.element_reader import check_sparse, dense_from_stored
from payload_ir.syntax.literals import InvalidTerm, check_literal_width
from payload_ir.syntax.term_reader import TermParser
from payload_ir.syntax.term_rules import RULES, Scalable

_Term = TypeVar("_Term", bound=Term)


def expect(cursor: Cursor, term: Term, kind: type[_Term]) -> _Term:
    if not isinstance(term, kind):
        raise cursor.error(f"expected {kind.__name__}, found {type(term).__name__}")
    return term


class _Decoded(NamedTuple):
    term: Term
    depth: int
    length: int
    """In bytes, with the terms inside it written out."""


class TermDecoder:
    def __init__(
        self, tables: Tables, blobs: Sequence[elements.Resource], parser_of: Callable[[Source], TermParser], size: int
    ) -> None:
        """`size` is that of the file."""
        self._tables = tables
        self._blobs = blobs
        self._parser_of = parser_of
        self._decoded: dict[Cursor, _Decoded] = {}
        self._max_length = max(limits.MAX_ALIAS_EXPANSION, limits.ALIAS_EXPANSION_FACTOR * size)
        self._nesting = self._depth = self._length = 0
        """How many terms are being decoded, and what the parts of the innermost one come to so far."""

    def attribute(self, cursor: Cursor, index: int | None = None) -> Attribute:
        entry = cursor.pick(self._tables.attributes, "attribute", index)
        return cast(Attribute, self._term(cursor, entry, is_type=False))

    def type(self, cursor: Cursor, index: int | None = None) -> Type:
        entry = cursor.pick(self._tables.types, "type", index)
        return cast(Type, self._term(cursor, entry, is_type=True))

    def location(self, cursor: Cursor) -> Location:
        return expect(cursor, self.attribute(cursor), LocationAttr).value

    def _term(self, use: Cursor, entry: TermEntry, is_type: bool) -> Term:
        """Entries refer to each other as aliases do, and have the same limits. A cycle runs into that of depth."""
        decoded = self._decoded.get(entry.contents)
        if self._nesting + (decoded.depth if decoded else 0) > limits.MAX_TERM_DEPTH + 1:
            raise use.error(f"types and attributes are nested more than {limits.MAX_TERM_DEPTH} levels deep")
        if decoded is None:
            outer = self._nesting, self._depth, self._length
            self._nesting, self._depth, self._length = self._nesting + 1, 0, entry.contents.remaining
            term = self._decode(entry, is_type)
            decoded = self._decoded[entry.contents] = _Decoded(term, self._depth + 1, self._length)
            self._nesting, self._depth, self._length = outer
        if self._nesting:
            self._depth = max(self._depth, decoded.depth)
            self._grow(use, decoded.length)
        return decoded.term

    def _grow(self, use: Cursor, length: int) -> None:
        self._length += length
        if self._length > self._max_length:
            raise use.error(f"a type or an attribute expands to more than {self._max_length} bytes")

    def _decode(self, entry: TermEntry, is_type: bool) -> Term:
        cursor, what = entry.contents.copy(), "type" if is_type else "attribute"
        if entry.is_binary and entry.dialect != "builtin":
            raise cursor.error(f"the dialect '{entry.dialect}' has its own encoding for this {what}").advise(
                "convert the file to text with a tool that knows the dialect"
            )
        try:
            if not entry.is_binary:
                term = self._from_text(cursor, is_type)
            elif is_type:
                term = self._builtin_type(cursor, cursor.pick(TYPE_CODES, "builtin type"))
            else:
                term = self._builtin_attribute(cursor, cursor.pick(ATTRIBUTE_CODES, "builtin attribute"))
        except InvalidTerm as invalid:
            raise entry.contents.error(invalid.message) from None
        cursor.finish(f"this {what}")
        return term

    def _from_text(self, cursor: Cursor, is_type: bool) -> Term:
        start, text = cursor.copy(), cursor.text()
        try:
            parser = self._parser_of(Source("", text.encode(errors="surrogateescape").decode(errors="replace")))
            term = parser.type() if is_type else parser.attribute()
            if not parser.at_end:
                raise parser.expected("the end")
        except DiagnosticError as error:
            fault = error.diagnostics[0]
            raise start.error(f"{fault.message}, in `{text[:200]}`").advise("; ".join(fault.help)) from None
        return term

    # Types

    def _builtin_type(self, cursor: Cursor, code: str) -> Any:
        type = partial(self.type, cursor)
        match code:
            case "integer":
                width, signedness = divmod(cursor.number(), 4)
                if width > limits.MAX_INTEGER_WIDTH:
                    raise InvalidTerm(f"integer bitwidth is limited to {limits.MAX_INTEGER_WIDTH} bits")
                return types.IntegerType(width, cursor.pick(SIGNEDNESS, "signedness", signedness))
            case "index":
                return types.index
            case "none":
                return types.NoneType()
            case "function":
                return types.FunctionType(cursor.items(self.type), cursor.items(self.type))
            case "complex":
                return RULES["complex"](type())
            case "tuple":
                return types.TupleType(cursor.items(self.type))
            case "tensor" | "encoded_tensor":
                encoding = [self.attribute(cursor)] if code == "encoded_tensor" else [None]
                return RULES["tensor"](_shape(cursor), type(), *encoding)
            case "unranked_tensor":
                return RULES[code](None, type(), None)
            case "memref" | "memref_in_space":
                space = [self.attribute(cursor)] if code == "memref_in_space" else []
                shape, element = _shape(cursor), type()
                return RULES["memref"](shape, element, self._next(cursor, types.Layout), *space)
            case "unranked_memref" | "unranked_memref_in_space":
                space = [] if code == "unranked_memref" else [self.attribute(cursor)]
                return RULES["unranked_memref"](None, type(), *space)
            case "vector":
                return RULES["vector"](_shape(cursor), type())
            case "scalable_vector":
                flags, shape = cursor.blob(), _shape(cursor)
                if len(flags) != len(shape):
                    raise InvalidTerm("expected a vector to say of each size whether it is scalable")
                sizes = tuple(Scalable(size) if flag else size for size, flag in zip(shape, flags, strict=True))
                return RULES["vector"](sizes, type())
        return types.FloatType(code)

    # Attributes

    def _next(self, cursor: Cursor, kind: builtins.type[_Term]) -> _Term:
        return expect(cursor, self.attribute(cursor), kind)

    def _name(self, cursor: Cursor) -> str:
        return self._next(cursor, StringAttr).value

    def _string(self, cursor: Cursor) -> str:
        string = self._tables.string(cursor)
        self._grow(cursor, len(string))
        return string

    def _builtin_attribute(self, cursor: Cursor, code: str) -> Attribute:
        match code:
            case "array":
                return attributes.ArrayAttr(cursor.items(self.attribute))
            case "dictionary":
                entries = cursor.items(lambda _: (self._name(cursor), self.attribute(cursor)))
                if len(named := dict(entries)) < len(entries) or "" in named:
                    raise InvalidTerm("a key of a dictionary is empty or repeated")
                return attributes.DictionaryAttr.of(named)
            case "string":
                return StringAttr(self._string(cursor))
            case "typed_string":
                string, type = self._string(cursor), self.type(cursor)
                return StringAttr(string, None if isinstance(type, types.NoneType) else type)
            case "flat_symbol":
                return SymbolRefAttr(self._name(cursor))
            case "symbol":
                return SymbolRefAttr(self._name(cursor), cursor.items(lambda _: self._next(cursor, SymbolRefAttr).root))
            case "type":
                return attributes.TypeAttr(self.type(cursor))
            case "unit":
                return attributes.UNIT
            case "integer":
                type = self.type(cursor)
                integer = type if isinstance(type, types.IndexType) else expect(cursor, type, types.IntegerType)
                return attributes.IntegerAttr(_bits(cursor, integer), integer)
            case "float":
                real = expect(cursor, self.type(cursor), types.FloatType)
                return attributes.FloatAttr(_bits(cursor, real), real)
            case "distinct":
                return elements.DistinctAttr(self.attribute(cursor), object())
            case "dense_array":
                return _dense_array(self.type(cursor), cursor.number(), cursor.blob())
            case "dense" | "dense_strings" | "dense_resource" | "sparse":
                return self._elements(cursor, code)
        return LocationAttr(self._builtin_location(cursor, code))

    def _elements(self, cursor: Cursor, code: str) -> Attribute:
        type = expect(cursor, self.type(cursor), types.RankedType)
        if not type.is_static or type.element_count > limits.MAX_ELEMENT_COUNT:
            raise InvalidTerm(f"expected a static shape of at most {limits.MAX_ELEMENT_COUNT} elements")
        if code == "dense":
            return dense_from_stored(cursor.blob(), type)
        if code == "dense_resource":
            return elements.DenseResourceAttr(type, cursor.pick(self._blobs, "resource"))
        if code == "dense_strings":
            count = 1 if cursor.number() else type.element_count
            return elements.DenseStringsAttr(type, tuple([self._string(cursor) for _ in cursor.counted(count)]))
        indices, values = self._next(cursor, elements.DenseElementsAttr), self.attribute(cursor)
        if not isinstance(values, elements.DenseElementsAttr | elements.DenseStringsAttr):
            raise InvalidTerm("expected dense values in a sparse constant")
        if indices.type.element is not types.i64 or values.type.element is not type.element:
            raise InvalidTerm("the indices or values of a sparse constant have the wrong type")
        if max(indices.type.element_count, values.type.element_count) > limits.MAX_LISTED_NUMBERS:
            raise InvalidTerm(f"a sparse constant lists more than {limits.MAX_LISTED_NUMBERS} numbers")
        sparse = elements.SparseElementsAttr(type, indices, values)
        check_sparse(sparse)
        return sparse

    def _builtin_location(self, cursor: Cursor, code: str) -> Any:
        match code:
            case "call_site":
                return CallSiteLocation(self.location(cursor), self.location(cursor))
            case "named":
                return NamedLocation(self._name(cursor), self.location(cursor))
            case "fused" | "fused_with_metadata":
                return fuse(cursor.items(self.location), None if code == "fused" else self.attribute(cursor))
            case "file_position":
                return RULES["file"](self._name(cursor), cursor.number(), cursor.number())
            case "file_range":
                name, numbers = self._name(cursor), cursor.items(Cursor.number) or (0,)
                if len(numbers) > 4:
                    raise InvalidTerm("expected at most 4 numbers in a range of a file")
                return RULES["file"](name, *((*numbers[:2], None, numbers[2]) if len(numbers) == 3 else numbers))
        return UNKNOWN


def _shape(cursor: Cursor) -> types.Shape:
    shape = cursor.items(Cursor.signed)
    if any(size < 0 and size != types.DYNAMIC for size in shape):
        raise InvalidTerm("a size is negative")
    return shape


def _bits(cursor: Cursor, type: elements.NumberType) -> int:
    check_literal_width(type)
    if type.width <= 8:
        return cursor.byte() & ((1 << type.width) - 1)
    words = (cursor.signed(),) if type.width <= 64 else cursor.items(Cursor.signed)
    return int.from_bytes(elements.pack_numbers(words, types.i64), "little") & ((1 << type.width) - 1)


def _dense_array(element: Type, count: int, data: bytes) -> Attribute:
    RULES["array"](element)
    assert isinstance(element, types.IntegerType | types.FloatType)
    check_literal_width(element)
    if len(data) != count * elements.number_size(element):
        raise InvalidTerm(f"{len(data)} bytes do not hold {count} elements of '{element}'")
    return attributes.DenseArrayAttr(tuple(elements.unpack_numbers(data, element)), element)
