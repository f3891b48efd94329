"""Ops that left linalg, came to it, or merged into others."""

from __future__ import annotations

from payload_ir.ir.affine import AffineMap
from payload_ir.ir.attributes import ArrayAttr
from payload_ir.ir.graph import BlockArgument, Value
from payload_ir.ir.types import element_type, index
from payload_ir.schema import Op
from payload_ir.schema.definition import SEGMENTS
from payload_ir.schema.enums import EnumAttr
from payload_ir.schema.kinds import DENSE_I32S
from payload_ir.syntax.formats.directives import read_mixed
from payload_ir.syntax.reader import Reader
from payload_ir.syntax.spellings import SPELLINGS, build, recast

_TRANSPOSED = {
    "linalg.matmul_transpose_a": ("linalg.matmul", [2, 0], [2, 1], [0, 1]),
    "linalg.matmul_transpose_b": ("linalg.matmul", [0, 2], [1, 2], [0, 1]),
    "linalg.batch_matmul_transpose_a": ("linalg.batch_matmul", [0, 3, 1], [0, 3, 2], [0, 1, 2]),
    "linalg.batch_matmul_transpose_b": ("linalg.batch_matmul", [0, 1, 3], [0, 2, 3], [0, 1, 2]),
}

SPELLINGS.names |= {old: new for old, (new, *_) in _TRANSPOSED.items()} | {
    "linalg.init_tensor": "tensor.empty",
    "linalg.pad_tensor": "tensor.pad",
    "linalg.elemwise_unary": "linalg.elementwise",
    "linalg.elemwise_binary": "linalg.elementwise",
    "tensor.pack": "linalg.pack",
    "tensor.unpack": "linalg.unpack",
}


def _transpose(old: str) -> None:
    _, *operands = _TRANSPOSED[old]
    loops = len(operands[0]) + 1

    @SPELLINGS.upgrade(old)
    def state_maps(op: Op, reader: Reader) -> None:
        op.attributes["indexing_maps"] = ArrayAttr(tuple(AffineMap.projection(loops, dims) for dims in operands))


for _old in _TRANSPOSED:
    _transpose(_old)


@SPELLINGS.syntax("linalg.init_tensor")
def _init_tensor(kind: type[Op], reader: Reader) -> Op:
    dynamic = [reader.check_type(size, index) for size in read_mixed(reader) if isinstance(size, Value)]
    attributes = reader.attr_dict()
    reader.expect(":")
    return kind.create(dynamic, [reader.type()], attributes)


@SPELLINGS.upgrade("linalg.init_tensor")
def _drop_static_sizes(op: Op, reader: Reader) -> None:
    op.attributes.pop("static_sizes", None)


@SPELLINGS.upgrade("linalg.pad_tensor")
def _yield_from_tensor(op: Op, reader: Reader) -> None:
    for block in (block for region in op.regions for block in region.blocks):
        if (old := block.last) and old.name == "linalg.yield":
            block.unlink(old)
            old.set_erased(True)
            block.append(recast(old, reader.op_class("tensor.yield")))
    sizes = op.operand_sizes()
    if len(sizes) == 4 and not sizes[3]:  # an output operand, which was never more than a hint
        op.attributes[SEGMENTS] = DENSE_I32S.encode(sizes[:3])


@SPELLINGS.syntax("linalg.fill", "linalg.copy")
def _called(kind: type[Op], reader: Reader) -> Op:
    """`(%from, %to) : t, u`"""
    operands, attributes = reader.operands("()"), reader.attr_dict()
    reader.expect(":")
    reader.check_types(operands, reader.types())
    reader.result_types()
    if len(operands) != 2 or any(key.endswith("Permutation") for key in attributes):
        raise reader.op_error("expected two operands and no permutation")
    return build(reader, kind.name, inputs=operands[:1], inits=operands[1:], attributes=attributes)


@SPELLINGS.upgrade("linalg.fill", "linalg.copy")
def _gains_segments(op: Op, reader: Reader) -> None:
    if len(op.operands) == 2:
        op.attributes.setdefault(SEGMENTS, DENSE_I32S.encode([1, 1]))


@SPELLINGS.syntax("linalg.elemwise_unary", "linalg.elemwise_binary")
def _elementwise(kind: type[Op], reader: Reader) -> Op:
    def group(keyword: str) -> list[Value]:
        for token in (keyword, "("):
            reader.expect(token)
        values = reader.typed_operands()
        reader.expect(")")
        return values

    attributes, inputs, inits = reader.attr_dict(), group("ins"), group("outs")
    reader.result_types()
    function = attributes.pop("fun", None)
    attributes.pop("cast", None)
    if len(inits) != 1 or len({element_type(value.type) for value in (*inputs, *inits)}) != 1:
        raise reader.op_error("an elemwise op that converts its inputs has no counterpart: use linalg.generic")
    ranks = [getattr(value.type, "rank", 0) for value in (*inputs, *inits)]
    fields = {
        "kind": function.value if isinstance(function, EnumAttr) else "exp" if len(inputs) == 1 else "add",
        "indexing_maps": [AffineMap.minor_identity(ranks[-1], min(rank, ranks[-1])) for rank in ranks],
        "inputs": inputs,
        "inits": inits,
    }
    return build(reader, kind.name, **fields, attributes=attributes)


@SPELLINGS.upgrade("linalg.map")
def _body_gains_the_init(op: Op, reader: Reader) -> None:
    for block in (block for region in op.regions for block in region.blocks):
        if len(block.arguments) == len(op.operands) - 1:
            init = BlockArgument(element_type(op.operands[-1].type), 0, block, reader.op_location())
            block.set_arguments([*block.arguments, init])
