from payload_ir.ir.affine import AffineDim, AffineSymbol
from payload_ir.transforms.building import affine


def test_numbers_build_nothing(place):
    builder, a, _ = place
    assert affine.ceil_divide(builder, 10, 4) == 3
    assert affine.minimum(builder, [7, -2]) == -2
    assert affine.product(builder, [a, 1]) is a
    assert affine.maximum(builder, [a, a]) is a
    assert len(builder.block.ops) == 1


def test_earlier_ops_are_composed(place):
    builder, a, b = place
    total = affine.add(builder, a, b)
    assert affine.subtract(builder, total, b) is a
    rest = affine.apply(builder, AffineDim(0) * 2 - AffineSymbol(0), [total, 3])
    least = affine.minimum(builder, [rest, 8]).producer
    assert (least.map.print_bare(), least.operands) == ("()[s0, s1] -> (s0 * 2 + s1 * 2 - 3, 8)", (a, b))


def test_a_long_chain_stays_shallow(place):
    builder, value, b = place
    for _ in range(200):
        value = affine.apply(builder, lambda x, y: (x * 3 + y).ceildiv(2), [value, b])
    assert value.producer.map.results[0].depth < 100
