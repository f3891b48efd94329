"""An op's properties are stored without names, so their order and form follow from its declaration.

The attributes come sorted by name, and one that is optional or has a default says whether it is there. Then come the
few that MLIR holds as plain numbers, and last the sizes of the operand segments.
"""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum
from typing import TYPE_CHECKING

from payload_ir.ir.attributes import FALSE, UNIT, DenseArrayAttr, IntegerAttr, wrap_integer
from payload_ir.ir.terms import Attribute
from payload_ir.ir.types import i32
from payload_ir.schema.definition import SEGMENTS
from payload_ir.schema.op import Op
from payload_ir.schema.slots import Arity
from payload_ir.syntax.bytecode.encoding import Cursor, Emitter, Version

if TYPE_CHECKING:
    from payload_ir.syntax.bytecode.term_decoder import TermDecoder
    from payload_ir.syntax.bytecode.term_encoder import TermEncoder


class Form(Enum):
    """The values are the marks in `_EXCEPTIONS`."""

    REQUIRED = "!"
    OPTIONAL = "?"
    NUMBER = "#"
    BOOLEAN = "~"
    DISCARDABLE = "-"
    SEGMENT_SIZES = "*"


Layout = list[tuple[str, Form]]

_ALIASING = "access_groups? alias_scopes? noalias_scopes? tbaa?"
_SIGNATURE = "arg_attrs? res_attrs?"
_BUNDLES = "op_bundle_sizes! op_bundle_tags?"
_CALLABLE = "always_inline? convergent? inline_hint? no_unwind? will_return?"
_EXCEPTIONS = {
    "affine.linearize_index": "disjoint~",
    **dict.fromkeys(("llvm.add", "llvm.sub", "llvm.mul", "llvm.shl", "llvm.trunc"), "overflowFlags#"),
    **dict.fromkeys(("llvm.br", "llvm.cond_br"), "loop_annotation?"),
    **dict.fromkeys(("llvm.intr.masked.compressstore", "llvm.intr.masked.expandload"), _SIGNATURE),
    **dict.fromkeys(("llvm.intr.memcpy", "llvm.intr.memmove", "llvm.intr.memset"), f"{_ALIASING} {_SIGNATURE}"),
    "irdl.base": "base_name? base_ref?",
    **dict.fromkeys(("irdl.dialect", "irdl.operation"), "sym_visibility-"),
    "llvm.alloca": "inalloca?",
    "llvm.atomicrmw": f"{_ALIASING} syncscope? volatile_?",
    "llvm.call": f"{_ALIASING} {_SIGNATURE} {_BUNDLES} {_CALLABLE} memory_effects? no_inline?",
    "llvm.cmpxchg": f"{_ALIASING} syncscope? volatile_? weak?",
    "llvm.func": f"""{_CALLABLE} arm_in_za? arm_inout_za? arm_locally_streaming? arm_new_za? arm_out_za?
        arm_preserves_za? arm_streaming? arm_streaming_compatible? comdat? denormal_fp_math? denormal_fp_math_f32?
        dso_local? fp_contract? frame_pointer? function_entry_count? garbageCollector? instrument_function_entry?
        instrument_function_exit? intel_reqd_sub_group_size? no_infs_fp_math? no_nans_fp_math? no_signed_zeros_fp_math?
        optimize_none? passthrough? personality? prefer_vector_width? reciprocal_estimates? reqd_work_group_size?
        section? target_cpu? target_features? tune_cpu? uwtable_kind? vec_type_hint? vscale_range?
        work_group_size_hint?""",
    "llvm.getelementptr": "noWrapFlags#",
    "llvm.intr.assume": _BUNDLES,
    "llvm.intr.masked.load": "nontemporal?",
    "llvm.inttoptr": "dereferenceable?",
    "llvm.load": f"{_ALIASING} dereferenceable? invariant? invariantGroup? syncscope?",
    "llvm.mlir.global": """comdat? dbg_exprs? dso_local? externally_initialized? linkage! section? sym_visibility-
        target_specific_attrs?""",
    "llvm.store": f"{_ALIASING} invariantGroup? syncscope?",
    "llvm.switch": "branch_weights?",
    "pdl.results": "index?",
    "pdl.rewrite": "name?",
    "transform.bufferization.buffer_loop_hoisting": "bounded-",
    "transform.structured.pack_greedily": "matmul_inner_dims_order? static_matmul_packed_sizes?",
}
"""The properties that MLIR has and the declaration lacks, or that MLIR has in another form."""


