"""What all structured ops share: a nest of loops, one map from the loops into each operand, and a scalar body."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.ir.affine import AffineDim, AffineMap
from payload_ir.ir.graph import Block, BlockArgument, Region, Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import DYNAMIC, AnyMemRefType, AnyTensorType, MemRefType, Shape, ShapedType, TensorType, index
from payload_ir.schema import (
    READ,
    WRITE,
    DestinationStyle,
    Effect,
    ImplicitTerminator,
    Op,
    Pure,
    RecursiveEffects,
    ReturnLike,
    attribute,
    region,
    result_of,
    variadic_operand,
    variadic_result,
)
from payload_ir.schema.constraints import SHAPED, TENSOR
from payload_ir.schema.kinds import AFFINE_MAP, I64, array_of
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader

PARALLEL, REDUCTION = "parallel", "reduction"
MAPS = array_of(AFFINE_MAP)


def shape_of(operand: Value) -> Shape:
    """Empty for a scalar. A vector counts as one, since the body gets it whole."""
    return operand.type.shape if isinstance(operand.type, TensorType | MemRefType) else ()


def scalar_type(operand: Value) -> Type:
    """The type in which the body sees an operand."""
    return operand.type.element if isinstance(operand.type, TensorType | MemRefType) else operand.type


class Yield(ReturnLike, Pure, CustomSyntax, name="linalg.yield"):
    values: Sequence[Value] = variadic_operand()

    @classmethod
    def read(cls, reader: Reader) -> Yield:
        values, attributes = reader.operands(), reader.attr_dict()
        if values:
            reader.expect(":")
            reader.check_types(values, reader.types())
        return cls(values=values, attributes=attributes)

    def print(self, printer: Printer) -> str:
        if not self.values:
            return printer.attr_dict(self)
        return f" {printer.values(self.values)}{printer.attr_dict(self)} : {printer.types_of(self.values)}"

    def verify(self) -> None:
        inits = _structured_parent(self).inits
        if len(self.values) != len(inits):
            raise self.error(
                f"expected number of yield values ({len(self.values)}) to match "
                f"the number of inits / outs operands of the enclosing LinalgOp ({len(inits)})"
            )
        for number, (value, init) in enumerate(zip(self.values, inits, strict=True), 1):
            if value.type is not scalar_type(init):
                raise self.error(
                    f"type of yield operand {number} ('{value.type}') doesn't match "
                    f"the element type of the enclosing linalg.generic op ('{scalar_type(init)}')"
                )


class Index(Pure, name="linalg.index", syntax="$dim attr-dict `:` type($result)"):
    """The counter of one loop of the structured op around it."""

    dim: int = attribute(I64.where("whose minimum value is 0", lambda dim: dim >= 0))
    result: Value = result_of(index)

    def verify(self) -> None:
        count = _structured_parent(self).num_loops
        if self.dim >= count:
            raise self.error(
                f"expected dim ({self.dim}) to be lower than the number of loops ({count}) of the enclosing LinalgOp"
            )


def _structured_parent(op: Op) -> Structured:
    if not isinstance(parent := op.parent, Structured):
        raise op.error("expected parent op with LinalgOp interface")
    return parent


class Structured(DestinationStyle, RecursiveEffects, ImplicitTerminator):
    """Runs `body` at each point of a nest of loops, on the element of each operand that its indexing map picks.

    What the body yields is stored into the inits. Operands, indexing maps and body arguments correspond by position.
    """

    inputs: Sequence[Value] = variadic_operand()
    inits: Sequence[Value] = variadic_operand(SHAPED)
    outputs: Sequence[Value] = variadic_result(TENSOR)
    region: Region = region("at most one")

    terminator_class = Yield

    @property
    def indexing_maps(self) -> Sequence[AffineMap]:
        raise NotImplementedError

    @property
    def iterator_types(self) -> Sequence[str]:
        """PARALLEL or REDUCTION, for each loop."""
        return [PARALLEL] * len(shape_of(self.inits[0])) if self.inits else []

    # Loops

    @property
    def num_loops(self) -> int:
        return len(self.iterator_types)

    @property
    def parallel_dims(self) -> list[int]:
        return [dim for dim, kind in enumerate(self.iterator_types) if kind == PARALLEL]

    @property
    def reduction_dims(self) -> list[int]:
        return [dim for dim, kind in enumerate(self.iterator_types) if kind == REDUCTION]

    def dims_spanned_by(self, loop: int) -> list[tuple[Value, int]]:
        """Each operand and dimension of it that one loop alone runs over. The first gives the loop its range."""
        return [
            (operand, dim)
            for operand, map in zip(self.operands, self.indexing_maps, strict=True)
            for dim, position in enumerate(map.dim_positions)
            if position == loop
        ]

    @property
    def static_loop_ranges(self) -> Shape:
        """DYNAMIC where the dimension that gives a loop its range is, even if another operand knows more."""
        sources = (self.dims_spanned_by(loop)[0] for loop in range(self.num_loops))
        return tuple(shape_of(operand)[dim] for operand, dim in sources)

    @property
    def has_dynamic_shape(self) -> bool:
        return any(DYNAMIC in shape_of(operand) for operand in self.operands)

    @property
    def has_only_projected_permutations(self) -> bool:
        return all(map.is_projected_permutation for map in self.indexing_maps)

    # Operands

    @property
    def init_positions(self) -> range:
        return range(len(self.inputs), len(self.operands))

    @property
    def input_maps(self) -> Sequence[AffineMap]:
        return self.indexing_maps[: len(self.inputs)]

    @property
    def init_maps(self) -> Sequence[AffineMap]:
        return self.indexing_maps[len(self.inputs) :]

    def infer_result_types(self) -> Sequence[Type]:
        return [init.type for init in self.inits if isinstance(init.type, TensorType)]

    # The body

    @property
    def body(self) -> Block:
        return self.regions[0].entry

    @property
    def input_arguments(self) -> Sequence[BlockArgument]:
        return self.body.arguments[: len(self.inputs)]

    @property
    def init_arguments(self) -> Sequence[BlockArgument]:
        return self.body.arguments[len(self.inputs) :]

    @property
    def yielded(self) -> Sequence[Value]:
        """One for each init."""
        return self.body.terminator.operands

    @property
    def index_ops(self) -> list[Index]:
        return [op for op in self.body.ops if isinstance(op, Index)]

    def body_reads(self, position: int) -> bool:
        """Whether the body uses the elements of an operand."""
        return self.body.arguments[position].is_used

    def argument_names(self, region: Region) -> Sequence[str]:
        return ["in"] * len(self.inputs) + ["out"] * len(self.inits)

    # Effects

    def effects(self) -> Sequence[Effect] | None:
        effects = []
        for position, operand in enumerate(self.operands):
            if isinstance(operand.type, AnyMemRefType):
                is_init = position in self.init_positions
                if not is_init or self.body_reads(position):
                    effects.append(Effect(READ, operand))
                if is_init:
                    effects.append(Effect(WRITE, operand))
        return effects

    @property
    def is_speculatable(self) -> bool:
        return self.on_tensors

    # Verification

    def verify(self) -> None:
        for position, operand in enumerate(self.operands):
            if isinstance(operand.type, AnyTensorType | AnyMemRefType):
                if not isinstance(operand.type, TensorType | MemRefType):
                    raise self.error(f"operand #{position} must be ranked, but got '{operand.type}'")
            elif position in self.init_positions and isinstance(operand.type, ShapedType):
                raise self.error(f"expected that operand #{position} is a tensor or a memref")

    def verify_regions(self) -> None:
        if self.operands and not (self.on_tensors or self.on_buffers):
            raise self.error("expected to have pure tensor or buffer semantics")
        self._verify_maps()
        self._verify_bounds()
        self._verify_arguments()

    def _verify_maps(self) -> None:
        maps, num_loops = self.indexing_maps, self.num_loops
        if len(maps) != len(self.operands):
            raise self.error(
                f"expected the number of indexing_map ({len(maps)}) to be equal to "
                f"the number of input/output operands ({len(self.operands)})"
            )
        for position, (operand, map) in enumerate(zip(self.operands, maps, strict=True)):
            if map.num_symbols:
                raise self.error(f"unexpected symbols in indexing_map #{position}")
            if (rank := len(shape_of(operand))) != len(map.results):
                raise self.error(
                    f"expected operand #{position} rank ({rank}) to match "
                    f"the result rank of indexing_map ({len(map.results)})"
                )
            if map.num_dims != num_loops:
                raise self.error(
                    f"expected indexing_map #{position} to have {num_loops} dim(s) to match the number of loops"
                )
        if unsized := set(range(num_loops)).difference(*(map.dim_positions for map in maps)):
            raise self.error(f"invalid indexing maps are non-invertible: no operand gives the range of d{min(unsized)}")

    def _verify_bounds(self) -> None:
        """Where all loop ranges are known, the first and the last iteration must stay inside the operands."""
        ranges = self.static_loop_ranges
        if DYNAMIC in ranges:
            return
        first, last = [0] * len(ranges), [size - 1 for size in ranges]
        for position, (operand, map) in enumerate(zip(self.operands, self.indexing_maps, strict=True)):
            for dim, (size, expr) in enumerate(zip(shape_of(operand), map.results, strict=True)):
                if size in (DYNAMIC, 0):
                    continue
                try:
                    low, high = sorted((expr.evaluate(first), expr.evaluate(last)))
                except ZeroDivisionError:
                    raise self.error(f"divides by zero at expression #{dim} in {map.print_bare()}") from None
                if low < 0:
                    raise self.error(f"unexpected result less than 0 at expression #{dim} in {map.print_bare()}")
                exact = isinstance(expr, AffineDim)
                if high >= size or (exact and high + 1 != size):
                    raise self.error(
                        f"inferred input/output operand #{position} has shape's dimension #{dim} to be "
                        f"{'' if exact else 'greater than or equal to '}{high + 1}, but found {size}"
                    )

    def _verify_arguments(self) -> None:
        if not self.region.blocks:
            raise self.error("expects to have 1 region with 1 block")
        if len(self.body.arguments) != len(self.operands):
            raise self.error(
                "expected as many non-induction variable region arguments as the number of input/output operands"
            )
        for operand, argument in zip(self.operands, self.body.arguments, strict=True):
            if argument.type is not scalar_type(operand):
                raise self.error(
                    f"expected type of bb argument #{argument.position} ('{argument.type}') to match "
                    f"element or self type of the corresponding operand ('{scalar_type(operand)}')"
                )
