"""Canonicalizing a chain of ops that only move elements leaves each element where NumPy puts it."""

import random

import numpy as np
import pytest

import payload_ir
from payload_ir.analysis.verifier import verify
from payload_ir.dialects import arith, func, vector
from payload_ir.ir.types import VectorType
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.transforms.canonicalization.driver import canonicalize
from tests.support.shares import Shares


def print(shape):
    return f"vector<{'x'.join(map(str, shape))}xi32>" if shape else "i32"


class Chain:
    """Each step gives the text and the shape of a random op on the last value."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.arguments, self.lines = [], []
        shape = self.sizes(self.random.randint(1, 3))
        value = self.fresh(shape)
        steps = [self.broadcast, self.transpose, self.shape_cast, self.extract, self.insert, self.slice, self.paste]
        for _ in range(self.random.randint(2, 5)):
            text, shape = (self.random.choice(steps) if shape else self.broadcast)(value, shape)
            value = self.define(text)
        body, signature = "\n".join(self.lines), f"({', '.join(self.arguments)}) -> {print(shape)}"
        self.text = f"func.func @f{signature} {{\n{body}\nreturn {value} : {print(shape)}\n}}"

    def sizes(self, count):
        return [self.random.choice([1, 2, 2, 3]) for _ in range(count)]

    def define(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def fresh(self, shape):
        if shape and self.random.random() < 0.2:
            numbers = np.reshape([self.random.randrange(99) for _ in range(np.prod(shape))], shape)
            return self.define(f"arith.constant dense<{numbers.tolist()}> : {print(shape)}")
        self.arguments.append(f"%a{len(self.arguments)}: {print(shape)}")
        return f"%a{len(self.arguments) - 1}"

    def broadcast(self, value, shape):
        new = self.sizes(self.random.randint(not shape, 1)) + [self.sizes(1)[0] if n == 1 else n for n in shape]
        return f"vector.broadcast {value} : {print(shape)} to {print(new)}", new

    def transpose(self, value, shape):
        order = self.random.sample(range(len(shape)), len(shape))
        new = [shape[dim] for dim in order]
        return f"vector.transpose {value}, {order} : {print(shape)} to {print(new)}", new

    def shape_cast(self, value, shape):
        new = [1] * self.random.randint(1, 3)
        for size in shape:
            new[self.random.randrange(len(new))] *= size
        return f"vector.shape_cast {value} : {print(shape)} to {print(new)}", new

    def position(self, shape):
        depth = self.random.randint(1, len(shape))
        return [self.random.randrange(size) for size in shape[:depth]], shape[depth:]

    def extract(self, value, shape):
        position, part = self.position(shape)
        return f"vector.extract {value}{position} : {print(part)} from {print(shape)}", part

    def insert(self, value, shape):
        position, part = self.position(shape)
        return f"vector.insert {self.fresh(part)}, {value}{position} : {print(part)} into {print(shape)}", shape

    def window(self, shape):
        sizes = [self.random.randint(1, size) for size in shape]
        return [self.random.randint(0, whole - size) for whole, size in zip(shape, sizes, strict=True)], sizes

    def slice(self, value, shape):
        offsets, sizes = self.window(shape[: self.random.randint(1, len(shape))])
        new, attributes = (
            sizes + shape[len(sizes) :],
            f"offsets = {offsets}, sizes = {sizes}, strides = {[1] * len(sizes)}",
        )
        return f"vector.extract_strided_slice {value} {{{attributes}}} : {print(shape)} to {print(new)}", new

    def paste(self, value, shape):
        offsets, sizes = self.window(shape)
        part = sizes[self.random.randrange(len(sizes)) :]
        operands, attributes = f"{self.fresh(part)}, {value}", f"offsets = {offsets}, strides = {[1] * len(part)}"
        return f"vector.insert_strided_slice {operands} {{{attributes}}} : {print(part)} into {print(shape)}", shape


def shape_of(value):
    return value.type.shape if isinstance(value.type, VectorType) else ()


def window(offsets, sizes):
    return tuple(slice(offset, offset + size) for offset, size in zip(offsets, sizes, strict=True))


def stored(part, whole, where):
    whole = whole.copy()
    whole[where] = part
    return whole


MEANINGS = {
    arith.Constant: lambda op: op.value.numbers() if shape_of(op.result) else op.value.value,
    vector.Broadcast: lambda op, x: np.broadcast_to(x, op.type.shape),
    vector.Transpose: lambda op, x: x.transpose(op.permutation),
    vector.ShapeCast: lambda op, x: x,
    vector.Extract: lambda op, x: x[tuple(op.position)],
    vector.Insert: lambda op, x, into: stored(x, into, tuple(op.position)),
    vector.ExtractStridedSlice: lambda op, x: x[window(op.offsets, op.sizes)],
    vector.InsertStridedSlice: lambda op, x, into: stored(
        x, into, window(op.offsets, (1,) * (into.ndim - x.ndim) + x.shape)
    ),
    vector.FromElements: lambda op, *elements: elements,
    vector.ToElements: lambda op, x: x,
}


def evaluate(module):
    (function,) = module.walk(func.Func)
    block = function.regions[0].entry
    values = {
        a: np.arange(np.prod(shape_of(a), dtype=int)).reshape(shape_of(a)) + 1000 * a.position for a in block.arguments
    }
    for op in block.ops[:-1]:
        elements = MEANINGS[type(op)](op, *(values[operand] for operand in op.operands))
        values.update(zip(op.results, np.reshape(elements, (len(op.results), *shape_of(op.results[0]))), strict=True))
    return values[block.terminator.operands[0]].tolist()


@pytest.mark.parametrize("batch", range(5))
def test_elements_stay_in_place(batch):
    shares = Shares()
    for seed in range(batch * 200, (batch + 1) * 200):
        text = Chain(seed).text
        module = payload_ir.parse(text)
        expected, size = evaluate(module), len(module.walk())
        canonicalize(Rewriter(), module, test_convergence=True)
        verify(module)
        assert evaluate(module) == expected, text
        shares.record("shortened", len(module.walk()) < size)
    shares.assert_at_least(shortened=0.5)
