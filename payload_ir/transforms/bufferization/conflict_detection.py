"""Whether a write would conflict with a read, or with itself in a parallel loop, if its operand stayed in place."""

from __future__ import annotations

from payload_ir.analysis.control_flow.op_order import OpOrder, parallel_loop_around
from payload_ir.ir.graph import Operation, Use, Value
from payload_ir.schema import Cast, SubsetInsertion
from payload_ir.transforms.bufferization.conflicts import Overwrite, Race
from payload_ir.transforms.bufferization.flow import TensorFlow
from payload_ir.transforms.bufferization.state import Alias
from payload_ir.transforms.bufferization.subsets import is_replaced_by


class ConflictDetector:
    """Its answers do not depend on what stays in place, so no pair of accesses has to be checked twice."""

    def __init__(self, flow: TensorFlow, order: OpOrder) -> None:
        self._flow = flow
        self._order = order

    def race(self, write: Use) -> Race | None:
        loop = parallel_loop_around(write.op.block) if self._flow.options.check_parallel_regions else None
        if loop is None:
            return None
        outside = (origin for origin in self._flow.origins(write.value) if not loop.contains(origin))
        return next((Race(write, origin, loop) for origin in outside), None)

    def overwrite(self, read: Use, write: Use) -> Overwrite | None:
        """MLIR's `hasReadAfterWriteInterference`, for one pair."""
        found = (self._overwrite_before(reader, read, write) for reader in self._flow.model(read.op).readers)
        return next(filter(None, found), None)

    def _overwrite_before(self, reader: Operation, read: Use, write: Use) -> Overwrite | None:
        flow, order = self._flow, self._order
        definitions = flow.definitions(read.value)
        written = [alias.value for alias in flow.aliases(write)]
        spoiled = (d for d in definitions if written != [d] and order.may_intervene(write.op, d, reader))
        if (definition := next(spoiled, None)) is None:
            return None
        take_turns = any(order.may_repeat(reader, write.op, d) for d in definitions)
        if not take_turns and self._reads_first(reader, read, write):
            return None
        if self._touch_other_parts(read, write):
            return None
        return Overwrite(write, read, definition)

    def _reads_first(self, reader: Operation, read: Use, write: Use) -> bool:
        """Leaving loops aside: whether the read is over before the write starts, or only one of them happens."""
        if read == write or self._order.happens_before(reader, write.op):
            return True
        if reader is not write.op:
            return self._order.are_exclusive(reader, write.op)
        return self._flow.model(read.op).is_elementwise(read, write) and (
            self._is_same_view(read.value, write.value) or self._is_same_view(write.value, read.value)
        )

    def _is_same_view(self, value: Value, earlier: Value) -> bool:
        """Whether each element of the value would lie where that of the earlier one does."""

        def keeps_view(alias: Alias) -> bool:
            keeps_shape = alias.use.value.type is alias.value.type or isinstance(alias.use.op, Cast)
            return keeps_shape and alias.equivalent and all(a is b for a, b in alias.provided)

        def stop(step: Value) -> bool:
            return step is earlier or self._order.is_defined_before(step, earlier)

        return earlier in self._flow.trace(value, stop, keeps_view)

    def _touch_other_parts(self, read: Use, write: Use) -> bool:
        """The rules that let a slice be extracted, updated and inserted again, all in place."""
        reader, writing = self._flow.model(read.op), self._flow.model(write.op).insertion
        if reader.insertion and read == reader.insertion.whole_use:
            joint = reader.joint_insertions
            if any(self._lies_in_replaced_part(write.value, insertion) for insertion in joint):
                return True  # an insertion does not read the part that it replaces
            if write != read and any(write == insertion.whole_use for insertion in joint):
                return True
        elif reader.insertion and writing in reader.joint_insertions and writing is not reader.insertion:
            return self._lies_in_replaced_part(read.value, reader.insertion)  # joint insertions do not overlap
        if writing and write == writing.whole_use and read.value is writing.part:
            return self._lies_in_replaced_part(read.value, writing)  # the insertion copies a buffer onto itself
        return False

    def _lies_in_replaced_part(self, value: Value, insertion: SubsetInsertion) -> bool:
        """Whether the value, if all stayed in place, would lie within the part that the insertion replaces."""
        dest = insertion.whole

        def stop(step: Value) -> bool:
            return step is dest or is_replaced_by(step, insertion) or self._order.is_defined_before(step, dest)

        return all(is_replaced_by(end, insertion) for end in self._flow.trace(value, stop))
