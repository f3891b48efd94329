"""Simplifications of the bufferization dialect."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import compress

from payload_ir.analysis.buffers import accessed, freed_by, without_views
from payload_ir.dialects import arith, memref, tensor
from payload_ir.dialects.bufferization import AllocTensor, Clone, Dealloc, ToBuffer, ToTensor
from payload_ir.dialects.memref.allocation import symbol_count
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.types import DYNAMIC, AnyMemRefType, MemRefType, TensorType, UnrankedMemRefType, i1
from payload_ir.rewriting.patterns import PatternSet
from payload_ir.rewriting.rewriter import Builder, Rewriter
from payload_ir.schema import WRITE, Allocation
from payload_ir.schema.mixed import constant_int, merge_mixed, split_mixed
from payload_ir.transforms.building import shapes
from payload_ir.transforms.building.arith import bool_constant, index_constant
from payload_ir.transforms.canonicalization.tables import FOLDS, IN_PLACE_FOLDS, PATTERNS, Folded

# alloc_tensor


@PATTERNS.of(AllocTensor)
def make_constant_sizes_static(op: AllocTensor, rewriter: Rewriter) -> bool:
    type = op.result.type
    if op.copy is not None or not isinstance(type, TensorType):
        return rewriter.no_match("it copies a tensor, or has no rank")
    sizes = merge_mixed(type.shape, op.dynamic_sizes)
    shape, dynamic = split_mixed(size if (n := constant_int(size)) is None or n < 0 else n for size in sizes)
    if shape == type.shape:
        return rewriter.no_match("no dynamic size is a valid constant")
    sharper = rewriter.rebuild(op, [type.with_shape(shape)], dynamic_sizes=dynamic)
    rewriter.replace(op, tensor.Cast.of(sharper.result, type))
    return True


@PATTERNS.of(AllocTensor)
def answer_dim_of_alloc_tensor(op: AllocTensor, rewriter: Rewriter) -> bool:
    """`dim(alloc_tensor(n), 0)` becomes n, or the size of the tensor that is copied."""
    type = op.result.type
    dynamic = type.dynamic_dims if isinstance(type, TensorType) else []
    for user in op.result.users:
        if isinstance(user, tensor.Dim) and (dimension := constant_int(user.index)) in dynamic:
            if op.copy is None:
                rewriter.replace(user, [op.dynamic_sizes[dynamic.index(dimension)]])
            else:
                rewriter.replace(user, tensor.Dim(source=op.copy, index=user.index))
            return True
    return rewriter.no_match("no user asks for a dynamic size by a constant index")


# clone


@IN_PLACE_FOLDS.of(Clone)
def clone_before_cast(op: Clone, rewriter: Rewriter) -> bool:
    cast = op.input.producer
    if not isinstance(cast, memref.Cast) or isinstance(cast.source.type, UnrankedMemRefType):
        return rewriter.no_match("the input is not a cast of a ranked buffer")
    rewriter.update(op, input=cast.source)
    return True


@PATTERNS.of(Clone)
def erase_needless_clone(op: Clone, rewriter: Rewriter) -> bool:
    """Where the source or the copy is freed later in the block, one buffer can serve as both."""
    if not op.output.is_used:
        rewriter.erase(op)
        return True
    if op.input.type is not op.output.type and not memref.Cast.is_legal(op.input.type, op.output.type):
        return rewriter.no_match("the input can't be cast to the result type")
    original = without_views(op.input)
    of_copy, of_source = ([user for user in b.users if b in freed_by(user)] for b in (op.output, original))
    frees = [*of_copy, *of_source]
    if len(of_copy) > 1 or len(of_source) > 1 or not all(isinstance(free, memref.Dealloc) for free in frees):
        return rewriter.no_match("a buffer is freed twice, or by an op other than `memref.dealloc`")
    match [free for free in frees if free.block is op.block]:
        case [dealloc] if op.is_before(dealloc):
            if any(_disturbs(each, (original, op.output)) for each in _between(op, dealloc)):
                return rewriter.no_match("a write or a deallocation comes before the buffer is freed")
            rewriter.erase(dealloc)
            rewriter.replace(op, [shapes.cast(rewriter.before(op), op.input, op.output.type)])
            return True
    return rewriter.no_match("not exactly one of the two buffers is freed later in the block")


def _between(first: Operation, last: Operation) -> Iterator[Operation]:
    op = first.next
    while op is not None and op is not last:
        yield from op.walk()
        op = op.next


def _disturbs(op: Operation, buffers: Sequence[Value]) -> bool:
    """Any buffer that is freed may be an alias."""
    return bool(freed_by(op)) or any(without_views(written) in buffers for written in accessed(op, WRITE))


# to_tensor and to_buffer


@FOLDS.of(ToTensor)
def _tensor_of_its_buffer(op: ToTensor) -> Folded:
    """`to_tensor(to_buffer(t))` is t where the two are adjacent: an op in between could write to the buffer."""
    source = op.buffer.producer
    if isinstance(source, ToBuffer) and source.next is op and source.tensor.type is op.result.type:
        return source.tensor
    return None


@PATTERNS.of(ToTensor)
def take_dim_from_buffer(op: ToTensor, rewriter: Rewriter) -> bool:
    """`tensor.dim(to_tensor(m))` becomes `memref.dim(m)`."""
    dims = [user for user in op.result.users if isinstance(user, tensor.Dim)]
    for dim in dims:
        rewriter.replace(dim, memref.Dim(source=op.buffer, index=dim.index))
    return bool(dims) or rewriter.no_match("no user is a `tensor.dim`")


@FOLDS.of(ToBuffer)
def _buffer_of_its_tensor(op: ToBuffer) -> Folded:
    source = op.tensor.producer
    return source.buffer if isinstance(source, ToTensor) and source.buffer.type is op.buffer.type else None


@PATTERNS.of(ToBuffer)
def take_dim_from_tensor(op: ToBuffer, rewriter: Rewriter) -> bool:
    """`memref.dim(to_buffer(t))` becomes `tensor.dim(t)`."""
    dims = [user for user in op.buffer.users if isinstance(user, memref.Dim)]
    for dim in dims:
        rewriter.replace(dim, tensor.Dim(source=op.tensor, index=dim.index))
    return bool(dims) or rewriter.no_match("no user is a `memref.dim`")


@PATTERNS.of(ToBuffer)
def load_from_tensor(op: ToBuffer, rewriter: Rewriter) -> bool:
    """`load(to_buffer(t))` becomes `extract(t)`, unless the buffer may be written."""
    loads = [user for user in op.buffer.users if isinstance(user, memref.Load) and user.memref is op.buffer]
    if not loads or not (op.read_only or len(loads) == len(op.buffer.users)):
        return rewriter.no_match("nothing loads from the buffer, or another user may write to it")
    for load in loads:
        rewriter.replace(load, tensor.Extract.create([op.tensor, *load.indices], [load.result.type]))
    return True


@PATTERNS.of(ToBuffer)
def cast_buffer_instead_of_tensor(op: ToBuffer, rewriter: Rewriter) -> bool:
    """`to_buffer(tensor.cast(t))` becomes `memref.cast(to_buffer(t))`."""
    cast, wanted = op.tensor.producer, op.buffer.type
    if not isinstance(cast, tensor.Cast) or not isinstance(source := cast.source.type, TensorType):
        return rewriter.no_match("the tensor is not a cast of a ranked one")
    layout = wanted.layout if isinstance(wanted, MemRefType) else None
    sharper = MemRefType(source.shape, source.element, layout, op.buffer.type_as(AnyMemRefType).memory_space)
    if not memref.Cast.is_legal(sharper, wanted):
        return rewriter.no_match("the buffer of the cast's source can't be cast to the result type")
    rewriter.replace(op, memref.Cast.of(rewriter.rebuild(op, [sharper], tensor=cast.source).buffer, wanted))
    return True


@PATTERNS.of(ToBuffer)
def convert_between_buffers(op: ToBuffer, rewriter: Rewriter) -> bool:
    """`to_buffer(to_tensor(m))` becomes a cast of m, or a copy where a cast might fail."""
    source = op.tensor.producer
    if not isinstance(source, ToTensor):
        return rewriter.no_match("the tensor does not come from `to_tensor`")
    buffer, wanted = source.buffer, op.buffer.type
    if isinstance(buffer.type, MemRefType) and isinstance(wanted, MemRefType):
        rewriter.replace(op, [_cast_or_copy(rewriter.before(op), buffer, wanted)])
    elif memref.Cast.is_legal(buffer.type, wanted):
        rewriter.replace(op, memref.Cast.of(buffer, wanted))
    else:
        return rewriter.no_match("the buffer can't be cast to the result type")
    return True


def _cast_or_copy(builder: Builder, buffer: Value, wanted: MemRefType) -> Value:
    """The buffer's contents in another type: a cast where that is sure to hold at run time, else a new buffer."""
    type = buffer.type_as(MemRefType)
    if type is wanted or (memref.Cast.is_legal(type, wanted) and _promises_no_more(type, wanted)):
        return shapes.cast(builder, buffer, wanted)
    sizes = [builder.value(memref.Dim(source=buffer, index=index_constant(builder, d))) for d in wanted.dynamic_dims]
    needs_symbols = symbol_count(wanted) > 0
    copy = builder.value(memref.Alloc.of(wanted.replace(layout=None) if needs_symbols else wanted, sizes))
    builder.insert(memref.Copy(source=buffer, target=copy))
    return shapes.cast(builder, copy, wanted)


