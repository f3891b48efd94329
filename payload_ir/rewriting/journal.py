"""What a rewriter keeps of its edits, so that it can undo them."""

from __future__ import annotations

from collections.abc import Callable
from itertools import compress, count
from operator import is_not

from payload_ir.rewriting.events import Edit, OpModified

MANY_OPERANDS = 32


class OperandChanges:
    """An `OpModified` without the operands that stayed. Replacing n operands one by one would else keep n² of them."""

    def __init__(self, edit: OpModified) -> None:
        """For an edit that was just made, and that kept the number of operands."""
        self._rest = edit._replace(old_operands=())
        changed = compress(count(), map(is_not, edit.old_operands, edit.op.operands))
        self._old = {position: edit.old_operands[position] for position in changed}

    def as_edit(self) -> OpModified:
        """The whole edit again. It is right only once all later edits are undone."""
        operands = list(self._rest.op.operands)
        for position, value in self._old.items():
            operands[position] = value
        return self._rest._replace(old_operands=tuple(operands))


Entry = Edit | OperandChanges | Callable[[], object]
