"""Ops that put operands into tiled layouts, change those layouts, and lower them."""

from __future__ import annotations

from collections.abc import Sequence

from payload_ir.dialects import linalg
from payload_ir.ir.graph import Operation, Value
from payload_ir.ir.permutations import is_permutation
from payload_ir.schema import attribute
from payload_ir.schema.kinds import BOOLEAN, DENSE_I64S
from payload_ir.transforms.packing.lowering import lower_pack, lower_unpack
from payload_ir.transforms.packing.structured import pack, pack_matmul, transpose_pack
from transform_ops.schema import Context, EachOp, OpHandle, Produced, TransformOp, consumes, produces, reads
from transform_ops.schema.signatures import FUNCTIONAL
from transform_ops.schema.sizes import mixed_sizes, verify_size_list


def _verify_permutation(op: TransformOp, key: str, order: Sequence[int]) -> None:
    if not is_permutation(order):
        raise op.error(f'"{key}" is not a valid permutation')


class Pack(
    TransformOp,
    name="transform.structured.pack",
    syntax=f"$target `packed_sizes` `=` custom<mixed>($packed_sizes, $static_packed_sizes) {FUNCTIONAL}",
):
    """Makes one structured op work on tiled copies of its operands. A size of 0 leaves a loop whole."""

    target: OpHandle = consumes()
    packed_sizes: Sequence[Value] = reads()
    static_packed_sizes: Sequence[int] = attribute(DENSE_I64S, default=(), stored=False)
    packed: OpHandle = produces()

    failure = "data tiling failed"

    def verify(self) -> None:
        verify_size_list(self, self.static_packed_sizes, self.packed_sizes)

    def apply(self, context: Context) -> None:
        if not (targets := context[self.target]):
            return
        if len(targets) != 1 or not isinstance(op := targets[0], linalg.Structured):
            raise self.silenceable(f"requires target to map to exactly 1 LinalgOp (got {len(targets)})")
        if (count := len(self.static_packed_sizes)) != op.num_loops:
            raise self.silenceable(
                f"requires number of packed sizes match the number of loops ({count} vs {op.num_loops})"
            )
        sizes = mixed_sizes(self, context, self.static_packed_sizes, self.packed_sizes)
        context[self.packed] = [pack(context.rewriter, op, sizes)]


class PackGreedily(
    EachOp,
    name="transform.structured.pack_greedily",
    syntax=f"""$target `matmul_packed_sizes` `=` custom<mixed>($matmul_packed_sizes, $static_matmul_packed_sizes)
        (`matmul_padded_sizes_next_multiple_of` `=` $matmul_padded_sizes_next_multiple_of^)?
        `matmul_inner_dims_order` `=` $matmul_inner_dims_order {FUNCTIONAL}""",
):
    """Packs the matrix product inside each structured op, and gives back an op that has none as it is."""

    target: OpHandle = consumes()
    matmul_packed_sizes: Sequence[Value] = reads()
    static_matmul_packed_sizes: Sequence[int] = attribute(DENSE_I64S.where("with 3 elements", lambda n: len(n) == 3))
    matmul_padded_sizes_next_multiple_of: Sequence[int] = attribute(
        DENSE_I64S.where("with 0 or 3 elements, none negative", lambda n: not n or (len(n) == 3 and min(n) >= 0)),
        default=(),
        stored=False,
    )
    matmul_inner_dims_order: Sequence[int] = attribute(DENSE_I64S.where("with 3 elements", lambda n: len(n) == 3))
    packed: OpHandle = produces()

    failure = "data tiling failed"

    def verify(self) -> None:
        verify_size_list(self, self.static_matmul_packed_sizes, self.matmul_packed_sizes)
        _verify_permutation(self, "matmul_inner_dims_order", self.matmul_inner_dims_order)
        if any(map(all, zip(self.static_matmul_packed_sizes, self.matmul_padded_sizes_next_multiple_of, strict=False))):
            raise self.error(
                "at most one of the packed_size and the padded_sizes_next_multiple_of can be nonzero "
                "for the matmul strategy"
            )

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced] | None:
        if not isinstance(target, linalg.Structured):
            return None
        sizes = mixed_sizes(self, context, self.static_matmul_packed_sizes, self.matmul_packed_sizes)
        multiples, order = self.matmul_padded_sizes_next_multiple_of, self.matmul_inner_dims_order
        return [pack_matmul(context.rewriter, target, sizes, multiples, order)]


