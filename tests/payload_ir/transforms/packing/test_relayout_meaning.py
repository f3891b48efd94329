"""Random packs and unpacks compute the same after they are decomposed, folded or bufferized."""

from random import Random

import numpy as np
import pytest

from interpreter import Session
from payload_ir import execute, parse, verify
from payload_ir.dialects import linalg
from tests.support.passes import after

SEEDS = range(60)


class Case:
    """`@f` packs or unpacks. Each size is static or not by chance, and a transpose may stand on either side."""

    def __init__(self, seed, most_tiles=3, transposes=False):
        self.random = random = Random(seed)
        rank = random.randint(1, 3)
        dims, order = random.sample(range(rank), random.randint(1, rank)), random.sample(range(rank), rank)
        tiles = {dim: random.randint(1, 3) for dim in dims}
        counts = [random.randint(1, most_tiles if dim in tiles else 3) for dim in range(rank)]
        packs, pads = random.random() < 0.5, random.random() < 0.6
        steps = [tiles.get(dim, 1) for dim in range(rank)]
        unpacked = [
            (n * step - pads * random.randrange(step), self.coin()) for n, step in zip(counts, steps, strict=True)
        ]
        outer = [(counts[dim], self.coin() or (most_tiles == 1 and dim in tiles)) for dim in order]
        inner = [(tile, self.coin()) for tile in tiles.values()]
        self.shapes, self.lines = [], [f"%c{n} = arith.constant {n} : index" for n in range(1, 4)]
        source, dest = (unpacked, outer + inner) if packs else (outer + inner, unpacked)
        stated = ", ".join(f"{'' if is_static else '%c'}{tile}" for tile, is_static in inner)
        layout = f"outer_dims_perm = {order} inner_dims_pos = {dims} inner_tiles = [{stated}]"
        value = self.transposed_argument(source, None if packs else rank) if transposes else self.argument(source)
        padding = "padding_value(%pad : i32)" * (packs and pads)
        self.lines.append(
            f"%r = linalg.{'pack' if packs else 'unpack'} {value} {padding} {layout} into {self.argument(dest)}"
            f" : {type_of(source)} -> {type_of(dest)}"
        )
        result = "%r", dest
        if transposes:
            result = self.transpose("%r", dest, self.permutation(len(dest), rank if packs else None))
        arguments = "".join(f", %a{at}: {type_of(shape)}" for at, shape in enumerate(self.shapes))
        body, type = "\n".join(self.lines), type_of(result[1])
        self.module = parse(f"func.func @f(%pad: i32{arguments}) -> {type} {{\n{body}\nreturn {result[0]} : {type} }}")

    def coin(self):
        return self.random.random() < 0.7

    def argument(self, shape):
        self.shapes.append(shape)
        return f"%a{len(self.shapes) - 1}"

    def permutation(self, rank, first_inner):
        cut = first_inner or rank
        return self.random.sample(range(cut), cut) + self.random.sample(range(cut, rank), rank - cut)

    def transposed_argument(self, shape, first_inner):
        order = self.permutation(len(shape), first_inner)
        before = [shape[order.index(dim)] for dim in range(len(shape))]
        return self.transpose(self.argument(before), before, order)[0]

    def transpose(self, value, shape, order):
        new, name = [shape[dim] for dim in order], f"%t{len(self.lines)}"
        operands = f"ins({value} : {type_of(shape)}) outs({self.argument(new)} : {type_of(new)})"
        self.lines.append(f"{name} = linalg.transpose {operands} permutation = {order}")
        return name, new

    def assert_same(self, changed):
        numbers = np.random.default_rng(0)
        arrays = [numbers.integers(1000, size=[size for size, _ in shape], dtype=np.int32) for shape in self.shapes]
        old, new = (execute(module, "f", -1, *arrays) for module in (self.module, changed))
        assert (old.faults, new.faults) == ([], [])
        assert new.results[0].tolist() == old.results[0].tolist()

    def rewritten(self, patterns):
        session = Session(self.module.clone())
        session.apply(
            "apply_patterns", session.apply("structured.match", session.root, ops=["func.func"]), body=[patterns]
        )
        verify(session.module)
        return session.module


def type_of(shape):
    return f"tensor<{''.join(f'{size}x' if is_static else '?x' for size, is_static in shape)}i32>"


@pytest.mark.parametrize("layout", ["identity-layout-map", "fully-dynamic-layout-map"])
def test_bufferization(layout):
    options = {"bufferize-function-boundaries": "true", "function-boundary-type-conversion": layout}
    for case in map(Case, SEEDS):
        bufferized = after(case.module, "one-shot-bufferize", **options)
        assert not bufferized.walk(linalg.Relayout)
        case.assert_same(bufferized)


def test_decomposition_of_one_tile():
    left = 0
    for case in (Case(seed, most_tiles=1) for seed in SEEDS):
        case.assert_same(decomposed := case.rewritten("transform.apply_patterns.linalg.decompose_pack_unpack"))
        left += len(decomposed.walk(linalg.Relayout))
    assert left < len(SEEDS) / 5


def test_folding_of_transposes():
    for case in (Case(seed, transposes=True) for seed in SEEDS):
        case.assert_same(folded := case.rewritten("tensor.fold_into_pack_and_unpack"))
        assert not folded.walk(linalg.Transpose)
