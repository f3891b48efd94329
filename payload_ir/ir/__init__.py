"""The data of the IR. Exported here: the builtin types and attributes, and the bases of a dialect's own."""

from payload_ir.ir.affine import AffineExpr, AffineMap
from payload_ir.ir.attributes import (
    ArrayAttr,
    DenseArrayAttr,
    DictionaryAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
    TypedAttr,
    UnitAttr,
)
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.terms import Attribute, NestedPrinter, TermReader, Type
from payload_ir.ir.types import (
    DYNAMIC,
    AnyMemRefType,
    AnyTensorType,
    ComplexType,
    FloatType,
    FunctionType,
    IndexType,
    IntegerType,
    MemRefType,
    NoneType,
    RankedType,
    ShapedType,
    StridedLayout,
    TensorType,
    TupleType,
    UnrankedMemRefType,
    UnrankedTensorType,
    VectorType,
    bf16,
    element_type,
    f16,
    f32,
    f64,
    i1,
    i8,
    i16,
    i32,
    i64,
    index,
)

__all__ = [
    "DYNAMIC", "AffineExpr", "AffineMap", "AnyMemRefType", "AnyTensorType", "ArrayAttr", "Attribute", "ComplexType",
    "DenseArrayAttr", "DenseElementsAttr", "DictionaryAttr", "FloatAttr", "FloatType", "FunctionType", "IndexType",
    "IntegerAttr", "IntegerType", "MemRefType", "NestedPrinter", "NoneType", "RankedType", "ShapedType",
    "StridedLayout", "StringAttr", "SymbolRefAttr", "TensorType", "TermReader", "TupleType", "Type", "TypeAttr",
    "TypedAttr", "UnitAttr", "UnrankedMemRefType", "UnrankedTensorType", "VectorType", "bf16", "element_type", "f16",
    "f32", "f64", "i1", "i8", "i16", "i32", "i64", "index",
]  # fmt: skip
