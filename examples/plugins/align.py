"""A plugin with one of each: a transform op, a payload op, a pattern and a pass."""

from payload_ir import Operation, Value
from payload_ir.dialects import memref
from payload_ir.rewriting import PatternSet, Rewriter, define_pass
from payload_ir.schema import READ, Op, attribute, operand
from payload_ir.schema.constraints import MEMREF
from payload_ir.schema.kinds import I64
from transform_ops import Context, EachOp, OpHandle, PatternsOp, reads


class Align(EachOp, name="transform.my.align", syntax="$target `to` $bytes attr-dict `:` type($target)"):
    """Aligns each targeted allocation."""

    target: OpHandle = reads()
    bytes: int = attribute(I64)

    def apply_to(self, target: Operation, context: Context) -> None:
        context.rewriter.update(self.expect(target, memref.Alloc), alignment=self.bytes)


class Watch(Op, name="my.watch", syntax="$buffer attr-dict `:` type($buffer)"):
    """Reads a buffer. Because it says so, deallocation keeps the buffer alive for it."""

    buffer: Value = operand(MEMREF, effect=READ)


UNWATCH = PatternSet()


@UNWATCH.of(Watch)
def erase_watch(op: Watch, rewriter: Rewriter) -> bool:
    rewriter.erase(op)
    return True


class Unwatch(PatternsOp, name="transform.apply_patterns.my.unwatch"):
    def patterns(self) -> PatternSet:
        return UNWATCH


@define_pass("my-watch-allocations")
def watch_allocations(rewriter: Rewriter, root: Operation, *, limit: int = 100) -> None:
    """Watches the first allocations."""
    for allocation in root.walk(memref.Alloc)[:limit]:
        rewriter.after(allocation).insert(Watch(buffer=allocation.results[0]))
