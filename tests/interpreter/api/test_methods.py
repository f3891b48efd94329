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
from transform_ops.schema.handles import ANY_PARAM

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
        ("match", {"filter_result_type": "tensor<4xf32>"}, "filter_result_type = tensor<4xf32>", 1),
        ("match", {"filter_operand_types": ["f32", "i1"]}, "filter_operand_types = [f32, i1]", 1),
        ("tile_using_forall", {"num_threads": [2], "mapping": ["#gpu.thread<x>"]}, "[#gpu.thread<x>]", 2),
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
    with pytest.raises(TransformError, match=r"'mapping' of .* must be .*device mappings"):
        session.structured.tile_using_forall(matmul, num_threads=[2], mapping=["x"])
    with pytest.raises(TransformError, match="give results=N"):
        session.split_handle(matmul)
    assert "vectorize" in dir(session.structured)


def test_mypy_checks_the_methods(tmp_path):
    (program := tmp_path / "program.py").write_text(
        "from interpreter.api.methods import TransformMethods\n"
        "def schedule(session: TransformMethods[str], matmul: str) -> str:\n"
        "    session.structured.tile_using_for(matmul, tile_size=[8])\n"
        "    session.loop.unroll(matmul, factor='two')\n"
        "    tile, (i, j) = session.structured.tile_using_for(matmul, tile_sizes=[8, matmul])\n"
        "    session.bufferization.plan_memory(matmul, arena='stak')\n"
        "    return j\n"
    )
    command = [sys.executable, "-m", "mypy", "--strict", "--cache-dir", tmp_path, "--follow-imports=silent", program]
    report = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True, check=False).stdout
    assert [line.split(":")[1] for line in report.splitlines() if ": error:" in line] == ["3", "4", "6"], report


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
    done = run_mlir_opt(session.script)
    assert "tensor.expand_shape" in done.stdout, done.stderr
    apply(again := payload_ir.parse(MATMUL), session.script)
    assert str(again) == str(session.module)


def run_mlir_opt(script):
    command = ["mlir-opt-22", "--transform-interpreter"]
    return subprocess.run(command, input=MATMUL + script, capture_output=True, text=True, check=False)


@needs_mlir_opt
@pytest.mark.parametrize("from_knob", [False, True])
@pytest.mark.parametrize(
    ("op", "sizes", "made"),
    [
        ("tile_using_for", lambda size: {"tile_sizes": [size]}, "scf.for"),
        ("fuse", lambda size: {"tile_sizes": [size]}, "scf.for"),
        ("vectorize", lambda size: {"vector_sizes": [size, 8, 4]}, "vector<16x8x4xf32>"),
        (
            "pad",
            lambda size: {"pad_to_multiple_of": [size], "padding_dimensions": [0], "padding_values": [0.0] * 3},
            "tensor<16x4xf32>",
        ),
    ],
)
def test_mlir_opt_takes_a_parameter_as_a_size(op, sizes, made, from_knob):
    session, matmul = start(knobs={"rows": 16})
    size = session.tune.knob(name="rows", options=[2, 16]) if from_knob else session.param.constant(value=16)
    session.apply(f"structured.{op}", matmul, **sizes(size))
    done = run_mlir_opt(session.script)
    assert made in done.stdout, done.stderr


def pack_by_parameter(script):
    script.structured.pack(script.root, packed_sizes=[script.param.constant(value=2)])


def tile_by_count(script):
    script.structured.tile_using_for(
        script.root, tile_sizes=[script.num_associations(script.root, results=[ANY_PARAM])]
    )


def convert_without_types(script):
    script.apply_conversion_patterns(script.root, body=["scf.scf_to_control_flow"])


@pytest.mark.parametrize(
    ("build", "reason"),
    [
        (pack_by_parameter, "takes no parameter"),
        (tile_by_count, "'!transform.param<i64>' for 'dynamic_sizes'"),
        (convert_without_types, "needs a type converter"),
    ],
)
def test_the_text_and_the_lint_say_what_mlir_opt_cannot_run(build, reason):
    build(script := ScriptBuilder())
    assert reason in str(script).splitlines()[0]
    assert any(reason in finding.message for finding in lint(script.module, REGISTRY))


def test_conversion_patterns_and_their_converter_go_by_name():
    session, _ = start()
    session.apply_conversion_patterns(
        session.root,
        body=["scf.structural_conversions"],
        type_converter=["memref.memref_to_llvm_type_converter"],
        partial_conversion=True,
    )
    assert "with type_converter {\n      transform.apply_conversion_patterns.memref." in session.script
    with pytest.raises(TransformError, match=r"did you mean 'transform\.apply_patterns\.canonicalization'"):
        (fresh := Session(session.module)).apply_patterns(fresh.root, body=["canonicalisation"])


@pytest.mark.parametrize(("value", "text"), [(-0.0, "-0.000000e+00"), (1e22, "9.99999977E+21"), ("0.0", "0.0000")])
def test_padding_values_take_the_type_of_their_operand(value, text):
    script = ScriptBuilder()
    script.structured.pad(script.root, padding_values=[value])
    (given,) = script.module.walk(TransformOp)[-1].padding_values
    assert text in str(payload_ir.parse(f"%0 = arith.constant {given.value} : f32"))


def test_a_region_may_end_in_any_method():
    session, matmul = start()
    tiles, rows = session.foreach(matmul, body=lambda op: session.structured.tile_using_for(op, tile_sizes=[2]))
    assert tiles.ops[0].parent is rows.ops[0]


def test_all_positions_need_no_list():
    session, matmul = start()
    assert session.get_operand(matmul, is_all=True).payload == list(matmul.ops[0].operands)


def test_none_in_a_dictionary_is_a_unit_attribute():
    session, matmul = start()
    session.annotate(matmul, name="hot")
    assert session.structured.match(session.root, attributes={"hot": None}).ops == matmul.ops


def test_a_constraint_from_python_gives_parameters():
    session, _ = start()

    def halve(size):
        two, zero = (session.apply("smt.int.constant", value=value) for value in (2, 0))
        session.apply("smt.assert", session.apply("smt.eq", session.apply("smt.int.mod", size, two), zero))
        return session.apply("smt.int.div", size, two)

    (half,) = session.smt.constrain_params(session.param.constant(value=6), body=halve)
    assert [each.value for each in half.payload] == [3]
    assert "cannot run it" in session.script.splitlines()[0]
    with pytest.raises(TransformError, match="do not satisfy"):
        session.smt.constrain_params(half, body=halve)


def test_alternatives_follow_a_parameter():
    session, matmul = start()
    second = session.param.constant(value=1)
    (op,) = session.tune.alternatives(
        second, name="form", alternatives=[lambda: matmul, lambda: session.structured.generalize(matmul)]
    )
    assert op.ops[0].name == "linalg.generic"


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
    "split_handle": {"results": 2},
    "structured.pack_greedily": {"matmul_inner_dims_order": [0, 1, 2], "matmul_packed_sizes": [2, 2, 2]},
    "structured.pack_transpose": {"outer_perm": [1, 0]},
    "structured.tile_using_forall": {"tile_sizes": [2]},
    "func.cast_and_call": {"function_name": "f"},
}
NOT_BUILT_ALONE = {
    *("yield", "match.structured.yield", "named_sequence"),  # the builder makes these itself
    *("include", "collect_matching", "foreach_match", "pdl_match", "with_pdl_patterns"),  # they need definitions
    *("structured.replace", "irdl.collect_matching"),  # their regions hold ops of other dialects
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


TAKES_OPS = ("target", "targets", "handles", "bounded_values", "params")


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