def _promises_no_more(source: MemRefType, target: MemRefType) -> bool:
    known, promised = source.strided, target.strided
    if known is None or promised is None:
        return False
    pairs = zip((known.offset, *known.strides), (promised.offset, *promised.strides), strict=True)
    return not any(have == DYNAMIC and claim != DYNAMIC for have, claim in pairs)


# dealloc

DEALLOC_PATTERNS = PatternSet()
"""Those that need no analysis. `buffer-deallocation-simplification` runs them too."""


def keep_entries(op: Dealloc, rewriter: Rewriter, entries: Sequence[tuple[Value, Value]]) -> bool:
    """Gives the op these buffers and conditions, and says whether that changed it."""
    if list(entries) == op.entries:
        return rewriter.no_match("the buffers and their conditions would stay the same")
    rewriter.update(op, memrefs=[buffer for buffer, _ in entries], conditions=[condition for _, condition in entries])
    return True


def keep_retained(op: Dealloc, rewriter: Rewriter, retained: Sequence[Value]) -> Sequence[Value]:
    """The results of a new op that retains less. Replacing the old one is left to the caller."""
    return rewriter.rebuild(op, [i1] * len(retained), retained=retained).results


def hand_to_retained(op: Dealloc, rewriter: Rewriter, same_allocation: Callable[[Value, Value], bool | None]) -> bool:
    """An entry that is surely retained frees nothing, and only adds its condition to some results.

    `same_allocation` gives None where it can't tell, and then the entry has to stay for the sake of that result.
    """
    kept = []
    for buffer, condition in op.entries:
        answers = [same_allocation(retained, buffer) for retained in op.retained]
        if None in answers or not any(answers):
            kept.append((buffer, condition))
            continue
        builder = rewriter.after(op)
        for flag in compress(op.results, answers):
            uses = set(flag.uses)
            rewriter.replace_uses(flag, builder.value(arith.OrI(lhs=flag, rhs=condition)), uses.__contains__)
    return keep_entries(op, rewriter, kept)


