"""Random schedules from tensors down to freed buffers. Each step looks at the payload as it is, and picks its target.

To add a kind of step, write a method that ends in `self.apply(...)`, and list it in a phase.
"""

from collections import Counter
from math import prod

import payload_ir
from interpreter import Session, TransformError
from payload_ir.analysis.control_flow.dominance import Dominance
from payload_ir.analysis.indices.bounds import Size, upper_bound
from payload_ir.dialects import affine, func, linalg, memref, scf, tensor, vector
from payload_ir.ir.attributes import IntegerAttr
from payload_ir.ir.types import DYNAMIC, i64
from transform_ops import Silenceable
from transform_ops.schema.handles import NamedOp

PATTERN_SETS = [
    "canonicalization",
    "linalg.tiling_canonicalization",
    "scf.for_loop_canonicalization",
    "tensor.fold_tensor_empty",
    "tensor.fold_tensor_subset_ops_into_vector_transfers",
    "memref.fold_memref_alias_ops",
    "vector.fold_arith_extension",
    "vector.lower_masked_transfers",
    "vector.reduction_to_contract",
    "vector.sink_ops",
    "vector.transfer_permutation_patterns",
]
MOST_OPS = 250
MOST_LANES = 4096


class NoTarget(Exception):
    """The payload has nothing for a kind of step to work on."""


