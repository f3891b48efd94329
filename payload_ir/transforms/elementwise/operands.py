"""Removes the operands and results that a generic op can do without."""

from __future__ import annotations

from collections.abc import Collection

from payload_ir.analysis.linalg.coverage import give_all_ranges, writes_each_element_once, writes_every_element
from payload_ir.dialects import linalg, tensor
from payload_ir.dialects.shaped.slices import without_dims
from payload_ir.ir.graph import types_of
from payload_ir.ir.types import TensorType
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.traits import has_no_effects
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.control import replace_partly

ERASE_UNNECESSARY_INPUTS = PatternSet()


def can_drop(op: linalg.Generic, positions: Collection[int]) -> bool:
    """Whether the other operands give each loop its range."""
    return give_all_ranges(without_dims(op.indexing_maps, list(positions)), op.num_loops)


def drop_operands(rewriter: Rewriter, op: linalg.Generic, positions: Collection[int]) -> bool:
    """Replaces an op by one without these operands. Nothing may use their results, nor their elements but to yield."""
    inputs = [operand for at, operand in enumerate(op.inputs) if at not in positions]
    kept = [number for number, at in enumerate(op.init_positions) if at not in positions]
    inits, yielded = [op.inits[number] for number in kept], [op.yielded[number] for number in kept]
    maps = without_dims(op.indexing_maps, list(positions))
    new = rewriter.rebuild(op, types_of(inits if op.results else ()), inputs=inputs, inits=inits, indexing_maps=maps)
    rewriter.modify(new.body.terminator, operands=yielded)
    rewriter.erase_arguments(new.body, positions)
    replace_partly(rewriter, op, new, {op.results[at]: result for at, result in zip(kept, new.results, strict=False)})
    return True


def _spare_inputs(rewriter: Rewriter, op: linalg.Generic) -> list[int]:
    """Those that are not read, and those that repeat an earlier one, which the body now reads instead."""
    spare: list[int] = []
    first: dict[object, int] = {}
    for at, access in enumerate(zip(op.inputs, op.input_maps, strict=True)):
        if not op.body_reads(at) and can_drop(op, [*spare, at]):
            spare.append(at)
        elif first.setdefault(access, at) != at:
            rewriter.replace_uses(op.body.arguments[at], op.body.arguments[first[access]])
            spare.append(at)
    return spare


@ERASE_UNNECESSARY_INPUTS.of(linalg.Generic)
def drop_spare_inputs(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """`generic ins(a, a, unread)` becomes `generic ins(a)`."""
    if not (spare := _spare_inputs(rewriter, op)):
        return rewriter.no_match("it needs each of its inputs")
    return drop_operands(rewriter, op, spare)


@ERASE_UNNECESSARY_INPUTS.of(linalg.Generic)
def read_last_duplicate(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """`generic ins(c) outs(c)` reads the init in place of the input, unless it has overwritten that element before."""
    accesses = list(zip(op.operands, op.indexing_maps, strict=True))
    fresh = [at for at in op.init_positions if not op.results or writes_each_element_once(op, at)]
    last = {accesses[at]: at for at in (*range(len(op.inputs)), *fresh)}
    repeated = [at for at in range(len(op.inputs)) if op.body_reads(at) and last[accesses[at]] != at]
    for at in repeated:
        rewriter.replace_uses(op.body.arguments[at], op.body.arguments[last[accesses[at]]])
    if repeated:
        rewriter.modify(op)
    return bool(repeated) or rewriter.no_match("no input holds the same elements as a later operand")


def drop_spare_operands(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """Besides spare inputs, drops each init whose result is unused or the same as an earlier one."""
    spare = _spare_inputs(rewriter, op)
    first: dict[object, int] = {}
    for number, (result, at) in enumerate(zip(op.results, op.init_positions, strict=False)):
        old, new = op.body.arguments[at], op.yielded[number]
        is_dead = not result.is_used and (not old.is_used or (old is new and old.has_one_use))
        if is_dead and can_drop(op, [*spare, at]):
            spare.append(at)
        elif (
            not old.is_used and first.setdefault(key := (op.operands[at], op.indexing_maps[at], new), number) != number
        ):
            rewriter.replace_uses(result, op.results[first[key]])
            spare.append(at)
    return drop_operands(rewriter, op, spare) if spare else rewriter.no_match("it needs each of its operands")


def skip_unused_accumulation(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """Where a result is unused, `yield f(old, x)` becomes `yield old`."""
    for result, old, new in zip(op.results, op.init_arguments, op.yielded, strict=False):
        step = new.producer
        if result.is_used or step is None or not (old.has_one_use and new.has_one_use and old in step.operands):
            continue
        if len(step.results) == 1 and has_no_effects(step):
            rewriter.replace(step, [old])
            rewriter.modify(op)
            return True
    return rewriter.no_match("no unused result is accumulated")


def write_into_empty(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """An init that is overwritten unread becomes a `tensor.empty`, so that its producer need not run first."""
    overwritten = [
        at
        for at in op.init_positions
        if isinstance(type := op.operands[at].type, TensorType) and type.encoding is None
        if not op.body_reads(at) and writes_every_element(op, at)
        if not isinstance(op.operands[at].producer, tensor.Empty)
    ]
    for at in overwritten:
        rewriter.set_operand(op, at, shapes.empty_like(rewriter.before(op), op.operands[at]))
    return bool(overwritten) or rewriter.no_match("each init is empty, read, or kept in part")
