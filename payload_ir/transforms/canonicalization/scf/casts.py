"""Moves a `tensor.cast` that forgets sizes from before a loop to inside and after it."""

from __future__ import annotations

from collections.abc import Callable

from payload_ir.ir.graph import BlockArgument, Operation, Use
from payload_ir.ir.terms import Type
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.building.control import replace_partly
from payload_ir.transforms.building.shapes import cast


def retype_argument(
    rewriter: Rewriter, argument: BlockArgument, type: Type, where: Callable[[Use], bool] = lambda _: True
) -> None:
    """Changes the type of a block argument. Its users go on seeing the old type, through a cast."""
    old_type = argument.type
    rewriter.set_type(argument, type)
    view = cast(rewriter.at_start(argument.owner), argument, old_type)
    rewriter.replace_uses(argument, view, lambda use: use.op is not view.producer and where(use))


def cast_results_back(rewriter: Rewriter, old: Operation, new: Operation) -> None:
    pairs = zip(old.results, new.results, strict=True)
    builder = rewriter.before(old)
    replace_partly(rewriter, old, new, {result: cast(builder, value, result.type) for result, value in pairs})
