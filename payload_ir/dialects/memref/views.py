"""Other ways to see a buffer, and questions about its shape and layout."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects.memref import layouts
from payload_ir.dialects.shaped.reassociation import Collapsing, Expanding, Reassociation, Regrouping
from payload_ir.dialects.shaped.sizes import (
    DimLike,
    is_refinement,
    of_rank_one,
    verify_dynamic_sizes,
    verify_same_element,
    verify_shape_operand,
    without_rank_zero,
)
from payload_ir.dialects.shaped.slices import (
    SLICE_SYNTAX,
    Slice,
    Sliced,
    Subset,
    dropped_unit_dims,
    static_part,
    without_dims,
)
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.graph import Value, types_of
from payload_ir.ir.terms import Type
from payload_ir.ir.types import (
    DYNAMIC,
    AnyMemRefType,
    MemRefType,
    Shape,
    StridedLayout,
    i8,
    index,
    print_size,
    sizes_compatible,
)
from payload_ir.schema import (
    READ,
    Op,
    Pure,
    SharesMemory,
    attribute,
    interfaces,
    operand,
    result_of,
    variadic_operand,
    variadic_result,
)
from payload_ir.schema.constraints import ANY_MEMREF, INDEX, MEMREF, SIGNLESS_OR_INDEX, Constraint, Exactly, type_of
from payload_ir.schema.kinds import AFFINE_MAP, I32
from payload_ir.schema.mixed import Mixed
from payload_ir.syntax.formats import Directive

STRIDED = Constraint("strided memref", lambda type: isinstance(type, MemRefType) and type.strided is not None)
_FROM_TO = "`:` type($source) `to` type($result)"


def verify_same_space(op: Op, source: Value, result: Value) -> None:
    if source.type_as(AnyMemRefType).memory_space is not result.type_as(AnyMemRefType).memory_space:
        raise op.error(f"different memory spaces specified for '{source.type}' and '{result.type}'")


def verify_identity_layouts(op: Op, *buffers: Value) -> None:
    for buffer in buffers:
        if not layouts.has_identity_layout(buffer.type):
            raise op.error(f"requires the identity layout, but got '{buffer.type}'")


class _ViewOfSource(interfaces.View):
    source: Value = operand(ANY_MEMREF)
    result: Value = result_of(ANY_MEMREF)


class _Conversion(_ViewOfSource, interfaces.Cast, Pure, syntax=f"$source attr-dict {_FROM_TO}"):
    stays_inside = True

    @staticmethod
    def is_legal(source: Type, target: Type) -> bool:
        raise NotImplementedError

    def verify(self) -> None:
        if not self.is_legal(self.source.type, self.result.type):
            raise self.error(
                f"operand type '{self.source.type}' and result type '{self.result.type}' are cast incompatible"
            )


class Cast(_Conversion, name="memref.cast"):
    """Forgets or asserts sizes, strides, the offset or the rank."""

    result: Value = result_of(ANY_MEMREF, hint="cast")

    @classmethod
    def of(cls, source: Value, type: Type) -> Cast:
        return cls(source=source, result_types=[type])

    @staticmethod
    def is_legal(source: Type, target: Type) -> bool:
        if not isinstance(source, AnyMemRefType) or not isinstance(target, AnyMemRefType):
            return False
        if source.element is not target.element or source.memory_space is not target.memory_space:
            return False
        if isinstance(source, MemRefType) and isinstance(target, MemRefType):
            return sizes_compatible(source.shape, target.shape) and _layouts_compatible(source, target)
        return isinstance(source, MemRefType) or isinstance(target, MemRefType)


def _layouts_compatible(source: MemRefType, target: MemRefType) -> bool:
    if source.layout is target.layout:
        return True
    old, new = source.strided, target.strided
    if old is None or new is None:
        return False
    return sizes_compatible((old.offset, *old.strides), (new.offset, *new.strides))


class MemorySpaceCast(_Conversion, name="memref.memory_space_cast"):
    result: Value = result_of(ANY_MEMREF, hint="memspacecast")

    shifts_address = True

    @staticmethod
    def is_legal(source: Type, target: Type) -> bool:
        return (
            isinstance(source, AnyMemRefType)
            and isinstance(target, AnyMemRefType)
            and source.replace(memory_space=target.memory_space) is target
        )


class AssumeAlignment(
    _ViewOfSource, Pure, name="memref.assume_alignment", syntax="$source `,` $alignment attr-dict `:` type($source)"
):
    source: Value = operand(MEMREF)
    alignment: int = attribute(I32.where("whose value is a power of two", lambda n: n > 0 and n.bit_count() == 1))
    result: Value = result_of(type_of("source"), hint="assume_align")

    stays_inside = True


class DistinctObjects(Pure, name="memref.distinct_objects", syntax="$sources attr-dict `:` type($sources)"):
    """Gives back its operands, with the promise that they don't overlap."""

    sources: Sequence[Value] = variadic_operand(MEMREF)
    outputs: Sequence[Value] = variadic_result(MEMREF)

    def infer_result_types(self) -> Sequence[Type]:
        return types_of(self.sources)

    def verify(self) -> None:
        if types_of(self.sources) != types_of(self.outputs):
            raise self.error("operand types and result types must match")
        if not self.sources:
            raise self.error("expected at least one operand")


