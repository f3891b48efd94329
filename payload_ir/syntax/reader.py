"""Reads ops, blocks and regions, and offers the pieces from which an op reads its custom syntax."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence

from payload_ir.ir.attributes import DictionaryAttr
from payload_ir.ir.diagnostics import DiagnosticError, did_you_mean
from payload_ir.ir.graph import Block, BlockArgument, Operation, Region, UnregisteredOp, Value
from payload_ir.ir.location import UNKNOWN, FileLocation, Location, Source
from payload_ir.ir.terms import Attribute, Type
from payload_ir.ir.types import FunctionType
from payload_ir.lazy import lazy_pattern
from payload_ir.schema.conformity import check_result_kind
from payload_ir.schema.op import Op
from payload_ir.schema.registry import Registry
from payload_ir.schema.traits import ImplicitTerminator
from payload_ir.syntax.custom import has_custom_syntax, read_custom
from payload_ir.syntax.limits import MAX_LINES, MAX_OPS, MAX_REGION_DEPTH
from payload_ir.syntax.line_cache import LINE, MAX_CACHED_LINES, CachedLine, abstract
from payload_ir.syntax.scanner import GAP, token_pattern
from payload_ir.syntax.scopes import NAME_SUFFIX, UNSTATED, VALUE_NAME, BlockNames, ValueNames
from payload_ir.syntax.spellings import SPELLINGS
from payload_ir.syntax.term_reader import TermParser

_VALUE_NAME = token_pattern(VALUE_NAME)
_VALUE_USE = lazy_pattern(f"({VALUE_NAME}){GAP}(?:#([0-9]{{1,9}}){GAP})?", re.ASCII)
_LABEL = token_pattern(rf"\^{NAME_SUFFIX}")


class Argument:
    """A block argument that an op's syntax names before its region, such as an induction variable."""

    def __init__(
        self,
        name: str,
        offset: int,
        location: Location,
        type: Type = UNSTATED,
        attributes: dict[str, Attribute] | None = None,
    ) -> None:
        self.name = name
        self.offset = offset
        self.location = location
        self.type = type
        self.attributes = attributes or {}


def _check_size(source: Source) -> None:
    start = FileLocation(Source(source.name), source.first_line, 1)
    if source.text.count("\n") > MAX_LINES:
        raise DiagnosticError(f"the input has more than {MAX_LINES} lines", start)


def _locate_terminators(op: Operation, location: Location) -> None:
    for region in op.regions:
        for block in region.blocks:
            if block.last is not None and block.last.location is UNKNOWN:
                block.last.location = location


