"""Makes a loop carry its accumulator padded, in place of padding it and cutting it back in every iteration."""

from __future__ import annotations

from payload_ir.analysis.indices.bounds import Size, proves
from payload_ir.analysis.linalg.reductions import combiner_of
from payload_ir.dialects import bufferization, linalg, scf, tensor
from payload_ir.ir.diagnostics import Refusal
from payload_ir.ir.graph import Operation, Use, Value
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.traits import is_pure
from payload_ir.transforms.building.entry_guards import make_safe_to_leave
from payload_ir.transforms.cleanup.licm import invariant_sources, move_before_loop


def pads_accumulator(pad: tensor.Pad) -> bool:
    """Whether it pads a tensor that the loop directly around it carries, or a slice of one."""
    return isinstance(loop := pad.parent, scf.For) and _whole_of(pad) in loop.iter_args


def hoist_accumulator_pad(rewriter: Rewriter, pad: tensor.Pad) -> None:
    """Moves the pad before its loop, and the ops that undo it after the loop.

    for k iter_args(c = init)                 r = for k iter_args(p = pad(init[i]))
      r = matmul(a, b, pad(c[i]))     ->        yield matmul(a, b, p)
      yield insert(unpad(r), c[i])            insert(unpad(r), init[i])
    """
    loop = pad.parent
    assert isinstance(loop, scf.For)
    position = loop.iter_args.index(_whole_of(pad))
    carried, init, result = loop.iter_args[position], loop.inits[position], loop.results[position]
    update = _after_updates(pad.result)
    tail = _way_back(pad, update, Use(loop.body.entry.terminator, position))
    with rewriter.transaction():
        rewriter.replace_uses(carried, init, lambda _: True)
        rewriter.set_operand(tail[0], 0, pad.result)  # for now, so that all the rest can be seen to be invariant
        sources = invariant_sources([pad, *tail], loop)
        if sources is None:
            raise Refusal("it pads another part of a carried tensor in each iteration", pad.location)
        make_safe_to_leave(rewriter, [pad, *sources, *tail], loop)
        move_before_loop(rewriter, [pad, *sources], loop)
        after = rewriter.after(loop)
        for op in tail:
            after.move(op)
        rewriter.replace_uses(result, loop.yielded[position])
        rewriter.set_operand(loop.body.entry.terminator, position, update)
        rewriter.set_operand(tail[0], 0, result)
        rewriter.replace_uses(pad.result, carried, lambda _: True)
        rewriter.set_operand(loop, loop.init_positions[position], pad.result)
        for value in (carried, result):
            rewriter.set_type(value, pad.result_type)


def _whole_of(pad: tensor.Pad) -> Value:
    cut = pad.source.producer
    return cut.source if isinstance(cut, tensor.ExtractSlice) else pad.source


def _after_updates(padded: Value) -> Value:
    """Follows the ops that update each element from its own old value, so that the padding may hold anything."""
    while padded.has_one_use and (use := padded.uses[0]).op.block is padded.block:
        user = use.op
        if isinstance(user, linalg.Structured) and use.position in user.init_positions:
            number = user.init_positions.index(use.position)
            combiner = combiner_of(user, number)
            if user.init_arguments[number].is_used and not (combiner and is_pure(combiner)):
                break
        elif isinstance(user, scf.For) and use.position in user.init_positions:
            number = user.init_positions.index(use.position)
            if _after_updates(user.iter_args[number]).uses != [Use(user.body.entry.terminator, number)]:
                break
        else:
            break
        padded = user.results[number]
    return padded


def _way_back(pad: tensor.Pad, update: Value, end: Use) -> list[Operation]:
    """The ops that cut the padding off again, and put the rest where it came from. Nothing else may see it."""
    cut = pad.source.producer if pad.source is not _whole_of(pad) else None
    tail: list[Operation] = []
    value = update
    while value.has_one_use and (use := value.uses[0]) != end and use.position == 0 and use.op.block is pad.block:
        if not (_puts_back(use.op, pad, cut) if tail else _unpads(use.op, pad)):
            break
        tail.append(use.op)
        value = use.op.results[0]
    insertions = sum(isinstance(op, tensor.InsertSlice) for op in tail)
    if not tail or value.uses != [end] or insertions != (cut is not None):
        raise Refusal(
            "it pads a value that the loop carries, and the loop does more than accumulate into that", pad.location
        )
    for user in (*_whole_of(pad).users, *pad.source.users):
        if user not in (pad, cut, *tail) and not isinstance(user, tensor.Dim):
            raise Refusal("it pads a value that the loop carries, and also uses unpadded", pad.location).note(
                "used here", user.location
            )
    return tail


def _unpads(op: Operation, pad: tensor.Pad) -> bool:
    if not isinstance(op, tensor.ExtractSlice) or op.is_rank_reducing or not op.slice.has_unit_strides:
        return False
    return all(
        proves(offset, "==", low) and proves(size, "==", Size(pad.source, dim))
        for dim, (offset, size, low) in enumerate(zip(op.offsets, op.sizes, pad.low, strict=True))
    )


def _puts_back(op: Operation, pad: tensor.Pad, cut: Operation | None) -> bool:
    if isinstance(op, tensor.InsertSlice):
        return isinstance(cut, tensor.ExtractSlice) and (op.dest, op.slice.folded()) == (cut.source, cut.slice.folded())
    is_copy = isinstance(op, bufferization.MaterializeInDestination | linalg.Copy) and op.operands[1] is pad.source
    return is_copy or isinstance(op, tensor.Cast)