class SubView(Subset, _ViewOfSource, Pure, name="memref.subview", syntax=f"$source {SLICE_SYNTAX} {_FROM_TO}"):
    source: Value = operand(STRIDED)
    result: Value = result_of(STRIDED, hint="subview")

    stays_inside = True

    @classmethod
    def of(cls, source: Value, slice: Slice, shape: Shape | None = None) -> SubView:
        """`shape` is the result's, where that leaves out dimensions of size 1."""
        dropped = [] if shape is None else dropped_unit_dims(slice.shape, shape)
        assert dropped is not None, f"{shape} is no reduction of {slice.shape}"
        type = layouts.subview_type(source.type_as(MemRefType), slice, dropped)
        return cls(source=source, **slice.fields(), result_types=[type])

    @property
    def unreduced_type(self) -> MemRefType:
        return layouts.subview_type(self.source.type_as(MemRefType), self.slice)

    @property
    def dropped_dims(self) -> list[int]:
        return layouts.dims_dropped_from(self.unreduced_type, self.result.type_as(MemRefType)) or []

    def verify(self) -> None:
        verify_same_space(self, self.source, self.result)
        expected = layouts.layout_of(full := self.unreduced_type)
        reduced = expected.replace(strides=without_dims(expected.strides, self.dropped_dims))
        if self.result.type_as(MemRefType).strided is not reduced:
            raise self.error(
                f"expected result type to be '{full}' or a rank-reduced version. (mismatch of result layout)"
            )


class ReinterpretCast(
    Sliced,
    _ViewOfSource,
    Pure,
    name="memref.reinterpret_cast",
    syntax="$source `to` `offset` `` `:` custom<mixed>($dynamic_offsets, $static_offsets) "
    "`` `,` `sizes` `` `:` custom<mixed>($dynamic_sizes, $static_sizes) "
    f"`` `,` `strides` `` `:` custom<mixed>($dynamic_strides, $static_strides) attr-dict {_FROM_TO}",
):
    """The source's allocation under a new offset, sizes and strides."""

    result: Value = result_of(STRIDED, hint="reinterpret_cast")

    @classmethod
    def of(
        cls, source: Value, offset: Mixed, sizes: Sequence[Mixed], strides: Sequence[Mixed], type: Type | None = None
    ) -> ReinterpretCast:
        base, layout = source.type_as(AnyMemRefType), StridedLayout(static_part(strides), *static_part([offset]))
        type = type or MemRefType(static_part(sizes), base.element, layout, base.memory_space)
        return cls(source=source, **Slice.of([offset], sizes, strides).fields(), result_types=[type])

    def verify(self) -> None:
        type = self.result.type_as(MemRefType)
        self._verify_lists(1, type.rank)
        verify_same_space(self, self.source, self.result)
        verify_same_element(self, self.source, self.result)
        layout = layouts.layout_of(type)
        for noun, in_type, stated in (
            ("size", type.shape, self.static_sizes),
            ("offset", [layout.offset], self.static_offsets),
            ("stride", layout.strides, self.static_strides),
        ):
            for found, expected in zip(in_type, stated, strict=True):
                if found not in (DYNAMIC, expected):
                    raise self.error(f"expected result type with {noun} = {print_size(expected)} instead of {found}")


def _verify_regrouping(op: Regrouping, expected: MemRefType) -> None:
    if op.result.type is not expected:
        raise op.error(f"expected the result type to be '{expected}' but found '{op.result.type}'")
    if not op.reassociation and not (op.source_type.is_static and op.result_type.is_static):
        raise op.error("rank 0 memrefs can only be extended/collapsed with/from ones")


class ExpandShape(Expanding, interfaces.View, name="memref.expand_shape"):
    source: Value = operand(STRIDED)
    result: Value = result_of(STRIDED, hint="expand_shape")

    stays_inside = True

    @classmethod
    def of(
        cls, source: Value, reassociation: Reassociation, output_shape: Sequence[Mixed], shape: Shape | None = None
    ) -> ExpandShape:
        """`shape` is the result's, where that is to be less static than `output_shape`."""
        type = layouts.expanded_type(source.type_as(MemRefType), reassociation, shape or static_part(output_shape))
        return cls(source=source, reassociation=reassociation, **cls.shape_fields(output_shape), result_types=[type])

    def verify(self) -> None:
        if not is_refinement(tuple(self.static_output_shape), self.result_type.shape):
            raise self.error(f"invalid output shape provided for '{self.result_type}'")
        source = self.source.type_as(MemRefType)
        _verify_regrouping(self, layouts.expanded_type(source, self.reassociation, self.result_type.shape))


