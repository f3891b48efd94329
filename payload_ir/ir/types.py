"""The builtin types."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import prod
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from payload_ir.ir.floats import FLOAT_FORMATS, FloatFormat
from payload_ir.ir.terms import Attribute, NestedPrinter, Type

DYNAMIC = -(2**63)
"""A size, stride or offset that is known only at run time. It is the number that MLIR's generic form prints."""

Shape = tuple[int, ...]


def print_size(size: int) -> str:
    return "?" if size == DYNAMIC else str(size)


class IntegerType(Type):
    width: int
    signedness: Literal["", "s", "u"] = ""

    def print(self, nested: NestedPrinter) -> str:
        return f"{self.signedness}i{self.width}"


class IndexType(Type):
    width: ClassVar[int] = 64
    signedness: ClassVar[str] = ""

    def print(self, nested: NestedPrinter) -> str:
        return "index"


class FloatType(Type):
    keyword: str

    @property
    def format(self) -> FloatFormat:
        return FLOAT_FORMATS[self.keyword]

    @property
    def width(self) -> int:
        return self.format.width

    def print(self, nested: NestedPrinter) -> str:
        return self.keyword


class ElementType(Type):
    """A dialect's type that vectors and memrefs may hold."""


class NoneType(Type):
    def print(self, nested: NestedPrinter) -> str:
        return "none"


class ComplexType(Type):
    element: Type

    @property
    def width(self) -> int:
        """The bits of both parts."""
        assert isinstance(self.element, IntegerType | FloatType)
        return 2 * self.element.width

    def print(self, nested: NestedPrinter) -> str:
        return f"complex<{nested(self.element)}>"


class TupleType(Type):
    members: tuple[Type, ...]

    def print(self, nested: NestedPrinter) -> str:
        return f"tuple<{', '.join(map(nested, self.members))}>"


class FunctionType(Type):
    inputs: tuple[Type, ...]
    results: tuple[Type, ...]

    def print(self, nested: NestedPrinter) -> str:
        return f"({', '.join(map(nested, self.inputs))}) -> {print_result_types(self.results, nested)}"


def print_result_types(types: Sequence[Type], nested: NestedPrinter) -> str:
    """What follows an arrow: one type stands bare, unless it has an arrow of its own."""
    text = ", ".join(map(nested, types))
    return text if len(types) == 1 and not isinstance(types[0], FunctionType) else f"({text})"


class ShapedType(Type):
    """A vector, tensor or memref, with or without a rank."""

    if TYPE_CHECKING:  # each subclass declares the field, in the order that its syntax has

        @property
        def element(self) -> Type: ...

    def with_element(self, element: Type) -> Self:
        return self.replace(element=element)


class RankedType(ShapedType):
    shape: Shape
    element: Type

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def dynamic_dims(self) -> list[int]:
        return [dim for dim, size in enumerate(self.shape) if size == DYNAMIC]

    @property
    def is_static(self) -> bool:
        return DYNAMIC not in self.shape

    @property
    def element_count(self) -> int:
        """Of a static shape."""
        return prod(self.shape)

    def with_shape(self, shape: Iterable[int]) -> Self:
        return self.replace(shape=tuple(shape))

    def _print_shape(self, nested: NestedPrinter) -> str:
        return "".join(f"{print_size(size)}x" for size in self.shape) + nested(self.element)


class VectorType(RankedType):
    scalable: tuple[bool, ...] = ()
    """One flag per dimension; leave it out for a fixed-size vector."""

    @classmethod
    def _canonical(cls, *values: Any, **_: Any) -> tuple[Any, ...]:
        shape, element, scalable = values
        return shape, element, scalable if any(scalable) else (False,) * len(shape)

    def print(self, nested: NestedPrinter) -> str:
        sizes = (f"[{size}]x" if flag else f"{size}x" for size, flag in zip(self.shape, self.scalable, strict=True))
        return f"vector<{''.join(sizes)}{nested(self.element)}>"


class AnyTensorType(ShapedType):
    """A tensor, with or without a rank."""