class WholeSchedule:
    def __init__(self, random, text):
        self.random, self.session = random, Session(payload_ir.parse(text))
        self.module, self._root = self.session.module, self.session.root
        self.applied, self.refused = Counter(), Counter()

    @property
    def function(self):
        return next(op for op in self.module.walk(func.Func) if op.sym_name == "f")

    def grow(self, step):
        """Gives whether the step had a target. Raises on any failure but a refusal."""
        start = self.session.checkpoint()
        try:
            step(self)
        except NoTarget:
            self.session.rollback(start)
            return False
        except TransformError as error:
            if not isinstance(error.__context__, Silenceable):
                raise
            self.session.rollback(start)
            self.refused[step.__name__, error.diagnostics[0].message] += 1
        else:
            payload_ir.verify(self.module)
            self.applied[step.__name__] += 1
        return True

    # Parts

    def pick(self, kind, wanted=lambda op: True):
        """Often the last one, which has the most producers."""
        ops = [op for op in self.function.walk() if isinstance(op, kind) and wanted(op)]
        if not ops:
            raise NoTarget
        return ops[-1] if self.chance(0.3) else self.random.choice(ops)

    def structured(self, wanted=lambda op: True):
        return self.pick(linalg.Structured, lambda op: op.num_loops and wanted(op))

    def tileable(self):
        """An op, its number of loops, and its parallel loops."""
        op = self.pick(linalg.Structured | linalg.Relayout | tensor.Pad, loop_count)
        return op, loop_count(op), op.parallel_dims if isinstance(op, linalg.Structured) else range(loop_count(op))

    def handle(self, op):
        if op is self.module:
            return self._root
        matched = self.session.apply("structured.match", self._root, ops=[op.name])
        if len(ops := matched.ops) == 1:
            return matched
        return self.session.apply("split_handle", matched, results=len(ops))[ops.index(op)]

    def apply(self, name, *ops, **fields):
        return self.session.apply(name, *map(self.handle, ops), **fields)

    def lower(self, relayout):
        self.apply(f"structured.lower_{relayout.name.removeprefix('linalg.')}", relayout)

    def on_function(self, name, **fields):
        self.apply(name, self.function, **fields)

    def chance(self, odds=0.5):
        return self.random.random() < odds

    def flags(self, *names, odds=0.3):
        return {name: True for name in names if self.chance(odds)}

    def sizes(self, count, among):
        if not among:
            raise NoTarget
        sizes = [self.random.choice([0, 0, 1, 2, 3, 4, 5]) * (loop in among) for loop in range(count)]
        sizes[self.random.choice(among)] = self.random.randint(1, 4)
        return sizes

    def order(self, count):
        return self.random.sample(range(count), count)

    # Tiling and fusion

    def tile_using_for(self):
        op, count, _ = self.tileable()
        sizes = self.sizes(count, range(count))
        fields = {"static_sizes": sizes, "scalable_sizes": [False] * count, "interchange": self.order(count)}
        self.apply("structured.tile_using_for", op, results=1 + sum(map(bool, sizes)), **fields)

    def tile_using_forall(self):
        op, count, parallel = self.tileable()
        sizes = self.sizes(count, parallel if self.chance(0.95) else range(count))
        field = self.random.choice(["static_tile_sizes", "static_num_threads"])
        self.apply("structured.tile_using_forall", op, **{field: sizes})

    def fuse(self):
        (op, count, parallel), flags = self.tileable(), self.flags("apply_cleanup", "use_forall")
        sizes = self.sizes(count, parallel if "use_forall" in flags else range(count))
        loops = 1 if "use_forall" in flags else sum(map(bool, sizes))
        fields = {"static_tile_sizes": sizes, "static_tile_interchange": self.order(count)}
        self.apply("structured.fuse", op, results=1 + loops, **fields, **flags)

    def fuse_into_containing_op(self):
        loop = self.pick(scf.For | scf.Forall, producers_for)
        self.apply("structured.fuse_into_containing_op", self.random.choice(producers_for(loop)), loop)

    def tile_reduction(self):
        op = self.structured(lambda op: op.reduction_dims and op.on_tensors)
        kind, field = self.random.choice([("for", "tile_sizes"), ("forall", "tile_sizes"), ("forall", "num_threads")])
        fields = {field: self.sizes(op.num_loops, op.reduction_dims)}
        if field == "num_threads" and self.chance():
            fields["tile_sizes"] = [threads and self.random.randint(1, 3) for threads in fields[field]]
        self.apply(f"structured.tile_reduction_using_{kind}", op, results=2 + 2 * len(op.inits), **fields)

    def split(self):
        op = self.structured()
        loop = self.random.randrange(op.num_loops)
        self.apply("structured.split", op, dimension=loop, static_chunk_sizes=self.random.randint(1, 4))

    def scalarize(self):
        self.apply("structured.scalarize", self.structured(lambda op: DYNAMIC in op.static_loop_ranges))

    # Other forms of one op

    def interchange(self):
        op = self.pick(linalg.Generic, lambda op: op.num_loops > 1)
        self.apply("structured.interchange", op, iterator_interchange=self.order(op.num_loops))

    def generalize(self):
        self.apply("structured.generalize", self.structured(lambda op: not isinstance(op, linalg.Generic)))

    def specialize(self):
        self.apply("structured.specialize", self.pick(linalg.Generic, lambda op: len(op.body.ops) <= 3))

    def decompose(self):
        op = self.structured(lambda op: ("2d" in op.name or "nhwc" in op.name) and op.static_loop_ranges.count(1) > 1)
        self.apply("structured.decompose", op)

    def split_reduction(self):
        op = self.structured(lambda op: op.on_tensors and len(op.reduction_dims) == len(op.inits) == 1)
        extent = op.static_loop_ranges[op.reduction_dims[0]]
        if not (factors := [factor for factor in (2, 3, 4) if extent > 0 and extent % factor == 0]):
            raise NoTarget
        flags = self.flags("inner_parallel", "use_alloc")
        self.apply("structured.split_reduction", op, split_factor=self.random.choice(factors), **flags)

    def pack(self):
        op = self.structured(lambda op: op.on_tensors and op.num_loops < 4)
        self.apply("structured.pack", op, static_packed_sizes=self.sizes(op.num_loops, range(op.num_loops)))

    def lower_relayout(self):
        self.lower(self.pick(linalg.Relayout))

    def destination_style(self):
        op = self.pick(tensor.Pad | tensor.InsertSlice)
        name = "rewrite_in_destination_passing_style" if isinstance(op, tensor.Pad) else "insert_slice_to_copy"
        self.apply(f"structured.{name}", op)

    def pad(self):
        op = self.structured(lambda op: op.on_tensors)
        loops = sorted(self.order(op.num_loops)[: self.random.randint(1, op.num_loops + 1)])
        self.apply(
            "structured.pad",
            op,
            padding_dimensions=loops,
            static_pad_to_multiple_of=[self.random.randint(1, 4) for _ in loops] if self.chance(0.7) else [],
            nofold_flags=[int(self.chance()) for _ in op.operands],
            copy_back_op=self.random.choice(["bufferization.materialize_in_destination", "linalg.copy", "none"]),
            use_prescribed_tensor_shapes=None in loop_bounds(op) or self.chance(0.1),
        )

    def hoist_pad(self):
        op = self.pick(tensor.Pad, lambda op: isinstance(op.parent, scf.For) and op.results[0].type.is_static)
        transpose = self.order(loop_count(op)) if self.chance(0.3) else []
        self.apply("structured.hoist_pad", op, num_loops=self.random.randint(1, 3), transpose=transpose)

    def bufferize_to_allocation(self):
        kinds = tensor.Pad if self.chance() else linalg.Structured | tensor.InsertSlice | vector.Mask
        op = self.pick(kinds, lambda op: any(str(result.type).startswith("tensor") for result in op.results))
        copy = self.random.choice(["bufferization.materialize_in_destination", "memref.copy", "linalg.copy"])
        fields = self.flags("emit_dealloc", "bufferize_destination_only", odds=0.5)
        if self.chance(0.1):
            fields["memory_space"] = IntegerAttr(3, i64)
        self.apply("structured.bufferize_to_allocation", op, memcpy_op=copy, **fields)

    def eliminate_empty_tensors(self):
        self.pick(tensor.Empty)
        self.on_function(f"{self.random.choice(['bufferization', 'structured'])}.eliminate_empty_tensors")

    # Vectors

    def vectorize(self):
        op = self.structured(lambda op: DYNAMIC not in op.static_loop_ranges and fits(op.static_loop_ranges))
        self.apply("structured.vectorize", op, vectorize_nd_extract=True, **self.flags("create_named_contraction"))

    def vectorize_with_sizes(self):
        op = self.pick(linalg.Structured | tensor.Pad, lambda op: loop_count(op) and fits(loop_bounds(op)))
        sizes = [max(1, bound + self.random.choice([0, 0, 1, 3])) for bound in loop_bounds(op)]
        fields = {"static_vector_sizes": sizes, "scalable_sizes": [False] * len(sizes)}
        self.apply(
            "structured.vectorize", op, vectorize_nd_extract=True, **fields, **self.flags("create_named_contraction")
        )

    def vectorize_relayout(self):
        self.apply("structured.vectorize", self.pick(linalg.Relayout | tensor.InsertSlice, is_static))

    def vectorize_children(self):
        self.pick(linalg.Structured | tensor.Pad | memref.Copy)
        flags = self.flags(
            "vectorize_padding",
            "vectorize_nd_extract",
            "flatten_1d_depthwise_conv",
            "disable_multi_reduction_to_contract_patterns",
            "disable_transfer_permutation_map_lowering_patterns",
        )
        self.on_function("structured.vectorize_children_and_apply_patterns", **flags)

    def hoist_transfers(self):
        self.pick(vector.TransferRead, lambda op: isinstance(op.parent, scf.For))
        self.on_function("structured.hoist_redundant_vector_transfers", **self.flags("verify_non_zero_trip"))

    # Loops

    def peel(self):
        loop = self.session.apply("cast", self.handle(self.pick(scf.For)), results=[NamedOp("scf.for")])
        self.session.apply("loop.peel", loop, peel_front=self.chance(0.3))

    def unroll(self):
        self.apply("loop.unroll", self.pick(scf.For), factor=self.random.randint(2, 3))

    def coalesce(self):
        self.apply("loop.coalesce", self.pick(scf.For, lambda op: isinstance(op.body.entry.ops[0], scf.For)))

    def convert_forall(self):
        loop = self.pick(scf.Forall, lambda op: not op.results)
        if self.chance():
            self.apply("loop.forall_to_parallel", loop, results=1)
        else:
            self.apply("loop.forall_to_for", loop, results=len(loop.body.entry.arguments))

    def fuse_sibling(self):
        """Tiles two ops alike first, since loops seldom have the same bounds by chance."""

        def sources(op):
            others = (each for each in op.block.ops if isinstance(each, linalg.Structured) and each is not op)
            return [each for each in others if leading_range(each) == leading_range(op) and can_move(op, each)]

        target = self.structured(lambda op: leading_range(op) and sources(op))
        kind, field = self.random.choice([("for", "static_sizes"), ("forall", "static_tile_sizes")])
        sizes = {field: [self.random.randint(1, 3)]}
        ops = [target, self.random.choice(sources(target))]
        loops = [self.apply(f"structured.tile_using_{kind}", op, **sizes)[1] for op in ops]
        self.cse()  # so that the bounds of the later loop are known at the earlier one
        if len({op for loop in loops for op in loop.ops}) < 2:  # one was dead, or equal to the other
            raise NoTarget
        self.session.apply("loop.fuse_sibling", *loops)

    def outline(self):
        self.apply("loop.outline", self.pick(scf.For | scf.Forall), func_name="part")

    def promote_single_iteration(self):
        self.apply("loop.promote_if_one_iteration", self.pick(scf.For | scf.Forall))

    def hoist_subsets(self):
        self.apply("loop.hoist_loop_invariant_subsets", self.pick(scf.For, lambda op: op.results))

    def licm(self):
        self.apply("apply_licm", self.pick(scf.For | scf.Forall))

    # Tidying

    def patterns(self):
        self.on_function("apply_patterns", body=self.random.sample(PATTERN_SETS, self.random.randint(1, 5)))

    def canonicalize(self):
        self.on_function("apply_patterns", body=["canonicalization"], **self.flags("apply_cse"))

    def simplify_min_max(self):
        self.pick(affine.Extremum)
        extrema = self.session.apply("structured.match", self.handle(self.function), ops=["affine.min", "affine.max"])
        self.session.apply("affine.simplify_min_max_affine_ops", extrema)

    def cse(self):
        self.on_function("apply_cse")

    # Buffers

    def one_shot_bufferize(self):
        """Packs have no form on buffers, so they are lowered first."""
        for op in self.function.walk(linalg.Relayout):
            self.lower(op)
        self._root = self.apply(
            "bufferization.one_shot_bufferize",
            self.module,
            bufferize_function_boundaries=self.chance(0.8),
            function_boundary_type_conversion=self.random.choice([None, "IdentityLayoutMap"]),
            allow_return_allocs_from_loops=self.chance(0.7),
            memcpy_op=self.random.choice(["memref.copy", "linalg.copy"]),
        )

    def promote(self):
        op = self.structured(lambda op: any(isinstance(each.producer, memref.SubView) for each in op.operands))
        operands = [position for position in range(len(op.operands)) if self.chance(0.8)]
        flags = self.flags("use_full_tiles_by_default", "use_original_subview_size", "use_alloca", odds=0.25)
        self.apply("structured.promote", op, operands_to_promote=operands, **flags)

    def convert_to_loops(self):
        self.apply("structured.convert_to_loops", self.structured(lambda op: not op.results))

    def buffer_loop_hoisting(self):
        self.pick(memref.Alloc | memref.Alloca, lambda op: not isinstance(op.parent, func.Func))
        self.on_function("bufferization.buffer_loop_hoisting")

    def erase_dead_stores(self):
        self.pick(memref.Alloc)
        self.on_function("memref.erase_dead_alloc_and_stores")

    def buffer_deallocation(self):
        """Of outlined functions too."""
        functions = self.session.apply("structured.match", self._root, ops=["func.func"])
        self.session.apply("bufferization.buffer_deallocation", functions)


