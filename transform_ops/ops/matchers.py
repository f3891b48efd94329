"""Ops that try named matcher sequences on each op of the payload."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.ir.attributes import SymbolRefAttr
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.graph import Value, types_of
from payload_ir.ir.terms import Type
from payload_ir.schema import Terminator, attribute, flag
from payload_ir.schema.functions import FunctionLike
from payload_ir.schema.kinds import SYMBOL_PATH, array_of
from payload_ir.schema.symbols import Symbols, SymbolUser
from payload_ir.syntax.formats import Directive
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader
from transform_ops.ops.sequences import READONLY, NamedSequence
from transform_ops.schema import (
    Context,
    Definite,
    MatchOp,
    OpHandle,
    Payload,
    Silenceable,
    TransformOp,
    consumes,
    produces,
    reads,
)
from transform_ops.schema.handles import Entity, OpHandleType, same_kind
from transform_ops.schema.signatures import FUNCTIONAL


def _try_matcher(context: Context, matcher: FunctionLike, arguments: Sequence[Payload]) -> list[Payload] | None:
    """What the matcher yields, or None if it does not match."""
    for op in matcher.body.entry.ops:
        if not isinstance(op, MatchOp | Terminator):
            raise Definite("expected operations in the match part to implement MatchOpInterface", op.location)
    try:
        return context.run_block(matcher.body.entry, arguments)
    except Silenceable:
        return None


class CollectMatching(
    TransformOp,
    SymbolUser,
    name="transform.collect_matching",
    syntax="$matcher `in` $target attr-dict `:` functional-type($target, $collected)",
):
    """Gathers what the matcher yields for each op that it accepts. Inner ops come before outer ones."""

    target: OpHandle = reads()
    matcher: SymbolRefAttr = attribute(SYMBOL_PATH)
    collected: Sequence[Value] = produces()

    is_query = True

    def apply(self, context: Context) -> None:
        matcher = context.find_sequence(self, self.matcher)
        collected: list[list[Entity]] = [[] for _ in self.results]
        for op in (op for root in context[self.target] for op in root.walk_post_order()):
            for position, payload in enumerate(_try_matcher(context, matcher, [[op]]) or ()):
                if len(payload) != 1:
                    raise self.silenceable(
                        f"result #{position}, associated with {len(payload)} payload objects, expected 1"
                    )
                collected[position] += payload
        self.set_results(context, collected)

    def verify_symbols(self, symbols: Symbols) -> None:
        matcher = symbols.resolve(self, self.matcher)
        if not isinstance(matcher, NamedSequence):
            raise DiagnosticError(f"unresolved matcher symbol {self.matcher}", self.location)
        inputs, yielded = matcher.function_type.inputs, matcher.function_type.results
        if len(inputs) != 1 or not isinstance(inputs[0], OpHandleType):
            raise self.error("expected the matcher to take one operation handle argument")
        if READONLY not in matcher.argument_attributes(0):
            raise self.error("expected the matcher argument to be marked readonly")
        if len(yielded) != len(self.results):
            raise self.error(
                "expected the matcher to yield as many values as op has results "
                f"({len(self.results)}), got {len(yielded)}"
            )
        if (position := _first_unlike(yielded, types_of(self.results))) is not None:
            raise self.error(f"mismatching type interfaces for matcher result and op result #{position}")


def _first_unlike(left: Sequence[Type], right: Sequence[Type]) -> int | None:
    return next((position for position, pair in enumerate(zip(left, right, strict=True)) if not same_kind(*pair)), None)


def _read_pairs(reader: Reader) -> tuple[list[SymbolRefAttr], list[SymbolRefAttr]]:
    def pair() -> tuple[SymbolRefAttr, SymbolRefAttr]:
        matcher = reader.symbol_name()
        reader.expect("->")
        return SymbolRefAttr(matcher), SymbolRefAttr(reader.symbol_name())

    pairs = reader.separated(pair)
    return [matcher for matcher, _ in pairs], [action for _, action in pairs]


def _print_pairs(printer: Printer, matchers: Sequence[SymbolRefAttr], actions: Sequence[SymbolRefAttr]) -> str:
    pairs = zip(matchers, actions, strict=True)
    return ", ".join(f"\n{printer.indent}    {matcher} -> {action}" for matcher, action in pairs)


class ForeachMatch(
    TransformOp,
    SymbolUser,
    name="transform.foreach_match",
    syntax=f"""oilist(`restrict_root` $restrict_root | `flatten_results` $flatten_results) `in` $target
        (`,` $forwarded_inputs^)? custom<pairs>($matchers, $actions)
        {FUNCTIONAL}""",
):
    """For each op inside the target, inner ones first, applies the action of the first matcher that accepts it."""

    target: OpHandle = consumes()
    forwarded_inputs: Sequence[Value] = reads()
    restrict_root: bool = flag()
    flatten_results: bool = flag()
    matchers: Sequence[SymbolRefAttr] = attribute(array_of(SYMBOL_PATH))
    actions: Sequence[SymbolRefAttr] = attribute(array_of(SYMBOL_PATH))
    updated: OpHandle = produces(hint="updated_root")
    forwarded_outputs: Sequence[Value] = produces()

    pairs = Directive(_read_pairs, _print_pairs)

    @property
    def allows_repeated_handles(self) -> bool:
        return True

    def result_names(self) -> Sequence[str]:
        return ["updated_root", *["yielded"] * len(self.forwarded_outputs)]

    def apply(self, context: Context) -> None:
        references = zip(self.matchers, self.actions, strict=True)
        pairs = [
            (context.find_sequence(self, matcher), context.find_sequence(self, action))
            for matcher, action in references
        ]
        roots, forwarded = context[self.target], [context[handle] for handle in self.forwarded_inputs]
        outputs: list[list[Entity]] = [[] for _ in self.forwarded_outputs]
        failure: Silenceable | None = None
        for op in (op for root in roots for op in root.walk_post_order() if self.restrict_root or op is not root):
            for matcher, action in () if op.erased else pairs:
                if (matched := _try_matcher(context, matcher, [[op], *forwarded])) is None:
                    continue
                yielded, causes = context.run_past_failures(action.body.entry, matched)
                for cause in causes:
                    failure = failure or self.silenceable("actions failed")
                    failure.note(f"failed action: {cause.diagnostics[0].message}", action.location)
                    failure.note("when applied to this matching payload", op.location)
                self._gather(yielded, outputs, action)
                break
        self.set_results(context, [roots, *outputs])
        if failure is not None:
            raise failure

    def _gather(self, yielded: Sequence[Payload], outputs: list[list[Entity]], action: FunctionLike) -> None:
        if not self.flatten_results and any(len(payload) != 1 for payload in yielded):
            raise self.definite(
                f"action @{action.sym_name} has results associated with multiple payload entities, "
                "but flattening was not requested"
            )
        for so_far, payload in zip(outputs, yielded, strict=True):
            so_far += payload

    def verify(self) -> None:
        if len(self.matchers) != len(self.actions):
            raise self.error("expected the same number of matchers and actions")
        if not self.matchers:
            raise self.error("expected at least one match/action pair")

    def verify_symbols(self, symbols: Symbols) -> None:
        for matcher, action in zip(self.matchers, self.actions, strict=True):
            matcher_op = self._resolved(symbols, matcher, "matcher")
            action_op = self._resolved(symbols, action, "action")
            self._verify_arguments(matcher_op)
            self._verify_handover(matcher_op, action_op)
            self._verify_results(action_op)

    def _resolved(self, symbols: Symbols, reference: SymbolRefAttr, role: str) -> NamedSequence:
        found = symbols.resolve(self, reference)
        if not isinstance(found, NamedSequence):
            raise DiagnosticError(f"unresolved {role} symbol {reference}", self.location)
        found.check_annotations(required=True)
        return found

    def _verify_arguments(self, matcher: NamedSequence) -> None:
        operands, takes = types_of(self.operands), matcher.function_type.inputs
        if len(operands) != len(takes):
            raise self._mismatch(
                f"the number of operands ({len(operands)}) doesn't match the number of matcher arguments "
                f"({len(takes)}) for @{matcher.sym_name}",
                matcher,
            )
        for position in filter(matcher.consumes_argument, range(len(takes))):
            raise self._mismatch(f"does not expect matcher symbol to consume its operand #{position}", matcher)
        if (odd := _first_unlike(operands, takes)) is not None:
            raise self._mismatch(
                f"mismatching type interfaces for operand and matcher argument #{odd} of matcher @{matcher.sym_name}",
                matcher,
            )

    def _verify_handover(self, matcher: NamedSequence, action: NamedSequence) -> None:
        matched, wanted = matcher.function_type.results, action.function_type.inputs
        if len(matched) != len(wanted):
            raise self.error(
                "mismatching number of matcher results and action arguments between "
                f"@{matcher.sym_name} ({len(matched)}) and @{action.sym_name} ({len(wanted)})"
            )
        if (odd := _first_unlike(matched, wanted)) is not None:
            raise self.error(f"mismatching type interfaces for matcher result and action argument #{odd}")

    def _verify_results(self, action: NamedSequence) -> None:
        yielded, outputs = action.function_type.results, types_of(self.forwarded_outputs)
        if len(yielded) != len(outputs):
            raise self._mismatch(
                f"the number of action results ({len(yielded)}) for @{action.sym_name} "
                f"doesn't match the number of extra op results ({len(outputs)})",
                action,
            )
        if (odd := _first_unlike(yielded, outputs)) is not None:
            raise self._mismatch(
                f"mismatching type interfaces for action result #{odd} of action @{action.sym_name} and op result",
                action,
            )

    def _mismatch(self, message: str, declaration: NamedSequence) -> DiagnosticError:
        return self.error(message).note("symbol declaration", declaration.location)
