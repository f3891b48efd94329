"""`transform.func.cast_and_call`, and the casts that it can use."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.analysis.control_flow.dominance import Dominance
from payload_ir.dialects import func, tensor
from payload_ir.ir.attributes import SymbolRefAttr
from payload_ir.ir.graph import Operation, Region, Value
from payload_ir.ir.terms import Type
from payload_ir.rewriting.analyses import CachedSymbols
from payload_ir.rewriting.conversion import TypeConverter
from payload_ir.rewriting.conversion.types import Materialization
from payload_ir.rewriting.rewriter import Builder
from payload_ir.schema import GraphRegions, NoTerminator, Terminator, attribute, flag, region
from payload_ir.schema.functions import FunctionLike
from payload_ir.schema.kinds import attr_of
from payload_ir.transforms.canonicalization.tensor_sizes import knows_as_much
from transform_ops.schema import Context, OpHandle, TransformOp, ValueHandle, produces, reads
from transform_ops.schema.patterns import TypeConverterOp


class CastAndCall(
    TransformOp,
    GraphRegions,
    NoTerminator,
    name="transform.func.cast_and_call",
    syntax="""($function_name^)? ($function^)? (`(` $inputs^ `)`)? (`->` $outputs^)?
        (`after` $insert_after^):(`before`)? $insertion_point ($conversions^)?
        attr-dict `:` functional-type(operands, results)""",
):
    """Calls a function with the inputs, and has the users of the outputs use its results. Gives the call."""

    insertion_point: OpHandle = reads()
    inputs: ValueHandle | None = reads()
    outputs: ValueHandle | None = reads()
    function: OpHandle | None = reads()
    insert_after: bool = flag()
    function_name: SymbolRefAttr | None = attribute(attr_of(SymbolRefAttr), default=None)
    conversions: Region = region("at most one")
    call: OpHandle = produces()

    def apply(self, context: Context) -> None:
        inputs, outputs = (context[handle] if handle else [] for handle in (self.inputs, self.outputs))
        if len(set(outputs)) != len(outputs):
            raise self.silenceable("cast and call output values must be unique")
        if len(places := context[self.insertion_point]) != 1:
            raise self.silenceable("Only one op can be specified as an insertion point")
        self._check_place(context, places[0], inputs, outputs)
        callee, rewriter = self._callee(context, places[0]), context.rewriter
        signature = callee.function_type
        for noun, types, role, values in (
            ("arguments", signature.inputs, "inputs", inputs),
            ("results", signature.results, "outputs", outputs),
        ):
            if len(types) != len(values):
                raise self.silenceable(
                    f"mismatch between number of function {noun} {len(types)} and number of {role} {len(values)}"
                )
        converters = [op.type_converter() for op in self.conversions.walk() if isinstance(op, TypeConverterOp)]
        inwards = [way for each in converters for way in each.source_materializations]
        outwards = [way for each in converters for way in each.target_materializations]
        with rewriter.transaction():
            builder = rewriter.after(places[0]) if self.insert_after else rewriter.before(places[0])
            passed = [self._cast(builder, *pair, inwards) for pair in zip(inputs, signature.inputs, strict=True)]
            call = builder.insert(func.Call(callee=callee.sym_name, arguments=passed, result_types=signature.results))
            made = {call, *(new.producer for new, old in zip(passed, inputs, strict=True) if new is not old)}
            for old, new in zip(outputs, call.results, strict=True):
                rewriter.replace_uses(old, self._cast(builder, new, old.type, outwards), lambda use: use.op not in made)
        context[self.call] = [call]

    def _check_place(
        self, context: Context, place: Operation, inputs: Sequence[Value], outputs: Sequence[Value]
    ) -> None:
        if place.enclosing(FunctionLike) is None or (self.insert_after and isinstance(place, Terminator)):
            raise self.silenceable("a call must go inside a function, and before the terminator of its block")
        dominance = context.rewriter.analyses[Dominance]
        for user in (user for output in outputs for user in output.users):
            if not (dominance.precedes(place, user) or (not self.insert_after and place.contains(user))):
                raise self.definite(f"User '{user.name}' is not dominated by insertion point '{place.name}'")
        for value in inputs:
            if not (dominance.is_available(value, place) or (self.insert_after and value.producer is place)):
                raise self.definite(f"input of type '{value.type}' does not dominate insertion point '{place.name}'")

    def _callee(self, context: Context, place: Operation) -> func.Func:
        if self.function_name:
            if (callee := context.rewriter.analyses[CachedSymbols].resolve(place, self.function_name)) is None:
                raise self.definite(f"unresolved symbol {self.function_name}")
        else:
            assert self.function is not None
            if len(callees := context[self.function]) != 1:
                raise self.definite("requires a single function to call")
            (callee,) = callees
        if not isinstance(callee, func.Func):
            raise self.definite("invalid non-function callee")
        if context.rewriter.analyses[CachedSymbols].resolve(place, callee.sym_name) is not callee:
            raise self.silenceable("the function is not in the same module as the insertion point")
        return callee

    def _cast(self, builder: Builder, value: Value, type: Type, ways: Sequence[Materialization]) -> Value:
        cast = value if value.type is type else next(filter(None, (way(builder, type, [value]) for way in ways)), None)
        if cast is None:
            raise self.definite(f"Failed to materialize conversion of '{value.type}' to type '{type}'")
        return cast

    def verify(self) -> None:
        for op in self.conversions.walk():
            if not isinstance(op, TypeConverterOp):
                raise self.error("expected children ops to implement TypeConverterBuilderOpInterface").note(
                    "op without interface", op.location
                )
        if not (self.function or self.function_name):
            raise self.error("expected a function handle or name to call")
        if self.function and self.function_name:
            raise self.error("function handle and name are mutually exclusive")


class CastShapeDynamicDims(
    TypeConverterOp,
    name="transform.type_conversion.tensor.cast_shape_dynamic_dims",
    syntax="(`ignore_dynamic_info` $ignore_dynamic_info^)? attr-dict",
):
    """Casts with `tensor.cast`. An input's dynamic size becomes a static one only with `ignore_dynamic_info`."""

    ignore_dynamic_info: bool = flag()

    def type_converter(self) -> TypeConverter:
        def cast(builder: Builder, type: Type, values: Sequence[Value]) -> Value | None:
            is_legal = len(values) == 1 and tensor.Cast.is_legal(values[0].type, type)
            return builder.value(tensor.Cast.of(values[0], type)) if is_legal else None

        def forget(builder: Builder, type: Type, values: Sequence[Value]) -> Value | None:
            return cast(builder, type, values) if all(knows_as_much(value.type, type) for value in values) else None

        types = TypeConverter()
        types.source_materializations.append(cast if self.ignore_dynamic_info else forget)
        types.target_materializations.append(cast)
        return types
