"""Tuning a script from Python."""

from __future__ import annotations

import os
import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from importlib.util import find_spec
from typing import Any

import numpy as np

from interpreter.api.applying import ScriptSource, TransformError, check_arguments, read_libraries, read_script
from interpreter.core.scripts import Script
from interpreter.progress import Progress
from interpreter.tuning.importance import importances
from interpreter.tuning.problem import PackedModule, PackedPlugin, Problem
from interpreter.tuning.results import TuningResult, commonest_reasons
from interpreter.tuning.selection import selected_script
from interpreter.tuning.space import Space
from interpreter.tuning.trials import Objective, Trial
from payload_ir import Diagnostic, DiagnosticError, Module, Severity
from payload_ir.dialects import func
from payload_ir.execution.machine.running import find_function
from payload_ir.ir.runtime import in_bulk
from payload_ir.ir.types import RankedType, ShapedType
from payload_ir.plugins import Plugin, registry_with
from transform_ops.ops.tune import check_knobs, print_option
from transform_ops.schema.context import Knobs

DEFAULT_TRIALS = 40
DEFAULT_TIMEOUT = 120.0


def tune(
    module: Module,
    script: ScriptSource | None,
    function: str,
    *,
    trials: int = DEFAULT_TRIALS,
    objective: str = "time",
    seed: int = 0,
    knobs: Knobs | None = None,
    inputs: Sequence[Any] | None = None,
    entry_point: str | None = None,
    libraries: Sequence[ScriptSource] = (),
    plugins: Sequence[Plugin] = (),
    study: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
    threads: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    time_limit: float | None = None,
    max_steps: int | None = None,
    max_memory: int | None = None,
) -> TuningResult:
    """Searches the open choices of a script for those that serve `function` best. `module` is not changed.

    The script is given as to `apply`, and `knobs` fixes some of its choices. The other arguments are the flags of
    their names. Raises TransformError, also if no candidate works. This needs the extra `tune`.
    """
    check_arguments(module)
    if objective not in list(Objective):
        raise ValueError(f"the objective must be one of {', '.join(Objective)}, but is {objective!r}")
    if not all(number is None or number > 0 for number in (trials, workers, threads, timeout, time_limit)):
        raise ValueError("trials, workers, threads, timeout and time_limit must be positive")
    if scheduler is not None and workers is not None:
        raise ValueError("workers is the size of a local cluster, so it can't go with a scheduler")
    try:
        _require_extra()
        registry, fixed = registry_with(plugins), knobs or {}
        main = None if script is None else read_script(script, plugins)
        loaded = read_libraries(libraries, plugins)
        with registry.activated():
            tuned = find_function(module, function)
            whole = Script(main or module, loaded)
            check_knobs(whole.modules, fixed)
            space = Space(whole, entry_point, fixed)
            problem = Problem(
                payload=PackedModule.of(module),
                script=PackedModule.of(main) if main else None,
                libraries=list(map(PackedModule.of, loaded)),
                plugins=list(map(PackedPlugin.of, plugins)),
                entry_point=entry_point,
                fixed_knobs={name: print_option(value) for name, value in fixed.items()},
                function=function.removeprefix("@"),
                objective=Objective(objective),
                inputs=None if inputs is None else list(map(np.asarray, inputs)),
                seed=seed,
                threads=threads,
                timeout=timeout,
                time_limit=time_limit,
                max_steps=max_steps,
                max_memory=max_memory,
            )
            tried, leaders = _search(problem, space, trials, study, scheduler, workers)
            if not leaders:
                failure = DiagnosticError(f"none of the {len(tried)} candidates works", tuned.location)
                failure.diagnostics[0].notes = [Diagnostic(Severity.NOTE, line) for line in commonest_reasons(tried)]
                raise failure
            reported = [*(_made_up_sizes(tuned) if inputs is None else ()), *_unlike_cpus(tried)]
            best = {**fixed, **leaders[0].knobs}
            selected, transformed = in_bulk(
                lambda: selected_script(module, main, loaded, entry_point, best, registry, reported.append)
            )
    except DiagnosticError as error:
        raise TransformError.of(error.diagnostics) from None
    name, shares = problem.function, importances(tried, problem.objective)
    return TuningResult(name, problem.objective, tried, leaders, shares, str(selected), transformed, reported)


def _require_extra() -> None:
    if not all(map(find_spec, ("optuna", "dask", "distributed"))):
        raise DiagnosticError('tuning needs Optuna and Dask: pip install "transform-opt[tune]"')


def _search(
    problem: Problem,
    space: Space,
    budget: int,
    study: str | os.PathLike[str] | None,
    scheduler: str | None,
    local_workers: int | None,
) -> tuple[list[Trial], list[Trial]]:
    """Gives all trials, and the leaders."""
    import optuna

    from interpreter.tuning.cluster import Workers, connect
    from interpreter.tuning.search import Search

    with ExitStack() as cleanup:
        cleanup.callback(optuna.logging.set_verbosity, optuna.logging.get_verbosity())
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        cleanup.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", category=optuna.exceptions.ExperimentalWarning)
        warnings.filterwarnings("ignore", "Sending large graph")
        file = None
        if study is not None:
            from interpreter.tuning.study import StudyFile

            file = StudyFile(os.fspath(study), problem.identity, space, cleanup)
        search = Search(space, problem.objective, budget, problem.seed, file, cleanup.enter_context(Progress(delay=0)))
        size = min(local_workers or _cpu_count(), budget)
        workers = Workers(connect(scheduler, size, cleanup), problem, cleanup)
        search.explore(workers)
        leaders = search.choose_leaders(workers)
        return search.trials, leaders


def _cpu_count() -> int:
    from dask.system import CPU_COUNT

    return int(CPU_COUNT)


def _made_up_sizes(function: func.Func) -> list[Diagnostic]:
    shaped = [type for type in function.function_type.inputs if isinstance(type, ShapedType)]
    if all(isinstance(type, RankedType) and type.is_static for type in shaped):
        return []
    message = f"@{function.sym_name} takes dynamic sizes, and was tuned on small ones"
    return [Diagnostic(Severity.WARNING, message, function.location).advise("give real arguments with --inputs")]


def _unlike_cpus(trials: Sequence[Trial]) -> list[Diagnostic]:
    if len(cpus := sorted({trial.cpu for trial in trials if trial.cpu})) < 2:
        return []
    warning = Diagnostic(Severity.WARNING, f"the candidates were timed on different CPUs: {'; '.join(cpus)}")
    return [warning.advise("only the leaders were compared on one of them; use workers of one kind")]
