"""`transfer_read` and `transfer_write`, which move a window of a tensor or buffer to or from a vector."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from payload_ir.dialects.vector.common import MASK, Dim, Maskable, bit_width, dims_of, transfer_mask_type
from payload_ir.dialects.vector.masks import Mask
from payload_ir.dialects.vector.shaping import row_bits
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import MemRefType, RankedType, TensorType, VectorType, index
from payload_ir.schema import (
    READ,
    WRITE,
    DestinationStyle,
    Effect,
    Pure,
    Slice,
    SubsetExtraction,
    SubsetInsertion,
    attribute,
    operand,
    optional_operand,
    optional_result,
    result_of,
    variadic_operand,
)
from payload_ir.schema.constraints import INDEX, MEMREF, TENSOR, VECTOR, element_of
from payload_ir.schema.kinds import AFFINE_MAP, BOOLEAN, array_of
from payload_ir.schema.subsets import SubsetOp
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader


def _transfer_rank(base: RankedType, vector: VectorType) -> int:
    """The dimensions of the vector that are not those of the base's elements."""
    return vector.rank - len(dims_of(base.element))


@lru_cache
def _window(permutation: AffineMap, vector: Type) -> tuple[Dim, ...]:
    extents = dict(zip(permutation.dim_positions, dims_of(vector), strict=False))
    return tuple(extents.get(dim, Dim(1)) for dim in range(permutation.num_dims))


class Transfer(SubsetOp, Pure, Maskable, CustomSyntax):
    """On a tensor it is pure. On a buffer, its effects say otherwise."""

    permutation_map: AffineMap = attribute(AFFINE_MAP)
    in_bounds: Sequence[bool] = attribute(array_of(BOOLEAN))

    if TYPE_CHECKING:  # each subclass declares the fields, in the order of its operands

        @property
        def base(self) -> Value: ...
        @property
        def indices(self) -> Sequence[Value]: ...
        @property
        def mask(self) -> Value | None: ...
        @property
        def vector(self) -> Value: ...

    @property
    def base_type(self) -> RankedType:
        return self.base.type_as(RankedType)

    @property
    def vector_type(self) -> VectorType:
        return self.vector.type_as(VectorType)

    @property
    def mask_type(self) -> VectorType:
        return transfer_mask_type(self.vector_type, self.permutation_map)

    @property
    def is_masked(self) -> bool:
        """By an operand, or by a `vector.mask` around it."""
        return self.mask is not None or isinstance(self.parent, Mask)

    @property
    def is_in_bounds(self) -> bool:
        return all(self.in_bounds)

    @property
    def has_broadcast(self) -> bool:
        return None in self.permutation_map.dim_positions

    @property
    def window(self) -> list[Dim]:
        """How far the transfer reaches along each dimension of the base."""
        return list(_window(self.permutation_map, self.vector.type))

    @property
    def subset(self) -> Slice | None:
        """None if the number of elements is not known."""
        if any(extent.scalable for extent in self.window) or self.vector_type.element is not self.base_type.element:
            return None
        return Slice.of(self.indices, [extent.size for extent in self.window])

    @property
    def is_exact(self) -> bool:
        return self.permutation_map.is_minor_identity and self.is_in_bounds and not self.is_masked

    @property
    def is_speculatable(self) -> bool:
        return isinstance(self.base.type, TensorType)

    def _print_tail(self, printer: Printer) -> str:
        defaults = {"permutation_map": self.permutation_map.is_minor_identity, "in_bounds": not any(self.in_bounds)}
        mask = f", {printer.value(self.mask)}" if self.mask else ""
        return mask + printer.attr_dict(self, [key for key, is_default in defaults.items() if is_default])

    def verify(self) -> None:
        base, map = self.base_type, self.permutation_map
        if len(self.indices) != base.rank:
            raise self.error(f"requires {base.rank} indices")
        if "masked" in self.attributes:
            raise self.error("masked attribute has been removed. Use in_bounds instead.")
        self._verify_elements()
        if len(map.results) != _transfer_rank(base, self.vector_type):
            raise self.error("requires a permutation_map with result dims of the same rank as the vector type")
        if map.num_symbols:
            raise self.error("requires permutation_map without symbols")
        if map.num_dims != base.rank:
            raise self.error("requires a permutation_map with input dims of the same rank as the source type")
        dims = [dim for result, dim in zip(map.results, map.dim_positions, strict=True) if result.constant != 0]
        if None in dims or len(set(dims)) != len(dims):
            raise self.error("requires a projected permutation_map: each result is 0 or a dim that appears only once")
        if self.mask and self.mask.type is not self.mask_type:
            raise self.error(
                f"inferred mask type ('{self.mask_type}') and mask operand type ('{self.mask.type}') don't match"
            )
        if len(self.in_bounds) != len(map.results):
            raise self.error("expects the in_bounds attr of same rank as permutation_map results")

    def _verify_elements(self) -> None:
        element = self.base_type.element
        element_bits = row_bits(element) if isinstance(element, VectorType) else bit_width(element)
        if element_bits and row_bits(self.vector_type) % element_bits:
            raise self.error(
                "requires the bitwidth of the minor 1-D vector to be an integral multiple "
                "of the bitwidth of the source element type"
            )
        if self.mask and isinstance(element, VectorType):
            raise self.error("does not support masks with vector element type")


