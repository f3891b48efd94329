"""A plugin of transform ops and a pass that each break the payload in one way."""

from payload_ir.dialects import arith, memref, scf
from payload_ir.ir.attributes import IntegerAttr
from payload_ir.rewriting.passes import define_pass
from payload_ir.schema import attribute
from payload_ir.schema.kinds import STRING
from transform_ops import OpHandle, TransformOp, reads


def first(root, kind):
    return root.walk(kind)[0]


def drop_free(rewriter, root):
    rewriter.erase(first(root, memref.Dealloc))


def free_twice(rewriter, root):
    free = first(root, memref.Dealloc)
    rewriter.after(free).insert(memref.Dealloc(memref=free.memref))


def free_early(rewriter, root):
    free = first(root, memref.Dealloc)
    rewriter.after(free.memref.producer).move(free)


def allocate_on_stack(rewriter, root):
    allocation = first(root, memref.Alloc)
    rewriter.replace(allocation, memref.Alloca.of(allocation.type, []))


def free_argument(rewriter, root):
    free = first(root, memref.Dealloc)
    rewriter.before(free).insert(memref.Dealloc(memref=root.body.entry.arguments[0]))


def run_longer(rewriter, root):
    loop = first(root, scf.Parallel)
    longer = rewriter.before(loop).value(arith.AddI(lhs=loop.upper[0], rhs=loop.step[0]))
    rewriter.update(loop, upper=[longer])


def drop_store(rewriter, root):
    rewriter.erase(first(root, memref.Store))


def share_scratch(rewriter, root):
    loop = first(root, scf.Parallel)
    rewriter.before(loop).move(first(loop, memref.Alloc))
    rewriter.after(loop).move(first(loop, memref.Dealloc))


def subtract(rewriter, root):
    addition = first(root, arith.AddF)
    rewriter.replace(addition, arith.SubF(lhs=addition.lhs, rhs=addition.rhs))


def assume_flag(rewriter, root):
    branch = first(root, scf.If)
    true = rewriter.before(branch).value(arith.Constant(value=IntegerAttr(1, branch.condition.type)))
    rewriter.update(branch, condition=true)


def assume_a_trip(rewriter, root):
    loop = first(root, scf.For)
    rewriter.update(loop, upper=rewriter.before(loop).value(arith.MaxSI(lhs=loop.upper, rhs=loop.step)))


def subtract_in_secret(rewriter, root):
    addition = first(root, arith.AddF)
    addition.relink([addition.lhs, addition.lhs], [])


def tag(rewriter, root):
    """Harmless."""
    count = root.attributes.get("tags", IntegerAttr(0)).value
    rewriter.modify(root, attributes={**root.attributes, "tags": IntegerAttr(count + 1)})


class Tamper(TransformOp, name="transform.faulty.tamper", syntax="$how $target attr-dict `:` type($target)"):
    target: OpHandle = reads()
    how: str = attribute(STRING)

    def apply(self, context):
        for function in context[self.target]:
            globals()[self.how](context.rewriter, function)


@define_pass("faulty-subtract", anchor="func.func")
def subtract_pass(rewriter, function):
    subtract(rewriter, function)
