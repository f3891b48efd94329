"""Index arithmetic, sizes and slices, for patterns and models.

Each function takes a `Builder` first. A `Mixed` is a number or an index value, as MLIR's `OpFoldResult` is, and an
op is built only where no number and no existing value will do: `add(builder, 2, 3)` is 5.
"""

from payload_ir.dialects.shaped.slices import Slice
from payload_ir.schema.mixed import Mixed, constant_int
from payload_ir.transforms.building.affine import add, ceil_divide, maximum, minimum, product, subtract
from payload_ir.transforms.building.affine import apply as affine_apply
from payload_ir.transforms.building.arith import as_value, as_values, number_constant
from payload_ir.transforms.building.shapes import cast, dim, dynamic_sizes, sizes, take_slice

__all__ = [
    "Mixed", "Slice", "add", "affine_apply", "as_value", "as_values", "cast", "ceil_divide", "constant_int", "dim",
    "dynamic_sizes", "maximum", "minimum", "number_constant", "product", "sizes", "subtract", "take_slice",
]  # fmt: skip
