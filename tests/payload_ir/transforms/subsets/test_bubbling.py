"""Every slice of a small reshape has the same elements after it has moved before the reshape."""

from itertools import combinations, product

import numpy as np

from interpreter import Session
from payload_ir import execute, parse, verify
from payload_ir.dialects import tensor

FLAT, BOX = "tensor<12xi32>", "tensor<3x2x2xi32>"


def bubbled(source, reshape, reshaped, boxes):
    """Gives how many of the slices moved, and what all of them hold for the numbers from 0 to 11."""
    lines, types = [f"%r = tensor.{reshape} : {source} into {reshaped}"], []
    for at, box in enumerate(boxes):
        offsets, sizes = [start for start, _ in box], [end - start for start, end in box]
        types.append(f"tensor<{'x'.join(map(str, sizes))}xi32>")
        lines.append(f"%s{at} = tensor.extract_slice %r{offsets} {sizes} {[1] * len(box)} : {reshaped} to {types[-1]}")
    body, names, listed = "\n".join(lines), ", ".join(f"%s{at}" for at in range(len(types))), ", ".join(types)
    session = Session(parse(f"func.func @f(%t: {source}) -> ({listed}) {{\n{body}\nreturn {names} : {listed} }}"))
    function = session.apply("structured.match", session.root, ops=["func.func"])
    session.apply("apply_patterns", function, body=["transform.apply_patterns.tensor.bubble_up_extract_slice"])
    verify(session.module)
    moved = sum(op.source.producer is None for op in session.module.walk(tensor.ExtractSlice))
    numbers = np.arange(12, dtype=np.int32).reshape((12,) if source == FLAT else (3, 2, 2))
    return moved, [result.tolist() for result in execute(session.module, "f", numbers).results]


def ranges(size):
    return combinations(range(size + 1), 2)


def test_slices_of_an_expansion():
    boxes = list(product(ranges(3), ranges(2), ranges(2)))
    moved, parts = bubbled(FLAT, "expand_shape %t [[0, 1, 2]] output_shape [3, 2, 2]", BOX, boxes)
    whole = np.arange(12).reshape(3, 2, 2)
    assert parts == [whole[tuple(slice(*each) for each in box)].tolist() for box in boxes]
    assert moved == 12 + 6 + 3 + 2  # single elements, rows, planes, and pairs of planes


def test_slices_of_a_collapse():
    moved, parts = bubbled(BOX, "collapse_shape %t [[0, 1, 2]]", FLAT, [[each] for each in ranges(12)])
    assert parts == [list(range(*each)) for each in ranges(12)]
    assert moved == 12 + 6 + 3 + 1  # like mlir-opt, it leaves the pair of planes that reaches the end
