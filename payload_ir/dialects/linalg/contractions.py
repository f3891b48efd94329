"""Named ops that sum products: the matrix products, and `contract` for any other."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from payload_ir.dialects.linalg.named import CAST, FixedLoops, Loops, Named, print_indexing_maps, read_indexing_maps
from payload_ir.dialects.linalg.scalars import Scalars
from payload_ir.dialects.linalg.structured import MAPS, PARALLEL, REDUCTION
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.graph import Block, Value
from payload_ir.ir.terms import Attribute
from payload_ir.schema import attribute
from payload_ir.schema.traits import has_no_effects
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader

PRODUCTS_AND_SUMS = (
    ("arith.mulf", "arith.addf"),
    ("arith.muli", "arith.addi"),
    ("arith.andi", "arith.ori"),
    ("complex.mul", "complex.add"),
)


def multiply_accumulate(scalars: Scalars, arguments: Sequence[Value], cast: str = "cast_signed") -> Value:
    """`sum + lhs * rhs`, in the type of the sum. Between them, a quantized op has a zero point for each factor."""
    *inputs, total = arguments
    factors = []
    for side in (0, 1):
        factor, *zero_point = (scalars.cast(value, total.type, cast) for value in inputs[side::2])
        factors.append(scalars.apply("sub", factor, *zero_point) if zero_point else factor)
    return scalars.apply("add", total, scalars.apply("mul", *factors))


def contraction_ops_of(body: Block) -> tuple[str, str] | None:
    """The names of `f` and `g`, if a body yields `g(init, f(lhs, rhs))`, in any order and with unary ops between."""
    if len(body.arguments) != 3 or body.last is None or len(body.last.operands) != 1:
        return None
    lhs, rhs, init = body.arguments
    combiner = _before_unary_ops(body.last.operands[0]).producer
    terms = [_before_unary_ops(operand) for operand in combiner.operands] if combiner else []
    if combiner is None or len(terms) != 2 or len(combiner.results) != 1 or init not in terms:
        return None
    product = terms[1 - terms.index(init)].producer
    if product is None or len(product.operands) != 2 or len(product.results) != 1:
        return None
    return (product.name, combiner.name) if set(map(_before_unary_ops, product.operands)) == {lhs, rhs} else None


def _before_unary_ops(value: Value) -> Value:
    seen = set()  # in IR that is still to be verified, a value may depend on itself
    while (op := value.producer) and len(op.operands) == 1 and has_no_effects(op) and op not in seen:
        seen.add(op)
        value = op.operands[0]
    return value


class Contraction(Named):
    """Adds products of elements of two inputs to the init."""

    def compute(self, scalars: Scalars, *arguments: Value) -> Value:
        return multiply_accumulate(scalars, arguments)

    def verify_regions(self) -> None:
        if not self.has_only_projected_permutations:
            raise self.error("expected indexing maps to be projected permutations")
        if contraction_ops_of(self.body) not in PRODUCTS_AND_SUMS:
            raise self.error("expected add/mul op in the body")


class _WithMaps(Contraction):
    """A contraction that states its indexing maps, and how to cast the factors."""

    cast: str = attribute(CAST, default="cast_signed", stored=False)

    keys_in_prefix = ("indexing_maps",)

    def compute(self, scalars: Scalars, *arguments: Value) -> Value:
        return multiply_accumulate(scalars, arguments, self.cast)

    @classmethod
    def read_prefix(cls, reader: Reader) -> dict[str, Attribute]:
        return read_indexing_maps(reader)

    def verify(self) -> None:
        if len(self.indexing_maps) != 3:
            raise self.error("Indexing_map attribute must have 3 affine maps.")


class Contract(_WithMaps, name="linalg.contract"):
    """Sums over each loop that the init lacks."""

    indexing_maps: Sequence[AffineMap] = attribute(MAPS)

    @property
    def input_count(self) -> int:
        return 2

    @property
    def iterator_types(self) -> Sequence[str]:
        init = self.indexing_maps[-1]
        return [PARALLEL if dim in init.used_dims else REDUCTION for dim in range(init.num_dims)]

    def print_prefix(self, printer: Printer) -> str:
        return print_indexing_maps(self, printer)

    def verify(self) -> None:
        lhs, rhs, init = self.indexing_maps
        if not self.has_only_projected_permutations:
            raise self.error("provided affine_map is not a projected permutation")
        if not lhs.num_dims == rhs.num_dims == init.num_dims:
            raise self.error("iteration spaces of provided affine_maps differ")
        for dim in self.reduction_dims:
            if dim not in lhs.used_dims | rhs.used_dims:
                raise self.error(f"iteration space dim at index {dim} not used to access any operand")
            if dim not in lhs.used_dims & rhs.used_dims:
                raise self.error(
                    f"iteration space dim at index {dim} is neither a contracting dim nor of parallel iteration type"
                )
        if not self.reduction_dims:
            raise self.error("'indexing_maps' do not specify a contracting dimension")


class MatrixProduct(_WithMaps, FixedLoops):
    """Its inputs may be transposed or broadcast, by stating indexing maps other than those of `loops`."""

    broadcasts: ClassVar[tuple[set[tuple[int, ...]], set[tuple[int, ...]]]]
    """For each input, the loops that it may keep when it drops some."""

    def print_prefix(self, printer: Printer) -> str:
        return print_indexing_maps(self, printer, self.loops.maps())

    def verify(self) -> None:
        for stated, default, allowed in zip(self.indexing_maps, self.loops.maps(), self.broadcasts, strict=False):
            if not set(stated.results) <= set(default.results):
                raise self.error("Unexpected dim expression in map result (outside the set of default result dims).")
            if len(stated.results) < len(default.results) and stated.dim_positions not in allowed:
                raise self.error("Invalid broadcast requested.")


class Matmul(MatrixProduct, name="linalg.matmul"):
    loops = Loops("m n k: m k, k n -> m n")
    indexing_maps: Sequence[AffineMap] = attribute(MAPS, default=loops.maps())
    broadcasts = {(2,)}, {(2,)}


class _BatchedProduct(MatrixProduct):
    broadcasts = {(3,), (0, 3), (1, 3)}, {(3,), (0, 3), (3, 2)}

    def verify(self) -> None:
        if self.indexing_maps[2].results != self.loops.maps()[2].results:
            raise self.error("Invalid output map result dimension.")


class BatchMatmul(_BatchedProduct, name="linalg.batch_matmul"):
    loops = Loops("b m n k: b m k, b k n -> b m n")
    indexing_maps: Sequence[AffineMap] = attribute(MAPS, default=loops.maps())


class BatchReduceMatmul(_BatchedProduct, name="linalg.batch_reduce_matmul"):
    loops = Loops("b m n k: b m k, b k n -> m n")
    indexing_maps: Sequence[AffineMap] = attribute(MAPS, default=loops.maps())


class Dot(Contraction, FixedLoops, name="linalg.dot"):
    loops = Loops("k: k, k -> -")


class Matvec(Contraction, FixedLoops, name="linalg.matvec"):
    loops = Loops("m k: m k, k -> m")


class Vecmat(Contraction, FixedLoops, name="linalg.vecmat"):
    loops = Loops("n k: k, k n -> n")


class BatchMatvec(Contraction, FixedLoops, name="linalg.batch_matvec"):
    loops = Loops("b m k: b m k, b k -> b m")


class BatchVecmat(Contraction, FixedLoops, name="linalg.batch_vecmat"):
    loops = Loops("b n k: b k, b k n -> b n")


class Mmt4D(Contraction, FixedLoops, name="linalg.mmt4d"):
    loops = Loops("m n k m0 n0 k0: m k m0 k0, n k n0 k0 -> m n m0 n0")


class BatchMmt4D(Contraction, FixedLoops, name="linalg.batch_mmt4d"):
    loops = Loops("b m n k m0 n0 k0: b m k m0 k0, b n k n0 k0 -> b m n m0 n0")


class _Quantized(FixedLoops):
    def compute(self, scalars: Scalars, *arguments: Value) -> Value:
        return multiply_accumulate(scalars, arguments)


class QuantizedMatmul(_Quantized, name="linalg.quantized_matmul"):
    loops = Loops("m n k: m k, k n, -, - -> m n")


class QuantizedBatchMatmul(_Quantized, name="linalg.quantized_batch_matmul"):
    loops = Loops("b m n k: b m k, b k n, -, - -> b m n")
