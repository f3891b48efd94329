"""Which dynamic sizes of a function's arguments must agree, and what its integer arguments are used for.

This only guides the choice of inputs. A wrong guess makes the original program fault, and those inputs are dropped.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from enum import Enum, auto
from functools import partial
from math import prod
from typing import Any

from payload_ir.dialects import affine, bufferization, func, linalg, memref, tensor, vector
from payload_ir.dialects.shaped.reassociation import Expanding
from payload_ir.dialects.shaped.sizes import DimLike
from payload_ir.dialects.shaped.slices import Subset
from payload_ir.ir.affine import AffineExpr, AffineMap
from payload_ir.ir.data_layout import element_stride
from payload_ir.ir.graph import BlockArgument, Operation, Value
from payload_ir.ir.types import DYNAMIC, MemRefType, RankedType, TensorType
from payload_ir.schema import DestinationStyle, Elementwise
from payload_ir.schema.interfaces import Cast, Loop, RegionBranch
from payload_ir.schema.mixed import Mixed, constant_int
from payload_ir.schema.models import ModelTable
from payload_ir.schema.symbols import Symbols

_MAX_DEPTH = 8

Size = Hashable
"""A number, an integer value, or a shaped value with one of its dimensions."""


class Role(Enum):
    START = auto()
    """An index, an offset or a lower bound, which is safest when small."""
    STEP = auto()


SIZING_RULES = ModelTable[Callable[[Any, "Sizing"], None]]()
"""`(op, sizing)` states which sizes the op requires to agree. All the rules of an op apply."""


def dims_of(value: Value) -> list[Size]:
    shape = value.type.shape if isinstance(value.type, RankedType) else ()
    return [(value, dim) if size == DYNAMIC else size for dim, size in enumerate(shape)]


class Sizing:
    def __init__(self, function: func.Func) -> None:
        self._leaders: dict[Size, Size] = {}
        self._formulas: list[tuple[Size, Callable[..., int], Sequence[Size]]] = []
        self._floors: list[tuple[Size, Callable[..., int], Sequence[Size]]] = []
        self._roles: list[tuple[Size, Role]] = []
        self.counters: set[Value] = set()
        """Those of loops with a foreseeable bound. Each stands for its last value."""
        self.symbols = Symbols()
        self.functions = [function]
        """Grows as calls are found."""
        for reached in self.functions:
            for op in reached.walk():
                for rule in SIZING_RULES.all(op):
                    rule(op, self)

    def leader(self, size: Size) -> Size:
        """The same for all sizes that must agree, and a number if they have one."""
        if isinstance(size, Value) and (number := constant_int(size)) is not None:
            return number
        path = []
        while size in self._leaders:
            path.append(size)
            size = self._leaders[size]
        self._leaders.update(dict.fromkeys(path, size))
        return size

    def is_foreseeable(self, item: Mixed) -> bool:
        """Whether its largest value follows from the arguments without running anything."""
        if constant_int(item) is not None or item in self.counters:
            return True
        return isinstance(item, BlockArgument) and isinstance(item.owner.parent, func.Func)

    def equate(self, first: Sequence[Size], second: Sequence[Size]) -> None:
        for left, right in zip(first, second, strict=False):
            follower, leader = sorted((self.leader(left), self.leader(right)), key=lambda size: isinstance(size, int))
            if follower != leader and not isinstance(follower, int):
                self._leaders[follower] = leader

    def match(self, first: Value, second: Value) -> None:
        self.equate(dims_of(first), dims_of(second))

    def derive(self, size: Size, formula: Callable[..., int], *inputs: Size) -> None:
        self._formulas.append((size, formula, inputs))

    def at_least(self, size: Size, formula: Callable[..., int], *inputs: Size) -> None:
        self._floors.append((size, formula, inputs))

    def mark(self, items: Sequence[Mixed], role: Role) -> None:
        self._roles += [(item, role) for item in items if isinstance(item, Value)]

    def role_of(self, size: Size) -> Role | None:
        return next((role for other, role in reversed(self._roles) if self.leader(other) == self.leader(size)), None)

    def solver(
        self, draw: Callable[[Size, Role | None], int], pinned: Mapping[Size, int], *, with_floors: bool = True
    ) -> Callable[[Size], int]:
        """Gives each size a number. `draw` chooses those that nothing settles. Floors make room for accesses."""
        roles = {self.leader(size): role for size, role in self._roles}
        formulas = {self.leader(size): rest for size, *rest in reversed(self._formulas)}
        floors: dict[Size, list[tuple[Callable[..., int], Sequence[Size]]]] = {}
        for size, formula, inputs in self._floors if with_floors else ():
            floors.setdefault(self.leader(size), []).append((formula, inputs))
        fixed = {self.leader(size): number for size, number in pinned.items()}
        chosen: dict[Size, int] = {}

        def solve(size: Size, depth: int = 0) -> int:
            if isinstance(leader := self.leader(size), int):
                return leader
            if leader not in chosen:
                chosen[leader] = draw(leader, roles.get(leader))  # which also ends any cycle
                if leader in fixed:
                    chosen[leader] = fixed[leader]
                elif depth < _MAX_DEPTH:
                    inner = partial(solve, depth=depth + 1)
                    if leader in formulas:
                        formula, inputs = formulas[leader]
                        chosen[leader] = max(formula(*map(inner, inputs)), 0)
                    for formula, inputs in floors.get(leader, ()):
                        chosen[leader] = max(chosen[leader], formula(*map(inner, inputs)))
            return chosen[leader]

        return solve


@SIZING_RULES.of(DimLike)
def _dim(op: DimLike, sizing: Sizing) -> None:
    if op.dimension is not None and op.dimension >= 0:
        sizing.equate([op.result], dims_of(op.source)[op.dimension :])


@SIZING_RULES.of(tensor.Empty, tensor.Splat, tensor.Generate, memref.Alloc, memref.Alloca)
def _sized(op: tensor.Empty | memref.Alloc, sizing: Sizing) -> None:
    sizing.equate(dims_of(op.result), op.sizes)


@SIZING_RULES.of(bufferization.AllocTensor)
def _alloc_tensor(op: bufferization.AllocTensor, sizing: Sizing) -> None:
    if op.copy is not None:
        sizing.match(op.result, op.copy)
    sizing.equate([size for size in dims_of(op.result) if not isinstance(size, int)], op.dynamic_sizes)


@SIZING_RULES.of(Elementwise, Cast, memref.Copy, bufferization.Clone, bufferization.ToTensor, bufferization.ToBuffer)
@SIZING_RULES.of(bufferization.MaterializeInDestination, linalg.Softmax)
def _same_shapes(op: Operation, sizing: Sizing) -> None:
    shaped = [value for value in (*op.operands, *op.results) if isinstance(value.type, RankedType)]
    for value in shaped[1:]:
        sizing.match(shaped[0], value)


@SIZING_RULES.of(DestinationStyle)
def _destination(op: DestinationStyle, sizing: Sizing) -> None:
    for result, use in zip(op.results, op.init_uses, strict=False):
        sizing.match(result, use.value)


@SIZING_RULES.of(RegionBranch)
def _flows(op: RegionBranch, sizing: Sizing) -> None:
    for flow in op.flows():
        for passed, received in zip(flow.passed, flow.inputs, strict=False):
            sizing.match(passed, received)


@SIZING_RULES.of(Loop)
def _loop(op: Loop, sizing: Sizing) -> None:
    for counter, bounds in zip(op.induction_variables, op.bounds or (), strict=False):
        if sizing.is_foreseeable(bounds.upper):
            sizing.counters.add(counter)
            sizing.derive(counter, lambda upper: upper - 1, bounds.upper)
        sizing.mark([bounds.lower], Role.START)
        sizing.mark([bounds.step], Role.STEP)
    for argument, position in zip(op.iter_args, op.init_positions, strict=False):
        sizing.match(argument, op.operands[position])


@SIZING_RULES.of(func.Call)
def _call(op: func.Call, sizing: Sizing) -> None:
    callee = op.resolve(sizing.symbols)
    if not isinstance(callee, func.Func) or callee.is_declaration or callee in sizing.functions:
        return
    sizing.functions.append(callee)
    for passed, received in zip(op.arguments, callee.body.entry.arguments, strict=True):
        sizing.equate([passed, *dims_of(passed)], [received, *dims_of(received)])
    for end in callee.returns[:1]:
        for returned, result in zip(end.operands, op.results, strict=True):
            sizing.match(returned, result)


def _extent(expr: AffineExpr, *ranges: int) -> int:
    return max(expr.evaluate([size - 1 for size in ranges]), expr.evaluate([0] * len(ranges))) + 1


@SIZING_RULES.of(linalg.Structured)
def _structured(op: linalg.Structured, sizing: Sizing) -> None:
    loops = [(op, loop) for loop in range(op.num_loops)]
    for operand, map in zip(op.operands, op.indexing_maps, strict=True):
        for size, expr, loop in zip(dims_of(operand), map.results, map.dim_positions, strict=False):
            if loop is None:
                sizing.at_least(size, partial(_extent, expr), *loops)
            else:
                sizing.equate([size], [loops[loop]])


@SIZING_RULES.of(linalg.Pack, linalg.UnPack)
def _relayout(op: linalg.Pack | linalg.UnPack, sizing: Sizing) -> None:
    packed, unpacked, tiles = dims_of(op.packed), dims_of(op.unpacked), op.tile_of_dim
    sizing.equate(packed[len(unpacked) :], op.tiles)
    sizing.mark(op.tiles, Role.STEP)
    for dim, (size, count) in enumerate(zip(unpacked, op.in_unpacked_order(packed[: len(unpacked)]), strict=True)):
        if dim not in tiles:
            sizing.equate([size], [count])
        elif isinstance(size, int) and isinstance(count, int):
            sizing.derive(tiles[dim], lambda size, count: -(-size // max(count, 1)), size, count)
        elif isinstance(size, int) or not (isinstance(count, int) or _needs_whole_tiles(op)):
            sizing.derive(count, lambda size, tile: -(-size // max(tile, 1)), size, tiles[dim])
        else:
            sizing.derive(size, lambda count, tile: count * tile, count, tiles[dim])


def _needs_whole_tiles(op: Operation) -> bool:
    return isinstance(op, linalg.Pack) and op.padding_value is None


@SIZING_RULES.of(Expanding)
def _expand(op: Expanding, sizing: Sizing) -> None:
    sizing.equate(dims_of(op.result), op.output_shape)
    for size, group in zip(dims_of(op.source), op.reassociation, strict=True):
        sizing.derive(size, lambda *sizes: prod(sizes), *(op.output_shape[dim] for dim in group))


@SIZING_RULES.of(tensor.Concat)
def _concat(op: tensor.Concat, sizing: Sizing) -> None:
    for dim, (total, *parts) in enumerate(zip(*map(dims_of, (op.result, *op.inputs)), strict=True)):
        free = [part for part in parts if not isinstance(part, int)]
        if dim != op.dim:
            sizing.equate(parts, [total] * len(parts))
        elif not isinstance(total, int):
            sizing.derive(total, lambda *sizes: sum(sizes), *parts)
        elif free:
            room = total - sum(part for part in parts if isinstance(part, int))
            for position, part in enumerate(free):
                sizing.equate([part], [(room + position) // len(free)])


@SIZING_RULES.of(tensor.Pad)
def _pad(op: tensor.Pad, sizing: Sizing) -> None:
    for size, padded, low, high in zip(dims_of(op.source), dims_of(op.result), op.low, op.high, strict=True):
        if not isinstance(padded, int):
            sizing.derive(padded, lambda *parts: sum(parts), low, size, high)
            continue
        sizing.mark([low], Role.START)
        free, other = (size, high) if constant_int(high) is not None else (high, size)
        sizing.derive(free, lambda padded, low, other: padded - low - other, padded, low, other)


@SIZING_RULES.of(Subset)
def _subset(op: Subset, sizing: Sizing) -> None:
    sizing.equate(dims_of(op.part), op.part_sizes)
    sizing.mark(op.offsets, Role.START)
    sizing.mark(op.strides, Role.STEP)
    for size, *window in zip(dims_of(op.whole), op.offsets, op.sizes, op.strides, strict=True):
        if all(map(sizing.is_foreseeable, window)):
            sizing.at_least(size, lambda at, count, stride: at + (count - 1) * stride + 1, *window)


@SIZING_RULES.of(memref.Load, memref.Store, tensor.Extract, tensor.Insert, vector.Transfer, vector.Load, vector.Store)
def _access(op: memref.Load | vector.Transfer, sizing: Sizing) -> None:
    indices = op.indices
    base = next(v for v in op.operands if isinstance(v.type, TensorType | MemRefType))
    lanes = [dim.size for dim in op.window] if isinstance(op, vector.Transfer) and op.is_in_bounds else []
    sizing.mark(indices, Role.START)
    for size, at, count in zip(dims_of(base), indices, lanes or [1] * len(indices), strict=False):
        if sizing.is_foreseeable(at):
            sizing.at_least(size, lambda at, count: at + count, at, count)


@SIZING_RULES.of(affine.Load, affine.Store, affine.VectorLoad, affine.VectorStore)
def _affine_access(op: affine.Access, sizing: Sizing) -> None:
    map, operands = op.subscripts
    if all(result.is_pure_affine for result in map.results) and all(sizing.is_foreseeable(it) for it in operands):
        for dim, size in enumerate(dims_of(op.buffer)):
            sizing.at_least(size, partial(_room_for, map, dim), *operands)


def _room_for(map: AffineMap, dim: int, *point: int) -> int:
    return map.evaluate(point)[dim] + 1


@SIZING_RULES.of(memref.View)
def _view(op: memref.View, sizing: Sizing) -> None:
    (view,), (room,) = op.results, dims_of(op.source)
    width = element_stride(view.type_as(MemRefType).element) or 1
    sizing.equate([size for size in dims_of(view) if not isinstance(size, int)], op.dynamic_sizes)
    sizing.at_least(room, lambda shift, *sizes: shift + width * prod(sizes), op.byte_shift, *dims_of(view))
