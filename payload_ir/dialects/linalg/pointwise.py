"""Named ops that compute each element of the init on its own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from payload_ir.dialects.linalg.named import CAST, FixedLoops, Loops, Named, print_indexing_maps, read_indexing_maps
from payload_ir.dialects.linalg.scalars import ElementwiseKindAttr, Scalars, arity_of
from payload_ir.dialects.linalg.structured import MAPS, Index, scalar_type, shape_of
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.attributes import FloatAttr, IntegerAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.location import Location
from payload_ir.ir.terms import Attribute, Type
from payload_ir.ir.types import AnyMemRefType, AnyTensorType, f64, i32
from payload_ir.schema import SubsetInsertion, attribute
from payload_ir.schema.kinds import enum_of
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader


class Pointwise(Named):
    """Has the loops of its init, whatever its rank. An operand without dimensions is the same at each point."""

    @property
    def indexing_maps(self) -> Sequence[AffineMap]:
        rank = self.num_loops
        return [AffineMap.minor_identity(rank, rank if shape_of(operand) else 0) for operand in self.operands]


class Fill(Pointwise, name="linalg.fill"):
    @property
    def value(self) -> Value:
        return self.operands[0]

    def compute(self, scalars: Scalars, *arguments: Value) -> Value:
        return arguments[0]

    def verify(self) -> None:
        if isinstance(self.value.type, AnyTensorType | AnyMemRefType):
            raise self.error("expected op with scalar input")
        if self.value.type is not (element := scalar_type(self.inits[0])):
            raise self.error(
                f"expected fill value type ('{self.value.type}') to match output element type ('{element}')"
            )


class Copy(Pointwise, SubsetInsertion, name="linalg.copy"):
    cast: str = attribute(CAST, default="cast_signed", stored=False)

    @property
    def replaces_whole(self) -> bool:
        return True

    def compute(self, scalars: Scalars, *arguments: Value) -> Value:
        return scalars.cast(arguments[0], arguments[1].type, self.cast)


class ScalarFunction(Pointwise):
    """Applies one function, a case of `ElementwiseKindAttr`, without any cast."""

    function: ClassVar[str]

    @property
    def input_count(self) -> int:
        return arity_of(self.function)

    def compute(self, scalars: Scalars, *arguments: Value) -> Value:
        return scalars.apply(self.function, *arguments[:-1])


class Exp(ScalarFunction, name="linalg.exp"):
    function = "exp"


class Log(ScalarFunction, name="linalg.log"):
    function = "log"


class Abs(ScalarFunction, name="linalg.abs"):
    function = "abs"


class Ceil(ScalarFunction, name="linalg.ceil"):
    function = "ceil"


class Floor(ScalarFunction, name="linalg.floor"):
    function = "floor"


class NegF(ScalarFunction, name="linalg.negf"):
    function = "negf"


class Reciprocal(ScalarFunction, name="linalg.reciprocal"):
    function = "reciprocal"


class Round(ScalarFunction, name="linalg.round"):
    function = "round"


class Sqrt(ScalarFunction, name="linalg.sqrt"):
    function = "sqrt"


class Rsqrt(ScalarFunction, name="linalg.rsqrt"):
    function = "rsqrt"


class Square(ScalarFunction, name="linalg.square"):
    function = "square"


class Tanh(ScalarFunction, name="linalg.tanh"):
    function = "tanh"


class Erf(ScalarFunction, name="linalg.erf"):
    function = "erf"


class Add(ScalarFunction, name="linalg.add"):
    function = "add"


class Sub(ScalarFunction, name="linalg.sub"):
    function = "sub"


class Mul(ScalarFunction, name="linalg.mul"):
    function = "mul"


class Div(ScalarFunction, name="linalg.div"):
    function = "div"


class DivUnsigned(ScalarFunction, name="linalg.div_unsigned"):
    function = "div_unsigned"


class Max(ScalarFunction, name="linalg.max"):
    function = "max_signed"


class Min(ScalarFunction, name="linalg.min"):
    function = "min_signed"


class PowF(ScalarFunction, name="linalg.powf"):
    function = "powf"


class Select(ScalarFunction, name="linalg.select"):
    function = "select"


class Elementwise(Named, name="linalg.elementwise"):
    """Applies the function `kind` to operands that may be transposed or broadcast. By default none is."""

    kind: str = attribute(enum_of(ElementwiseKindAttr))
    indexing_maps: Sequence[AffineMap] = attribute(MAPS, default=(), stored=False)

    keys_in_prefix = ("kind", "indexing_maps")

    @property
    def input_count(self) -> int:
        return arity_of(self.kind)

    @property
    def _identity_maps(self) -> Sequence[AffineMap]:
        return [AffineMap.identity(self.num_loops)] * len(self.operands)

    def compute(self, scalars: Scalars, *arguments: Value) -> Value:
        return scalars.apply(self.kind, *arguments[:-1])

    def _construct(
        self,
        fields: dict[str, Any],
        result_types: Sequence[Type] | None,
        attributes: dict[str, Attribute],
        location: Location,
    ) -> None:
        super()._construct(fields, result_types, attributes, location)
        self.attributes.setdefault("indexing_maps", MAPS.encode(self._identity_maps))

    @classmethod
    def read_prefix(cls, reader: Reader) -> dict[str, Attribute]:
        reader.expect("kind")
        reader.expect("=")
        return {"kind": reader.attribute(), **read_indexing_maps(reader)}

    def print_prefix(self, printer: Printer) -> str:
        return f" kind={self.attributes['kind']}{print_indexing_maps(self, printer, self._identity_maps)}"


class FillRng2D(FixedLoops, name="linalg.fill_rng_2d"):
    """Takes a minimum, a maximum and a seed. Each element comes from two steps of a linear congruential generator."""

    loops = Loops("m n: -, -, - -> m n")

    def compute(self, scalars: Scalars, *arguments: Value) -> Value:
        low, high, seed, init = arguments
        apply = scalars.apply

        def integer(number: int, type: Type) -> Value:
            return scalars.cast(scalars.constant(IntegerAttr(number)), type)

        offset = integer(2**31 - 1, f64)
        column, row = (scalars.cast(scalars.append(Index(dim=dim)), i32) for dim in (1, 0))
        state = seed
        for counter in (row, column):
            scaled = apply("mul", apply("add", counter, state), integer(1103515245, i32))
            state = apply("add", scaled, integer(12345, i32))
        number = apply("add", offset, scalars.cast(state, f64))
        unit = apply("mul", apply("sub", high, low), scalars.constant(FloatAttr.of(2.3283064e-10)))
        return scalars.cast(apply("add", apply("mul", number, unit), low), init.type)
