"""The ops that change the signature of a function."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import func
from payload_ir.dialects.builtin import Module
from payload_ir.ir.attributes import SymbolRefAttr
from payload_ir.ir.diagnostics import Refusal, did_you_mean
from payload_ir.ir.graph import Operation
from payload_ir.schema import attribute, flag
from payload_ir.schema.kinds import DENSE_I32S, attr_of
from payload_ir.schema.symbols import Symbols
from payload_ir.transforms.functions.signatures import deduplicate_arguments, permute_signature
from transform_ops.schema import Context, OpHandle, Silenceable, TransformOp, consumes, produces


class _OnNamedFunction(TransformOp):
    module: OpHandle = consumes()
    function_name: SymbolRefAttr = attribute(attr_of(SymbolRefAttr))
    transformed_module: OpHandle = produces(hint="transformed_module")
    transformed_function: OpHandle = produces(hint="transformed_function")

    def find(self, context: Context, missing: str) -> tuple[Module, func.Func]:
        """`missing` is how the op words a name that leads to no function."""
        if len(modules := context[self.module]) != 1:
            raise self.definite("requires a single module to operate on")
        if not isinstance(module := modules[0], Module):
            raise self.silenceable("target is expected to be module operation").note("target op", module.location)
        symbols = Symbols()
        found: Operation | None = module
        for name in (self.function_name.root, *self.function_name.nested):
            found = found and symbols.members(found).get(name)
        if not isinstance(found, func.Func):
            failure = self.silenceable(f"function with name '{self.function_name}' {missing}")
            raise failure.advise(did_you_mean(self.function_name.root, symbols.members(module)))
        return module, found


class ReplaceFuncSignature(
    _OnNamedFunction,
    name="transform.func.replace_func_signature",
    syntax="""$function_name `args_interchange` `=` $args_interchange `results_interchange` `=` $results_interchange
        `at` $module attr-dict `:` functional-type(operands, results)""",
):
    """Reorders the arguments and results of a function, and with `adjust_func_calls` those of its calls."""

    args_interchange: Sequence[int] = attribute(DENSE_I32S)
    results_interchange: Sequence[int] = attribute(DENSE_I32S)
    adjust_func_calls: bool = flag()

    def apply(self, context: Context) -> None:
        module, function = self.find(context, "not found")
        signature, subject = function.function_type, f"function with name '{self.function_name}'"
        orders = [
            ("args", "arguments", self.args_interchange, len(signature.inputs)),
            ("results", "results", self.results_interchange, len(signature.results)),
        ]
        for label, noun, order, count in orders:
            if len(order) != count:
                raise self.silenceable(f"{subject} has {count} {noun}, but {len(order)} {label} interchange were given")
        for label, noun, order, count in orders:
            if len(set(order)) != count:
                raise self.silenceable(f"{label} interchange must be unique")
            if stray := [index for index in order if not 0 <= index < count]:
                raise self.silenceable(
                    f"{label} interchange index {stray[0]} is out of bounds for {subject} with {count} {noun}"
                )
        arguments, results = self.args_interchange, self.results_interchange
        permute_signature(context.rewriter, function, arguments, results, adjust_calls=self.adjust_func_calls)
        self.set_results(context, [[module], [function]])


class DeduplicateFuncArgs(
    _OnNamedFunction,
    name="transform.func.deduplicate_func_args",
    syntax="$function_name `at` $module attr-dict `:` functional-type(operands, results)",
):
    """Merges the arguments of a private function for which its only call passes the same value."""

    def apply(self, context: Context) -> None:
        module, function = self.find(context, "is not found")
        deduplicate_arguments(context.rewriter, function)
        self.set_results(context, [[module], [function]])

    def explain(self, refusal: Refusal) -> Silenceable:
        failure = super().explain(refusal)
        subject = f"failed to deduplicate function arguments of function {self.function_name.root}"
        failure.diagnostics[0].message = f"{subject}: {refusal.diagnostics[0].message}"
        return failure
