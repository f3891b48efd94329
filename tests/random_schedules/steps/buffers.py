"""From tensors to buffers, and on to their frees."""

from payload_ir.dialects import func, linalg, memref, tensor, vector
from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.types import i64
from tests.random_schedules.steps import step


@step(reshaping=3)
def bufferize_to_allocation(schedule):
    kinds = tensor.Pad if schedule.chance() else linalg.Structured | tensor.InsertSlice | vector.Mask
    op = schedule.pick(kinds, lambda op: any(str(result.type).startswith("tensor") for result in op.results))
    copy = schedule.random.choice(["bufferization.materialize_in_destination", "memref.copy", "linalg.copy"])
    fields = schedule.flags("emit_dealloc", "bufferize_destination_only", odds=0.5)
    if schedule.for_runner:  # MLIR's bufferization would let a tensor outlive that free
        fields.pop("emit_dealloc", None)
    if schedule.chance(0.1) and not schedule.for_runner:
        fields["memory_space"] = IntegerAttr(3, i64)
    schedule.apply("structured.bufferize_to_allocation", op, memcpy_op=copy, **fields)


@step(reshaping=1)
def eliminate_empty_tensors(schedule):
    schedule.pick(tensor.Empty)
    schedule.on_function(f"{schedule.random.choice(['bufferization', 'structured'])}.eliminate_empty_tensors")


@step(bufferization=1)
def one_shot_bufferize(schedule):
    for op in schedule.function.walk(linalg.Relayout):
        if schedule.chance(0.3):
            schedule.lower(op)
    schedule.root = schedule.apply(
        "bufferization.one_shot_bufferize",
        schedule.module,
        bufferize_function_boundaries=schedule.chance(0.8) or schedule.for_runner,
        function_boundary_type_conversion=schedule.random.choice([None, "IdentityLayoutMap"]),
        allow_return_allocs_from_loops=schedule.chance(0.7),
        memcpy_op=schedule.random.choice(["memref.copy", "linalg.copy"]),
    )


@step(buffers=4)
def buffer_loop_hoisting(schedule):
    schedule.pick(memref.Alloc | memref.Alloca, lambda op: not isinstance(op.parent, func.Func))
    schedule.on_function("bufferization.buffer_loop_hoisting", **schedule.flags("bounded", odds=0.5))


@step(buffers=2)
def plan_memory(schedule):
    schedule.pick(memref.Alloc)
    schedule.on_function("bufferization.plan_memory", arena=schedule.random.choice(["heap", "stack", "global"]))


@step(buffers=1)
def erase_dead_stores(schedule):
    schedule.pick(memref.Alloc)
    schedule.on_function("memref.erase_dead_alloc_and_stores")


@step(deallocation=1)
def buffer_deallocation(schedule):
    """Of outlined functions too."""
    functions = schedule.session.apply("structured.match", schedule.root, ops=["func.func"])
    schedule.session.apply("bufferization.buffer_deallocation", functions)
