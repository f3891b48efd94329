"""MLIR's IR in Python: read it, inspect it, rewrite it, print it."""

from typing import TYPE_CHECKING

import payload_ir.catalog  # noqa: F401 - makes the default registry
from payload_ir.analysis.control_flow.graphs import call_graph, control_flow_graph, def_use_graph
from payload_ir.analysis.verifier import verify
from payload_ir.dialects.builtin import Module
from payload_ir.ir.diagnostics import Diagnostic, DiagnosticError, Refusal, Severity
from payload_ir.ir.graph import Block, Operation, Region, Use, Value
from payload_ir.lazy import lazy_exports
from payload_ir.loading import load, parse

if TYPE_CHECKING:
    from payload_ir.execution import ExecutionError, execute
    from payload_ir.native import jit
else:
    __getattr__ = lazy_exports(
        __name__, {**dict.fromkeys(("ExecutionError", "execute"), "payload_ir.execution"), "jit": "payload_ir.native"}
    )

__all__ = [
    "Block",
    "Diagnostic",
    "DiagnosticError",
    "ExecutionError",
    "Module",
    "Operation",
    "Refusal",
    "Region",
    "Severity",
    "Use",
    "Value",
    "call_graph",
    "control_flow_graph",
    "def_use_graph",
    "execute",
    "jit",
    "load",
    "parse",
    "verify",
]