def loop_count(op):
    if isinstance(op, linalg.Structured):
        return op.num_loops
    return len((op.operands[0] if isinstance(op, linalg.Pack) else op.results[0]).type.shape)


def loop_bounds(op):
    """For each loop a number that its range never exceeds, or None."""
    if isinstance(op, tensor.Pad):
        return [upper_bound(Size(op.results[0], dim)) for dim in range(loop_count(op))]
    return [
        extent if extent != DYNAMIC else next((upper_bound(Size(*each)) for each in op.dims_spanned_by(loop)), None)
        for loop, extent in enumerate(op.static_loop_ranges)
    ]


def leading_range(op):
    """The static range of the outermost loop, if that is parallel."""
    return op.static_loop_ranges[0] if 0 in op.parallel_dims and op.static_loop_ranges[0] != DYNAMIC else None


def can_move(op, place):
    """As far as values go. Whether memory allows it is for the transform to find out."""
    dominance = Dominance()
    return all(dominance.is_available(value, place) for value in op.operands) and all(
        dominance.precedes(place, user) for result in op.results for user in result.users
    )


def fits(sizes):
    return None not in sizes and prod(sizes) <= MOST_LANES


def is_static(op):
    return all(value.type.is_static for value in op.operands[:2])


def producers_for(loop):
    """The tileable ops outside a loop whose results it uses."""
    used = dict.fromkeys(operand.producer for op in loop.walk() for operand in op.operands)
    return [
        op for op in used if isinstance(op, linalg.Structured | linalg.Relayout | tensor.Pad) and op not in loop.walk()
    ]


