"""Products and reductions."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import arith
from payload_ir.dialects.vector.common import (
    KIND,
    RANKED_VECTOR,
    Dim,
    Maskable,
    can_combine,
    dims_of,
    lane_type,
    vector_of,
    vector_or_scalar,
    verify_common_element,
)
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.attributes import ArrayAttr, DictionaryAttr, StringAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Attribute, Type
from payload_ir.ir.types import IntegerType, VectorType, i1
from payload_ir.schema import Elementwise, Op, Pure, attribute, operand, optional_operand, result_of
from payload_ir.schema.constraints import FLOAT, VECTOR, SameType, element_of, shaped_of, type_of
from payload_ir.schema.enums import EnumAttr
from payload_ir.schema.kinds import AFFINE_MAP, BOOLEAN, DENSE_I64S, I64, array_of, attr_of, enum_of
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader


class IteratorType(EnumAttr):
    mnemonic = "vector.iterator_type"
    cases = ("parallel", "reduction")


def _verify_kind(op: Op, kind: str, value: Value) -> None:
    if not can_combine(kind, element := lane_type(value.type)):
        raise op.error(f"unsupported reduction type '{element}' for kind '{kind}'")


def _mask_like(value: Value) -> VectorType:
    return vector_of(dims_of(value.type), i1)


class Contract(Pure, Maskable, CustomSyntax, name="vector.contract"):
    lhs: Value = operand(RANKED_VECTOR)
    rhs: Value = operand(RANKED_VECTOR)
    acc: Value = operand()
    indexing_maps: Sequence[AffineMap] = attribute(array_of(AFFINE_MAP))
    iterator_types: Sequence[str] = attribute(array_of(enum_of(IteratorType)))
    kind: str = attribute(KIND, default="add")
    result: Value = result_of(type_of("acc"))

    @property
    def loop_dims(self) -> list[Dim]:
        """The extent of each iterator."""
        found = {
            position: dim
            for value, map in zip(self.operands[:2], self.indexing_maps, strict=False)
            for position, dim in zip(map.dim_positions, dims_of(value.type), strict=True)
        }
        return [found[position] for position in range(len(self.iterator_types))]

    @property
    def mask_type(self) -> VectorType:
        return vector_of(self.loop_dims, i1)

    @classmethod
    def read(cls, reader: Reader) -> Contract:
        traits = reader.attribute()
        if not isinstance(traits, DictionaryAttr):
            raise reader.op_error("expected a dictionary with indexing_maps and iterator_types")
        operands, attributes = reader.operands(), traits.as_dict() | reader.attr_dict()
        if len(operands) != 3:
            raise reader.op_error("expected the operands lhs, rhs and acc")
        reader.expect(":")
        types = reader.types()[:2]  # mlir-opt skips any more, which once were those of masks
        reader.expect("into")
        reader.check_types(operands, [*types, result := reader.type()])
        if not isinstance(iterators := attributes.get("iterator_types"), ArrayAttr):
            raise reader.op_error('expected "iterator_types" array attribute')
        attributes["iterator_types"] = ArrayAttr(tuple(_read_iterator(reader, item) for item in iterators.items))
        return cls.create(operands, [result], cls.definition.stored_defaults | attributes)

    def print(self, printer: Printer) -> str:
        traits = {key: self.attributes[key] for key in self.definition.property_keys}
        traits["iterator_types"] = ArrayAttr(tuple(map(StringAttr, self.iterator_types)))
        return (
            f"{printer.dictionary(traits)} {printer.values(self.operands)}{printer.attr_dict(self, traits)}"
            f" : {printer.types_of(self.operands[:2])} into {printer.term(self.result.type)}"
        )

    def verify(self) -> None:
        verify_common_element(self, "lhs and rhs", self.lhs, self.rhs)
        if isinstance(element := lane_type(self.lhs.type), IntegerType) and element.signedness:
            raise self.error("only supports signless integer types")
        self._verify_maps()
        lhs, rhs, acc = (set(map.dim_positions) for map in self.indexing_maps)
        loops = set(range(len(self.iterator_types)))
        reductions = {loop for loop in loops if self.iterator_types[loop] == "reduction"}
        if lhs | rhs != loops:
            raise self.error("expected all dimensions to be either a LHS or a RHS dimension")
        if not lhs & rhs & reductions:
            raise self.error("expected at least one contracting dimension pair")
        if bool(acc) != bool(loops - (lhs & rhs & reductions)) or isinstance(self.acc.type, VectorType) != bool(acc):
            raise self.error("invalid accumulator/result vector shape")
        extents = self.loop_dims
        for value, map in zip(self.operands, self.indexing_maps, strict=True):
            shape = [extents[loop].size for loop in map.dim_positions if loop is not None]
            if shape != [dim.size for dim in dims_of(value.type)]:
                raise self.error(f"has operands that disagree on the size of a dimension: expected {shape}")
        if not can_combine(self.kind, lane_type(self.result.type)):
            raise self.error("unsupported contraction type")

    def _verify_maps(self) -> None:
        if len(self.indexing_maps) != 3:
            raise self.error("expected an indexing map for each vector operand")
        for number, (value, map) in enumerate(zip(self.operands, self.indexing_maps, strict=True)):
            if map.num_symbols:
                raise self.error(f"expected indexing map {number} to have no symbols")
            if map.num_dims != len(self.iterator_types):
                raise self.error(f"expected indexing map {number} to have {len(self.iterator_types)} number of inputs")
            if len(map.results) != (rank := len(dims_of(value.type))):
                raise self.error(f"expected indexing map {number} to have {rank} number of outputs")
            if not map.is_projected_permutation:
                raise self.error(f"expected indexing map {number} to be a projected permutation of its inputs")


def _read_iterator(reader: Reader, item: Attribute) -> Attribute:
    if not isinstance(item, StringAttr | IteratorType) or item.value not in IteratorType.cases:
        raise reader.op_error(f"unexpected iterator_type ({item})")
    return IteratorType(item.value)


class Reduction(
    Pure,
    Maskable,
    name="vector.reduction",
    syntax="""$kind `,` $source (`,` $acc^)? (`fastmath` `` $fastmath^)?
        attr-dict `:` type($source) `into` type($result)""",
):
    kind: str = attribute(KIND)
    source: Value = operand(VECTOR)
    acc: Value | None = optional_operand(type_of("result"))
    fastmath: arith.FastMath = attribute(attr_of(arith.FastMath), default=arith.FastMath())
    result: Value = result_of(element_of("source"))

    @property
    def mask_type(self) -> VectorType:
        return _mask_like(self.source)

    def verify(self) -> None:
        if (rank := len(dims_of(self.source.type))) > 1:
            raise self.error(f"unsupported reduction rank: {rank}")
        _verify_kind(self, self.kind, self.result)


class MultiReduction(
    Pure,
    Maskable,
    name="vector.multi_reduction",
    syntax="$kind `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($result)",
):
    kind: str = attribute(KIND)
    source: Value = operand(RANKED_VECTOR)
    acc: Value = operand(type_of("result"))
    reduction_dims: Sequence[int] = attribute(DENSE_I64S)
    result: Value = result_of()

    @property
    def mask_type(self) -> VectorType:
        return _mask_like(self.source)

    def infer_result_types(self) -> Sequence[Type]:
        kept = [dim for position, dim in enumerate(dims_of(self.source.type)) if position not in self.reduction_dims]
        return [vector_or_scalar(kept, lane_type(self.source.type))]

    def verify(self) -> None:
        if self.result.type is not self.infer_result_types()[0]:
            raise self.error(
                f"destination type '{self.result.type}' is incompatible with source type '{self.source.type}'"
            )


class Scan(
    Pure,
    name="vector.scan",
    syntax="$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)",
):
    kind: str = attribute(KIND)
    source: Value = operand(RANKED_VECTOR)
    initial_value: Value = operand(VECTOR)
    reduction_dim: int = attribute(I64)
    inclusive: bool = attribute(BOOLEAN)
    result: Value = result_of(type_of("source"), hint="dest")
    accumulated_value: Value = result_of(type_of("initial_value"), hint="accumulated_value")

    def verify(self) -> None:
        shape, dim = self.source.type_as(VectorType).shape, self.reduction_dim
        if not 0 <= dim < len(shape):
            raise self.error(f"reduction dimension {dim} has to be less than {len(shape)}")
        if self.initial_value.type_as(VectorType).shape != shape[:dim] + shape[dim + 1 :]:
            raise self.error("incompatible input/initial value shapes")
        _verify_kind(self, self.kind, self.result)


_FLOATS = SameType(shaped_of(VECTOR, FLOAT))


class FMA(Pure, Elementwise, name="vector.fma", syntax="$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)"):
    lhs: Value = operand(_FLOATS)
    rhs: Value = operand(_FLOATS)
    acc: Value = operand(_FLOATS)
    result: Value = result_of(_FLOATS)


class OuterProduct(Pure, Maskable, CustomSyntax, name="vector.outerproduct"):
    lhs: Value = operand(RANKED_VECTOR)
    rhs: Value = operand()
    acc: Value | None = optional_operand(type_of("result"))
    kind: str = attribute(KIND, default="add")
    result: Value = result_of(RANKED_VECTOR)

    @property
    def mask_type(self) -> VectorType:
        return _mask_like(self.result)

    def infer_result_types(self) -> Sequence[Type]:
        return [_outer_type(self.lhs.type, self.rhs.type)]

    @classmethod
    def read(cls, reader: Reader) -> OuterProduct:
        operands, attributes = reader.operands(), reader.attr_dict()
        reader.expect(":")
        types = reader.types()
        if len(operands) < 2 or len(types) != 2:
            raise reader.op_error("expected at least 2 operands, and the types of the first two")
        if not isinstance(types[0], VectorType):
            raise reader.op_error("expected vector type for operand #1")
        result = _outer_type(*types)
        reader.check_types(operands, [*types, result][: len(operands)])
        return cls.create(operands, [result], cls.definition.stored_defaults | attributes)

    def print(self, printer: Printer) -> str:
        attributes = printer.dictionary(self.attributes if self.acc else self.discardable_attributes)
        return f" {printer.values(self.operands)}{attributes} : {printer.types_of(self.operands[:2])}"

    def verify(self) -> None:
        verify_common_element(self, "operands and result", self.lhs, self.rhs, self.result)
        lhs, rhs = dims_of(self.lhs.type), dims_of(self.rhs.type)
        if len(lhs) != 1:
            raise self.error("expected 1-d vector for operand #1")
        if isinstance(self.rhs.type, VectorType) and len(rhs) != 1:
            raise self.error("expected 1-d vector for operand #2")
        if self.result.type_as(VectorType).shape != tuple(dim.size for dim in lhs + rhs):
            raise self.error("expected the operand dims to match the result dims")
        if rhs and lhs[0].scalable and not rhs[0].scalable:
            raise self.error("expected either both or only #2 operand dim to be scalable")
        if not can_combine(self.kind, lane_type(self.result.type)):
            raise self.error("unsupported outerproduct type")


def _outer_type(lhs: Type, rhs: Type) -> VectorType:
    return vector_of(dims_of(lhs)[:1] + dims_of(rhs)[:1], lane_type(lhs))
