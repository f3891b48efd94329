"""`payload_ir.models` lists every table, and the public modules give what they list."""

import pkgutil
from importlib import import_module

import pytest

import payload_ir
from payload_ir import models
from payload_ir.rewriting import PatternSet

PATTERN_SETS = PatternSet | models.ConversionPatterns


def test_every_public_table_is_listed():
    listed = [getattr(models, name) for name in models.__all__]
    modules = [import_module(found.name) for found in pkgutil.walk_packages(payload_ir.__path__, "payload_ir.")]
    tables = {
        f"{module.__name__}.{name}": table
        for module in modules
        for name, table in vars(module).items()
        # A set of patterns is what one transform applies, and is extended by applying another beside it.
        if isinstance(table, models.ModelTable) and not isinstance(table, PATTERN_SETS) and not name.startswith("_")
    }
    assert "payload_ir.rewriting.folding.FOLDS" in tables
    assert [name for name, table in tables.items() if table not in listed] == []


@pytest.mark.parametrize("name", ["models", "building", "ir", "schema", "syntax", "rewriting"])
def test_a_public_module_has_what_it_lists(name):
    module = import_module(f"payload_ir.{name}")
    assert [export for export in module.__all__ if not hasattr(module, export)] == []
    assert not hasattr(module, "NO_SUCH_NAME")
