"""Steps for the xegpu dialect."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from payload_ir.ir.graph import Value
from payload_ir.schema import attribute, flag
from payload_ir.schema.kinds import DENSE_I64S, I64
from transform_ops.ops.other_tools import Step
from transform_ops.schema import OpHandle, ValueHandle, consumes, produces, reads
from transform_ops.schema.signatures import FUNCTIONAL
from transform_ops.schema.sizes import verify_size_list

_OPERAND_TYPES = "attr-dict `:` type(operands)"
_SLICE = "(`slice_dims` `=` $slice_dims^)?"


def _numbers() -> Any:
    return attribute(DENSE_I64S, default=(), stored=False)


def _list(field: str) -> str:
    return f"`{field}` `=` custom<mixed>(${field}, $static_{field})"


def _layout(prefix: str = "") -> str:
    return f"{_list(f'{prefix}sg_layout')} {_list(f'{prefix}sg_data')} ({_list(f'{prefix}inst_data')}^)?"


class _WithLists(Step):
    """Each field after the target is a list of handles, whose numbers are in `static_` and the same name."""

    def verify(self) -> None:
        for slot in self.definition.operands.slots[1:]:
            verify_size_list(self, getattr(self, f"static_{slot.field}"), getattr(self, slot.field))


class _WithLayout(_WithLists):
    target: OpHandle = reads()
    sg_layout: Sequence[Value] = reads()
    sg_data: Sequence[Value] = reads()
    inst_data: Sequence[Value] = reads()
    static_sg_layout: Sequence[int] = _numbers()
    static_sg_data: Sequence[int] = _numbers()
    static_inst_data: Sequence[int] = _numbers()
    slice_dims: Sequence[int] = _numbers()


class GetDescOp(Step, name="transform.xegpu.get_desc_op", syntax=f"$target {FUNCTIONAL}"):
    target: ValueHandle = reads()
    descriptor: OpHandle = produces()


class SetDescLayout(
    _WithLayout, name="transform.xegpu.set_desc_layout", syntax=f"$target {_layout()} {_SLICE} {FUNCTIONAL}"
):
    target: OpHandle = consumes()
    transformed: OpHandle = produces()


class SetOpLayoutAttr(
    _WithLayout,
    name="transform.xegpu.set_op_layout_attr",
    syntax=f"$target (`result` $of_result^)? (`index` `=` $index^)? {_layout()} {_SLICE} {_OPERAND_TYPES}",
):
    index: int = attribute(I64, default=0, stored=False)
    of_result: bool = flag(key="result")


class SetLaunchThreads(
    _WithLists, name="transform.xegpu.set_gpu_launch_threads", syntax=f"$target {_list('threads')} {_OPERAND_TYPES}"
):
    target: OpHandle = reads()
    threads: Sequence[Value] = reads()
    static_threads: Sequence[int] = _numbers()


class InsertPrefetch(
    Step,
    name="transform.xegpu.insert_prefetch",
    syntax=f"$target `nb_prefetch` `=` ($dynamic_nb_prefetch^):($static_nb_prefetch)? {FUNCTIONAL}",
):
    target: ValueHandle = reads()
    dynamic_nb_prefetch: Value | None = reads()
    static_nb_prefetch: int = attribute(I64, default=1, stored=False)
    descriptor: OpHandle = produces()


class ConvertLayout(
    _WithLists,
    name="transform.xegpu.convert_layout",
    syntax=f"$target {_layout('input_')} {_layout('target_')} {FUNCTIONAL}",
):
    target: ValueHandle = reads()
    input_sg_layout: Sequence[Value] = reads()
    input_sg_data: Sequence[Value] = reads()
    input_inst_data: Sequence[Value] = reads()
    target_sg_layout: Sequence[Value] = reads()
    target_sg_data: Sequence[Value] = reads()
    target_inst_data: Sequence[Value] = reads()
    static_input_sg_layout: Sequence[int] = _numbers()
    static_input_sg_data: Sequence[int] = _numbers()
    static_input_inst_data: Sequence[int] = _numbers()
    static_target_sg_layout: Sequence[int] = _numbers()
    static_target_sg_data: Sequence[int] = _numbers()
    static_target_inst_data: Sequence[int] = _numbers()
    conversion: OpHandle = produces()
