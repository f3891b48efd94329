"""The linalg dialect. Transforms see most of its ops only as `Structured`.

The many convolutions, poolings and scalar functions are not repeated here: see `convolutions` and `pointwise`.
"""

from payload_ir.dialects.linalg.aggregates import (
    Softmax,
    Winograd,
    WinogradFilterTransform,
    WinogradInputTransform,
    WinogradOutputTransform,
)
from payload_ir.dialects.linalg.arrays import Broadcast, Map, Reduce, Transpose
from payload_ir.dialects.linalg.contractions import (
    BatchMatmul,
    BatchMatvec,
    BatchMmt4D,
    BatchReduceMatmul,
    BatchVecmat,
    Contract,
    Contraction,
    Dot,
    Matmul,
    MatrixProduct,
    Matvec,
    Mmt4D,
    QuantizedBatchMatmul,
    QuantizedMatmul,
    Vecmat,
)
from payload_ir.dialects.linalg.convolutions import Convolution, Pooling, StridedConvolution
from payload_ir.dialects.linalg.generic import Generic
from payload_ir.dialects.linalg.named import Named
from payload_ir.dialects.linalg.pointwise import Copy, Elementwise, Fill, FillRng2D, Pointwise, ScalarFunction
from payload_ir.dialects.linalg.relayout import Pack, Relayout, UnPack, packed_type
from payload_ir.dialects.linalg.structured import PARALLEL, REDUCTION, Index, Structured, Yield, scalar_type, shape_of

__all__ = [
    "PARALLEL", "REDUCTION", "BatchMatmul", "BatchMatvec", "BatchMmt4D", "BatchReduceMatmul", "BatchVecmat",
    "Broadcast", "Contract", "Contraction", "Convolution", "Copy", "Dot", "Elementwise", "Fill", "FillRng2D", "Generic",
    "Index", "Map", "Matmul", "MatrixProduct", "Matvec", "Mmt4D", "Named", "Pack", "Pointwise", "Pooling",
    "QuantizedBatchMatmul", "QuantizedMatmul", "Reduce", "Relayout", "ScalarFunction", "Softmax", "StridedConvolution",
    "Structured", "Transpose", "UnPack", "Vecmat", "Winograd", "WinogradFilterTransform", "WinogradInputTransform",
    "WinogradOutputTransform", "Yield", "packed_type", "scalar_type", "shape_of",
]  # fmt: skip
