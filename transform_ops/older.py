"""The script spellings of MLIR 16 to 21. They are upgraded while reading."""

from __future__ import annotations

from payload_ir.ir.attributes import FALSE, UNIT, ArrayAttr, DictionaryAttr, StringAttr
from payload_ir.ir.terms import Attribute
from payload_ir.older.attributes import upgrade_attributes
from payload_ir.rewriting.pipelines import parse_options
from payload_ir.schema import Op
from payload_ir.schema.definition import SEGMENTS
from payload_ir.schema.kinds import DENSE_I32S
from payload_ir.schema.slots import Arity
from payload_ir.syntax.formats import format_of
from payload_ir.syntax.reader import Reader
from payload_ir.syntax.spellings import SPELLINGS, OlderSyntax, build, recast
from transform_ops.schema.handles import ANY_OP, PdlOperation

_RENAMED = {
    "structured.tile": "structured.tile_using_for",
    "structured.tile_to_scf_for": "structured.tile_using_for",
    "structured.tile_to_forall_op": "structured.tile_using_forall",
    "structured.tile_to_foreach_thread_op": "structured.tile_using_forall",
    "structured.tile_reduction_using_scf": "structured.tile_reduction_using_for",
    "structured.tile_reduction_using_foreach_thread": "structured.tile_reduction_using_forall",
    "structured.masked_vectorize": "structured.vectorize",
    "get_closest_isolated_parent": "get_parent_op",
    "loop.get_parent_for": "get_parent_op",
    "split_handles": "split_handle",
    "test_print_remark_at_operand": "debug.emit_remark_at",
    "test_print_remark_at_operand_value": "debug.emit_remark_at",
    "test_print_param": "debug.emit_param_as_remark",
}
SPELLINGS.names |= {f"transform.{old}": f"transform.{new}" for old, new in _RENAMED.items()}


def _full(*names: str) -> list[str]:
    return [f"transform.{name}" for name in names]


def _untyped(kind: type[Op], reader: Reader, syntax: str) -> Op:
    """Every handle was a `!pdl.operation`, so the types were not written."""
    op = format_of(kind, syntax[: syntax.rindex("attr-dict")] + "attr-dict type(results)").read(reader)
    if reader.peek(":"):
        raise reader.error("the types do not fit the op")
    required = sum(slot.arity is Arity.ONE for slot in kind.definition.results.slots)
    return recast(op, kind, result_types=[PdlOperation()] * (reader.named_results or required))


def _edited(old: str = "", new: str = "") -> list[OlderSyntax]:
    """Today's format with one piece replaced, with and without its types."""

    def syntax_of(kind: type[Op]) -> str:
        assert kind.syntax is not None and old in kind.syntax, f"{kind.name} has no {old} in its format"
        return kind.syntax.replace(old, new)

    return [
        lambda kind, reader: format_of(kind, syntax_of(kind)).read(reader),
        lambda kind, reader: _untyped(kind, reader, syntax_of(kind)),
    ]


def _accept(syntaxes: list[OlderSyntax], *names: str) -> None:
    for syntax in syntaxes:
        SPELLINGS.syntax(*_full(*names))(syntax)