@PATTERNS.of(Dealloc)
@DEALLOC_PATTERNS.of(Dealloc)
def merge_duplicate_entries(op: Dealloc, rewriter: Rewriter) -> bool:
    conditions: dict[Value, Value] = {}
    for buffer, condition in op.entries:
        if (earlier := conditions.setdefault(buffer, condition)) is not condition:
            conditions[buffer] = rewriter.before(op).value(arith.OrI(lhs=earlier, rhs=condition))
    return keep_entries(op, rewriter, list(conditions.items()))


@PATTERNS.of(Dealloc)
@DEALLOC_PATTERNS.of(Dealloc)
def merge_duplicate_retained(op: Dealloc, rewriter: Rewriter) -> bool:
    distinct = list(dict.fromkeys(op.retained))
    if len(distinct) == len(op.retained):
        return rewriter.no_match("no buffer is retained twice")
    flags = dict(zip(distinct, keep_retained(op, rewriter, distinct), strict=True))
    rewriter.replace(op, [flags[buffer] for buffer in op.retained])
    return True


@PATTERNS.of(Dealloc)
@DEALLOC_PATTERNS.of(Dealloc)
def erase_empty_dealloc(op: Dealloc, rewriter: Rewriter) -> bool:
    if op.memrefs:
        return rewriter.no_match("it has buffers to free")
    rewriter.replace(op, [bool_constant(rewriter.before(op), False)] * len(op.results))
    return True


@PATTERNS.of(Dealloc)
@DEALLOC_PATTERNS.of(Dealloc)
def drop_false_entries(op: Dealloc, rewriter: Rewriter) -> bool:
    return keep_entries(op, rewriter, [entry for entry in op.entries if constant_int(entry[1]) != 0])


@PATTERNS.of(Dealloc)
@DEALLOC_PATTERNS.of(Dealloc)
def skip_base_of_allocation(op: Dealloc, rewriter: Rewriter) -> bool:
    """`dealloc(base_buffer(alloc))` becomes `dealloc(alloc)`."""

    def allocation(buffer: Value) -> Value:
        source = buffer.producer.source if isinstance(buffer.producer, memref.ExtractStridedMetadata) else buffer
        return source if isinstance(source.producer, Allocation | memref.Realloc | Clone) else buffer

    return keep_entries(op, rewriter, [(allocation(buffer), condition) for buffer, condition in op.entries])


@PATTERNS.of(Dealloc)
@DEALLOC_PATTERNS.of(Dealloc)
def erase_buffers_only_freed(op: Dealloc, rewriter: Rewriter) -> bool:
    unused = {b: b.producer for b in op.memrefs if isinstance(b.producer, Allocation) and b.has_one_use}
    changed = keep_entries(op, rewriter, [entry for entry in op.entries if entry[0] not in unused])
    for allocation in unused.values():
        rewriter.erase(allocation)
    return changed


@PATTERNS.of(Dealloc)
def drop_entry_that_is_retained(op: Dealloc, rewriter: Rewriter) -> bool:
    """`dealloc(m) if (c) retain (m)` frees nothing, and its result is c."""
    if len(op.results) != 1:
        return rewriter.no_match("it does not retain exactly one buffer")
    return hand_to_retained(op, rewriter, lambda retained, buffer: retained is buffer or None)
