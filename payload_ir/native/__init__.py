"""Compiles payload functions for this CPU, and calls them on numpy arrays. It needs the extra `native`."""

from payload_ir.native.backend import NotInstalled
from payload_ir.native.benchmarking import Benchmark, benchmark
from payload_ir.native.calling.formats import ArgumentError
from payload_ir.native.emission import emit
from payload_ir.native.isolation import Crash, TimeLimitReached, run_in_child
from payload_ir.native.kernel import Kernel, jit
from payload_ir.native.runtime.allocation import Allocator
from payload_ir.native.runtime.failures import AssertionFailed
from payload_ir.native.timing import Contender, Timing, time_interleaved

__all__ = [
    "Allocator",
    "ArgumentError",
    "AssertionFailed",
    "Benchmark",
    "Contender",
    "Crash",
    "Kernel",
    "NotInstalled",
    "TimeLimitReached",
    "Timing",
    "benchmark",
    "emit",
    "jit",
    "run_in_child",
    "time_interleaved",
]
