"""`--run --native`, `--benchmark` and `--emit`. LLVM and compiled code run only in child processes."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from interpreter.cli.arguments import Arguments
from interpreter.cli.arrays import print_run, read_arrays
from payload_ir import Diagnostic, DiagnosticError, Module
from payload_ir.execution.equivalence.settings import Function
from payload_ir.execution.machine.cells import Array
from payload_ir.execution.machine.limits import Limits
from payload_ir.native import benchmark, emit, jit, run_in_child
from payload_ir.native.backend import require_llvm
from payload_ir.native.calling.descriptors import dtype_of
from payload_ir.native.inputs import arguments_for, generate_inputs
from payload_ir.native.isolation import DEFAULT_TIME_LIMIT, Limited
from payload_ir.native.preparation import find_definition


class Compilation:
    """Make it before the module is transformed."""

    def __init__(self, arguments: Arguments, module: Module, report: Callable[[Diagnostic], None]) -> None:
        require_llvm()
        self._arguments, self._module, self._report = arguments, module, report
        self._time_limit = arguments.time_limit or DEFAULT_TIME_LIMIT
        self._given = None if arguments.inputs is None else read_arrays(arguments.inputs)
        self._original = module if arguments.emit else module.clone()

    def output(self) -> str:
        arguments, module = self._arguments, self._module
        if format := arguments.emit:
            data = run_in_child(lambda _: emit(module, format), location=module.location).result()
            return data.decode(errors="surrogateescape")
        return self._run(arguments.run or "") if arguments.benchmark is None else self._benchmark(arguments.benchmark)

    def _inputs(self, function: Function) -> list[Array]:
        if self._given is not None:
            return self._given
        return generate_inputs(function, self._arguments.seed or 0, self._arguments.max_memory or Limits.memory)

    def _benchmark(self, name: str) -> str:
        inputs, threads = self._inputs(find_definition(self._original, name)), self._arguments.threads
        times = benchmark(self._original, self._module, name, inputs, threads=threads, time_limit=self._time_limit)
        return f"{times}\n"

    def _run(self, name: str) -> str:
        """What the function prints, and then each result."""
        function = original = find_definition(self._module, name)
        with suppress(DiagnosticError):  # the script may have made the function
            original = find_definition(self._original, name)
        has_other_arguments = len(original.function_type.inputs) != len(function.function_type.inputs)
        if has_other_arguments and type(original) is type(function):
            original = function
        arguments = arguments_for(function, self._inputs(original), original)

        def call(limited: Limited) -> list[Array]:
            kernel = jit(self._module, name, threads=self._arguments.threads)
            with limited():
                returned = kernel(*arguments)
            results = () if returned is None else returned if isinstance(returned, tuple) else (returned,)
            types = original.function_type.results
            dtypes = map(dtype_of, types) if len(types) == len(results) else [None] * len(results)
            return [np.asarray(result, dtype) for result, dtype in zip(results, dtypes, strict=True)]

        outcome = run_in_child(call, self._time_limit, location=function.location)
        for diagnostic in outcome.error.diagnostics if outcome.error else ():
            self._report(diagnostic)
        return print_run(outcome.printed, outcome.value or [])
