"""Rewrites structured control flow into blocks and branches."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import arith, cf, memref, scf
from payload_ir.ir.graph import Block, Operation, Region, Value, types_of
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import i64
from payload_ir.rewriting.conversion import Conversion, ConversionBuilder, ConversionPatterns, ConversionTarget
from payload_ir.rewriting.passes import define_pass
from payload_ir.rewriting.rewriter import Rewriter
from payload_ir.schema import Op
from payload_ir.transforms.conversion.stack import keep_stack_scope
from payload_ir.transforms.loops.parallel import forall_to_parallel

SCF_TO_CF = ConversionPatterns()

_STRUCTURED = (scf.For, scf.While, scf.If, scf.IndexSwitch, scf.ExecuteRegion, scf.Parallel, scf.Forall)


@define_pass("convert-scf-to-cf")
def convert_scf_to_cf(rewriter: Rewriter, root: Operation, *, allow_pattern_rollback: bool = True) -> None:
    """Rewrites scf ops into blocks and branches. Parallel loops run in order.

    scf.for %i = %a to %b step %s {    ->      cf.br ^test(%a)
      body                                   ^test(%i):
    }                                          cf.cond_br %i < %b, ^body, ^done
                                             ^body:
                                               body
                                               cf.br ^test(%i + %s)

    `allow_pattern_rollback` tunes mlir-opt's driver, and has no bearing on the result.
    """
    target = ConversionTarget().legal(Operation).illegal(*_STRUCTURED).legal_if(_stays_one_block, memref.AllocaScope)
    Conversion(target).add(SCF_TO_CF).apply(rewriter, root, backwards=True)


def _stays_one_block(scope: memref.AllocaScope) -> bool:
    return not any(isinstance(op, (*_STRUCTURED, cf.Assert)) for op in scope.walk())


def _inline_regions(builder: ConversionBuilder, regions: Sequence[Region]) -> Block:
    """Splits the block at the op, and puts these regions' blocks between the halves. Gives the second half.

    The builder is left at the end of the first.
    """
    builder.check_can_branch()
    start, rest = builder.block, builder.rewriter.split_block(builder.op)
    assert rest.region is not None
    for region in regions:
        builder.rewriter.move_blocks(region, rest.region, rest.region.blocks.index(rest))
    builder.move_to(start)
    return rest


def _add_join(builder: ConversionBuilder, rest: Block) -> Block:
    """A block before `rest` that takes the op's results and goes on to it."""
    assert rest.region is not None
    join = builder.rewriter.add_block(rest.region, types_of(builder.op.results), rest.region.blocks.index(rest))
    builder.rewriter.at_end(join).insert(cf.Br(target=rest, location=builder.location))
    return join


def _yields(regions: Sequence[Region]) -> list[Operation]:
    return [block.last for region in regions for block in region.blocks if isinstance(block.last, scf.Yield)]


def _jump_instead(rewriter: Rewriter, yields: Sequence[Operation], target: Block) -> None:
    for leave in yields:
        rewriter.replace(leave, cf.Br(target=target, values=leave.operands))


def _loop_annotations(loop: Op) -> dict[str, Attribute]:
    """The loop's `#llvm` attributes, which LLVM looks for on the branch that goes back."""
    return {key: attr for key, attr in loop.discardable_attributes.items() if str(attr).startswith("#llvm.")}


@SCF_TO_CF.of(scf.For)
def _for(loop: scf.For, builder: ConversionBuilder) -> bool:
    keep_stack_scope(builder.rewriter, loop)
    rewriter, test, counter = builder.rewriter, loop.body.entry, loop.induction_variable
    leave = test.terminator
    done = _inline_regions(builder, [loop.body])
    assert test.first is not None
    body = rewriter.split_block(test.first)
    builder.insert(cf.Br(target=test, values=[loop.lower, *loop.inits]))
    builder.move_to(test)
    goes_on = builder.value(arith.CmpI(predicate="ult" if loop.unsigned else "slt", lhs=counter, rhs=loop.upper))
    builder.insert(cf.CondBr(condition=goes_on, if_true=body, if_false=done))
    builder.move_to(body, leave)
    stepped = builder.value(arith.AddI(lhs=counter, rhs=loop.step))
    rewriter.replace(leave, cf.Br(target=test, values=[stepped, *leave.operands], attributes=_loop_annotations(loop)))
    return builder.replace(test.arguments[1:])


