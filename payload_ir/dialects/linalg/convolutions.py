"""Named ops that slide a window over their first input: convolutions and pooling."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from payload_ir.dialects.linalg.contractions import multiply_accumulate
from payload_ir.dialects.linalg.named import FixedLoops, Loops
from payload_ir.dialects.linalg.scalars import Scalars
from payload_ir.ir.affine import AffineMap
from payload_ir.ir.elements import DenseElementsAttr
from payload_ir.ir.graph import Value
from payload_ir.ir.types import TensorType, i64
from payload_ir.schema import attribute
from payload_ir.schema.kinds import Kind

_STEP_SHAPES = ((1,), (2,), (3,))
_STEPS = Kind[tuple[int, ...]](
    "64-bit signless int elements attribute of rank 1 to 3 elements",
    lambda attr: isinstance(attr, DenseElementsAttr) and attr.type.element is i64 and attr.type.shape in _STEP_SHAPES,
    lambda attr: tuple(attr.numbers()),
    lambda steps: DenseElementsAttr.of_numbers(steps, TensorType((len(steps),), i64)),
)


class Convolution(FixedLoops):
    """Takes an image and a filter."""

    def compute(self, scalars: Scalars, *arguments: Value) -> Value:
        return multiply_accumulate(scalars, arguments)


class StridedConvolution(Convolution):
    """Has a stride and a dilation for each window. None means that all are 1."""

    strides: tuple[int, ...] | None = attribute(_STEPS, default=None)
    dilations: tuple[int, ...] | None = attribute(_STEPS, default=None)

    @property
    def indexing_maps(self) -> Sequence[AffineMap]:
        return self.loops.maps(self.strides or (), self.dilations or ())

    def verify(self) -> None:
        for key, steps in (("strides", self.strides), ("dilations", self.dilations)):
            if steps is not None and len(steps) != self.loops.window_count:
                raise self.error(
                    f"attribute '{key}' failed to satisfy constraint: "
                    f"64-bit signless int elements attribute of shape [{self.loops.window_count}]"
                )
            if steps is not None and 0 in steps:
                raise self.error(f"unexpected input index map for convolutions: '{key}' has a zero")


class Pooling(StridedConvolution):
    """Combines the elements in each window. Of the filter, only the shape matters."""

    function: ClassVar[str]

    def compute(self, scalars: Scalars, *arguments: Value) -> Value:
        element, _, total = arguments
        cast = "cast_unsigned" if self.function.endswith("unsigned") else "cast_signed"
        return scalars.apply(self.function, total, scalars.cast(element, total.type, cast))


class Conv1D(Convolution, name="linalg.conv_1d"):
    loops = Loops("w kw: w+kw, kw -> w")


class Conv2D(Convolution, name="linalg.conv_2d"):
    loops = Loops("h w kh kw: h+kh w+kw, kh kw -> h w")


class Conv3D(Convolution, name="linalg.conv_3d"):
    loops = Loops("d h w kd kh kw: d+kd h+kh w+kw, kd kh kw -> d h w")


class Conv1DNwcWcf(StridedConvolution, name="linalg.conv_1d_nwc_wcf"):
    loops = Loops("n w f kw c: n w+kw c, kw c f -> n w f")


class Conv1DNcwFcw(StridedConvolution, name="linalg.conv_1d_ncw_fcw"):
    loops = Loops("n f w c kw: n c w+kw, f c kw -> n f w")


class Conv2DNhwcHwcf(StridedConvolution, name="linalg.conv_2d_nhwc_hwcf"):
    loops = Loops("n h w f kh kw c: n h+kh w+kw c, kh kw c f -> n h w f")


class Conv2DNhwcHwcfQ(StridedConvolution, name="linalg.conv_2d_nhwc_hwcf_q"):
    loops = Loops("n h w f kh kw c: n h+kh w+kw c, kh kw c f, -, - -> n h w f")


class Conv2DNhwcFhwc(StridedConvolution, name="linalg.conv_2d_nhwc_fhwc"):
    loops = Loops("n h w f kh kw c: n h+kh w+kw c, f kh kw c -> n h w f")


class Conv2DNhwcFhwcQ(StridedConvolution, name="linalg.conv_2d_nhwc_fhwc_q"):
    loops = Loops("n h w f kh kw c: n h+kh w+kw c, f kh kw c, -, - -> n h w f")


class Conv2DNchwFchw(StridedConvolution, name="linalg.conv_2d_nchw_fchw"):
    loops = Loops("n f h w c kh kw: n c h+kh w+kw, f c kh kw -> n f h w")


class Conv2DNchwFchwQ(StridedConvolution, name="linalg.conv_2d_nchw_fchw_q"):
    loops = Loops("n f h w c kh kw: n c h+kh w+kw, f c kh kw, -, - -> n f h w")


class Conv2DNgchwFgchw(StridedConvolution, name="linalg.conv_2d_ngchw_fgchw"):
    loops = Loops("n g f h w c kh kw: n g c h+kh w+kw, f g c kh kw -> n g f h w")


class Conv2DNgchwGfchw(StridedConvolution, name="linalg.conv_2d_ngchw_gfchw"):
    loops = Loops("n g f h w c kh kw: n g c h+kh w+kw, g f c kh kw -> n g f h w")


class Conv2DNgchwGfchwQ(StridedConvolution, name="linalg.conv_2d_ngchw_gfchw_q"):
    loops = Loops("n g f h w c kh kw: n g c h+kh w+kw, g f c kh kw, -, - -> n g f h w")


class Conv2DNhwgcGfhwc(StridedConvolution, name="linalg.conv_2d_nhwgc_gfhwc"):
    loops = Loops("n h w g f kh kw c: n h+kh w+kw g c, g f kh kw c -> n h w g f")


class Conv2DNhwgcGfhwcQ(StridedConvolution, name="linalg.conv_2d_nhwgc_gfhwc_q"):
    loops = Loops("n h w g f kh kw c: n h+kh w+kw g c, g f kh kw c, -, - -> n h w g f")


class Conv3DNdhwcDhwcf(StridedConvolution, name="linalg.conv_3d_ndhwc_dhwcf"):
    loops = Loops("n d h w f kd kh kw c: n d+kd h+kh w+kw c, kd kh kw c f -> n d h w f")


class Conv3DNdhwcDhwcfQ(StridedConvolution, name="linalg.conv_3d_ndhwc_dhwcf_q"):
    loops = Loops("n d h w f kd kh kw c: n d+kd h+kh w+kw c, kd kh kw c f, -, - -> n d h w f")


class Conv3DNcdhwFcdhw(StridedConvolution, name="linalg.conv_3d_ncdhw_fcdhw"):
    loops = Loops("n f d h w c kd kh kw: n c d+kd h+kh w+kw, f c kd kh kw -> n f d h w")


class DepthwiseConv1DNwcWc(StridedConvolution, name="linalg.depthwise_conv_1d_nwc_wc"):
    loops = Loops("n w c kw: n w+kw c, kw c -> n w c")


class DepthwiseConv1DNcwCw(StridedConvolution, name="linalg.depthwise_conv_1d_ncw_cw"):
    loops = Loops("n w c kw: n c w+kw, c kw -> n c w")


class DepthwiseConv1DNwcWcm(StridedConvolution, name="linalg.depthwise_conv_1d_nwc_wcm"):
    loops = Loops("n w c m kw: n w+kw c, kw c m -> n w c m")


class DepthwiseConv2DNhwcHwc(StridedConvolution, name="linalg.depthwise_conv_2d_nhwc_hwc"):
    loops = Loops("n h w c kh kw: n h+kh w+kw c, kh kw c -> n h w c")


class DepthwiseConv2DNhwcHwcQ(StridedConvolution, name="linalg.depthwise_conv_2d_nhwc_hwc_q"):
    loops = Loops("n h w c kh kw: n h+kh w+kw c, kh kw c, -, - -> n h w c")


class DepthwiseConv2DNchwChw(StridedConvolution, name="linalg.depthwise_conv_2d_nchw_chw"):
    loops = Loops("n h w c kh kw: n c h+kh w+kw, c kh kw -> n c h w")


class DepthwiseConv2DNhwcHwcm(StridedConvolution, name="linalg.depthwise_conv_2d_nhwc_hwcm"):
    loops = Loops("n h w c m kh kw: n h+kh w+kw c, kh kw c m -> n h w c m")


class DepthwiseConv2DNhwcHwcmQ(StridedConvolution, name="linalg.depthwise_conv_2d_nhwc_hwcm_q"):
    loops = Loops("n h w c m kh kw: n h+kh w+kw c, kh kw c m, -, - -> n h w c m")


class DepthwiseConv3DNdhwcDhwc(StridedConvolution, name="linalg.depthwise_conv_3d_ndhwc_dhwc"):
    loops = Loops("n d h w kd kh kw c: n d+kd h+kh w+kw c, kd kh kw c -> n d h w c")


class DepthwiseConv3DNcdhwCdhw(StridedConvolution, name="linalg.depthwise_conv_3d_ncdhw_cdhw"):
    loops = Loops("n d h w kd kh kw c: n c d+kd h+kh w+kw, c kd kh kw -> n c d h w")


class DepthwiseConv3DNdhwcDhwcm(StridedConvolution, name="linalg.depthwise_conv_3d_ndhwc_dhwcm"):
    loops = Loops("n d h w m kd kh kw c: n d+kd h+kh w+kw c, kd kh kw c m -> n d h w c m")


_NWC = Loops("n w c kw: n w+kw c, kw -> n w c")
_NCW = Loops("n c w kw: n c w+kw, kw -> n c w")
_NHWC = Loops("n h w c kh kw: n h+kh w+kw c, kh kw -> n h w c")
_NCHW = Loops("n c h w kh kw: n c h+kh w+kw, kh kw -> n c h w")
_NDHWC = Loops("n d h w c kd kh kw: n d+kd h+kh w+kw c, kd kh kw -> n d h w c")


class PoolingNwcSum(Pooling, name="linalg.pooling_nwc_sum"):
    loops, function = _NWC, "add"


class PoolingNwcMax(Pooling, name="linalg.pooling_nwc_max"):
    loops, function = _NWC, "max_signed"


class PoolingNwcMaxUnsigned(Pooling, name="linalg.pooling_nwc_max_unsigned"):
    loops, function = _NWC, "max_unsigned"


class PoolingNwcMin(Pooling, name="linalg.pooling_nwc_min"):
    loops, function = _NWC, "min_signed"


class PoolingNwcMinUnsigned(Pooling, name="linalg.pooling_nwc_min_unsigned"):
    loops, function = _NWC, "min_unsigned"


class PoolingNcwSum(Pooling, name="linalg.pooling_ncw_sum"):
    loops, function = _NCW, "add"


class PoolingNcwMax(Pooling, name="linalg.pooling_ncw_max"):
    loops, function = _NCW, "max_signed"


class PoolingNhwcSum(Pooling, name="linalg.pooling_nhwc_sum"):
    loops, function = _NHWC, "add"


class PoolingNhwcMax(Pooling, name="linalg.pooling_nhwc_max"):
    loops, function = _NHWC, "max_signed"


class PoolingNhwcMaxUnsigned(Pooling, name="linalg.pooling_nhwc_max_unsigned"):
    loops, function = _NHWC, "max_unsigned"


class PoolingNhwcMin(Pooling, name="linalg.pooling_nhwc_min"):
    loops, function = _NHWC, "min_signed"


class PoolingNhwcMinUnsigned(Pooling, name="linalg.pooling_nhwc_min_unsigned"):
    loops, function = _NHWC, "min_unsigned"


class PoolingNchwSum(Pooling, name="linalg.pooling_nchw_sum"):
    loops, function = _NCHW, "add"


class PoolingNchwMax(Pooling, name="linalg.pooling_nchw_max"):
    loops, function = _NCHW, "max_signed"


class PoolingNdhwcSum(Pooling, name="linalg.pooling_ndhwc_sum"):
    loops, function = _NDHWC, "add"


class PoolingNdhwcMax(Pooling, name="linalg.pooling_ndhwc_max"):
    loops, function = _NDHWC, "max_signed"


class PoolingNdhwcMin(Pooling, name="linalg.pooling_ndhwc_min"):
    loops, function = _NDHWC, "min_signed"