def steps(**weights):
    return [getattr(WholeSchedule, name) for name, weight in weights.items() for _ in range(weight)]


TILING = steps(
    tile_using_for=4, tile_using_forall=2, fuse=4, fuse_into_containing_op=8, tile_reduction=3, split=1, scalarize=1
)
RESHAPING = steps(
    interchange=1,
    generalize=1,
    specialize=1,
    decompose=8,
    split_reduction=2,
    pack=1,
    lower_relayout=2,
    destination_style=1,
    pad=6,
    hoist_pad=6,
    bufferize_to_allocation=3,
    eliminate_empty_tensors=1,
)
VECTORIZING = steps(vectorize=2, vectorize_with_sizes=4, vectorize_relayout=1, vectorize_children=2)
LOOPS = steps(
    peel=3,
    unroll=2,
    coalesce=2,
    convert_forall=2,
    fuse_sibling=2,
    outline=1,
    promote_single_iteration=1,
    hoist_subsets=3,
    licm=1,
    hoist_transfers=4,
)
TIDYING = steps(patterns=4, canonicalize=3, cse=1, simplify_min_max=1)
BUFFERS = steps(
    promote=5, convert_to_loops=2, buffer_loop_hoisting=4, erase_dead_stores=1, hoist_transfers=4, fuse_sibling=3
)
ANY_STEP = TILING + RESHAPING + VECTORIZING + LOOPS + TIDYING + BUFFERS


def random_steps(schedule):
    """Grows a schedule in the usual order of phases, with any other step mixed in. Yields after each step."""
    random, bufferizes = schedule.random, schedule.chance(0.7)
    phases = [TILING] * random.randint(1, 3)
    for phase in (RESHAPING, LOOPS + TIDYING, VECTORIZING, LOOPS + TIDYING):
        phases += [phase] * random.randint(0, 2)
    phases = [phase if schedule.chance(0.8) else ANY_STEP for phase in phases]
    if bufferizes:
        phases.insert(
            len(phases) if schedule.chance(0.7) else random.randrange(len(phases)), steps(one_shot_bufferize=1)
        )
        phases += [random.choice([BUFFERS, BUFFERS, TIDYING, ANY_STEP]) for _ in range(random.randint(0, 4))]
        phases += [steps(buffer_deallocation=1), *[TIDYING] * random.randint(0, 1)]
    for phase in phases:
        if len(phase) > 1 and sum(1 for _ in schedule.function.walk()) > MOST_OPS:
            continue
        yield next((step for step in random.sample(phase, len(phase)) if schedule.grow(step)), None)
