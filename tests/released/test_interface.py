"""What was released keeps working. The data here was recorded from a release: add to it, but never change it."""

import inspect
import json
import pickle
import pkgutil
import re
from importlib import import_module
from pathlib import Path

import pytest

import payload_ir
from interpreter import CheckReport
from interpreter.cli import main
from interpreter.core.passes import InterpreterPasses
from interpreter.records import DiagnosticRecord, RunOptions
from payload_ir.catalog import REGISTRY

HERE = Path(__file__).parent


def stored(name):
    return (HERE / name).read_text(encoding="utf-8")


RELEASED = json.loads(stored("interface.json"))


@pytest.fixture(scope="module")
def registry():
    return InterpreterPasses(REGISTRY, payload_ir.load).registry


def missing(names_by_owner, find):
    owners = {owner: find(owner) for owner in names_by_owner}
    return [
        (owner, name) for owner, names in names_by_owner.items() for name in names if not hasattr(owners[owner], name)
    ]


def test_names_can_be_imported():
    assert missing(RELEASED["names"], import_module) == []


def test_classes_keep_their_members():
    assert missing(RELEASED["members"], pkgutil.resolve_name) == []


def test_calls_keep_their_parameters_and_need_no_new_one():
    for name, released in RELEASED["parameters"].items():
        now = [p for p in inspect.signature(pkgutil.resolve_name(name)).parameters.values() if p.name != "self"]
        kept = [p for p in now if p.name in released]
        assert [p.name for p in kept] == released, name
        added = [p for p in now if p not in kept]
        assert all(p.default is not p.empty or p.kind is p.VAR_KEYWORD for p in added), name
        positional = [p for p in kept if p.kind is not p.KEYWORD_ONLY and p.kind is not p.VAR_KEYWORD]
        assert now[: len(positional)] == positional, name


def test_flags_stay(capsys, monkeypatch):
    monkeypatch.setattr("sys.argv", ["transform-opt", "--help"])
    with pytest.raises(SystemExit):
        main()
    assert set(RELEASED["flags"]) <= set(re.findall(r"--?[a-z][a-z-]*", capsys.readouterr().out))


def test_passes_keep_their_options(registry):
    for name, options in RELEASED["passes"].items():
        assert set(options) <= set(registry.find("pass", name).option_types), name


def test_transform_ops_keep_their_fields(registry):
    for name, fields in RELEASED["fields"].items():
        assert set(fields) <= {slot.field for slot in registry.find("op", name).definition.slots.values()}, name


def test_the_classes_that_pickles_name_stay_where_they_were():
    assert missing(json.loads(stored("pickled_classes.json")), import_module) == []


def test_a_pickled_module_opens_whole():
    module = pickle.loads((HERE / "module.pickle").read_bytes())
    payload_ir.verify(module)
    assert str(module) == stored("module.txt")


def test_printed_ir_reads_back():
    assert str(payload_ir.parse(stored("module.txt"), allow_unregistered=True)) == stored("module.txt")


@pytest.mark.parametrize(
    ("model", "name"),
    [(RunOptions, "options.json"), (DiagnosticRecord, "diagnostics.jsonl"), (CheckReport, "check-report.json")],
)
def test_stored_json_opens_whole(model, name):
    assert model.model_validate_json(stored(name)).model_dump(mode="json", exclude_unset=True) == json.loads(
        stored(name)
    )