_TILINGS = ("structured.tile", "structured.tile_to_scf_for", "structured.tile_using_for")
_accept(_edited("$target `tile_sizes`", "$target"), *_TILINGS)
_accept(_edited("$target oilist(", "$target custom<mixed>($tile_sizes, $static_tile_sizes) oilist("), "structured.fuse")
_accept(
    _edited("attr-dict", "`vectorize_nd_extract` $vectorize_nd_extract attr-dict")[:1],
    *("structured.vectorize", "structured.masked_vectorize"),
)
_accept(
    _edited()[1:],
    *("structured.match", "structured.generalize", "structured.scalarize", "structured.promote", "structured.fuse"),
    *("structured.pad", "structured.fuse_into_containing_op", "structured.tile_to_foreach_thread_op"),
    *("structured.tile_to_forall_op", "structured.interchange", "structured.split_reduction"),
    *("structured.tile_reduction_using_scf", "structured.masked_vectorize", "bufferization.one_shot_bufferize"),
    *("get_closest_isolated_parent", "loop.get_parent_for", "memref.multibuffer"),
)
_accept(
    _edited("(`tile_sizes` `=` $tile_sizes^)?", "(`,` `tile_sizes` `=` $tile_sizes^)?"),
    *("structured.tile_reduction_using_forall", "structured.tile_reduction_using_foreach_thread"),
)
SPELLINGS.rename_attribute("tile_sizes", "static_tile_sizes", "transform.structured.fuse")
SPELLINGS.rename_attribute("tile_interchange", "static_tile_interchange", "transform.structured.fuse")
SPELLINGS.upgrade(*_full("structured.tile_using_for", "structured.fuse", "structured.interchange"))(upgrade_attributes)
SPELLINGS.upgrade("transform.structured.tile_reduction_using_for")(upgrade_attributes)
SPELLINGS.rename_attribute("static_split_point", "static_chunk_sizes", "transform.structured.split")


@SPELLINGS.upgrade("transform.sequence")
def _had_at_most_one_operand(op: Op, reader: Reader) -> None:
    op.attributes.setdefault(SEGMENTS, DENSE_I32S.encode([len(op.operands[:1]), len(op.operands[1:])]))


@SPELLINGS.upgrade("transform.structured.split")
def _split_gave_two_handles(op: Op, reader: Reader) -> Op | None:
    if reader.named_results != 2 or not op.results or "multiway" in op.attributes:
        return None
    type = op.results[0].type
    split = recast(op, reader.op_class(op.name), result_types=[type])
    split.location = reader.op_location()
    return build(reader, "transform.split_handle", handle=reader.precede(split), result_types=[type, type])


@SPELLINGS.upgrade(*_full("structured.tile_to_forall_op", "structured.tile_to_foreach_thread_op"))
@SPELLINGS.upgrade(*_full("structured.tile_reduction_using_scf", "structured.tile_reduction_using_foreach_thread"))
def _loop_came_first(op: Op, reader: Reader) -> Op:
    """Today the loop is the last result."""
    today = recast(op, type(op), result_types=[result.type for result in (*op.results[1:], *op.results[:1])])
    reader.results_as_written[today] = (*today.results[-1:], *today.results[:-1])
    return today


@SPELLINGS.upgrade("transform.structured.fuse_into_containing_op")
def _gave_only_the_fused_op(op: Op, reader: Reader) -> Op | None:
    if len(op.results) == 1 and len(op.operands) == 2:
        return recast(op, type(op), result_types=[op.results[0].type, op.operands[1].type])
    return None


@SPELLINGS.upgrade(*_full("loop.peel", "loop.outline"))
def _gave_one_handle(op: Op, reader: Reader) -> Op | None:
    """The remainder and the call came later."""
    return recast(op, type(op), result_types=[op.results[0].type, ANY_OP]) if len(op.results) == 1 else None


_ONE_SHOT = "transform.bufferization.one_shot_bufferize"
SPELLINGS.rename_attribute("allow_return_allocs", "allow_return_allocs_from_loops", _ONE_SHOT)


@SPELLINGS.upgrade(_ONE_SHOT)
def _bufferization_also_freed(op: Op, reader: Reader) -> None:
    op.attributes.pop("target_is_module", None)
    if op.attributes.pop("create_deallocs", FALSE) is not FALSE:
        raise reader.op_error("one-shot bufferization no longer frees buffers").advise(
            "drop create_deallocs, and apply transform.bufferization.buffer_deallocation afterwards"
        )


@SPELLINGS.syntax("transform.split_handles")
def _split_with_count(kind: type[Op], reader: Reader) -> Op:
    handle = reader.operand()
    for token in ("in", "["):
        reader.expect(token)
    reader.integer()
    reader.expect("]")
    attributes = kind.definition.stored_defaults | reader.attr_dict()
    reader.expect(":")
    return kind.create([handle], reader.function_type().results, attributes)


