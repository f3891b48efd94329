"""Loops over handles, and alternatives with rollback."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from payload_ir.ir.graph import Region, Value, types_of
from payload_ir.schema import IsolatedFromAbove, flag, region, variadic_region
from transform_ops.checks.structure import consuming_uses
from transform_ops.ops.sequences import PossiblyTopLevel, YieldsHandles
from transform_ops.schema import Context, OpHandle, Related, Relation, Silenceable, consumes, produces, reads
from transform_ops.schema.handles import Entity, brief


class Foreach(
    YieldsHandles,
    name="transform.foreach",
    syntax="""$targets oilist(`with_zip_shortest` $with_zip_shortest) `:` type($targets) (`->` type($gathered)^)?
        $body attr-dict""",
):
    """Runs its body once for each op, value or parameter of its operands. It consumes an operand if the body does."""

    targets: Sequence[Value] = reads()
    with_zip_shortest: bool = flag()
    gathered: Sequence[Value] = produces()
    body: Region = region()

    repeats = True

    def relations(self) -> Iterable[Related]:
        return [(one, Relation.SUBSET, each) for one, each in zip(self.body.entry.arguments, self.targets, strict=True)]

    def consumed_positions(self) -> Sequence[int]:
        return [a.position for a in self.body.entry.arguments[: len(self.targets)] if consuming_uses(a)]

    def apply(self, context: Context) -> None:
        payloads = [context[target] for target in self.targets]
        for target, payload in zip(self.targets, payloads, strict=True):
            if len(payload) != len(payloads[0]) and not self.with_zip_shortest:
                origin = brief(target.producer) if target.producer else f"argument #{target.position}"
                raise self.silenceable(
                    f"prior targets' payload size ({len(payloads[0])}) "
                    f"differs from payload size ({len(payload)}) of target {origin}"
                )
        gathered: list[list[Entity]] = [[] for _ in self.results]
        for entities in zip(*payloads, strict=False):
            yielded = context.run_block(self.body.entry, [[entity] for entity in entities])
            for so_far, payload in zip(gathered, yielded, strict=True):
                so_far += payload
        self.set_results(context, gathered)

    def verify(self) -> None:
        arguments = self.body.entry.arguments
        if len(arguments) != len(self.targets):
            raise self.error("expects the same number of targets as the body has block arguments")
        if types_of(arguments) != types_of(self.targets):
            raise self.error(
                "expects co-indexed targets and the body's block arguments to have the same op/value/param type"
            )

    def verify_regions(self) -> None:
        yielded = self.body.entry.terminator.operands
        if len(yielded) != len(self.results):
            raise self.error("expects the same number of results as the yield terminator has operands")
        if types_of(yielded) != types_of(self.results):
            raise self.error("expects co-indexed results and yield operands to have the same op/value/param type")


class Alternatives(
    PossiblyTopLevel,
    YieldsHandles,
    IsolatedFromAbove,
    name="transform.alternatives",
    syntax="($target^ `:` type($target))? (`->` type($yielded)^)? attr-dict-with-keyword $choices",
):
    """Applies the first region that succeeds. What a failed one did to the payload is undone."""

    target: OpHandle | None = consumes()
    yielded: Sequence[OpHandle] = produces()
    choices: Sequence[Region] = variadic_region()

    def apply(self, context: Context) -> None:
        scopes = [context.root] if self.target is None else context[self.target]
        for scope in scopes:
            if scope.contains(self):
                raise self.definite("scope must not contain the transforms being applied").note("scope", scope.location)
            if not isinstance(scope, IsolatedFromAbove):
                raise self.definite("only isolated-from-above ops can be alternative scopes").note(
                    "scope", scope.location
                )
        reasons = []
        for choice in self.choices:
            try:
                with context.rewriter.transaction():
                    yielded = context.run_block(choice.entry, [scopes])
            except Silenceable as failure:
                reasons.append(failure.diagnostics[0])
            else:
                return self.set_results(context, yielded)
        verdict = self.silenceable("all alternatives failed")
        for number, reason in enumerate(reasons):
            verdict.advise(f"alternative #{number}: {reason.message}")
        raise verdict

    def verify_regions(self) -> None:
        for choice in self.choices:
            if types_of(choice.entry.arguments) != types_of(self.choices[0].entry.arguments[:1]):
                raise self.error("expects each region to take the scope as its one argument")
            if types_of(choice.entry.terminator.operands) != types_of(self.results):
                raise self.error("expects terminator operands to have the same type as results of the operation").note(
                    "terminator", choice.entry.terminator.location
                )
