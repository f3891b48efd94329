"""Passes and nested pipelines of them, from mlir-opt's notation."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from payload_ir.ir.diagnostics import DiagnosticError, did_you_mean
from payload_ir.ir.graph import Operation, children_of
from payload_ir.rewriting.passes import Pass, unwrapped
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import IsolatedFromAbove
from payload_ir.schema.registry import Registry
from payload_ir.syntax.grammars import Mismatch, load_grammar

Runner = Callable[[Rewriter, Operation], None]


def compile_flag(flag: str, registry: Registry) -> Runner:
    """`name`, `name=a=1 b` or `pass-pipeline=builtin.module(...)`, which names the op that it is for."""
    name, _, text = flag.partition("=")
    if name != "pass-pipeline":
        return find_pass(name, registry).configured(parse_options(text))
    steps = _parse(text, "pipeline").children
    if len(steps) != 1 or steps[0].data != "nested":
        raise DiagnosticError("expected the pass pipeline to be wrapped in the op that it runs on").advise(
            f"write builtin.module({text})"
        )
    anchor, inner = steps[0].children
    run = _compile_steps(inner.children, registry)

    def run_on_root(rewriter: Rewriter, root: Operation) -> None:
        if anchor not in ("any", root.name):
            raise DiagnosticError(f"can't run '{anchor}' pass manager on '{root.name}' op", root.location)
        run(rewriter, root)

    return run_on_root


def compile_pass(name: str, options: Mapping[str, str | Sequence[str]], registry: Registry) -> Runner:
    return find_pass(name, registry).configured(options)


def compile_pipeline(text: str, registry: Registry) -> Runner:
    """`cse, canonicalize{top-down=false}`, for an op of any kind."""
    return _compile_steps(_parse(text, "pipeline").children, registry)


def compile_pipelines_by_op(text: str, registry: Registry) -> dict[str, Runner]:
    """`func.func(cse), llvm.func(canonicalize)` gives a pipeline for each of these names."""
    steps = _parse(text, "pipeline").children
    if any(step.data != "nested" for step in steps):
        raise DiagnosticError(f"expected each pipeline in '{text}' to be wrapped in the op that it runs on").advise(
            f"write func.func({text})"
        )
    return {str(step.children[0]): _compile_steps(step.children[1].children, registry) for step in steps}


def find_pass(name: str, registry: Registry) -> Pass:
    found: Pass | None = registry.find("pass", name)
    if found is None:
        raise DiagnosticError(f"unknown pass or option '{name}'").advise(
            did_you_mean(name, registry.names("pass")) or "--list-passes shows the passes, and --help the options"
        )
    return found


def parse_options(text: str) -> dict[str, list[str]]:
    """`a=1 b c="x y" a=2` gives the values of each key, in order."""
    return _options(_parse(text, "options")) if text else {}


def _parse(text: str, rule: str) -> Any:
    try:
        return load_grammar("pipeline", ("pipeline", "options")).parse(text, rule)
    except Mismatch as problem:
        raise DiagnosticError(f"cannot read the pass {rule} '{text}' at column {problem.offset + 1}") from None


def _options(tree: Any) -> dict[str, list[str]]:
    options: dict[str, list[str]] = {}
    for key, _, value in (option.children[0].partition("=") for option in tree.children):
        options.setdefault(key, []).append(unwrapped(value))
    return options


def _compile_steps(trees: Sequence[Any], registry: Registry) -> Runner:
    steps = []
    for tree in trees:
        name, inside = tree.children
        if tree.data == "nested":
            steps.append(_on_children(name, _compile_steps(inside.children, registry)))
        else:
            steps.append(compile_pass(str(name), _options(inside) if inside else {}, registry))

    def run(rewriter: Rewriter, op: Operation) -> None:
        for step in steps:
            step(rewriter, op)

    return run


def _on_children(anchor: str, run: Runner) -> Runner:
    def run_on_each(rewriter: Rewriter, parent: Operation) -> None:
        for op in children_of(parent):
            if op.name == anchor or (anchor == "any" and isinstance(op, IsolatedFromAbove)):
                run(rewriter, op)

    return run_on_each
