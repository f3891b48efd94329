"""Structured ops on whole arrays: map, reduce, transpose and broadcast."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import ClassVar, Self

from payload_ir.dialects.linalg.named import ImpliedBody
from payload_ir.dialects.linalg.scalars import Scalars
from payload_ir.dialects.linalg.structured import PARALLEL, REDUCTION, Structured, Yield, scalar_type, shape_of
from payload_ir.dialects.linalg.syntax import print_attributes, print_operands, read_operands
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.graph import Block, Operation, Region, UnregisteredOp, Value
from payload_ir.ir.permutations import is_permutation
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import Shape, print_size
from payload_ir.schema import Op, attribute, variadic_operand
from payload_ir.schema.constraints import MEMREF, TENSOR
from payload_ir.schema.kinds import DENSE_I64S
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader


def _print_shape(shape: Shape) -> str:
    return f"[{', '.join(map(print_size, shape))}]"


class _ArrayOp(Structured, CustomSyntax, segments=False):
    """Written `ins(...) outs(...) list = [...] {attributes}`. The result types are those of the inits."""

    inputs: Sequence[Value] = variadic_operand(MEMREF | TENSOR)
    inits: Sequence[Value] = variadic_operand(MEMREF | TENSOR)

    list_key: ClassVar[str] = ""
    result_name: ClassVar[str]

    def operand_sizes(self) -> Sequence[int]:
        return max(len(self.operands) - 1, 0), 1

    def result_names(self) -> Sequence[str]:
        return [self.result_name]

    @classmethod
    def _read_head(cls, reader: Reader) -> tuple[list[Value], list[Value], dict[str, Attribute]]:
        inputs, inits, attributes = read_operands(reader)
        expected = len(inputs) if issubclass(cls, Reduce) else 1
        if len(inits) != expected:
            raise reader.op_error(f"'{cls.name}' op expected {expected} outs operands, but got {len(inits)}")
        if cls.list_key:
            reader.expect(cls.list_key)
            reader.expect("=")
            attributes[cls.list_key] = DENSE_I64S.read(reader)
        return inputs, inits, attributes | reader.attr_dict()

    @classmethod
    def read(cls, reader: Reader) -> Self:
        inputs, inits, attributes = cls._read_head(reader)
        return cls(inputs=inputs, inits=inits, attributes=attributes, location=reader.op_location())

    def print(self, printer: Printer) -> str:
        text = print_operands(self, printer)
        if self.list_key:
            text += f" {self.list_key} = {DENSE_I64S.print(self.attributes[self.list_key], printer.term)} "
        return text + print_attributes(self, printer, (self.list_key,))


class _WithBody(_ArrayOp):
    """Its body follows on the next line, or is only named, as in `{ arith.addf }`, if it is one op."""

    @classmethod
    def _short_form_operands(cls, arguments: Sequence[Value]) -> Sequence[Value]:
        raise NotImplementedError

    def argument_names(self, region: Region) -> Sequence[str]:
        return ["in"] * len(self.inputs) + ["init"] * len(self.inits)

    @classmethod
    def read(cls, reader: Reader) -> Self:
        short_form = _read_short_form(reader) if reader.accept("{") else None
        inputs, inits, attributes = cls._read_head(reader)
        if short_form is None:
            region = reader.region(reader.separated(lambda: reader.argument(None), "()"))
        else:
            region = Region(body := Block(map(scalar_type, (*inputs, *inits))))
            operands, types = cls._short_form_operands(body.arguments), [scalar_type(init) for init in inits[-1:]]
            payload = body.append(short_form.like(operands=operands, result_types=types))
            body.append(Yield(values=payload.results, location=payload.location))
        return cls(inputs=inputs, inits=inits, region=region, attributes=attributes)

    def print(self, printer: Printer) -> str:
        if payload := self._only_op():
            flags = {key: attr for key, attr in payload.attributes.items() if str(attr) != "#arith.fastmath<none>"}
            return f" {{ {payload.name}{printer.dictionary(flags)} }}{super().print(printer)}"
        head, outer = super().print(printer), printer.indent
        printer.indent += "  "
        arguments = ", ".join(map(printer.argument, self.body.arguments))
        body = f"\n{printer.indent}({arguments}) {printer.region(self.region, arguments=False, terminator=True)}"
        printer.indent = outer
        return head + body

    def _only_op(self) -> Operation | None:
        payload, *rest = self.body.ops
        if len(rest) != 1 or payload.regions or len(payload.results) != 1 or getattr(payload, "properties", None):
            return None
        in_order = payload.operands and payload.operands == tuple(self._short_form_operands(self.body.arguments))
        return payload if in_order and self.yielded == payload.results else None


def _read_short_form(reader: Reader) -> Operation:
    """The op that is named, still without operands and results."""
    name, location = reader.keyword(), reader.op_location()
    attributes = reader.attr_dict()
    reader.expect("}")
    kind: type[Op] | None = reader.registry.find("op", name)
    if kind is not None:
        return kind.create(attributes=kind.definition.stored_defaults | attributes, location=location)
    if not reader.allow_unregistered or reader.registry.has_dialect(name.partition(".")[0]):
        raise reader.op_error(f"the op '{name}' in the body is unknown")
    unknown = UnregisteredOp.create(attributes=attributes, location=location)
    unknown.name, unknown.properties = name, None
    return unknown


class Map(_WithBody, name="linalg.map"):
    result_name = "mapped"

    @property
    def indexing_maps(self) -> Sequence[AffineMap]:
        return [AffineMap.identity(self.num_loops)] * len(self.operands)

    @classmethod
    def _short_form_operands(cls, arguments: Sequence[Value]) -> Sequence[Value]:
        return arguments[:-1]

    def verify(self) -> None:
        self._verify_arguments()
        for input in self.inputs:
            if shape_of(input) != shape_of(self.inits[0]):
                raise self.error(
                    f"expected shape of input ({_print_shape(shape_of(input))}) "
                    f"to match shape of output ({_print_shape(shape_of(self.inits[0]))})"
                )


_INCREASING = DENSE_I64S.where("should be in increasing order", lambda dims: all(a < b for a, b in pairwise(dims)))


class Reduce(_WithBody, name="linalg.reduce"):
    dimensions: Sequence[int] = attribute(_INCREASING)

    list_key = "dimensions"
    result_name = "reduced"

    def operand_sizes(self) -> Sequence[int]:
        return [max(len(self.operands) // 2, 1)] * 2

    @property
    def iterator_types(self) -> Sequence[str]:
        return [REDUCTION if dim in self.dimensions else PARALLEL for dim in range(len(shape_of(self.inputs[0])))]

    @property
    def indexing_maps(self) -> Sequence[AffineMap]:
        whole = AffineMap.identity(self.num_loops)
        return [whole] * len(self.inputs) + [whole.drop_results(self.dimensions)] * len(self.inits)

    @classmethod
    def _short_form_operands(cls, arguments: Sequence[Value]) -> Sequence[Value]:
        return (*arguments[-1:], *arguments[:-1])

    def verify(self) -> None:
        for noun, group in (("inputs", self.inputs), ("outputs", self.inits)):
            if len(set(map(shape_of, group))) > 1:
                raise self.error(f"expects all {noun} to have the same shapes.")
        shape = shape_of(self.inputs[0])
        if not all(0 <= dim < len(shape) for dim in self.dimensions):
            raise self.error(f"dimensions for reduction should be in the range [0, {len(shape) - 1}].")
        reduced = tuple(shape[dim] for dim in self.parallel_dims)
        if reduced != shape_of(self.inits[0]):
            raise self.error(
                f"init dimensions {_print_shape(shape_of(self.inits[0]))} doesn't match "
                f"input dimensions after reduction {_print_shape(reduced)}"
            )
        self._verify_arguments()


class _Rearrangement(_ArrayOp, ImpliedBody):
    """Copies elements without changing them."""

    @property
    def input(self) -> Value:
        return self.operands[0]

    @property
    def init(self) -> Value:
        return self.operands[1]

    def compute(self, scalars: Scalars, *arguments: Value) -> Value:
        return arguments[0]


class Transpose(_Rearrangement, name="linalg.transpose"):
    """Dimension `i` of the init is dimension `permutation[i]` of the input."""

    permutation: Sequence[int] = attribute(DENSE_I64S)

    list_key = "permutation"
    result_name = "transposed"

    @property
    def indexing_maps(self) -> Sequence[AffineMap]:
        rank = len(self.permutation)
        return AffineMap.projection(rank, map(self.permutation.index, range(rank))), AffineMap.identity(rank)

    def verify(self) -> None:
        order, source, target = self.permutation, shape_of(self.input), shape_of(self.init)
        if not is_permutation(order):
            raise self.error("permutation is not valid")
        if len(source) != len(target):
            raise self.error(f"input rank {len(source)} does not match init rank {len(target)}")
        if len(order) != len(source):
            raise self.error(f"size of permutation {len(order)} does not match the argument rank {len(source)}")
        for dim, origin in enumerate(order):
            if source[origin] != target[dim]:
                raise self.error(
                    f"dim(result, {dim}) = {print_size(target[dim])} doesn't match "
                    f"dim(input, permutation[{dim}]) = {print_size(source[origin])}"
                )


class Broadcast(_Rearrangement, name="linalg.broadcast"):
    """`dimensions` are those of the init that the input lacks."""

    dimensions: Sequence[int] = attribute(DENSE_I64S)

    list_key = "dimensions"
    result_name = "broadcasted"

    @property
    def kept_dims(self) -> list[int]:
        """For each dimension of the input, where it is in the init."""
        return [dim for dim in range(self.num_loops) if dim not in self.dimensions]

    @property
    def indexing_maps(self) -> Sequence[AffineMap]:
        whole = AffineMap.identity(self.num_loops)
        return whole.drop_results(self.dimensions), whole

    def verify(self) -> None:
        added, source, target = self.dimensions, shape_of(self.input), shape_of(self.init)
        if len(source) + len(added) != len(target):
            raise self.error(
                f"input rank plus added dimensions does not match init rank. input rank: {len(source)}, "
                f"dimensions size: {len(added)}, init rank: {len(target)}"
            )
        for position, dim in enumerate(added):
            if not 0 <= dim < len(target):
                raise self.error(
                    f"dimension {position} is out of range. expected range: [0, {len(target) - 1}], got: {dim}"
                )
        if len(set(added)) != len(added):
            raise self.error("dimensions should not contain duplicates")
        for origin, dim in enumerate(self.kept_dims):
            if source[origin] != target[dim]:
                raise self.error(
                    f"input dim {origin} should match init dim {dim}. "
                    f"input: {print_size(source[origin])}, init: {print_size(target[dim])}"
                )
