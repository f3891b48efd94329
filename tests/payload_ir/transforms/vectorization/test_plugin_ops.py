"""A plugin's ops are vectorized as the built-in ones are."""

import pytest

import interpreter
import payload_ir
from payload_ir.dialects import vector
from payload_ir.ir.graph import Value
from payload_ir.schema import Elementwise, Pure, operand, result_of
from payload_ir.transforms.vectorization import windows
from payload_ir.transforms.vectorization.model import VECTORIZATIONS, Vectorization


class Twice(Pure, Elementwise, name="lanes.twice"):
    input: Value = operand()
    result: Value = result_of()


class Logged(Elementwise, name="lanes.logged"):
    """States no effects, so it may have any."""

    input: Value = operand()
    result: Value = result_of()


class Double(Pure, name="lanes.double"):
    source: Value = operand()
    dest: Value = operand()
    result: Value = result_of()


@VECTORIZATIONS.of(Double)
class DoubleVectorization(Vectorization):
    def build(self, builder, options):
        dims = options.dims_for(self.op, self.op.source.type.shape)
        lanes = windows.read_all(builder, self.op.source, dims, None, masked=True)
        doubled = builder.value(Twice(input=lanes, result_types=[lanes.type]))
        return windows.write_all(builder, doubled, self.op.dest, masked=True)


def session_on(computation, size="4"):
    text = f"func.func @f(%a: T, %b: T, %s: f32, %w: tensor<1xf32>) -> T {{ %r = {computation}\n return %r : T }}"
    plugins = [Twice, Logged, Double]
    module = payload_ir.parse(text.replace("T", f"tensor<{size}xf32>"), plugins=plugins)
    return interpreter.Session(module, plugins=plugins), module


def vectorize(session, name, size=None):
    sizes = {"static_vector_sizes": [size], "scalable_sizes": [False]} if size else {}
    session.apply("structured.vectorize", session.apply("structured.match", session.root, ops=[name]), **sizes)


def vectorize_children(session):
    function = session.apply("structured.match", session.root, ops=["func.func"])
    session.apply("structured.vectorize_children_and_apply_patterns", function)


def types_of(module, kind):
    return [str(op.result.type) for op in module.walk(kind)]


DOUBLE = '"lanes.double"(%a, %b) : (T, T) -> T'


def mapping(name, argument="%x"):
    return f"""linalg.map ins(%a : T) outs(%b : T) (%x: f32, %old: f32) {{
        %y = "{name}"({argument}) : (f32) -> f32
        linalg.yield %y : f32
    }}"""


@pytest.mark.parametrize(("computation", "name"), [(DOUBLE, "lanes.double"), (mapping("lanes.twice"), "linalg.map")])
class TestPureOps:
    def test_with_vector_sizes(self, computation, name):
        session, module = session_on(computation, "?")
        vectorize(session, name, 8)
        assert types_of(module, Twice) == ["vector<8xf32>"]
        assert all(isinstance(transfer.parent, vector.Mask) for transfer in module.walk(vector.Transfer))

    def test_among_the_children(self, computation, name):
        session, module = session_on(computation)
        vectorize_children(session)
        assert types_of(module, Twice) == ["vector<4xf32>"]
        assert name not in str(module)

    def test_a_refusal_among_the_children_leaves_the_op(self, computation, name):
        session, module = session_on(computation, "?")
        vectorize_children(session)
        assert name in str(module)
        assert "vector" not in str(module)


CONVOLUTION = """linalg.generic {
        indexing_maps = [affine_map<(i, k) -> (i + k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
        iterator_types = ["parallel", "reduction"]
    } ins(%a, %w : T, tensor<1xf32>) outs(%b : T) {
    ^bb0(%x: f32, %weight: f32, %old: f32):
        %y = "lanes.twice"(%x) : (f32) -> f32
        %product = arith.mulf %y, %weight : f32
        %new = arith.addf %old, %product : f32
        linalg.yield %new : f32
    } -> T"""


def test_an_elementwise_op_on_the_image_of_a_convolution():
    session, module = session_on(CONVOLUTION)
    vectorize(session, "linalg.generic")
    assert types_of(module, Twice) == ["vector<4xf32>"]


def test_a_convolution_keeps_an_op_with_effects():
    session, _ = session_on(CONVOLUTION.replace("lanes.twice", "lanes.logged").replace("mulf %y", "mulf %x"))
    with pytest.raises(interpreter.TransformError, match="in its body may have effects"):
        vectorize(session, "linalg.generic")


def test_an_op_with_effects_runs_once_for_each_iteration():
    session, module = session_on(mapping("lanes.logged", "%s"))
    vectorize_children(session)
    assert types_of(module, Logged) == ["vector<4xf32>"]


def test_an_op_with_effects_does_not_run_on_masked_lanes():
    session, module = session_on(mapping("lanes.logged"))
    with pytest.raises(interpreter.TransformError, match="would also run on the lanes that are masked off"):
        vectorize(session, "linalg.map", 8)
    assert types_of(module, Logged) == ["f32"]