@SPELLINGS.upgrade("transform.get_closest_isolated_parent")
def _isolated_parent(op: Op, reader: Reader) -> None:
    op.attributes |= {"isolated_from_above": UNIT, "deduplicate": UNIT}


@SPELLINGS.upgrade("transform.loop.get_parent_for")
def _loop_parent(op: Op, reader: Reader) -> None:
    is_affine = op.attributes.pop("affine", FALSE) is not FALSE
    op.attributes |= {"op_name": StringAttr("affine.for" if is_affine else "scf.for"), "deduplicate": UNIT}
    if "num_loops" in op.attributes:
        op.attributes["nth_parent"] = op.attributes.pop("num_loops")


@SPELLINGS.syntax("transform.structured.vectorize")
def _vectorize_children(kind: type[Op], reader: Reader) -> Op:
    """The op of this name had a result, and vectorized all inside its target."""
    today = reader.op_class("transform.structured.vectorize_children_and_apply_patterns")
    start, (typed, untyped) = reader.offset, _edited()
    reader.operand()
    reader.attr_dict()
    has_types, reader.offset = reader.peek(":"), start
    return (typed if has_types else untyped)(today, reader)


@SPELLINGS.syntax("transform.apply_registered_pass")
def _pass_without_with(kind: type[Op], reader: Reader) -> Op:
    """`{options = "a=1 b"}`"""
    attributes: dict[str, Attribute] = {"pass_name": StringAttr(reader.string())}
    reader.expect("to")
    target, attributes = reader.operand(), attributes | reader.attr_dict()
    reader.expect(":")
    return kind.create([target], reader.function_type().results, kind.definition.stored_defaults | attributes)


@SPELLINGS.upgrade("transform.apply_registered_pass")
def _options_were_text(op: Op, reader: Reader) -> None:
    if isinstance(text := op.attributes.get("options"), StringAttr):
        op.attributes["options"] = DictionaryAttr.of(
            {key: StringAttr(",".join(values)) for key, values in parse_options(text.value).items()}
        )


SPELLINGS.rename_attribute("pack_paddings", "nofold_flags", "transform.structured.pad")
SPELLINGS.rename_attribute("pad_to_multiple_of", "static_pad_to_multiple_of", "transform.structured.pad")
SPELLINGS.upgrade("transform.structured.pad")(upgrade_attributes)


@SPELLINGS.upgrade("transform.structured.pad")
def _copy_back_was_a_switch(op: Op, reader: Reader) -> None:
    if op.attributes.pop("copy_back", None) is FALSE:
        op.attributes["copy_back_op"] = StringAttr("none")
    if op.attributes.get("copy_back_op") is StringAttr("bufferization.copy_tensor"):
        op.attributes["copy_back_op"] = StringAttr("bufferization.materialize_in_destination")


@SPELLINGS.upgrade("transform.structured.pad")
def _pad_had_fewer_results(op: Op, reader: Reader) -> Op | None:
    types = [result.type for result in op.results]
    return recast(op, type(op), result_types=[*types, *types[-1:] * 2][:3]) if 0 < len(types) < 3 else None


@SPELLINGS.upgrade(*_full("structured.match", "select", "get_parent_op", "match.operation_name"))
def _payload_op_names(op: Op, reader: Reader) -> None:
    """The names that a script looks for change as the payload's do."""

    def renamed(attribute: Attribute) -> Attribute:
        if isinstance(attribute, ArrayAttr):
            return ArrayAttr(tuple(map(renamed, attribute.items)))
        if isinstance(attribute, StringAttr):
            return StringAttr(SPELLINGS.names.get(attribute.value, attribute.value))
        return attribute

    op.attributes |= {
        key: renamed(op.attributes[key]) for key in ("ops", "op_name", "op_names") if key in op.attributes
    }
