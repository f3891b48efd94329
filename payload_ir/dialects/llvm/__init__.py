"""The llvm dialect, as far as lowering produces it and payloads use it. The intrinsics are in `intr` and `vp`."""

from payload_ir.dialects.llvm import intr
from payload_ir.dialects.llvm.aggregates import ExtractElement, ExtractValue, InsertElement, InsertValue, ShuffleVector
from payload_ir.dialects.llvm.arithmetic import (
    Add,
    And,
    AShr,
    Constant,
    Division,
    FAdd,
    FCmp,
    FDiv,
    FloatBinary,
    FMul,
    FNeg,
    Freeze,
    FRem,
    FSub,
    ICmp,
    IntegerBinary,
    LShr,
    MaybeExact,
    Mul,
    Or,
    Overflowing,
    Poison,
    SDiv,
    Select,
    Shl,
    Special,
    SRem,
    Sub,
    UDiv,
    Undef,
    URem,
    WithFastMath,
    XOr,
    Zero,
)
from payload_ir.dialects.llvm.attributes import CallingConvention, FastMath, Linkage, MemoryEffects, TailCallKind
from payload_ir.dialects.llvm.casts import (
    AddrSpaceCast,
    Bitcast,
    Conversion,
    FPExt,
    FPToSI,
    FPToUI,
    FPTrunc,
    FromUnsigned,
    IntToPtr,
    PtrToInt,
    SExt,
    SIToFP,
    Trunc,
    UIToFP,
    ZExt,
)
from payload_ir.dialects.llvm.control import Br, CondBr, Switch, Unreachable
from payload_ir.dialects.llvm.functions import AddressOf, Call, Func, Global, Return
from payload_ir.dialects.llvm.memory import Alloca, AtomicRMW, CmpXchg, GetElementPtr, Load, Store
from payload_ir.dialects.llvm.types import (
    PTR,
    VOID,
    ArrayType,
    FunctionType,
    LLVMType,
    PointerType,
    StructType,
    VoidType,
    is_compatible,
    member_at,
)

__all__ = [
    "PTR", "VOID", "AShr", "Add", "AddrSpaceCast", "AddressOf", "Alloca", "And", "ArrayType", "AtomicRMW", "Bitcast",
    "Br", "Call", "CallingConvention", "CmpXchg", "CondBr", "Constant", "Conversion", "Division", "ExtractElement",
    "ExtractValue", "FAdd", "FCmp", "FDiv", "FMul", "FNeg", "FPExt", "FPToSI", "FPToUI", "FPTrunc", "FRem", "FSub",
    "FastMath", "FloatBinary", "Freeze", "FromUnsigned", "Func", "FunctionType", "GetElementPtr", "Global", "ICmp",
    "InsertElement", "InsertValue", "IntToPtr", "IntegerBinary", "LLVMType", "LShr", "Linkage", "Load", "MaybeExact",
    "MemoryEffects", "Mul", "Or", "Overflowing", "PointerType", "Poison", "PtrToInt", "Return", "SDiv", "SExt",
    "SIToFP", "SRem", "Select", "Shl", "ShuffleVector", "Special", "Store", "StructType", "Sub", "Switch",
    "TailCallKind", "Trunc", "UDiv", "UIToFP", "URem", "Undef", "Unreachable", "VoidType", "WithFastMath", "XOr",
    "ZExt", "Zero", "intr", "is_compatible", "member_at",
]  # fmt: skip