def _read_tail(
    reader: Reader, base: Value, indices: list[Value], base_first: bool
) -> tuple[VectorType, dict[str, Any]]:
    """What follows the other operands: the vector type, and the fields that both ops have."""
    mask = reader.operand() if reader.accept(",") else None
    attributes = reader.attr_dict()
    reader.expect(":")
    types = reader.types()
    if len(types) != 2:
        raise reader.op_error("requires two types")
    base_type, vector = types if base_first else reversed(types)
    if not isinstance(base_type, MemRefType | TensorType):
        raise reader.op_error("requires memref or ranked tensor type")
    if not isinstance(vector, VectorType):
        raise reader.op_error("requires vector type")
    reader.check_types([base, *indices], [base_type, *[index] * len(indices)])
    if "permutation_map" not in attributes:
        if not 0 <= (rank := _transfer_rank(base_type, vector)) <= base_type.rank + (vector.shape == (1,)):
            raise reader.op_error("expected a custom permutation_map when rank(source) != rank(destination)")
        is_scalar = rank > base_type.rank
        attributes["permutation_map"] = (
            AffineMap.constant(0) if is_scalar else AffineMap.minor_identity(base_type.rank, rank)
        )
    if not isinstance(map := attributes["permutation_map"], AffineMap):
        raise reader.op_error("expected permutation_map to be an affine map")
    attributes.setdefault("in_bounds", array_of(BOOLEAN).encode([False] * len(map.results)))
    if mask:
        reader.check_type(mask, transfer_mask_type(vector, map))
    return vector, {"base": base, "indices": indices, "mask": mask, "attributes": attributes}


class TransferRead(Transfer, SubsetExtraction, name="vector.transfer_read"):
    base: Value = operand(MEMREF | TENSOR)
    indices: Sequence[Value] = variadic_operand(INDEX)
    padding: Value = operand(element_of("base"))
    mask: Value | None = optional_operand(MASK)
    vector: Value = result_of(VECTOR)

    supports_passthru = True

    def effects(self) -> Sequence[Effect]:
        return [Effect(READ, self.base)] if isinstance(self.base.type, MemRefType) else []

    @classmethod
    def read(cls, reader: Reader) -> TransferRead:
        base, indices = reader.operand(), reader.operands("[]")
        reader.expect(",")
        padding = reader.operand()
        vector, fields = _read_tail(reader, base, indices, base_first=True)
        reader.check_type(padding, base.type_as(RankedType).element)
        return cls(padding=padding, result_types=[vector], **fields)

    def print(self, printer: Printer) -> str:
        head = f" {printer.value(self.base)}[{printer.values(self.indices)}], {printer.value(self.padding)}"
        return f"{head}{self._print_tail(printer)} : {printer.types_of([self.base, self.vector])}"


class TransferWrite(Transfer, SubsetInsertion, DestinationStyle, name="vector.transfer_write"):
    vector: Value = operand(VECTOR)
    base: Value = operand(MEMREF | TENSOR)
    indices: Sequence[Value] = variadic_operand(INDEX)
    mask: Value | None = optional_operand(MASK)
    result: Value | None = optional_result(TENSOR)

    @property
    def init_positions(self) -> range:
        return range(1, 2)

    def infer_result_types(self) -> Sequence[Type]:
        return [self.base.type] if isinstance(self.base.type, TensorType) else []

    def effects(self) -> Sequence[Effect]:
        return [Effect(WRITE, self.base)] if isinstance(self.base.type, MemRefType) else []

    @classmethod
    def read(cls, reader: Reader) -> TransferWrite:
        value = reader.operand()
        reader.expect(",")
        vector, fields = _read_tail(reader, reader.operand(), reader.operands("[]"), base_first=False)
        return cls(vector=reader.check_type(value, vector), **fields)

    def print(self, printer: Printer) -> str:
        head = f" {printer.values([self.vector, self.base])}[{printer.values(self.indices)}]"
        return f"{head}{self._print_tail(printer)} : {printer.types_of([self.vector, self.base])}"

    def verify(self) -> None:
        if self.has_broadcast:
            raise self.error("should not have broadcast dimensions")
