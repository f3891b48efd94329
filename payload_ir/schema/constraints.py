"""What types an operand or a result may have, and how one follows from another."""

from __future__ import annotations

from collections.abc import Callable

from payload_ir.ir import types
from payload_ir.ir.terms import Type


class Constraint:
    """A set of types. The description completes "operand #0 must be ..."."""

    def __init__(self, description: str, accepts: Callable[[Type], bool]) -> None:
        self.description = description
        self.accepts = accepts

    def __or__(self, other: Constraint) -> Constraint:
        return Constraint(f"{self.description} or {other.description}", lambda t: self.accepts(t) or other.accepts(t))


class Exactly(Constraint):
    """One type, which the syntax therefore need not state. A slot takes a bare type to mean this."""

    def __init__(self, type: Type) -> None:
        super().__init__(str(type), lambda other: other is type)
        self.type = type


class SameType(Constraint):
    """A type variable: all the slots of one op that share it have one type."""

    def __init__(self, within: Constraint) -> None:
        super().__init__(within.description, within.accepts)


class Derived(Constraint):
    """A function of the type of another field, which may be a typed attribute.

    `derive` gets any type, as it runs before verification, and gives None for one that makes no sense.
    """

    def __init__(
        self, field: str, derive: Callable[[Type], Type | None], relation: str, within: Constraint | None = None
    ) -> None:
        super().__init__((within or ANY).description, (within or ANY).accepts)
        self.field = field
        self.derive = derive
        self.relation = relation


def type_of(field: str, within: Constraint | None = None) -> Derived:
    return Derived(field, lambda type: type, f"has the type of '{field}'", within)


def element_of(field: str) -> Derived:
    return Derived(field, types.element_type, f"has the element type of '{field}'")


def booleans_like(field: str) -> Derived:
    return Derived(field, lambda type: types.with_element(type, types.i1), f"is i1 in the shape of '{field}'")


def instance_of(description: str, *kinds: type[Type]) -> Constraint:
    return Constraint(description, lambda type: isinstance(type, kinds))


def shaped_of(container: Constraint, element: Constraint) -> Constraint:
    return Constraint(
        f"{container.description} of {element.description} values",
        lambda type: container.accepts(type) and element.accepts(types.element_type(type)),
    )


def scalar_or_elementwise(description: str, element: Constraint) -> Constraint:
    """The scalar, or a vector or tensor of it."""
    return Constraint(
        description,
        lambda type: not isinstance(type, types.AnyMemRefType) and element.accepts(types.element_type(type)),
    )


ANY = Constraint("any type", lambda _: True)
INDEX = Exactly(types.index)
BOOL = Exactly(types.i1)
INTEGER = instance_of("integer", types.IntegerType)
SIGNLESS_INTEGER = Constraint("signless integer", lambda t: isinstance(t, types.IntegerType) and not t.signedness)
SIGNLESS_OR_INDEX = SIGNLESS_INTEGER | INDEX
FLOAT = instance_of("floating-point", types.FloatType)
BOOL_LIKE = scalar_or_elementwise("bool-like", BOOL)
INTEGER_LIKE = scalar_or_elementwise("signless-integer-like", SIGNLESS_OR_INDEX)
FLOAT_LIKE = scalar_or_elementwise("floating-point-like", FLOAT)
SHAPED = instance_of("shaped", types.ShapedType)
VECTOR = instance_of("vector", types.VectorType)
TENSOR = instance_of("ranked tensor", types.TensorType)
ANY_TENSOR = instance_of("tensor", types.AnyTensorType)
MEMREF = instance_of("memref", types.MemRefType)
ANY_MEMREF = instance_of("ranked or unranked memref", types.AnyMemRefType)
