"""Sequences of transforms, named or in place, and calls to them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from payload_ir.ir.attributes import DictionaryAttr, SymbolRefAttr
from payload_ir.ir.diagnostics import Diagnostic, DiagnosticError, Severity
from payload_ir.ir.graph import Block, Operation, Region, Value, types_of
from payload_ir.ir.reachability import explore
from payload_ir.ir.terms import Type
from payload_ir.ir.types import i32
from payload_ir.schema import WRITE, Effect, ImplicitTerminator, ReturnLike, attribute, region, variadic_operand
from payload_ir.schema.functions import CallLike
from payload_ir.schema.kinds import DICTIONARY, SYMBOL_PATH, array_of, numbered_enum
from payload_ir.schema.symbols import Symbols, SymbolTable, resolve_once
from payload_ir.syntax.formats import Directive
from payload_ir.syntax.functions import FunctionSyntax
from transform_ops.checks.structure import check_holds_transforms, check_single_consumers, consuming_uses
from transform_ops.schema import Context, MatchOp, OpHandle, Payload, Related, Relation, TransformOp, produces, reads
from transform_ops.schema.handles import HandleType, OpHandleType, same_kind
from transform_ops.schema.op import ANY_HANDLE

if TYPE_CHECKING:
    from payload_ir.syntax.printer import Printer
    from payload_ir.syntax.reader import Reader

CONSUMED, READONLY = "transform.consumed", "transform.readonly"
FAILURES = numbered_enum("propagate", "suppress", type=i32, first=1)


class Yield(ReturnLike, name="transform.yield", syntax="$handles attr-dict (`:` type($handles)^)?"):
    """Ends a block, and passes handles to the op around it."""

    handles: Sequence[Value] = variadic_operand(ANY_HANDLE)

    def effects(self) -> Sequence[Effect]:
        return ()


class YieldsHandles(TransformOp, ImplicitTerminator):
    """An op whose blocks end in `transform.yield`."""

    terminator_class = Yield


class PossiblyTopLevel(TransformOp):
    """Runs its regions on its first operand or, where it has none, on the payload root."""

    def relations(self) -> Iterable[Related]:
        return [
            (inner, Relation.SAME, outer)
            for inner, outer in zip(self.regions[0].entry.arguments, self.operands, strict=False)
        ]

    def scope(self, context: Context) -> list[Payload]:
        return [context[handle] for handle in self.operands] or [[context.root], *context.extra_bindings]

    def verify(self) -> None:
        if not self.regions:
            raise self.error("expects at least one region")
        if len(self.regions[0].blocks) != 1:
            raise self.error("expects a single-block region")
        arguments = self.regions[0].entry.arguments
        if not arguments:
            raise self.error("expects the entry block to have at least one argument")
        if not isinstance(arguments[0].type, OpHandleType):
            raise self.error(
                "expects the first entry block argument to be of type implementing TransformHandleTypeInterface"
            )
        if self.operands and arguments[0].type is not self.operands[0].type:
            raise self.error("expects the type of the block argument to match the type of the operand")
        if odd := next((argument for argument in arguments if not isinstance(argument.type, HandleType)), None):
            raise self.error(
                "expects trailing entry block arguments to be of type implementing TransformHandleTypeInterface, "
                "TransformValueHandleTypeInterface or TransformParamTypeInterface"
            ).note(f"argument #{odd.position} does not")
        if (outer := self.enclosing(PossiblyTopLevel)) and len(self.operands) != len(arguments):
            raise self.error("expects operands to be provided for a nested op").note(
                "nested in another possible top-level op", outer.location
            )


def _read_bindings(reader: Reader) -> tuple[Value | None, Type | None, list[Value], list[Type]]:
    handles = reader.operands()
    if not handles:
        return None, None, [], []
    reader.expect(":")
    types = reader.separated(reader.type, "()" if reader.peek("(") else "")
    if len(types) != len(handles):
        raise reader.op_error("expected types to be provided for all operands")
    reader.check_types(handles, types)
    return handles[0], types[0], handles[1:], types[1:]


def _print_bindings(printer: Printer, root: Value | None, _: object, extra: Sequence[Value], __: object) -> str:
    if root is None or not extra:
        return printer.typed_values([root] if root else [])
    return f"{printer.values([root, *extra])} : ({printer.types_of([root, *extra])})"


class InlineSequence(
    PossiblyTopLevel,
    YieldsHandles,
    MatchOp,
    name="transform.sequence",
    syntax="""` ` `` custom<bindings>($target, type($target), $extra_bindings, type($extra_bindings))
        (`->` type($yielded)^)? `failures` `(` $failures `)` attr-dict-with-keyword $body""",
):
    """Applies its body in order. It consumes an operand if the body consumes the matching argument."""

    failures: str = attribute(FAILURES, key="failure_propagation_mode")
    target: OpHandle | None = reads()
    extra_bindings: Sequence[Value] = reads()
    yielded: Sequence[OpHandle] = produces()
    body: Region = region()

    default_dialect = "transform"
    bindings = Directive(_read_bindings, _print_bindings)

    def consumed_positions(self) -> Sequence[int]:
        return [a.position for a in self.body.entry.arguments[: len(self.operands)] if consuming_uses(a)]

    def apply(self, context: Context) -> None:
        self.set_results(
            context, context.run_block(self.body.entry, self.scope(context), suppress=self.failures == "suppress")
        )

    def verify(self) -> None:
        if self.target is None and self.extra_bindings:
            raise self.error("does not expect extra operands when used as top-level")
        if self.operands and len(self.operands) != len(self.body.entry.arguments):
            raise self.error("expects as many block arguments as operands")
        if not all(map(same_kind, types_of(self.operands), types_of(self.body.entry.arguments))):
            raise self.error("expects each operand and its block argument to be the same kind of handle")
        if not isinstance(self.body.entry.last, Yield):
            raise self.error("expects to have a terminator in the body")

    def verify_regions(self) -> None:
        check_holds_transforms(self, self.body.entry)
        check_single_consumers(self, self.body.entry)
        terminator = self.body.entry.terminator
        if types_of(terminator.operands) != types_of(self.results):
            raise self.error("expects the types of the terminator operands to match the types of the result").note(
                "terminator", terminator.location
            )


class NamedSequence(FunctionSyntax, name="transform.named_sequence"):
    """A sequence that others call. Each argument is marked `transform.readonly` or `transform.consumed`."""

    allows_public_declaration = True

    def consumes_argument(self, position: int) -> bool:
        return CONSUMED in self.argument_attributes(position)

    def effects(self) -> Sequence[Effect]:
        return [Effect(WRITE)]

    def verify(self) -> None:
        table = self.enclosing(SymbolTable)
        if table is not None and "transform.with_named_sequence" not in table.attributes:
            raise DiagnosticError(
                "expects the parent symbol table to have the 'transform.with_named_sequence' attribute", self.location
            ).note("symbol table operation", table.location)
        if outer := next((op for op in self.ancestors() if isinstance(op, TransformOp | NamedSequence)), None):
            raise DiagnosticError("cannot be defined inside another transform op", self.location).note(
                "ancestor transform op", outer.location
            )
        signature = (*self.function_type.inputs, *self.function_type.results)
        if odd := next((type for type in signature if not isinstance(type, HandleType)), None):
            raise self.error(f"takes and gives only handles and parameters, not '{odd}'")
        if len(self.body.blocks) > 1:
            raise self.error("expects a single-block region")
        if self.body.blocks:
            self._verify_yield(self.body.entry)

    def _verify_yield(self, block: Block) -> None:
        if block.last is None:
            raise DiagnosticError("expected a non-empty body block", self.location)
        if not isinstance(block.last, Yield):
            raise DiagnosticError("expected 'transform.yield' as terminator", self.location).note(
                "terminator", block.last.location
            )
        yielded, declared = types_of(block.last.operands), self.function_type.results
        if len(yielded) != len(declared):
            raise DiagnosticError(
                "expected terminator to have as many operands as the parent op has results", block.last.location
            )
        for position, (actual, expected) in enumerate(zip(yielded, declared, strict=True)):
            if actual is not expected:
                raise DiagnosticError(
                    f"the type of the terminator operand #{position} must match the type of the corresponding "
                    f"parent op result ('{actual}' vs '{expected}')",
                    block.last.location,
                )

    def verify_regions(self) -> None:
        self.check_annotations(required=self.is_declaration)

    def check_annotations(self, *, required: bool) -> None:
        """They are required where a caller depends on them."""
        for position in range(len(self.function_type.inputs)):
            marks = self.argument_attributes(position).keys() & {CONSUMED, READONLY}
            if len(marks) == 2:
                raise DiagnosticError(f"argument #{position} cannot be both readonly and consumed", self.location)
            if required and not marks:
                raise DiagnosticError(
                    "must provide consumed/readonly status for arguments of external or called ops", self.location
                ).advise("--transform-infer-effects adds the annotations")
            if READONLY in marks and self.body.blocks and consuming_uses(self.body.entry.arguments[position]):
                raise DiagnosticError(
                    f"argument #{position} is consumed in the body but is not marked as such", self.location
                )


def needless_consumption(script: Operation) -> Iterator[Diagnostic]:
    """Arguments that cost their callers a handle for nothing."""
    for sequence in script.walk(NamedSequence):
        for argument in () if sequence.is_declaration else sequence.body.entry.arguments:
            if sequence.consumes_argument(argument.position) and not consuming_uses(argument):
                message = f"op argument #{argument.position} is not consumed in the body but is marked as consumed"
                yield Diagnostic(Severity.WARNING, message, sequence.location)


class Include(
    CallLike,
    MatchOp,
    name="transform.include",
    syntax="""$target `failures` `(` $failures `)` `(` $arguments `)` attr-dict
        `:` functional-type($arguments, $yielded)""",
):
    """Calls a named sequence, and consumes the arguments that it marks as consumed."""

    target: SymbolRefAttr = attribute(SYMBOL_PATH)
    failures: str = attribute(FAILURES, key="failure_propagation_mode")
    arguments: Sequence[Value] = reads()
    arg_attrs: Sequence[DictionaryAttr] | None = attribute(array_of(DICTIONARY), default=None)
    res_attrs: Sequence[DictionaryAttr] | None = attribute(array_of(DICTIONARY), default=None)
    yielded: Sequence[Value] = produces()

    @property
    def callee_reference(self) -> SymbolRefAttr:
        return self.target

    def consumed_positions(self) -> Sequence[int]:
        callee = resolve_once(self, self.target)
        if not isinstance(callee, NamedSequence):
            return ()
        return [position for position in range(len(callee.function_type.inputs)) if callee.consumes_argument(position)]

    def apply(self, context: Context) -> None:
        body = context.find_sequence(self, self.target).body.entry
        arguments = [context[handle] for handle in self.arguments]
        self.set_results(context, context.run_block(body, arguments, suppress=self.failures == "suppress"))

    def verify_symbols(self, symbols: Symbols) -> None:
        callee = self.resolve(symbols)
        if not isinstance(callee, NamedSequence):
            raise self.error("does not reference a named transform sequence")
        inputs, results = callee.function_type.inputs, callee.function_type.results
        if len(inputs) != len(self.arguments):
            raise self.error("incorrect number of operands for callee")
        for position, (expected, actual) in enumerate(zip(inputs, types_of(self.arguments), strict=True)):
            if expected is not actual:
                raise self.error(
                    f"operand type mismatch: expected operand type '{expected}', "
                    f"but provided '{actual}' for operand number {position}"
                )
        if len(results) != len(self.results):
            raise self.error("incorrect number of results for callee")
        for result, declared in zip(self.results, results, strict=True):
            if not same_kind(result.type, declared):
                raise self.error(
                    f"type of result #{result.position} must implement the same transform dialect interface "
                    "as the corresponding callee result"
                )
        callee.check_annotations(required=True)
        self._check_not_recursive(callee, symbols)

    def _check_not_recursive(self, callee: NamedSequence, symbols: Symbols) -> None:
        def included(sequence: Operation) -> list[NamedSequence]:
            called = (include.resolve(symbols) for include in sequence.walk(Include))
            return [each for each in called if isinstance(each, NamedSequence)]

        caller = self.enclosing(NamedSequence)
        for sequence in explore([callee], included) if symbols.leads_to_cycle(callee, included) else ():
            if caller is not None and caller in included(sequence):
                error = DiagnosticError("recursion not allowed in named sequences", sequence.location)
                raise error if sequence is caller else error.note("operation on recursion stack", caller.location)
