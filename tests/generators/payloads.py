"""Random chains of linalg and tensor ops, on integers so that regrouping a reduction changes nothing.

To add a kind of op, write a method that takes the latest tensor and gives the next, and list it in `KINDS`.
"""

from math import prod
from typing import NamedTuple

import numpy as np


class Tensor(NamedTuple):
    name: str
    shape: tuple
    """The sizes at run time."""
    type: str


class Target(NamedTuple):
    """An op that a schedule can find by its attribute `id`."""

    id: int
    loops: int
    reductions: tuple = ()


def tensor_type(sizes):
    return f"tensor<{''.join(f'{size}x' for size in sizes)}i32>"


def typed(*tensors):
    return f"{', '.join(each.name for each in tensors)} : {', '.join(each.type for each in tensors)}"


def dims(positions):
    return [f"d{position}" for position in positions]


class Payload:
    """`text` is a function `@f`, and `inputs()` gives arguments for it."""

    def __init__(self, random, kinds=None):
        self.random = random
        self.arguments, self.lines, self.targets = [], [], []
        self._dynamic = random.choice([0, 0, 0.4, 1])
        chain = [self.argument([self.size() for _ in range(random.randint(1, 3))])]
        for _ in range(random.randint(1, 4)):
            chain.append(random.choice(kinds or KINDS)(self, chain[-1]))
        self.results = [chain[-1], *(each for each in chain[1:-1] if random.random() < 0.2)]

    @property
    def text(self):
        arguments = ", ".join(f"{each.name}: {each.type}" for each in self.arguments)
        header = f"func.func @f({arguments}) -> ({', '.join(each.type for each in self.results)}) {{"
        return "\n  ".join([header, *self.lines, f"return {typed(*self.results)}"]) + "\n}\n"

    def inputs(self):
        numbers = np.random.default_rng(0)
        return [numbers.integers(-9, 10, each.shape, dtype=np.int32) for each in self.arguments]

    # Parts

    def size(self):
        return self.random.choice([1, 2, 3, 4, 5, 6, 7, 8])

    def argument(self, shape, static_from=None):
        sizes = ["?" if self.random.random() < self._dynamic else size for size in shape]
        if static_from is not None:
            sizes[static_from:] = shape[static_from:]
        self.arguments.append(Tensor(f"%a{len(self.arguments)}", tuple(shape), tensor_type(sizes)))
        return self.arguments[-1]

    def emit(self, text, shape=(), type=""):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return Tensor(f"%v{len(self.lines) - 1}", tuple(shape), type)

    def number(self):
        return self.emit(f"arith.constant {self.random.randint(-3, 3)} : i32").name

    def mark(self, loops, reductions=()):
        self.targets.append(Target(len(self.targets), loops, tuple(reductions)))
        return f"{{id = {len(self.targets) - 1}}}"

    def static(self, source):
        type = tensor_type(source.shape)
        return (
            source if source.type == type else self.emit(f"tensor.cast {typed(source)} to {type}", source.shape, type)
        )

    def init(self, shape):
        choice, type = self.random.random(), tensor_type(shape)
        base = self.emit(f"tensor.empty() : {type}", shape, type) if choice < 0.25 else self.argument(shape)
        if choice > 0.6:
            return base
        text = f"linalg.fill {self.mark(len(shape))} ins({self.number()} : i32) outs({typed(base)}) -> {base.type}"
        return self.emit(text, shape, base.type)

    def generic(self, inputs, init, indices, loops, reductions=(), update="arith.addi %x, %old"):
        """`indices` has the subscripts of each operand. `%x` mixes the inputs and perhaps a loop counter."""
        maps = ", ".join(f"affine_map<({', '.join(dims(range(loops)))}) -> ({', '.join(each)})>" for each in indices)
        kinds = ", ".join('"reduction"' if loop in reductions else '"parallel"' for loop in range(loops))
        body = [f"^bb0({''.join(f'%in{number}: i32, ' for number in range(len(inputs)))}%old: i32):"]
        last = f"%in{len(inputs) - 1}"
        if loops and self.random.random() < 0.3:
            body += [f"%at = linalg.index {self.random.randrange(loops)} : index"]
            body += ["%count = arith.index_cast %at : index to i32", f"%y = arith.addi {last}, %count : i32"]
            last = "%y"
        body += [f"%x = arith.muli %in0, {last} : i32", f"%new = {update} : i32", "linalg.yield %new : i32"]
        head = f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}"
        operands = f"ins({typed(*inputs)}) outs({typed(init)}) attrs = {self.mark(loops, reductions)}"
        text = "\n    ".join([f"{head} {operands} {{", *body]) + f"\n  }} -> {init.type}"
        return self.emit(text, init.shape, init.type)

    def named(self, name, inputs, init, loops, reductions):
        text = f"linalg.{name} {self.mark(loops, reductions)} ins({typed(*inputs)}) outs({typed(init)}) -> {init.type}"
        return self.emit(text, init.shape, init.type)

    # Kinds of op

    def elementwise(self, source):
        """With a transposed result, and an operand that is broadcast."""
        rank = len(source.shape)
        order, kept = (self.random.sample(range(rank), count) for count in (rank, self.random.randint(0, rank)))
        other, init = self.argument([source.shape[dim] for dim in kept]), self.init([source.shape[d] for d in order])
        return self.generic([source, other], init, [dims(range(rank)), dims(kept), dims(order)], rank)

    def update(self, source):
        """The latest tensor is the init, and sometimes an input too."""
        every = dims(range(len(source.shape)))
        other = source if self.random.random() < 0.3 else self.argument(source.shape)
        return self.generic([other], source, [every, every], len(every))

    def broadcast(self, source):
        rank = len(source.shape)
        if rank > 2:
            return self.reduction(source)
        shape, added = list(source.shape), self.random.randint(0, rank)
        shape.insert(added, self.size())
        source, init = self.static(source), self.static(self.init(shape))
        text = f"linalg.broadcast ins({typed(source)}) outs({typed(init)}) dimensions = [{added}] {self.mark(rank + 1)}"
        return self.emit(text, shape, init.type)

    def reduction(self, source):
        rank = len(source.shape)
        kept = self.random.sample(range(rank), self.random.randint(min(rank, 1), max(rank - 1, min(rank, 1))))
        update = self.random.choice(
            ["addi %x, %old", "addi %old, %x", "maxsi %x, %old", "xori %x, %old", "subi %x, %old"]
        )
        init, reduced = self.init([source.shape[dim] for dim in kept]), [d for d in range(rank) if d not in kept]
        return self.generic([source], init, [dims(range(rank)), dims(kept)], rank, reduced, f"arith.{update}")

    def matmul(self, source):
        if len(source.shape) != 2:
            return self.broadcast(source)
        (rows, depth), columns = source.shape, self.size()
        return self.named("matmul", [source, self.argument([depth, columns])], self.init([rows, columns]), 3, [2])

    def convolution(self, source):
        """Along the last dimension, with a stride, a dilation, and perhaps a flipped window."""
        *batch, length = source.shape
        stride, dilation, rank = self.random.randint(1, 3), self.random.randint(1, 2), len(source.shape)
        taps = self.random.randint(1, min(3, (length - 1) // dilation + 1))
        count = (length - 1 - (taps - 1) * dilation) // stride + 1
        tap = f"d{rank}" if self.random.random() < 0.8 else f"({taps - 1} - d{rank})"
        window = [*dims(range(rank - 1)), f"d{rank - 1} * {stride} + {tap} * {dilation}"]
        inputs, init = [source, self.argument([taps])], self.init([*batch, count])
        return self.generic(inputs, init, [window, dims([rank]), dims(range(rank))], rank + 1, [rank])

    def gather(self, source):
        """Subscripts that a slice can follow only for some tile sizes, or for none."""
        *batch, length = source.shape
        rank = len(source.shape)
        last, shift = f"d{rank - 1}", self.random.randrange(length)
        index, count = self.random.choice(
            [
                (f"{last} mod {length}", self.size() + length),
                (f"{last} floordiv 2", 2 * length),
                (f"{length - 1} - {last}", length),
                (f"{last} + {shift}", length - shift),
                (f"{shift}", self.size()),
            ]
        )
        indices = [[*dims(range(rank - 1)), index], dims(range(rank))]
        return self.generic([source], self.init([*batch, count]), indices, rank)

    def pad(self, source):
        low, high = ([self.random.choice([0, 0, 1, 3]) for _ in source.shape] for _ in "lh")
        shape = list(map(sum, zip(low, source.shape, high, strict=True)))
        written = source.type.removeprefix("tensor<").split("x")
        type = tensor_type("?" if before == "?" else size for before, size in zip(written, shape, strict=False))
        body = f"^bb0({', '.join(f'%i{dim}: index' for dim in range(len(shape)))}): tensor.yield {self.number()} : i32"
        text = f"tensor.pad {source.name} low{low} high{high} {{ {body} }} {self.mark(len(shape))}"
        return self.emit(f"{text} : {source.type} to {type}", shape, type)

    def repack(self, source):
        """A pack, and then an unpack."""
        rank = len(source.shape)
        order, cut = self.random.sample(range(rank), rank), self.random.sample(range(rank), min(rank, 2))
        blocks = [self.random.randint(1, 4) for _ in cut]
        outer = [-(-source.shape[dim] // dict(zip(cut, blocks, strict=True)).get(dim, 1)) for dim in order]
        layout, dest = (
            f"outer_dims_perm = {order} inner_dims_pos = {cut} inner_tiles = {blocks}",
            self.argument(outer + blocks, rank),
        )
        text = f"linalg.pack {source.name} padding_value({self.number()} : i32) {layout} into {dest.name}"
        packed = self.emit(f"{text} {self.mark(rank)} : {source.type} -> {dest.type}", dest.shape, dest.type)
        dest = self.init(source.shape)
        text = f"linalg.unpack {packed.name} {layout} into {dest.name} {self.mark(rank)} : {packed.type} -> {dest.type}"
        return self.emit(text, dest.shape, dest.type)

    def reshape(self, source):
        source, (first, *rest) = self.static(source), source.shape
        if rest and self.random.random() < 0.5:
            shape = [prod(source.shape[:2]), *rest[1:]]
            text = f"collapse_shape {source.name} {[[0, 1], *([dim] for dim in range(2, len(rest) + 1))]}"
        else:
            factor = self.random.choice([each for each in range(1, first + 1) if first % each == 0])
            shape, groups = [first // factor, factor, *rest], [[0, 1], *([dim + 2] for dim in range(len(rest)))]
            text = f"expand_shape {source.name} {groups} output_shape {shape}"
        type = tensor_type(shape)
        return self.elementwise(self.emit(f"tensor.{text} : {source.type} into {type}", shape, type))

    def window(self, source):
        offsets = [self.random.randrange(size + 1) // 2 for size in source.shape]
        strides = [self.random.choice([1, 1, 1, 2]) for _ in offsets]
        shape = [len(range(*each)) for each in zip(offsets, source.shape, strides, strict=True)]
        text = f"tensor.extract_slice {source.name}{offsets} {shape} {strides} : {source.type} to {tensor_type(shape)}"
        return self.elementwise(self.emit(text, shape, tensor_type(shape)))


STRUCTURED_KINDS = [
    Payload.elementwise,
    Payload.update,
    Payload.broadcast,
    Payload.reduction,
    Payload.matmul,
    Payload.convolution,
]
KINDS = [
    *STRUCTURED_KINDS,
    Payload.reduction,
    Payload.gather,
    Payload.pad,
    Payload.repack,
    Payload.reshape,
    Payload.window,
]