class Reader(TermParser):
    def __init__(self, source: Source, registry: Registry, allow_unregistered: bool) -> None:
        _check_size(source)
        super().__init__(source, registry, allow_unregistered)
        self._values = ValueNames(self)
        self._labels = [BlockNames(self)]
        self._default_dialect = "builtin"
        self._op_classes: dict[tuple[str, str], tuple[str, type[Op]]] = {}
        self._cached_lines: dict[Hashable, CachedLine] = {}
        self._op_offset = self._op_count = 0
        self._irregularities = 0
        """Counts what keeps a line out of the cache: upgrades, further ops and stated locations."""
        self._current_block = Block()
        self.results_as_written: dict[Operation, Sequence[Value]] = {}
        """For the ops whose older spelling has the results in another order."""
        self.named_results = 0
        """How many results the text names for the op that was last begun."""

    def top_level_block(self) -> Block:
        """Reads the whole text."""
        block = self._current_block
        while not self.at_end:
            if not self.top_level_definition():
                block.append(self.operation())
        self._labels[0].finish()
        self._values.finish()
        self.check_location_aliases()
        return block

    # Ops

    def operation(self) -> Operation:
        self._op_count += 1
        if self._op_count > MAX_OPS:
            raise self.error(f"the input has more than {MAX_OPS} ops")
        line = LINE.match(self.text, self.offset)
        if line is None:
            return self._new_operation()
        key, named = abstract(line, self._values.visible, self._default_dialect)
        cached = self._cached_lines.get(key)
        if cached is None:
            return self._new_operation() if key is None else self._read_and_cache(line, key, named)
        op = cached.make(named, self.source.locate(line.start("op")))
        if result := line["result"]:
            self._values.define(result, op.results, self.offset)
        self.offset = line.end()
        return op

    def _read_and_cache(self, line: re.Match[str], key: Hashable, named: list[Value]) -> Operation:
        """Reads an op, and remembers it if its line says all there is to it."""
        irregularities, expansion = self._irregularities, self._aliases.expansion
        op = self._new_operation()
        if (
            isinstance(op, Op)
            and not (op.regions or op.successors)
            and set(op.operands) == set(named)
            and self._irregularities == irregularities
            and self._worth_remembering(line, expansion)
        ):
            if len(self._cached_lines) == MAX_CACHED_LINES:
                self._cached_lines.clear()
            self._cached_lines[key] = CachedLine(op, named)
        return op

    def _new_operation(self) -> Operation:
        start, outer_offset, outer_dialect = self.offset, self._op_offset, self._default_dialect
        groups = []
        if self.text.startswith("%", start):
            groups = self.separated(self._result_group)
            self.expect("=")
        self._op_offset, location = self.offset, self.source.locate(self.offset)
        self.named_results = named = sum([count for _, count, _ in groups]) if groups else 0
        spelling, op = self._generic_operation() if self.text.startswith('"', self.offset) else self._custom_operation()
        written = len(op.results)
        if isinstance(op, Op) and (spelling in SPELLINGS.upgrades or op.name in SPELLINGS.upgrades):
            op = self._upgraded(op, spelling)
        op.location = location
        if stated := self.optional_location():
            op.location = stated
            self._irregularities += 1
        self._op_offset, self._default_dialect = outer_offset, outer_dialect
        if op.regions and isinstance(op, ImplicitTerminator):
            _locate_terminators(op, location)
        if groups:
            self._check_result_count(named, len(op.results) if named > written else written, start)
            self._name_results(op, groups)
        return op

    def _result_group(self) -> tuple[str, int, int]:
        offset = self.offset
        name = self._value_name()
        count = self.integer() if self.accept(":") else 1
        if count < 1:
            raise self.error("expected named operation to have at least 1 result", offset)
        return name, count, offset

    def _check_result_count(self, named: int, defined: int, start: int) -> None:
        if not defined:
            raise self.error("cannot name an operation with no results", start)
        if named != defined:
            raise self.error(f"operation defines {defined} results but was provided {named} to bind", start)

    def _name_results(self, op: Operation, groups: list[tuple[str, int, int]]) -> None:
        position, results = 0, self.results_as_written.get(op, op.results)
        for name, count, offset in groups:
            self._values.define(name, results[position : position + count], offset)
            position += count

    def _custom_operation(self) -> tuple[str, Operation]:
        """The full name as it is written, and the op."""
        name = self.optional_keyword()
        if name is None:
            raise self.expected("an operation")
        key = self._default_dialect, name
        if key not in self._op_classes:
            self._op_classes[key] = self._find_custom(name)
        spelling, kind = self._op_classes[key]
        self._default_dialect = kind.default_dialect
        if spelling in SPELLINGS.syntaxes:
            return spelling, self._read_any_syntax(kind, spelling)
        return spelling, read_custom(kind, self)

    def _read_any_syntax(self, kind: type[Op], spelling: str) -> Op:
        """Where none fits, the error is the one that came furthest, and today's on a tie."""
        start, count, failures = self.offset, self._op_count, []
        for read in (read_custom, *SPELLINGS.syntaxes[spelling]):
            try:
                return read(kind, self)
            except DiagnosticError as failure:
                if self._op_count != count:
                    raise
                failures.append((self.offset, failure))
                self.offset = start
        raise max(failures, key=lambda failure: failure[0])[1]

    def _upgraded(self, op: Op, spelling: str) -> Op:
        self._irregularities += 1
        for name in dict.fromkeys((spelling, op.name)):
            for upgrade in SPELLINGS.upgrades.get(name, ()):
                op = upgrade(op, self) or op
        return op

    def op_class(self, name: str) -> type[Op]:
        kind: type[Op] | None = self.registry.find("op", name)
        assert kind is not None, f"no op is named {name}"
        return kind

    def precede(self, op: Operation) -> Value:
        """Puts an op before the one that is being read, and gives its result."""
        self._irregularities += 1
        return self._current_block.append(op).results[0]

    def _find_custom(self, name: str) -> tuple[str, type[Op]]:
        qualified = f"{self._default_dialect}.{name}"
        candidates = [name, qualified] if "." in name else [qualified]
        older = [spelling for spelling in (name, qualified, f"std.{name}") if spelling in SPELLINGS.names]
        # `constant` in a function is func.constant today, and was any constant.
        for spelling in (*older, *candidates):
            kind: type[Op] | None = self.registry.find("op", SPELLINGS.names.get(spelling, spelling))
            if kind is not None:
                if not has_custom_syntax(kind):
                    raise self.op_error(f"'{spelling}' has no custom assembly form")
                return spelling, kind
        self._check_not_reserved(*candidates)
        raise self.op_error(f"custom op '{name}' is unknown").advise(
            did_you_mean(candidates[0], self.registry.names("op"))
            or "print the file with --mlir-print-op-generic, and read it with --allow-unregistered-dialect"
        )

    def _generic_operation(self) -> tuple[str, Operation]:
        name = self.string()
        kind: type[Op] | None = self.registry.find("op", SPELLINGS.names.get(name, name))
        if kind is None:
            self.check_unregistered(name)
        operands = self.operands("()")
        successors = self.separated(self.successor, "[]") if self.peek("[") else []
        properties = None
        if self.accept("<"):
            properties = self.attribute()
            self.expect(">")
        regions = self.separated(self.region, "()") if self.peek("(") else []
        attributes = self.attr_dict()
        self.expect(":")
        start, signature = self.offset, self.function_type()
        if len(operands) != len(signature.inputs):
            expected = f"{len(operands)} operand type{'s' * (len(operands) != 1)}"
            raise self.error(f"expected {expected} but had {len(signature.inputs)}", start)
        self.check_types(operands, signature.inputs)
        if kind is None:
            unregistered = UnregisteredOp.create(operands, signature.results, attributes, regions, successors)
            unregistered.name, unregistered.properties = name, properties
            return name, unregistered
        if properties is not None:
            if not isinstance(properties, DictionaryAttr):
                raise self.op_error(f"invalid properties {properties} for op {name}: expected a dictionary")
            attributes |= properties.as_dict()
        attributes = kind.definition.stored_defaults | attributes
        op = kind.create(operands, signature.results, attributes, regions, successors)
        if properties is None:
            for upgrade in SPELLINGS.generic_upgrades:
                upgrade(op, self)
        return name, op

    def _check_not_reserved(self, *names: str) -> None:
        for name in filter(self.registry.reserved.__contains__, names):
            raise self.op_error(f"'{name}' is an op of MLIR 22 that transform-opt does not support").advise(
                "docs/ops.md lists the supported ops; run this step with mlir-opt, or add the op as a plugin"
            )

    def check_unregistered(self, name: str) -> None:
        self._check_not_reserved(name)
        dialect = name.partition(".")[0]
        if not name:
            raise self.op_error("empty operation name is invalid")
        if name.startswith("test."):
            return  # as in mlir-opt, this dialect takes any op
        if "." in name and self.registry.has_dialect(dialect):
            raise self.op_error(f"unregistered operation '{name}' found in dialect ('{dialect}')").advise(
                did_you_mean(name, self.registry.names("op"))
            )
        if not self.allow_unregistered:
            raise self.op_error(f"operation '{name}' belongs to an unregistered dialect").advise(
                "pass --allow-unregistered-dialect to carry it through untouched"
            )

    def op_location(self) -> Location:
        """Of the op that is being read."""
        return self.source.locate(self._op_offset)

    def op_error(self, message: str) -> DiagnosticError:
        """An error at the name of the op that is being read."""
        return DiagnosticError(message, self.op_location())

    # Operands and their types

    def operand(self) -> Value:
        """The value itself. One that is defined further down has no type until `check_type` states it."""
        found = _VALUE_USE.match(self.text, self.offset)
        if found is None:
            raise self.expected("SSA operand")
        start, self.offset = found.span()
        name, position = found.groups()
        return self._values.use(name, int(position) if position else 0, start)

    def operand_named(self, name: str, offset: int) -> Value:
        """For a use such as `%a` or `%a#1` that has been scanned already."""
        base, _, position = name.partition("#")
        return self._values.use(base, int(position or 0), offset)

    def operands(self, brackets: str = "") -> list[Value]:
        """Any number. A comma that no operand follows is left unread."""
        if brackets:
            return self.separated(self.operand, brackets)
        values = []
        resume = self.offset
        while self.text.startswith("%", self.offset):
            values.append(self.operand())
            resume = self.offset
            if not self.accept(","):
                break
        self.offset = resume
        return values

    def check_type(self, value: Value, type: Type) -> Value:
        """Holds an operand to the type that the text states or implies for it."""
        if value.type is UNSTATED:
            value.type = type
        elif value.type is not type:
            check_result_kind(value, type)
            name = self._values.name_of(value)
            use = re.compile(re.escape(name) + r"(?![\w$.-])").search(self.text, self._op_offset, self.offset + 1)
            raise self.error(
                f"use of value '{name}' expects different type than prior uses: '{type}' vs '{value.type}'",
                use.start() if use else self._op_offset,
            ).note("prior use here", value.location if value.block else None)
        return value

    def check_types(self, values: Sequence[Value], types: Sequence[Type]) -> None:
        if len(values) != len(types):
            raise self.op_error(f"number of operands and types do not match: got {len(values)} and {len(types)}")
        for position, value in enumerate(values):
            if value.type is not types[position]:
                self.check_type(value, types[position])

    def typed_operands(self) -> list[Value]:
        """`%a, %b : t, u`, or nothing."""
        if values := self.operands():
            self.expect(":")
            self.check_types(values, self.separated(self.type))
        return values

    def types(self) -> list[Type]:
        """Any number."""
        first = self.optional_type()
        return [] if first is None else [first, *(self.separated(self.type) if self.accept(",") else ())]

    def result_types(self) -> list[Type]:
        """`-> t`, `-> (t, u)`, or nothing."""
        if not self.accept("->"):
            return []
        return self.separated(self.type, "()") if self.peek("(") else [self.type()]

    def function_type(self) -> FunctionType:
        start = self.offset
        found = self.type()
        if not isinstance(found, FunctionType):
            raise self.error("expected function type", start)
        return found

    def attr_dict(self, *, keyword: bool = False) -> dict[str, Attribute]:
        """`{...}` or `attributes {...}`, or nothing."""
        present = self.accept("attributes") if keyword else self.text.startswith("{", self.offset)
        return self.dictionary() if present and not self.peek("{-#") else {}

    # Regions

    def successor(self) -> Block:
        offset = self.offset
        label = self.match(_LABEL)
        if label is None:
            raise self.expected("block name")
        return self._labels[-1].use(label, offset)

    def _value_name(self) -> str:
        name = self.match(_VALUE_NAME)
        if name is None:
            raise self.expected("SSA identifier")
        return name

    def argument(self, type: Type | None = UNSTATED, *, attributes: bool = False) -> Argument:
        """`%name`, whose type is given now or set later; with `type=None`, `%name: type`."""
        offset = self.offset
        name, location = self._value_name(), self.source.locate(offset)
        if type is None:
            self.expect(":")
            type = self.type()
        found = self.attr_dict() if attributes else {}
        return Argument(name, offset, self.optional_location() or location, type, found)

    def assignments(self) -> tuple[list[Argument], list[Value]]:
        """`(%argument = %value, ...)`. Give both their types with `type_assignments`."""

        def assignment() -> tuple[Argument, Value]:
            argument = self.argument()
            self.expect("=")
            return argument, self.operand()

        pairs = self.separated(assignment, "()")
        return [argument for argument, _ in pairs], [value for _, value in pairs]

    def type_assignments(self, arguments: Sequence[Argument], values: Sequence[Value], types: Sequence[Type]) -> None:
        self.check_types(values, types)
        for argument, type in zip(arguments, types, strict=True):
            argument.type = type

    def region(self, arguments: Sequence[Argument] = ()) -> Region:
        if len(self._labels) > MAX_REGION_DEPTH:
            raise self.error(f"regions are nested more than {MAX_REGION_DEPTH} deep")
        self.expect("{")
        region, outer_values = Region(), len(self._values.visible)
        self._labels.append(BlockNames(self))
        if arguments and self.text.startswith("^", self.offset):
            raise self.error("invalid block name in region with named arguments")
        if arguments or not (self.peek("^") or self.peek("}")):
            self._block(region, Block(), arguments)
        while not self.accept("}"):
            self._labelled_block(region)
        self._labels.pop().finish()
        self._values.keep_first(outer_values)
        return region

    def _labelled_block(self, region: Region) -> None:
        offset = self.offset
        label = self.match(_LABEL)
        if label is None:
            raise self.expected("block name")
        block = self._labels[-1].define(label, offset)
        arguments = self.separated(lambda: self.argument(None), "()") if self.peek("(") else []
        self.expect(":")
        self._block(region, block, arguments)

    def _block(self, region: Region, block: Block, arguments: Sequence[Argument]) -> None:
        region.link(block, len(region.blocks))
        values: list[BlockArgument] = []
        for argument in arguments:
            values.append(BlockArgument(argument.type, len(values), block, argument.location))
            self._values.define(argument.name, values[-1:], argument.offset)
        block.arguments = tuple(values)
        outer, self._current_block = self._current_block, block
        while not self.text.startswith(("}", "^"), self.offset):
            block.link(self.operation(), None)
        self._current_block = outer
