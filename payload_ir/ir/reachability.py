"""Searches of any graph that is given by the successors of each node. They do not recurse."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain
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


def post_order(starts: Iterable[_Node], following: Callable[[_Node], Iterable[_Node]]) -> list[_Node]:
    """The same nodes, depth first: each comes after those that follow from it, except where they form a cycle."""
    finished: list[_Node] = []
    seen: set[_Node] = set()
    path: list[tuple[_Node | None, Iterator[_Node]]] = [(None, iter(starts))]
    while path:
        current, later = path[-1]
        if (node := next((each for each in later if each not in seen), None)) is not None:
            seen.add(node)
            path.append((node, iter(following(node))))
        else:
            path.pop()
            if current is not None:
                finished.append(current)
    return finished


def ends_from_each(
    groups: Iterable[Iterable[_Node]], following: Callable[[_Node], Sequence[_Node] | None]
) -> list[list[_Node]]:
    """For each group of starts, the ends that it leads to: the nodes for which `following` gives None.

    What leads to no end is searched once for all the groups.
    """
    starts = [list(group) for group in groups]
    edges: dict[_Node, Sequence[_Node] | None] = {}
    earlier = defaultdict[_Node, list[_Node]](list)
    for node in explore(chain.from_iterable(starts), lambda each: edges[each] or ()):
        edges[node] = following(node)
        for later in edges[node] or ():
            earlier[later].append(node)
    ends = {node for node, later in edges.items() if later is None}
    useful = reachable_from(ends, earlier.__getitem__)
    onward = {node: [later for later in edges[node] or () if later in useful] for node in useful}
    searches = (explore(filter(useful.__contains__, group), onward.__getitem__) for group in starts)
    return [list(filter(ends.__contains__, search)) for search in searches]


def blocks_after(start: Block, avoiding: Block | None = None) -> Iterator[Block]:
    """The blocks that control can reach along at least one edge, without entering `avoiding`."""

    def successors(block: Block) -> list[Block]:
        return [successor for successor in block.successors if successor is not avoiding]

    return explore(successors(start), successors)
