"""How an op is declared. Slots, traits and interfaces are here; see also `constraints` and `kinds`."""

from payload_ir.schema.buffers import (
    AddressArithmetic,
    Allocation,
    ConditionalFree,
    GlobalAccess,
    GlobalBuffer,
    OnTensorsOnly,
    SelectLike,
    SharesMemory,
)
from payload_ir.schema.effects import ALLOCATE, ALLOCATE_ON_STACK, FREE, MEMORY, OUTPUT, READ, WRITE, Effect, Resource
from payload_ir.schema.interfaces import (
    Bounds,
    Branch,
    Cast,
    CountingLoop,
    DestinationStyle,
    FindPayloadReplacement,
    Flow,
    Loop,
    RegionBranch,
    View,
)
from payload_ir.schema.models import ModelTable
from payload_ir.schema.op import Op
from payload_ir.schema.slots import (
    attribute,
    flag,
    operand,
    optional_operand,
    optional_result,
    region,
    result_of,
    successor,
    variadic_operand,
    variadic_region,
    variadic_result,
    variadic_successor,
)
from payload_ir.schema.subsets import Slice, SubsetExtraction, SubsetInsertion
from payload_ir.schema.traits import (
    AffineScope,
    AllocationScope,
    Commutative,
    ConstantLike,
    Elementwise,
    GraphRegions,
    HasParent,
    ImplicitTerminator,
    IsolatedFromAbove,
    NoEffects,
    NoTerminator,
    Pure,
    RecursiveEffects,
    ReturnLike,
    Terminator,
)

__all__ = [
    "ALLOCATE", "ALLOCATE_ON_STACK", "FREE", "MEMORY", "OUTPUT", "READ", "WRITE", "AddressArithmetic", "AffineScope",
    "Allocation", "AllocationScope", "Bounds", "Branch", "Cast", "Commutative", "ConditionalFree", "ConstantLike",
    "CountingLoop", "DestinationStyle", "Effect", "Elementwise", "FindPayloadReplacement", "Flow", "GlobalAccess",
    "GlobalBuffer", "GraphRegions", "HasParent", "ImplicitTerminator", "IsolatedFromAbove", "Loop", "ModelTable",
    "NoEffects", "NoTerminator", "OnTensorsOnly", "Op", "Pure", "RecursiveEffects", "RegionBranch", "Resource",
    "ReturnLike", "SelectLike", "SharesMemory", "Slice", "SubsetExtraction", "SubsetInsertion", "Terminator", "View",
    "attribute", "flag", "operand", "optional_operand", "optional_result", "region", "result_of", "successor",
    "variadic_operand", "variadic_region", "variadic_result", "variadic_successor",
]  # fmt: skip
