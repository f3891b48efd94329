"""A plugin's extraction and insertion are hoisted, bufferized and given destinations as the built-in ones are."""

import pytest

import payload_ir
from payload_ir import Use, Value, verify
from payload_ir.dialects import linalg, memref, scf, tensor
from payload_ir.rewriting import Rewriter
from payload_ir.schema import DestinationStyle, Pure, Slice, SubsetExtraction, SubsetInsertion, flag, operand, result_of
from payload_ir.schema.constraints import INDEX, TENSOR, type_of
from payload_ir.transforms.bufferization.analysis import OneShotAnalysis
from payload_ir.transforms.bufferization.flow import TensorFlow
from payload_ir.transforms.bufferization.model import MODELS, DestinationModel, ViewModel
from payload_ir.transforms.bufferization.one_shot import one_shot_bufferize
from payload_ir.transforms.bufferization.options import Options
from payload_ir.transforms.destinations.empty_elimination import eliminate_empty_tensors
from payload_ir.transforms.loops.subsets import hoist_invariant_subsets


class GetRow(SubsetExtraction, Pure, name="my.get_row"):
    matrix: Value = operand(TENSOR)
    index: Value = operand(INDEX)
    backwards: bool = flag()
    row: Value = result_of(TENSOR)

    @property
    def subset(self):
        return Slice.of([self.index, 0], [1, 4])

    @property
    def is_exact(self):
        return not self.backwards


class SetRow(SubsetInsertion, DestinationStyle, Pure, name="my.set_row"):
    """Its operands are in another order than those of `tensor.insert_slice`."""

    matrix: Value = operand(TENSOR)
    index: Value = operand(INDEX)
    row: Value = operand(TENSOR)
    updated: Value = result_of(type_of("matrix"))

    init_positions = range(1)
    subset = GetRow.subset

    @property
    def whole_use(self):
        return Use(self, 0)

    @property
    def part_use(self):
        return Use(self, 2)


@MODELS.of(GetRow)
class GetRowModel(ViewModel):
    is_whole = False

    def bufferize(self, buffers, builder):
        return [builder.value(memref.SubView.of(buffers.of(self.op.matrix), self.op.subset, (4,)))]


@MODELS.of(SetRow)
class SetRowModel(DestinationModel):
    def bufferize(self, buffers, builder):
        matrix = buffers.of(self.op.matrix)
        buffers.copy_into_slice(builder, buffers.of(self.op.row), matrix, self.op.subset)
        return [matrix]


MATRIX, ROW = "tensor<8x4xf32>", "tensor<4xf32>"
GET = f'"my.get_row"(%t, %i) : ({MATRIX}, index) -> {ROW}'
SET = f'"my.set_row"(%t, %i, %new) : ({MATRIX}, index, {ROW}) -> {MATRIX}'
EXTRACT = f"tensor.extract_slice %t[%i, 0] [1, 4] [1, 1] : {MATRIX} to {ROW}"
INSERT = f"tensor.insert_slice %new into %t[%i, 0] [1, 4] [1, 1] : {ROW} into {MATRIX}"
BACKWARDS = GET.replace(") :", ") {backwards} :")
PAIRS = pytest.mark.parametrize(
    ("get", "put"),
    [(EXTRACT, INSERT), (GET, SET), (GET, INSERT), (EXTRACT, SET)],
    ids=["built in", "plugin", "plugin extracts", "plugin inserts"],
)


def updating(get, put):
    """Updates a row of %t in each iteration."""
    text = f"""func.func @f(%init: {MATRIX}, %i: index, %j: index, %n: index) -> {MATRIX} {{
      %r = scf.for %k = %j to %n step %n iter_args(%t = %init) -> {MATRIX} {{
        %old = {get}
        %new = linalg.exp ins(%old : {ROW}) outs(%old : {ROW}) -> {ROW}
        %next = {put}
        scf.yield %next : {MATRIX}
      }}
      return %r : {MATRIX}
    }}"""
    return payload_ir.parse(text, plugins=[GetRow, SetRow])


def hoisted(module):
    hoist_invariant_subsets(Rewriter(), module.walk(scf.For)[0])
    verify(module)
    return module.walk(scf.For)[0]


@PAIRS
def test_the_loop_carries_the_part(get, put):
    loop = hoisted(updating(get, put))
    extraction, _, insertion, end = loop.block.ops
    exp, _ = loop.body.entry.ops
    assert extraction.whole is loop.inits[0] and extraction.part is loop.inits[1]
    assert exp.operands[0] is loop.iter_args[1]
    assert loop.yielded == (loop.iter_args[0], exp.results[0])
    assert (insertion.whole, insertion.part) == tuple(loop.results)
    assert end.operands == tuple(insertion.results)


@pytest.mark.parametrize(
    ("get", "put"),
    [(GET, SET.replace("%i", "%j")), (GET.replace("%i", "%k"), SET.replace("%i", "%k")), (BACKWARDS, SET)],
    ids=["another row", "a row that varies", "another order"],
)
def test_other_pairs_stay_in_the_loop(get, put):
    module = updating(get, put)
    before = str(module)
    hoisted(module)
    assert str(module) == before


@PAIRS
def test_the_part_is_updated_in_place(get, put):
    module = updating(get, put)
    one_shot_bufferize(Rewriter(), module, Options(bufferize_function_boundaries=True))
    verify(module)
    assert module.walk(memref.Alloc) == []
    assert isinstance(module.walk(linalg.Structured)[0].operands[1].producer, memref.SubView)


@pytest.mark.parametrize(("get", "put"), [(GET, SET.replace("%i", "%j")), (BACKWARDS, SET)])
def test_a_part_that_goes_elsewhere_is_not(get, put):
    analysis = OneShotAnalysis(updating(get, put), TensorFlow(Options(bufferize_function_boundaries=True)))
    assert len(analysis.out_of_place) == 1


@pytest.mark.parametrize("put", [INSERT, SET], ids=["built in", "plugin"])
def test_an_empty_tensor_becomes_the_part_that_it_is_inserted_into(put):
    text = f"""func.func @f(%t: {MATRIX}, %i: index, %x: f32) -> {MATRIX} {{
      %empty = tensor.empty() : {ROW}
      %new = linalg.fill ins(%x : f32) outs(%empty : {ROW}) -> {ROW}
      %r = {put}
      return %r : {MATRIX}
    }}"""
    module = payload_ir.parse(text, plugins=[SetRow])
    eliminate_empty_tensors(Rewriter(), module)
    verify(module)
    (fill,) = module.walk(linalg.Fill)
    part = fill.operands[1].producer
    assert isinstance(part, tensor.ExtractSlice)
    assert (part.whole, part.subset) == (fill.next.whole, fill.next.subset)
