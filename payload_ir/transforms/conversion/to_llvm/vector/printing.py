"""`vector.print` of scalars and text, as calls of the runtime."""

from __future__ import annotations

from payload_ir.dialects import llvm, vector
from payload_ir.ir.attributes import FloatAttr
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.terms import Type
from payload_ir.ir.types import FloatType, IndexType, IntegerType, VectorType, bf16, f16, f32, f64, i16, i64
from payload_ir.rewriting.conversion import NotConvertible
from payload_ir.transforms.conversion.llvm_common import TO_LLVM, LLVMBuilder

_PUNCTUATION = {"newline": "printNewline", "comma": "printComma", "open": "printOpen", "close": "printClose"}
_FLOATS: dict[Type, str] = {f32: "printF32", f64: "printF64", f16: "printF16", bf16: "printBF16"}


@TO_LLVM.of(vector.Print)
def _print(op: vector.Print, builder: LLVMBuilder) -> bool:
    if op.text is not None:
        builder.call("printString", [builder.text("vector_print_str", op.text)])
        return builder.replace([])
    if op.source is not None:
        function, argument = _printer_of(builder, op.source.type, builder.converted(op.source))
        builder.call(function, [argument])
    if op.punctuation in _PUNCTUATION:
        builder.call(_PUNCTUATION[op.punctuation])
    return builder.replace([])


def _printer_of(builder: LLVMBuilder, type: Type, value: Value) -> tuple[str, Value]:
    """The function that prints a scalar of the type, and the argument that it takes."""
    match type:
        case FloatType() if type in _FLOATS:
            return _FLOATS[type], builder.cast(llvm.Bitcast, value, i16) if type.width == 16 else value
        case FloatType() if type.width <= 8:
            return "printF32", _as_f32(builder, type, value)
        case IndexType():
            return "printU64", builder.resize(value, i64, signed=False)
        case IntegerType() if type.signedness == "u" and type.width <= 64:
            return "printU64", builder.resize(value, i64, signed=False)
        case IntegerType() if type.width <= 64:
            return "printI64", builder.resize(value, i64, signed=type.width > 1)
        case VectorType():
            raise NotConvertible("it prints a vector: run convert-vector-to-scf first")
    raise NotConvertible(f"the runtime has no function that prints '{type}'")


def _as_f32(builder: LLVMBuilder, type: FloatType, bits: Value) -> Value:
    """LLVM does not know the small floats, so their values are looked up."""
    table = VectorType((1 << type.width,), f32)
    numbers = [FloatAttr.of(type.format.decode(pattern), f32) for pattern in range(1 << type.width)]
    values = builder.constant(DenseElementsAttr.of(numbers, table), table)
    return builder.value(llvm.ExtractElement(vector=values, position=builder.resize(bits, i64, signed=False)))
