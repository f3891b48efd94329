"""The one way to change IR, and what it takes to write a listener, a pattern or a pass."""

from payload_ir.rewriting import events
from payload_ir.rewriting.listeners import Listener, NewOps
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter

__all__ = ["Builder", "Listener", "NewOps", "PatternSet", "Rewriter", "define_pass", "events"]
