"""Writes the docs, the index of names and the type stub that follow from the code. Run it after adding an op."""

from __future__ import annotations

import inspect
import json
import runpy
import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from interpreter.check.report import CheckReport
from interpreter.core.passes import InterpreterPasses
from interpreter.records import DiagnosticRecord, RunOptions
from interpreter.report.trace import Trace
from payload_ir import load
from payload_ir.catalog import REGISTRY
from payload_ir.rewriting.passes import Pass
from payload_ir.schema import Op
from payload_ir.schema.effects import FREE
from payload_ir.schema.slots import OperandSlot, ResultSlot
from transform_ops.ops.other_tools import ForAnotherTool

SCHEMAS = {"run-options": RunOptions, "diagnostic": DiagnosticRecord, "check-report": CheckReport, "trace": Trace}


def _code(names: Iterator[str] | list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _transform_row(kind: type[Op]) -> str:
    slots = kind.definition.slots.values()
    fields = ", ".join(
        f"**`{slot.field}`**" if isinstance(slot, OperandSlot) and slot.effect is FREE else f"`{slot.field}`"
        for slot in slots
        if not isinstance(slot, ResultSlot)
    )
    summary = " ".join(inspect.cleandoc(kind.__doc__ or "").partition("\n\n")[0].split()).replace("|", "\\|")
    return f"| `{kind.name.removeprefix('transform.')}` | {fields} | {summary} |"


def _by_group(names: list[str]) -> Iterator[str]:
    yield "| Group | Ops |\n|---|---|"
    for group, members in groupby(names, lambda name: name.rpartition(".")[0]):
        yield f"| `{group}` | {_code([name.rpartition('.')[2] for name in members])} |"


def ops_page() -> Iterator[str]:
    registry = InterpreterPasses(REGISTRY, load).registry
    names = registry.names("op")
    carried = [name for name in names if issubclass(registry.find("op", name) or Op, ForAnotherTool)]
    scripts = [name for name in names if name.startswith("transform.") and name not in carried]
    testing = [name for name in scripts if ".test_" in name]
    missing = sorted(registry.reserved.difference(names))
    yield "# Supported ops and passes\n\n<!-- Written by docs/generate.py. -->\n\n## Transform ops\n"
    supported = registry.reserved.intersection(scripts)
    yield f"{len(supported)} of MLIR 22's {len(registry.reserved)} transform ops are supported."
    yield "The fields are the keywords of `Session.apply`. A handle in bold is consumed.\n"
    yield "| `transform.` | Fields | |\n|---|---|---|"
    yield from (_transform_row(kind) for name in scripts if name not in testing and (kind := registry.find("op", name)))
    yield f"\nFor testing handles: {_code([name.removeprefix('transform.') for name in testing])}."
    yield "\n## Steps for another tool\n\nThese are read and printed. A run that reaches one fails, definitely.\n"
    yield from _by_group(carried)
    if missing:
        yield "\n## Transform ops that are not supported\n\nUsing one is an error that says so.\n"
        yield from _by_group(missing)
    yield "\n## Passes\n\n| Pass | Options | |\n|---|---|---|"
    for found in filter(None, (registry.find("pass", name) for name in registry.names("pass"))):
        yield f"| `{found.name}` | {_code(list(found.option_types))} | {found.summary} |"
    yield "\n## Payload ops\n\n| Dialect | Ops |\n|---|---|"
    for dialect, members in groupby(names, lambda name: name.partition(".")[0]):
        if dialect != "transform":
            yield f"| `{dialect}` | {_code([name.partition('.')[2] for name in members])} |"


def name_index(package: str) -> str:
    """Which module of a package defines which ops, types, attributes and passes."""
    rows: dict[tuple[str, str], list[str]] = {}
    for kind in ("op", "type", "attribute", "pass"):
        for name in REGISTRY.names(kind):
            found = REGISTRY.find(kind, name)
            home = _home_of(found)
            if home.startswith(f"{package}."):
                rows.setdefault((home, kind), []).append(name)
    lines = (f"{home} {kind} {' '.join(names)}" for (home, kind), names in sorted(rows.items()))
    return "\n".join(["# Written by docs/generate.py.", *lines])


def _home_of(definition: object) -> str:
    """The module that holds it, which for a pass need not be that of its function."""
    likely = (definition.function if isinstance(definition, Pass) else definition).__module__
    candidates = [likely, *sorted(name for name in sys.modules if name.startswith(("payload_ir.", "transform_ops.")))]
    return next(name for name in candidates if any(each is definition for each in vars(sys.modules[name]).values()))


def generated_files() -> dict[Path, str]:
    docs = Path(__file__).parent
    schemas = {
        docs / f"schemas/{name}.json": json.dumps(model.model_json_schema(), indent=2)
        for name, model in SCHEMAS.items()
    }
    stub = runpy.run_path(str(docs / "generate_methods.py"))["methods_stub"]()
    pages = {docs / "ops.md": "\n".join(ops_page()), docs.parent / "interpreter/api/methods.pyi": stub, **schemas}
    pages |= {docs.parent / package / "index.txt": name_index(package) for package in ("payload_ir", "transform_ops")}
    return {path: f"{text}\n" for path, text in pages.items()}


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8")
