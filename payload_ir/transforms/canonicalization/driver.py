"""Running patterns together with the standard folds, and the `canonicalize` pass."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.ir.diagnostics import Diagnostic, DiagnosticError, Severity
from payload_ir.ir.graph import Operation
from payload_ir.rewriting.greedy import GreedyDriver, Outcome, RegionSimplification, Strictness
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.patterns import Pattern, PatternSource, name_of
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.tables import CANONICALIZATION, FOLDER


def apply_patterns(rewriter: Rewriter, root: Operation, patterns: PatternSource) -> Outcome:
    """Folds and rewrites all inside `root`. For other settings, make a `GreedyDriver` with `folder=FOLDER`."""
    return GreedyDriver(patterns=patterns, folder=FOLDER).rewrite_inside(rewriter, root)


def apply_patterns_to_ops(
    rewriter: Rewriter,
    ops: Sequence[Operation],
    patterns: PatternSource,
    strictness: Strictness = "existing and new ops",
) -> Outcome:
    """Folds and rewrites just these ops, and by default those that come of them."""
    return GreedyDriver(patterns=patterns, folder=FOLDER).rewrite_ops(rewriter, ops, strictness)


class _Selection:
    """The canonicalization patterns that some labels allow. A pattern's labels are its name and that of its op."""

    def __init__(self, enabled: Sequence[str], disabled: Sequence[str]) -> None:
        self._enabled, self._disabled = set(enabled), set(disabled)
        self.unmatched = self._enabled | self._disabled

    def all(self, op: Operation) -> Sequence[Pattern]:
        return [pattern for pattern in CANONICALIZATION.all(op) if self._allows({op.name, name_of(pattern)})]

    def _allows(self, labels: set[str]) -> bool:
        self.unmatched -= labels
        return not labels & self._disabled and (not self._enabled or bool(labels & self._enabled))


def canonicalize(
    rewriter: Rewriter,
    root: Operation,
    *,
    top_down: bool = True,
    region_simplify: RegionSimplification = "normal",
    max_iterations: int = 10,
    max_num_rewrites: int = -1,
    test_convergence: bool = False,
    disable_patterns: Sequence[str] = (),
    enable_patterns: Sequence[str] = (),
) -> Outcome:
    """Folds and simplifies ops until nothing more applies.

    A negative limit means none.
    """
    selection = _Selection(enable_patterns, disable_patterns)
    driver = GreedyDriver(
        patterns=selection if selection.unmatched else CANONICALIZATION,
        folder=FOLDER,
        top_down=top_down,
        region_simplification=region_simplify,
        max_iterations=None if max_iterations < 0 else max_iterations,
        max_rewrites=None if max_num_rewrites < 0 else max_num_rewrites,
    )
    outcome = driver.rewrite_inside(rewriter, root)
    for label in sorted(selection.unmatched):
        warning = Diagnostic(Severity.WARNING, f"no pattern for these ops has the label '{label}'", root.location)
        rewriter.report(warning.advise("an op's name, such as 'scf.for', is a label of all its patterns"))
    if test_convergence and not outcome.converged:
        raise DiagnosticError(f"canonicalization did not converge in {max_iterations} iterations", root.location)
    return outcome


CANONICALIZE = define_pass("canonicalize")(canonicalize)
