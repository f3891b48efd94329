import transform_ops  # noqa: F401 - adds its ops to the registry
from payload_ir.catalog import REGISTRY
from payload_ir.syntax.formats import format_of


def test_every_format_compiles():
    kinds = [REGISTRY.find("op", name) for name in REGISTRY.names("op")]
    assert len([format_of(kind) for kind in kinds if kind.syntax is not None]) > 300


def test_every_pass_says_what_it_does():
    assert [name for name in REGISTRY.names("pass") if not REGISTRY.find("pass", name).summary] == []
