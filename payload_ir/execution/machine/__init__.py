"""The reference machine, and the tables through which an op says how it runs."""

from payload_ir.execution.machine.core import BRANCHES, SEMANTICS, Datum, Frame, Machine, Results

__all__ = ["BRANCHES", "SEMANTICS", "Datum", "Frame", "Machine", "Results"]
