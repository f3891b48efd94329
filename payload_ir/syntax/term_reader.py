"""Reads types, attributes and locations. A text that was read before costs one regex match and one lookup."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from payload_ir.ir.affine import AffineExpr, AffineMap
from payload_ir.ir.attributes import (
    FALSE,
    TRUE,
    UNIT,
    ArrayAttr,
    DictionaryAttr,
    LocationAttr,
    OpaqueAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
)
from payload_ir.ir.diagnostics import DiagnosticError, did_you_mean
from payload_ir.ir.elements import DenseResourceAttr, DistinctAttr
from payload_ir.ir.floats import FLOAT_FORMATS
from payload_ir.ir.location import UNKNOWN, Location, Source
from payload_ir.ir.terms import Attribute, Term, Type
from payload_ir.ir.types import (
    DYNAMIC,
    FloatType,
    FunctionType,
    IntegerType,
    MemRefType,
    NoneType,
    OpaqueType,
    RankedType,
    ShapedType,
    TensorType,
    f64,
    i64,
    index,
)
from payload_ir.lazy import lazy_pattern
from payload_ir.schema.registry import Kind, Registry
from payload_ir.syntax import term_tokens as tokens
from payload_ir.syntax.element_reader import read_dense, read_sparse
from payload_ir.syntax.limits import MAX_ELEMENT_COUNT, MAX_INTEGER_WIDTH
from payload_ir.syntax.literals import NUMBER, NUMBER_OR_BOOLEAN, InvalidTerm, natural, scalar_attribute
from payload_ir.syntax.resources import Blobs, ExternalResources, read_resources
from payload_ir.syntax.scanner import STRING, Scanner, token_pattern
from payload_ir.syntax.spellings import SPELLINGS
from payload_ir.syntax.term_aliases import SIGIL_NAME, Aliases
from payload_ir.syntax.term_grammar import TokenReaders, term_grammar
from payload_ir.syntax.term_tokens import DeclaredNames, ValueNames, ValueUse


def _angled(depth: int) -> str:
    """Text in angle brackets, nested up to `depth` deep."""
    inner = f"|{_angled(depth - 1)}" if depth > 1 else ""
    return rf'<(?:[^<>"-]++|->?|{STRING}{inner})*+>'


# Only a guess at where a term ends: a text is remembered once reading it has ended at the same place.
_EXTENT = token_pattern(rf"(?!dense|sparse)[#!]?[A-Za-z_][\w$.-]*+(?:{_angled(3)})?+(?!<)")
_PLAIN_SHAPED = token_pattern(r"(tensor|memref)<((?:[1-9][0-9]{0,8}x|\?x)*+)(index|b?f16|f32|f64|i[1-9][0-9]?)>")
_MAX_REMEMBERED_EXPANSION = 4096

_WORD = lazy_pattern(r"[A-Za-z_][\w$.]*+", re.ASCII)
_INTEGER_TYPE = lazy_pattern(r"([su]?)i([0-9]+)")
_SIGIL_NAME = lazy_pattern(SIGIL_NAME, re.ASCII)
_NUMBER = token_pattern(NUMBER)
_NUMBER_OR_BOOLEAN = token_pattern(NUMBER_OR_BOOLEAN)
_LONE_VALUE = lazy_pattern(rf"{tokens.VALUE_USE}[,\])]", re.ASCII)
_BODY_PART = lazy_pattern(rf'{STRING}|->|{SIGIL_NAME}(?!<)|[][<>(){{}}"]', re.ASCII)
_PRETTY_BODY = lazy_pattern(r"[A-Za-z][\w.]*+(?:<.*>)?", re.ASCII | re.DOTALL)
_CLOSERS = {"<": ">", "[": "]", "(": ")", "{": "}"}

_PLAIN_TYPES: dict[str, Type] = {"index": index, "none": NoneType()} | {word: FloatType(word) for word in FLOAT_FORMATS}
_PLAIN_ATTRIBUTES: dict[str, Attribute] = {"true": TRUE, "false": FALSE, "unit": UNIT}
_TYPE_RULES = frozenset({"tensor", "memref", "vector", "complex", "tuple"})
_ATTRIBUTE_RULES = frozenset({"strided", "array", "affine_map", "affine_set"})


class TermParser(Scanner):
    def __init__(self, source: Source, registry: Registry, allow_unregistered: bool) -> None:
        super().__init__(source)
        self.registry = registry
        self.allow_unregistered = allow_unregistered
        self.resources: ExternalResources = {}
        """What other tools keep in the file. A blob travels inside the attributes that use it."""
        self._blobs = Blobs()
        self._location_fault: DiagnosticError | None = None
        self._distinct: dict[int, DistinctAttr] = {}
        self._aliases = Aliases(self, lambda sigil: self.type() if sigil == "!" else self.attribute())
        self._types: dict[str, Type] = {}
        self._attributes: dict[str, Attribute] = {}
        self._tokens: TokenReaders = {
            "SIZE": ("", partial(tokens.optional_size, self)),
            "SCALABLE_SIZE": ("", partial(tokens.optional_scalable_size, self)),
            "NO_RANK": ("", partial(tokens.optional_no_rank, self)),
            "TYPE": ("non-function type", self.optional_type),
            "ATTRIBUTE": ("attribute value", self.optional_attribute),
            "LOCATION": ("location instance", self._location_instance),
            "STRING": ("location instance", lambda: self.string() if self.peek('"') else None),
            "NUMBER": ("integer or floating point literal", partial(self.match, _NUMBER_OR_BOOLEAN)),
            "NATURAL": ("integer", partial(tokens.optional_natural, self)),
            "STRIDE": ("a 64-bit signed integer or '?'", partial(tokens.optional_stride, self)),
        }

    def top_level_definition(self) -> bool:
        """Takes an alias definition or a `{-# ... #-}` section, if one comes next."""
        if self.peek("{-#"):
            read_resources(self, self._blobs, self.resources)
            return True
        return self._aliases.read_definition()

    # Types

    def type(self) -> Type:
        type = self.optional_type()
        if type is None:
            raise self.expected("non-function type")
        return type

    def optional_type(self) -> Type | None:
        extent = None if self._aliases.defining else _EXTENT.match(self.text, self.offset)
        if extent and (type := self._types.get(extent[1])):
            self.offset = extent.end()
            return type
        expansion = self._aliases.expansion
        type = self._aliases.nested(self._new_type)
        if type and extent and self._worth_remembering(extent, expansion):
            self._types[extent[1]] = type
        return type

    def _worth_remembering(self, extent: re.Match[str], expansion_before: int) -> bool:
        """A text that holds large aliases is read each time, so that each use counts towards their limit."""
        if self.source.has_cuts(*extent.span()):
            return False  # two strings that were cut may start alike
        return self.offset == extent.end() and self._aliases.expansion - expansion_before < _MAX_REMEMBERED_EXPANSION

    def _next_word(self) -> str:
        word = _WORD.match(self.text, self.offset)
        return word[0] if word else ""

    def _new_type(self) -> Type | None:
        start, word = self.offset, self._next_word()
        if word in _TYPE_RULES:
            type: Type = self._plain_shaped_type() or term_grammar().read("type", self, self._tokens)
            return type
        if word in _PLAIN_TYPES:
            return _PLAIN_TYPES[self.keyword()]
        if integer := _INTEGER_TYPE.fullmatch(word):
            if natural(integer[2]) > MAX_INTEGER_WIDTH:
                raise self.error(f"integer bitwidth is limited to {MAX_INTEGER_WIDTH} bits")
            self.seek(start + len(word))
            return IntegerType(natural(integer[2]), "s" if word[0] == "s" else "u" if word[0] == "u" else "")
        if self.peek("("):
            return self._function_type()
        if self.peek("!"):
            term = self._named_term("type")
            assert isinstance(term, Type)
            return term
        return None

    def _plain_shaped_type(self) -> Type | None:
        """Most new types are just sizes and a number type, and need no grammar."""
        found = _PLAIN_SHAPED.match(self.text, self.offset)
        if found is None:
            return None
        self.offset = found.start(4)
        element, self.offset = self.type(), found.end()
        shape = tuple([DYNAMIC if size == "?" else int(size) for size in found[3].split("x")[:-1]])
        return TensorType(shape, element) if found[2] == "tensor" else MemRefType(shape, element)

    def _function_type(self) -> FunctionType:
        inputs = self.separated(self.type, "()")
        if not self.accept("->"):
            raise self.expected("'->' in function type")
        results = self.separated(self.type, "()") if self.peek("(") else [self.type()]
        return FunctionType(tuple(inputs), tuple(results))

    # Attributes

    def attribute(self, type: Type | None = None) -> Attribute:
        """With `type` given, a literal has that type and no `: type` follows it."""
        attribute = self.optional_attribute(type)
        if attribute is None:
            raise self.expected("attribute value")
        return attribute

    def optional_attribute(self, type: Type | None = None) -> Attribute | None:
        start = self.offset
        extent = _EXTENT.match(self.text, start) if type is None and not self._aliases.defining else None
        if extent and self.text.startswith(":", extent.end()):
            extent = None
        if extent and (attribute := self._attributes.get(extent[1])):
            self.offset = extent.end()
            return attribute
        expansion = self._aliases.expansion
        try:
            if literal := self.match(_NUMBER):
                return scalar_attribute(literal, self._literal_type(type) or (f64 if "." in literal else i64))
            attribute = self._aliases.nested(lambda: self._new_attribute(type))
        except InvalidTerm as invalid:
            at = self.text.find(invalid.culprit, start, self.offset) if isinstance(invalid.culprit, str) else start
            raise self.error(invalid.message, max(at, start)) from None
        if attribute and extent and self._worth_remembering(extent, expansion):
            self._attributes[extent[1]] = attribute
        return attribute

    def _literal_type(self, given: Type | None) -> Type | None:
        return given or (self.type() if self.accept(":") else None)

    def _annotation(self, given: Type | None) -> Type | None:
        """The type of a string or an opaque attribute, for which `none` means the same as no type."""
        type = self._literal_type(given)
        return None if isinstance(type, NoneType) else type

    def _new_attribute(self, type: Type | None) -> Attribute | None:
        match self._next_word() or self.text[self.offset : self.offset + 1]:
            case '"':
                return StringAttr(self.string(), self._annotation(type))
            case "[":
                return ArrayAttr(tuple(self.separated(self.attribute, "[]")))
            case "{":
                return DictionaryAttr.of(self.dictionary())
            case "@":
                return self._symbol_reference()
            case "#":
                term = self._named_term("attribute", type)
                assert isinstance(term, Attribute)
                return term
            case "dense" | "sparse" | "dense_resource":
                return self._elements(partial(self._elements_type, type))
            case "distinct":
                return self._distinct_attribute()
            case "loc":
                return LocationAttr(self._location_in_parentheses(self._location_instance))
            case word if word in _PLAIN_ATTRIBUTES:
                return _PLAIN_ATTRIBUTES[self.keyword()]
            case word if word in _ATTRIBUTE_RULES:
                return self._attribute_rule("attribute")
            case word if word in SPELLINGS.attributes:
                return SPELLINGS.attributes[word](self)
        found = self.optional_type()
        return TypeAttr(found) if found else None

    def bare_affine_map(self) -> AffineMap:
        """Reads `(i, j) -> (j, i)`, without `affine_map<...>` around it."""
        found = self._attribute_rule("bare_map")
        assert isinstance(found, AffineMap)
        return found

    def _attribute_rule(self, rule: str) -> Attribute:
        names = DeclaredNames(self)
        readers = {
            "NEW_DIM": ("bare identifier", names.new_dim),
            "NEW_SYMBOL": ("bare identifier", names.new_symbol),
            "IDENTIFIER": ("affine expression", names.use),
        }
        attribute: Attribute = term_grammar().read(rule, self, {**readers, **self._tokens})
        return attribute

    def dictionary(self) -> dict[str, Attribute]:
        entries: dict[str, Attribute] = {}

        def read_entry() -> None:
            start = self.offset
            key = self.string() if self.peek('"') else self.optional_keyword()
            if not key:
                raise self.expected("attribute name") if key is None else self.error("expected valid attribute name")
            if key in entries:
                raise self.error(f"duplicate key '{key}' in dictionary attribute", start)
            entries[key] = self.attribute() if self.accept("=") else UNIT

        self.separated(read_entry, "{}")
        return entries

    def _symbol_reference(self) -> SymbolRefAttr:
        root, nested = self.symbol_name(), []
        while self.accept("::"):
            nested.append(self.symbol_name())
        return SymbolRefAttr(root, tuple(nested))

    def _elements(self, read_type: Callable[[], RankedType]) -> Attribute:
        keyword = self.keyword()
        if keyword != "dense_resource":
            return read_dense(self, read_type) if keyword == "dense" else read_sparse(self, read_type)
        self.expect("<")
        resource = self._blobs[self.name()]
        self.expect(">")
        return DenseResourceAttr(read_type(), resource)

    def _elements_type(self, given: Type | None) -> RankedType:
        start, type = self.offset, self._literal_type(given)
        if type is None:
            raise self.expected("':'")
        if not isinstance(type, ShapedType):
            raise self.error("elements literal must be a shaped type", start)
        if not isinstance(type, RankedType) or not type.is_static:
            raise self.error("elements literal type must have static shape", start)
        if type.element_count > MAX_ELEMENT_COUNT:
            raise self.error(f"a constant is limited to {MAX_ELEMENT_COUNT} elements", start)
        return type

    def _distinct_attribute(self) -> DistinctAttr:
        start = self.offset
        self.expect("distinct")
        self.expect("[")
        number = tokens.optional_natural(self)
        if number is None or number >= 2**64:
            raise self.error("expected distinct ID to be an unsigned 64-bit integer", start)
        self.expect("]")
        self.expect("<")
        value = UNIT if self.peek(">") else self.attribute()
        self.expect(">")
        if number not in self._distinct:
            self._distinct[number] = DistinctAttr(value, object())
        if (previous := self._distinct[number].value) is not value:
            raise self.error(f"referenced attribute does not match previous definition: {previous}", start)
        return self._distinct[number]

    # Aliases and the terms of dialects

    def _named_term(self, kind: Kind, type: Type | None = None) -> Term:
        """Reads `#alias`, `#dialect.mnemonic<...>` or `#dialect<mnemonic ...>`, or the same with `!`."""
        start, found = self.offset, _SIGIL_NAME.match(self.text, self.offset)
        if found is None:
            raise self.error(f"invalid {kind} identifier")
        name = found[0]
        self.seek(found.end())
        if "." not in name and not self.text.startswith("<", found.end()):
            return self._aliases.use(name, start)
        dialect = name[1:].partition(".")[0]
        if not (self.registry.has_dialect(dialect) or self.registry.find(kind, self._mnemonic(name[1:]))):
            text = self._opaque_text(name, start)
            return OpaqueType(text) if kind == "type" else OpaqueAttr(text, self._annotation(type))
        if "." in name:
            return self._dialect_term(kind, name[1:], start)
        self.expect("<")
        term = self._dialect_term(kind, f"{dialect}.{self.keyword()}", start)
        self.expect(">")
        return term

    def _mnemonic(self, name: str) -> str:
        """It may stand inside the angle bracket that comes next."""
        inner = None if "." in name else _WORD.match(self.text, self.offset + 1)
        return f"{name}.{inner[0]}" if inner else name

    def _dialect_term(self, kind: Kind, mnemonic: str, start: int) -> Term:
        definition = self.registry.find(kind, mnemonic)
        if definition is None:
            dialect, _, name = mnemonic.partition(".")
            error = self.error(f"unknown {kind} `{name}` in dialect `{dialect}`", start)
            raise error.advise(did_you_mean(mnemonic, self.registry.names(kind)))
        term: Term = definition.read(self)
        return term

    def _opaque_text(self, name: str, start: int) -> str:
        dialect, dot, body = name[1:].partition(".")
        if not self.allow_unregistered:
            error = self.error(f"'{name}' belongs to the unregistered dialect '{dialect}'", start)
            raise error.advise("pass --allow-unregistered-dialect to keep it as written")
        if not _WORD.fullmatch(dialect):
            raise self.error(f"invalid dialect namespace '{dialect}'", start)
        if self.text.startswith("<", start + len(name)):
            angled = self._opaque_body()
            body = body + angled if dot else angled[1:-1]
        return f"{name[0]}{dialect}.{body}" if _PRETTY_BODY.fullmatch(body) else f"{name[0]}{dialect}<{body}>"

    def _opaque_body(self) -> str:
        """Balanced text in angle brackets. Aliases in it are written out, since their names do not survive."""
        start, pieces, closers = self.offset, [], []
        for part in _BODY_PART.finditer(self.text, start):
            token = part[0]
            if token in self._aliases:
                pieces += [self.source.written(start, part.start()), str(self._aliases.use(token, part.start()))]
                start = part.end()
            elif token in _CLOSERS:
                closers.append(_CLOSERS[token])
            elif len(token) == 1 and token != closers.pop():
                raise self.error(f"unbalanced '{token}' character in pretty dialect name", part.start())
            if not closers:
                self.seek(part.end())
                return "".join(pieces) + self.source.written(start, part.end())
        raise self.error("unbalanced '<' character in pretty dialect name")

    # Locations

    def optional_location(self) -> Location | None:
        """Reads the `loc(...)` after an op or an argument, whose alias may be defined later in the file."""
        present = self.text.startswith("loc", self.offset) and self.peek("loc")
        return self._location_in_parentheses(self._trailing_location) if present else None

    def _location_in_parentheses(self, read: Callable[[], Location]) -> Location:
        self.expect("loc")
        self.expect("(")
        location = read()
        self.expect(")")
        return location

    def _trailing_location(self) -> Location:
        start, name = self.offset, _SIGIL_NAME.match(self.text, self.offset)
        if name is None or name[0][0] != "#" or "." in name[0]:
            return self._location_instance()
        self.seek(name.end())
        if self._location_fault is None:
            try:
                if term := self._aliases.use_deferred(name[0]):
                    return self._as_location(term, start)
                self._location_fault = self.error("operation location alias was never defined", start)
            except DiagnosticError as fault:
                self._location_fault = fault
        return UNKNOWN

    def check_location_aliases(self) -> None:
        """Call at the end of the text. Any other fault goes first, since it may be why an alias was not found."""
        if self._location_fault is not None:
            raise self._location_fault

    def _location_instance(self) -> Location:
        start = self.offset
        if self.peek("#"):
            return self._as_location(self.attribute(), start)
        location: Location = self._aliases.nested(lambda: term_grammar().read("location", self, self._tokens))
        return location

    def _as_location(self, term: Term, offset: int) -> Location:
        if not isinstance(term, LocationAttr):
            raise self.error(f"expected location, but found '{term}'", offset)
        return term.value

    # Subscripts

    def affine_exprs_of_values(self, brackets: str) -> tuple[AffineMap, list[ValueUse], list[ValueUse]]:
        """Reads `[%i + 1, symbol(%n)]`, or with no `brackets` one bare expression: a map, its dims and its symbols."""
        names = ValueNames(self)

        def read_expr() -> AffineExpr:
            if _LONE_VALUE.match(self.text, self.offset) and (lone := names.use()):
                return lone
            readers = {"IDENTIFIER": ("affine expression", names.use), "NATURAL": self._tokens["NATURAL"]}
            expr: AffineExpr = term_grammar().read("subscript", self, readers)
            return expr

        results = self.separated(read_expr, brackets) if brackets else [read_expr()]
        return AffineMap(len(names.dims), len(names.symbols), tuple(results)), names.dims, names.symbols
