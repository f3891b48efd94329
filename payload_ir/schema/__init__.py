"""How an op is declared. Slots, traits and interfaces are here; see also `constraints` and `kinds`."""

from payload_ir.schema.effects import ALLOCATE, ALLOCATE_ON_STACK, FREE, READ, WRITE, Effect
from payload_ir.schema.interfaces import Bounds, Branch, Cast, DestinationStyle, Flow, Loop, RegionBranch, View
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
    "ALLOCATE", "ALLOCATE_ON_STACK", "FREE", "READ", "WRITE", "AffineScope", "AllocationScope", "Bounds", "Branch",
    "Cast", "Commutative", "ConstantLike", "DestinationStyle", "Effect", "Elementwise", "Flow", "GraphRegions",
    "HasParent", "ImplicitTerminator", "IsolatedFromAbove", "Loop", "ModelTable", "NoEffects", "NoTerminator", "Op",
    "Pure", "RecursiveEffects", "RegionBranch", "ReturnLike", "Terminator", "View", "attribute", "flag", "operand",
    "optional_operand", "optional_result", "region", "result_of", "successor", "variadic_operand", "variadic_region",
    "variadic_result", "variadic_successor",
]  # fmt: skip