def layout_of(kind: type[Op], version: int = Version.LATEST) -> Layout:
    definition = kind.definition
    forms = {slot.key: Form.REQUIRED if slot.arity is Arity.ONE else Form.OPTIONAL for slot in definition.attributes}
    forms |= {marked[:-1]: Form(marked[-1]) for marked in _EXCEPTIONS.get(kind.name, "").split()}
    if definition.stores_segments:
        forms[SEGMENTS] = Form.SEGMENT_SIZES if version >= Version.NATIVE_SEGMENTS else Form.REQUIRED
    groups = (Form.REQUIRED, Form.OPTIONAL), (Form.NUMBER, Form.BOOLEAN), (Form.SEGMENT_SIZES,)
    return [(key, forms[key]) for group in groups for key in sorted(forms) if forms[key] in group]


def read_properties(cursor: Cursor, kind: type[Op], version: int, terms: TermDecoder) -> dict[str, Attribute]:
    found: dict[str, Attribute] = {}
    for key, form in layout_of(kind, version):
        match form:
            case Form.REQUIRED:
                found[key] = terms.attribute(cursor)
            case Form.OPTIONAL:
                index, is_present = cursor.flagged()
                if is_present:
                    found[key] = terms.attribute(cursor, index)
            case Form.NUMBER:
                found[key] = IntegerAttr(cursor.number(), i32)
            case Form.BOOLEAN:
                if cursor.byte():
                    found[key] = UNIT
            case Form.SEGMENT_SIZES:
                found[key] = _read_segment_sizes(cursor, len(kind.definition.operands.slots))
    cursor.finish(f"the properties of '{kind.name}'")
    return found


def _read_segment_sizes(cursor: Cursor, length: int) -> Attribute:
    """Either all in order, or those that are not zero, each with its position in its low bits."""
    sizes = [0] * length
    count, is_sparse = cursor.flagged()
    position_bits = cursor.number() if is_sparse and count else 0
    if position_bits > 8:
        raise cursor.error("the positions of operand segments take more than 8 bits")
    for next_position in cursor.counted(count):
        size, position = divmod(cursor.number(), 1 << position_bits) if is_sparse else (cursor.number(), next_position)
        sizes[cursor.pick(range(length), "operand segment", position)] = wrap_integer(size, i32)
    return DenseArrayAttr(tuple(sizes), i32)


def plain_keys(layout: Layout) -> list[str]:
    """The properties that are no attributes in MLIR, and so can't be stored by name."""
    return [key for key, form in layout if form in (Form.NUMBER, Form.BOOLEAN)]


def encode_properties(op: Op, layout: Layout, attributes: Mapping[str, Attribute], terms: TermEncoder) -> bytes:
    encoded = Emitter()
    for key, form in layout:
        match form, attributes.get(key):
            case Form.REQUIRED, attribute:
                if (attribute := attribute or op.definition.defaults.get(key)) is None:
                    raise op.error(f"requires attribute '{key}'")
                encoded.number(terms(attribute))
            case Form.OPTIONAL, attribute:
                encoded.flagged(0 if attribute is None else terms(attribute), attribute is not None)
            case Form.NUMBER, attribute:
                encoded.number(attribute.value if isinstance(attribute, IntegerAttr) else 0)
            case Form.BOOLEAN, attribute:
                encoded.byte(attribute not in (None, FALSE))
            case Form.SEGMENT_SIZES, _:
                encoded.flagged(len(sizes := op.operand_sizes()), False)
                encoded.numbers(*sizes)
    return bytes(encoded)
