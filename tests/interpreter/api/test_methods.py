"""Writing a schedule in Python."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

import payload_ir
from interpreter import ScriptBuilder, Session, TransformError, apply
from interpreter.api.fields import _attribute_value, _Unfit
from payload_ir.catalog import REGISTRY
from payload_ir.dialects import arith, linalg
from payload_ir.schema.slots import Arity, AttributeSlot, OperandSlot
from tests.support.markers import needs_mlir_opt
from transform_ops import EachOp, OpHandle, PatternsOp, TransformOp, reads
from transform_ops.lint import lint

MATMUL = """
func.func @f(%a: tensor<8x4xf32>, %b: tensor<4x8xf32>, %c: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<8x4xf32>, tensor<4x8xf32>) outs(%c : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %r : tensor<8x8xf32>
}"""


def start(**options):
    session = Session(payload_ir.parse(MATMUL), **options)
    return session, session.structured.match(session.root, ops=["linalg.matmul"])


def test_sizes_mix_numbers_and_handles():
    session, matmul = start()
    tile, (i, j) = session.structured.tile_using_for(matmul, tile_sizes=[2, session.param.constant(value=4)])
    assert str(tile.ops[0].results[0].type) == "tensor<2x4xf32>"
    assert j.ops[0].parent is i.ops[0]


@pytest.mark.parametrize(
    ("op", "fields", "text", "results"),
    [
        ("vectorize", {"vector_sizes": [8, [4]]}, "vector_sizes [8, [4]]", 0),
        ("vectorize", {"static_vector_sizes": [8, 4]}, "vector_sizes [8, 4]", 0),
        ("vectorize", {"vector_sizes": [8, 4], "scalable_sizes": [True, False]}, "vector_sizes [[8], 4]", 0),
        ("fuse", {"tile_sizes": [2, 0, 4], "interchange": [2, 0]}, "tile_sizes [2, 0, 4] interchange [2, 0]", 3),
        ("fuse", {"tile_sizes": [2, 4], "use_forall": True}, "{use_forall}", 2),
        ("fuse", {"static_tile_sizes": [2], "tile_sizes": [], "results": 2}, "tile_sizes [2]", 2),
        ("tile_using_for", {"static_sizes": [2, 0]}, "tile_sizes [2, 0]", 2),
        ("tile_using_forall", {"num_threads": range(1, 3)}, "num_threads [1, 2]", 2),
        ("tile_reduction_using_for", {"tile_sizes": [0, 2]}, "tile_sizes = [0, 2]", 4),
        ("pack", {"packed_sizes": (2, 2)}, "packed_sizes = [2, 2]", 1),
        ("split", {"after": 3, "dimension": 0}, "after 3", 1),
        ("match", {"attributes": {"hot": 1}}, "attributes {hot = 1 : i64}", 1),
    ],
)
def test_fields_are_those_of_the_text(op, fields, text, results):
    script = ScriptBuilder()
    script.add(f"structured.{op}", script.root, **fields)
    assert text in str(script)
    assert len(script.module.walk(TransformOp)[-1].results) == results


def test_a_handle_is_cast_where_an_op_needs_its_own_type():
    session, matmul = start()
    _, (loop,) = session.structured.tile_using_for(matmul, tile_sizes=[3])
    main, rest = session.loop.peel(loop)
    assert main.ops[0].is_before(rest.ops[0]) and not loop.is_valid


def test_mistakes_are_named_as_they_were_written():
    session, matmul = start()
    with pytest.raises(TransformError, match=r"'tile_sizes' of .* must be numbers and handles, but got \[1.5\]"):
        session.structured.tile_using_for(matmul, tile_sizes=[1.5])
    with pytest.raises(TransformError, match="did you mean 'tile_sizes'"):
        session.structured.tile_using_for(matmul, tile_size=[1])
    with pytest.raises(AttributeError, match="did you mean 'tile_using_for'"):
        _ = session.structured.tile_using_fro
    assert "vectorize" in dir(session.structured)


def test_mypy_checks_the_methods(tmp_path):
    (program := tmp_path / "program.py").write_text(
        "from interpreter.api.methods import TransformMethods\n"
        "def schedule(session: TransformMethods[str], matmul: str) -> str:\n"
        "    session.structured.tile_using_for(matmul, tile_size=[8])\n"
        "    session.loop.unroll(matmul, factor='two')\n"
        "    tile, (i, j) = session.structured.tile_using_for(matmul, tile_sizes=[8, matmul])\n"
        "    return j\n"
    )
    command = [sys.executable, "-m", "mypy", "--strict", "--cache-dir", tmp_path, "--follow-imports=silent", program]
    report = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True, check=False).stdout
    assert [line.split(":")[1] for line in report.splitlines() if ": error:" in line] == ["3", "4"], report


def test_a_handle_from_python_is_like_any_other_but_has_no_text():
    session, matched = start()
    (op,) = session.module.walk(linalg.Matmul)
    result = session.handle(op.results)
    assert session.get_defining_op(result).ops == [op]
    session.structured.generalize(session.handle([op]))
    assert not matched.is_valid and not result.is_valid
    assert session.script.startswith(f"// {__file__}:")
    assert session.script.count("has no text that runs") == 2
    with pytest.raises(TransformError, match="not part of the session's module"):
        session.handle(op)
    with pytest.raises(TypeError, match="either at ops or at values"):
        session.handle([session.module, op.operands[0]])


class Spoil(EachOp, name="transform.my.spoil"):
    target: OpHandle = reads()

    def apply_to(self, target, context):
        for addition in target.walk(arith.AddF):
            context.rewriter.replace(addition, arith.SubF(lhs=addition.lhs, rhs=addition.rhs))


def test_the_check_blames_a_line_of_python_and_the_session_goes_on():
    session, matmul = start(plugins=[Spoil])
    generic = session.structured.generalize(matmul)
    checkpoint = session.checkpoint()
    assert session.check().passed
    session.my.spoil(generic)
    line = sys._getframe().f_lineno - 1
    session.structured.tile_using_for(generic, tile_sizes=[2])
    (finding,) = session.check().findings
    assert (finding.step.name, finding.step.location.line) == ("transform.my.spoil", line)
    session.rollback(checkpoint)
    assert session.check().passed


def test_the_benchmark_times_both_versions():
    session, matmul = start()
    session.structured.vectorize(matmul)
    result = session.benchmark()
    assert (result.name, result.flops) == ("f", 2 * 8 * 8 * 4)
    assert result.before.samples and result.after.samples


def test_the_lint_warns_of_what_mlir_opt_rejects():
    script = payload_ir.parse("""
    transform.sequence failures(propagate) {
    ^bb0(%root: !transform.any_op):
      %a:3 = transform.structured.lower_pack %root : (!transform.any_op)
          -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
      %c = transform.bufferization.buffer_deallocation %a#0 : (!transform.op<"tensor.pad">) -> !transform.any_op
    }""")
    assert [finding.message for finding in lint(script, REGISTRY)] == [
        "mlir-opt requires the type '!transform.op<\"linalg.pack\">' for 'target' of "
        "'transform.structured.lower_pack', not '!transform.any_op'",
        "mlir-opt does not have 'transform.bufferization.buffer_deallocation'",
    ]


@needs_mlir_opt
def test_mlir_opt_repeats_a_session():
    session, matmul = start()
    session.structured.pack(matmul, packed_sizes=[2, 2, 2])
    pad, *_ = session.structured.lower_pack(session.structured.match(session.root, ops=["linalg.pack"]))
    session.merge_handles(pad, session.root)
    text = MATMUL + session.script
    done = subprocess.run(["mlir-opt-22", "--transform-interpreter"], input=text, capture_output=True, text=True)
    assert "tensor.expand_shape" in done.stdout, done.stderr
    apply(again := payload_ir.parse(MATMUL), session.script)
    assert str(again) == str(session.module)


SAMPLES = (1, "name", ["name"], True, "eq", "propagate", "F_2_3")
NEEDED = {
    "affine.simplify_bounded_affine_ops": {"lower_bounds": [0], "upper_bounds": [1]},
    "alternatives": {"choices": [lambda op: None]},
    "apply_conversion_patterns.dialect_to_llvm": {"dialect_name": "memref"},
    "get_operand": {"listed": [0]},
    "get_result": {"listed": [0]},
    "match.structured.body": {"passthrough": True},
    "match.structured.dim": {"listed": [0], "parallel": True},
    "match.structured.init": {"listed": [0]},
    "match.structured.input": {"listed": [0]},
    "match.structured.result": {"any": True},
    "structured.pack_greedily": {"matmul_inner_dims_order": [0, 1, 2], "matmul_packed_sizes": [2, 2, 2]},
    "structured.pack_transpose": {"outer_perm": [1, 0]},
    "structured.tile_using_forall": {"tile_sizes": [2]},
    "func.cast_and_call": {"function_name": "f"},
}
NOT_BUILT_ALONE = {
    *("yield", "match.structured.yield", "named_sequence"),  # the builder makes these itself
    *("include", "collect_matching", "foreach_match", "pdl_match", "with_pdl_patterns"),  # they need definitions
    "structured.replace",  # its region holds payload
}


def script_with(kind):
    """The op with the least that it needs."""
    script, name = ScriptBuilder(), kind.name.removeprefix("transform.")
    handles = [script.get_parent_op(script.root), script.get_result(script.root, listed=[0])]
    handles.append(script.param.constant(value=1))
    fields = dict(NEEDED.get(name, {}))
    for slot in kind.definition.slots.values():
        if isinstance(slot, OperandSlot) and (slot.arity is Arity.ONE or slot.field in TAKES_OPS):
            fields[slot.field] = next((each for each in handles if slot.constraint.accepts(each.type)), handles[0])
        elif isinstance(slot, AttributeSlot) and slot.arity is Arity.ONE and "static" not in slot.field:
            fields.setdefault(slot.field, next((sample for sample in SAMPLES if fits(slot, sample)), [1]))
    if name == "structured.split":
        fields["after"] = 1
    if issubclass(kind, PatternsOp):
        script.apply_patterns(script.root, body=lambda: script.add(kind, **fields))
    elif name.startswith("match.structured.") and "bitwidth" not in name:
        script.match.structured(script.root, body=lambda op: script.add(kind, **fields | {"target": op}) and None)
    else:
        script.add(kind, **fields)
    return script


TAKES_OPS = ("target", "targets", "handles", "bounded_values")


def fits(slot, sample):
    with suppress(_Unfit):
        return _attribute_value(slot, sample) is not None
    return False


@needs_mlir_opt
def test_mlir_opt_reads_the_text_of_every_op():
    names = [name for name in REGISTRY.names("op") if name in REGISTRY.reserved]
    kinds = [REGISTRY.find("op", name) for name in names if name.removeprefix("transform.") not in NOT_BUILT_ALONE]
    scripts = "\n// -----\n".join(str(script_with(kind)) for kind in kinds)
    command = ["mlir-opt-22", "--split-input-file"]
    done = subprocess.run(command, input=scripts, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert [kind.name for kind in kinds if kind.name not in done.stdout] == []
