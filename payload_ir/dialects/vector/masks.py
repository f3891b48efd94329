"""Masks, and the op that puts another under one."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects.vector.common import ANY_MASK, MASK, UNIT_DIM, Maskable, dims_of
from payload_ir.ir.graph import Operation, Region, Value
from payload_ir.schema import (
    ImplicitTerminator,
    Pure,
    RecursiveEffects,
    ReturnLike,
    attribute,
    operand,
    optional_operand,
    region,
    result_of,
    variadic_operand,
    variadic_result,
)
from payload_ir.schema.constraints import INDEX
from payload_ir.schema.kinds import DENSE_I64S
from payload_ir.schema.traits import Wrapper
from payload_ir.syntax.custom import CustomSyntax
from payload_ir.syntax.printer import Printer
from payload_ir.syntax.reader import Reader


class ConstantMask(Pure, name="vector.constant_mask", syntax="$sizes attr-dict `:` type($result)"):
    sizes: Sequence[int] = attribute(DENSE_I64S, key="mask_dim_sizes")
    result: Value = result_of(ANY_MASK)

    def verify(self) -> None:
        dims = dims_of(self.result.type) or (UNIT_DIM,)
        if len(self.sizes) != len(dims):
            raise self.error("must specify array attr of size equal vector result rank")
        for size, dim in zip(self.sizes, dims, strict=True):
            if not 0 <= size <= dim.size:
                raise self.error("array attr of size out of bounds of vector result dimension size")
            if dim.scalable and size not in (0, dim.size):
                raise self.error("only supports 'none set' or 'all set' scalable dimensions")
        if any(self.sizes) and not all(self.sizes):
            raise self.error("expected all mask dim sizes to be zeros, as a result of conjunction with zero mask dim")


class CreateMask(Pure, name="vector.create_mask", syntax="$sizes attr-dict `:` type($result)"):
    sizes: Sequence[Value] = variadic_operand(INDEX)
    result: Value = result_of(ANY_MASK)

    def verify(self) -> None:
        if len(self.sizes) != max(len(dims_of(self.result.type)), 1):
            raise self.error("must specify an operand for each result vector dimension, or one for a 0-D vector")


class Yield(ReturnLike, Pure, name="vector.yield", syntax="attr-dict ($values^ `:` type($values))?"):
    values: Sequence[Value] = variadic_operand()


class Mask(Wrapper, RecursiveEffects, ImplicitTerminator, CustomSyntax, name="vector.mask"):
    mask: Value = operand(MASK)
    passthru: Value | None = optional_operand()
    outputs: Sequence[Value] = variadic_result()
    body: Region = region()

    terminator_class = Yield

    @property
    def masked(self) -> Operation | None:
        """The op under the mask, unless the body only yields."""
        first = self.body.entry.first
        return None if isinstance(first, Yield) else first

    @property
    def is_speculatable(self) -> bool:
        return False

    @classmethod
    def read(cls, reader: Reader) -> Mask:
        mask = reader.operand()
        passthru = reader.operand() if reader.accept(",") else None
        body, attributes = reader.region(), reader.attr_dict()
        if body.blocks and (only := body.entry.first) and only.next is None and not isinstance(only, Yield):
            body.entry.append(Yield(values=only.results))
        reader.expect(":")
        reader.check_type(mask, reader.type())
        types = reader.result_types()
        if passthru:
            if not types:
                raise reader.op_error("expects a result if passthru operand is provided")
            reader.check_type(passthru, types[0])
        return cls(mask=mask, passthru=passthru, body=cls.terminated(body), attributes=attributes, result_types=types)

    def print(self, printer: Printer) -> str:
        inner = printer.without_results(self.masked or self.body.entry.terminator)
        head = f" {printer.values(self.operands)} {{ {inner} }}{printer.attr_dict(self)}"
        results = f" -> {printer.types_of(self.results)}" if len(self.results) == 1 else ""
        return f"{head} : {printer.term(self.mask.type)}{results or printer.result_types(self.result_types)}"

    def verify(self) -> None:
        if self.body.blocks and self.body.entry.arguments:
            raise self.error("region should have no arguments")

    def verify_regions(self) -> None:
        ops = self.body.entry.ops
        if not ops or not isinstance(terminator := ops[-1], Yield):
            raise self.error("expects a terminator within the mask region")
        if len(ops) > 2:
            raise self.error("expects only one operation to mask")
        if len(terminator.values) != len(self.results):
            raise self.error("expects number of results to match mask region yielded values")
        if self.masked is not None:
            self._verify_masked(self.masked, terminator)

    def _verify_masked(self, masked: Operation, terminator: Yield) -> None:
        if not isinstance(masked, Maskable):
            raise self.error("expects a MaskableOpInterface within the mask region")
        if tuple(masked.results) != tuple(terminator.values):
            raise self.error("expects all the results from the MaskableOpInterface to match those of the terminator")
        if masked.result_types != self.result_types:
            raise self.error("expects result type to match maskable operation result type")
        if self.mask.type is not masked.mask_type:
            raise self.error(f"expects a '{masked.mask_type}' mask for the maskable operation")
        if self.passthru and not masked.supports_passthru:
            raise self.error("doesn't expect a passthru argument for this maskable operation")
        if self.passthru and self.passthru.type is not masked.results[0].type:
            raise self.error("expects passthru type to match result type")
