"""`transform.apply_conversion_patterns`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext

from payload_ir.analysis.verifier import verify
from payload_ir.ir.diagnostics import DiagnosticError
from payload_ir.ir.graph import Operation, Region, Value
from payload_ir.rewriting.conversion import Conversion, ConversionTarget, TypeConverter
from payload_ir.rewriting.conversion.casts import UNREALIZED_CAST
from payload_ir.rewriting.events import Event, ReplacingOp
from payload_ir.rewriting.listeners import Listener
from payload_ir.schema import GraphRegions, NoTerminator, attribute, flag, region, variadic_region
from payload_ir.schema.kinds import STRING, array_of
from transform_ops.schema import Context, OpHandle, Silenceable, TransformOp, consumes
from transform_ops.schema.patterns import ConversionPatternsOp, TypeConverterOp

_NAMES = array_of(STRING)


class ApplyConversionPatterns(
    TransformOp,
    GraphRegions,
    NoTerminator,
    name="transform.apply_conversion_patterns",
    syntax="`to` $target $body (`with` `type_converter` $converters^)? attr-dict `:` type($target)",
):
    """Converts each target and all inside it with the listed patterns, until only legal ops are left."""

    target: OpHandle = consumes()
    legal_ops: Sequence[str] | None = attribute(_NAMES, default=None)
    illegal_ops: Sequence[str] | None = attribute(_NAMES, default=None)
    legal_dialects: Sequence[str] | None = attribute(_NAMES, default=None)
    illegal_dialects: Sequence[str] | None = attribute(_NAMES, default=None)
    partial_conversion: bool = flag()
    preserve_handles: bool = flag()
    body: Region = region("at most one")
    converters: Sequence[Region] = variadic_region("at most one")

    def consumed_positions(self) -> Sequence[int]:
        return () if self.preserve_handles else (0,)

    def payload_op_names(self) -> Iterable[str]:
        return (*(self.legal_ops or ()), *(self.illegal_ops or ()))

    def apply(self, context: Context) -> None:
        conversion, rewriter, targets = self._conversion(), context.rewriter, context[self.target]
        with rewriter.transaction(), rewriter.listening(_Lowerings()) if self.preserve_handles else nullcontext():
            for target in targets:
                if target.erased:
                    continue
                self.check_outside(target)
                with self._blaming(target):
                    conversion.apply(rewriter, target, full=not self.partial_conversion)
            # Only now, since a call is invalid while its callee is converted and it is not.
            for scope, target in {context.root if each.erased else each: each for each in targets}.items():
                with self._blaming(target):
                    verify(scope)

    @contextmanager
    def _blaming(self, target: Operation) -> Iterator[None]:
        try:
            yield
        except DiagnosticError as cause:
            failure = self.silenceable("dialect conversion failed").note("target op", target.location)
            raise Silenceable.of([*cause.diagnostics, *failure.diagnostics]) from None

    def _conversion(self) -> Conversion:
        target = ConversionTarget().legal(*self.legal_dialects or ()).illegal(*self.illegal_dialects or ())
        conversion = Conversion(target.legal(*self.legal_ops or ()).illegal(*self.illegal_ops or ()), fold=True)
        default = self._default_converter()
        for op in self.body.walk():
            assert isinstance(op, ConversionPatternsOp)
            if (types := op.type_converter() or default) is None and op.converter_class:
                raise self.definite(
                    "pattern descriptor does not specify type converter "
                    "and apply_conversion_patterns op has no default type converter"
                ).note("pattern descriptor op", op.location)
            op.add_to(conversion, types if types and op.converter_class else TypeConverter())
        return conversion

    def _default_converter(self) -> TypeConverter | None:
        ops = [op for each in self.converters for op in each.walk() if isinstance(op, TypeConverterOp)]
        return ops[0].type_converter() if ops else None

    def verify(self) -> None:
        if len(self.converters) > 1:
            raise self.error("expected 1 or 2 regions")
        for op in self.body.walk():
            if not isinstance(op, ConversionPatternsOp):
                raise self.error(
                    "expected pattern children ops to implement ConversionPatternDescriptorOpInterface"
                ).note("op without interface", op.location)
        for ops in (each.walk() for each in self.converters):
            if len(ops) != 1:
                raise self.error("expected exactly one op in default type converter region")
            if not isinstance(ops[0], TypeConverterOp):
                raise self.error(
                    "expected default converter child op to implement TypeConverterBuilderOpInterface"
                ).note("op without interface", ops[0].location)

    def verify_regions(self) -> None:
        for op in self.body.walk():
            assert isinstance(op, ConversionPatternsOp)
            types, needed = op.type_converter() or self._default_converter(), op.converter_class
            if types and needed and not isinstance(types, needed):
                raise op.error(f"expected {needed.__name__}")
            op.verify_patterns()


class _Lowerings(Listener):
    """Lets the handles of a converted op go to the op that defines its new values, whatever that is called."""

    def notify(self, event: Event) -> None:
        if isinstance(event, ReplacingOp) and (successor := event.by or _common_producer(event.values)):
            event = event._replace(by=successor, is_lowering=True)
        super().notify(event)


def _common_producer(values: Sequence[Value]) -> Operation | None:
    producers = {
        source.producer
        for value in values
        for source in (
            value.producer.operands if value.producer and value.producer.name == UNREALIZED_CAST else [value]
        )
    }
    return producers.pop() if len(producers) == 1 else None
