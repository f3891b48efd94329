"""One payload's way through the command: read, transform, verify, print."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from interpreter.cli.arguments import Arguments
from interpreter.cli.instrumentation import Instrumentation
from interpreter.cli.outputs import Contents, Output
from interpreter.cli.printing import final_ir, verify_roundtrip
from interpreter.cli.watching import Watch
from interpreter.core.passes import InterpreterPasses
from interpreter.core.scripts import Script
from payload_ir import Diagnostic, DiagnosticError, Module, Severity, verify
from payload_ir.ir.diagnostics import describe_bug
from payload_ir.ir.graph import Operation
from payload_ir.ir.location import Source
from payload_ir.loading import read_module
from payload_ir.plugins import came_from_plugin
from payload_ir.rewriting.pipelines import Runner, compile_flag, find_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema.registry import Registry
from transform_ops.checks.structure import check_dialect_attributes
from transform_ops.ops.sequences import needless_consumption

if TYPE_CHECKING:
    from interpreter.check.report import CheckReport
    from interpreter.cli.compiling import Compilation
    from interpreter.cli.execution import Examination


class Job:
    def __init__(
        self, arguments: Arguments, registry: Registry, watch: Watch, read_source: Callable[[str], Source]
    ) -> None:
        """Raises DiagnosticError for a pass flag that makes no sense."""
        self._arguments = arguments
        self._watch = watch
        self._read_source = read_source
        self._interpreter = InterpreterPasses(registry, lambda path: self._read(read_source(path)))
        self._passes = [(flag, compile_flag(flag, self._interpreter.registry)) for flag in arguments.pass_flags]
        for name in arguments.mlir_print_ir_before + arguments.mlir_print_ir_after:
            find_pass(name, self._interpreter.registry)
        self._instrumentation = Instrumentation(arguments)
        self._sources: list[Source] = []
        self.diagnostics: list[Diagnostic] = []
        self.check_report: CheckReport | None = None
        self.by_products: list[Output] = []

    @property
    def failed(self) -> bool:
        return any(diagnostic.is_failure for diagnostic in self.diagnostics)

    def run(self, source: Source) -> Contents:
        """The output, which is empty after an error."""
        output: Contents = ""
        try:
            output = self._transform(self._read(source))
        except DiagnosticError as error:
            self.diagnostics += error.diagnostics
        except BrokenPipeError:
            raise
        except Exception as bug:
            culprit = "a plugin raised" if came_from_plugin(bug) else "internal error:"
            self.diagnostics.append(Diagnostic(Severity.ERROR, f"{culprit} {describe_bug(bug)}", source.locate(0)))
        self._instrumentation.stopped()
        self._watch.stopped(self.diagnostics)
        if self._arguments.verify_diagnostics:
            from interpreter.cli.expectations import unmet_expectations

            self.diagnostics = unmet_expectations(
                self._sources, self.diagnostics, only_expected=self._arguments.only_expected
            )
        if self.check_report:
            self.diagnostics.append(Diagnostic(Severity.REMARK, self.check_report.summary()))
        self._watch.finished(source.name, self.diagnostics, self.check_report)
        return output

    def _read(self, source: Source) -> Module:
        self._sources.append(source)
        with self._watch.phase("reading"):
            return read_module(source, self._interpreter.registry, self._arguments.allow_unregistered_dialect)

    def _transform(self, module: Module) -> Contents:
        arguments, interpreter = self._arguments, self._interpreter
        rewriter = Rewriter() if arguments.lint else Rewriter(self.diagnostics.append)
        self._watch.follow(module, rewriter, interpreter.observers)
        root = _only_op(module) if arguments.no_implicit_module else module
        if arguments.verify_roundtrip:
            verify_roundtrip(module, interpreter.registry, arguments.allow_unregistered_dialect)
        if arguments.transform is not None:
            interpreter.script = self._read(self._read_source(arguments.transform))
        interpreter.entry_point = arguments.transform_entry_point
        interpreter.knobs = {name: value for name, _, value in (knob.partition("=") for knob in arguments.knob)}
        interpreter.add_libraries(arguments.transform_library)
        check_dialect_attributes(interpreter.script or module)
        if arguments.lint:
            from interpreter.cli.lint import lint_script

            self.diagnostics += lint_script(module, interpreter, rewriter)
            return ""
        self.diagnostics += needless_consumption(interpreter.script or module)
        if arguments.tune is not None:
            self._tune(module)
        compilation, examination = self._compilation(module, rewriter), self._examination(module, rewriter)
        self._instrumentation.follow(root, rewriter)
        if arguments.explain_copies:
            self._print_explanations(rewriter)
        if arguments.explain_memory:
            from payload_ir.transforms.allocation.planning.explanations import report_plans

            report_plans(rewriter)
        if arguments.debug_patterns:
            rewriter.log_attempt = lambda attempt: print(attempt, file=sys.stderr)
        for flag, run_pass in self._passes or self._default_passes(module):
            edits = rewriter.edit_count
            with self._watch.transforming(flag):
                run_pass(rewriter, root)
            with self._watch.phase("verifying"):
                if rewriter.edit_count != edits or arguments.plugin:  # a plugin might go round the rewriter
                    verify(module)
        if examination:
            with self._watch.examining():
                self.check_report = examination.check(self._watch)
                if self.failed:
                    return ""
                if arguments.run is not None and not compilation:
                    return examination.run(arguments.run)
        if compilation and not self.failed:
            with self._watch.examining():
                return compilation.output()
        with self._watch.phase("printing"), self._instrumentation.printing():
            return final_ir(root, arguments)

    def _tune(self, module: Module) -> None:
        """The job goes on as if the best choices had been given with `--knob`."""
        from interpreter.cli.tuning import show_result, tune_script

        with self._watch.examining():
            result = tune_script(self._arguments, module, self._interpreter)
        self.diagnostics += show_result(result, self._arguments, self._watch)
        self._interpreter.knobs = {**self._interpreter.knobs, **result.knobs}
        if self._arguments.tune_output is not None:
            self.by_products.append(Output(self._arguments.tune_output, f"{result.script.rstrip()}\n"))

    def _print_explanations(self, rewriter: Rewriter) -> None:
        record = rewriter.explain

        def explain(remark: Diagnostic, ops: Sequence[Operation]) -> None:
            if not self.diagnostics or self.diagnostics[-1] is not remark:  # a pass option may have reported it
                rewriter.report(remark)
            if record:
                record(remark, ops)

        rewriter.explain = explain

    def _examination(self, module: Module, rewriter: Rewriter) -> Examination | None:
        if not self._arguments.check and (self._arguments.run is None or self._arguments.native):
            return None
        from interpreter.cli.execution import Examination

        return Examination(self._arguments, module, rewriter, self._interpreter.observers)

    def _compilation(self, module: Module, rewriter: Rewriter) -> Compilation | None:
        if not (self._arguments.native or self._arguments.emit or self._arguments.benchmark is not None):
            return None
        from interpreter.cli.compiling import Compilation

        return Compilation(self._arguments, module, rewriter.report)

    def _default_passes(self, module: Module) -> list[tuple[str, Runner]]:
        interpreter = self._interpreter
        asked = interpreter.script is not None or interpreter.entry_point is not None or interpreter.knobs
        return [("", interpreter.interpret)] if asked or not Script(module, interpreter.libraries).is_empty else []


def _only_op(module: Module) -> Operation:
    """The file's own top-level op. A module that the reader put around it stays, for all that needs a module."""
    if not module.is_implicit:
        return module
    ops = module.body.entry.ops
    if len(ops) != 1:
        raise DiagnosticError(f"source must contain a single top-level operation, found: {len(ops)}", module.location)
    return ops[0]
