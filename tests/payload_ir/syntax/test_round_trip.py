"""Whatever is printed reads back as the very same term."""

from hypothesis import given, settings
from hypothesis import strategies as st

from payload_ir import parse
from payload_ir.ir.attributes import (
    ArrayAttr,
    DictionaryAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
)
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.floats import FLOAT_FORMATS
from payload_ir.ir.types import (
    DYNAMIC,
    FloatType,
    FunctionType,
    IntegerType,
    MemRefType,
    StridedLayout,
    TensorType,
    TupleType,
    VectorType,
    index,
)


def tuples(items, **sizes):
    return st.lists(items, **{"max_size": 3} | sizes).map(tuple)


integer_types = st.builds(IntegerType, st.integers(1, 70), st.sampled_from(["", "s", "u"])) | st.just(index)
float_types = st.sampled_from(list(FLOAT_FORMATS)).map(FloatType)
numbers = integer_types | float_types
sizes = st.sampled_from([0, 1, 16, DYNAMIC])
types = st.recursive(
    numbers
    | st.builds(TensorType, tuples(sizes), numbers)
    | st.builds(VectorType, st.just((2, 4)), numbers, st.tuples(st.booleans(), st.booleans()))
    | st.builds(MemRefType, st.tuples(sizes), numbers, st.builds(StridedLayout, st.tuples(sizes), sizes)),
    lambda inner: st.builds(TupleType, tuples(inner)) | st.builds(FunctionType, tuples(inner), tuples(inner)),
    max_leaves=4,
)


def scalars(type):
    kind = FloatAttr if isinstance(type, FloatType) else IntegerAttr
    return st.integers(0, 2**type.width - 1).map(lambda bits: kind(bits, type))


@st.composite
def constants(draw):
    type = TensorType(draw(st.sampled_from([(), (3,), (2, 1, 2), (104,)])), draw(numbers))
    pool = draw(tuples(scalars(type.element), min_size=1))
    return DenseElementsAttr.of([pool[at % len(pool)] for at in range(type.element_count)], type)


names = st.text(st.characters(codec="utf-8"), min_size=1, max_size=4)
attributes = st.recursive(
    numbers.flatmap(scalars) | constants() | types.map(TypeAttr) | names.map(StringAttr) | names.map(SymbolRefAttr),
    lambda inner: tuples(inner).map(ArrayAttr) | st.dictionaries(names, inner, max_size=3).map(DictionaryAttr.of),
    max_leaves=4,
)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(attributes)
def test_an_attribute_reads_back(attribute):
    module = parse(f"module attributes {{x.y = {attribute}}} {{}}")
    assert module.attributes["x.y"] is attribute
    assert parse(str(module)).attributes["x.y"] is attribute
