import pytest

import payload_ir
from payload_ir.dialects import func
from payload_ir.ir.data_layout import DataLayoutType, TypeLayout, buffer_bytes, element_stride, layout_of
from payload_ir.ir.types import MemRefType


def type_of(text):
    (function,) = payload_ir.parse(f"func.func @f(%a: {text}) {{ return }}", allow_unregistered=True).walk(func.Func)
    return function.regions[0].entry.arguments[0].type


# The bits, bytes, alignment and stride that LLVM gives on x86-64 to what mlir-opt lowers each type to.
LAYOUTS = {
    "i1": (1, 1, 1, 1),
    "i4": (4, 1, 1, 1),
    "i24": (24, 3, 4, 4),
    "i48": (48, 6, 8, 8),
    "i65": (65, 9, 16, 16),
    "i300": (300, 38, 16, 48),
    "index": (64, 8, 8, 8),
    "bf16": (16, 2, 2, 2),
    "f4E2M1FN": (4, 1, 1, 1),
    "f80": (80, 10, 16, 16),
    "complex<f32>": (64, 8, 4, 8),
    "complex<i1>": (16, 2, 1, 2),
    "complex<i24>": (64, 8, 4, 8),
    "complex<f80>": (256, 32, 16, 32),
    "vector<f32>": (32, 4, 4, 4),
    "vector<3xf32>": (96, 12, 16, 16),
    "vector<33xf32>": (1056, 132, 256, 256),
    "vector<3xindex>": (192, 24, 32, 32),
    "vector<9xi1>": (9, 2, 2, 2),
    "vector<32xi1>": (32, 4, 4, 4),
    "vector<5xi24>": (120, 15, 16, 16),
    "vector<3xf80>": (240, 30, 32, 32),
    "vector<3x3xi1>": (24, 3, 1, 3),
    "vector<3x5xf32>": (768, 96, 32, 96),
    "memref<2x?xf32>": (448, 56, 8, 56),
    "memref<*xf32>": (128, 16, 8, 16),
}


@pytest.mark.parametrize("text", LAYOUTS)
def test_builtin_types(text):
    layout = layout_of(type_of(text))
    assert (layout.size_in_bits, layout.size_in_bytes, layout.alignment, layout.stride) == LAYOUTS[text]


@pytest.mark.parametrize("text", ["vector<[4]xf32>", "tensor<4xf32>", "!some.type", "none"])
def test_types_without_a_fixed_size(text):
    assert element_stride(type_of(text)) is None


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("memref<f64>", 8),
        ("memref<5x2xvector<3xf32>>", 160),
        ("memref<8xi1>", 8),
        ("memref<4x0xf32>", 0),
        ("memref<2x3xi24, strided<[10, 2], offset: 5>>", 80),
        ("memref<?xf32>", None),
        ("memref<4xf32, strided<[?]>>", None),
        ("memref<4xf32, affine_map<(i) -> (i floordiv 2)>>", None),
        ("memref<4xvector<[4]xf32>>", None),
    ],
)
def test_buffers(text, size):
    assert buffer_bytes(type_of(text)) == size


def test_a_dialects_type_states_its_own():
    class Pixel(DataLayoutType):
        mnemonic = "my.pixel"

        def data_layout(self):
            return TypeLayout(size_in_bits=40, alignment=2)

    assert buffer_bytes(MemRefType((10,), Pixel())) == 60
