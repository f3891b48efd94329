"""MLIR's IR in Python: read it, inspect it, rewrite it, print it."""

from payload_ir.analysis.graphs import call_graph, control_flow_graph, def_use_graph
from payload_ir.analysis.verifier import verify
from payload_ir.dialects.builtin import Module
from payload_ir.ir.diagnostics import Diagnostic, DiagnosticError, Severity
from payload_ir.ir.graph import Block, Operation, Region, Value
from payload_ir.loading import load, parse

__all__ = [
    "Block",
    "Diagnostic",
    "DiagnosticError",
    "Module",
    "Operation",
    "Region",
    "Severity",
    "Value",
    "call_graph",
    "control_flow_graph",
    "def_use_graph",
    "load",
    "parse",
    "verify",
]
