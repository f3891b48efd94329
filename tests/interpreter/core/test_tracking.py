"""A handle follows its op to a replacement that stands behind ops that only repackage it."""

import pytest

import payload_ir
from interpreter import TransformError, apply
from payload_ir.schema import FindPayloadReplacement, Op, operand, result_of
from transform_ops import OpHandle, TransformOp, reads

T = "tensor<4xf32>"


class Tag(FindPayloadReplacement, name="my.tag"):
    source: payload_ir.Value = operand()
    result: payload_ir.Value = result_of()


class Second(FindPayloadReplacement, name="my.second"):
    first: payload_ir.Value = operand()
    second: payload_ir.Value = operand()
    result: payload_ir.Value = result_of()

    @property
    def next_operands(self):
        return [self.second]


class Scramble(Op, name="my.scramble"):
    source: payload_ir.Value = operand()
    result: payload_ir.Value = result_of()


class ReplaceByPrevious(TransformOp, name="transform.my.replace", syntax="$target attr-dict `:` type($target)"):
    target: OpHandle = reads()

    def apply(self, context):
        (op,) = context[self.target]
        context.rewriter.replace(op, op.block.ops[op.block.ops.index(op) - 1].results)


SCRIPT = """module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match attributes {old} in %root : (!transform.any_op) -> !transform.any_op
    transform.my.replace %op : !transform.any_op
    transform.annotate %op "followed" : !transform.any_op
    transform.yield
  }
}"""


def followed_through(between):
    plugins = [Tag, Second, Scramble, ReplaceByPrevious]
    text = f"""func.func @f(%x: {T}) -> {T} {{
      %new = math.exp %x {{new}} : {T}
      {between}
      %old = math.exp %x {{old}} : {T}
      return %old : {T}
    }}"""
    apply(module := payload_ir.parse(text, plugins=plugins), SCRIPT, plugins=plugins)
    return [op for op in module.walk() if "followed" in op.attributes]


@pytest.mark.parametrize(
    "between",
    [
        f'%r = "my.tag"(%new) : ({T}) -> {T}',
        f'%r = "my.second"(%x, %new) : ({T}, {T}) -> {T}',
        f"""%a = tensor.expand_shape %new [[0, 1]] output_shape [1, 4] : {T} into tensor<1x4xf32>
            %b = tensor.extract_slice %a[0, 0] [1, 4] [1, 1] : tensor<1x4xf32> to {T}
            %c = tensor.insert_slice %b into %x[0] [4] [1] : {T} into {T}
            %d = tensor.cast %c : {T} to {T}
            %r = "my.tag"(%d) : ({T}) -> {T}""",
    ],
)
def test_repackaging_is_looked_through(between):
    (op,) = followed_through(between)
    assert "new" in op.attributes


@pytest.mark.parametrize(
    "between",
    [
        f'%r = "my.scramble"(%new) : ({T}) -> {T}',
        f'%r = "my.second"(%new, %x) : ({T}, {T}) -> {T}',
        f"""%a = tensor.extract_slice %new[0] [2] [1] : {T} to tensor<2xf32>
            %r = tensor.insert_slice %a into %x[0] [2] [1] : tensor<2xf32> into {T}""",
    ],
)
def test_other_ops_end_the_search(between):
    with pytest.raises(TransformError, match="failed to find replacement"):
        followed_through(between)
