"""Runs passes on a module, and the module afterwards."""

from payload_ir import execute, verify
from payload_ir.catalog import REGISTRY
from payload_ir.rewriting import Rewriter


def after(module, *passes, **options):
    """A verified copy of the module, after the passes."""
    module = module.clone()
    for name in passes:
        REGISTRY.find("pass", name).configured(options)(Rewriter(), module)
    verify(module)
    return module


def checked_run(module, before):
    """Runs `@main`, which must give the results of the earlier run, with no fault and no leak."""
    run = execute(module, "main")
    assert (run.faults, run.leaks, run.results) == ([], [], before.results)
    return run
