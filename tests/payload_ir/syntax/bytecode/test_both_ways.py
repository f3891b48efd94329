"""Bytecode means the same here and in mlir-opt."""

import pytest

from payload_ir import DiagnosticError, load, parse
from tests.payload_ir.syntax.bytecode.sample import SAMPLE, in_full, mlir_opt, read, written
from tests.support.markers import needs_mlir_opt

IN_FULL = "--mlir-print-op-generic", "--mlir-print-debuginfo"


def test_a_module_comes_back(tmp_path):
    (tmp_path / "any.name").write_bytes(written(read(SAMPLE)))
    assert in_full(load(tmp_path / "any.name", allow_unregistered=True)) == in_full(read(SAMPLE))


def test_unknown_dialects_need_the_flag():
    with pytest.raises(DiagnosticError, match=r"<stdin>:1:1: .* unregistered dialect"):
        parse(written(read('"acme.op"() : () -> ()')))


def sample_for(version):
    return SAMPLE if version >= 5 else SAMPLE.replace("<{held = 1}>", "").replace("disjoint", "")


@needs_mlir_opt
@pytest.mark.parametrize("version", range(7))
def test_mlir_opt_reads_each_version(version):
    text = sample_for(version)
    assert mlir_opt(written(read(text), version), *IN_FULL) == mlir_opt(text.encode(), *IN_FULL)


@needs_mlir_opt
@pytest.mark.parametrize("version", range(7))
def test_each_version_is_read(version):
    text = sample_for(version)
    data = mlir_opt(text.encode(), "--emit-bytecode", f"--emit-bytecode-version={version}")
    assert in_full(read(data)) == in_full(read(text))


@needs_mlir_opt
def test_an_op_that_only_mlir_opt_knows_keeps_its_properties():
    text = '%0 = "gpu.thread_id"() <{dimension = #gpu<dim y>}> : () -> index'
    assert b"gpu.thread_id  y" in mlir_opt(written(read(text)))


@pytest.mark.parametrize("dropped", ["<{held = 1}>", "disjoint"])
def test_an_older_version_loses_no_property(dropped):
    with pytest.raises(DiagnosticError, match="has properties, for which version 4"):
        written(read(SAMPLE.replace(dropped, "")), 4)


@needs_mlir_opt
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('"a.b"() : () -> !quant.uniform<i8:f32, 1.0>', "dialect 'quant' has its own encoding for this type"),
        ('%0 = "emitc.constant"() <{value = 1 : i32}> : () -> i32', r"op 'emitc.constant' has its own encoding"),
    ],
)
def test_encodings_of_unknown_dialects_are_named(text, cause):
    with pytest.raises(DiagnosticError, match=rf"at byte \d+: .*{cause}"):
        read(mlir_opt(text.encode(), "--emit-bytecode"))
