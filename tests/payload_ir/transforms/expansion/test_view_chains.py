"""Random chains of views see the same elements once their metadata is spelled out."""

from random import Random

import numpy as np

from payload_ir import execute, parse, verify
from payload_ir.dialects import arith, func, linalg, memref
from payload_ir.dialects.shaped.reassociation import groups_of_lengths
from payload_ir.dialects.shaped.slices import Slice
from payload_ir.ir.types import i32
from payload_ir.rewriting import Rewriter
from payload_ir.transforms.building.arith import index_constant, number_constant
from tests.support.passes import after

SHAPE = (4, 6, 4)
PROGRAM = """
func.func @f(%m: memref<{}xi32>, %zero: index) {{
  return
}}"""


class Chain:
    """Applies each view to a buffer and to the array that it stands for."""

    def __init__(self, seed):
        self.random = random = Random(seed)
        self.module = parse(PROGRAM.format("x".join(random.choice(["?", str(size)]) for size in SHAPE)))
        self.function = self.module.walk(func.Func)[0]
        self.buffer, self.zero = self.function.body.entry.arguments
        self.builder = Rewriter().before(self.function.body.entry.terminator)
        self.array = self.whole = np.arange(np.prod(SHAPE), dtype=np.int32).reshape(SHAPE)
        for view in random.choices([self.subview, self.expand, self.collapse], k=3):
            view()

    def number(self, number):
        """Often one that no fold can know."""
        if self.random.random() < 0.5:
            return number
        return self.builder.value(arith.AddI(lhs=self.zero, rhs=index_constant(self.builder, number)))

    def subview(self):
        picks = [self.some_range(size) for size in self.array.shape]
        lists = (
            [self.number(n) for n in each] for each in zip(*((r.start, len(r), r.step) for r in picks), strict=True)
        )
        self.buffer = self.builder.value(memref.SubView.of(self.buffer, Slice.of(*lists)))
        self.array = self.array[tuple(slice(r.start, r.stop, r.step) for r in picks)]

    def some_range(self, size):
        start = self.random.randrange(size)
        return self.random.choice([range(size), range(start, start + 1), range(start, size, 2)])

    def expand(self):
        factors = [self.random.choice([n for n in range(1, size + 1) if size % n == 0]) for size in self.array.shape]
        sizes = [n for size, factor in zip(self.array.shape, factors, strict=True) for n in (size // factor, factor)]
        stated = list(sizes)
        for at in self.buffer.type.dynamic_dims:
            for part in self.random.choice([[0], [1], [0, 1]]):
                stated[2 * at + part] = index_constant(self.builder, sizes[2 * at + part])
        groups = groups_of_lengths([2] * self.array.ndim)
        self.buffer = self.builder.value(memref.ExpandShape.of(self.buffer, groups, stated))
        self.array = self.array.reshape(sizes)

    def collapse(self):
        """Two neighbours, if they are contiguous."""
        shape, rank = self.array.shape, self.array.ndim
        if rank > 1:
            at = self.random.randrange(rank - 1)
            groups = groups_of_lengths([1] * at + [2] + [1] * (rank - at - 2))
            merged = self.array.reshape(*shape[:at], -1, *shape[at + 2 :])
            if np.shares_memory(merged, self.array) and memref.collapsed_type(self.buffer.type, groups):
                self.buffer = self.builder.value(memref.CollapseShape(source=self.buffer, reassociation=groups))
                self.array = merged

    def finish(self):
        """Fills the view with -1, and gives what the whole buffer should hold then."""
        self.builder.insert(linalg.Fill(inputs=[number_constant(self.builder, -1, i32)], inits=[self.buffer]))
        verify(self.module)
        return np.where(np.isin(self.whole, self.array), -1, self.whole)


def test_the_same_elements_are_written():
    for chain in map(Chain, range(150)):
        expected = chain.finish()
        expanded = after(chain.module, "expand-strided-metadata")
        assert not [op for op in expanded.walk() if op.name.endswith(("subview", "_shape"))]
        run = execute(expanded, "f", chain.whole, 0)
        assert run.faults == []
        assert run.ending.buffers[0].as_array().tolist() == expected.tolist()