class PackTranspose(
    TransformOp,
    name="transform.structured.pack_transpose",
    syntax=f"""$relayout `with_compute_op` `(` $compute `)`
        (`outer_perm` `=` $outer_perm^)? (`inner_perm` `=` $inner_perm^)? {FUNCTIONAL}""",
):
    """Permutes the outer and inner dimensions of one packed operand, named by its pack or its unpack."""

    relayout: OpHandle = consumes()
    compute: OpHandle = consumes()
    outer_perm: Sequence[int] = attribute(DENSE_I64S, default=(), stored=False)
    inner_perm: Sequence[int] = attribute(DENSE_I64S, default=(), stored=False)
    packed: OpHandle = produces(hint="packed_op")
    pack: OpHandle = produces(hint="pack_op")
    unpack: OpHandle = produces(hint="un_pack_op")

    failure = "failed to transpose"

    def verify(self) -> None:
        _verify_permutation(self, "inner_perm", self.inner_perm)
        _verify_permutation(self, "outer_perm", self.outer_perm)
        if not (self.inner_perm or self.outer_perm):
            raise self.error(' at least one of "inner_perm" or "outer_perm" must be specified')

    def apply(self, context: Context) -> None:
        relayouts, computes = context[self.relayout], context[self.compute]
        if not relayouts:
            return
        if len(relayouts) != 1 or len(computes) != 1:
            raise self.silenceable(
                "requires target to map to exactly 1 packing op and 1 packed op "
                f"(got {len(relayouts)} and {len(computes)})"
            )
        if not isinstance(relayout := relayouts[0], linalg.Relayout):
            raise self.silenceable("requires target to map to a linalg.pack or linalg.unpack")
        if not isinstance(op := computes[0], linalg.Structured):
            raise self.silenceable("requires a LinalgOp target")
        generic, pack, unpacks = transpose_pack(
            context.rewriter, self._pack_for(relayout, op), op, self.outer_perm, self.inner_perm
        )
        self.set_results(context, [[generic], [pack], unpacks if isinstance(relayout, linalg.UnPack) else []])

    def _pack_for(self, relayout: linalg.Relayout, op: linalg.Structured) -> linalg.Pack:
        if isinstance(relayout, linalg.Pack):
            if not relayout.result.has_one_use or relayout.result.users != [op]:
                raise self.silenceable("not a single use by the LinalgOp target")
            return relayout
        if relayout.source.producer is not op:
            raise self.silenceable("not produced by the LinalgOp target")
        init = op.inits[relayout.source.position]
        if not isinstance(init.producer, linalg.Pack) or not init.has_one_use:
            raise self.silenceable("could not find matching pack op")
        return init.producer


class LowerPack(EachOp, name="transform.structured.lower_pack", syntax=f"$target {FUNCTIONAL}"):
    """Turns each `linalg.pack` into a pad, a reshape and a transpose."""

    target: OpHandle = consumes()
    insert_one_tile: bool = attribute(BOOLEAN, key="lowerPadLikeWithInsertSlice", default=True)
    pad: OpHandle = produces(hint="pad_op")
    expand_shape: OpHandle = produces(hint="expand_shape_op")
    transpose: OpHandle = produces(hint="transpose_op")

    failure = "cannot lower to pad + expand + transpose"

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        return lower_pack(context.rewriter, self.expect(target, linalg.Pack), insert_one_tile=self.insert_one_tile)


class LowerUnPack(EachOp, name="transform.structured.lower_unpack", syntax=f"$target {FUNCTIONAL}"):
    """Turns each `linalg.unpack` into a transpose, a reshape and a slice."""

    target: OpHandle = consumes()
    extract_one_tile: bool = attribute(BOOLEAN, key="lowerUnpadLikeWithExtractSlice", default=True)
    empty: OpHandle = produces(hint="empty_op")
    transpose: OpHandle = produces(hint="transpose_op")
    collapse_shape: OpHandle = produces(hint="collapse_shape_op")
    extract_slice: OpHandle = produces(hint="extract_slice_op")

    def apply_to(self, target: Operation, context: Context) -> Sequence[Produced]:
        unpack = self.expect(target, linalg.UnPack)
        return lower_unpack(context.rewriter, unpack, extract_one_tile=self.extract_one_tile)
