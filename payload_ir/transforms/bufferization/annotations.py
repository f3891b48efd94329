"""Writes the decisions of an analysis onto the ops, in the attributes that mlir-opt uses."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import count

from payload_ir.ir.attributes import UNIT, ArrayAttr, StringAttr
from payload_ir.ir.caching import cached_property
from payload_ir.ir.graph import Operation, OpResult, Use, Value, block_arguments
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.syntax.naming import Names
from payload_ir.transforms.bufferization.analysis import OneShotAnalysis
from payload_ir.transforms.bufferization.conflicts import Overwrite
from payload_ir.transforms.bufferization.tensors import is_tensor, owner_of, tensors


class Annotator:
    """It numbers conflicts across all the analyses that it is given."""

    def __init__(self, rewriter: Rewriter, root: Operation) -> None:
        self._rewriter = rewriter
        self._root = root
        self._conflict_numbers, self._read_only_numbers = count(), count()

    def annotate(self, analysis: OneShotAnalysis) -> None:
        options = analysis.flow.options
        for op in analysis.root.walk():
            if tensors(op.operands):
                uses = (Use(op, position) for position in range(len(op.operands)))
                words = (str(analysis.is_in_place(use)).lower() if is_tensor(use.value) else "none" for use in uses)
                self._rewriter.set_attribute(op, "__inplace_operands_attr__", _strings(words))
            if options.dump_alias_sets:
                self._mark_alias_sets(op, analysis)
        if options.print_conflicts:
            for use, conflict in analysis.out_of_place.items():
                if isinstance(conflict, Overwrite):
                    self._mark_overwrite(conflict)
                for value in analysis.read_only_aliases.get(use, ()):
                    self._mark_value(value, f"W_{next(self._read_only_numbers)}", "NOT-WRITABLE")

    def _mark_overwrite(self, conflict: Overwrite) -> None:
        label = f"C_{next(self._conflict_numbers)}"
        for role, use in (("CONFL-WRITE", conflict.write), ("READ", conflict.read)):
            self._rewriter.set_attribute(use.op, f"{label}[{role}: {use.position}]", UNIT)
        self._mark_value(conflict.definition, label, "DEF")

    def _mark_value(self, value: Value, label: str, role: str) -> None:
        kind = "result" if isinstance(value, OpResult) else "bbArg"
        self._rewriter.set_attribute(owner_of(value), f"{label}[{role}: {kind} {value.position}]", UNIT)

    @cached_property
    def _names(self) -> dict[Value, str]:
        return Names(self._root.root, generic=False).values

    def _mark_alias_sets(self, op: Operation, analysis: OneShotAnalysis) -> None:
        def sets_of(values: Iterable[Value]) -> ArrayAttr:
            members = (analysis.alias_set(value).members for value in tensors(values))
            return ArrayAttr(tuple(_strings(self._names[member] for member in each) for each in members))

        if tensors(op.results):
            self._rewriter.set_attribute(op, "__opresult_alias_set_attr__", sets_of(op.results))
        if tensors(block_arguments(op)):
            regions = (ArrayAttr(tuple(sets_of(block.arguments) for block in region.blocks)) for region in op.regions)
            self._rewriter.set_attribute(op, "__bbarg_alias_set_attr__", ArrayAttr(tuple(regions)))


def _strings(words: Iterable[str]) -> ArrayAttr:
    return ArrayAttr(tuple(map(StringAttr, words)))
