"""Builds the value of each rule of terms.lark, and rejects what is well-formed but invalid."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, TypeVar

from payload_ir.ir.affine import AffineConstant, AffineExpr, AffineKind, AffineMap, IntegerSet, combine
from payload_ir.ir.attributes import DenseArrayAttr, DictionaryAttr, IntegerAttr, OpaqueAttr, StringAttr, wrap_integer
from payload_ir.ir.location import UNKNOWN, CallSiteLocation, FileLocation, Location, NamedLocation, Source, fuse
from payload_ir.ir.terms import Attribute, Type
from payload_ir.ir.types import (
    DYNAMIC,
    AnyMemRefType,
    ComplexType,
    ElementType,
    FloatType,
    IndexType,
    IntegerType,
    Layout,
    MemRefType,
    OpaqueType,
    Shape,
    StridedLayout,
    TensorType,
    TupleType,
    UnrankedMemRefType,
    UnrankedTensorType,
    VectorType,
    print_size,
)
from payload_ir.syntax.limits import MAX_AFFINE_DEPTH
from payload_ir.syntax.literals import InvalidTerm, element_number

_Builder = TypeVar("_Builder", bound=Callable[..., object])
_Constraint = tuple[AffineExpr, bool]

RULES: dict[str, Callable[..., object]] = {}

_VECTOR_ELEMENTS = IntegerType | IndexType | FloatType | OpaqueType | ElementType
_TENSOR_ELEMENTS = _VECTOR_ELEMENTS | ComplexType | VectorType
_MEMREF_ELEMENTS = _TENSOR_ELEMENTS | AnyMemRefType


class Scalable(NamedTuple):
    """A size in square brackets."""

    size: int


def _rule(build: _Builder) -> _Builder:
    RULES[build.__name__.removeprefix("_")] = build
    return build


@_rule
def _items(*items: object) -> tuple[object, ...]:
    return items


def _tensor_element(element: Type) -> Type:
    if not (isinstance(element, _TENSOR_ELEMENTS) or element.mnemonic):
        raise InvalidTerm(f"invalid tensor element type: '{element}'", element)
    return element


@_rule
def _tensor(shape: Shape, element: Type, encoding: Attribute | None) -> Type:
    return TensorType(shape, _tensor_element(element), encoding)


@_rule
def _unranked_tensor(_: object, element: Type, encoding: Attribute | None) -> Type:
    if encoding is not None:
        raise InvalidTerm("cannot apply encoding to unranked tensor", encoding)
    return UnrankedTensorType(_tensor_element(element))


def _memref_parts(element: Type, attributes: tuple[Attribute, ...]) -> tuple[Layout | None, Attribute | None]:
    if not isinstance(element, _MEMREF_ELEMENTS):
        raise InvalidTerm("invalid memref element type", element)
    layout, space = None, None
    for attribute in attributes:
        if isinstance(attribute, Layout):
            if space is not None:
                raise InvalidTerm("expected memory space to be last in memref type", attribute)
            layout = attribute
        elif space is not None:
            raise InvalidTerm("multiple memory spaces specified in memref type", attribute)
        elif isinstance(attribute, IntegerAttr | StringAttr | DictionaryAttr | OpaqueAttr) or attribute.mnemonic:
            space = attribute
        else:
            raise InvalidTerm("unsupported memory space Attribute", attribute)
    return layout, space


@_rule
def _memref(shape: Shape, element: Type, *attributes: Attribute) -> Type:
    layout, space = _memref_parts(element, attributes)
    if isinstance(layout, StridedLayout) and len(layout.strides) != len(shape):
        raise InvalidTerm("expected the number of strides to match the rank")
    if isinstance(layout, AffineMap) and layout.num_dims != len(shape):
        raise InvalidTerm(f"memref layout mismatch between rank and affine map: {len(shape)} != {layout.num_dims}")
    return MemRefType(shape, element, layout, space)


@_rule
def _unranked_memref(_: object, element: Type, *attributes: Attribute) -> Type:
    layout, space = _memref_parts(element, attributes)
    if layout is not None:
        raise InvalidTerm("cannot have affine map for unranked memref type", layout)
    return UnrankedMemRefType(element, space)


@_rule
def _vector(sizes: tuple[int | Scalable, ...], element: Type) -> Type:
    shape = tuple(size.size if isinstance(size, Scalable) else size for size in sizes)
    if any(size <= 0 for size in shape):
        raise InvalidTerm(f"vector types must have positive constant sizes but got {', '.join(map(print_size, shape))}")
    if not isinstance(element, _VECTOR_ELEMENTS):
        raise InvalidTerm(
            f"failed to verify 'elementType': VectorElementTypeInterface instance, got '{element}'", element
        )
    return VectorType(shape, element, tuple(isinstance(size, Scalable) for size in sizes))


@_rule
def _complex(element: Type) -> Type:
    if not isinstance(element, IntegerType | FloatType):
        raise InvalidTerm("invalid element type for complex", element)
    return ComplexType(element)


@_rule
def _tuple(*members: Type) -> Type:
    return TupleType(members)


@_rule
def _strided(strides: tuple[int, ...], offset: int | None) -> Attribute:
    return StridedLayout(strides, offset or 0)


@_rule
def _array(element: Type, *literals: str) -> Attribute:
    if not isinstance(element, IntegerType | FloatType):
        raise InvalidTerm(f"expected integer or float type, got: '{element}'", element)
    if element.width % 8 and element.width != 1:
        raise InvalidTerm("element type bitwidth must be a multiple of 8", element)
    if element.width == 1 and (number := next((text for text in literals if text not in ("true", "false")), None)):
        raise InvalidTerm("expected 'true' or 'false' values for i1 type", number)
    numbers = (element_number(literal, element) for literal in literals)
    if isinstance(element, IntegerType):
        numbers = (wrap_integer(number, element) for number in numbers)
    return DenseArrayAttr(tuple(numbers), element)


@_rule
def _affine_map(dims: tuple[AffineExpr, ...], symbols: tuple[AffineExpr, ...], *results: AffineExpr) -> Attribute:
    return AffineMap(len(dims), len(symbols), results)


@_rule
def _affine_set(dims: tuple[AffineExpr, ...], symbols: tuple[AffineExpr, ...], *constraints: _Constraint) -> Attribute:
    exprs, equalities = zip(*constraints or [(AffineConstant(0), True)], strict=True)
    return IntegerSet(len(dims), len(symbols), exprs, equalities)


@_rule
def _at_least(lhs: AffineExpr, rhs: AffineExpr) -> _Constraint:
    return lhs - rhs, False


@_rule
def _at_most(lhs: AffineExpr, rhs: AffineExpr) -> _Constraint:
    return rhs - lhs, False


@_rule
def _equal(lhs: AffineExpr, rhs: AffineExpr) -> _Constraint:
    return lhs - rhs, True


def _shallow(expr: AffineExpr) -> AffineExpr:
    if expr.depth > MAX_AFFINE_DEPTH:
        raise InvalidTerm(f"affine expression is nested more than {MAX_AFFINE_DEPTH} operators deep")
    return expr


@_rule
def _add(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    return _shallow(lhs + rhs)


@_rule
def _subtract(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    return _shallow(lhs - rhs)


@_rule
def _operator(text: str) -> tuple[AffineKind]:
    """In a tuple, since a bare string would be taken for a token."""
    return (AffineKind(text),)


@_rule
def _scale(lhs: AffineExpr, operator: tuple[AffineKind], rhs: AffineExpr) -> AffineExpr:
    (kind,) = operator
    if not rhs.is_symbolic and not (kind == AffineKind.MUL and lhs.is_symbolic):
        operand = "at least one of the multiply operands" if kind == AffineKind.MUL else f"right operand of {kind}"
        raise InvalidTerm(f"non-affine expression: {operand} has to be either a constant or symbolic", kind)
    return _shallow(combine(kind, lhs, rhs))


@_rule
def _identifier(expr: AffineExpr) -> AffineExpr:
    return expr


@_rule
def _constant(value: int) -> AffineExpr:
    if value >= -DYNAMIC:
        raise InvalidTerm("constant too large for index", value)
    return AffineConstant(value)


@_rule
def _negate(expr: AffineExpr) -> AffineExpr:
    return _shallow(-expr)


@_rule
def _unknown() -> Location:
    return UNKNOWN


@_rule
def _named(name: str, child: Location | None) -> Location:
    return NamedLocation(name, child or UNKNOWN)


_source_named = lru_cache(maxsize=1024)(Source)


@_rule
def _file(
    name: str, line: int, column: int = 0, end_line: int | None = None, end_column: int | None = None
) -> Location:
    end = line if end_line is None else end_line, column if end_column is None else end_column
    if (largest := max(line, column, *end)) >= 2**32:
        raise InvalidTerm("expected a line or column number below 2^32 in FileLineColRange", largest)
    return FileLocation(_source_named(name), line, column, None if end == (line, column) else end)


@_rule
def _callsite(callee: Location, caller: Location) -> Location:
    return CallSiteLocation(callee, caller)


@_rule
def _fused(metadata: Attribute | None, *parts: Location) -> Location:
    return fuse(parts, metadata)
