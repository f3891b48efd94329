"""Where mlir-opt 22 is stricter than we are: it lacks our own ops, and holds some handles and sizes to one type."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.diagnostics import Diagnostic, Severity
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.terms import Attribute, Type
from payload_ir.ir.types import IntegerType, i64
from payload_ir.rewriting import Rewriter
from payload_ir.schema import Op
from payload_ir.schema.registry import Registry
from transform_ops.ops.handles import Cast
from transform_ops.ops.params import ParamConstant
from transform_ops.ops.tune import Knob
from transform_ops.schema.handles import ANY_PARAM, IntegerParam, NamedOp, ParamType
from transform_ops.schema.patterns import ConversionPatternsOp

_NAMED_HANDLES: Mapping[str, Mapping[str, str]] = {
    "bufferization.empty_tensor_to_alloc_tensor": {
        "target": "tensor.empty",
        "transformed": "bufferization.alloc_tensor",
    },
    "loop.peel": {"target": "scf.for"},
    "loop.pipeline": {"target": "scf.for"},
    "memref.alloca_to_global": {"target": "memref.alloca"},
    "memref.multibuffer": {"target": "memref.alloc"},
    "structured.lower_pack": {
        "target": "linalg.pack",
        "pad": "tensor.pad",
        "expand_shape": "tensor.expand_shape",
        "transpose": "linalg.transpose",
    },
    "structured.lower_unpack": {
        "target": "linalg.unpack",
        "empty": "tensor.empty",
        "transpose": "linalg.transpose",
        "collapse_shape": "tensor.collapse_shape",
        "extract_slice": "tensor.extract_slice",
    },
}

_NEED_INTEGER_PARAMS = {f"transform.structured.{name}" for name in ("fuse", "pad", "tile_using_for", "vectorize")}
"""Given a size as `!transform.any_param`, mlir-opt fails or crashes."""
_TAKE_NO_PARAMS = {f"transform.structured.{name}" for name in ("pack", "pack_greedily", "pad_tiling_interface")}


class Mistyped(NamedTuple):
    op: Op
    field: str
    handle: Value
    required: Type


def required_types(op_name: str) -> dict[str, Type]:
    """The handle type that mlir-opt requires, for each field of the op that has such a rule."""
    return {field: NamedOp(name) for field, name in _NAMED_HANDLES.get(op_name.removeprefix("transform."), {}).items()}


def mistyped_handles(script: Operation) -> Iterator[Mistyped]:
    for op in script.walk(Op):
        for field, required in required_types(op.name).items():
            if (handle := getattr(op, field)).type is not required:
                yield Mistyped(op, field, handle, required)
        if op.name in _NEED_INTEGER_PARAMS:
            for slot, handle in op.typed_values():
                if handle.type is ANY_PARAM:
                    yield Mistyped(op, slot.field, handle, _integer_type_of(handle) or IntegerParam(i64))


def _integer_type_of(param: Value) -> IntegerParam | None:
    """The narrower type that a constant or a knob could have."""
    match param.producer:
        case ParamConstant() as constant:
            held: Sequence[Attribute] = [constant.value]
        case Knob() as knob:
            held = knob.listed_options or ()
        case _:
            return None
    types = {each.type if isinstance(each, IntegerAttr) else None for each in held}
    return IntegerParam(only) if len(types) == 1 and isinstance(only := types.pop(), IntegerType) else None


def _beyond_mlir_opt(script: Operation, registry: Registry) -> Iterator[tuple[Operation, str]]:
    """The steps that no other type would mend, with the reason. MLIR's builds for testing have the test ops."""
    for op in script.walk():
        if op.dialect == "transform" and ".test_" not in op.name and op.name not in registry.reserved:
            yield op, f"mlir-opt does not have '{op.name}'"
        elif op.name in _TAKE_NO_PARAMS and any(isinstance(operand.type, ParamType) for operand in op.operands):
            yield op, "mlir-opt takes no parameter as a size of this op"
        elif op.name == "transform.apply_conversion_patterns" and _lacks_type_converter(op):
            yield op, "mlir-opt needs a type converter, also for patterns that convert no type"


def _lacks_type_converter(conversion: Operation) -> bool:
    return len(conversion.regions) == 1 and not all(op.type_converter() for op in conversion.walk(ConversionPatternsOp))


def rejections(script: Operation, registry: Registry) -> Iterator[Diagnostic]:
    """A warning for each thing for which mlir-opt would reject the script."""
    for op, field, handle, required in mistyped_handles(script):
        message = f"mlir-opt requires the type '{required}' for '{field}' of '{op.name}', not '{handle.type}'"
        advice = "write that type" if handle.type is ANY_PARAM else "write that type, or add a transform.cast"
        yield Diagnostic(Severity.WARNING, message, op.location).advise(advice)
    for step, reason in _beyond_mlir_opt(script, registry):
        yield Diagnostic(Severity.WARNING, reason, step.location)


def obstacles(script: Operation, registry: Registry) -> Iterator[tuple[Operation, str]]:
    """The steps that mlir-opt cannot run even after `give_required_types`, each with the reason."""
    reasons = dict(_beyond_mlir_opt(script, registry))
    reasons |= {it.op: f"mlir-opt requires '{it.required}' for '{it.field}'" for it in mistyped_handles(script)}
    for op in script.walk():
        if reason := getattr(op, "why_no_text", None) or reasons.get(op):
            yield op, reason


def give_required_types(script: Operation) -> None:
    """Retypes the results, and casts the operands, that mlir-opt would reject.

    %pad, ... = lower_pack %any    ->    %pack = cast %any to op<"linalg.pack">
                                         %pad, ... = lower_pack %pack : ... -> op<"tensor.pad">, ...
    """
    rewriter = Rewriter()
    for op, field, handle, required in mistyped_handles(script):
        if isinstance(required, IntegerParam):  # no op casts a parameter, so each user must take either type
            if _integer_type_of(handle) and all(_takes_sizes(use.op) for use in handle.uses):
                rewriter.set_type(handle, required)
            continue
        if handle.producer is not op:
            rewriter.update(op, **{field: rewriter.before(op).value(Cast.create([handle], [required]))})
            continue
        old_type = handle.type
        rewriter.set_type(handle, required)
        if handle.is_used:  # a user's other types may have to agree with the old one
            uses, general = handle.uses, rewriter.after(op).value(Cast.create([handle], [old_type]))
            for use in uses:
                rewriter.set_operand(use.op, use.position, general)


def _takes_sizes(op: Operation) -> bool:
    return op.name.startswith(("transform.structured.", "transform.smt.", "transform.debug.", "transform.annotate"))
