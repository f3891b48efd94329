"""A plugin with a transform op that does what its parameter says, and keeps a log of that in a folder."""

import os
import signal
import time
from pathlib import Path

from payload_ir.dialects import arith, memref, scf
from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.types import MemRefType, i8, index
from payload_ir.schema import attribute
from payload_ir.schema.kinds import STRING
from transform_ops import OpHandle, Param, TransformOp, reads

if "TEST_CPU" in os.environ:
    from interpreter.tuning import stopwatch

    stopwatch.cpu_name = lambda: os.environ["TEST_CPU"]


class Misbehave(TransformOp, name="transform.misbehave", syntax="$scope `,` $deed attr-dict `:` type(operands)"):
    """A number asks for a scratch buffer of that many bytes."""

    scope: OpHandle = reads()
    deed: Param = reads()
    folder: str = attribute(STRING)

    def apply(self, context):
        (root,), (deed,), rewriter = context[self.scope], context[self.deed], context.rewriter
        with Path(self.folder, "log").open("a") as log:
            print(deed.value, os.getppid(), __file__, file=log)
        while Path(self.folder, f"hold-{deed.value}").exists():
            time.sleep(0.02)
        first, other = root.walk(arith.AddF)
        match deed.value:
            case int(size):
                scratch = rewriter.before(first).value(memref.Alloc.of(MemRefType((size,), i8), []))
                rewriter.before(first).insert(memref.Dealloc(memref=scratch))
            case "subtract" | "break-other":
                sum = first if deed.value == "subtract" else other
                rewriter.replace(sum, arith.SubF(lhs=sum.lhs, rhs=sum.rhs))
            case "loop":
                loop = first.parent
                assert isinstance(loop, scf.For)
                rewriter.update(loop, step=rewriter.before(loop).value(arith.Constant(value=IntegerAttr(0, index))))
            case "refuse":
                raise self.silenceable("not <b>today</b>")
            case "crash":
                os.kill(os.getpid(), signal.SIGTERM)
            case "hang":
                time.sleep(600)
