"""The settings of a bufferization."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from payload_ir.ir.graph import Operation

LayoutChoice = Literal["infer-layout-map", "identity-layout-map", "fully-dynamic-layout-map"]
Heuristic = Literal["bottom-up", "top-down", "bottom-up-from-terminators", "fuzzer"]


class Options(NamedTuple):
    """Named as the options of the pass are; docs/bufferization.md explains each."""

    allow_return_allocs_from_loops: bool = False
    allow_unknown_ops: bool = False
    analysis_fuzzer_seed: int = 0
    analysis_heuristic: Heuristic = "bottom-up"
    buffer_alignment: int = 64
    bufferize_function_boundaries: bool = False
    check_parallel_regions: bool = True
    copy_before_write: bool = False
    dialect_filter: Sequence[str] = ()
    dump_alias_sets: bool = False
    explain_copies: bool = False
    function_boundary_type_conversion: LayoutChoice = "infer-layout-map"
    memcpy_op: str = "memref.copy"
    must_infer_memory_space: bool = False
    no_analysis_func_filter: Sequence[str] = ()
    print_conflicts: bool = False
    test_analysis_only: bool = False
    unknown_type_conversion: LayoutChoice = "fully-dynamic-layout-map"
    use_encoding_for_memory_space: bool = False

    def allows(self, op: Operation) -> bool:
        """Whether the op is one of those to bufferize."""
        if op.dialect == "func" and not self.bufferize_function_boundaries:
            return False
        return not self.dialect_filter or op.dialect in self.dialect_filter

    def contradiction(self) -> str | None:
        """What is wrong with this combination, if anything."""
        problems = {
            "'copy-before-write' cannot be used with 'test-analysis-only'": self.copy_before_write
            and self.test_analysis_only,
            "'print-conflicts' requires 'test-analysis-only'": self.print_conflicts and not self.test_analysis_only,
            "'dump-alias-sets' requires 'test-analysis-only'": self.dump_alias_sets and not self.test_analysis_only,
            "only one of 'must-infer-memory-space' and 'use-encoding-for-memory-space' are allowed": (
                self.must_infer_memory_space and self.use_encoding_for_memory_space
            ),
            "'infer-layout-map' is not a valid value for 'unknown-type-conversion'": (
                self.unknown_type_conversion == "infer-layout-map"
            ),
            "'buffer-alignment' must be 0 or a power of two": (
                not 0 <= self.buffer_alignment < 2**63 or self.buffer_alignment.bit_count() > 1
            ),
        }
        return next((problem for problem, applies in problems.items() if applies), None)
