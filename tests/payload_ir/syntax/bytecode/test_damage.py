"""Whatever the bytes, the reader gives a module or a diagnostic."""

from contextlib import suppress
from random import Random

import pytest

from payload_ir import DiagnosticError
from payload_ir.ir.attributes import UNIT, ArrayAttr
from payload_ir.syntax.bytecode import MAGIC
from tests.payload_ir.syntax.bytecode.sample import SAMPLE, in_full, read, written

WHOLE = written(read(SAMPLE))


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randrange(len(MAGIC), len(data))
        new = rng.choice([[rng.randrange(256)], [data[at] ^ 1 << rng.randrange(8)], [2 * rng.randrange(24) + 1]])
        data[at : at + 1] = new
        if rng.random() < 0.05:
            data[at : at + 9] = [0, *rng.randbytes(8)]  # a huge number
    return bytes(data)


def fuzz(data, seeds):
    """How many of the damaged files could still be read. Those must print, and come back once more."""
    survivors = 0
    for seed in seeds:
        module = None
        with suppress(DiagnosticError):
            module = read(damaged(data, Random(seed)))
        if module is not None:
            survivors += 1
            assert in_full(read(written(module))) == in_full(module), seed
    return survivors


def test_damaged_files():
    assert 0 < fuzz(WHOLE, range(400)) < 200


def test_a_cut_file_is_named_with_its_offset():
    for size in range(len(MAGIC), len(WHOLE)):
        with pytest.raises(DiagnosticError, match=r"bytecode at byte \d+: .*cut short"):
            read(WHOLE[:size])


def test_a_newer_version():
    with pytest.raises(DiagnosticError, match="version 7 is newer than the supported 6"):
        read(MAGIC + bytes([7 << 1 | 1]) + WHOLE[5:])


@pytest.mark.parametrize(("width", "depth", "cause"), [(1, 300, "nested more than"), (2, 60, "expands to more")])
def test_terms_cannot_grow_without_bound(width, depth, cause):
    module, nest = read("module {}"), UNIT
    for _ in range(depth):
        nest = ArrayAttr((nest,) * width)
    module.attributes["x.y"] = nest
    with pytest.raises(DiagnosticError, match=cause):
        read(written(module))
