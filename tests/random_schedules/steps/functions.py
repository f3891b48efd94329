"""Passes and ops that work across functions. Outlining makes the calls that they need."""

from payload_ir.dialects import func, scf
from payload_ir.ir.attributes import SymbolRefAttr
from tests.random_schedules.steps import step


def outlined(schedule):
    """A function that `@f` calls."""
    if not schedule.function.walk(func.Call):
        schedule.apply("loop.outline", schedule.pick(scf.For | scf.Forall), func_name="part")
    callee = schedule.pick(func.Call).callee
    return next(op for op in schedule.module.walk(func.Func) if op.sym_name == callee)


def run_on_module(schedule, name):
    schedule.root = schedule.apply("apply_registered_pass", schedule.module, pass_name=name)


@step(tidying=1)
def inline(schedule):
    outlined(schedule)
    run_on_module(schedule, "inline")


@step(tidying=1)
def across_functions(schedule):
    run_on_module(schedule, schedule.random.choice(["sccp", "sccp", "duplicate-function-elimination"]))


@step(loops=1)
def permute_signature(schedule):
    function = outlined(schedule)
    schedule.root, _ = schedule.apply(
        "func.replace_func_signature",
        schedule.module,
        function_name=SymbolRefAttr(function.sym_name),
        args_interchange=schedule.order(len(function.function_type.inputs)),
        results_interchange=schedule.order(len(function.function_type.results)),
        adjust_func_calls=True,
    )