class TensorType(RankedType, AnyTensorType):
    encoding: Attribute | None = None

    def print(self, nested: NestedPrinter) -> str:
        encoding = f", {nested(self.encoding)}" if self.encoding is not None else ""
        return f"tensor<{self._print_shape(nested)}{encoding}>"


class UnrankedTensorType(AnyTensorType):
    element: Type

    def print(self, nested: NestedPrinter) -> str:
        return f"tensor<*x{nested(self.element)}>"


class Layout(Attribute):
    """Where a memref's elements lie."""

    @property
    def is_identity(self) -> bool:
        return False

    def strided(self, shape: Shape) -> StridedLayout | None:
        """The same layout as strides and an offset, if it has that form."""
        return None


class StridedLayout(Layout):
    strides: tuple[int, ...]
    offset: int = 0

    @classmethod
    def row_major(cls, shape: Shape) -> StridedLayout:
        strides, stride = [], 1
        for size in reversed(shape):
            strides.append(stride)
            stride = DYNAMIC if DYNAMIC in (size, stride) else stride * size
        return cls(tuple(reversed(strides)))

    def strided(self, shape: Shape) -> StridedLayout:
        return self

    def print(self, nested: NestedPrinter) -> str:
        offset = f", offset: {print_size(self.offset)}" if self.offset else ""
        return f"strided<[{', '.join(map(print_size, self.strides))}]{offset}>"


class AnyMemRefType(ShapedType):
    """A buffer, with or without a rank. `memory_space` is None for the default one."""

    if TYPE_CHECKING:

        @property
        def memory_space(self) -> Attribute | None: ...

    def _print_space(self, nested: NestedPrinter) -> str:
        return f", {self.memory_space.print_short(nested)}" if self.memory_space is not None else ""


def _unless_default_space(space: Attribute | None) -> Attribute | None:
    return None if getattr(space, "value", None) == 0 else space


class MemRefType(RankedType, AnyMemRefType):
    layout: Layout | None = None
    """None for the identity layout."""
    memory_space: Attribute | None = None

    @classmethod
    def _canonical(cls, *values: Any, **_: Any) -> tuple[Any, ...]:
        shape, element, layout, space = values
        return shape, element, None if layout is None or layout.is_identity else layout, _unless_default_space(space)

    @property
    def strided(self) -> StridedLayout | None:
        return StridedLayout.row_major(self.shape) if self.layout is None else self.layout.strided(self.shape)

    def print(self, nested: NestedPrinter) -> str:
        layout = f", {nested(self.layout)}" if self.layout is not None else ""
        return f"memref<{self._print_shape(nested)}{layout}{self._print_space(nested)}>"


class UnrankedMemRefType(AnyMemRefType):
    element: Type
    memory_space: Attribute | None = None

    @classmethod
    def _canonical(cls, *values: Any, **_: Any) -> tuple[Any, ...]:
        element, space = values
        return element, _unless_default_space(space)

    def print(self, nested: NestedPrinter) -> str:
        return f"memref<*x{nested(self.element)}{self._print_space(nested)}>"


class OpaqueType(Type):
    """A type of an unknown dialect, kept as written."""

    text: str

    def print(self, nested: NestedPrinter) -> str:
        return self.text


def element_type(type: Type) -> Type:
    """The element of a shaped type, or the type itself."""
    return type.element if isinstance(type, ShapedType) else type


def with_element(type: Type, element: Type) -> Type:
    """`element`, in the container that `type` has, if any."""
    return type.with_element(element) if isinstance(type, ShapedType) else element


def sizes_compatible(left: Sequence[int], right: Sequence[int]) -> bool:
    """Whether two shapes (or lists of strides) could be equal at run time."""
    return len(left) == len(right) and all(a == b or DYNAMIC in (a, b) for a, b in zip(left, right, strict=True))


index = IndexType()
i1, i8, i16, i32, i64 = (IntegerType(width) for width in (1, 8, 16, 32, 64))
f16, bf16, f32, f64 = (FloatType(keyword) for keyword in ("f16", "bf16", "f32", "f64"))