class CollapseShape(Collapsing, interfaces.View, name="memref.collapse_shape"):
    source: Value = operand(STRIDED)
    result: Value = result_of(STRIDED, hint="collapse_shape")

    stays_inside = True

    def infer_result_types(self) -> Sequence[MemRefType]:
        type = layouts.collapsed_type(self.source.type_as(MemRefType), self.reassociation)
        if type is None:
            raise self.error("invalid source layout map or collapsing non-contiguous dims")
        return [type]

    def verify(self) -> None:
        _verify_regrouping(self, *self.infer_result_types())


class Reshape(
    _ViewOfSource,
    name="memref.reshape",
    syntax="$source `(` $shape `)` attr-dict `:` functional-type(operands, results)",
):
    shape: Value = operand(of_rank_one(MEMREF, SIGNLESS_OR_INDEX), effect=READ)
    result: Value = result_of(ANY_MEMREF, hint="reshape")

    stays_inside = True

    def verify(self) -> None:
        verify_same_element(self, self.source, self.result)
        verify_identity_layouts(self, self.source, self.result)
        verify_shape_operand(self, self.shape, self.result)


class Transpose(
    _ViewOfSource, Pure, name="memref.transpose", syntax=f"$source custom<bare_map>($permutation) attr-dict {_FROM_TO}"
):
    source: Value = operand(STRIDED)
    permutation: AffineMap = attribute(AFFINE_MAP)
    result: Value = result_of(STRIDED, hint="transpose")

    bare_map = Directive(lambda reader: (reader.bare_affine_map(),), lambda _, map: map.print_bare())

    stays_inside = True

    @property
    def order(self) -> list[int]:
        """For each dimension of the result, that of the source."""
        return [dim for dim in self.permutation.dim_positions if dim is not None]

    def infer_result_types(self) -> Sequence[MemRefType]:
        return [layouts.transposed_type(self.source.type_as(MemRefType), self.order)]

    def verify(self) -> None:
        if not self.permutation.is_permutation or len(self.order) != self.source.type_as(MemRefType).rank:
            raise self.error("expected a permutation map of same rank as the input")
        found, (expected,) = self.result.type_as(MemRefType), self.infer_result_types()
        if found.replace(layout=found.strided) is not expected:
            raise self.error(f"result type '{found}' is not equivalent to the transposed input type '{expected}'")


class View(
    _ViewOfSource,
    Pure,
    name="memref.view",
    syntax=f"$source `[` $byte_shift `]` `` `[` $dynamic_sizes `]` attr-dict {_FROM_TO}",
):
    """Elements of any type in a buffer of bytes."""

    source: Value = operand(of_rank_one(MEMREF, Exactly(i8)))
    byte_shift: Value = operand(INDEX)
    dynamic_sizes: Sequence[Value] = variadic_operand(INDEX)
    result: Value = result_of(MEMREF, hint="view")

    shifts_address = True

    stays_inside = True

    def verify(self) -> None:
        verify_identity_layouts(self, self.source, self.result)
        verify_same_space(self, self.source, self.result)
        verify_dynamic_sizes(self, self.result.type_as(MemRefType), self.dynamic_sizes)


class Dim(DimLike, name="memref.dim"):
    source: Value = operand(without_rank_zero(ANY_MEMREF))


class Rank(Pure, name="memref.rank", syntax="$source attr-dict `:` type($source)"):
    source: Value = operand(ANY_MEMREF)
    result: Value = result_of(INDEX)


_METADATA_SYNTAX = "$source `:` type($source) `->` type(results) attr-dict"


class ExtractAlignedPointerAsIndex(
    SharesMemory, Pure, name="memref.extract_aligned_pointer_as_index", syntax=_METADATA_SYNTAX
):
    source: Value = operand(ANY_MEMREF)
    result: Value = result_of(INDEX, hint="intptr")


class ExtractStridedMetadata(interfaces.View, Pure, name="memref.extract_strided_metadata", syntax=_METADATA_SYNTAX):
    source: Value = operand(STRIDED)
    base_buffer: Value = result_of(STRIDED, hint="base_buffer")
    offset: Value = result_of(INDEX, hint="offset")
    sizes: Sequence[Value] = variadic_result(INDEX, hint="sizes")
    strides: Sequence[Value] = variadic_result(INDEX, hint="strides")

    def infer_result_types(self) -> Sequence[Type]:
        source = self.source.type_as(MemRefType)
        return [source.replace(shape=(), layout=None), *[index] * (1 + 2 * source.rank)]

    def verify(self) -> None:
        if list(self.result_types) != (inferred := self.infer_result_types()):
            raise self.error(f"expected the result types to be {', '.join(map(str, inferred))}")