@SCF_TO_CF.of(scf.While)
def _while(loop: scf.While, builder: ConversionBuilder) -> bool:
    """Where the second region only passes its arguments on, the first branches back to itself."""
    before, after, test = loop.before.entry, loop.after.entry, loop.test
    leave, annotations = after.terminator, _loop_annotations(loop)
    only_forwards = after.first is leave and leave.operands == after.arguments
    done = _inline_regions(builder, [loop.before] if only_forwards else loop.regions)
    builder.insert(cf.Br(target=before, values=loop.inits))
    branch = cf.CondBr(
        condition=test.condition,
        if_true=before if only_forwards else after,
        true_values=test.values,
        if_false=done,
        attributes=annotations if only_forwards else {},
    )
    builder.rewriter.replace(test, branch)
    if not only_forwards:
        builder.rewriter.replace(leave, cf.Br(target=before, values=leave.operands, attributes=annotations))
    return builder.replace(branch.true_values)


@SCF_TO_CF.of(scf.If)
def _if(op: scf.If, builder: ConversionBuilder) -> bool:
    then, otherwise, yields = op.then_block, op.else_block, _yields(op.regions)
    rest = _inline_regions(builder, op.regions)
    join = _add_join(builder, rest) if op.results else rest
    _jump_instead(builder.rewriter, yields, join)
    builder.insert(cf.CondBr(condition=op.condition, if_true=then, if_false=otherwise or join))
    return builder.replace(join.arguments)


def _leave_with_results(builder: ConversionBuilder, regions: Sequence[Region]) -> Sequence[Value]:
    """Inlines the regions. What they yield becomes the arguments of the block after them."""
    yields = _yields(regions)
    rest = _inline_regions(builder, regions)
    _jump_instead(builder.rewriter, yields, rest)
    return [builder.rewriter.add_argument(rest, result.type) for result in builder.op.results]


@SCF_TO_CF.of(scf.ExecuteRegion)
def _execute_region(op: scf.ExecuteRegion, builder: ConversionBuilder) -> bool:
    entry = op.body.entry
    results = _leave_with_results(builder, op.regions)
    builder.insert(cf.Br(target=entry))
    return builder.replace(results)


@SCF_TO_CF.of(scf.IndexSwitch)
def _index_switch(op: scf.IndexSwitch, builder: ConversionBuilder) -> bool:
    default, *cases = (cf.Jump(region.entry, ()) for region in op.regions)
    results = _leave_with_results(builder, [*op.case_regions, op.default_region])
    flag = builder.value(arith.IndexCast(input=op.selector, result_types=[i64]))  # fewer bits would merge cases
    builder.insert(cf.Switch.of(flag, default, list(zip(op.cases, cases, strict=True))))
    return builder.replace(results)


@SCF_TO_CF.of(scf.Forall)
def _forall(loop: scf.Forall, builder: ConversionBuilder) -> bool:
    if loop.results:
        return builder.no_match("it has shared outputs, so it must be bufferized first")
    if loop.rank:
        forall_to_parallel(builder.rewriter, loop)
        return True
    keep_stack_scope(builder.rewriter, loop)
    return builder.replace(builder.inline_body(loop.body.entry))


@SCF_TO_CF.of(scf.Parallel)
def _parallel(loop: scf.Parallel, builder: ConversionBuilder) -> bool:
    """Becomes a nest of `scf.for`s, which carry the reductions."""
    nest: list[scf.For] = []
    carried, reduce = loop.inits, loop.reduce
    for lower, upper, step in zip(loop.lower, loop.upper, loop.step, strict=True):
        inner = builder.insert(scf.For.of(lower, upper, step, carried))
        if nest:
            builder.insert(scf.Yield(values=inner.results))
        nest.append(inner)
        carried = inner.iter_args
        builder.move_to(inner.body.entry)
    builder.inline(loop.body.entry, [each.induction_variable for each in nest])
    steps = zip(reduce.reductions, carried, reduce.values, strict=True)
    reduced = [builder.inline_body(reduction.entry, [so_far, value])[0] for reduction, so_far, value in steps]
    builder.rewriter.erase(reduce)
    builder.insert(scf.Yield(values=reduced))
    return builder.replace(nest[0])


@SCF_TO_CF.of(memref.AllocaScope)
def _alloca_scope(op: memref.AllocaScope, builder: ConversionBuilder) -> bool:
    """Its region may have only one block, so it has to go where that holds control flow."""
    keep_stack_scope(builder.rewriter, op)
    return builder.replace(builder.inline_body(op.body.entry))
