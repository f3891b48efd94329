"""Dynamic sizes that reach several whole tiles and a partial one, which the small sizes of other trials never do.

scf.for %i = 0 to %n step 32      ->      try %n = 81, 49 and 64
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from math import prod

from payload_ir.analysis.indices.bounds import constant_value
from payload_ir.dialects import affine, arith, func, index, linalg, llvm
from payload_ir.execution.equivalence.influence import Influence, Knob
from payload_ir.execution.equivalence.inputs import InputGenerator
from payload_ir.execution.equivalence.recipes import Pin
from payload_ir.execution.equivalence.settings import Function
from payload_ir.execution.equivalence.sizing import Role, Size, Sizing, dims_of
from payload_ir.ir.affine import AffineBinary, AffineConstant, AffineKind
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import IndexType, IntegerType, i1
from payload_ir.schema.interfaces import Loop
from payload_ir.schema.mixed import Mixed, constant_int

_LARGEST_TILE = 1 << 12
_MOST_POINTS = 1 << 25
_DIVISIONS = (
    *(arith.DivSI, arith.DivUI, arith.CeilDivSI, arith.CeilDivUI, arith.FloorDivSI, arith.RemSI, arith.RemUI),
    *(index.DivS, index.DivU, index.CeilDivS, index.CeilDivU),
)


def pins_for_tiles(generator: InputGenerator, versions: Iterable[Function]) -> list[dict[Knob, Pin]]:
    """Each size alone, and then all together, since a peeled loop's main body needs a whole tile in every dimension."""
    tiles: defaultdict[Knob, set[int]] = defaultdict(set)
    if knobs := _size_knobs(generator):
        for version in versions:
            for sizes, found in _tiled_sizes(generator, version):
                for knob in knobs if sizes is None else filter(knobs.__contains__, map(generator.sizing.leader, sizes)):
                    tiles[knob].update(found)
    trials = [{knob: Pin(_ragged(each, whole=2))} for knob, each in tiles.items()]
    if len(tiles) > 1:
        trials.append({knob: Pin(_ragged(each, whole=1)) for knob, each in tiles.items()})
    trials.append({knob: Pin(2 * max(each)) for knob, each in tiles.items()})
    return [pins for pins in trials if pins and prod(pin.number for pin in pins.values()) <= _MOST_POINTS]


def _ragged(tiles: set[int], whole: int) -> int:
    """The partial tile is over half full, so that it holds whole and partial tiles of the inner levels."""
    return next(size for size in count(whole * max(tiles) + max(tiles) // 2 + 1) if all(size % it for it in tiles))


def _size_knobs(generator: InputGenerator) -> dict[Knob, None]:
    """The dynamic sizes of the arguments, and the integers that may be counts."""
    sizing = generator.sizing
    integers = (it for it in generator.parameters if isinstance(it.type, IndexType | IntegerType) and it.type is not i1)
    counts = (sizing.leader(it) for it in integers if sizing.role_of(it) not in (Role.START, Role.STEP))
    return {size: None for size in (*generator.extents, *counts) if not isinstance(size, int)}


def _tiled_sizes(original: InputGenerator, version: Function) -> Iterator[tuple[list[Size] | None, set[int]]]:
    """Tile sizes, each with the original's sizes that they may divide. None stands for all, as in lowered code."""
    if not isinstance(version, func.Func):
        yield from ((None, tiles) for op in version.walk() if (tiles := _tiles_of(op)))
        return
    sizing, parameters = Sizing(version), version.body.entry.arguments
    ops = [(op, tiles) for function in sizing.functions for op in function.walk() if (tiles := _tiles_of(op))]
    counterparts: defaultdict[Knob, list[Size]] = defaultdict(list)
    for new, old in zip(parameters, original.parameters, strict=False):
        counterparts[new].append(old)
        for size, old_size in zip(dims_of(new), dims_of(old), strict=False):
            counterparts[sizing.leader(size)].append(old_size)
    extents = (sizing.leader(size) for parameter in parameters for size in dims_of(parameter))
    knobs = Influence(sizing, parameters, extents).on([op for op, _ in ops])
    for op, tiles in ops:
        if isinstance(op, arith.AddI):
            yield None, tiles
        else:
            sizes = [sizing.leader(size) for size in dims_of(op.unpacked)] if isinstance(op, linalg.Pack) else []
            yield [size for knob in (*knobs.get(op, ()), *sizes) for size in counterparts[knob]], tiles


def _tiles_of(op: Operation) -> set[int]:
    numbers = (item if isinstance(item, int) else _number(item) for item in _strides_of(op))
    return {number for number in numbers if number is not None and 1 < number <= _LARGEST_TILE}


def _number(value: Value) -> int | None:
    return constant_value(value) if isinstance(value.type, IndexType) else constant_int(value)


def _strides_of(op: Operation) -> Sequence[Mixed]:
    """The numbers by which an op steps through a range, or divides one."""
    if isinstance(op, affine.For):
        return [op.step]
    if isinstance(op, Loop):
        return [bounds.step for bounds in op.bounds or ()]
    if isinstance(op, affine.Apply | affine.Min | affine.Max):
        terms = (term for result in op.map.results for term in result.walk() if isinstance(term, AffineBinary))
        divisors = (term.rhs for term in terms if term.kind not in (AffineKind.ADD, AffineKind.MUL))
        return [divisor.value for divisor in divisors if isinstance(divisor, AffineConstant)]
    if isinstance(op, linalg.Pack):
        return op.tiles
    if isinstance(op, _DIVISIONS) or (isinstance(op, arith.AddI | llvm.Add) and _is_counter(op.operands[0])):
        return [op.operands[1]]
    return []


def _is_counter(value: Value) -> bool:
    """Whether it may be the counter of a loop that has been lowered to blocks."""
    return value.producer is None and value.block is not None and not value.block.is_entry
