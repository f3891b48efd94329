"""Searches of any graph that is given by the successors of each node. They do not recurse."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

from payload_ir.ir.graph import Block

_Node = TypeVar("_Node", bound=Hashable)


def explore(starts: Iterable[_Node], following: Callable[[_Node], Iterable[_Node]]) -> Iterator[_Node]:
    """The starts and all that follows from them, each once, nearest first."""
    pending = deque(dict.fromkeys(starts))
    seen = set(pending)
    while pending:
        yield (current := pending.popleft())
        for node in following(current):
            if node not in seen:
                seen.add(node)
                pending.append(node)


def reachable_from(starts: Iterable[_Node], following: Callable[[_Node], Iterable[_Node]]) -> dict[_Node, None]:
    """`explore`, as an ordered set."""
    return dict.fromkeys(explore(starts, following))


def blocks_after(start: Block, avoiding: Block | None = None) -> Iterator[Block]:
    """The blocks that control can reach along at least one edge, without entering `avoiding`."""

    def successors(block: Block) -> list[Block]:
        return [successor for successor in block.successors if successor is not avoiding]

    return explore(successors(start), successors)
