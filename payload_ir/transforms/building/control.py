"""Edits of loops and conditionals that many transforms need."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from payload_ir.dialects import scf, tensor
from payload_ir.ir.graph import Block, Operation, Region, Value, types_of
from payload_ir.rewriting.events import ReplacingOp
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema.interfaces import CountingLoop

Branch = Callable[[Builder], Sequence[Value]]
"""Builds a block, and gives what it yields."""


def only_if(builder: Builder, condition: Value) -> Builder:
    """Inserts an `scf.if` without an else, and gives the place inside it."""
    then = Block(ops=[scf.Yield()])
    builder.insert(scf.If.create([condition], regions=[Region(then), Region()]))
    return builder.rewriter.before(then.terminator)


def choose(builder: Builder, condition: Value, then: Branch, otherwise: Branch) -> Sequence[Value]:
    """An `scf.if` of what the two branches give."""
    conditional = builder.insert(scf.If.of(condition))
    for region, branch in zip(conditional.regions, (then, otherwise), strict=True):
        inside = builder.rewriter.at_end(region.entry)
        values = branch(inside)
        inside.insert(scf.Yield(values=values))
    if not values:
        return ()
    typed = builder.rewriter.rebuild(conditional, types_of(values))
    builder.rewriter.erase(conditional)
    return typed.results


def replace_by_block(rewriter: Rewriter, op: Operation, block: Block, arguments: Sequence[Value] = ()) -> None:
    """Runs one of the op's blocks in its place. What the block yields replaces the results."""
    rewriter.replace(op, rewriter.before(op).inline_body(block, arguments))


def replace_partly(rewriter: Rewriter, op: Operation, new: Operation, values: Mapping[Value, Value]) -> None:
    """Replaces an op by `new`, where only the results in `values` have a counterpart and the others are unused."""
    rewriter.announce(ReplacingOp(op, [values.get(result, result) for result in op.results], new))
    for old, value in values.items():
        rewriter.replace_uses(old, value)
    rewriter.erase(op)


def replace_uses_in(rewriter: Rewriter, region: Region, values: Mapping[Value, Value]) -> None:
    """Replaces the uses inside a region. It walks the region, so the uses elsewhere cost nothing."""
    for op in region.walk() if values else ():
        if not values.keys().isdisjoint(op.operands):
            rewriter.modify(op, operands=[values.get(operand, operand) for operand in op.operands])


def inline_forall(rewriter: Rewriter, loop: scf.Forall, counters: Sequence[Value]) -> None:
    """Replaces the loop by one iteration, whose parallel insertions become ordinary ones."""
    body, builder = loop.body.entry, rewriter.before(loop)
    writes = [loop.writes_into(shared) for shared in loop.iter_args]
    terminator = body.terminator
    builder.inline(body, [*counters, *loop.inits])
    results = []
    for init, insertions in zip(loop.inits, writes, strict=True):
        result = init
        for write in insertions:
            assert isinstance(write, tensor.ParallelInsertSlice)
            result = builder.value(tensor.InsertSlice.of(write.source, result, write.slice))
        results.append(result)
    rewriter.erase(terminator)
    rewriter.replace(loop, results)


def inline_parallel(rewriter: Rewriter, loop: scf.Parallel) -> None:
    """Replaces the loop by its first iteration."""
    builder, reduce = rewriter.before(loop), loop.reduce
    builder.inline(loop.body.entry, loop.lower)
    steps = zip(reduce.reductions, loop.inits, reduce.values, strict=True)
    results = [builder.inline_body(reduction.entry, [init, value])[0] for reduction, init, value in steps]
    rewriter.erase(reduce)
    rewriter.replace(loop, results)


def inits_of(loop: CountingLoop) -> list[Value]:
    return [loop.operands[position] for position in loop.init_positions]


def carry_more(
    rewriter: Rewriter, loop: CountingLoop, inits: Sequence[Value], yielded: Sequence[Value]
) -> CountingLoop:
    """Replaces the loop by one with further carried values, after its own."""
    carrying = rewriter.rebuild(loop, [*loop.result_types, *types_of(inits)], inits=[*inits_of(loop), *inits])
    body = carrying.regions[0].entry
    for init in inits:
        rewriter.add_argument(body, init.type)
    rewriter.modify(body.terminator, operands=[*body.terminator.operands, *yielded])
    rewriter.replace(loop, carrying.results[: len(loop.results)])
    return carrying
